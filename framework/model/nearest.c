#include "model/nearest.h"

#include "common/minmax.h"

#include <math.h>

constexpr size_t POINTS_PER_LEAF = 8;

NearestTree build_nearest_tree(Arena *arena, const double *points, size_t point_count,
                               size_t dimension_count) {
    NearestTree tree = {points, point_count, dimension_count, NEW(arena, KeyedRow, point_count),
                        NEW(arena, KdSplit, ceil_div(point_count, POINTS_PER_LEAF))};
    for (uint32_t i = 0; i < point_count; i++)
        tree.items[i].row = i;
    KdTreeBuilder builder = {points, dimension_count, POINTS_PER_LEAF,
                             NEW(arena, double, dimension_count), .splits = tree.splits};
    partition_kd_tree(&builder, tree.items, point_count);
    return tree;
}

typedef struct {
    const NearestTree *tree;
    const double *query;
    size_t excluded_index, best_index;
    double best_squared_distance;
} NeighborSearch;

static void visit_point(NeighborSearch *search, size_t index) {
    size_t dimension_count = search->tree->dimension_count;
    const double *point = search->tree->points + index * dimension_count;
    double sum = 0, limit = search->best_squared_distance;
    for (size_t i = 0; i < dimension_count && sum <= limit; i++)
        sum += (point[i] - search->query[i]) * (point[i] - search->query[i]);
    if ((sum < limit || (sum == limit && index < search->best_index)) &&
        index != search->excluded_index) {
        search->best_index = index;
        search->best_squared_distance = sum;
    }
}

static void visit_node(NeighborSearch *search, size_t first, size_t count) {
    if (count <= POINTS_PER_LEAF) {
        for (size_t i = first; i < first + count; i++)
            visit_point(search, search->tree->items[i].row);
        return;
    }
    size_t left_count = get_left_child_size(count, POINTS_PER_LEAF);
    KdSplit split = search->tree->splits[(first + left_count) / POINTS_PER_LEAF];
    double offset = search->query[split.dimension] - split.value;
    size_t starts[] = {first, first + left_count}, counts[] = {left_count, count - left_count};
    size_t near_child = offset >= 0;
    visit_node(search, starts[near_child], counts[near_child]);
    if (offset * offset <= search->best_squared_distance)
        visit_node(search, starts[!near_child], counts[!near_child]);
}

Neighbor find_nearest_point(const NearestTree *tree, const double *query, size_t excluded_index) {
    NeighborSearch search = {tree, query, excluded_index, 0, INFINITY};
    visit_node(&search, 0, tree->point_count);
    return (Neighbor){search.best_index, sqrt(search.best_squared_distance)};
}
