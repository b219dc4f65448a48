/* The Davies-Bouldin index (1979): the mean, over clusters, of the maximum ratio of two clusters'
 * summed scatter to the distance between their centroids. Noise is excluded, and so, as in
 * scikit-learn, are pairs with equal centroids. Undefined with fewer than two clusters, or if all
 * clusters are singletons. */
#include "common/minmax.h"
#include "common/try.h"
#include "numeric/centroids.h"

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    size_t cluster_count = labeling->clusters, dimension_count = points->all->columns;
    Centroids centroids;
    TRY(compute_centroids(host, points, labeling, &centroids));
    if (cluster_count < 2 || cluster_count >= centroids.row_count)
        return IOLENS_OK;
    double *distance_sums, sum = 0;
    ALLOCATE(host, distance_sums, cluster_count);
    for (size_t row = 0; row < points->all->rows; row++)
        if (labeling->labels[row] != IOLENS_NOISE)
            distance_sums[labeling->labels[row]] += compute_centroid_distance(
                points->all, row, &centroids, (size_t)labeling->labels[row]);
    for (size_t a = 0; a < cluster_count; a++) {
        double max_ratio = 0;
        for (size_t b = 0; b < cluster_count; b++) {
            double scatter_sum =
                distance_sums[a] / centroids.sizes[a] + distance_sums[b] / centroids.sizes[b];
            double distance = sqrt(compute_squared_distance(centroids.centers + a * dimension_count,
                                                            centroids.centers + b * dimension_count,
                                                            dimension_count));
            max_ratio = distance > 0 ? max_real(max_ratio, scatter_sum / distance) : max_ratio;
        }
        sum += max_ratio;
    }
    labeling->score = sum / (double)cluster_count;
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .lower_is_better = true,
                                            .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "davies_bouldin",
    .version = "1.0",
    .summary = "Davies-Bouldin index: from 0, without an upper bound",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
