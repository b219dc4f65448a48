#ifndef IOLENS_NUMERIC_NEIGHBORS_KERNEL_H
#define IOLENS_NUMERIC_NEIGHBORS_KERNEL_H

#include "numeric/dispatch.h"
#include "numeric/kd_tree.h"

typedef struct {
    /* For each position of a two-dimensional tree, finds the Chebyshev distance to its
     * neighbor_count-th nearest other point. neighbor_count is at most MAX_NEIGHBORS. */
    void (*find_radii)(const KdTree *tree, size_t neighbor_count, double *radii);
} NeighborsKernel;

DECLARE_KERNEL(NeighborsKernel, neighbors_kernel);

#endif
