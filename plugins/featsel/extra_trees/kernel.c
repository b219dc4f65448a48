/* Each SIMD lane holds one feature, so all random splits of a node are evaluated in two passes over
 * its samples. */
#define TILE_VECTORS ((size_t)4)

#include "tree_builder.h"

#include "numeric/importance.h"
#include "numeric/vector.h"

enum { PREFETCH_DISTANCE = 32 };
/* The rows of a larger node are seldom in the cache. */
enum { MAX_CACHED_SAMPLES = 1024 };

/* A node's rows are scattered in memory, so hardware prefetching does not help. */
ALWAYS_INLINE void prefetch_row(const double *values, size_t vector_count) {
    for (size_t offset = 0; offset < vector_count * LANE_COUNT; offset += MAX_LANE_COUNT)
        __builtin_prefetch(values + offset);
}

/* Scales vector_count vectors of uniform variates in builder->thresholds to the features' ranges,
 * and computes the gains of these thresholds. */
ALWAYS_INLINE void evaluate_features(const TreeBuilder *builder, const TreeNode *node,
                                     size_t first_feature, size_t vector_count, bool is_cached) {
    Vec minimum[TILE_VECTORS], maximum[TILE_VECTORS], thresholds[TILE_VECTORS],
        weights[TILE_VECTORS] = {}, sums[TILE_VECTORS] = {};
    const double *first_column = builder->features->values + first_feature;
    size_t column_count = builder->features->columns;
    UNROLLED
    for (size_t v = 0; v < vector_count; v++)
        minimum[v] = maximum[v] =
            vec_load(first_column + node->samples[0].row * column_count + v * LANE_COUNT);
    for (size_t i = 1; i < node->sample_count; i++) {
        if (!is_cached && i + PREFETCH_DISTANCE < node->sample_count)
            prefetch_row(first_column + node->samples[i + PREFETCH_DISTANCE].row * column_count,
                         vector_count);
        UNROLLED
        for (size_t v = 0; v < vector_count; v++) {
            Vec values =
                vec_load(first_column + node->samples[i].row * column_count + v * LANE_COUNT);
            minimum[v] = vec_min(minimum[v], values);
            maximum[v] = vec_max(maximum[v], values);
        }
    }
    UNROLLED
    for (size_t v = 0; v < vector_count; v++) {
        double *stored_thresholds = builder->thresholds + first_feature + v * LANE_COUNT;
        Vec random_threshold = minimum[v] + vec_load(stored_thresholds) * (maximum[v] - minimum[v]);
        thresholds[v] =
            vec_select(vec_less(random_threshold, maximum[v]), random_threshold, minimum[v]);
        vec_store(stored_thresholds, thresholds[v]);
    }
    double weight = 0, sum = 0;
    /* Iterate backwards: the last rows are still in the cache. */
    for (size_t i = node->sample_count; i-- > 0;) {
        const WeightedSample *sample = &node->samples[i];
        if (!is_cached && i >= PREFETCH_DISTANCE)
            prefetch_row(first_column + sample[-PREFETCH_DISTANCE].row * column_count,
                         vector_count);
        double residual = sample->weight * (sample->target - node->samples[0].target);
        weight += sample->weight;
        sum += residual;
        UNROLLED
        for (size_t v = 0; v < vector_count; v++) {
            Mask is_right =
                vec_less(thresholds[v],
                         vec_load(first_column + sample->row * column_count + v * LANE_COUNT));
            weights[v] += vec_select_or_zero(is_right, vec_broadcast(sample->weight));
            sums[v] += vec_select_or_zero(is_right, vec_broadcast(residual));
        }
    }
    UNROLLED
    for (size_t v = 0; v < vector_count; v++) {
        Vec gains = COMPUTE_SPLIT_GAIN(weights[v], sums[v], weight, sum);
        vec_store(builder->gains + first_feature + v * LANE_COUNT,
                  vec_select(vec_less(minimum[v], maximum[v]), gains, vec_broadcast(-1)));
    }
}

/* A constant vector_count keeps the vectors in registers. */
ALWAYS_INLINE void evaluate_all_features(const TreeBuilder *builder, const TreeNode *node,
                                         bool is_cached) {
    size_t column_count = builder->features->columns;
    for (size_t first_feature = 0; first_feature < column_count; first_feature += TILE_POINTS) {
        size_t vector_count = (column_count - first_feature) / LANE_COUNT;
        if (vector_count >= 4)
            evaluate_features(builder, node, first_feature, 4, is_cached);
        else if (vector_count == 3)
            evaluate_features(builder, node, first_feature, 3, is_cached);
        else if (vector_count == 2)
            evaluate_features(builder, node, first_feature, 2, is_cached);
        else
            evaluate_features(builder, node, first_feature, 1, is_cached);
    }
}

static size_t find_dense_split(TreeBuilder *builder, const TreeNode *node) {
    size_t column_count = builder->features->columns;
    iolens_random random = builder->random;
    for (size_t i = 0; i < column_count; i++)
        builder->thresholds[i] = iolens_random_unit(&random);
    builder->random = random;
    if (node->sample_count <= MAX_CACHED_SAMPLES)
        evaluate_all_features(builder, node, true);
    else
        evaluate_all_features(builder, node, false);
    return add_split_importance(builder->gains, column_count, builder->importances);
}

const SplitKernel KERNEL(split_kernel) = {find_dense_split};
