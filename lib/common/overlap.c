#include "common/overlap.h"

#include "common/minmax.h"

#include <stdlib.h>
#include <string.h>

static int compare_indexes(const void *a, const void *b) {
    return ((const KeyedInterval *)a)->index < ((const KeyedInterval *)b)->index ? -1 : 1;
}

static int compare_keys(const void *a, const void *b) {
    const KeyedInterval *left = a, *right = b;
    int order = left->key && right->key ? strcmp(left->key, right->key) : !left->key - !right->key;
    if (order == 0 && left->key && left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return order ? order : compare_indexes(a, b);
}

void sort_keyed_intervals(KeyedInterval *intervals, size_t count) {
    if (count)
        qsort(intervals, count, sizeof *intervals, compare_keys);
}

size_t take_overlapping_group(KeyedInterval *intervals, size_t count) {
    const KeyedInterval *first = intervals;
    size_t length = 1;
    for (double end = first->end; first->key && length < count; length++) {
        const KeyedInterval *next = &intervals[length];
        if (!next->key || strcmp(next->key, first->key) != 0 ||
            (next->start >= end && next->start > first->start))
            break;
        end = max_real(end, next->end);
    }
    qsort(intervals, length, sizeof *intervals, compare_indexes);
    return length;
}
