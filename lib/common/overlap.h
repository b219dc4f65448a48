/* Groups intervals that have equal keys and overlap transitively. */
#ifndef IOLENS_COMMON_OVERLAP_H
#define IOLENS_COMMON_OVERLAP_H

#include <stddef.h>

typedef struct {
    const char *key; /* An interval with a NULL key is never grouped. */
    double start, end;
    size_t index; /* Set by the caller; must be unique. */
} KeyedInterval;

/* Makes each group a contiguous range. */
void sort_keyed_intervals(KeyedInterval *intervals, size_t count);

/* Returns the length of the group that starts at the first of the sorted `intervals`, and sorts
 * that group by index. `count` is at least 1. */
size_t take_overlapping_group(KeyedInterval *intervals, size_t count);

#endif
