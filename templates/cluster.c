/* A clusterer for iolens. The template implements farthest-first traversal: each new center is the
 * row farthest from the existing centers, and every row is assigned to its nearest center. Put your
 * method in fit_clusters. iolens/plugin.h documents every field and the optional callbacks. */
#include <iolens/plugin.h>

#include <math.h>

/* A pipeline sets these, or sweeps them with a list or a range. The host adds `k`. */
static const iolens_option OPTIONS[] = {
    {"power", IOLENS_OPTION_REAL, "2", "1 for Manhattan distance, 2 for Euclidean", .min = 1,
     .max = 2},
};

static double compute_distance(const iolens_matrix *matrix, size_t a, size_t b, double power) {
    const double *values = matrix->values;
    double sum = 0;
    for (size_t i = 0; i < matrix->columns; i++)
        sum += pow(fabs(values[a * matrix->columns + i] - values[b * matrix->columns + i]), power);
    return sum;
}

/* Assigns each row a label from 0 to fit->k - 1, or IOLENS_NOISE. */
static iolens_status fit_clusters(iolens_host *host, const iolens_points *points, iolens_fit *fit) {
    const iolens_matrix *matrix = points->all;
    double power = host->real(host, "power");
    /* The host frees this when the function returns. */
    double *min_distances = host->alloc(host, matrix->rows, sizeof *min_distances);
    if (!min_distances)
        return IOLENS_NO_MEMORY;
    /* Use the host's random numbers, so that the pipeline's seed determines the result. */
    iolens_random random = host->random_stream(host, 0);
    size_t center = iolens_random_next(&random) % matrix->rows;
    for (size_t cluster = 0; cluster < fit->k; cluster++) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        size_t farthest = 0;
        for (size_t row = 0; row < matrix->rows; row++) {
            double distance = compute_distance(matrix, row, center, power);
            if (cluster == 0 || distance < min_distances[row]) {
                min_distances[row] = distance;
                fit->labels[row] = (int32_t)cluster;
            }
            if (min_distances[row] > min_distances[farthest])
                farthest = row;
        }
        center = farthest;
    }
    return IOLENS_OK;
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .fit = fit_clusters};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "my_method",
    .version = "0.1",
    .summary = "Farthest-first traversal",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
