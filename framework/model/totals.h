/* Sums of the additive columns, by which clusters are compared besides their row counts. */
#ifndef IOLENS_MODEL_TOTALS_H
#define IOLENS_MODEL_TOTALS_H

#include "table/table.h"

typedef struct {
    const char *meaning; /* Also its key in model.json and its column prefix in shares.csv. */
    const char *title;
} AdditiveColumn;

enum { ADDITIVE_COLUMN_COUNT = 2 };
extern const AdditiveColumn ADDITIVE_COLUMNS[ADDITIVE_COLUMN_COUNT];

/* A sum is NaN if its column is not available. */
typedef struct {
    double sums[ADDITIVE_COLUMN_COUNT];
} Totals;

typedef struct {
    const Table *table;
    const uint32_t *rows;
    const int32_t *labels; /* NULL if every row is noise. */
    size_t count, cluster_count;
} LabeledRows;

/* Returns the totals of each cluster, followed by those of noise. Missing cells count as 0. Only
 * rows with `is_selected` are summed, unless it is NULL. */
Totals *compute_cluster_totals(Arena *arena, LabeledRows rows, const bool *is_selected);

#endif
