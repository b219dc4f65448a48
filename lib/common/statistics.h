/* Summary statistics of a numeric column. NaN is a missing value and is ignored. */
#ifndef IOLENS_COMMON_STATISTICS_H
#define IOLENS_COMMON_STATISTICS_H

#include <stddef.h>

typedef struct {
    size_t count;
    double min, max, mean; /* NaN if count is 0. The mean of equal values is exact. */
} SummaryStats;

SummaryStats compute_summary_stats(const double *values, size_t stride, size_t count);

/* Whether `a` and `b` differ by no more than the rounding error of a few operations. Different
 * integers below 2^53 are exact, and so are never equal. */
bool is_equal_within_rounding(double a, double b);

/* Whether all values are equal within rounding, or there are none. */
static inline bool is_constant(SummaryStats summary) {
    return summary.count == 0 || is_equal_within_rounding(summary.min, summary.max);
}

/* Writes `values` to `output`, centered and scaled to unit norm, so that the dot product of two
 * outputs is their Pearson correlation. Missing values and constant columns become 0. Returns the
 * population standard deviation. */
double standardize_values(const double *values, size_t stride, size_t count, double *output);

/* Whether no value is NaN or above `limit` in magnitude. */
bool are_all_bounded(const double *values, size_t count, double limit);

double dot_product(const double *a, const double *b, size_t count);

#endif
