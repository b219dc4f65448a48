/* A Gaussian mixture with full covariances, and the E and M steps that fit it. */
#ifndef IOLENS_GMM_MIXTURE_H
#define IOLENS_GMM_MIXTURE_H

#include "numeric/dispatch.h"
#include "numeric/kd_tree.h"

/* Components and moments have the same layout: a scalar, a vector, and a packed lower triangle.
 *   component: log of the weighted density at the mean; mean; inverse Cholesky factor
 *   moments:   total weight; first and second moments about the component's mean */
static inline size_t get_component_size(size_t dimension_count) {
    return 1 + dimension_count + dimension_count * (dimension_count + 1) / 2;
}

typedef struct {
    const KdTree *tree;
    size_t k;
    double *components;
} Mixture;

/* Small enough that a block's responsibilities stay in the cache. */
constexpr size_t LEAVES_PER_BLOCK = 32;

typedef struct {
    size_t first_leaf, leaf_count;
    /* Per leaf and component: LEAF_SIZE values, multiplied by the point weights. */
    double *responsibilities;
    double *deviations;   /* Scratch: LEAF_SIZE x dimension_count. */
    double *lane_moments; /* Scratch, zeroed: BRANCHING_FACTOR x component size. */
    /* Scratch: up to k components that are not negligible in a tile. */
    uint32_t *active_components;
} LeafBlock;

typedef struct {
    /* Computes the responsibilities, which must be zero on entry, and, unless `labels` is NULL,
     * each position's most probable component. Returns the weighted log-likelihood. */
    double (*run_e_step)(const Mixture *mixture, const LeafBlock *block, double *labels);
    void (*accumulate_moments)(const Mixture *mixture, const LeafBlock *block, double *moments);
} MixtureKernel;

DECLARE_KERNEL(MixtureKernel, mixture_kernel);

/* One parallel pass over all points. If initial_labels is set, its hard assignments replace the E
 * step. initial_labels, moments and labels may each be NULL. */
typedef struct {
    const Mixture *mixture;
    const double *initial_labels;
    double *moments, *labels;
    double log_likelihood; /* Out. */
} EmPass;

iolens_status mixture_run_pass(iolens_host *host, EmPass *pass);

/* Overwrites `moments`. Returns false if a covariance matrix is not positive definite. */
bool mixture_run_m_step(const Mixture *mixture, double *moments, double regularization);

#endif
