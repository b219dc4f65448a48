#include "active_clusters.h"

#include "common/minmax.h"
#include "common/try.h"

#include <math.h>

iolens_status active_clusters_init(iolens_host *host, const iolens_matrix *matrix,
                                   const double *weights, ActiveClusters *active) {
    const KdTree *tree = &active->tree;
    TRY(kd_tree_build(host, matrix, weights, &active->tree));
    active->cluster_count = tree->point_count;
    ALLOCATE(host, active->inverse_weights, tree->leaf_count * LEAF_SIZE);
    for (size_t level = 0; level < tree->level_count; level++)
        ALLOCATE(host, active->box_inverse_weights[level],
                 tree->levels[level].box_count + BRANCHING_FACTOR);
    for (size_t position = tree->point_count; position < tree->leaf_count * LEAF_SIZE; position++)
        *kd_tree_get_coordinates(tree, position) = INFINITY;
    for (size_t position = 0; position < tree->point_count; position++) {
        double inverse_weight = active->inverse_weights[position] = 1 / tree->weights[position];
        for (size_t level = 0, box = position / LEAF_SIZE; level < tree->level_count;
             level++, box /= BRANCHING_FACTOR)
            active->box_inverse_weights[level][box] =
                max_real(active->box_inverse_weights[level][box], inverse_weight);
    }
    return IOLENS_OK;
}

iolens_status active_clusters_reindex(iolens_host *host, ActiveClusters *active,
                                      uint32_t *new_positions) {
    KdTree *tree = &active->tree;
    double *centroids, *weights;
    struct {
        uint32_t row, position;
    } *previous;
    ALLOCATE(host, centroids, active->cluster_count * tree->dimension_count);
    ALLOCATE(host, weights, active->cluster_count);
    ALLOCATE(host, previous, active->cluster_count);
    for (uint32_t position = 0, count = 0; position < tree->point_count; position++) {
        if (tree->weights[position] == 0)
            continue;
        kd_tree_copy_point(tree, position, centroids + count * tree->dimension_count);
        weights[count] = tree->weights[position];
        previous[count].row = tree->row_by_position[position];
        previous[count++].position = position;
    }
    iolens_matrix matrix = {sizeof matrix, active->cluster_count, tree->dimension_count,
                            .values = centroids};
    for (size_t level = 0; level < tree->level_count; level++)
        host->release(host, active->box_inverse_weights[level]);
    kd_tree_release(host, tree);
    host->release(host, active->inverse_weights);
    TRY(active_clusters_init(host, &matrix, weights, active));
    for (uint32_t position = 0; position < tree->point_count; position++) {
        new_positions[previous[tree->row_by_position[position]].position] = position;
        tree->row_by_position[position] = previous[tree->row_by_position[position]].row;
    }
    host->release(host, centroids);
    host->release(host, weights);
    host->release(host, previous);
    return IOLENS_OK;
}

/* Keeps box_inverse_weights tight, so that searches can prune boxes that are empty or contain only
 * large clusters. */
static void set_weight(ActiveClusters *active, size_t position, double weight) {
    active->tree.weights[position] = weight;
    active->inverse_weights[position] = weight > 0 ? 1 / weight : 0;
    const double *child_values = active->inverse_weights;
    for (size_t level = 0, child_count = LEAF_SIZE, box = position / LEAF_SIZE;
         level < active->tree.level_count;
         level++, child_count = BRANCHING_FACTOR, box /= BRANCHING_FACTOR) {
        double old_maximum = active->box_inverse_weights[level][box], maximum = 0;
        for (size_t i = 0; i < child_count && maximum < old_maximum; i++)
            maximum = max_real(child_values[box * child_count + i], maximum);
        if (maximum == old_maximum)
            return;
        active->box_inverse_weights[level][box] = maximum;
        if (maximum == 0)
            *kd_tree_get_box(&active->tree, level, box) = INFINITY;
        child_values = active->box_inverse_weights[level];
    }
}

void active_clusters_merge(ActiveClusters *active, size_t kept, size_t removed, double *centroid) {
    KdTree *tree = &active->tree;
    double weight = tree->weights[kept] + tree->weights[removed];
    double removed_fraction = tree->weights[removed] / weight;
    kd_tree_copy_point(tree, kept, centroid);
    for (size_t i = 0; i < tree->dimension_count; i++)
        centroid[i] += (kd_tree_get_coordinates(tree, removed)[i * LEAF_SIZE] - centroid[i]) *
                       removed_fraction;
    kd_tree_move_point(tree, kept, centroid);
    *kd_tree_get_coordinates(tree, removed) = INFINITY;
    set_weight(active, kept, weight);
    set_weight(active, removed, 0);
    active->cluster_count--;
}
