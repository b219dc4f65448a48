/* Adjusts a group's classes by the row weights that a transform declared. In both functions,
 * `label_by_row` is indexed by table row and holds labels of group->model. */
#ifndef IOLENS_EXPERIMENT_WEIGHTED_CLASSES_H
#define IOLENS_EXPERIMENT_WEIGHTED_CLASSES_H

#include "experiment/experiment.h"

/* Adds a class and a region to group->model for each small set of similar rows that has much of the
 * weight and that no cluster represents, and refits the exemplars. Returns the new labels of the
 * best run's rows, or NULL if no class was added. */
const int32_t *add_heavy_classes(Experiment *experiment, Group *group, const int32_t *label_by_row);

/* Returns, for each cluster of group->model, whether it has one row with negligible weight. */
const bool *find_light_singletons(Experiment *experiment, const Group *group,
                                  const int32_t *label_by_row);

#endif
