/* The mean Euclidean distance from a row to the nearest centroid, which Pavan et al. 2019 use for
 * the elbow method. Noise is excluded. It decreases with k, so it cannot rank different k by
 * itself. */
#include "common/minmax.h"
#include "common/try.h"
#include "numeric/centroids.h"

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    Centroids centroids;
    double *weights, sum = 0;
    TRY(compute_centroids(host, points, labeling, &centroids));
    ALLOCATE(host, weights, points->distinct->rows);
    for (size_t row = 0; row < points->all->rows; row++)
        weights[points->distinct_of[row]] += labeling->labels[row] != IOLENS_NOISE;
    for (size_t row = 0; centroids.row_count && row < points->distinct->rows; row++) {
        double min_distance = INFINITY;
        for (size_t cluster = 0; cluster < labeling->clusters; cluster++)
            min_distance =
                min_real(compute_centroid_distance(points->distinct, row, &centroids, cluster),
                         min_distance);
        sum += weights[row] * min_distance;
    }
    if (centroids.row_count)
        labeling->score = sum / (double)centroids.row_count;
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .lower_is_better = true,
                                            .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "distortion",
    .version = "1.0",
    .summary = "Mean distance to the nearest centroid, for the elbow",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
