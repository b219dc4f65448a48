/* Splits a node of sparse rows in time proportional to its stored entries. */
#include "tree_builder.h"

#include "common/minmax.h"
#include "numeric/importance.h"

/* Returns the number of features that have a stored entry in the node. */
static size_t compute_feature_ranges(TreeBuilder *builder, const TreeNode *node) {
    const iolens_matrix matrix = *builder->features;
    size_t present_count = 0;
    for (const WeightedSample *sample = node->samples; sample < node->samples + node->sample_count;
         sample++) {
        for (size_t entry = matrix.row_starts[sample->row],
                    end = matrix.row_starts[sample->row + 1];
             entry < end; entry++) {
            FeatureStats *stats = &builder->feature_stats[matrix.cell_columns[entry]];
            double value = matrix.cell_values[entry];
            if (stats->entry_count++ == 0) {
                builder->present_features[present_count++] = matrix.cell_columns[entry];
                stats->minimum = stats->maximum = value;
            }
            stats->minimum = min_real(stats->minimum, value);
            stats->maximum = max_real(stats->maximum, value);
        }
    }
    return present_count;
}

/* For each threshold, sums the side that excludes 0; the gain is symmetric in the two sides.
 * Returns the totals of the node. */
static FeatureStats sum_nonzero_sides(TreeBuilder *builder, const TreeNode *node) {
    const iolens_matrix matrix = *builder->features;
    FeatureStats node_totals = {};
    for (const WeightedSample *sample = node->samples; sample < node->samples + node->sample_count;
         sample++) {
        double residual = sample->target - node->samples[0].target;
        node_totals.weight += sample->weight;
        node_totals.sum += sample->weight * residual;
        for (size_t entry = matrix.row_starts[sample->row],
                    end = matrix.row_starts[sample->row + 1];
             entry < end; entry++) {
            double threshold = builder->thresholds[matrix.cell_columns[entry]];
            double weight =
                sample->weight * ((matrix.cell_values[entry] > threshold) != (threshold < 0));
            builder->feature_stats[matrix.cell_columns[entry]].weight += weight;
            builder->feature_stats[matrix.cell_columns[entry]].sum += weight * residual;
        }
    }
    return node_totals;
}

size_t find_sparse_split(TreeBuilder *builder, const TreeNode *node) {
    size_t present_count = compute_feature_ranges(builder, node);
    for (size_t i = 0; i < present_count; i++) {
        FeatureStats *stats = &builder->feature_stats[builder->present_features[i]];
        if (stats->entry_count < node->sample_count)
            *stats =
                (FeatureStats){min_real(stats->minimum, 0), .maximum = max_real(stats->maximum, 0)};
        double random_threshold = stats->minimum + iolens_random_unit(&builder->random) *
                                                       (stats->maximum - stats->minimum);
        builder->thresholds[builder->present_features[i]] =
            random_threshold < stats->maximum ? random_threshold : stats->minimum;
    }
    FeatureStats node_totals = sum_nonzero_sides(builder, node);
    for (size_t i = 0; i < present_count; i++) {
        FeatureStats stats = builder->feature_stats[builder->present_features[i]];
        builder->gains[i] =
            stats.minimum < stats.maximum
                ? COMPUTE_SPLIT_GAIN(stats.weight, stats.sum, node_totals.weight, node_totals.sum)
                : -1;
        builder->feature_stats[builder->present_features[i]] = (FeatureStats){};
        builder->node_importances[i] = 0;
    }
    size_t best = add_split_importance(builder->gains, present_count, builder->node_importances);
    for (size_t i = 0; i < present_count; i++)
        builder->importances[builder->present_features[i]] += builder->node_importances[i];
    return best < present_count ? builder->present_features[best] : builder->features->columns;
}
