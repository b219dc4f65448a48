/* Arithmetic between a dense or sparse matrix row and a dense point. */
#ifndef IOLENS_NUMERIC_ROWS_H
#define IOLENS_NUMERIC_ROWS_H

#include <iolens/plugin.h>

static inline double compute_squared_norm(const double *point, size_t dimension_count) {
    double sum = 0;
    for (size_t i = 0; i < dimension_count; i++)
        sum += point[i] * point[i];
    return sum;
}

static inline double compute_squared_distance(const double *a, const double *b,
                                              size_t dimension_count) {
    double sum = 0;
    for (size_t i = 0; i < dimension_count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

/* For a sparse row, the stored entries are compared directly. The other dimensions contribute
 * point_squared_norm minus the part in the stored columns, which is exactly 0 if those include all
 * nonzero coordinates of `point`. */
static inline double compute_row_squared_distance(const iolens_matrix *matrix, size_t row,
                                                  const double *point, double point_squared_norm) {
    if (matrix->values)
        return compute_squared_distance(matrix->values + row * matrix->columns, point,
                                        matrix->columns);
    double sum = 0, covered_squared_norm = 0;
    for (size_t entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1]; entry++) {
        double value = point[matrix->cell_columns[entry]];
        sum += (matrix->cell_values[entry] - value) * (matrix->cell_values[entry] - value);
        covered_squared_norm += value * value;
    }
    return sum + (point_squared_norm > covered_squared_norm
                      ? point_squared_norm - covered_squared_norm
                      : 0);
}

/* sum += weight x row */
static inline void add_scaled_row(const iolens_matrix *matrix, size_t row, double weight,
                                  double *restrict sum) {
    if (matrix->values)
        for (size_t i = 0; i < matrix->columns; i++)
            sum[i] += weight * matrix->values[row * matrix->columns + i];
    else
        for (size_t entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1]; entry++)
            sum[matrix->cell_columns[entry]] += weight * matrix->cell_values[entry];
}

#endif
