#ifndef IOLENS_EXTRA_TREES_TREE_BUILDER_H
#define IOLENS_EXTRA_TREES_TREE_BUILDER_H

#include "numeric/dispatch.h"
#include "numeric/samples.h"

enum { MAX_LANE_COUNT = 8 };

/* Statistics of one sparse feature within a node. */
typedef struct {
    double minimum, maximum, weight, sum;
    size_t entry_count;
} FeatureStats;

typedef struct {
    const iolens_matrix *features; /* If dense, zero-padded to whole SIMD vectors. */
    iolens_random random;
    WeightedSample *scratch;                  /* One element per sample. */
    double *thresholds, *gains, *importances; /* Per feature. */
    /* Used only for sparse matrices. */
    FeatureStats *feature_stats;
    uint32_t *present_features;
    double *node_importances;
} TreeBuilder;

typedef struct {
    const WeightedSample *samples;
    size_t sample_count;
} TreeNode;

/* The decrease in squared error, from the weight and target sum of one child and of the node. It is
 * invariant to shifting the targets; callers subtract the node's first target to keep the sums
 * small. */
#define COMPUTE_SPLIT_GAIN(side_weight, side_sum, weight, sum)                                     \
    (((side_sum) * (weight) - (side_weight) * (sum)) *                                             \
     ((side_sum) * (weight) - (side_weight) * (sum)) /                                             \
     ((side_weight) * ((weight) - (side_weight)) * (weight)))

/* Draws a threshold per feature, and adds the best gain to the importances. Returns the best
 * feature, or the feature count if none can split the node. */
typedef size_t (*SplitFunction)(TreeBuilder *builder, const TreeNode *node);

typedef struct {
    SplitFunction find_split;
} SplitKernel;

DECLARE_KERNEL(SplitKernel, split_kernel);

size_t find_sparse_split(TreeBuilder *builder, const TreeNode *node);

/* Builds an unpruned tree and adds to builder->importances. Reorders `samples`. */
void build_tree(TreeBuilder *builder, SplitFunction find_split, WeightedSample *samples,
                size_t sample_count);

#endif
