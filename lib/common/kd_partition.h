/* Arranges points in the order of a k-d tree, in O(n log n). */
#ifndef IOLENS_COMMON_KD_PARTITION_H
#define IOLENS_COMMON_KD_PARTITION_H

#include <iolens/plugin.h>

typedef struct {
    double key;
    uint32_t row;
} KeyedRow;

/* In this dimension, the left child's points are at most `value` and the right's at least. */
typedef struct {
    size_t dimension;
    double value;
} KdSplit;

typedef struct {
    const double *points; /* Row after row. */
    size_t dimension_count, leaf_size;
    double *spreads; /* Scratch: one for each dimension. */
    /* Optional output, one for each leaf: the split whose right child starts with that leaf. */
    KdSplit *splits;
    iolens_random random; /* Starts zeroed: the tree must depend only on the points. */
} KdTreeBuilder;

/* Reorders `items`, which has one item for each row. */
void partition_kd_tree(KdTreeBuilder *builder, KeyedRow *items, size_t count);

/* Of a node with more than `leaf_size` points. The left child gets a power of two of leaves, so
 * that each aligned group of leaves is a subtree. */
static inline size_t get_left_child_size(size_t count, size_t leaf_size) {
    size_t left_count = leaf_size;
    while (2 * left_count < count)
        left_count *= 2;
    return left_count;
}

#endif
