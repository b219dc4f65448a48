/* A k-d tree in a SIMD-friendly layout, with a hierarchy of bounding boxes. A point's "position" is
 * its index in tree order. */
#ifndef IOLENS_NUMERIC_KD_TREE_H
#define IOLENS_NUMERIC_KD_TREE_H

#include "numeric/rows.h"

constexpr size_t LEAF_SIZE = 32;       /* Points per leaf. */
constexpr size_t BRANCHING_FACTOR = 8; /* Children per node. */
enum { MAX_TREE_LEVELS = 10 };

typedef struct {
    size_t box_count;
    /* Per group of siblings and dimension: BRANCHING_FACTOR lower bounds, then as many upper
     * bounds. Padding boxes are empty. */
    double *bounds;
} BoxLevel;

typedef struct {
    size_t point_count, dimension_count, leaf_count;
    /* Indexed by position. The last leaf is padded with copies of the last point, with weight 0. */
    uint32_t *row_by_position;
    double *weights;
    double *coordinates; /* Per leaf and dimension: LEAF_SIZE values. */
    size_t level_count;
    /* Level 0 has the leaves' boxes; the last level has one group of siblings. */
    BoxLevel levels[MAX_TREE_LEVELS];
    /* NULL for dense input. Sparse rows keep their order, and have no coordinates or boxes. */
    const iolens_matrix *sparse_rows;
} KdTree;

/* O(n log n). If `weights` is NULL, all weights are 1. */
iolens_status kd_tree_build(iolens_host *host, const iolens_matrix *points, const double *weights,
                            KdTree *tree);
void kd_tree_release(iolens_host *host, KdTree *tree);

/* Sets the coordinates at `position`, and expands the boxes of its ancestors. */
void kd_tree_move_point(KdTree *tree, size_t position, const double *point);

/* Reorders labels from tree order to row order. If the tree holds points->distinct, `labels` gets
 * one label per row of points->all. If `points` is NULL, it gets one per row of the tree's
 * matrix. */
iolens_status kd_tree_scatter_labels(iolens_host *host, const KdTree *tree,
                                     const iolens_points *points, const double *labels_by_position,
                                     int32_t *labels);

/* Returns the offset of a point's first coordinate. Its coordinates have stride LEAF_SIZE. */
static inline size_t get_leaf_offset(size_t position, size_t dimension_count) {
    return position / LEAF_SIZE * LEAF_SIZE * dimension_count + position % LEAF_SIZE;
}

static inline double *kd_tree_get_coordinates(const KdTree *tree, size_t position) {
    return tree->coordinates + get_leaf_offset(position, tree->dimension_count);
}

static inline void kd_tree_copy_point(const KdTree *tree, size_t position, double *point) {
    for (size_t i = 0; i < tree->dimension_count; i++)
        point[i] = tree->sparse_rows ? 0 : kd_tree_get_coordinates(tree, position)[i * LEAF_SIZE];
    if (tree->sparse_rows)
        add_scaled_row(tree->sparse_rows, position, 1, point);
}

/* Up to LEAF_SIZE query points that are searched together. */
typedef struct {
    size_t count, positions[LEAF_SIZE];
    double *points;
} QueryBatch;

static inline void query_batch_add(const KdTree *tree, QueryBatch *batch, size_t position) {
    kd_tree_copy_point(tree, position, batch->points + batch->count * tree->dimension_count);
    batch->positions[batch->count++] = position;
}

/* Returns the box's lower bound in dimension 0. The upper bound is at offset BRANCHING_FACTOR, and
 * dimensions have stride 2 x BRANCHING_FACTOR. */
static inline double *kd_tree_get_box(const KdTree *tree, size_t level, size_t box) {
    return tree->levels[level].bounds +
           box / BRANCHING_FACTOR * 2 * BRANCHING_FACTOR * tree->dimension_count +
           box % BRANCHING_FACTOR;
}

#endif
