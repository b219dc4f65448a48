#include "numeric/kmeans_kernel.h"

#include "common/minmax.h"
#include "numeric/distance.h"

#include <string.h>

static const double ROUNDING_MARGIN = 1 + 1e-9;

/* Returns one bit for each of LANE_COUNT leaves in which `center` may be nearest to a point. */
ALWAYS_INLINE unsigned find_affected_leaves(const KdTree *tree, const SeedingPotential *potential,
                                            size_t first_leaf, const double *center) {
    return mask_to_bits(vec_less(
        compute_box_distances(kd_tree_get_box(tree, 0, first_leaf), center, tree->dimension_count),
        vec_load(potential->leaf_maxima + first_leaf)));
}

ALWAYS_INLINE Vec compute_leaf_gain(const KdTree *tree, const SeedingPotential *potential,
                                    size_t leaf, const double *center) {
    Vec gain = vec_broadcast(0), squared_distances[TILE_VECTORS];
    for (size_t tile = leaf * LEAF_SIZE; tile < (leaf + 1) * LEAF_SIZE; tile += TILE_POINTS) {
        compute_tile_distances(kd_tree_get_coordinates(tree, tile), center, tree->dimension_count,
                               squared_distances);
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            Vec decrease = vec_load(potential->min_squared_distances + tile + t * LANE_COUNT) -
                           squared_distances[t];
            gain += vec_max(decrease, vec_broadcast(0)) *
                    vec_load(tree->weights + tile + t * LANE_COUNT);
        }
    }
    return gain;
}

/* Evaluates all centers in one pass, so that each leaf is loaded from memory once. */
static void compute_seed_gains(const KdTree *tree, const SeedingPotential *potential,
                               const double *centers, size_t center_count, double *gains) {
    Vec sums[MAX_SEED_TRIALS] = {};
    for (size_t first_leaf = 0; first_leaf < tree->leaf_count; first_leaf += LANE_COUNT) {
        for (size_t c = 0; c < center_count; c++) {
            const double *center = centers + c * tree->dimension_count;
            for (unsigned bits = find_affected_leaves(tree, potential, first_leaf, center); bits;
                 bits &= bits - 1)
                sums[c] += compute_leaf_gain(tree, potential,
                                             first_leaf + (size_t)__builtin_ctz(bits), center);
        }
    }
    for (size_t c = 0; c < center_count; c++)
        gains[c] = vec_reduce_add(sums[c]);
}

static void update_leaf_potential(const KdTree *tree, SeedingPotential *potential, size_t leaf,
                                  const double *center) {
    Vec sum = vec_broadcast(0), maximum = vec_broadcast(0), squared_distances[TILE_VECTORS];
    for (size_t tile = leaf * LEAF_SIZE; tile < (leaf + 1) * LEAF_SIZE; tile += TILE_POINTS) {
        compute_tile_distances(kd_tree_get_coordinates(tree, tile), center, tree->dimension_count,
                               squared_distances);
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            Vec min_distances =
                vec_min(squared_distances[t],
                        vec_load(potential->min_squared_distances + tile + t * LANE_COUNT));
            vec_store(potential->min_squared_distances + tile + t * LANE_COUNT, min_distances);
            sum += min_distances * vec_load(tree->weights + tile + t * LANE_COUNT);
            maximum = vec_max(maximum, min_distances);
        }
    }
    potential->leaf_sums[leaf] = vec_reduce_add(sum);
    potential->leaf_maxima[leaf] = vec_reduce_max(maximum);
}

static void add_center(const KdTree *tree, SeedingPotential *potential, const double *center) {
    for (size_t first_leaf = 0; first_leaf < tree->leaf_count; first_leaf += LANE_COUNT)
        for (unsigned bits = find_affected_leaves(tree, potential, first_leaf, center); bits;
             bits &= bits - 1)
            update_leaf_potential(tree, potential, first_leaf + (size_t)__builtin_ctz(bits),
                                  center);
}

/* Centers are processed in blocks to hide the latency of the additions. An index past the end
 * yields the last center. */
ALWAYS_INLINE const double *get_center_clamped(const AssignmentStep *step, size_t c) {
    return step->centers + min_size(c, step->k - 1) * step->tree->dimension_count;
}

/* For LANE_COUNT leaves, computes each center's squared distance to the box midpoint. Stores the
 * nearest centers in reference_centers, and returns their distances. */
static Vec find_reference_centers(const AssignmentStep *step, const double *box) {
    size_t dimension_count = step->tree->dimension_count;
    Vec *midpoints = (Vec *)step->reference_centers, *half_widths = (Vec *)step->half_widths;
    Vec min_distances = vec_broadcast(INFINITY), nearest_centers = vec_broadcast(0);
    for (size_t i = 0; i < dimension_count; i++, box += 2 * BRANCHING_FACTOR) {
        midpoints[i] = 0.5 * (vec_load(box) + vec_load(box + BRANCHING_FACTOR));
        half_widths[i] =
            vec_max(midpoints[i] - vec_load(box), vec_load(box + BRANCHING_FACTOR) - midpoints[i]);
    }
    for (size_t first_center = 0; first_center < step->k; first_center += CENTER_BLOCK_SIZE) {
        Vec squared_distances[CENTER_BLOCK_SIZE] = {};
        for (size_t i = 0; i < dimension_count; i++) {
            UNROLLED
            for (size_t c = 0; c < CENTER_BLOCK_SIZE; c++) {
                Vec difference = midpoints[i] - get_center_clamped(step, first_center + c)[i];
                squared_distances[c] += difference * difference;
            }
        }
        UNROLLED
        for (size_t c = 0; c < CENTER_BLOCK_SIZE; c++) {
            vec_store(step->midpoint_distances + (first_center + c) * LANE_COUNT,
                      squared_distances[c]);
            nearest_centers =
                vec_select(vec_less(squared_distances[c], min_distances),
                           vec_broadcast((double)(first_center + c)), nearest_centers);
            min_distances = vec_min(squared_distances[c], min_distances);
        }
    }
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        const double *center = get_center_clamped(step, (size_t)(int64_t)nearest_centers[lane]);
        for (size_t i = 0; i < dimension_count; i++)
            step->reference_centers[i * LANE_COUNT + lane] = center[i];
    }
    return min_distances;
}

/* Prunes a center if the reference center is nearer even at the box corner that is most favorable
 * to it. From the midpoint to that corner, the difference in squared distance changes by 2 x
 * sum(half_width x |center - reference|). */
static void find_candidates(const AssignmentStep *step, size_t leaf,
                            size_t candidate_counts[LANE_COUNT]) {
    const Vec *reference_centers = (const Vec *)step->reference_centers,
              *half_widths = (const Vec *)step->half_widths;
    Vec min_distances = find_reference_centers(step, kd_tree_get_box(step->tree, 0, leaf));
    memset(candidate_counts, 0, LANE_COUNT * sizeof *candidate_counts);
    for (size_t first_center = 0; first_center < step->k; first_center += CENTER_BLOCK_SIZE) {
        Vec max_advantages[CENTER_BLOCK_SIZE] = {};
        for (size_t i = 0; i < step->tree->dimension_count; i++) {
            UNROLLED
            for (size_t c = 0; c < CENTER_BLOCK_SIZE; c++)
                max_advantages[c] +=
                    half_widths[i] *
                    vec_abs(reference_centers[i] - get_center_clamped(step, first_center + c)[i]);
        }
        for (size_t c = first_center; c < min_size(first_center + CENTER_BLOCK_SIZE, step->k);
             c++) {
            unsigned pruned_mask = mask_to_bits(
                vec_less((min_distances + 2 * max_advantages[c - first_center]) * ROUNDING_MARGIN,
                         vec_load(step->midpoint_distances + c * LANE_COUNT)));
            for (size_t lane = 0; lane < LANE_COUNT; lane++) {
                step->candidates[lane * step->k + candidate_counts[lane]] = (uint32_t)c;
                candidate_counts[lane] += ~pruned_mask >> lane & 1;
            }
        }
    }
}

typedef struct {
    const uint32_t *indexes;
    size_t count;
} CandidateCenters;

ALWAYS_INLINE void assign_tile_labels(const AssignmentStep *step, CandidateCenters candidates,
                                      size_t tile, Vec labels[TILE_VECTORS],
                                      Vec min_distances[TILE_VECTORS]) {
    const KdTree *tree = step->tree;
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++) {
        labels[t] = vec_broadcast(0);
        min_distances[t] = vec_broadcast(INFINITY);
    }
    for (size_t i = 0; i < candidates.count; i++) {
        Vec squared_distances[TILE_VECTORS];
        compute_tile_distances(kd_tree_get_coordinates(tree, tile),
                               step->centers + candidates.indexes[i] * tree->dimension_count,
                               tree->dimension_count, squared_distances);
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            labels[t] = vec_select(vec_less(squared_distances[t], min_distances[t]),
                                   vec_broadcast(candidates.indexes[i]), labels[t]);
            min_distances[t] = vec_min(squared_distances[t], min_distances[t]);
        }
    }
}

static void add_tile_to_cluster_sums(const AssignmentStep *step, CandidateCenters candidates,
                                     size_t tile) {
    const KdTree *tree = step->tree;
    Vec labels[TILE_VECTORS], min_distances[TILE_VECTORS], weights[TILE_VECTORS];
    assign_tile_labels(step, candidates, tile, labels, min_distances);
    for (size_t i = 0; i < candidates.count; i++) {
        unsigned member_mask = 0;
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            Mask is_member = vec_equal(labels[t], vec_broadcast(candidates.indexes[i]));
            weights[t] =
                vec_select_or_zero(is_member, vec_load(tree->weights + tile + t * LANE_COUNT));
            member_mask |= mask_to_bits(is_member);
        }
        if (!member_mask)
            continue;
        Vec *sums = (Vec *)step->lane_sums + candidates.indexes[i] * (tree->dimension_count + 1);
        const Vec *values = (const Vec *)kd_tree_get_coordinates(tree, tile);
        for (size_t j = 0; j < tree->dimension_count; j++, values += LEAF_SIZE / LANE_COUNT) {
            Vec terms[TILE_VECTORS];
            UNROLLED
            for (size_t t = 0; t < TILE_VECTORS; t++)
                terms[t] = weights[t] * values[t];
            sums[j] += sum_tile_vectors(terms);
        }
        sums[tree->dimension_count] += sum_tile_vectors(weights);
    }
}

ALWAYS_INLINE CandidateCenters get_leaf_candidates(const AssignmentStep *step, size_t leaf,
                                                   size_t candidate_counts[LANE_COUNT]) {
    if (leaf % LANE_COUNT == 0)
        find_candidates(step, leaf, candidate_counts);
    return (CandidateCenters){step->candidates + leaf % LANE_COUNT * step->k,
                              candidate_counts[leaf % LANE_COUNT]};
}

static void compute_cluster_sums(const AssignmentStep *step, const double *leaf_sums,
                                 double *sums) {
    size_t stride = step->tree->dimension_count + 1, candidate_counts[LANE_COUNT];
    memset(sums, 0, step->k * stride * sizeof *sums);
    memset(step->lane_sums, 0, step->k * stride * sizeof(Vec));
    for (size_t leaf = 0; leaf < step->tree->leaf_count; leaf++) {
        CandidateCenters candidates = get_leaf_candidates(step, leaf, candidate_counts);
        for (size_t i = 0; candidates.count == 1 && i < stride; i++)
            sums[candidates.indexes[0] * stride + i] += leaf_sums[leaf * stride + i];
        for (size_t tile = 0; candidates.count > 1 && tile < LEAF_SIZE; tile += TILE_POINTS)
            add_tile_to_cluster_sums(step, candidates, leaf * LEAF_SIZE + tile);
    }
    for (size_t i = 0; i < step->k * stride; i++)
        sums[i] += vec_reduce_add(vec_load(step->lane_sums + i * LANE_COUNT));
}

static double assign_labels(const AssignmentStep *step, double *labels, double *squared_distances) {
    const KdTree *tree = step->tree;
    size_t candidate_counts[LANE_COUNT];
    Vec inertia = vec_broadcast(0), nearest_centers[TILE_VECTORS], min_distances[TILE_VECTORS];
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++) {
        CandidateCenters candidates = get_leaf_candidates(step, leaf, candidate_counts);
        for (size_t tile = leaf * LEAF_SIZE; tile < (leaf + 1) * LEAF_SIZE; tile += TILE_POINTS) {
            assign_tile_labels(step, candidates, tile, nearest_centers, min_distances);
            UNROLLED
            for (size_t t = 0; t < TILE_VECTORS; t++) {
                if (labels)
                    vec_store(labels + tile + t * LANE_COUNT, nearest_centers[t]);
                if (squared_distances)
                    vec_store(squared_distances + tile + t * LANE_COUNT, min_distances[t]);
                inertia += min_distances[t] * vec_load(tree->weights + tile + t * LANE_COUNT);
            }
        }
    }
    return vec_reduce_add(inertia);
}

const KmeansKernel KERNEL(kmeans_kernel) = {compute_seed_gains, add_center, compute_cluster_sums,
                                            assign_labels};
