#ifndef IOLENS_NUMERIC_KMEANS_KERNEL_H
#define IOLENS_NUMERIC_KMEANS_KERNEL_H

#include "numeric/dispatch.h"
#include "numeric/kd_tree.h"

enum { MAX_SEED_TRIALS = 24 }; /* Upper bound on the 2 + ln k candidates per center. */

/* k-means++ potential: each point's squared distance to its nearest center so far. */
typedef struct {
    double *min_squared_distances;
    double *leaf_maxima; /* Padded for whole-vector loads. */
    double *leaf_sums;   /* Weighted. */
} SeedingPotential;

enum { CENTER_BLOCK_SIZE = 4 };

/* Inputs and scratch buffers of Lloyd's assignment step. */
typedef struct {
    const KdTree *tree;
    const double *centers;
    size_t k;
    /* Scratch buffers. Each has BRANCHING_FACTOR times the stated length. */
    uint32_t *candidates;                    /* k */
    double *midpoint_distances;              /* k + CENTER_BLOCK_SIZE */
    double *reference_centers, *half_widths; /* dimension_count */
    double *lane_sums;                       /* k x (dimension_count + 1) */
} AssignmentStep;

typedef struct {
    /* Computes the decrease in weighted potential for each candidate in `centers`. */
    void (*compute_seed_gains)(const KdTree *tree, const SeedingPotential *potential,
                               const double *centers, size_t center_count, double *gains);
    void (*add_center)(const KdTree *tree, SeedingPotential *potential, const double *center);
    /* Computes, per center, the weighted sum of its points in each dimension, then their weight. */
    void (*compute_cluster_sums)(const AssignmentStep *step, const double *leaf_sums, double *sums);
    /* Stores each position's nearest center and squared distance to it; either output may be NULL.
     * Returns the inertia. */
    double (*assign_labels)(const AssignmentStep *step, double *labels, double *squared_distances);
} KmeansKernel;

DECLARE_KERNEL(KmeansKernel, kmeans_kernel);
DECLARE_KERNEL(KmeansKernel, kmeans_sparse_kernel);

#endif
