#ifndef IOLENS_TABLE_QUARTILES_H
#define IOLENS_TABLE_QUARTILES_H

#include "base/arena.h"
#include "common/quartiles.h"

/* As compute_quartiles, with temporary scratch memory. */
static inline Quartiles compute_quartiles_alloc(const double *values, size_t count) {
    Arena arena = {};
    Quartiles quartiles = compute_quartiles(values, count, NEW(&arena, SortItem, 2 * count));
    arena_free(&arena);
    return quartiles;
}

#endif
