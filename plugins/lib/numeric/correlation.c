#include "numeric/association.h"

#include "common/minmax.h"
#include "common/statistics.h"
#include "common/try.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ROWS_PER_TASK = 2048 };

/* Both passes iterate in row-major order, as the matrix is stored. */
typedef struct {
    const iolens_matrix *matrix;
    double *variable;
    double *means, *scales;  /* Scaling prevents underflow of the squares. */
    double *partial_results; /* Per task: two results per column. */
} CorrelationContext;

/* Sums offsets from the first row, so that the mean of a constant column is exact. */
static iolens_status sum_offsets(iolens_host *, void *shared, size_t task_index) {
    const CorrelationContext *context = shared;
    const double *values = context->matrix->values;
    size_t column_count = context->matrix->columns;
    size_t end_row = min_size((task_index + 1) * ROWS_PER_TASK, context->matrix->rows);
    double *sums = context->partial_results + 2 * task_index * column_count,
           *max_offsets = sums + column_count;
    for (size_t row = task_index * ROWS_PER_TASK; row < end_row; row++) {
        for (size_t i = 0; i < column_count; i++) {
            double offset = values[row * column_count + i] - values[i];
            sums[i] += offset;
            max_offsets[i] = max_real(max_offsets[i], fabs(offset));
        }
    }
    return IOLENS_OK;
}

static iolens_status sum_products(iolens_host *, void *shared, size_t task_index) {
    const CorrelationContext *context = shared;
    const double *values = context->matrix->values;
    size_t column_count = context->matrix->columns;
    size_t end_row = min_size((task_index + 1) * ROWS_PER_TASK, context->matrix->rows);
    double *sums_of_squares = context->partial_results + 2 * task_index * column_count,
           *sums_of_products = sums_of_squares + column_count;
    memset(sums_of_squares, 0, 2 * column_count * sizeof *sums_of_squares);
    for (size_t row = task_index * ROWS_PER_TASK; row < end_row; row++) {
        double variable = context->variable[row];
        for (size_t i = 0; i < column_count; i++) {
            double deviation =
                (values[row * column_count + i] - context->means[i]) * context->scales[i];
            sums_of_squares[i] += deviation * deviation;
            sums_of_products[i] += deviation * variable;
        }
    }
    return IOLENS_OK;
}

iolens_status compute_abs_correlations(iolens_host *host, const iolens_matrix *matrix,
                                       const double *variable, double *scores) {
    size_t column_count = matrix->columns, task_count = ceil_div(matrix->rows, ROWS_PER_TASK);
    CorrelationContext context = {.matrix = matrix, .means = scores};
    ALLOCATE(host, context.variable, matrix->rows);
    ALLOCATE(host, context.scales, column_count);
    ALLOCATE(host, context.partial_results, 2 * task_count * column_count);
    standardize_values(variable, 1, matrix->rows, context.variable);
    TRY(host->parallel_for(host, task_count, sum_offsets, &context));
    for (size_t i = 0; i < column_count; i++) {
        double sum = 0, max_offset = DBL_MIN;
        for (size_t task_index = 0; task_index < task_count; task_index++) {
            sum += context.partial_results[2 * task_index * column_count + i];
            max_offset = max_real(max_offset,
                                  context.partial_results[(2 * task_index + 1) * column_count + i]);
        }
        context.means[i] = matrix->values[i] + sum / (double)matrix->rows;
        context.scales[i] = 1 / max_offset;
    }
    TRY(host->parallel_for(host, task_count, sum_products, &context));
    for (size_t i = 0; i < column_count; i++) {
        double sum_of_squares = 0, sum_of_products = 0;
        for (size_t task_index = 0; task_index < task_count; task_index++) {
            sum_of_squares += context.partial_results[2 * task_index * column_count + i];
            sum_of_products += context.partial_results[(2 * task_index + 1) * column_count + i];
        }
        scores[i] =
            sum_of_squares > 0 ? min_real(1, fabs(sum_of_products) / sqrt(sum_of_squares)) : 0;
    }
    host->release(host, context.variable);
    host->release(host, context.scales);
    host->release(host, context.partial_results);
    return IOLENS_OK;
}
