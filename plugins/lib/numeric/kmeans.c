#include "numeric/kmeans.h"

#include "common/minmax.h"
#include "common/try.h"
#include "numeric/kmeans_kernel.h"

#include <math.h>
#include <string.h>

static const KmeansKernel *select_kernel(const iolens_host *host, const KdTree *tree) {
    return tree->sparse_rows ? SELECT_KERNEL(host, kmeans_sparse_kernel)
                             : SELECT_KERNEL(host, kmeans_kernel);
}

static iolens_status prepare_data(iolens_host *host, const iolens_points *points,
                                  KmeansData *data) {
    *data = (KmeansData){.total_weight = (double)points->all->rows};
    const KdTree *tree = &data->tree;
    const iolens_matrix *matrix = points->distinct;
    TRY(kd_tree_build(host, matrix, points->weights, &data->tree));
    size_t stride = matrix->columns + 1;
    ALLOCATE(host, data->leaf_sums, tree->sparse_rows ? 0 : tree->leaf_count * stride);
    for (size_t position = 0; !tree->sparse_rows && position < tree->point_count; position++) {
        double *sums = data->leaf_sums + position / LEAF_SIZE * stride;
        add_scaled_row(matrix, tree->row_by_position[position], tree->weights[position], sums);
        sums[matrix->columns] += tree->weights[position];
    }
    double *mean;
    ALLOCATE(host, mean, matrix->columns);
    for (size_t row = 0; row < matrix->rows; row++)
        add_scaled_row(matrix, row, points->weights[row] / data->total_weight, mean);
    double squared_norm = compute_squared_norm(mean, matrix->columns);
    for (size_t row = 0; row < matrix->rows; row++)
        data->variance +=
            points->weights[row] * compute_row_squared_distance(matrix, row, mean, squared_norm);
    data->variance /= data->total_weight * (double)matrix->columns;
    return IOLENS_OK;
}

iolens_status kmeans_run_sweep(iolens_host *host, const iolens_points *points,
                               iolens_fit *const *fits, size_t fit_count, iolens_task fit_task) {
    KmeansSweep sweep = {.points = points, .fits = fits, .fit_count = fit_count};
    TRY(prepare_data(host, points, &sweep.data));
    return host->parallel_for(host, fit_count, fit_task, &sweep);
}

/* Returns the index at which the cumulative sum of a[i] x b[i] (a[i] if b is NULL) exceeds
 * *threshold, and leaves the remainder in *threshold. If rounding error prevents that, returns the
 * index of the last positive term. */
static size_t search_cumulative_sum(const double *a, const double *b, size_t count,
                                    double *threshold) {
    size_t last_positive = 0;
    for (size_t i = 0; i < count; i++) {
        double term = b ? a[i] * b[i] : a[i];
        last_positive = term > 0 ? i : last_positive;
        if (*threshold < term)
            break;
        *threshold -= term;
    }
    return last_positive;
}

static size_t draw_position(const KdTree *tree, const SeedingPotential *potential,
                            double threshold) {
    size_t leaf_start = LEAF_SIZE * search_cumulative_sum(potential->leaf_sums, nullptr,
                                                          tree->leaf_count, &threshold);
    return leaf_start + search_cumulative_sum(tree->weights + leaf_start,
                                              potential->min_squared_distances + leaf_start,
                                              LEAF_SIZE, &threshold);
}

static iolens_status seed_centers(iolens_host *host, const KmeansData *data, KmeansFit *fit,
                                  double *squared_distances) {
    const KdTree *tree = &data->tree;
    const KmeansKernel *kernel = select_kernel(host, tree);
    SeedingPotential potential = {.min_squared_distances = squared_distances};
    ALLOCATE(host, potential.leaf_maxima, tree->leaf_count + BRANCHING_FACTOR);
    ALLOCATE(host, potential.leaf_sums, tree->leaf_count);
    for (size_t position = 0; position < tree->leaf_count * LEAF_SIZE; position++)
        potential.min_squared_distances[position] = INFINITY;
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++)
        potential.leaf_maxima[leaf] = INFINITY;

    double threshold = iolens_random_unit(&fit->random) * data->total_weight;
    kd_tree_copy_point(tree,
                       search_cumulative_sum(tree->weights, nullptr, tree->point_count, &threshold),
                       fit->centers);
    size_t trial_count = 2 + (size_t)log((double)fit->k), dimension_count = tree->dimension_count;
    double *candidates, gains[MAX_SEED_TRIALS];
    ALLOCATE(host, candidates, trial_count * dimension_count);
    for (size_t c = 1; c < fit->k && !host->cancelled(host); c++) {
        double *center = fit->centers + c * dimension_count, total_potential = 0;
        kernel->add_center(tree, &potential, center - dimension_count);
        for (size_t leaf = 0; leaf < tree->leaf_count; leaf++)
            total_potential += potential.leaf_sums[leaf];
        for (size_t trial = 0; trial < trial_count; trial++) {
            threshold = iolens_random_unit(&fit->random) * total_potential;
            kd_tree_copy_point(tree, draw_position(tree, &potential, threshold),
                               candidates + trial * dimension_count);
        }
        kernel->compute_seed_gains(tree, &potential, candidates, trial_count, gains);
        size_t best_trial = 0;
        for (size_t trial = 1; trial < trial_count; trial++)
            best_trial = gains[trial] > gains[best_trial] ? trial : best_trial;
        memcpy(center, candidates + best_trial * dimension_count, dimension_count * sizeof *center);
    }
    return IOLENS_OK;
}

static iolens_status assignment_step_init(iolens_host *host, const KdTree *tree,
                                          const double *centers, size_t k, AssignmentStep *step) {
    *step = (AssignmentStep){tree, centers, .k = k};
    ALLOCATE(host, step->candidates, BRANCHING_FACTOR * k);
    ALLOCATE(host, step->midpoint_distances, BRANCHING_FACTOR * (k + CENTER_BLOCK_SIZE));
    ALLOCATE(host, step->reference_centers, BRANCHING_FACTOR * tree->dimension_count);
    ALLOCATE(host, step->half_widths, BRANCHING_FACTOR * tree->dimension_count);
    ALLOCATE(host, step->lane_sums, BRANCHING_FACTOR * k * (tree->dimension_count + 1));
    return IOLENS_OK;
}

/* Moves the center of each empty cluster to the point that is farthest from its own center. Returns
 * whether any cluster was empty. */
static bool relocate_empty_clusters(const KmeansKernel *kernel, const AssignmentStep *step,
                                    double *sums, double *squared_distances) {
    const KdTree *tree = step->tree;
    size_t stride = tree->dimension_count + 1;
    bool relocated = false;
    for (double *cluster_sum = sums; cluster_sum < sums + step->k * stride; cluster_sum += stride) {
        if (cluster_sum[tree->dimension_count] > 0)
            continue;
        if (!relocated)
            kernel->assign_labels(step, nullptr, squared_distances);
        relocated = true;
        size_t farthest = 0;
        for (size_t position = 1; position < tree->point_count; position++)
            farthest =
                squared_distances[position] > squared_distances[farthest] ? position : farthest;
        squared_distances[farthest] = -1;
        kd_tree_copy_point(tree, farthest, cluster_sum);
        cluster_sum[tree->dimension_count] = 1;
    }
    return relocated;
}

/* Returns the sum of the squared center shifts. */
static double update_centers(double *centers, const double *sums, size_t k,
                             size_t dimension_count) {
    double squared_shift = 0;
    for (size_t c = 0; c < k; c++, sums += dimension_count + 1, centers += dimension_count) {
        for (size_t i = 0; i < dimension_count; i++) {
            double mean = sums[i] / sums[dimension_count];
            squared_shift += (mean - centers[i]) * (mean - centers[i]);
            centers[i] = mean;
        }
    }
    return squared_shift;
}

iolens_status kmeans_fit(iolens_host *host, const KmeansData *data, KmeansFit *fit) {
    const KdTree *tree = &data->tree;
    const KmeansKernel *kernel = select_kernel(host, tree);
    AssignmentStep step;
    double *squared_distances, *sums;
    ALLOCATE(host, squared_distances, tree->leaf_count * LEAF_SIZE);
    ALLOCATE(host, sums, fit->k * (tree->dimension_count + 1));
    TRY(assignment_step_init(host, tree, fit->centers, fit->k, &step));
    TRY(seed_centers(host, data, fit, squared_distances));
    fit->converged = false;
    for (size_t iteration = 0; iteration < fit->max_iterations && !fit->converged; iteration++) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        kernel->compute_cluster_sums(&step, data->leaf_sums, sums);
        bool relocated = relocate_empty_clusters(kernel, &step, sums, squared_distances);
        double squared_shift = update_centers(fit->centers, sums, fit->k, tree->dimension_count);
        fit->converged = squared_shift <= fit->tolerance * data->variance && !relocated;
    }
    fit->inertia = kernel->assign_labels(&step, nullptr, nullptr);
    return IOLENS_OK;
}

iolens_status kmeans_assign_labels(iolens_host *host, const KdTree *tree, const double *centers,
                                   size_t k, double **labels) {
    AssignmentStep step;
    ALLOCATE(host, *labels, tree->leaf_count * LEAF_SIZE);
    TRY(assignment_step_init(host, tree, centers, k, &step));
    select_kernel(host, tree)->assign_labels(&step, *labels, nullptr);
    return IOLENS_OK;
}
