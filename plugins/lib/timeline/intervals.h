/* Merges labeled intervals, and splits them at every endpoint with a sweep line, in O(n log n). */
#ifndef IOLENS_TIMELINE_INTERVALS_H
#define IOLENS_TIMELINE_INTERVALS_H

#include <iolens/plugin.h>

typedef struct {
    double start, end; /* start <= end */
    uint32_t label;
} Interval;

/* Merges overlapping or adjacent intervals with equal labels, in place. Returns the new count. */
size_t merge_intervals(Interval *intervals, size_t count);

/* The range between two consecutive endpoints. */
typedef struct {
    double start, end;
    const uint32_t *labels; /* The distinct active labels, unordered. Empty between intervals. */
    size_t label_count;
    uint64_t label_set_hash; /* Independent of the label order; 0 for the empty set. */
} Segment;

typedef iolens_status (*SegmentVisitor)(void *context, const Segment *segment);

/* Calls visit_segment for each segment in ascending order. Labels must be less than label_count. */
iolens_status split_intervals(iolens_host *host, const Interval *intervals, size_t count,
                              size_t label_count, SegmentVisitor visit_segment, void *context);

#endif
