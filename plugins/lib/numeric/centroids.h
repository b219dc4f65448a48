/* Centroids of the clusters in a labeling. */
#ifndef IOLENS_NUMERIC_CENTROIDS_H
#define IOLENS_NUMERIC_CENTROIDS_H

#include "numeric/rows.h"

#include <math.h>

typedef struct {
    size_t row_count;      /* Rows that are not noise. */
    double *centers;       /* The center of identical points is exactly their value. */
    double *squared_norms; /* Of the centers. */
    double *sizes;         /* Rows per cluster. */
} Centroids;

iolens_status compute_centroids(iolens_host *host, const iolens_points *points,
                                const iolens_labeling *labeling, Centroids *centroids);

static inline double compute_centroid_distance(const iolens_matrix *matrix, size_t row,
                                               const Centroids *centroids, size_t cluster) {
    return sqrt(compute_row_squared_distance(matrix, row,
                                             centroids->centers + cluster * matrix->columns,
                                             centroids->squared_norms[cluster]));
}

#endif
