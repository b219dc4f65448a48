/* Points sorted into groups whose members have the same label in every labeling. The sum of
 * distances to a group is computed once and reused for all labelings. */
#ifndef IOLENS_SILHOUETTE_LABEL_GROUPS_H
#define IOLENS_SILHOUETTE_LABEL_GROUPS_H

#include "numeric/dispatch.h"
#include "numeric/kd_tree.h"

typedef struct {
    size_t point_count, dimension_count;
    /* Equal rows of a group are merged into one point. Weights are zero-padded to a multiple of
     * LEAF_SIZE. */
    iolens_matrix points;
    double *weights;
    uint32_t *group_by_point;
    size_t group_count;
    size_t *group_ends;

    /* Each labeling has consecutive accumulator slots: one for noise, then one per cluster. */
    size_t labeling_count;
    size_t *first_slots; /* labeling_count + 1 offsets. */
    uint32_t *slots;     /* Per group and labeling. */
    double *slot_weights;
} LabelGroups;

iolens_status label_groups_build(iolens_host *host, const iolens_points *points,
                                 iolens_labeling *const *labelings, size_t labeling_count,
                                 LabelGroups *groups);

typedef struct {
    /* Adds the weighted silhouettes of one leaf's points to each labeling's total. Scratch buffers:
     * `coordinates` has LEAF_SIZE x (dimension_count + 1) values, and `sums` has LEAF_SIZE per
     * slot. */
    void (*add_leaf_silhouettes)(const LabelGroups *groups, size_t leaf, double *coordinates,
                                 double *sums, double *totals);
} SilhouetteKernel;

DECLARE_KERNEL(SilhouetteKernel, silhouette_kernel);

#endif
