/* The minimum spanning tree under mutual reachability distance: the maximum of two points' distance
 * and their core distances. All distances are squared. */
#ifndef IOLENS_HDBSCAN_SPANNING_TREE_H
#define IOLENS_HDBSCAN_SPANNING_TREE_H

#include "numeric/dispatch.h"
#include "numeric/kd_tree.h"

typedef struct {
    uint32_t a, b;
    double distance;
} Edge;

typedef struct {
    double distance, weight;
} Neighbor;

typedef struct {
    KdTree tree;
    /* Indexed by position. Padding positions have an infinite core distance. */
    double *core_distances, *components;
    /* Per level and box: the minimum core distance, and the component of all its points, or -1 if
     * they differ. */
    double *box_core_distances[MAX_TREE_LEVELS], *box_components[MAX_TREE_LEVELS];
} ReachabilityGraph;

typedef struct {
    /* Computes, for each point of `batch`, the radius that contains min_samples rows, including the
     * point itself. `neighbors` is scratch space for min_samples + 1 entries per point. */
    void (*compute_core_distances)(const ReachabilityGraph *graph, const QueryBatch *batch,
                                   size_t min_samples, Neighbor *neighbors);
    /* Replaces edges[i] if point i of `batch` has a shorter edge to another component.
     * lower_bounds, indexed by position, lets a search stop early. */
    void (*improve_edges)(const ReachabilityGraph *graph, const QueryBatch *batch,
                          const double *lower_bounds, Edge *edges);
} ReachabilityKernel;

DECLARE_KERNEL(ReachabilityKernel, reachability_kernel);

/* Outputs the points->all->rows - 1 edges, whose endpoints are rows of points->all. */
iolens_status build_spanning_tree(iolens_host *host, const iolens_points *points,
                                  size_t min_samples, Edge *edges);

#endif
