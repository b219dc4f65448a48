/* An access extends from its first call to its last, including idle time. DXT traces and heatmaps
 * locate the bursts of I/O within that interval. */
#include "accesses.h"

#include "common/distinct.h"
#include "common/minmax.h"
#include "common/try.h"

#include <string.h>

enum { MAX_HEATMAP_BINS = 256, COMPACTION_THRESHOLD = 1 << 16 };

static uint64_t hash_access_key(DarshanModule module, DarshanDirection direction, int64_t rank,
                                uint64_t file_id) {
    return hash_bytes((uint64_t[]){module, direction, (uint64_t)rank, file_id},
                      4 * sizeof(uint64_t));
}

typedef struct {
    double bin_width; /* 0 if the heatmap is unusable. */
    bool is_active[MAX_HEATMAP_BINS];
} HeatmapActivity;

typedef struct {
    DarshanLog *log;
    const AccessList *accesses;
    DarshanModule module;
    IdMap access_indexes;       /* Maps an access key to the index of the access. */
    double *traced_call_counts; /* Per access. */
    Interval current_burst;     /* Valid if in_burst; later calls may extend it. */
    bool in_burst;
    ByteBuffer
        pending_bursts; /* Intervals, labeled by access index, whose trace is still incomplete. */
    ByteBuffer *intervals;  /* Output, labeled by pattern index. */
    size_t compacted_bytes; /* Size of pending_bursts plus intervals after the last compaction. */
    /* Maps a key with file_id 0 to the element of `activities` with the same index. */
    IdMap heatmaps;
    ByteBuffer activities;
} BurstFinder;

static iolens_status append_clipped_interval(iolens_host *host, Interval span, double start,
                                             double end, ByteBuffer *intervals) {
    Interval clipped = {max_real(start, span.start), min_real(end, span.end), span.label};
    return clipped.start < clipped.end ? bytes_append(host, intervals, &clipped, sizeof clipped)
                                       : IOLENS_OK;
}

/* Outputs the bursts of fully traced accesses. The others stay pending, because a truncated trace
 * would make the rest of the access appear idle. */
static iolens_status flush_complete_bursts(BurstFinder *finder) {
    Interval *bursts = (Interval *)finder->pending_bursts.data;
    size_t kept_count = 0;
    for (size_t i = 0; i < finder->pending_bursts.length / sizeof *bursts; i++) {
        const FileAccess *access = &finder->accesses->items[bursts[i].label];
        if (finder->traced_call_counts[bursts[i].label] < access->call_count)
            bursts[kept_count++] = bursts[i];
        else
            TRY(append_clipped_interval(finder->log->host, access->interval, bursts[i].start,
                                        bursts[i].end, finder->intervals));
    }
    finder->pending_bursts.length = kept_count * sizeof *bursts;
    return IOLENS_OK;
}

static void merge_interval_buffer(ByteBuffer *intervals) {
    intervals->length = sizeof(Interval) * merge_intervals((Interval *)intervals->data,
                                                           intervals->length / sizeof(Interval));
}

/* Bursts of different ranks mostly overlap, so periodic merging makes memory use proportional to
 * the run time instead of the call count. */
static iolens_status end_burst(BurstFinder *finder) {
    if (!finder->in_burst)
        return IOLENS_OK;
    finder->in_burst = false;
    TRY(bytes_append(finder->log->host, &finder->pending_bursts, &finder->current_burst,
                     sizeof(Interval)));
    if (finder->pending_bursts.length + finder->intervals->length <
        2 * finder->compacted_bytes + COMPACTION_THRESHOLD * sizeof(Interval))
        return IOLENS_OK;
    TRY(flush_complete_bursts(finder));
    merge_interval_buffer(&finder->pending_bursts);
    merge_interval_buffer(finder->intervals);
    finder->compacted_bytes = finder->pending_bursts.length + finder->intervals->length;
    return IOLENS_OK;
}

/* Traces are per rank, even if the counters were reduced over all ranks. */
static iolens_status add_trace(void *context, const DarshanTrace *trace) {
    BurstFinder *finder = context;
    iolens_host *host = finder->log->host;
    const IdEntry *entry =
        id_map_find(&finder->access_indexes,
                    hash_access_key(finder->module, trace->direction, trace->rank, trace->file_id));
    if (!entry)
        entry = id_map_find(
            &finder->access_indexes,
            hash_access_key(finder->module, trace->direction, DARSHAN_ALL_RANKS, trace->file_id));
    double max_gap = host->real(host, "burst_gap");
    Interval *burst = &finder->current_burst;
    if (!trace->is_continuation)
        TRY(end_burst(finder));
    for (size_t i = 0; entry && i < trace->call_count; i++) {
        Interval call = {trace->times[i * trace->stride], trace->times[i * trace->stride + 1],
                         (uint32_t)entry->integer_value};
        if (!(call.start >= 0 && call.start <= call.end))
            continue;
        finder->traced_call_counts[call.label]++;
        if (finder->in_burst && call.start >= burst->start && call.start <= burst->end + max_gap) {
            burst->end = max_real(burst->end, call.end);
            continue;
        }
        TRY(end_burst(finder));
        *burst = call;
        finder->in_burst = true;
    }
    return IOLENS_OK;
}

static iolens_status read_traces(BurstFinder *finder) {
    iolens_host *host = finder->log->host;
    for (size_t i = 0; i < finder->accesses->count; i++) {
        const FileAccess *access = &finder->accesses->items[i];
        IdEntry *entry = id_map_find_or_add(
            host, &finder->access_indexes,
            hash_access_key(access->module, access->direction, access->rank, access->file_id));
        if (!entry)
            return IOLENS_NO_MEMORY;
        entry->integer_value = i;
    }
    for (DarshanModule trace_module = DARSHAN_DXT_POSIX; trace_module <= DARSHAN_DXT_MPIIO;
         trace_module++) {
        finder->module = trace_module == DARSHAN_DXT_POSIX ? DARSHAN_POSIX : DARSHAN_MPIIO;
        if (darshan_can_read(finder->log, trace_module))
            TRY(darshan_visit_traces(finder->log, trace_module, add_trace, finder));
    }
    TRY(end_burst(finder));
    return flush_complete_bursts(finder);
}

static iolens_status add_activity(BurstFinder *finder, const DarshanHeatmap *heatmap,
                                  DarshanDirection direction, int64_t rank) {
    iolens_host *host = finder->log->host;
    size_t previous_count = finder->heatmaps.count;
    const IdEntry *entry = id_map_find_or_add(host, &finder->heatmaps,
                                              hash_access_key(heatmap->module, direction, rank, 0));
    if (!entry)
        return IOLENS_NO_MEMORY;
    if (finder->heatmaps.count > previous_count)
        TRY(bytes_append(host, &finder->activities,
                         &(HeatmapActivity){.bin_width = heatmap->bin_width},
                         sizeof(HeatmapActivity)));
    HeatmapActivity *activity =
        (HeatmapActivity *)finder->activities.data + (entry - finder->heatmaps.entries);
    if (activity->bin_width != heatmap->bin_width || heatmap->bin_count > MAX_HEATMAP_BINS)
        activity->bin_width = 0;
    for (size_t bin = 0; bin < min_size(heatmap->bin_count, MAX_HEATMAP_BINS); bin++)
        activity->is_active[bin] |= heatmap->bytes[direction][bin] > 0;
    return IOLENS_OK;
}

static iolens_status add_heatmap(void *context, const DarshanHeatmap *heatmap) {
    for (DarshanDirection direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        TRY(add_activity(context, heatmap, direction, heatmap->rank));
        TRY(add_activity(context, heatmap, direction, DARSHAN_ALL_RANKS));
    }
    return IOLENS_OK;
}

/* Appends the parts of the access's interval in which its rank transferred bytes in its direction,
 * to any file. */
static iolens_status append_active_intervals(const BurstFinder *finder, const FileAccess *access,
                                             ByteBuffer *intervals) {
    const IdEntry *entry = id_map_find(
        &finder->heatmaps, hash_access_key(access->module, access->direction, access->rank, 0));
    const HeatmapActivity *activity = entry ? (const HeatmapActivity *)finder->activities.data +
                                                  (entry - finder->heatmaps.entries)
                                            : nullptr;
    for (size_t bin = 0; activity && activity->bin_width > 0 && bin < MAX_HEATMAP_BINS; bin++) {
        size_t first_bin = bin;
        while (bin < MAX_HEATMAP_BINS && activity->is_active[bin])
            bin++;
        TRY(append_clipped_interval(finder->log->host, access->interval,
                                    (double)first_bin * activity->bin_width,
                                    (double)bin * activity->bin_width, intervals));
    }
    return IOLENS_OK;
}

/* Since log format 3.41, timestamps can exceed the exact run time by milliseconds. */
static Interval clamp_to_run_time(const DarshanJob *job, Interval span) {
    const double MAX_OVERSHOOT_SECONDS = 0.1;
    if (job->version_number >= DARSHAN_FIRST_EXACT_RUN_TIME && span.start < job->run_time &&
        span.end < job->run_time + MAX_OVERSHOOT_SECONDS)
        span.end = min_real(span.end, job->run_time);
    return span;
}

iolens_status build_access_intervals(DarshanLog *log, const AccessList *accesses,
                                     ByteBuffer *intervals) {
    iolens_host *host = log->host;
    const char *time_source = host->text(host, "times");
    bool use_any_source = strcmp(time_source, "bursts") == 0;
    BurstFinder finder = {.log = log, .accesses = accesses, .intervals = intervals};
    ALLOCATE(host, finder.traced_call_counts, accesses->count);
    for (size_t i = 0; i < accesses->count; i++)
        accesses->items[i].interval = clamp_to_run_time(&log->job, accesses->items[i].interval);
    if (use_any_source || strcmp(time_source, "dxt") == 0)
        TRY(read_traces(&finder));
    if ((use_any_source || strcmp(time_source, "heatmap") == 0) &&
        darshan_can_read(log, DARSHAN_HEATMAP))
        TRY(darshan_visit_heatmaps(log, add_heatmap, &finder));
    for (size_t i = 0; i < accesses->count; i++) {
        const FileAccess *access = &accesses->items[i];
        size_t previous_length = intervals->length;
        if (finder.traced_call_counts[i] >= access->call_count)
            continue;
        TRY(append_active_intervals(&finder, access, intervals));
        if (intervals->length == previous_length)
            TRY(bytes_append(host, intervals, &access->interval, sizeof(Interval)));
    }
    return IOLENS_OK;
}
