#include "counters/totals.h"

#include "common/minmax.h"
#include "common/try.h"

#include <math.h>

enum { POSIX_MAX_BYTE_READ = 16, STDIO_MAX_BYTE_READ = 8 };

typedef struct {
    DarshanLog *log;
    LogCounters *counters;
    DarshanModule module;
    ByteBuffer records;
    IdMap rank_times;
    double shared_time;
} ModuleReader;

static double get_time(const DarshanRecord *record, int index) {
    return index == DARSHAN_NO_COUNTER ? 0 : record->reals[index];
}

/* A negative total of darshan-parser's hides the times of the valid records. */
static double clamp_time(const ModuleReader *reader, double time) {
    return time < 0 && reader->log->totals_only ? NAN : max_real(time, 0);
}

static void add_posix_counters(CounterTotals *totals, const DarshanRecord *record) {
    totals->posix_seeks += darshan_get_counter(record, POSIX_SEEKS);
    totals->posix_stats += darshan_get_counter(record, POSIX_STATS);
    for (int direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        totals->sequential[direction] += darshan_get_counter(record, POSIX_SEQ_READS + direction);
        totals->consecutive[direction] +=
            darshan_get_counter(record, POSIX_CONSEC_READS + direction);
        for (int bin = 0; bin < DARSHAN_SIZE_BIN_COUNT; bin++)
            totals->sizes[direction][bin] += darshan_get_counter(
                record, POSIX_SIZE_READ + direction * DARSHAN_SIZE_BIN_COUNT + bin);
    }
}

/* As darshan-parser's agg_time_by_slowest, which adds negative times as they are. */
static iolens_status add_rank_time(ModuleReader *reader, const DarshanLayer *layer,
                                   const DarshanRecord *record) {
    if (record->rank == DARSHAN_ALL_RANKS) {
        reader->shared_time += get_time(record, layer->slowest_time);
        return IOLENS_OK;
    }
    IdEntry *rank =
        id_map_find_or_add(reader->log->host, &reader->rank_times, (uint64_t)record->rank);
    if (!rank)
        return IOLENS_NO_MEMORY;
    rank->real_value += get_time(record, layer->meta_time) +
                        get_time(record, layer->time[DARSHAN_READ]) +
                        get_time(record, layer->time[DARSHAN_WRITE]);
    return IOLENS_OK;
}

static void measure_time(const ModuleReader *reader, const DarshanRecord *record,
                         RecordUsage *usage) {
    const DarshanLayer *layer = &DARSHAN_MODULES[reader->module].layer;
    double meta_time = max_real(get_time(record, layer->meta_time), 0);
    double data_time = max_real(get_time(record, layer->time[DARSHAN_READ]), 0) +
                       max_real(get_time(record, layer->time[DARSHAN_WRITE]), 0);
    usage->time = meta_time + data_time;
    if (record->rank == DARSHAN_ALL_RANKS)
        usage->time = layer->slowest_time == DARSHAN_NO_COUNTER
                          ? usage->time / (double)reader->log->job.process_count
                          : max_real(record->reals[layer->slowest_time], 0);
    usage->span = record_get_time_span(reader->module, record);
    /* stat and fsync add time without a timestamp. */
    usage->time_outside_span =
        meta_time + (data_time > usage->span.end - usage->span.start + 1e-5 ? data_time : 0);
}

static RecordUsage describe_record(const ModuleReader *reader, const DarshanRecord *record) {
    DarshanModule module = reader->module;
    const DarshanLayer *layer = &DARSHAN_MODULES[module].layer;
    int64_t process_count = reader->log->job.process_count;
    RecordUsage usage = {
        record->file_id, .rank = (int32_t)record->rank, .interface = get_module_interface(module),
        .metadata_calls = record_count_metadata_calls(module, record),
        .distribution = record_get_byte_distribution(module, record, process_count)};
    for (DarshanDirection direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        double calls = darshan_sum_counters(record, layer->calls[direction]);
        usage.calls += calls;
        usage.bytes[direction] = darshan_get_counter(record, layer->bytes[direction]);
        if (module == DARSHAN_MPIIO)
            usage.collective_calls +=
                darshan_get_counter(record, MPIIO_COLL_READS + (int)direction) +
                darshan_get_counter(record, MPIIO_SPLIT_READS + (int)direction);
        if (module > DARSHAN_STDIO || calls == 0)
            continue;
        bool is_posix = module == DARSHAN_POSIX;
        AccessOrder order = is_posix ? record_get_access_order(record, direction, process_count)
                                     : STREAM_ACCESS_ORDER;
        usage.sequential_calls += order.sequential * calls;
        usage.consecutive_calls += order.consecutive * calls;
        double max_offset = darshan_get_counter(
            record, (is_posix ? POSIX_MAX_BYTE_READ : STDIO_MAX_BYTE_READ) + (int)direction);
        usage.end_offset = max_real(usage.end_offset, max_offset + (max_offset > 0));
    }
    measure_time(reader, record, &usage);
    return usage;
}

static iolens_status add_record(void *context, const DarshanRecord *record) {
    ModuleReader *reader = context;
    DarshanModule module = reader->module;
    const DarshanLayer *layer = &DARSHAN_MODULES[module].layer;
    CounterTotals *totals = &reader->counters->totals;
    double *values = totals->interfaces[get_module_interface(module)];
    RecordUsage usage = describe_record(reader, record);
    TRY(bytes_append(reader->log->host, &reader->records, &usage, sizeof usage));
    identity_add_record(&reader->counters->identity, reader->log, module, record);
    reader->counters->has_reduced_records |= record->rank == DARSHAN_ALL_RANKS;
    for (int direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        /* Before 3.0, only POSIX counted bytes. */
        values[OFFSET_BYTES + direction] +=
            record->legacy && module == DARSHAN_MPIIO ? NAN : usage.bytes[direction];
        values[OFFSET_CALLS + direction] += darshan_sum_counters(record, layer->calls[direction]);
        values[OFFSET_TIME + direction] +=
            clamp_time(reader, get_time(record, layer->time[direction]));
    }
    values[OFFSET_OPENS] += darshan_sum_counters(record, layer->opens);
    values[OFFSET_META_TIME] += clamp_time(reader, get_time(record, layer->meta_time));
    if (module == DARSHAN_POSIX)
        add_posix_counters(totals, record);
    if (module == DARSHAN_STDIO)
        totals->stdio_seeks += darshan_get_counter(record, STDIO_SEEKS);
    return layer->slowest_time == DARSHAN_NO_COUNTER ? IOLENS_OK
                                                     : add_rank_time(reader, layer, record);
}

/* Returns the slowest time and resets the accumulators. darshan-parser's value is preferred if the
 * text has one, as it is not affected by the rounding of the records. */
static double flush_slowest_time(ModuleReader *reader, DarshanSummary summary) {
    double slowest = 0, shared = reader->shared_time;
    for (size_t i = 0; i < reader->rank_times.count; i++)
        slowest = max_real(reader->rank_times.entries[i].real_value, slowest);
    reader->rank_times = (IdMap){};
    reader->shared_time = 0;
    return isnan(summary.slowest_time) || isnan(shared) ? slowest + shared : summary.slowest_time;
}

static iolens_status add_legacy_time(void *context, const DarshanRecord *record) {
    return add_rank_time(context, darshan_get_legacy_layer(record), record);
}

void warn_malformed_section(const DarshanLog *log, const char *section, const char *columns) {
    log->host->note(log->host, "%s: %s is malformed; the log is used without %s", log->input->name,
                    section, columns);
}

static iolens_status read_module(ModuleReader *reader, DarshanModule module) {
    DarshanLog *log = reader->log;
    double *values = reader->counters->totals.interfaces[get_module_interface(module)];
    bool is_optional = module > DARSHAN_MPIIO, is_readable = darshan_can_read(log, module);
    size_t previous_length = reader->records.length;
    reader->module = module;
    iolens_status status = is_optional && !is_readable
                               ? IOLENS_REFUSED
                               : darshan_visit_records(log, module, add_record, reader);
    values[OFFSET_SLOWEST_TIME] += flush_slowest_time(reader, log->summaries[module]);
    if (status != IOLENS_REFUSED || !is_optional)
        return status;
    /* The libraries only repeat the calls of lower layers, so the other columns stay valid. */
    if (is_readable)
        warn_malformed_section(log, module <= DARSHAN_H5D ? "an HDF5 module" : "a PnetCDF module",
                               "that library's columns");
    reader->records.length = previous_length;
    for (size_t i = 0; i < COLUMNS_PER_INTERFACE; i++)
        values[i] = NAN;
    return IOLENS_OK;
}

void totals_count_file(CounterTotals *totals, unsigned interfaces) {
    for (size_t interface = 0; interface < INTERFACE_COUNT; interface++)
        totals->interfaces[interface][OFFSET_FILES] += (interfaces & INTERFACE_BIT(interface)) != 0;
    totals->file_count += (interfaces & PATH_INTERFACES) != 0;
}

static iolens_status index_files(iolens_host *host, LogCounters *counters) {
    size_t kept_count = 0;
    bool has_lower_layer = false;
    for (size_t i = 0; i < counters->record_count; i++) {
        RecordUsage record = counters->records[i];
        bool is_library = get_interface_level(record.interface) == LEVEL_LIBRARY;
        has_lower_layer |= !is_library && record.interface != INTERFACE_STDIO;
        /* A dataset that does not name its file may lie in any of the lower layers' files. */
        if (is_library && record.file_id == 0 && has_lower_layer)
            continue;
        TRY(file_layers_add(host, &counters->layers, record.file_id, record.interface,
                            record.bytes[0] + record.bytes[1], &record.file_index));
        counters->records[kept_count++] = record;
    }
    counters->record_count = kept_count;
    for (size_t i = 0; i < counters->layers.ids.count; i++)
        totals_count_file(&counters->totals,
                          counters->layers.files[i].interfaces &
                              (counters->layers.ids.entries[i].id ? ~0U : ~LIBRARY_INTERFACES));
    file_layers_add_to_identity(&counters->layers, &counters->identity);
    return IOLENS_OK;
}

/* Totals have no files or ranks. The parser's summaries replace them, where they are of one
 * interface alone. */
static void apply_parser_summaries(const DarshanLog *log, CounterTotals *totals) {
    bool is_legacy = log->job.version_number < DARSHAN_FIRST_3X;
    size_t interface_count = 0;
    for (size_t i = 0; i <= INTERFACE_STDIO; i++)
        interface_count += totals->interfaces[i][OFFSET_FILES] > 0;
    totals->file_count = 0;
    for (DarshanModule module = 0; module <= DARSHAN_MPIIO; module++) {
        double *values = totals->interfaces[get_module_interface(module)];
        DarshanSummary summary = log->summaries[is_legacy ? DARSHAN_CP : module];
        if (values[OFFSET_FILES] == 0)
            continue;
        values[OFFSET_FILES] = is_legacy && interface_count > 1 ? NAN : summary.files;
        values[OFFSET_SLOWEST_TIME] = is_legacy && interface_count > 1 ? NAN : summary.slowest_time;
        if (get_module_interface(module) <= INTERFACE_STDIO)
            totals->file_count = is_legacy || interface_count == 1 ? summary.files : NAN;
    }
    totals->io_time = log->summaries[DARSHAN_CP].slowest_time;
}

iolens_status read_log_counters(DarshanLog *log, LogCounters *counters) {
    ModuleReader reader = {log, counters};
    for (DarshanModule module = 0; module < DARSHAN_LAYER_COUNT; module++)
        TRY(read_module(&reader, module));
    TRY(darshan_visit_records(log, DARSHAN_CP, add_legacy_time, &reader));
    counters->totals.io_time = flush_slowest_time(&reader, log->summaries[DARSHAN_CP]);
    counters->records = (RecordUsage *)reader.records.data;
    counters->record_count = reader.records.length / sizeof(RecordUsage);
    TRY(index_files(log->host, counters));
    if (log->totals_only)
        apply_parser_summaries(log, &counters->totals);
    return IOLENS_OK;
}
