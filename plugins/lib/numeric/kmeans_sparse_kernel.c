/* k-means on sparse rows, in time proportional to the stored entries. Each SIMD lane holds one
 * center. */
#include "numeric/kmeans_kernel.h"

#include "common/minmax.h"
#include "numeric/vector.h"

#include <string.h>

static void compute_seed_gains(const KdTree *tree, const SeedingPotential *potential,
                               const double *centers, size_t center_count, double *gains) {
    for (size_t c = 0; c < center_count; c++, centers += tree->dimension_count) {
        double squared_norm = compute_squared_norm(centers, tree->dimension_count), sum = 0;
        for (size_t row = 0; row < tree->point_count; row++) {
            double squared_distance =
                compute_row_squared_distance(tree->sparse_rows, row, centers, squared_norm);
            sum += tree->weights[row] *
                   max_real(potential->min_squared_distances[row] - squared_distance, 0);
        }
        gains[c] = sum;
    }
}

static void add_center(const KdTree *tree, SeedingPotential *potential, const double *center) {
    double squared_norm = compute_squared_norm(center, tree->dimension_count);
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++) {
        double sum = 0;
        for (size_t row = leaf * LEAF_SIZE; row < (leaf + 1) * LEAF_SIZE; row++) {
            double squared_distance =
                row < tree->point_count
                    ? compute_row_squared_distance(tree->sparse_rows, row, center, squared_norm)
                    : 0;
            potential->min_squared_distances[row] =
                min_real(squared_distance, potential->min_squared_distances[row]);
            sum += tree->weights[row] * potential->min_squared_distances[row];
        }
        potential->leaf_sums[leaf] = sum;
    }
}

/* Stores the centers dimension-major in lane_sums, followed by their squared norms. Returns the
 * norms. */
static const double *transpose_centers(const AssignmentStep *step, size_t padded_k) {
    size_t dimension_count = step->tree->dimension_count;
    double *squared_norms = step->lane_sums + dimension_count * padded_k;
    for (size_t c = 0; c < padded_k; c++) {
        const double *center = step->centers + min_size(c, step->k - 1) * dimension_count;
        for (size_t i = 0; i < dimension_count; i++)
            step->lane_sums[i * padded_k + c] = center[i];
        squared_norms[c] = c < step->k ? compute_squared_norm(center, dimension_count) : INFINITY;
    }
    return squared_norms;
}

/* Maximizes row . center - |center|^2 / 2, which minimizes the distance. */
ALWAYS_INLINE size_t find_nearest_center(const AssignmentStep *step, const double *squared_norms,
                                         size_t padded_k, size_t row) {
    const iolens_matrix *matrix = step->tree->sparse_rows;
    size_t nearest = 0;
    double best_score = -INFINITY;
    for (size_t first_center = 0; first_center < padded_k; first_center += LANE_COUNT) {
        Vec scores = -0.5 * vec_load(squared_norms + first_center);
        for (size_t entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1]; entry++)
            scores +=
                matrix->cell_values[entry] *
                vec_load(step->lane_sums + matrix->cell_columns[entry] * padded_k + first_center);
        double block_max = vec_reduce_max(scores);
        size_t lane =
            (size_t)__builtin_ctz(mask_to_bits(vec_equal(scores, vec_broadcast(block_max))));
        nearest = block_max > best_score ? first_center + lane : nearest;
        best_score = max_real(block_max, best_score);
    }
    return nearest;
}

static void compute_cluster_sums(const AssignmentStep *step, const double *, double *sums) {
    const KdTree *tree = step->tree;
    size_t padded_k = ceil_div(step->k, LANE_COUNT) * LANE_COUNT;
    const double *squared_norms = transpose_centers(step, padded_k);
    memset(sums, 0, step->k * (tree->dimension_count + 1) * sizeof *sums);
    for (size_t row = 0; row < tree->point_count; row++) {
        double *cluster_sum = sums + find_nearest_center(step, squared_norms, padded_k, row) *
                                         (tree->dimension_count + 1);
        add_scaled_row(tree->sparse_rows, row, tree->weights[row], cluster_sum);
        cluster_sum[tree->dimension_count] += tree->weights[row];
    }
}

static double assign_labels(const AssignmentStep *step, double *labels, double *squared_distances) {
    const KdTree *tree = step->tree;
    size_t padded_k = ceil_div(step->k, LANE_COUNT) * LANE_COUNT;
    const double *squared_norms = transpose_centers(step, padded_k);
    double inertia = 0;
    for (size_t row = 0; row < tree->point_count; row++) {
        size_t c = find_nearest_center(step, squared_norms, padded_k, row);
        double squared_distance = compute_row_squared_distance(
            tree->sparse_rows, row, step->centers + c * tree->dimension_count, squared_norms[c]);
        if (labels)
            labels[row] = (double)c;
        if (squared_distances)
            squared_distances[row] = squared_distance;
        inertia += tree->weights[row] * squared_distance;
    }
    return inertia;
}

const KmeansKernel KERNEL(kmeans_sparse_kernel) = {compute_seed_gains, add_center,
                                                   compute_cluster_sums, assign_labels};
