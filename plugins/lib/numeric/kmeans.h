/* k-means on weighted points: greedy k-means++ seeding (Arthur and Vassilvitskii 2007), then
 * Lloyd's algorithm. Bounding boxes prune candidate centers per leaf (Kanungo et al. 2002), which
 * does not change the result. Ties go to the center with the lowest index. */
#ifndef IOLENS_NUMERIC_KMEANS_H
#define IOLENS_NUMERIC_KMEANS_H

#include "numeric/kd_tree.h"

/* Precomputed data shared by all fits on the same points. */
typedef struct {
    KdTree tree;
    double *leaf_sums; /* Per leaf: the weighted sum in each dimension, then the total weight. */
    double total_weight;
    double variance; /* Mean over dimensions. */
} KmeansData;

typedef struct {
    size_t k, max_iterations;
    /* Converged when the summed squared center shifts are at most tolerance x variance. */
    double tolerance;
    iolens_random random;
    double *centers; /* Out: k points. */
    double inertia;  /* Out. */
    bool converged;  /* Out. */
} KmeansFit;

#define KMEANS_DEFAULT_MAX_ITERATIONS 300
#define KMEANS_DEFAULT_TOLERANCE 1e-4

/* Shared state of the tasks that fit the same points for several k. */
typedef struct {
    const iolens_points *points;
    KmeansData data;
    iolens_fit *const *fits;
    size_t fit_count;
} KmeansSweep;

/* Prepares a KmeansSweep, and runs `fit_task` on it in parallel, once per fit. */
iolens_status kmeans_run_sweep(iolens_host *host, const iolens_points *points,
                               iolens_fit *const *fits, size_t fit_count, iolens_task fit_task);

/* Tasks start with the largest k, which takes longest. */
static inline iolens_fit *kmeans_sweep_get_fit(const KmeansSweep *sweep, size_t task_index) {
    return sweep->fits[sweep->fit_count - 1 - task_index];
}

/* Runs one start (seeding and iteration) on the calling thread. */
iolens_status kmeans_fit(iolens_host *host, const KmeansData *data, KmeansFit *fit);

/* Allocates `*labels` and stores the index of the nearest center for each position. */
iolens_status kmeans_assign_labels(iolens_host *host, const KdTree *tree, const double *centers,
                                   size_t k, double **labels);

#endif
