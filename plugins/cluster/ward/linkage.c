/* Reciprocal nearest neighbors can be merged immediately, because Ward's cost is reducible: no
 * merge lowers the cost of another pair (Bruynooghe 1977). This file therefore grows many
 * nearest-neighbor chains (Murtagh 1983) at once. Each round searches the neighbors of the chain
 * ends in parallel, and then merges all reciprocal pairs. */
#include "linkage.h"

#include "active_clusters.h"
#include "common/minmax.h"
#include "common/try.h"

#include <math.h>

enum { QUERIES_PER_TASK = 128, FULL_SCAN_CLUSTERS_PER_MERGE = 16, REINDEX_OCCUPANCY_PERCENT = 85 };

typedef struct {
    /* neighbor.cost never decreases, so it remains a lower bound when the neighbor is stale. */
    NearestNeighbor neighbor;
    uint32_t searched_round, merged_round, visited_round; /* Rounds start at 1. */
    bool is_queued;
} ChainNode;

typedef struct {
    uint32_t *positions;
    size_t count;
} PositionList;

typedef struct {
    ActiveClusters active;
    ChainNode *nodes; /* Indexed by position. */
    uint32_t round;
    PositionList queries, next_queries;
    size_t count_at_full_scan;
    Merge *next_merge;
    double *centroid;
} LinkageState;

static bool is_active(const LinkageState *state, size_t position) {
    return state->active.tree.weights[position] > 0;
}

static bool has_valid_neighbor(const LinkageState *state, const ChainNode *node) {
    return node->searched_round >
           max_size(node->merged_round, state->nodes[node->neighbor.position].merged_round);
}

static void enqueue_query(LinkageState *state, uint32_t position) {
    if (!state->nodes[position].is_queued)
        state->next_queries.positions[state->next_queries.count++] = position;
    state->nodes[position].is_queued = true;
}

static iolens_status search_neighbors(iolens_host *host, void *shared, size_t task_index) {
    const LinkageState *state = shared;
    const uint32_t *next = state->queries.positions + task_index * QUERIES_PER_TASK;
    const uint32_t *end =
        next + min_size(QUERIES_PER_TASK, state->queries.count - task_index * QUERIES_PER_TASK);
    QueryBatch batch;
    NearestNeighbor neighbors[LEAF_SIZE];
    ALLOCATE(host, batch.points, LEAF_SIZE * state->active.tree.dimension_count);
    while (next < end) {
        batch.count = 0;
        do
            query_batch_add(&state->active.tree, &batch, *next++);
        while (next < end && *next / LEAF_SIZE == batch.positions[0] / LEAF_SIZE);
        SELECT_KERNEL(host, ward_kernel)->find_nearest_neighbors(&state->active, &batch, neighbors);
        for (size_t i = 0; i < batch.count; i++) {
            ChainNode *node = &state->nodes[batch.positions[i]];
            neighbors[i].cost = max_real(neighbors[i].cost, node->neighbor.cost);
            node->neighbor = neighbors[i];
            node->searched_round = state->round;
        }
    }
    return IOLENS_OK;
}

/* The larger cluster keeps its position, since its centroid moves less. */
static void merge_clusters(LinkageState *state, uint32_t a, uint32_t b, double cost) {
    const KdTree *tree = &state->active.tree;
    uint32_t kept = tree->weights[a] >= tree->weights[b] ? a : b, removed = kept == a ? b : a;
    *state->next_merge++ =
        (Merge){tree->row_by_position[kept], tree->row_by_position[removed], cost};
    active_clusters_merge(&state->active, kept, removed, state->centroid);
    state->nodes[kept].neighbor.cost = cost;
    state->nodes[kept].merged_round = state->nodes[removed].merged_round = state->round;
    enqueue_query(state, kept);
}

/* Costs decrease strictly along a chain, so it ends in a reciprocal pair or in a cluster that needs
 * a new search. A chain's first cluster is not requeued when its neighbor was just merged;
 * otherwise all clusters with a common nearest neighbor would be searched in every round. */
static void follow_chain(LinkageState *state, uint32_t position) {
    if (!has_valid_neighbor(state, &state->nodes[position]))
        return;
    while (is_active(state, position) && state->nodes[position].visited_round != state->round) {
        ChainNode *node = &state->nodes[position];
        uint32_t neighbor = node->neighbor.position;
        node->visited_round = state->round;
        if (!has_valid_neighbor(state, node))
            enqueue_query(state, position);
        else if (state->nodes[neighbor].neighbor.cost >= node->neighbor.cost)
            merge_clusters(state, position, neighbor, state->nodes[neighbor].neighbor.cost);
        else
            position = neighbor;
    }
}

static iolens_status reindex_clusters(iolens_host *host, LinkageState *state) {
    size_t old_point_count = state->active.tree.point_count;
    uint32_t *new_positions;
    ChainNode *new_nodes;
    ALLOCATE(host, new_positions, old_point_count);
    ALLOCATE(host, new_nodes, state->active.cluster_count);
    for (size_t position = 0; position < old_point_count; position++)
        new_positions[position] = UINT32_MAX;
    TRY(active_clusters_reindex(host, &state->active, new_positions));
    for (size_t position = 0; position < old_point_count; position++) {
        const ChainNode *node = &state->nodes[position];
        if (new_positions[position] == UINT32_MAX)
            continue;
        bool is_valid = has_valid_neighbor(state, node);
        new_nodes[new_positions[position]] = (ChainNode){
            {node->neighbor.cost, is_valid ? new_positions[node->neighbor.position] : 0},
            .searched_round = is_valid ? state->round : 0};
    }
    host->release(host, new_positions);
    host->release(host, state->nodes);
    state->nodes = new_nodes;
    return IOLENS_OK;
}

/* Chains coalesce, which reduces parallelism. A full scan starts a new chain at every cluster
 * without a valid neighbor. Its cost is amortized over a minimum number of merges, since all
 * clusters may have had the same nearest neighbor. */
static iolens_status select_queries(iolens_host *host, LinkageState *state) {
    const ActiveClusters *active = &state->active;
    PositionList *queries = &state->queries;
    queries->count = 0;
    for (size_t i = 0; i < state->next_queries.count; i++) {
        uint32_t position = state->next_queries.positions[i];
        state->nodes[position].is_queued = false;
        if (is_active(state, position))
            queries->positions[queries->count++] = position;
    }
    state->next_queries.count = 0;
    if ((state->count_at_full_scan - active->cluster_count) * FULL_SCAN_CLUSTERS_PER_MERGE <
            active->cluster_count &&
        queries->count > 0)
        return IOLENS_OK;
    state->count_at_full_scan = active->cluster_count;
    if (active->tree.leaf_count > 1 &&
        active->cluster_count * 100 <= active->tree.point_count * REINDEX_OCCUPANCY_PERCENT)
        TRY(reindex_clusters(host, state));
    queries->count = 0;
    for (uint32_t position = 0; position < active->tree.point_count; position++)
        if (is_active(state, position) && !has_valid_neighbor(state, &state->nodes[position]))
            queries->positions[queries->count++] = position;
    return IOLENS_OK;
}

iolens_status compute_ward_linkage(iolens_host *host, const iolens_points *points, Merge *merges) {
    size_t point_count = points->distinct->rows;
    LinkageState state = {.count_at_full_scan = point_count, .next_merge = merges};
    ALLOCATE(host, state.nodes, point_count);
    ALLOCATE(host, state.queries.positions, point_count);
    ALLOCATE(host, state.next_queries.positions, point_count);
    ALLOCATE(host, state.centroid, points->distinct->columns);
    TRY(active_clusters_init(host, points->distinct, points->weights, &state.active));
    while (state.active.cluster_count > 1) {
        size_t previous_count = state.active.cluster_count;
        TRY(select_queries(host, &state));
        state.round++;
        TRY(host->parallel_for(host, ceil_div(state.queries.count, QUERIES_PER_TASK),
                               search_neighbors, &state));
        for (size_t i = 0; i < state.queries.count; i++)
            follow_chain(&state, state.queries.positions[i]);
        host->advance(host,
                      (double)(previous_count - state.active.cluster_count) / (double)point_count);
    }
    return IOLENS_OK;
}
