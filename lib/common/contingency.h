/* The contingency table of two labelings of the same rows. */
#ifndef IOLENS_COMMON_CONTINGENCY_H
#define IOLENS_COMMON_CONTINGENCY_H

#include "common/sort.h"

/* Labels start at -1, which counts as a class, and are stored incremented by 1. */
typedef struct {
    SortItem *cells; /* Capacity: 2 x rows. `key` is a label pair and `index` its row count. */
    double *class_sizes[2]; /* Rows for each label of each labeling. The caller zeroes them. */
    size_t class_counts[2];
    size_t cell_count, row_count;
} ContingencyTable;

static inline size_t contingency_get_label(SortItem cell, int side) {
    return side ? (uint32_t)cell.key : cell.key >> 32;
}

static inline void contingency_add_row(ContingencyTable *table, int32_t a, int32_t b) {
    table->cells[table->row_count++].key = (uint64_t)(uint32_t)(a + 1) << 32 | (uint32_t)(b + 1);
}

/* Call once, after the last contingency_add_row. */
void contingency_count_cells(ContingencyTable *table);

/* Hubert and Arabie 1985: 1 for equal partitions, near 0 by chance. */
double compute_adjusted_rand_index(const ContingencyTable *table);

#endif
