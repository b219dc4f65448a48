#include "tree_builder.h"

#include "common/minmax.h"

#include <string.h>

enum { SAMPLES_PER_BATCH = 256 };

static size_t split_if_impure(TreeBuilder *builder, SplitFunction find_split,
                              const WeightedSample *samples, size_t sample_count) {
    for (size_t i = 1; i < sample_count; i++)
        if (samples[i].target != samples[0].target)
            return find_split(builder, &(TreeNode){samples, sample_count});
    return builder->features->columns;
}

static double get_feature_value(const iolens_matrix *matrix, size_t row, size_t feature) {
    if (matrix->values)
        return matrix->values[row * matrix->columns + feature];
    for (size_t entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1]; entry++)
        if (matrix->cell_columns[entry] == feature)
            return matrix->cell_values[entry];
    return 0;
}

/* Stable partition, so that rows are read in ascending address order. Returns the number of samples
 * with value <= threshold. A batch's values are loaded before any sample moves, so that the loads
 * are independent. */
static size_t partition_samples(const TreeBuilder *builder, WeightedSample *samples,
                                size_t sample_count, size_t feature) {
    const iolens_matrix features = *builder->features;
    double threshold = builder->thresholds[feature];
    WeightedSample *scratch = builder->scratch;
    size_t left_count = 0;
    for (size_t batch_start = 0; batch_start < sample_count; batch_start += SAMPLES_PER_BATCH) {
        size_t batch_end = min_size(batch_start + SAMPLES_PER_BATCH, sample_count);
        bool goes_left[SAMPLES_PER_BATCH];
        for (size_t i = batch_start; i < batch_end; i++)
            goes_left[i - batch_start] =
                get_feature_value(&features, samples[i].row, feature) <= threshold;
        for (size_t i = batch_start; i < batch_end; left_count += goes_left[i++ - batch_start])
            scratch[i - left_count] = samples[left_count] = samples[i];
    }
    memcpy(samples + left_count, scratch, (sample_count - left_count) * sizeof *samples);
    return left_count;
}

/* Recurses only into the smaller child, which bounds the stack depth by O(log n). A node with two
 * samples contributes importance but needs no partitioning. */
void build_tree(TreeBuilder *builder, SplitFunction find_split, WeightedSample *samples,
                size_t sample_count) {
    for (size_t feature; (feature = split_if_impure(builder, find_split, samples, sample_count)) <
                             builder->features->columns &&
                         sample_count > 2;) {
        size_t left_count = partition_samples(builder, samples, sample_count, feature),
               right_count = sample_count - left_count;
        build_tree(builder, find_split, left_count < right_count ? samples : samples + left_count,
                   min_size(left_count, right_count));
        samples += left_count < right_count ? left_count : 0;
        sample_count = max_size(left_count, right_count);
    }
}
