/* Migrates a summary of darshan_counters 1.0. It has sums and a list of files, but no ranks, so the
 * busiest process and the stripe count are missing, and sharing goes by who opened a file. */
#include "counters/summary.h"

#include "common/minmax.h"
#include "common/try.h"

#include <math.h>

/* A file's word has a bit for each interface, then one for sharing, then its bytes. */
enum { SHARED_BIT = INTERFACE_COUNT, BYTES_SHIFT };

typedef struct {
    double collective_calls, legacy_time, parser_file_count;
    /* Of files that have no record in a lower layer. */
    double unmatched_bytes[INTERFACE_COUNT][DARSHAN_DIRECTION_COUNT];
    double standard_bytes[DARSHAN_DIRECTION_COUNT], standard_stream_count;
    double mpiio_file_bytes;
    bool has_stream_files, has_files;
} RemainingFields;

static void decode_sums(WireReader *in, CounterTotals *totals, RemainingFields *fields) {
    double *const scalars[] = {&totals->posix_seeks,      &totals->posix_stats,
                               &totals->stdio_seeks,      &fields->collective_calls,
                               &totals->stripe_size,      &fields->legacy_time,
                               &fields->parser_file_count};
    for (size_t i = 0; i < IOLENS_COUNT(scalars); i++)
        *scalars[i] = wire_get_real(in);
    for (size_t i = 0; i < INTERFACE_COUNT; i++) {
        wire_get_reals(in, totals->interfaces[i], sizeof totals->interfaces[i]);
        wire_get_reals(in, fields->unmatched_bytes[i], sizeof fields->unmatched_bytes[i]);
    }
    wire_get_reals(in, totals->sequential, sizeof totals->sequential);
    wire_get_reals(in, totals->consecutive, sizeof totals->consecutive);
    wire_get_reals(in, totals->sizes, sizeof totals->sizes);
}

static void decode_file(WireReader *in, Run *run, FileUsage *file, RemainingFields *fields) {
    uint64_t id = wire_get_varint(in), word = wire_get_varint(in);
    bool is_shared = word >> SHARED_BIT & 1;
    double bytes = (double)(word >> BYTES_SHIFT);
    *file = (FileUsage){id, (unsigned)(word % (1U << SHARED_BIT))};
    run->totals.file_count += (file->interfaces & PATH_INTERFACES) != 0;
    if (darshan_is_standard_stream(id)) {
        fields->standard_bytes[id == DARSHAN_STDIN_ID ? DARSHAN_READ : DARSHAN_WRITE] += bytes;
        fields->standard_stream_count += is_shared ? (double)run->job.process_count : 1;
    } else if (file->interfaces & PATH_INTERFACES) {
        *file = (FileUsage){id, file->interfaces, is_shared, bytes,
                            is_shared ? (double)run->job.process_count : 1};
        run->io_totals.opened_files += file->process_count;
        fields->has_files = true;
        fields->has_stream_files |= (file->interfaces & INTERFACE_BIT(INTERFACE_STDIO)) != 0;
        fields->mpiio_file_bytes += file->interfaces & INTERFACE_BIT(INTERFACE_MPIIO) ? bytes : 0;
    }
}

static void compute_totals(Run *run, const RemainingFields *fields) {
    CounterTotals *totals = &run->totals;
    auto unmatched = fields->unmatched_bytes;
    for (size_t i = 0; i < DARSHAN_DIRECTION_COUNT; i++)
        totals->bytes[i] =
            unmatched[INTERFACE_POSIX][i] + unmatched[INTERFACE_STDIO][i] +
            max_real(unmatched[INTERFACE_MPIIO][i] + unmatched[INTERFACE_HDF5][i] +
                         unmatched[INTERFACE_PNETCDF][i],
                     max_real(unmatched[INTERFACE_DAOS][i], unmatched[INTERFACE_DFS][i]));
    for (size_t i = 0; i < INTERFACE_COUNT; i++) {
        double time = totals->interfaces[i][OFFSET_SLOWEST_TIME];
        if ((i <= INTERFACE_STDIO || unmatched[i][0] + unmatched[i][1] > 0) &&
            (isnan(time) || time > totals->io_time))
            totals->io_time = time;
    }
    if (run->job.version_number < DARSHAN_FIRST_3X)
        totals->io_time = fields->legacy_time;
}

/* The standard streams' calls are known only as part of all STDIO calls, and are divided as the
 * bytes are. */
static void derive_io_totals(Run *run, const RemainingFields *fields) {
    const CounterTotals *totals = &run->totals;
    const double *posix = totals->interfaces[INTERFACE_POSIX];
    IoTotals *io_totals = &run->io_totals;
    double standard_bytes = fields->standard_bytes[0] + fields->standard_bytes[1];
    double stdio_bytes = sum_directions(totals, INTERFACE_STDIO, OFFSET_BYTES);
    io_totals->bytes = max_real(totals->bytes[0] + totals->bytes[1] - standard_bytes, 0);
    io_totals->bytes_read = max_real(totals->bytes[DARSHAN_READ] - fields->standard_bytes[0], 0);
    io_totals->stream_bytes = max_real(stdio_bytes - standard_bytes, 0);
    io_totals->mpiio_bytes = sum_directions(totals, INTERFACE_MPIIO, OFFSET_BYTES);
    io_totals->mpiio_bytes =
        isnan(io_totals->mpiio_bytes) ? fields->mpiio_file_bytes : io_totals->mpiio_bytes;
    io_totals->daos_bytes = fmax(sum_directions(totals, INTERFACE_DAOS, OFFSET_BYTES),
                                 sum_directions(totals, INTERFACE_DFS, OFFSET_BYTES));
    io_totals->mpiio_calls = sum_directions(totals, INTERFACE_MPIIO, OFFSET_CALLS);
    io_totals->collective_calls = fields->collective_calls;
    io_totals_add_ordered_calls(io_totals,
                                sum_directions(totals, INTERFACE_STDIO, OFFSET_CALLS) *
                                    io_totals->stream_bytes / max_real(stdio_bytes, 1),
                                STREAM_ACCESS_ORDER);
    for (size_t i = 0; i < DARSHAN_DIRECTION_COUNT; i++)
        io_totals_add_ordered_calls(
            io_totals, posix[OFFSET_CALLS + i],
            estimate_access_order(posix[OFFSET_CALLS + i], posix[OFFSET_OPENS],
                                  totals->sequential[i], totals->consecutive[i]));
    io_totals->calls =
        io_totals->ordered_calls + fmax(sum_directions(totals, INTERFACE_DAOS, OFFSET_CALLS),
                                        sum_directions(totals, INTERFACE_DFS, OFFSET_CALLS));
    double stream_opens =
        totals->interfaces[INTERFACE_STDIO][OFFSET_OPENS] - fields->standard_stream_count;
    io_totals->metadata_calls =
        (fields->has_files ? posix[OFFSET_OPENS] + totals->posix_stats : 0) +
        (fields->has_stream_files ? max_real(stream_opens, 0) : 0);
    io_totals->busiest_process_bytes = NAN;
}

static LogIdentity compute_identity(const Run *run, bool totals_only) {
    IdentitySums sums = {};
    for (DarshanModule module = 0; (int)module < IDENTITY_MODULE_COUNT; module++) {
        const double *values = run->totals.interfaces[get_module_interface(module)];
        for (size_t i = 0; i < DARSHAN_DIRECTION_COUNT; i++) {
            sums.modules[module].bytes[i] = values[OFFSET_BYTES + i];
            sums.modules[module].calls[i] = values[OFFSET_CALLS + i];
            sums.modules[module].time[i] = values[OFFSET_TIME + i];
        }
        sums.modules[module].meta_time = values[OFFSET_META_TIME];
    }
    for (size_t i = 0; i < run->file_count; i++)
        if (run->files[i].interfaces & PATH_INTERFACES)
            identity_add_file(&sums, run->files[i].id);
    return identity_compute(&sums, &run->job, totals_only ? FORM_SUMS_OF_TOTALS : FORM_SUMS);
}

static LogScope get_scope(const Run *run, bool totals_only) {
    if (totals_only || run->job.version_number < DARSHAN_FIRST_3X)
        return SCOPE_RUN;
    if (run->job.process_count > 1)
        return run->job.was_killed ? SCOPE_KILLED_RANK : SCOPE_RUN;
    return run->totals.interfaces[INTERFACE_MPIIO][OFFSET_FILES] > 0 ? SCOPE_RUN : SCOPE_PROCESS;
}

iolens_status summary_decode_format_1(iolens_host *host, WireReader *in, bool totals_only,
                                      Run *run) {
    RemainingFields fields = {};
    decode_sums(in, &run->totals, &fields);
    run->file_count = wire_get_count(in);
    ALLOCATE(host, run->files, run->file_count);
    for (size_t i = 0; i < run->file_count; i++)
        decode_file(in, run, &run->files[i], &fields);
    run->osts.count = wire_get_count(in);
    ALLOCATE(host, run->osts.entries, run->osts.count);
    for (size_t i = 0; i < run->osts.count; i++) {
        run->osts.entries[i].id = wire_get_varint(in);
        wire_get_varint(in);
    }
    compute_totals(run, &fields);
    derive_io_totals(run, &fields);
    if (run->job.run_time < 0) {
        run->job.was_killed = run->job.is_partial = true;
        run->job.run_time = run->totals.io_time; /* A lower bound. */
    }
    run->scope = get_scope(run, totals_only);
    run->identity = compute_identity(run, totals_only);
    TRY(io_totals_summarize_files(host, run->files, run->file_count, (double)run->job.process_count,
                                  &run->io_totals));
    if (totals_only)
        run->totals.file_count = fields.parser_file_count;
    if (totals_only || 2 * run->io_totals.daos_bytes > run->io_totals.bytes)
        run->io_totals.shared_bytes = run->io_totals.files_per_process = NAN;
    return IOLENS_OK;
}
