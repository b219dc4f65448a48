/* k-nearest-neighbor search for all points of a leaf at once, one per SIMD lane. */
#include "numeric/neighbors_kernel.h"

#include "common/minmax.h"
#include "numeric/association.h"
#include "numeric/distance.h"

#define LEAF_VECTORS (LEAF_SIZE / LANE_COUNT)
enum { DEFAULT_NEIGHBOR_COUNT = 3 };

typedef struct {
    TreeSearch search; /* Must be first: callbacks cast it to LeafQuery. */
    size_t query_leaf, neighbor_count;
    /* Per lane: the neighbor_count + 1 smallest distances, ascending. The first is to the point
     * itself. */
    Vec nearest_distances[LEAF_VECTORS][MAX_NEIGHBORS + 1];
} LeafQuery;

ALWAYS_INLINE Vec compute_box_to_box_distances(const TreeSearch *search, size_t level, size_t box) {
    const double *query_box =
        kd_tree_get_box(search->tree, 0, ((const LeafQuery *)search)->query_leaf);
    const double *boxes = kd_tree_get_box(search->tree, level, box);
    return vec_max(compute_axis_distances(boxes, query_box[0], query_box[BRANCHING_FACTOR]),
                   compute_axis_distances(boxes + 2 * BRANCHING_FACTOR,
                                          query_box[2 * BRANCHING_FACTOR],
                                          query_box[3 * BRANCHING_FACTOR]));
}

ALWAYS_INLINE void insert_distances(Vec x, Vec y, const double *points, size_t point_count,
                                    size_t neighbor_count, Vec *restrict nearest_distances) {
    for (size_t i = 0; i < point_count; i++) {
        Vec distance = vec_max(vec_abs(x - points[i]), vec_abs(y - points[LEAF_SIZE + i]));
        for (size_t rank = neighbor_count; rank > 0; rank--)
            nearest_distances[rank] =
                vec_min(nearest_distances[rank], vec_max(nearest_distances[rank - 1], distance));
        nearest_distances[0] = vec_min(nearest_distances[0], distance);
    }
}

ALWAYS_INLINE void visit_leaf(TreeSearch *search, size_t leaf) {
    LeafQuery *query = (LeafQuery *)search;
    const KdTree *tree = search->tree;
    const double *box = kd_tree_get_box(tree, 0, leaf),
                 *points = kd_tree_get_coordinates(tree, leaf * LEAF_SIZE);
    size_t point_count = min_size(LEAF_SIZE, tree->point_count - leaf * LEAF_SIZE);
    Vec distance_bounds = vec_broadcast(0);
    for (size_t v = 0; v < LEAF_VECTORS; v++) {
        const double *query_points =
            kd_tree_get_coordinates(tree, query->query_leaf * LEAF_SIZE + v * LANE_COUNT);
        Vec x = vec_load(query_points), y = vec_load(query_points + LEAF_SIZE),
            *nearest_distances = query->nearest_distances[v];
        Vec box_distance =
            vec_max(vec_max(box[0] - x, x - box[BRANCHING_FACTOR]),
                    vec_max(box[2 * BRANCHING_FACTOR] - y, y - box[3 * BRANCHING_FACTOR]));
        /* A constant neighbor count keeps the distances in registers. */
        if (mask_to_bits(vec_less(box_distance, nearest_distances[query->neighbor_count])) &&
            query->neighbor_count == DEFAULT_NEIGHBOR_COUNT)
            insert_distances(x, y, points, point_count, DEFAULT_NEIGHBOR_COUNT, nearest_distances);
        else if (mask_to_bits(vec_less(box_distance, nearest_distances[query->neighbor_count])))
            insert_distances(x, y, points, point_count, query->neighbor_count, nearest_distances);
        distance_bounds = vec_max(distance_bounds, nearest_distances[query->neighbor_count]);
    }
    search->distance_bound = vec_reduce_max(distance_bounds);
}

static void find_radii(const KdTree *tree, size_t neighbor_count, double *radii) {
    LeafQuery query = {.search = {.tree = tree}, .neighbor_count = neighbor_count};
    for (; query.query_leaf < tree->leaf_count; query.query_leaf++) {
        for (size_t v = 0; v < LEAF_VECTORS; v++)
            for (size_t rank = 0; rank <= neighbor_count; rank++)
                query.nearest_distances[v][rank] = vec_broadcast(INFINITY);
        kd_tree_search_batch(&(TreeSearch *){&query.search}, 1, query.query_leaf,
                             compute_box_to_box_distances, visit_leaf);
        for (size_t v = 0; v < LEAF_VECTORS; v++)
            vec_store(radii + query.query_leaf * LEAF_SIZE + v * LANE_COUNT,
                      query.nearest_distances[v][neighbor_count]);
    }
}

const NeighborsKernel KERNEL(neighbors_kernel) = {find_radii};
