#include "counters/stack.h"

#include "common/minmax.h"
#include "common/try.h"

#include <math.h>
#include <string.h>

static bool is_object_interface(Interface interface) {
    return interface == INTERFACE_DFS || interface == INTERFACE_DAOS;
}

static bool has_record_below(const LogCounters *counters, const RecordUsage *record) {
    return has_level_below(&counters->layers.files[record->file_index],
                           get_interface_level(record->interface));
}

typedef struct {
    iolens_host *host;
    IdMap ids;
} FuseFileSearch;

static iolens_status add_fuse_file(void *context, const DarshanFile *file) {
    FuseFileSearch *search = context;
    bool is_fuse = strstr(file->type, "daos") || strstr(file->type, "dfuse");
    return !is_fuse || id_map_find_or_add(search->host, &search->ids, file->id) ? IOLENS_OK
                                                                                : IOLENS_NO_MEMORY;
}

/* DAOS's interception libraries turn POSIX calls on a dfuse mount into DFS calls. */
static iolens_status count_fuse_bytes(DarshanLog *log, const LogCounters *counters, double *bytes) {
    FuseFileSearch search = {log->host};
    TRY(darshan_visit_files(log, add_fuse_file, &search));
    for (size_t i = 0; i < counters->record_count; i++) {
        const RecordUsage *record = &counters->records[i];
        if (!is_object_interface(record->interface) && id_map_find(&search.ids, record->file_id) &&
            get_interface_level(record->interface) == LEVEL_SYSTEM)
            for (size_t direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++)
                bytes[direction] += record->bytes[direction];
    }
    return IOLENS_OK;
}

/* DAOS ids are not path hashes, so any file without a lower record is assumed to use the objects.
 */
static void link_object_files(LogCounters *counters, unsigned upper_levels) {
    for (size_t i = 0; i < counters->layers.ids.count; i++) {
        LayeredFile *file = &counters->layers.files[i];
        if (!has_level(file, LEVEL_SYSTEM))
            file->levels |= 1U << LEVEL_SYSTEM;
        else if (file->interfaces & (INTERFACE_BIT(INTERFACE_DFS) | INTERFACE_BIT(INTERFACE_DAOS)))
            file->levels |= upper_levels;
    }
}

iolens_status resolve_io_stack(DarshanLog *log, LogCounters *counters, IoStack *stack) {
    CounterTotals *totals = &counters->totals;
    TRY(file_layers_link(log, &counters->layers));
    double upper_bytes[DARSHAN_DIRECTION_COUNT] = {}, fuse_bytes[DARSHAN_DIRECTION_COUNT] = {};
    unsigned upper_levels = 0;
    for (size_t i = 0; i < counters->record_count; i++) {
        const RecordUsage *record = &counters->records[i];
        if (get_interface_level(record->interface) == LEVEL_SYSTEM ||
            has_record_below(counters, record))
            continue;
        upper_levels |= counters->layers.files[record->file_index].levels;
        for (size_t direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++)
            upper_bytes[direction] += record->bytes[direction];
    }
    double dfs_bytes = sum_directions(totals, INTERFACE_DFS, OFFSET_BYTES);
    double daos_bytes = sum_directions(totals, INTERFACE_DAOS, OFFSET_BYTES);
    double object_bytes = max_real(dfs_bytes, daos_bytes);
    if (object_bytes > 0)
        TRY(count_fuse_bytes(log, counters, fuse_bytes));
    for (size_t direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        size_t column = OFFSET_BYTES + direction;
        double objects = max_real(totals->interfaces[INTERFACE_DFS][column],
                                  totals->interfaces[INTERFACE_DAOS][column]);
        totals->bytes[direction] =
            totals->interfaces[INTERFACE_POSIX][column] +
            totals->interfaces[INTERFACE_STDIO][column] +
            max_real(upper_bytes[direction], objects - fuse_bytes[direction]);
    }
    /* DFS issues a few DAOS calls for directories; a job with only such calls counts as DFS. */
    bool is_dfs = totals->interfaces[INTERFACE_DFS][OFFSET_FILES] > 0 &&
                  (2 * dfs_bytes >= daos_bytes || dfs_bytes == 0);
    bool is_superseded = 2 * (fuse_bytes[0] + fuse_bytes[1]) > object_bytes ||
                         upper_bytes[0] + upper_bytes[1] > 2 * object_bytes;
    stack->object_interface = is_superseded ? INTERFACE_COUNT
                              : is_dfs      ? INTERFACE_DFS
                                            : INTERFACE_DAOS;
    if (!is_superseded && object_bytes > 0)
        link_object_files(counters, upper_levels);
    return IOLENS_OK;
}

static bool is_counted(const IoStack *stack, const RecordUsage *record) {
    return !is_object_interface(record->interface) || record->interface == stack->object_interface;
}

bool is_lowest_record(const LogCounters *counters, const IoStack *stack,
                      const RecordUsage *record) {
    return is_counted(stack, record) && !has_record_below(counters, record);
}

/* `times[top]` has each call's time at the highest level up to `top` that recorded it. A higher
 * level does not always have more: the program may also use the file through POSIX directly. */
typedef struct {
    double times[LEVEL_COUNT];
    TimeSpan span;
    double time_outside_span;
} RankTime;

static void add_record_time(RankTime *rank, const LayeredFile *file, const RecordUsage *record) {
    Level level = get_interface_level(record->interface);
    for (Level top = level; top < LEVEL_COUNT && (top == level || !has_level(file, top)); top++)
        rank->times[top] += record->time;
    if (record->span.end > 0)
        rank->span = (TimeSpan){rank->span.end > 0 ? min_real(rank->span.start, record->span.start)
                                                   : record->span.start,
                                max_real(rank->span.end, record->span.end)};
    rank->time_outside_span += record->time_outside_span;
}

/* The totals of darshan-parser have no ranks, so this assumes one rank is the slowest in all. */
static double sum_interface_times(const CounterTotals *totals, const IoStack *stack) {
    auto values = totals->interfaces;
    double system_time = values[INTERFACE_POSIX][OFFSET_SLOWEST_TIME];
    if (stack->object_interface < INTERFACE_COUNT)
        system_time += values[stack->object_interface][OFFSET_SLOWEST_TIME];
    double mpiio_time = values[INTERFACE_MPIIO][OFFSET_SLOWEST_TIME];
    return (isnan(mpiio_time) || mpiio_time > system_time ? mpiio_time : system_time) +
           values[INTERFACE_STDIO][OFFSET_SLOWEST_TIME];
}

iolens_status compute_io_time(const DarshanLog *log, const LogCounters *counters,
                              const IoStack *stack, double *seconds) {
    bool is_legacy = log->job.version_number < DARSHAN_FIRST_3X;
    if (is_legacy || log->totals_only) {
        *seconds =
            is_legacy ? counters->totals.io_time : sum_interface_times(&counters->totals, stack);
        return IOLENS_OK;
    }
    RankTime *ranks, reduced = {};
    IdMap rank_ids = {};
    ALLOCATE(log->host, ranks, min_size(counters->record_count, (size_t)log->job.process_count));
    for (size_t i = 0; i < counters->record_count; i++) {
        const RecordUsage *record = &counters->records[i];
        RankTime *rank = &reduced;
        if (record->rank != DARSHAN_ALL_RANKS) {
            const IdEntry *entry = id_map_find_or_add(log->host, &rank_ids, (uint64_t)record->rank);
            if (!entry)
                return IOLENS_NO_MEMORY;
            rank = &ranks[entry - rank_ids.entries];
        }
        if (is_counted(stack, record))
            add_record_time(rank, &counters->layers.files[record->file_index], record);
    }
    *seconds = 0;
    for (Level top = 0; top < LEVEL_COUNT; top++) {
        double max_time = 0;
        /* With concurrent threads, the summed times can exceed the elapsed time. */
        for (const RankTime *rank = ranks; rank < ranks + rank_ids.count; rank++)
            max_time =
                max_real(max_time, min_real(rank->times[top], rank->span.end - rank->span.start +
                                                                  rank->time_outside_span));
        *seconds = max_real(*seconds, max_time + reduced.times[top]);
    }
    return IOLENS_OK;
}
