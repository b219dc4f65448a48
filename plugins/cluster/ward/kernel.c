#include "active_clusters.h"

#include "numeric/distance.h"

#include <float.h>

static const double ROUNDING_MARGIN = 1 + 4 * DBL_EPSILON;

typedef struct {
    /* Must be first: callbacks cast it to NeighborQuery. Its bound is the best cost. */
    TreeSearch search;
    const ActiveClusters *active;
    const double *centroid;
    double inverse_weight;
    size_t position, neighbor;
} NeighborQuery;

ALWAYS_INLINE Vec compute_cost_bounds(const TreeSearch *search, size_t level, size_t box) {
    const NeighborQuery *query = (const NeighborQuery *)search;
    return compute_box_distances(kd_tree_get_box(search->tree, level, box), query->centroid,
                                 search->tree->dimension_count) /
           (query->inverse_weight + vec_load(query->active->box_inverse_weights[level] + box));
}

ALWAYS_INLINE void update_nearest_neighbor(NeighborQuery *query, size_t tile,
                                           const Vec costs[TILE_VECTORS]) {
    alignas(Vec) double stored_costs[TILE_POINTS];
    unsigned improved_mask = 0;
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++) {
        vec_store(stored_costs + t * LANE_COUNT, costs[t]);
        improved_mask |=
            mask_to_bits(vec_less(costs[t], vec_broadcast(query->search.distance_bound)))
            << t * LANE_COUNT;
    }
    if (query->position - tile < TILE_POINTS)
        improved_mask &= ~(1U << (query->position - tile));
    for (; improved_mask; improved_mask &= improved_mask - 1) {
        size_t i = (size_t)__builtin_ctz(improved_mask);
        query->neighbor =
            stored_costs[i] < query->search.distance_bound ? tile + i : query->neighbor;
        query->search.distance_bound = stored_costs[i] < query->search.distance_bound
                                           ? stored_costs[i]
                                           : query->search.distance_bound;
    }
}

ALWAYS_INLINE void visit_leaf(TreeSearch *search, size_t leaf) {
    NeighborQuery *query = (NeighborQuery *)search;
    for (size_t tile = leaf * LEAF_SIZE; tile < (leaf + 1) * LEAF_SIZE; tile += TILE_POINTS) {
        Vec squared_distances[TILE_VECTORS];
        const double *inverse_weights = query->active->inverse_weights + tile;
        compute_tile_distances(kd_tree_get_coordinates(search->tree, tile), query->centroid,
                               search->tree->dimension_count, squared_distances);
        /* Division is slow, so most tiles are rejected first by a multiplication. */
        Vec min_difference = vec_broadcast(0),
            cost_bound = vec_broadcast(search->distance_bound * ROUNDING_MARGIN);
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++)
            min_difference = vec_min(squared_distances[t] -
                                         cost_bound * (query->inverse_weight +
                                                       vec_load(inverse_weights + t * LANE_COUNT)),
                                     min_difference);
        if (!mask_to_bits(vec_less(min_difference, vec_broadcast(0))))
            continue;
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++)
            squared_distances[t] /=
                query->inverse_weight + vec_load(inverse_weights + t * LANE_COUNT);
        update_nearest_neighbor(query, tile, squared_distances);
    }
}

static void find_nearest_neighbors(const ActiveClusters *active, const QueryBatch *batch,
                                   NearestNeighbor *neighbors) {
    NeighborQuery queries[LEAF_SIZE];
    TreeSearch *searches[LEAF_SIZE];
    for (size_t i = 0; i < batch->count; i++) {
        queries[i] = (NeighborQuery){{&active->tree, INFINITY},
                                     active,
                                     batch->points + i * active->tree.dimension_count,
                                     active->inverse_weights[batch->positions[i]],
                                     .position = batch->positions[i]};
        searches[i] = &queries[i].search;
    }
    kd_tree_search_batch(searches, batch->count, batch->positions[0] / LEAF_SIZE,
                         compute_cost_bounds, visit_leaf);
    for (size_t i = 0; i < batch->count; i++)
        neighbors[i] =
            (NearestNeighbor){queries[i].search.distance_bound, (uint32_t)queries[i].neighbor};
}

const WardKernel KERNEL(ward_kernel) = {find_nearest_neighbors};
