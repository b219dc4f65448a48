/* The Dunn index (1974): the minimum distance between rows of different clusters, divided by the
 * maximum distance within a cluster. Noise is excluded. Undefined with fewer than two clusters, or
 * if every cluster has diameter 0. It takes O(rows^2) time, on all threads. */
#include <iolens/plugin.h>

#include <math.h>

/* Squared distances. */
typedef struct {
    double min_between, max_within;
} DistanceExtremes;

typedef struct {
    const iolens_matrix *matrix;
    const int32_t *labels;
    /* Each task writes one element, so task order does not matter. */
    DistanceExtremes *extremes_by_row;
} DunnContext;

static iolens_status compute_row_extremes(iolens_host *, void *shared, size_t row) {
    const DunnContext *context = shared;
    const double *values = context->matrix->values;
    size_t column_count = context->matrix->columns;
    DistanceExtremes extremes = {INFINITY, 0};
    for (size_t other = 0; other < row && context->labels[row] != IOLENS_NOISE; other++) {
        double squared_distance = 0;
        for (size_t i = 0; i < column_count; i++) {
            double difference = values[row * column_count + i] - values[other * column_count + i];
            squared_distance += difference * difference;
        }
        if (context->labels[other] == context->labels[row])
            extremes.max_within = fmax(extremes.max_within, squared_distance);
        else if (context->labels[other] != IOLENS_NOISE)
            extremes.min_between = fmin(extremes.min_between, squared_distance);
    }
    context->extremes_by_row[row] = extremes;
    return IOLENS_OK;
}

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    if (labeling->clusters < 2)
        return IOLENS_OK;
    size_t row_count = points->all->rows;
    DunnContext context = {points->all, labeling->labels,
                           host->alloc(host, row_count, sizeof(DistanceExtremes))};
    if (!context.extremes_by_row)
        return IOLENS_NO_MEMORY;
    iolens_status status = host->parallel_for(host, row_count, compute_row_extremes, &context);
    if (status != IOLENS_OK)
        return status;
    DistanceExtremes overall = {INFINITY, 0};
    for (size_t row = 0; row < row_count; row++)
        overall =
            (DistanceExtremes){fmin(overall.min_between, context.extremes_by_row[row].min_between),
                               fmax(overall.max_within, context.extremes_by_row[row].max_within)};
    if (overall.max_within > 0)
        labeling->score = sqrt(overall.min_between) / sqrt(overall.max_within);
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "dunn",
    .version = "1.0",
    .summary = "Dunn index: the narrowest gap over the widest cluster",
    .vtable = &VTABLE,
};
