/* Hashes that match rows across versions of an input. */
#ifndef IOLENS_STORE_ROW_HASHES_H
#define IOLENS_STORE_ROW_HASHES_H

#include "ingest/table_builder.h"

/* Indexed by row. */
typedef struct {
    uint64_t *cells; /* Hash of all cells except path and auxiliary columns; never 0. */
    uint64_t *jobs;  /* Hash of job id and start time; 0 if either is missing. */
} RowHashes;

/* Hashes only the columns that are also in `schema`. The result does not depend on the column order
 * or on whether a number is stored as a string. */
RowHashes hash_rows(Arena *arena, const Table *table, const Table *schema);

/* Sets `name_key` and `value_key` of each input of `builder` that has none yet. */
void compute_row_keys(const TableBuilder *builder);

#endif
