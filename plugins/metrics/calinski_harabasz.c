/* The variance ratio of Caliński and Harabasz (1974): between-cluster over within-cluster
 * dispersion, each divided by its degrees of freedom. Noise is excluded. Undefined with fewer than
 * two clusters, or if the within-cluster dispersion is 0. */
#include "common/try.h"
#include "numeric/centroids.h"

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    size_t cluster_count = labeling->clusters, dimension_count = points->all->columns;
    Centroids centroids;
    double *mean, between_dispersion = 0, within_dispersion = 0;
    TRY(compute_centroids(host, points, labeling, &centroids));
    ALLOCATE(host, mean, dimension_count);
    for (size_t i = 0; i < cluster_count * dimension_count; i++)
        mean[i % dimension_count] += centroids.centers[i] * centroids.sizes[i / dimension_count] /
                                     (double)centroids.row_count;
    for (size_t c = 0; c < cluster_count; c++)
        between_dispersion +=
            centroids.sizes[c] * compute_squared_distance(centroids.centers + c * dimension_count,
                                                          mean, dimension_count);
    for (size_t row = 0; row < points->all->rows; row++)
        if (labeling->labels[row] != IOLENS_NOISE)
            within_dispersion += pow(compute_centroid_distance(points->all, row, &centroids,
                                                               (size_t)labeling->labels[row]),
                                     2);
    if (cluster_count >= 2 && within_dispersion > 0)
        labeling->score = between_dispersion / (double)(cluster_count - 1) /
                          (within_dispersion / (double)(centroids.row_count - cluster_count));
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "calinski_harabasz",
    .version = "1.0",
    .summary = "Scatter between clusters over scatter within them",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
