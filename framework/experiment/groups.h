/* Splits the rows into groups by the pipeline's `group_by` key. */
#ifndef IOLENS_EXPERIMENT_GROUPS_H
#define IOLENS_EXPERIMENT_GROUPS_H

#include "experiment/experiment.h"

typedef LIST(const RowSubset *) RowSubsetList;

/* Fills experiment->groups, sorted by name, and returns the group index of each table row. Logs an
 * error and returns NULL on failure. */
const uint32_t *find_groups(Experiment *experiment);

/* Returns one subset for each group that has rows in `frame`. `variant` may be NULL. */
RowSubsetList split_frame_by_group(Experiment *experiment, const FeatureFrame *frame,
                                   const PreprocessVariant *variant,
                                   const uint32_t *group_index_by_row);

/* Draws row_count rows of `subset` without replacement, preserving their order. */
RowSubset subsample_rows(Arena *arena, const RowSubset *subset, size_t row_count,
                         iolens_random *random);

/* Builds the model, full_run and label_map of `group`, which must have a best run. Logs an error
 * and returns false on failure. */
bool label_all_rows(Experiment *experiment, Group *group, const uint32_t *group_index_by_row);

#endif
