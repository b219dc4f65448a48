#include "numeric/kd_tree.h"

#include "common/kd_partition.h"
#include "common/minmax.h"
#include "common/try.h"

#include <math.h>

static void expand_box(const KdTree *tree, double *box, const double *low, const double *high,
                       size_t stride) {
    for (size_t i = 0; i < tree->dimension_count; i++, box += 2 * BRANCHING_FACTOR) {
        box[0] = min_real(box[0], low[i * stride]);
        box[BRANCHING_FACTOR] = max_real(box[BRANCHING_FACTOR], high[i * stride]);
    }
}

static iolens_status build_boxes(iolens_host *host, KdTree *tree) {
    for (size_t box_count = tree->leaf_count; box_count > 1 || tree->level_count == 0;
         box_count = ceil_div(box_count, BRANCHING_FACTOR)) {
        size_t level = tree->level_count++;
        size_t bound_count =
            ceil_div(box_count, BRANCHING_FACTOR) * 2 * BRANCHING_FACTOR * tree->dimension_count;
        tree->levels[level].box_count = box_count;
        ALLOCATE(host, tree->levels[level].bounds, bound_count);
        for (size_t i = 0; i < bound_count; i++)
            tree->levels[level].bounds[i] = i / BRANCHING_FACTOR % 2 ? -INFINITY : INFINITY;
        for (size_t i = 0; level == 0 && i < tree->point_count; i++)
            expand_box(tree, kd_tree_get_box(tree, 0, i / LEAF_SIZE),
                       kd_tree_get_coordinates(tree, i), kd_tree_get_coordinates(tree, i),
                       LEAF_SIZE);
        for (size_t i = 0; level > 0 && i < tree->levels[level - 1].box_count; i++) {
            const double *child = kd_tree_get_box(tree, level - 1, i);
            expand_box(tree, kd_tree_get_box(tree, level, i / BRANCHING_FACTOR), child,
                       child + BRANCHING_FACTOR, 2 * BRANCHING_FACTOR);
        }
    }
    return IOLENS_OK;
}

iolens_status kd_tree_build(iolens_host *host, const iolens_matrix *points, const double *weights,
                            KdTree *tree) {
    *tree =
        (KdTree){points->rows, points->columns, .leaf_count = ceil_div(points->rows, LEAF_SIZE)};
    KdTreeBuilder builder = {points->values, points->columns, .leaf_size = LEAF_SIZE};
    KeyedRow *items;
    ALLOCATE(host, builder.spreads, points->columns);
    ALLOCATE(host, items, points->rows);
    for (size_t row = 0; row < points->rows; row++)
        items[row].row = (uint32_t)row;
    tree->sparse_rows = points->values ? nullptr : points;
    if (!tree->sparse_rows)
        partition_kd_tree(&builder, items, points->rows);

    size_t padded_count = tree->leaf_count * LEAF_SIZE;
    ALLOCATE(host, tree->row_by_position, padded_count);
    ALLOCATE(host, tree->weights, padded_count);
    size_t stored_dimension_count = tree->sparse_rows ? 0 : points->columns;
    ALLOCATE(host, tree->coordinates, padded_count * stored_dimension_count);
    for (size_t position = 0; position < padded_count; position++) {
        uint32_t row = tree->row_by_position[position] =
            items[min_size(position, points->rows - 1)].row;
        if (position < points->rows)
            tree->weights[position] = weights ? weights[row] : 1;
        for (size_t i = 0; i < stored_dimension_count; i++)
            kd_tree_get_coordinates(tree, position)[i * LEAF_SIZE] =
                points->values[row * points->columns + i];
    }
    host->release(host, items);
    host->release(host, builder.spreads);
    return tree->sparse_rows ? IOLENS_OK : build_boxes(host, tree);
}

void kd_tree_release(iolens_host *host, KdTree *tree) {
    host->release(host, tree->row_by_position);
    host->release(host, tree->weights);
    host->release(host, tree->coordinates);
    for (size_t level = 0; level < tree->level_count; level++)
        host->release(host, tree->levels[level].bounds);
    *tree = (KdTree){};
}

void kd_tree_move_point(KdTree *tree, size_t position, const double *point) {
    for (size_t i = 0; i < tree->dimension_count; i++)
        kd_tree_get_coordinates(tree, position)[i * LEAF_SIZE] = point[i];
    for (size_t level = 0, box = position / LEAF_SIZE; level < tree->level_count;
         level++, box /= BRANCHING_FACTOR)
        expand_box(tree, kd_tree_get_box(tree, level, box), point, point, 1);
}

iolens_status kd_tree_scatter_labels(iolens_host *host, const KdTree *tree,
                                     const iolens_points *points, const double *labels_by_position,
                                     int32_t *labels) {
    int32_t *labels_by_row = labels;
    if (points)
        ALLOCATE(host, labels_by_row, tree->point_count);
    for (size_t position = 0; position < tree->point_count; position++)
        labels_by_row[tree->row_by_position[position]] = (int32_t)labels_by_position[position];
    for (size_t row = 0; points && row < points->all->rows; row++)
        labels[row] = labels_by_row[points->distinct_of[row]];
    return IOLENS_OK;
}
