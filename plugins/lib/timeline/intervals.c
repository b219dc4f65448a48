#include "timeline/intervals.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/try.h"

#include <stdlib.h>

static int compare_intervals(const void *a, const void *b) {
    const Interval *left = a, *right = b;
    if (left->label != right->label)
        return left->label < right->label ? -1 : 1;
    return (left->start > right->start) - (left->start < right->start);
}

size_t merge_intervals(Interval *intervals, size_t count) {
    if (count == 0)
        return 0;
    qsort(intervals, count, sizeof *intervals, compare_intervals);
    Interval *last = intervals;
    for (const Interval *next = intervals + 1; next < intervals + count; next++) {
        if (next->label == last->label && next->start <= last->end)
            last->end = max_real(last->end, next->end);
        else
            *++last = *next;
    }
    return (size_t)(last - intervals) + 1;
}

typedef struct {
    /* Per label: its number of open intervals, and its index in active_labels. */
    uint32_t *open_counts, *active_indexes;
    uint32_t *active_labels;
    Segment segment;
} SweepLine;

static void process_endpoint(SweepLine *sweep, uint32_t label, bool is_start) {
    if (is_start ? sweep->open_counts[label]++ > 0 : --sweep->open_counts[label] > 0)
        return;
    sweep->segment.label_set_hash ^= iolens_random_next(&(iolens_random){label});
    if (is_start) {
        sweep->active_indexes[label] = (uint32_t)sweep->segment.label_count;
        sweep->active_labels[sweep->segment.label_count++] = label;
    } else {
        uint32_t last = sweep->active_labels[--sweep->segment.label_count];
        sweep->active_labels[sweep->active_indexes[label]] = last;
        sweep->active_indexes[last] = sweep->active_indexes[label];
    }
}

iolens_status split_intervals(iolens_host *host, const Interval *intervals, size_t count,
                              size_t label_count, SegmentVisitor visit_segment, void *context) {
    SweepLine sweep = {};
    SortItem *endpoints;
    if (count > INT32_MAX)
        return host->fail(host, IOLENS_REFUSED,
                          "the interval count (%zu) exceeds the maximum of %d", count, INT32_MAX);
    ALLOCATE(host, sweep.open_counts, label_count);
    ALLOCATE(host, sweep.active_indexes, label_count);
    ALLOCATE(host, sweep.active_labels, label_count);
    ALLOCATE(host, endpoints, 4 * count);
    sweep.segment.labels = sweep.active_labels;
    /* The sort is stable, so a zero-length interval opens before it closes. */
    for (uint32_t i = 0; i < 2 * count; i++)
        endpoints[i] =
            (SortItem){encode_sort_key(i % 2 ? intervals[i / 2].end : intervals[i / 2].start), i};
    sort_items(endpoints, 2 * count);
    for (size_t i = 0; i + 1 < 2 * count; i++) {
        process_endpoint(&sweep, intervals[endpoints[i].index / 2].label,
                         endpoints[i].index % 2 == 0);
        if (endpoints[i + 1].key == endpoints[i].key)
            continue;
        sweep.segment.start = decode_sort_key(endpoints[i].key);
        sweep.segment.end = decode_sort_key(endpoints[i + 1].key);
        TRY(visit_segment(context, &sweep.segment));
    }
    host->release(host, endpoints);
    return IOLENS_OK;
}
