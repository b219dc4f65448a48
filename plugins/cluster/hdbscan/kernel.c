#include "spanning_tree.h"

#include "numeric/distance.h"

typedef struct {
    TreeSearch search; /* Must be first: callbacks cast it to ReachabilityQuery. */
    const double *point;
    /* Core distance search: the nearest points, ascending, up to a weight of min_samples. */
    Neighbor *neighbors;
    size_t neighbor_count;
    double excess_weight; /* Their total weight minus min_samples. */
    /* Edge search. */
    const ReachabilityGraph *graph;
    size_t position, best_position;
    double lower_bound, best_distance;
} ReachabilityQuery;

ALWAYS_INLINE Vec compute_euclidean_bounds(const TreeSearch *search, size_t level, size_t box) {
    return compute_box_distances(kd_tree_get_box(search->tree, level, box),
                                 ((const ReachabilityQuery *)search)->point,
                                 search->tree->dimension_count);
}

static void add_neighbor(ReachabilityQuery *query, Neighbor neighbor) {
    size_t i = query->neighbor_count++;
    for (; i > 0 && query->neighbors[i - 1].distance > neighbor.distance; i--)
        query->neighbors[i] = query->neighbors[i - 1];
    query->neighbors[i] = neighbor;
    query->excess_weight += neighbor.weight;
    while (query->excess_weight >= query->neighbors[query->neighbor_count - 1].weight)
        query->excess_weight -= query->neighbors[--query->neighbor_count].weight;
    if (query->excess_weight >= 0)
        query->search.distance_bound = query->neighbors[query->neighbor_count - 1].distance;
}

ALWAYS_INLINE void collect_leaf_neighbors(TreeSearch *search, size_t leaf) {
    ReachabilityQuery *query = (ReachabilityQuery *)search;
    for (size_t tile = leaf * LEAF_SIZE; tile < (leaf + 1) * LEAF_SIZE; tile += TILE_POINTS) {
        Vec squared_distances[TILE_VECTORS];
        compute_tile_distances(kd_tree_get_coordinates(search->tree, tile), query->point,
                               search->tree->dimension_count, squared_distances);
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            for (unsigned bits = mask_to_bits(
                     vec_less(squared_distances[t], vec_broadcast(search->distance_bound)));
                 bits; bits &= bits - 1) {
                size_t lane = (size_t)__builtin_ctz(bits);
                Neighbor neighbor = {squared_distances[t][lane],
                                     search->tree->weights[tile + t * LANE_COUNT + lane]};
                if (neighbor.weight > 0 && neighbor.distance < search->distance_bound)
                    add_neighbor(query, neighbor);
            }
        }
    }
}

static void compute_core_distances(const ReachabilityGraph *graph, const QueryBatch *batch,
                                   size_t min_samples, Neighbor *neighbors) {
    ReachabilityQuery queries[LEAF_SIZE];
    TreeSearch *searches[LEAF_SIZE];
    for (size_t i = 0; i < batch->count; i++) {
        queries[i] = (ReachabilityQuery){{&graph->tree, INFINITY},
                                         batch->points + i * graph->tree.dimension_count,
                                         neighbors + i * (min_samples + 1),
                                         .excess_weight = -(double)min_samples};
        searches[i] = &queries[i].search;
    }
    kd_tree_search_batch(searches, batch->count, batch->positions[0] / LEAF_SIZE,
                         compute_euclidean_bounds, collect_leaf_neighbors);
    for (size_t i = 0; i < batch->count; i++)
        graph->core_distances[batch->positions[i]] = queries[i].search.distance_bound;
}

ALWAYS_INLINE Vec compute_reachability(const ReachabilityQuery *query, Vec squared_distances,
                                       const double *core_distances, const double *components) {
    Vec reachability = vec_max(vec_max(squared_distances, vec_load(core_distances)),
                               vec_broadcast(query->graph->core_distances[query->position]));
    return vec_select(
        vec_equal(vec_load(components), vec_broadcast(query->graph->components[query->position])),
        vec_broadcast(INFINITY), reachability);
}

ALWAYS_INLINE Vec compute_reachability_bounds(const TreeSearch *search, size_t level, size_t box) {
    const ReachabilityQuery *query = (const ReachabilityQuery *)search;
    return compute_reachability(query, compute_euclidean_bounds(search, level, box),
                                query->graph->box_core_distances[level] + box,
                                query->graph->box_components[level] + box);
}

ALWAYS_INLINE void search_leaf_edges(TreeSearch *search, size_t leaf) {
    ReachabilityQuery *query = (ReachabilityQuery *)search;
    for (size_t tile = leaf * LEAF_SIZE; tile < (leaf + 1) * LEAF_SIZE; tile += TILE_POINTS) {
        Vec squared_distances[TILE_VECTORS];
        compute_tile_distances(kd_tree_get_coordinates(search->tree, tile), query->point,
                               search->tree->dimension_count, squared_distances);
        for (size_t t = 0, first_position = tile; t < TILE_VECTORS;
             t++, first_position += LANE_COUNT) {
            Vec reachability = compute_reachability(query, squared_distances[t],
                                                    query->graph->core_distances + first_position,
                                                    query->graph->components + first_position);
            for (unsigned bits =
                     mask_to_bits(vec_less(reachability, vec_broadcast(search->distance_bound)));
                 bits; bits &= bits - 1) {
                size_t lane = (size_t)__builtin_ctz(bits);
                if (reachability[lane] >= search->distance_bound)
                    continue;
                query->best_position = first_position + lane;
                query->best_distance = reachability[lane];
                search->distance_bound =
                    reachability[lane] > query->lower_bound ? reachability[lane] : 0;
            }
        }
    }
}

static void improve_edges(const ReachabilityGraph *graph, const QueryBatch *batch,
                          const double *lower_bounds, Edge *edges) {
    ReachabilityQuery queries[LEAF_SIZE];
    TreeSearch *searches[LEAF_SIZE];
    for (size_t i = 0; i < batch->count; i++) {
        size_t position = batch->positions[i];
        queries[i] = (ReachabilityQuery){{&graph->tree, edges[i].distance},
                                         batch->points + i * graph->tree.dimension_count,
                                         .graph = graph,
                                         .position = position,
                                         .lower_bound = lower_bounds[position],
                                         .best_distance = edges[i].distance};
        searches[i] = &queries[i].search;
    }
    kd_tree_search_batch(searches, batch->count, batch->positions[0] / LEAF_SIZE,
                         compute_reachability_bounds, search_leaf_edges);
    for (size_t i = 0; i < batch->count; i++)
        if (queries[i].best_distance < edges[i].distance)
            edges[i] = (Edge){(uint32_t)queries[i].position, (uint32_t)queries[i].best_position,
                              queries[i].best_distance};
}

const ReachabilityKernel KERNEL(reachability_kernel) = {compute_core_distances, improve_edges};
