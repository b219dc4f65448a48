/* Nearest-neighbor search in a k-d tree. */
#ifndef IOLENS_MODEL_NEAREST_H
#define IOLENS_MODEL_NEAREST_H

#include "base/arena.h"
#include "common/kd_partition.h"

typedef struct {
    const double *points;
    size_t point_count, dimension_count;
    KeyedRow *items; /* In tree order. */
    KdSplit *splits;
} NearestTree;

typedef struct {
    size_t index;
    double distance;
} Neighbor;

NearestTree build_nearest_tree(Arena *arena, const double *points, size_t point_count,
                               size_t dimension_count);

/* Of equally near points, returns the one with the lowest index. The distance is infinite if the
 * tree has no point but `excluded_index`. */
Neighbor find_nearest_point(const NearestTree *tree, const double *query, size_t excluded_index);

#endif
