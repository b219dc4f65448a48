/* Principal component analysis. The results do not depend on the thread count. */
#ifndef IOLENS_LINALG_PCA_H
#define IOLENS_LINALG_PCA_H

#include <iolens/plugin.h>

typedef struct {
    const double *const *columns; /* Finite. */
    size_t row_count, column_count;
} ColumnMatrix;

typedef struct {
    size_t component_count;
    double *means; /* One for each column. */
    /* For each component: a unit vector with one value for each column. The value of largest
     * magnitude is positive. */
    double *axes;
    double *variances; /* Descending; divided by row_count - 1. */
    double total_variance;
} PrincipalAxes;

/* Finds up to `max_component_count` components, omitting those whose variance is rounding error.
 * The arrays come from host->alloc. */
iolens_status fit_principal_axes(iolens_host *host, ColumnMatrix matrix, size_t max_component_count,
                                 PrincipalAxes *result);

/* Sets scores[component][row]. Reads `component_count`, `means` and `axes`. */
iolens_status project_onto_axes(iolens_host *host, ColumnMatrix matrix, const PrincipalAxes *axes,
                                double *const *scores);

/* Both of the above, on the calling thread. `points` and `scores` hold row after row. Components
 * that the data lacks are 0. False if memory runs out or LAPACK is unavailable. */
bool compute_principal_scores(const double *points, size_t row_count, size_t column_count,
                              size_t component_count, double *scores);

#endif
