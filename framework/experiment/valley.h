/* Tests for a density valley between two clusters, on held-out rows. */
#ifndef IOLENS_EXPERIMENT_VALLEY_H
#define IOLENS_EXPERIMENT_VALLEY_H

#include "base/arena.h"

typedef struct {
    double *values;  /* Row-major. */
    int32_t *labels; /* One per row; negative for noise. */
    size_t row_count, column_count;
} LabeledPoints;

static inline double *get_point(const LabeledPoints *points, size_t row) {
    return points->values + row * points->column_count;
}

static inline double compute_squared_distance(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

/* Returns whether most random splits of the rows into a training half and a test half show a
 * significant valley. The rows of each cluster must be consecutive and in random order. */
bool has_density_valley(const LabeledPoints *points, int32_t first_label, int32_t second_label);

#endif
