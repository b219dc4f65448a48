/* Decides whether a row is unlike the rows that its cluster was fitted on, and whether a
 * cluster's new rows differ on average. */
#ifndef IOLENS_MODEL_NOVELTY_H
#define IOLENS_MODEL_NOVELTY_H

#include "model/model.h"

/* Sets `is_novel` for each of `count` rows. `labels` and `distances` come from predict_labels. */
void find_novel_rows(const Model *model, const Table *table, const uint32_t *rows, size_t count,
                     const int32_t *labels, const double *distances, bool *is_novel);

/* Returns, for each cluster, the features whose mean over its new rows differs from that of its
 * exemplars, as "higher x, lower y", or NULL. Omits the rows with `is_novel`. */
const char **describe_feature_shifts(Arena *arena, const Model *model, LabeledRows rows,
                                     const bool *is_novel);

#endif
