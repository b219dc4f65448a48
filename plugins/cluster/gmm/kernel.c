#include "mixture.h"

#include "numeric/vector.h"

/* A responsibility below e^-60 is lost to rounding in every sum that includes it. */
static const double MIN_LOG_RESPONSIBILITY = -60;
enum { EARLY_EXIT_INTERVAL = 3 };

ALWAYS_INLINE void compute_deviations(const double *tile, const double *mean,
                                      size_t dimension_count, Vec *deviations) {
    for (size_t i = 0; i < dimension_count; i++) {
        Vec center = vec_broadcast(mean[i]);
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++)
            deviations[i * TILE_VECTORS + t] =
                vec_load(tile + i * LEAF_SIZE + t * LANE_COUNT) - center;
    }
}

/* Returns whether any density is non-negligible relative to the maximum. */
ALWAYS_INLINE bool has_significant_density(const Vec doubled_log_densities[TILE_VECTORS],
                                           const Vec max_log_densities[TILE_VECTORS]) {
    Vec max_difference = vec_broadcast(-INFINITY);
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++)
        max_difference =
            vec_max(doubled_log_densities[t] - 2 * max_log_densities[t], max_difference);
    return mask_to_bits(vec_less(vec_broadcast(2 * MIN_LOG_RESPONSIBILITY), max_difference));
}

/* Each dimension can only lower a density, so this returns false early once all are negligible
 * relative to max_log_densities. */
ALWAYS_INLINE bool compute_log_densities(const double *component, const double *tile,
                                         size_t dimension_count,
                                         const Vec max_log_densities[TILE_VECTORS], Vec *deviations,
                                         Vec log_densities[TILE_VECTORS]) {
    const double *inverse_cholesky = component + 1 + dimension_count;
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++)
        log_densities[t] = vec_broadcast(2 * component[0]);
    for (size_t i = 0; i < dimension_count; i++) {
        Vec whitened[TILE_VECTORS], center = vec_broadcast(component[1 + i]),
                                    diagonal = vec_broadcast(inverse_cholesky[i]);
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            Vec deviation = vec_load(tile + i * LEAF_SIZE + t * LANE_COUNT) - center;
            deviations[i * TILE_VECTORS + t] = deviation;
            whitened[t] = deviation * diagonal;
        }
        for (size_t j = 0; j < i; j++) {
            UNROLLED
            for (size_t t = 0; t < TILE_VECTORS; t++)
                whitened[t] += deviations[j * TILE_VECTORS + t] * inverse_cholesky[j];
        }
        inverse_cholesky += i + 1;
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++)
            log_densities[t] -= whitened[t] * whitened[t];
        if ((i % EARLY_EXIT_INTERVAL == 1 || i + 1 == dimension_count) &&
            !has_significant_density(log_densities, max_log_densities))
            return false;
    }
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++)
        log_densities[t] *= 0.5;
    return true;
}

/* Replaces each log density by exp(log density - maximum), and adds the result to `totals`. */
ALWAYS_INLINE void exponentiate_densities(Vec *responsibilities,
                                          const Vec max_log_densities[TILE_VECTORS],
                                          Vec totals[TILE_VECTORS]) {
    Vec log_ratios[TILE_VECTORS], min_log_ratio = vec_broadcast(MIN_LOG_RESPONSIBILITY);
    unsigned significant_mask = 0;
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++) {
        log_ratios[t] = responsibilities[t] - max_log_densities[t];
        significant_mask |= mask_to_bits(vec_less(min_log_ratio, log_ratios[t]));
        responsibilities[t] = vec_broadcast(0);
    }
    if (!significant_mask)
        return;
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++) {
        responsibilities[t] = vec_select_or_zero(vec_less(min_log_ratio, log_ratios[t]),
                                                 vec_exp(vec_max(log_ratios[t], min_log_ratio)));
        totals[t] += responsibilities[t];
    }
}

/* *first_component is evaluated first, to make early exits likely. It is the most probable
 * component of the previous tile, which is spatially close. */
static Vec run_tile_e_step(const Mixture *mixture, const LeafBlock *block, size_t tile,
                           size_t *first_component, double *responsibilities, double *labels) {
    const KdTree *tree = mixture->tree;
    size_t component_size = get_component_size(tree->dimension_count), active_count = 0;
    Vec max_log_densities[TILE_VECTORS], best_components[TILE_VECTORS] = {},
                                         totals[TILE_VECTORS] = {}, log_densities[TILE_VECTORS];
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++)
        max_log_densities[t] = vec_broadcast(-INFINITY);
    for (size_t rank = 0; rank < mixture->k; rank++) {
        size_t c = rank == 0 ? *first_component : rank - (rank <= *first_component);
        /* Always keep the first component, so that every tile has at least one. */
        if (!compute_log_densities(mixture->components + c * component_size,
                                   kd_tree_get_coordinates(tree, tile), tree->dimension_count,
                                   max_log_densities, (Vec *)block->deviations, log_densities) &&
            rank)
            continue;
        block->active_components[active_count++] = (uint32_t)c;
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            vec_store(responsibilities + c * LEAF_SIZE + t * LANE_COUNT, log_densities[t]);
            best_components[t] = vec_select(vec_less(max_log_densities[t], log_densities[t]),
                                            vec_broadcast((double)c), best_components[t]);
            max_log_densities[t] = vec_max(log_densities[t], max_log_densities[t]);
        }
    }
    *first_component = (size_t)best_components[TILE_VECTORS - 1][LANE_COUNT - 1];
    for (size_t i = 0; i < active_count; i++)
        exponentiate_densities((Vec *)(responsibilities + block->active_components[i] * LEAF_SIZE),
                               max_log_densities, totals);
    Vec log_likelihood = vec_broadcast(0);
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++) {
        Vec weights = vec_load(tree->weights + tile + t * LANE_COUNT), scale = weights / totals[t];
        log_likelihood += weights * (max_log_densities[t] + vec_log(totals[t]));
        for (size_t i = 0; i < active_count; i++)
            *(Vec *)(responsibilities + block->active_components[i] * LEAF_SIZE + t * LANE_COUNT) *=
                scale;
        if (labels)
            vec_store(labels + tile + t * LANE_COUNT, best_components[t]);
    }
    return log_likelihood;
}

static double run_e_step(const Mixture *mixture, const LeafBlock *block, double *labels) {
    Vec log_likelihood = vec_broadcast(0);
    for (size_t offset = 0, first_component = 0; offset < block->leaf_count * LEAF_SIZE;
         offset += TILE_POINTS)
        log_likelihood += run_tile_e_step(
            mixture, block, block->first_leaf * LEAF_SIZE + offset, &first_component,
            block->responsibilities + get_leaf_offset(offset, mixture->k), labels);
    return vec_reduce_add(log_likelihood);
}

ALWAYS_INLINE void accumulate_tile_moments(const Vec responsibilities[TILE_VECTORS],
                                           const Vec *deviations, size_t dimension_count,
                                           Vec *moments) {
    Vec *second_moment = moments + 1 + dimension_count;
    moments[0] += sum_tile_vectors(responsibilities);
    for (size_t i = 0; i < dimension_count; i++) {
        Vec weighted[TILE_VECTORS];
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++)
            weighted[t] = responsibilities[t] * deviations[i * TILE_VECTORS + t];
        moments[1 + i] += sum_tile_vectors(weighted);
        for (size_t j = 0; j <= i; j++, second_moment++) {
            Vec sum = *second_moment;
            UNROLLED
            for (size_t t = 0; t < TILE_VECTORS; t++)
                sum += weighted[t] * deviations[j * TILE_VECTORS + t];
            *second_moment = sum;
        }
    }
}

static void accumulate_moments(const Mixture *mixture, const LeafBlock *block, double *moments) {
    const KdTree *tree = mixture->tree;
    size_t dimension_count = tree->dimension_count,
           component_size = get_component_size(dimension_count);
    Vec *sums = (Vec *)block->lane_moments, *deviations = (Vec *)block->deviations;
    for (size_t c = 0; c < mixture->k; c++) {
        bool has_weight = false;
        for (size_t offset = 0; offset < block->leaf_count * LEAF_SIZE; offset += TILE_POINTS) {
            const Vec *responsibilities =
                (const Vec *)(block->responsibilities + get_leaf_offset(offset, mixture->k) +
                              c * LEAF_SIZE);
            if (!mask_to_bits(vec_less(vec_broadcast(0), sum_tile_vectors(responsibilities))))
                continue;
            has_weight = true;
            compute_deviations(
                kd_tree_get_coordinates(tree, block->first_leaf * LEAF_SIZE + offset),
                mixture->components + c * component_size + 1, dimension_count, deviations);
            accumulate_tile_moments(responsibilities, deviations, dimension_count, sums);
        }
        for (size_t i = 0; has_weight && i < component_size; i++) {
            moments[c * component_size + i] += vec_reduce_add(sums[i]);
            sums[i] = vec_broadcast(0);
        }
    }
}

const MixtureKernel KERNEL(mixture_kernel) = {run_e_step, accumulate_moments};
