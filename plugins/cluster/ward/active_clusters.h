/* The clusters not yet merged, stored in a k-d tree as weighted centroids. */
#ifndef IOLENS_WARD_ACTIVE_CLUSTERS_H
#define IOLENS_WARD_ACTIVE_CLUSTERS_H

#include "numeric/dispatch.h"
#include "numeric/kd_tree.h"

/* The cost of merging clusters a and b is |a - b|^2 / (1 / weight_a + 1 / weight_b). An unused
 * position has weight 0 and an infinite first coordinate. */
typedef struct {
    KdTree tree; /* row_by_position holds one representative distinct row per cluster. */
    size_t cluster_count;
    double *inverse_weights;
    double *box_inverse_weights[MAX_TREE_LEVELS]; /* Maximum per level and box. */
} ActiveClusters;

/* Creates one cluster per row. */
iolens_status active_clusters_init(iolens_host *host, const iolens_matrix *matrix,
                                   const double *weights, ActiveClusters *active);

/* Rebuilds the tree, since merges leave unused positions and loose boxes. Sets new_positions[old
 * position] for each active cluster. */
iolens_status active_clusters_reindex(iolens_host *host, ActiveClusters *active,
                                      uint32_t *new_positions);

/* Merges position `removed` into position `kept`. `centroid` is scratch space. */
void active_clusters_merge(ActiveClusters *active, size_t kept, size_t removed, double *centroid);

typedef struct {
    double cost;
    uint32_t position;
} NearestNeighbor;

typedef struct {
    /* Finds the neighbor with the lowest merge cost for each cluster in `batch`. */
    void (*find_nearest_neighbors)(const ActiveClusters *active, const QueryBatch *batch,
                                   NearestNeighbor *neighbors);
} WardKernel;

DECLARE_KERNEL(WardKernel, ward_kernel);

#endif
