#include "common/statistics.h"

#include "common/minmax.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

SummaryStats compute_summary_stats(const double *values, size_t stride, size_t count) {
    SummaryStats summary = {0, INFINITY, -INFINITY, 0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i * stride];
        if (isnan(value))
            continue;
        summary.count++;
        summary.min = min_real(summary.min, value);
        summary.max = max_real(summary.max, value);
        sum += value;
    }
    if (summary.count == 0)
        return (SummaryStats){0, NAN, NAN, NAN};
    summary.mean = min_real(max_real(sum / (double)summary.count, summary.min), summary.max);
    return summary;
}

bool is_equal_within_rounding(double a, double b) {
    constexpr double RELATIVE_TOLERANCE = 16 * DBL_EPSILON;
    double magnitude = max_real(fabs(a), fabs(b));
    if (a == trunc(a) && b == trunc(b) && (magnitude <= 0x1p53 || isinf(magnitude)))
        return a == b;
    return fabs(a - b) / magnitude <= RELATIVE_TOLERANCE;
}

double standardize_values(const double *values, size_t stride, size_t count, double *output) {
    SummaryStats summary = compute_summary_stats(values, stride, count);
    if (is_constant(summary)) {
        memset(output, 0, count * sizeof *output);
        return 0;
    }
    /* Dividing by the range first prevents overflow and underflow of the squares. */
    double range = summary.max - summary.min;
    for (size_t i = 0; i < count; i++)
        output[i] = isnan(values[i * stride]) ? 0 : (values[i * stride] - summary.mean) / range;
    double length = sqrt(dot_product(output, output, count));
    if (length == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        output[i] /= length;
    return range * length / sqrt((double)summary.count);
}

bool are_all_bounded(const double *values, size_t count, double limit) {
    /* Compares bit patterns, which vectorizes: they order as magnitudes do, with NaN last. */
    uint64_t limit_bits, differences = 0;
    memcpy(&limit_bits, &limit, sizeof limit);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        differences |= limit_bits - (bits & INT64_MAX);
    }
    return differences <= INT64_MAX;
}

double dot_product(const double *a, const double *b, size_t count) {
    enum { LANE_COUNT = 8 };
    double sums[LANE_COUNT] = {};
    size_t i = 0;
    for (; i + LANE_COUNT <= count; i += LANE_COUNT)
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    double sum = 0;
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        sum += sums[lane];
    return sum;
}
