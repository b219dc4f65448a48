/* SIMD distances to the points and bounding boxes of a k-d tree, and branch-and-bound search. For
 * kernels only. */
#ifndef IOLENS_NUMERIC_DISTANCE_H
#define IOLENS_NUMERIC_DISTANCE_H

#include "numeric/kd_tree.h"
#include "numeric/vector.h"

/* Squared distances from `point` to TILE_POINTS points of one leaf. Differences are squared
 * directly: the faster dot-product expansion loses small distances to cancellation, and counter
 * data has many. */
ALWAYS_INLINE void compute_tile_distances(const double *tile, const double *point,
                                          size_t dimension_count,
                                          Vec squared_distances[TILE_VECTORS]) {
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++)
        squared_distances[t] = vec_broadcast(0);
    for (size_t i = 0; i < dimension_count; i++, tile += LEAF_SIZE) {
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            Vec difference = vec_load(tile + t * LANE_COUNT) - point[i];
            squared_distances[t] += difference * difference;
        }
    }
}

/* Distances along one axis from the interval [low, high] to LANE_COUNT boxes. */
ALWAYS_INLINE Vec compute_axis_distances(const double *box, double low, double high) {
    return vec_max(vec_max(vec_load(box) - high, low - vec_load(box + BRANCHING_FACTOR)),
                   vec_broadcast(0));
}

/* Squared distances from `point` to LANE_COUNT boxes. */
ALWAYS_INLINE Vec compute_box_distances(const double *box, const double *point,
                                        size_t dimension_count) {
    Vec squared_distances = vec_broadcast(0);
    for (size_t i = 0; i < dimension_count; i++, box += 2 * BRANCHING_FACTOR) {
        Vec axis_distance = compute_axis_distances(box, point[i], point[i]);
        squared_distances += axis_distance * axis_distance;
    }
    return squared_distances;
}

typedef struct TreeSearch TreeSearch;
struct TreeSearch {
    const KdTree *tree;
    /* Boxes at this distance or more are pruned. The LeafVisitor may lower it. */
    double distance_bound;
};

/* Returns lower bounds on the distances to LANE_COUNT boxes, starting at index `box`. */
typedef Vec (*BoxDistanceFunction)(const TreeSearch *search, size_t level, size_t box);
typedef void (*LeafVisitor)(TreeSearch *search, size_t leaf);

/* Traversal state of a batch of searches for the children of one node. */
typedef struct {
    alignas(Vec) double distances[LEAF_SIZE][BRANCHING_FACTOR]; /* Per search and sibling. */
    alignas(Vec) double min_distances[BRANCHING_FACTOR]; /* Per sibling, over all searches. */
    size_t first_box;
    unsigned pending_mask; /* One bit per sibling that is still to be visited. */
    uint32_t search_mask;  /* One bit per search that reached this node. */
} SiblingNodes;

ALWAYS_INLINE void init_sibling_nodes(TreeSearch *const *searches, uint32_t search_mask,
                                      BoxDistanceFunction compute_box_bounds, size_t level,
                                      size_t first_box, SiblingNodes *siblings) {
    siblings->search_mask = search_mask;
    siblings->first_box = first_box;
    siblings->pending_mask = 0;
    for (size_t sibling = 0; sibling < BRANCHING_FACTOR; sibling += LANE_COUNT) {
        Vec min_distances = vec_broadcast(INFINITY);
        for (uint32_t bits = search_mask; bits; bits &= bits - 1) {
            const TreeSearch *search = searches[__builtin_ctz(bits)];
            Vec distances = compute_box_bounds(search, level, first_box + sibling);
            vec_store(siblings->distances[__builtin_ctz(bits)] + sibling, distances);
            siblings->pending_mask |=
                mask_to_bits(vec_less(distances, vec_broadcast(search->distance_bound))) << sibling;
            min_distances = vec_min(min_distances, distances);
        }
        vec_store(siblings->min_distances + sibling, min_distances);
    }
}

/* Removes and returns the nearest pending sibling, or BRANCHING_FACTOR if there is none. */
ALWAYS_INLINE size_t pop_nearest_sibling(SiblingNodes *siblings) {
    size_t nearest = BRANCHING_FACTOR;
    double min_distance = INFINITY;
    for (unsigned bits = siblings->pending_mask; bits; bits &= bits - 1) {
        size_t sibling = (size_t)__builtin_ctz(bits);
        nearest = siblings->min_distances[sibling] < min_distance ? sibling : nearest;
        min_distance = siblings->min_distances[sibling] < min_distance
                           ? siblings->min_distances[sibling]
                           : min_distance;
    }
    siblings->pending_mask &= ~(1U << nearest);
    return nearest;
}

/* Returns the mask of the searches that cannot prune `sibling`. */
ALWAYS_INLINE uint32_t filter_searches_by_bound(TreeSearch *const *searches,
                                                const SiblingNodes *siblings, size_t sibling) {
    uint32_t active_mask = 0;
    for (uint32_t bits = siblings->search_mask; bits; bits &= bits - 1) {
        int i = __builtin_ctz(bits);
        active_mask |= (uint32_t)(siblings->distances[i][sibling] < searches[i]->distance_bound)
                       << i;
    }
    return active_mask;
}

/* Runs 1 to LEAF_SIZE searches. Each visits `start_leaf`, then, bottom-up, every leaf within its
 * distance_bound. In high dimensions a search visits much of the tree, so batching loads each leaf
 * once for all searches. */
ALWAYS_INLINE void kd_tree_search_batch(TreeSearch *const *searches, size_t search_count,
                                        size_t start_leaf, BoxDistanceFunction compute_box_bounds,
                                        LeafVisitor visit_leaf) {
    SiblingNodes stack[MAX_TREE_LEVELS];
    uint32_t all_searches_mask = (uint32_t)((UINT64_C(1) << search_count) - 1);
    size_t level_count = 0;
    for (size_t i = 0; i < search_count; i++) {
        level_count = searches[i]->tree->level_count;
        visit_leaf(searches[i], start_leaf);
    }
    for (size_t ancestor_level = 0, ancestor = start_leaf; ancestor_level < level_count;
         ancestor_level++, ancestor /= BRANCHING_FACTOR) {
        init_sibling_nodes(searches, all_searches_mask, compute_box_bounds, ancestor_level,
                           ancestor - ancestor % BRANCHING_FACTOR, &stack[ancestor_level]);
        stack[ancestor_level].pending_mask &= ~(1U << ancestor % BRANCHING_FACTOR);
        for (size_t level = ancestor_level; level <= ancestor_level;) {
            size_t nearest = pop_nearest_sibling(&stack[level]);
            if (nearest == BRANCHING_FACTOR) {
                level++;
                continue;
            }
            size_t box = stack[level].first_box + nearest;
            uint32_t active_mask = filter_searches_by_bound(searches, &stack[level], nearest);
            for (; level == 0 && active_mask; active_mask &= active_mask - 1)
                visit_leaf(searches[__builtin_ctz(active_mask)], box);
            if (active_mask) {
                level--;
                init_sibling_nodes(searches, active_mask, compute_box_bounds, level,
                                   box * BRANCHING_FACTOR, &stack[level]);
            }
        }
    }
}

#endif
