#include "linalg/pca.h"

#include "common/minmax.h"
#include "common/statistics.h"
#include "common/try.h"
#include "linalg/eigen.h"
#include "linalg/gram.h"

#include <float.h>
#include <math.h>
#include <string.h>

constexpr size_t ROWS_PER_BLOCK = 256;
constexpr size_t ROWS_PER_TASK = 4096;
constexpr size_t SUM_COUNT = 8;
constexpr double SIGN_TOLERANCE = 1e-9;

typedef struct {
    ColumnMatrix matrix;
    const PrincipalAxes *axes;
    double *const *scores;
} PcaContext;

/* Relative to the first value, so that a constant column has an exact mean. */
static iolens_status compute_mean(iolens_host *, void *shared, size_t column) {
    const PcaContext *context = shared;
    const double *values = context->matrix.columns[column];
    size_t row_count = context->matrix.row_count, row = 0;
    double sums[SUM_COUNT] = {}, sum = 0;
    for (; row + SUM_COUNT <= row_count; row += SUM_COUNT)
        for (size_t i = 0; i < SUM_COUNT; i++)
            sums[i] += values[row + i] - values[0];
    for (; row < row_count; row++)
        sum += values[row] - values[0];
    for (size_t i = 0; i < SUM_COUNT; i++)
        sum += sums[i];
    context->axes->means[column] = values[0] + sum / (double)row_count;
    return IOLENS_OK;
}

/* `eigenvectors` gets `result->component_count` vectors of `order` values. */
static iolens_status decompose_gram(iolens_host *host, double *gram, size_t order, size_t row_count,
                                    PrincipalAxes *result, double *eigenvectors) {
    double degrees_of_freedom = (double)(row_count - 1);
    for (size_t i = 0; i < order; i++)
        result->total_variance += gram[i * order + i] / degrees_of_freedom;
    TRY(compute_top_eigenpairs(host, gram, order, result->component_count, result->variances,
                               eigenvectors));
    double min_variance = result->total_variance * (double)order * DBL_EPSILON;
    size_t count = 0;
    while (count < result->component_count &&
           (result->variances[count] /= degrees_of_freedom) > min_variance)
        count++;
    result->component_count = count;
    return IOLENS_OK;
}

static iolens_status fit_by_columns(iolens_host *host, ColumnMatrix matrix, PrincipalAxes *result) {
    double *gram;
    ALLOCATE(host, gram, matrix.column_count * matrix.column_count);
    TRY(compute_gram_matrix(host, matrix.columns, result->means, matrix.column_count,
                            matrix.row_count, gram));
    return decompose_gram(host, gram, matrix.column_count, matrix.row_count, result, result->axes);
}

/* With fewer rows than columns, the rows' Gram matrix is smaller and has the same eigenvalues. */
static iolens_status fit_by_rows(iolens_host *host, ColumnMatrix matrix, PrincipalAxes *result) {
    size_t row_count = matrix.row_count, column_count = matrix.column_count;
    double *centred, *gram, *eigenvectors;
    const double **rows;
    ALLOCATE(host, centred, row_count * column_count);
    ALLOCATE(host, rows, row_count);
    ALLOCATE(host, gram, row_count * row_count);
    ALLOCATE(host, eigenvectors, result->component_count * row_count);
    for (size_t row = 0; row < row_count; row++) {
        rows[row] = centred + row * column_count;
        for (size_t i = 0; i < column_count; i++)
            centred[row * column_count + i] = matrix.columns[i][row] - result->means[i];
    }
    TRY(compute_gram_matrix(host, rows, nullptr, row_count, column_count, gram));
    TRY(decompose_gram(host, gram, row_count, row_count, result, eigenvectors));
    for (size_t component = 0; component < result->component_count; component++) {
        double *axis = result->axes + component * column_count;
        for (size_t row = 0; row < row_count; row++)
            for (size_t i = 0; i < column_count; i++)
                axis[i] += eigenvectors[component * row_count + row] * rows[row][i];
        double length = sqrt(dot_product(axis, axis, column_count));
        for (size_t i = 0; i < column_count; i++)
            axis[i] /= length;
    }
    return IOLENS_OK;
}

/* Of magnitudes that differ only by rounding, the first decides. */
static void normalize_sign(double *axis, size_t length) {
    double largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = fabs(axis[i]) > fabs(largest) + SIGN_TOLERANCE ? axis[i] : largest;
    for (size_t i = 0; largest < 0 && i < length; i++)
        axis[i] = -axis[i];
}

iolens_status fit_principal_axes(iolens_host *host, ColumnMatrix matrix, size_t max_component_count,
                                 PrincipalAxes *result) {
    size_t max_rank = min_size(matrix.column_count, max_size(matrix.row_count, 1) - 1);
    *result = (PrincipalAxes){.component_count = min_size(max_component_count, max_rank)};
    if (result->component_count == 0)
        return IOLENS_OK;
    ALLOCATE(host, result->means, matrix.column_count);
    ALLOCATE(host, result->axes, result->component_count * matrix.column_count);
    ALLOCATE(host, result->variances, result->component_count);
    TRY(host->parallel_for(host, matrix.column_count, compute_mean,
                           &(PcaContext){matrix, .axes = result}));
    TRY((matrix.row_count < matrix.column_count ? fit_by_rows : fit_by_columns)(host, matrix,
                                                                                result));
    for (size_t i = 0; i < result->component_count; i++)
        normalize_sign(result->axes + i * matrix.column_count, matrix.column_count);
    return IOLENS_OK;
}

VECTORIZED static void project_block(const PcaContext *context, size_t first_row,
                                     size_t row_count) {
    size_t column_count = context->matrix.column_count;
    for (size_t i = 0; i < context->axes->component_count; i++)
        memset(context->scores[i] + first_row, 0, row_count * sizeof(double));
    for (size_t column = 0; column < column_count; column++) {
        const double *values = context->matrix.columns[column] + first_row;
        double mean = context->axes->means[column];
        for (size_t i = 0; i < context->axes->component_count; i++) {
            double *scores = context->scores[i] + first_row;
            double weight = context->axes->axes[i * column_count + column];
            for (size_t row = 0; row < row_count; row++)
                scores[row] += (values[row] - mean) * weight;
        }
    }
}

static iolens_status project_rows(iolens_host *, void *shared, size_t task) {
    const PcaContext *context = shared;
    size_t end = min_size((task + 1) * ROWS_PER_TASK, context->matrix.row_count);
    for (size_t row = task * ROWS_PER_TASK; row < end; row += ROWS_PER_BLOCK)
        project_block(context, row, min_size(ROWS_PER_BLOCK, end - row));
    return IOLENS_OK;
}

iolens_status project_onto_axes(iolens_host *host, ColumnMatrix matrix, const PrincipalAxes *axes,
                                double *const *scores) {
    if (axes->component_count == 0)
        return IOLENS_OK;
    return host->parallel_for(host, ceil_div(matrix.row_count, ROWS_PER_TASK), project_rows,
                              &(PcaContext){matrix, axes, scores});
}
