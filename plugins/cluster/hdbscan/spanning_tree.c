/* Borůvka's algorithm on a k-d tree: each round adds every component's shortest outgoing edge. */
#include "spanning_tree.h"

#include "common/minmax.h"
#include "common/try.h"
#include "numeric/union_find.h"

#include <math.h>
#include <string.h>

enum { POINTS_PER_TASK = 512, SAMPLING_STRIDE = 32, MIN_BATCHED_DIMENSIONS = 12 };

typedef struct {
    ReachabilityGraph graph;
    size_t min_samples, batch_size;
    uint32_t *parents;
    Edge *shortest_edges; /* Per component. */
    /* Per position: a lower bound on its shortest edge to another component. */
    double *lower_bounds;
    /* Per position: the last edge found, which may still leave the component. */
    Edge *candidate_edges;
    bool is_sampling_pass;
} BoruvkaState;

static iolens_status compute_core_distances(iolens_host *host, void *shared, size_t task_index) {
    const BoruvkaState *state = shared;
    const KdTree *tree = &state->graph.tree;
    QueryBatch batch;
    Neighbor *neighbors;
    ALLOCATE(host, batch.points, LEAF_SIZE * tree->dimension_count);
    ALLOCATE(host, neighbors, LEAF_SIZE * (state->min_samples + 1));
    size_t end_position = min_size(tree->point_count, (task_index + 1) * POINTS_PER_TASK);
    for (size_t position = task_index * POINTS_PER_TASK; position < end_position;) {
        for (batch.count = 0; batch.count < LEAF_SIZE && position < end_position; position++)
            query_batch_add(tree, &batch, position);
        SELECT_KERNEL(host, reachability_kernel)
            ->compute_core_distances(&state->graph, &batch, state->min_samples, neighbors);
    }
    return IOLENS_OK;
}

static void update_box_summaries(ReachabilityGraph *graph) {
    const double *core_distances = graph->core_distances, *components = graph->components;
    size_t item_count = graph->tree.point_count;
    for (size_t level = 0, child_count = LEAF_SIZE; level < graph->tree.level_count;
         level++, child_count = BRANCHING_FACTOR) {
        double *box_core_distances = graph->box_core_distances[level],
               *box_components = graph->box_components[level];
        for (size_t i = 0; i < item_count; i++) {
            bool is_first_child = i % child_count == 0;
            box_core_distances[i / child_count] =
                is_first_child ? core_distances[i]
                               : min_real(core_distances[i], box_core_distances[i / child_count]);
            box_components[i / child_count] =
                is_first_child || box_components[i / child_count] == components[i] ? components[i]
                                                                                   : -1;
        }
        core_distances = box_core_distances;
        components = box_components;
        item_count = graph->tree.levels[level].box_count;
    }
}

static size_t get_component(const BoruvkaState *state, size_t position) {
    return (size_t)state->graph.components[position];
}

/* A search is bounded only by earlier passes and by this task's own results, so the edges do not
 * depend on thread timing. The sampling pass searches every SAMPLING_STRIDE-th point, to give the
 * full pass tight bounds. */
static iolens_status search_edges(iolens_host *host, void *shared, size_t task_index) {
    const BoruvkaState *state = shared;
    const ReachabilityGraph *graph = &state->graph;
    QueryBatch batch;
    Edge edges[LEAF_SIZE], best_edge = {.distance = INFINITY};
    ALLOCATE(host, batch.points, LEAF_SIZE * graph->tree.dimension_count);
    size_t end_position = min_size(graph->tree.point_count, (task_index + 1) * POINTS_PER_TASK);
    for (size_t position = task_index * POINTS_PER_TASK; position < end_position;) {
        for (batch.count = 0; batch.count < state->batch_size && position < end_position;
             position += state->is_sampling_pass ? SAMPLING_STRIDE : 1) {
            size_t component = get_component(state, position);
            double bound = state->shortest_edges[component].distance;
            if (component == get_component(state, best_edge.a))
                bound = min_real(bound, best_edge.distance);
            edges[batch.count] = (Edge){.distance = bound};
            if (state->lower_bounds[position] < bound)
                query_batch_add(&graph->tree, &batch, position);
        }
        if (batch.count > 0)
            SELECT_KERNEL(host, reachability_kernel)
                ->improve_edges(graph, &batch, state->lower_bounds, edges);
        for (size_t i = 0; i < batch.count; i++) {
            state->lower_bounds[batch.positions[i]] = edges[i].distance;
            if (edges[i].a == edges[i].b)
                continue;
            state->candidate_edges[batch.positions[i]] = edges[i];
            if (edges[i].distance < best_edge.distance ||
                get_component(state, edges[i].a) != get_component(state, best_edge.a))
                best_edge = edges[i];
        }
    }
    return IOLENS_OK;
}

static void update_shortest_edges(BoruvkaState *state) {
    for (const Edge *edge = state->candidate_edges;
         edge < state->candidate_edges + state->graph.tree.point_count; edge++) {
        size_t component = get_component(state, edge->a);
        if (component != get_component(state, edge->b) &&
            edge->distance < state->shortest_edges[component].distance)
            state->shortest_edges[component] = *edge;
    }
}

static iolens_status find_shortest_edges(iolens_host *host, BoruvkaState *state) {
    ReachabilityGraph *graph = &state->graph;
    for (uint32_t position = 0; position < graph->tree.point_count; position++) {
        graph->components[position] = find_root(state->parents, position);
        state->shortest_edges[position] = (Edge){position, position, INFINITY};
    }
    update_box_summaries(graph);
    update_shortest_edges(state);
    for (int pass = 0; pass < 2; pass++) {
        state->is_sampling_pass = pass == 0;
        TRY(host->parallel_for(host, ceil_div(graph->tree.point_count, POINTS_PER_TASK),
                               search_edges, state));
        update_shortest_edges(state);
    }
    return IOLENS_OK;
}

static Edge *merge_components(BoruvkaState *state, Edge *edges) {
    size_t point_count = state->graph.tree.point_count;
    /* All edges of a cycle have equal length, so any one of them may be dropped. */
    for (size_t position = 0; position < point_count; position++) {
        Edge edge = state->shortest_edges[position];
        uint32_t a = find_root(state->parents, edge.a), b = find_root(state->parents, edge.b);
        state->parents[b] = a;
        if (a != b)
            *edges++ = edge;
    }
    return edges;
}

static iolens_status init_state(iolens_host *host, const iolens_points *points,
                                BoruvkaState *state) {
    ReachabilityGraph *graph = &state->graph;
    TRY(kd_tree_build(host, points->distinct, points->weights, &graph->tree));
    size_t padded_count = graph->tree.leaf_count * LEAF_SIZE;
    ALLOCATE(host, graph->core_distances, padded_count);
    ALLOCATE(host, graph->components, padded_count);
    for (size_t level = 0; level < graph->tree.level_count; level++) {
        ALLOCATE(host, graph->box_core_distances[level],
                 graph->tree.levels[level].box_count + BRANCHING_FACTOR);
        ALLOCATE(host, graph->box_components[level],
                 graph->tree.levels[level].box_count + BRANCHING_FACTOR);
    }
    ALLOCATE(host, state->parents, padded_count);
    ALLOCATE(host, state->shortest_edges, padded_count);
    ALLOCATE(host, state->lower_bounds, padded_count);
    ALLOCATE(host, state->candidate_edges, padded_count);
    for (uint32_t position = 0; position < padded_count; position++) {
        state->parents[position] = position;
        graph->core_distances[position] = INFINITY;
    }
    TRY(host->parallel_for(host, ceil_div(graph->tree.point_count, POINTS_PER_TASK),
                           compute_core_distances, state));
    memcpy(state->lower_bounds, graph->core_distances,
           padded_count * sizeof *graph->core_distances);
    return IOLENS_OK;
}

iolens_status build_spanning_tree(iolens_host *host, const iolens_points *points,
                                  size_t min_samples, Edge *edges) {
    /* In low dimensions, using each search's result to bound the next is faster than batching. */
    BoruvkaState state = {.min_samples = min_samples,
                          .batch_size =
                              points->all->columns < MIN_BATCHED_DIMENSIONS ? 1 : LEAF_SIZE};
    const KdTree *tree = &state.graph.tree;
    TRY(init_state(host, points, &state));
    /* Connect each duplicate row to its first occurrence. These edges come first, so that they take
     * precedence in ties. */
    uint32_t *first_rows, *positions;
    ALLOCATE(host, first_rows, tree->point_count);
    ALLOCATE(host, positions, tree->point_count);
    for (uint32_t position = 0; position < tree->point_count; position++)
        positions[tree->row_by_position[position]] = position;
    for (uint32_t row = 0, distinct_count = 0; row < points->all->rows; row++) {
        uint32_t position = positions[points->distinct_of[row]];
        if (points->distinct_of[row] < distinct_count) {
            *edges++ = (Edge){first_rows[position], row, state.graph.core_distances[position]};
        } else {
            first_rows[position] = row;
            distinct_count++;
        }
    }
    for (Edge *edges_end = edges; edges_end < edges + tree->point_count - 1;) {
        TRY(find_shortest_edges(host, &state));
        edges_end = merge_components(&state, edges_end);
    }
    for (size_t i = 0; i + 1 < tree->point_count; i++)
        edges[i] = (Edge){first_rows[edges[i].a], first_rows[edges[i].b], edges[i].distance};
    return IOLENS_OK;
}
