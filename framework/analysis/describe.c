/* What distinguishes each cluster: its dominant features, a name, and a typical row. */
#include "analysis/profile.h"

#include "base/string_utils.h"
#include "common/minmax.h"

#include <math.h>
#include <stdlib.h>

constexpr int MIN_DOMINANCE_RATIO = 2;
constexpr int FEATURES_PER_NAME = 2;
constexpr double MIN_EFFECT = 0.33; /* By convention, "medium" for Cliff's delta. */
constexpr size_t MAX_TYPICAL_CANDIDATES = 1000;

static void find_dominant_cluster(Arena *arena, const RunProfile *profile, size_t column) {
    ClusterProfile *highest = nullptr;
    double highest_mean = -INFINITY, second_mean = -INFINITY;
    for (size_t i = 0; i < profile->run->cluster_count; i++) {
        double mean = profile->clusters[i].statistics[column].mean;
        if (mean > highest_mean) {
            second_mean = highest_mean;
            highest_mean = mean;
            highest = &profile->clusters[i];
        } else if (mean > second_mean) {
            second_mean = mean;
        }
    }
    if (!highest || isinf(second_mean) || highest_mean <= 0 ||
        highest_mean <= MIN_DOMINANCE_RATIO * second_mean)
        return;
    highest->statistics[column].dominance_ratio =
        second_mean > 0 ? highest_mean / second_mean : INFINITY;
    PUSH(arena, highest->dominant, column);
}

/* For each of the profile's columns: whether the run was fitted on it. */
static const bool *find_selected_columns(Arena *arena, const RunProfile *profile) {
    const FeatureSelection *selection = profile->run->sweep->selection;
    bool *is_selected = NEW(arena, bool, profile->columns.count);
    for (size_t i = 0; i < profile->columns.count; i++)
        for (size_t j = 0; j < selection->feature_count; j++)
            is_selected[i] |= selection->ranked_features[j].column == profile->columns.items[i];
    return is_selected;
}

typedef struct {
    const Statistics *statistics;
    const bool *is_selected;
} FeatureSortContext;

/* The features that were clustered on come first; then the highest dominance ratio. */
static int compare_dominant_features(const void *a, const void *b, void *shared) {
    const FeatureSortContext *context = shared;
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    double left_ratio = context->statistics[left].dominance_ratio;
    double right_ratio = context->statistics[right].dominance_ratio;
    if (context->is_selected[left] != context->is_selected[right])
        return context->is_selected[left] ? -1 : 1;
    if (left_ratio != right_ratio)
        return left_ratio > right_ratio ? -1 : 1;
    return (left > right) - (left < right);
}

static const char *format_name(Arena *arena, ColumnList columns, const ClusterProfile *cluster) {
    StringList features = {};
    for (size_t i = 0; i < min_size(cluster->dominant.count, FEATURES_PER_NAME); i++)
        PUSH(arena, features, columns.items[cluster->dominant.items[i]]->name);
    if (features.count)
        return arena_format(arena, "high %s", string_join(arena, features, " and "));
    return cluster->label == IOLENS_NOISE ? "noise" : "no dominant feature";
}

void name_clusters(Arena *arena, const RunProfile *profile) {
    const bool *is_selected = find_selected_columns(arena, profile);
    for (size_t i = 0; i < profile->columns.count; i++)
        find_dominant_cluster(arena, profile, i);
    for (size_t i = 0; i < profile->cluster_count; i++) {
        ClusterProfile *cluster = &profile->clusters[i];
        if (cluster->dominant.count)
            qsort_r(cluster->dominant.items, cluster->dominant.count, sizeof(size_t),
                    compare_dominant_features,
                    &(FeatureSortContext){cluster->statistics, is_selected});
        cluster->name = format_name(arena, profile->columns, cluster);
    }
}

static int compare_effects(const void *a, const void *b, void *statistics) {
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    double difference = fabs(((const Statistics *)statistics)[right].effect) -
                        fabs(((const Statistics *)statistics)[left].effect);
    return difference != 0 ? (difference > 0 ? 1 : -1) : left < right ? -1 : 1;
}

/* Only features that were clustered on: the others often repeat them under other names. */
static void find_distinguishing_features(Arena *arena, const RunProfile *profile,
                                         const bool *is_selected, ClusterProfile *cluster) {
    for (size_t i = 0; i < profile->columns.count; i++)
        if (is_selected[i] && fabs(cluster->statistics[i].effect) >= MIN_EFFECT)
            PUSH(arena, cluster->distinguishing, i);
    if (cluster->distinguishing.count)
        qsort_r(cluster->distinguishing.items, cluster->distinguishing.count, sizeof(size_t),
                compare_effects, cluster->statistics);
}

/* Among evenly spaced candidates, the nearest to their mean in the features clustered on. */
static uint32_t find_typical_row(const ClusterProfile *cluster, const Projection *projection) {
    size_t dimensions = projection->model->features.count;
    size_t step = cluster->row_count / MAX_TYPICAL_CANDIDATES + 1;
    Arena arena = {};
    double *mean = NEW(&arena, double, dimensions), *point = NEW(&arena, double, dimensions);
    double min_square = INFINITY;
    uint32_t typical_row = cluster->rows[0];
    for (size_t index = 0, count = 1; index < cluster->row_count; index += step, count++) {
        project_row(projection, cluster->rows[index], point);
        for (size_t i = 0; i < dimensions; i++)
            mean[i] += (point[i] - mean[i]) / (double)count;
    }
    for (size_t index = 0; index < cluster->row_count; index += step) {
        double square = 0;
        project_row(projection, cluster->rows[index], point);
        for (size_t i = 0; i < dimensions; i++)
            square += (point[i] - mean[i]) * (point[i] - mean[i]);
        typical_row = square < min_square ? cluster->rows[index] : typical_row;
        min_square = fmin(min_square, square);
    }
    arena_free(&arena);
    return typical_row;
}

void describe_best_clusters(Arena *arena, const Table *table, const Model *model,
                            const RunProfile *profile) {
    const RowSubset *subset = run_get_subset(profile->run);
    Arena scratch = {};
    size_t *counts = NEW(&scratch, size_t, profile->cluster_count);
    for (size_t i = 0; i < profile->cluster_count; i++)
        profile->clusters[i].rows = NEW(arena, uint32_t, profile->clusters[i].row_count);
    for (size_t row = 0; row < subset->row_count; row++) {
        ClusterProfile *cluster = get_row_cluster(profile, row);
        cluster->rows[counts[cluster - profile->clusters]++] = subset->table_rows[row];
    }
    Projection projection = create_projection(&scratch, model, table);
    const bool *is_selected = find_selected_columns(&scratch, profile);
    for (size_t i = 0; i < profile->cluster_count; i++) {
        ClusterProfile *cluster = &profile->clusters[i];
        find_distinguishing_features(arena, profile, is_selected, cluster);
        cluster->typical_row = find_typical_row(cluster, &projection);
        cluster->is_set_aside =
            cluster->label != IOLENS_NOISE && cluster->label == model->set_aside_cluster;
        if (cluster->is_set_aside)
            cluster->name = subset->variant->traits.set_aside_name;
    }
    arena_free(&scratch);
}
