#include "numeric/centroids.h"

#include "common/try.h"

iolens_status compute_centroids(iolens_host *host, const iolens_points *points,
                                const iolens_labeling *labeling, Centroids *centroids) {
    const uint32_t MULTIPLE_ROWS = UINT32_MAX;
    size_t dimension_count = points->all->columns;
    uint32_t *unique_rows; /* Per cluster: its only distinct row, or MULTIPLE_ROWS. */
    *centroids = (Centroids){};
    ALLOCATE(host, unique_rows, labeling->clusters);
    ALLOCATE(host, centroids->centers, labeling->clusters * dimension_count);
    ALLOCATE(host, centroids->squared_norms, labeling->clusters);
    ALLOCATE(host, centroids->sizes, labeling->clusters);
    for (size_t row = 0; row < points->all->rows; row++) {
        if (labeling->labels[row] == IOLENS_NOISE)
            continue;
        size_t cluster = (size_t)labeling->labels[row];
        bool all_identical =
            centroids->sizes[cluster]++ == 0 || unique_rows[cluster] == points->distinct_of[row];
        unique_rows[cluster] = all_identical ? points->distinct_of[row] : MULTIPLE_ROWS;
        add_scaled_row(points->all, row, 1, centroids->centers + cluster * dimension_count);
        centroids->row_count++;
    }
    for (size_t cluster = 0; cluster < labeling->clusters; cluster++) {
        double *center = centroids->centers + cluster * dimension_count;
        for (size_t i = 0; i < dimension_count; i++)
            center[i] =
                unique_rows[cluster] == MULTIPLE_ROWS ? center[i] / centroids->sizes[cluster] : 0;
        if (unique_rows[cluster] != MULTIPLE_ROWS)
            add_scaled_row(points->distinct, unique_rows[cluster], 1, center);
        centroids->squared_norms[cluster] = compute_squared_norm(center, dimension_count);
    }
    return IOLENS_OK;
}
