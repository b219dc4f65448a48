#include "counters/io_totals.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/try.h"

#include <math.h>

/* How one file's bytes are distributed over the processes, at one level. */
typedef struct {
    double bytes, max_bytes, process_count;
    int64_t max_rank;
} FileDistribution;

typedef struct {
    /* With collective buffering, few processes move at the lowest level what all gave to MPI-IO. */
    FileDistribution lowest, mpiio;
    double opener_count;
} FileDistributions;

static void add_to_distribution(FileDistribution *file, double bytes, ByteDistribution record) {
    if (bytes == 0)
        return;
    int64_t rank = record.known_bytes == record.max_bytes ? record.known_rank : DARSHAN_ALL_RANKS;
    /* One rank may have a record for each interface, or for each dataset. */
    bool is_same_rank = file->bytes > 0 && rank == file->max_rank;
    file->bytes += bytes;
    file->process_count = is_same_rank ? max_real(file->process_count, record.process_count)
                                       : file->process_count + record.process_count;
    if (is_same_rank) {
        file->max_bytes += record.max_bytes;
    } else if (record.max_bytes > file->max_bytes) {
        file->max_bytes = record.max_bytes;
        file->max_rank = rank;
    }
}

/* Before 3.0, MPI-IO counted no bytes, so each call stands for one. */
static void add_mpiio_record(const RecordUsage *record, FileDistribution *file,
                             IoTotals *io_totals) {
    double bytes = record->bytes[0] + record->bytes[1];
    ByteDistribution distribution = record->distribution;
    if (bytes == 0)
        distribution.max_bytes = distribution.known_bytes =
            max_real(1, record->calls / distribution.process_count);
    add_to_distribution(file, bytes > 0 ? bytes : record->calls, distribution);
    io_totals->mpiio_bytes += bytes;
    io_totals->mpiio_calls += record->calls;
    io_totals->collective_calls += record->collective_calls;
}

static void add_lowest_record(const RecordUsage *record, IoTotals *io_totals) {
    double bytes = record->bytes[0] + record->bytes[1];
    Interface interface = record->interface;
    io_totals->bytes += bytes;
    io_totals->bytes_read += record->bytes[DARSHAN_READ];
    io_totals->stream_bytes += interface == INTERFACE_STDIO ? bytes : 0;
    io_totals->daos_bytes += interface == INTERFACE_DFS || interface == INTERFACE_DAOS ? bytes : 0;
    io_totals->calls += record->calls;
    io_totals->ordered_calls +=
        interface == INTERFACE_POSIX || interface == INTERFACE_STDIO ? record->calls : 0;
    io_totals->sequential_calls += record->sequential_calls;
    io_totals->consecutive_calls += record->consecutive_calls;
    io_totals->metadata_calls += record->metadata_calls;
}

typedef struct {
    IdMap ranks;         /* The bytes of each beyond `common_bytes`. */
    double common_bytes; /* That every rank is assumed to move. */
    double max_record_bytes;
} ProcessBytes;

/* Bytes whose rank is not stated are divided evenly, unless one rank moves them all: that is
 * assumed to be rank 0. */
static iolens_status add_process_bytes(const DarshanLog *log, const RecordUsage *record,
                                       ProcessBytes *processes) {
    ByteDistribution distribution = record->distribution;
    double bytes = record->bytes[0] + record->bytes[1];
    if (distribution.known_rank == DARSHAN_ALL_RANKS && distribution.process_count == 1)
        distribution = (ByteDistribution){1, distribution.max_bytes, 0, distribution.max_bytes};
    bool has_rank = distribution.known_rank != DARSHAN_ALL_RANKS;
    double share = (bytes - distribution.known_bytes) /
                   max_real(1, (double)(log->job.process_count - has_rank));
    processes->common_bytes += share;
    processes->max_record_bytes = max_real(processes->max_record_bytes, distribution.max_bytes);
    if (!has_rank)
        return IOLENS_OK;
    IdEntry *rank =
        id_map_find_or_add(log->host, &processes->ranks, (uint64_t)distribution.known_rank);
    if (rank)
        rank->real_value += distribution.known_bytes - share;
    return rank ? IOLENS_OK : IOLENS_NO_MEMORY;
}

static double get_max_process_bytes(const ProcessBytes *processes) {
    double max_bytes = 0;
    for (size_t i = 0; i < processes->ranks.count; i++)
        max_bytes = max_real(max_bytes, processes->ranks.entries[i].real_value);
    return max_real(max_bytes + processes->common_bytes, processes->max_record_bytes);
}

static void describe_files(const DarshanLog *log, const FileLayers *layers,
                           const FileDistributions *distributions, FileUsage *files,
                           IoTotals *io_totals) {
    for (size_t i = 0; i < layers->ids.count; i++) {
        const LayeredFile *layered = &layers->files[i];
        FileDistribution lowest = distributions[i].lowest;
        FileDistribution mpiio =
            distributions[layered->upper_file ? layered->upper_file - 1 : i].mpiio;
        double process_count = lowest.bytes > 0
                                   ? max_real(lowest.process_count, mpiio.process_count)
                                   : distributions[i].opener_count;
        files[i] = (FileUsage){layers->ids.entries[i].id,
                               layered->interfaces,
                               is_shared_file(lowest.bytes, lowest.max_bytes) ||
                                   is_shared_file(mpiio.bytes, mpiio.max_bytes),
                               lowest.bytes,
                               min_real(process_count, (double)log->job.process_count),
                               .size = files[i].size > 0 ? files[i].size : lowest.bytes};
        if (distributions[i].opener_count > 0)
            io_totals->opened_files +=
                distributions[i].opener_count > 1 ? (double)log->job.process_count : 1;
        if (log->job.version_number < DARSHAN_FIRST_3X && mpiio.bytes > 0)
            io_totals->mpiio_bytes += lowest.bytes;
    }
}

iolens_status compute_io_totals(const DarshanLog *log, const LogCounters *counters,
                                const IoStack *stack, FileUsage *files, IoTotals *io_totals) {
    FileDistributions *distributions;
    ProcessBytes processes = {};
    ALLOCATE(log->host, distributions, counters->layers.ids.count);
    for (size_t i = 0; i < counters->record_count; i++) {
        const RecordUsage *record = &counters->records[i];
        FileDistributions *file = &distributions[record->file_index];
        if (record->interface == INTERFACE_MPIIO)
            add_mpiio_record(record, &file->mpiio, io_totals);
        if (darshan_is_standard_stream(record->file_id) ||
            !is_lowest_record(counters, stack, record))
            continue;
        add_lowest_record(record, io_totals);
        add_to_distribution(&file->lowest, record->bytes[0] + record->bytes[1],
                            record->distribution);
        file->opener_count += record->metadata_calls > 0 ? record->distribution.process_count : 0;
        files[record->file_index].size =
            max_real(files[record->file_index].size, record->end_offset);
        TRY(add_process_bytes(log, record, &processes));
    }
    io_totals->busiest_process_bytes = get_max_process_bytes(&processes);
    describe_files(log, &counters->layers, distributions, files, io_totals);
    return IOLENS_OK;
}

/* The median weighted by bytes. NaN if the files with a known count hold under half of them. */
static iolens_status find_median_stripe_count(iolens_host *host, const FileUsage *files,
                                              size_t file_count, IoTotals *io_totals) {
    SortItem *sorted;
    size_t known_count = 0;
    double known_bytes = 0, cumulative_bytes = 0;
    ALLOCATE(host, sorted, 2 * file_count);
    for (size_t i = 0; i < file_count; i++) {
        if (!(files[i].stripe_count > 0 && files[i].bytes > 0))
            continue;
        sorted[known_count++] = (SortItem){encode_sort_key(files[i].stripe_count), (uint32_t)i};
        known_bytes += files[i].bytes;
    }
    sort_items(sorted, known_count);
    io_totals->stripe_count = NAN;
    for (size_t i = 0; 2 * known_bytes >= io_totals->bytes && i < known_count &&
                       2 * cumulative_bytes < known_bytes;
         i++) {
        cumulative_bytes += files[sorted[i].index].bytes;
        io_totals->stripe_count = files[sorted[i].index].stripe_count;
    }
    host->release(host, sorted);
    return IOLENS_OK;
}

iolens_status io_totals_summarize_files(iolens_host *host, const FileUsage *files,
                                        size_t file_count, double process_count,
                                        IoTotals *io_totals) {
    double use_count = 0;
    io_totals->shared_bytes = 0;
    for (const FileUsage *file = files; file < files + file_count; file++) {
        io_totals->shared_bytes += file->is_shared ? file->bytes : 0;
        use_count += file->bytes > 0 || io_totals->bytes == 0 ? file->process_count : 0;
    }
    io_totals->files_per_process = use_count / process_count;
    return find_median_stripe_count(host, files, file_count, io_totals);
}
