#ifndef IOLENS_NUMERIC_GROUND_TRUTH_H
#define IOLENS_NUMERIC_GROUND_TRUTH_H

#include "common/contingency.h"
#include "common/try.h"

/* Builds the contingency table of clusters and known classes, over the rows that have a class.
 * Noise counts as one more cluster. */
static inline iolens_status build_ground_truth_contingency(iolens_host *host, size_t row_count,
                                                           const iolens_labeling *labeling,
                                                           ContingencyTable *table) {
    *table =
        (ContingencyTable){.class_counts = {labeling->clusters + 1, labeling->known_classes + 1}};
    ALLOCATE(host, table->cells, 2 * row_count);
    ALLOCATE(host, table->class_sizes[0], table->class_counts[0]);
    ALLOCATE(host, table->class_sizes[1], table->class_counts[1]);
    for (size_t row = 0; row < row_count; row++)
        if (labeling->known[row] >= 0)
            contingency_add_row(table, labeling->labels[row], labeling->known[row]);
    contingency_count_cells(table);
    return IOLENS_OK;
}

#endif
