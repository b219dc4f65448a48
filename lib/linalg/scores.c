/* Principal component scores for a caller that is no plugin, and so has no host. */
#include "linalg/pca.h"

#include "common/minmax.h"
#include "common/try.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t ALIGNMENT = 64;

typedef struct {
    iolens_host host;  /* First, so that the services find the rest from it. */
    void **last_block; /* Each block starts with a pointer to the previous one. */
} SerialHost;

static void *allocate_block(iolens_host *host, size_t count, size_t item_size) {
    SerialHost *serial = (SerialHost *)host;
    size_t size;
    if (ckd_mul(&size, count, item_size) || size > SIZE_MAX / 2)
        return nullptr;
    void **block = aligned_alloc(ALIGNMENT, (ceil_div(size, ALIGNMENT) + 1) * ALIGNMENT);
    if (!block)
        return nullptr;
    *block = serial->last_block;
    serial->last_block = block;
    return memset((char *)block + ALIGNMENT, 0, size);
}

static void defer_release(iolens_host *, void *) {}

static iolens_status run_tasks(iolens_host *host, size_t count, iolens_task task, void *shared) {
    for (size_t i = 0; i < count; i++)
        TRY(task(host, shared, i));
    return IOLENS_OK;
}

static iolens_status discard_message(iolens_host *, iolens_status status, const char *, ...) {
    return status;
}

static bool is_cancelled(iolens_host *) {
    return false;
}

static iolens_status compute_scores(iolens_host *host, const double *points, ColumnMatrix matrix,
                                    size_t component_count, double *scores) {
    double **columns; /* Of the points, then of the scores. */
    ALLOCATE(host, columns, matrix.column_count + component_count);
    for (size_t i = 0; i < matrix.column_count + component_count; i++)
        ALLOCATE(host, columns[i], matrix.row_count);
    for (size_t row = 0; row < matrix.row_count; row++)
        for (size_t i = 0; i < matrix.column_count; i++)
            columns[i][row] = points[row * matrix.column_count + i];
    matrix.columns = (const double *const *)columns;
    PrincipalAxes axes;
    TRY(fit_principal_axes(host, matrix, component_count, &axes));
    TRY(project_onto_axes(host, matrix, &axes, columns + matrix.column_count));
    for (size_t row = 0; row < matrix.row_count; row++)
        for (size_t i = 0; i < component_count; i++)
            scores[row * component_count + i] = columns[matrix.column_count + i][row];
    return IOLENS_OK;
}

bool compute_principal_scores(const double *points, size_t row_count, size_t column_count,
                              size_t component_count, double *scores) {
    SerialHost serial = {{.size = sizeof(iolens_host),
                          .alloc = allocate_block,
                          .release = defer_release,
                          .parallel_for = run_tasks,
                          .fail = discard_message,
                          .cancelled = is_cancelled}};
    iolens_status status =
        compute_scores(&serial.host, points, (ColumnMatrix){nullptr, row_count, column_count},
                       component_count, scores);
    while (serial.last_block) {
        void **block = serial.last_block;
        serial.last_block = *block;
        free(block);
    }
    return status == IOLENS_OK;
}
