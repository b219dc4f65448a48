#include "experiment/weighted_classes.h"

#include "common/minmax.h"
#include "common/sort.h"

#include <math.h>

constexpr double MIN_HEAVY_WEIGHT_RATIO = 10; /* A heavy row's weight over the mean weight. */
constexpr size_t MAX_HEAVY_ROW_COUNT = 1000;
constexpr double MIN_CLASS_WEIGHT_SHARE = 0.1;
constexpr double MAX_CLASS_ROW_SHARE = 0.1;
constexpr double MAX_SINGLETON_WEIGHT_SHARE = 0.01;
constexpr double RADIUS_MARGIN = 1.01; /* Keeps the farthest member off the region's boundary. */

/* The rows of a group that are not set aside. */
typedef struct {
    const RowSubset *subset;
    const Column *column; /* NULL if the rows have no weight. */
    double total_weight;
} RowWeights;

typedef struct {
    uint32_t table_row;
    double weight;
    const double *point;
    bool is_assigned; /* To a region. */
} HeavyRow;

typedef struct {
    Arena arena;
    Projection projection;
    RowWeights weights;
    size_t dimension_count, cluster_count;
    double class_radius;
    double *cluster_means;
    LIST(HeavyRow) rows; /* Those that no cluster represents, by descending weight. */
} RegionSearch;

/* A missing, negative or infinite weight counts as 0. */
static double get_row_weight(const Column *column, size_t table_row) {
    double weight = column_get_number(column, table_row);
    return weight > 0 && isfinite(weight) ? weight : 0;
}

/* Returns the indexes into `subset` by descending weight; the key encodes the negated weight. */
static SortItem *sort_by_weight(Arena *arena, const RowSubset *subset, const Column *column) {
    SortItem *order = NEW(arena, SortItem, 2 * subset->row_count);
    for (uint32_t i = 0; i < subset->row_count; i++)
        order[i] = (SortItem){encode_sort_key(-get_row_weight(column, subset->table_rows[i])), i};
    sort_items(order, subset->row_count);
    return order;
}

static RowWeights find_row_weights(const Experiment *experiment, const Group *group) {
    const RowSubset *subset = run_get_subset(group->best_run);
    const char *meaning = subset->variant->row_policy.weight_meaning;
    RowWeights weights = {
        subset->parent ? subset->parent : subset,
        .column = meaning ? table_find_column_by_meaning(experiment->table, meaning) : nullptr};
    for (size_t i = 0; weights.column && i < weights.subset->row_count; i++)
        weights.total_weight += get_row_weight(weights.column, weights.subset->table_rows[i]);
    return weights;
}

static double *compute_cluster_means(RegionSearch *search, const Run *run) {
    size_t dimension_count = search->dimension_count;
    double *means = NEW(&search->arena, double, run->cluster_count *dimension_count);
    double *point = NEW(&search->arena, double, dimension_count);
    size_t *sizes = NEW(&search->arena, size_t, run->cluster_count);
    for (size_t i = 0; i < run_get_subset(run)->row_count; i++) {
        if (run->labels[i] == IOLENS_NOISE)
            continue;
        double *mean = means + (size_t)run->labels[i] * dimension_count;
        double size = (double)++sizes[run->labels[i]];
        project_row(&search->projection, run_get_subset(run)->table_rows[i], point);
        for (size_t j = 0; j < dimension_count; j++)
            mean[j] += (point[j] - mean[j]) / size;
    }
    return means;
}

static double compute_nearest_mean_distance(const RegionSearch *search, const double *point) {
    double distance = INFINITY;
    for (size_t i = 0; i < search->cluster_count; i++)
        distance = min_real(
            distance,
            compute_point_distance(point, search->cluster_means + i * search->dimension_count,
                                   search->dimension_count));
    return distance;
}

/* Lists the heavy rows that are noise or are beyond class_radius from every cluster's mean. */
static void list_heavy_rows(RegionSearch *search, const int32_t *label_by_row) {
    const RowSubset *subset = search->weights.subset;
    const SortItem *order = sort_by_weight(&search->arena, subset, search->weights.column);
    double min_weight =
        MIN_HEAVY_WEIGHT_RATIO * search->weights.total_weight / (double)subset->row_count;
    for (size_t i = 0; i < subset->row_count && search->rows.count < MAX_HEAVY_ROW_COUNT; i++) {
        uint32_t table_row = subset->table_rows[order[i].index];
        double weight = get_row_weight(search->weights.column, table_row);
        if (weight < min_weight)
            break;
        double *point = NEW(&search->arena, double, search->dimension_count);
        project_row(&search->projection, table_row, point);
        if (label_by_row[table_row] == IOLENS_NOISE ||
            compute_nearest_mean_distance(search, point) > search->class_radius)
            PUSH(&search->arena, search->rows, {table_row, weight, .point = point});
    }
}

/* Whether `row` is unassigned and within `max_distance` of `point`. */
static bool is_member(const RegionSearch *search, const HeavyRow *row, const double *point,
                      double max_distance) {
    return !row->is_assigned &&
           compute_point_distance(row->point, point, search->dimension_count) <= max_distance;
}

/* Builds the region of the unassigned heavy rows within `max_distance` of `seed`. It contains them
 * all, and extends up to class_radius, but at most halfway to a cluster's mean. Returns false if
 * they have less than MIN_CLASS_WEIGHT_SHARE. */
static bool build_region(RegionSearch *search, const double *seed, double max_distance,
                         ClassRegion *region) {
    double *center = NEW(&search->arena, double, search->dimension_count), weight = 0;
    const HeavyRow *end = search->rows.items + search->rows.count;
    size_t member_count = 0;
    for (const HeavyRow *row = search->rows.items; row < end; row++) {
        if (!is_member(search, row, seed, max_distance))
            continue;
        weight += row->weight;
        member_count++;
        for (size_t i = 0; i < search->dimension_count; i++)
            center[i] += (row->point[i] - center[i]) / (double)member_count;
    }
    if (weight < MIN_CLASS_WEIGHT_SHARE * search->weights.total_weight)
        return false;
    double mean_distance = compute_nearest_mean_distance(search, center);
    *region = (ClassRegion){center, .radius = min_real(search->class_radius, mean_distance / 2)};
    for (const HeavyRow *row = search->rows.items; row < end; row++)
        if (is_member(search, row, seed, max_distance))
            region->radius = max_real(
                region->radius, RADIUS_MARGIN * compute_point_distance(row->point, center,
                                                                       search->dimension_count));
    return region->radius < mean_distance;
}

/* Whether the region contains at most MAX_CLASS_ROW_SHARE of the rows of `sample`. */
static bool is_rare(RegionSearch *search, const RowSubset *sample, ClassRegion region) {
    double *point = NEW(&search->arena, double, search->dimension_count);
    size_t row_count = 0;
    for (size_t i = 0; i < sample->row_count; i++) {
        project_row(&search->projection, sample->table_rows[i], point);
        row_count +=
            compute_point_distance(point, region.center, search->dimension_count) <= region.radius;
    }
    return (double)row_count <= MAX_CLASS_ROW_SHARE * (double)sample->row_count;
}

/* Each unassigned heavy row is a seed, the heaviest first. A seed may lie at the edge of its class,
 * so the first attempt spans the class's diameter, and the second its radius. */
static void add_regions(RegionSearch *search, Arena *arena, Group *group) {
    Model *model = &group->model;
    HeavyRow *end = search->rows.items + search->rows.count;
    for (const HeavyRow *seed = search->rows.items; seed < end; seed++) {
        for (int radius_count = 2; radius_count > 0 && !seed->is_assigned; radius_count--) {
            ClassRegion region;
            if (!build_region(search, seed->point, radius_count * search->class_radius, &region) ||
                !is_rare(search, run_get_subset(group->best_run), region))
                continue;
            for (HeavyRow *row = search->rows.items; row < end; row++)
                row->is_assigned |= is_member(search, row, region.center, region.radius);
            PUSH(arena, model->regions,
                 {arena_copy(arena, region.center, search->dimension_count, sizeof(double)),
                  region.radius, (int32_t)model->clusters.count});
            PUSH(arena, model->clusters, {0});
        }
    }
}

/* Refits the exemplars to the best run's rows and then the regions' heavy rows, and returns the
 * labels of those rows. */
static const int32_t *refit_exemplars(RegionSearch *search, Experiment *experiment, Group *group) {
    const RowSubset *sample = run_get_subset(group->best_run);
    size_t capacity = sample->row_count + search->rows.count, row_count = 0;
    uint32_t *table_rows = NEW(&search->arena, uint32_t, capacity);
    int32_t *labels = NEW(experiment->arena, int32_t, capacity);
    double *point = NEW(&search->arena, double, search->dimension_count);
    for (; row_count < sample->row_count; row_count++) {
        table_rows[row_count] = sample->table_rows[row_count];
        project_row(&search->projection, table_rows[row_count], point);
        labels[row_count] =
            find_region_label(&group->model, point, group->best_run->labels[row_count]);
    }
    for (size_t i = 0; sample->parent && i < search->rows.count; i++) {
        const HeavyRow *row = &search->rows.items[i];
        if (!row->is_assigned)
            continue;
        table_rows[row_count] = row->table_row;
        labels[row_count++] = find_region_label(&group->model, row->point, IOLENS_NOISE);
    }
    group->model.exemplar_count = 0;
    fit_exemplars(experiment->arena, &group->model, experiment->table, table_rows, labels,
                  row_count);
    return labels;
}

const int32_t *add_heavy_classes(Experiment *experiment, Group *group,
                                 const int32_t *label_by_row) {
    RegionSearch search = {.weights = find_row_weights(experiment, group),
                           .dimension_count = group->model.features.count,
                           .cluster_count = group->best_run->cluster_count};
    if (search.weights.total_weight == 0)
        return nullptr;
    search.class_radius = search.weights.subset->variant->row_policy.class_radius;
    search.projection = create_projection(&search.arena, &group->model, experiment->table);
    search.cluster_means = compute_cluster_means(&search, group->best_run);
    list_heavy_rows(&search, label_by_row);
    if (search.rows.count)
        add_regions(&search, experiment->arena, group);
    const int32_t *labels =
        group->model.regions.count ? refit_exemplars(&search, experiment, group) : nullptr;
    arena_free(&search.arena);
    return labels;
}

/* Clears is_light[label] for each row that has a large share of the column with `meaning`. */
static void exclude_loaded_rows(const Table *table, const RowSubset *subset, const char *meaning,
                                const int32_t *label_by_row, bool *is_light) {
    const Column *column = table_find_column_by_meaning(table, meaning);
    double total = 0;
    for (size_t i = 0; column && i < subset->row_count; i++)
        total += get_row_weight(column, subset->table_rows[i]);
    for (size_t i = 0; total > 0 && i < subset->row_count; i++) {
        uint32_t row = subset->table_rows[i];
        if (label_by_row[row] != IOLENS_NOISE &&
            get_row_weight(column, row) >= MAX_SINGLETON_WEIGHT_SHARE * total)
            is_light[label_by_row[row]] = false;
    }
}

const bool *find_light_singletons(Experiment *experiment, const Group *group,
                                  const int32_t *label_by_row) {
    RowWeights weights = find_row_weights(experiment, group);
    size_t cluster_count = group->model.clusters.count;
    bool *is_light_singleton = NEW(experiment->arena, bool, cluster_count);
    size_t *sizes = NEW(experiment->arena, size_t, cluster_count);
    for (size_t i = 0; weights.column && i < weights.subset->row_count; i++) {
        uint32_t table_row = weights.subset->table_rows[i];
        int32_t label = label_by_row[table_row];
        if (label != IOLENS_NOISE)
            is_light_singleton[label] =
                ++sizes[label] == 1 && get_row_weight(weights.column, table_row) <
                                           MAX_SINGLETON_WEIGHT_SHARE * weights.total_weight;
    }
    static const char *const OTHER_LOADS[] = {IOLENS_MEANS_IO_TIME,
                                              IOLENS_MEANS_METADATA_OPERATIONS};
    for (size_t i = 0; weights.column && i < IOLENS_COUNT(OTHER_LOADS); i++)
        exclude_loaded_rows(experiment->table, weights.subset, OTHER_LOADS[i], label_by_row,
                            is_light_singleton);
    arena_release(experiment->arena, sizes);
    return is_light_singleton;
}
