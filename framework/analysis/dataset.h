/* A table as analysis plugins see it. */
#ifndef IOLENS_ANALYSIS_DATASET_H
#define IOLENS_ANALYSIS_DATASET_H

#include "table/table.h"

#include <iolens/analysis.h>

/* The view, and the strings that it converts numbers to, belong to `arena`. */
const iolens_dataset *dataset_create(Arena *arena, const Table *table);

#endif
