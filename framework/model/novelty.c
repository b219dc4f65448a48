/* Each cluster's limits are derived from its own exemplars. The distance limit detects a row in an
 * empty region. The feature bounds detect a row that differs in one feature, which the distance
 * limit misses when the cluster is wide in another. */
#include "model/novelty.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/statistics.h"
#include "model/nearest.h"

#include <string.h>

enum {
    MIN_EXEMPLARS_FOR_SPREAD = 10,
    MAX_PROBE_COUNT = 500,
    NEIGHBOR_PERCENTILE = 90,
    TRIMMED_PERCENT = 5
};
constexpr double NEIGHBOR_DISTANCE_FACTOR = 3;
constexpr double RANGE_MARGIN_FACTOR = 0.5;
constexpr double MIN_SHIFT_STANDARD_ERRORS = 3;

typedef struct {
    double max_distance;                 /* From the nearest exemplar. */
    double tolerance;                    /* A row this close to an exemplar is never novel. */
    double *lower_bounds, *upper_bounds; /* For each feature. NULL if there are none. */
} ClusterLimits;

typedef struct {
    double *values;
    size_t count, dimension_count;
} PointSet;

static PointSet collect_exemplars(Arena *arena, const Model *model, int32_t label) {
    PointSet points = {.dimension_count = model->features.count};
    size_t capacity = 0;
    for (size_t row = 0; row < model->exemplar_count; row++)
        capacity += model->exemplar_labels[row] == label;
    points.values = NEW(arena, double, capacity *points.dimension_count);
    for (size_t row = 0; row < model->exemplar_count; row++)
        if (model->exemplar_labels[row] == label)
            memcpy(points.values + points.count++ * points.dimension_count,
                   model->exemplars + row * points.dimension_count,
                   points.dimension_count * sizeof(double));
    return points;
}

/* The NEIGHBOR_PERCENTILE of the nearest-neighbor distances, or 0 for a single point. */
static double compute_neighbor_distance(Arena *arena, PointSet points) {
    if (points.count < 2)
        return 0;
    NearestTree tree =
        build_nearest_tree(arena, points.values, points.count, points.dimension_count);
    SortItem *distances = NEW(arena, SortItem, 2 * (size_t)MAX_PROBE_COUNT);
    size_t probe_count = 0;
    for (size_t row = 0; row < points.count; row += ceil_div(points.count, MAX_PROBE_COUNT))
        distances[probe_count++].key = encode_sort_key(
            find_nearest_point(&tree, points.values + row * points.dimension_count, row).distance);
    sort_items(distances, probe_count);
    return decode_sort_key(distances[(probe_count - 1) * NEIGHBOR_PERCENTILE / 100].key);
}

static double compute_feature_mean(PointSet points, size_t feature) {
    return compute_summary_stats(points.values + feature, points.dimension_count, points.count)
        .mean;
}

static double compute_feature_variance(PointSet points, size_t feature) {
    double mean = compute_feature_mean(points, feature), sum = 0;
    for (size_t row = 0; row < points.count; row++)
        sum += pow(points.values[row * points.dimension_count + feature] - mean, 2);
    return sum / (double)points.count;
}

/* The root mean square distance from the centroid. */
static double compute_rms_radius(PointSet points) {
    double sum = 0;
    for (size_t i = 0; i < points.dimension_count; i++)
        sum += compute_feature_variance(points, i);
    return sqrt(sum);
}

/* The smallest difference that counts in the cluster of these exemplars. NaN if it is unknown. */
static double compute_tolerance(const Model *model, PointSet points) {
    if (isnan(model->min_spread) || points.count == 0)
        return NAN;
    if (model->min_spread > 0)
        return model->min_spread;
    return points.count >= MIN_EXEMPLARS_FOR_SPREAD ? compute_rms_radius(points) : NAN;
}

/* The range of each feature omits TRIMMED_PERCENT of the points at each end, so that a few outliers
 * do not widen the bounds. */
static void set_feature_bounds(Arena *arena, PointSet points, ClusterLimits *limits) {
    limits->lower_bounds = NEW(arena, double, points.dimension_count);
    limits->upper_bounds = NEW(arena, double, points.dimension_count);
    SortItem *values = NEW(arena, SortItem, 2 * points.count);
    size_t trimmed_count = points.count * TRIMMED_PERCENT / 100;
    for (size_t i = 0; i < points.dimension_count; i++) {
        for (size_t row = 0; row < points.count; row++)
            values[row].key = encode_sort_key(points.values[row * points.dimension_count + i]);
        sort_items(values, points.count);
        double lower = decode_sort_key(values[trimmed_count].key);
        double upper = decode_sort_key(values[points.count - 1 - trimmed_count].key);
        double margin = max_real(limits->tolerance, RANGE_MARGIN_FACTOR * (upper - lower));
        limits->lower_bounds[i] = lower - margin;
        limits->upper_bounds[i] = upper + margin;
    }
}

static ClusterLimits compute_cluster_limits(Arena *arena, const Model *model, int32_t label) {
    PointSet points = collect_exemplars(arena, model, label);
    double tolerance = compute_tolerance(model, points);
    if (isnan(tolerance))
        return (ClusterLimits){model->novelty_threshold};
    ClusterLimits limits = {
        max_real(tolerance, NEIGHBOR_DISTANCE_FACTOR * compute_neighbor_distance(arena, points)),
        tolerance};
    set_feature_bounds(arena, points, &limits);
    return limits;
}

/* The result is indexed by label + 1. Noise has no spread of its own, so it gets the largest
 * distance limit of any cluster with feature bounds, or else the model's threshold. */
static const ClusterLimits *compute_model_limits(Arena *arena, const Model *model) {
    ClusterLimits *limits = NEW(arena, ClusterLimits, model->clusters.count + 1);
    double max_distance = 0;
    for (size_t i = 1; i <= model->clusters.count; i++) {
        limits[i] = compute_cluster_limits(arena, model, (int32_t)i - 1);
        if (limits[i].lower_bounds)
            max_distance = max_real(max_distance, limits[i].max_distance);
    }
    limits[0].max_distance = max_distance > 0 ? max_distance : model->novelty_threshold;
    return limits;
}

static bool is_outside_bounds(const ClusterLimits *limits, const Projection *projection, size_t row,
                              double *point) {
    if (!limits->lower_bounds)
        return false;
    project_row(projection, row, point);
    for (size_t i = 0; i < projection->model->features.count; i++)
        if (point[i] < limits->lower_bounds[i] || point[i] > limits->upper_bounds[i])
            return true;
    return false;
}

void find_novel_rows(const Model *model, const Table *table, const uint32_t *rows, size_t count,
                     const int32_t *labels, const double *distances, bool *is_novel) {
    Arena arena = {};
    const ClusterLimits *model_limits = compute_model_limits(&arena, model);
    Projection projection = create_projection(&arena, model, table);
    double *point = NEW(&arena, double, model->features.count);
    for (size_t i = 0; i < count; i++) {
        const ClusterLimits *limits = &model_limits[labels[i] + 1];
        /* A row that is set aside has distance 0: it is novel only if its cluster was empty. */
        bool is_cluster_empty = labels[i] != IOLENS_NOISE && !model->clusters.items[labels[i]].jobs;
        is_novel[i] = is_cluster_empty || distances[i] > limits->max_distance ||
                      (distances[i] > limits->tolerance &&
                       is_outside_bounds(limits, &projection, rows[i], point));
    }
    arena_free(&arena);
}

/* `sums` has each feature's sum over `row_count` new rows of the cluster. A shift must exceed both
 * the cluster's tolerance and the sampling error. */
static const char *describe_cluster_shift(Arena *arena, const Model *model, int32_t label,
                                          const double *sums, size_t row_count) {
    Arena scratch = {};
    PointSet points = collect_exemplars(&scratch, model, label);
    double tolerance = compute_tolerance(model, points);
    const char *description = nullptr;
    for (size_t i = 0; !isnan(tolerance) && i < points.dimension_count; i++) {
        double shift = sums[i] / (double)row_count - compute_feature_mean(points, i);
        double standard_error = sqrt(compute_feature_variance(points, i) *
                                     (1 / (double)row_count + 1 / (double)points.count));
        if (fabs(shift) > max_real(tolerance, MIN_SHIFT_STANDARD_ERRORS * standard_error))
            description = arena_format(arena, "%s%s%s %s", description ? description : "",
                                       description ? ", " : "", shift > 0 ? "higher" : "lower",
                                       model->features.items[i].name);
    }
    arena_free(&scratch);
    return description;
}

const char **describe_feature_shifts(Arena *arena, const Model *model, LabeledRows rows,
                                     const bool *is_novel) {
    Arena scratch = {};
    size_t dimension_count = model->features.count;
    Projection projection = create_projection(&scratch, model, rows.table);
    double *point = NEW(&scratch, double, dimension_count);
    double *sums = NEW(&scratch, double, rows.cluster_count *dimension_count);
    size_t *row_counts = NEW(&scratch, size_t, rows.cluster_count);
    for (size_t i = 0; i < rows.count; i++) {
        int32_t label = rows.labels[i];
        if (is_novel[i] || label == IOLENS_NOISE || label == model->set_aside_cluster)
            continue;
        project_row(&projection, rows.rows[i], point);
        for (size_t feature = 0; feature < dimension_count; feature++)
            sums[(size_t)label * dimension_count + feature] += point[feature];
        row_counts[label]++;
    }
    const char **descriptions = NEW(arena, const char *, rows.cluster_count);
    for (size_t i = 0; i < rows.cluster_count; i++)
        if (row_counts[i])
            descriptions[i] = describe_cluster_shift(arena, model, (int32_t)i,
                                                     sums + i * dimension_count, row_counts[i]);
    arena_free(&scratch);
    return descriptions;
}
