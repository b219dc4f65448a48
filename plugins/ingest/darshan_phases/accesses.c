#include "accesses.h"

#include "common/try.h"
#include "darshan/semantics.h"

#include <math.h>

/* Per-file flags. */
#define HAS_RECORD(module) (UINT64_C(1) << 2 * (module))
#define IS_SHARED(module) (HAS_RECORD(module) << 1)
constexpr uint64_t ACCESSED_BY_MPIIO = UINT64_C(1) << 63;

typedef struct {
    DarshanLog *log;
    DarshanModule module;
    IdMap files;
    FileLayers layers;
    IdentitySums identity;
    ByteBuffer accesses;
} AccessCollector;

static iolens_status add_record(void *context, const DarshanRecord *record) {
    AccessCollector *collector = context;
    DarshanModule module = collector->module;
    const DarshanLayer *layer = &DARSHAN_MODULES[module].layer;
    uint32_t file_index;
    identity_add_record(&collector->identity, collector->log, module, record);
    TRY(file_layers_add(collector->log->host, &collector->layers, record->id,
                        get_module_interface(module), record_count_bytes(module, record),
                        &file_index));
    if (darshan_is_standard_stream(record->id))
        return IOLENS_OK;
    IdEntry *file = id_map_find_or_add(collector->log->host, &collector->files, record->id);
    if (!file)
        return IOLENS_NO_MEMORY;
    bool is_shared = record->rank == DARSHAN_ALL_RANKS || file->integer_value & HAS_RECORD(module);
    file->integer_value |=
        HAS_RECORD(module) |
        (is_shared && collector->log->job.process_count > 1 ? IS_SHARED(module) : 0);
    for (DarshanDirection direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        double call_count = darshan_sum_counters(record, layer->calls[direction]);
        if (call_count == 0)
            continue;
        file->integer_value |= module == DARSHAN_MPIIO ? ACCESSED_BY_MPIIO : 0;
        FileAccess access = {
            {record->reals[layer->start[direction]], record->reals[layer->end[direction]], 0},
            classify_pattern(module, record, direction, collector->log->job.process_count),
            module,
            direction,
            record->id,
            record->rank,
            call_count,
            record->legacy ? darshan_get_counter(record->legacy, CP_BYTES_READ + (int)direction)
                           : darshan_get_counter(record, layer->bytes[direction])};
        TRY(bytes_append(collector->log->host, &collector->accesses, &access, sizeof access));
    }
    return IOLENS_OK;
}

/* Flags the POSIX files that underlie an MPI-IO file with a different id. */
static iolens_status mark_linked_files(AccessCollector *collector) {
    TRY(file_layers_link(collector->log, &collector->layers));
    for (size_t i = 0; i < collector->layers.ids.count; i++) {
        const LayeredFile *layered = &collector->layers.files[i];
        if (layered->interfaces & INTERFACE_BIT(INTERFACE_MPIIO) ||
            !has_level(layered, LEVEL_MPIIO))
            continue;
        IdEntry *file = id_map_find_or_add(collector->log->host, &collector->files,
                                           collector->layers.ids.entries[i].id);
        if (!file)
            return IOLENS_NO_MEMORY;
        file->integer_value |= ACCESSED_BY_MPIIO;
    }
    return IOLENS_OK;
}

static iolens_status label_by_pattern(iolens_host *host, const IdMap *files, AccessList *accesses) {
    bool keep_posix_below_mpiio = host->flag(host, "posix_below_mpiio");
    size_t kept_count = 0;
    for (size_t i = 0; i < accesses->count; i++) {
        FileAccess access = accesses->items[i];
        const IdEntry *file = id_map_find(files, access.file_id);
        if (!file || (access.module == DARSHAN_POSIX && file->integer_value & ACCESSED_BY_MPIIO &&
                      !keep_posix_below_mpiio))
            continue;
        if (file->integer_value & IS_SHARED(access.module))
            access.pattern = pattern_set_shared(access.pattern);
        IdEntry *pattern = id_map_find_or_add(host, &accesses->patterns, access.pattern);
        if (!pattern)
            return IOLENS_NO_MEMORY;
        pattern->real_value += access.byte_count;
        accesses->total_bytes += access.byte_count;
        access.interval.label = (uint32_t)(pattern - accesses->patterns.entries);
        accesses->items[kept_count++] = access;
    }
    accesses->count = kept_count;
    return IOLENS_OK;
}

/* A timestamp is 0 if the event never occurred, and -1 if it was not recorded. */
static bool has_valid_timestamps(Interval interval) {
    return interval.start > 0 && interval.start <= interval.end && isfinite(interval.end);
}

iolens_status read_accesses(DarshanLog *log, AccessList *accesses) {
    static const DarshanModule MODULES[] = {DARSHAN_POSIX, DARSHAN_MPIIO, DARSHAN_STDIO};
    AccessCollector collector = {.log = log};
    for (size_t i = 0; i < IOLENS_COUNT(MODULES); i++) {
        collector.module = MODULES[i];
        TRY(darshan_visit_records(log, collector.module, add_record, &collector));
    }
    *accesses = (AccessList){(FileAccess *)collector.accesses.data,
                             .count = collector.accesses.length / sizeof(FileAccess)};
    file_layers_add_to_identity(&collector.layers, &collector.identity);
    accesses->identity = identity_compute(&collector.identity, &log->job, darshan_get_form(log));
    TRY(mark_linked_files(&collector));
    TRY(label_by_pattern(log->host, &collector.files, accesses));
    double min_bytes = log->host->real(log->host, "min_share") * accesses->total_bytes;
    size_t kept_count = 0;
    for (size_t i = 0; i < accesses->count; i++) {
        Interval interval = accesses->items[i].interval;
        if (has_valid_timestamps(interval) &&
            accesses->patterns.entries[interval.label].real_value >= min_bytes)
            accesses->items[kept_count++] = accesses->items[i];
    }
    accesses->count = kept_count;
    return IOLENS_OK;
}
