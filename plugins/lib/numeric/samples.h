/* Training samples for regression trees. Rows with equal features follow the same path through a
 * tree, so they are merged into one weighted sample. */
#ifndef IOLENS_NUMERIC_SAMPLES_H
#define IOLENS_NUMERIC_SAMPLES_H

#include "common/distinct.h"
#include "common/minmax.h"
#include "common/statistics.h"
#include "common/try.h"

#include <string.h>

typedef struct {
    double target; /* Mean standardized target of the merged rows. */
    uint32_t weight, row;
} WeightedSample;

/* Replaces a dense matrix by its distinct rows, zero-padded to a multiple of column_multiple
 * columns. Original row i becomes row distinct_indexes[i]. */
static inline iolens_status deduplicate_rows(iolens_host *host, iolens_matrix *features,
                                             size_t column_multiple, uint32_t *distinct_indexes) {
    size_t row_bytes = features->columns * sizeof(double);
    size_t padded_column_count = ceil_div(features->columns, column_multiple) * column_multiple;
    uint32_t *hash_slots;
    double *values;
    ALLOCATE(host, hash_slots, get_hash_slot_count(features->rows));
    size_t distinct_count = assign_distinct_ids(features->values, features->rows, row_bytes,
                                                hash_slots, distinct_indexes);
    host->release(host, hash_slots);
    if (distinct_count == features->rows && padded_column_count == features->columns)
        return IOLENS_OK;
    ALLOCATE(host, values, distinct_count * padded_column_count);
    for (size_t row = 0; row < features->rows; row++)
        memcpy(values + distinct_indexes[row] * padded_column_count,
               features->values + row * features->columns, row_bytes);
    *features =
        (iolens_matrix){.rows = distinct_count, .columns = padded_column_count, .values = values};
    return IOLENS_OK;
}

/* Outputs a feature matrix and one sample per row of it. Only dense rows are deduplicated. */
static inline iolens_status build_weighted_samples(iolens_host *host,
                                                   const iolens_selection *selection,
                                                   size_t column_multiple, iolens_matrix *features,
                                                   WeightedSample **samples) {
    size_t row_count = selection->features->rows;
    uint32_t *distinct_indexes;
    double *target;
    ALLOCATE(host, distinct_indexes, row_count);
    ALLOCATE(host, target, row_count);
    standardize_values(selection->target, 1, row_count, target);
    *features = *selection->features;
    if (features->values)
        TRY(deduplicate_rows(host, features, column_multiple, distinct_indexes));
    ALLOCATE(host, *samples, features->rows);
    for (size_t i = 0; i < row_count; i++) {
        uint32_t row = features->values ? distinct_indexes[i] : (uint32_t)i;
        WeightedSample *sample = &(*samples)[row];
        sample->row = row;
        sample->target += (target[i] - sample->target) / ++sample->weight;
    }
    return IOLENS_OK;
}

#endif
