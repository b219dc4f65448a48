/* Quartiles by linear interpolation, as NumPy and R compute them by default. */
#ifndef IOLENS_COMMON_QUARTILES_H
#define IOLENS_COMMON_QUARTILES_H

#include "common/sort.h"

/* NaN without values. */
typedef struct {
    double lower, median, upper;
} Quartiles;

/* Ignores NaN. `scratch` has capacity for 2 x count items. */
Quartiles compute_quartiles(const double *values, size_t count, SortItem *scratch);
/* Of the sorted items and `extra_zero_count` zeros that are not among them. */
Quartiles compute_sorted_quartiles(const SortItem *sorted, size_t count, size_t extra_zero_count);
double get_sorted_quantile(const SortItem *sorted, size_t count, double probability);

#endif
