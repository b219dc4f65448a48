/* Samples the exemplars of a model, and derives its fallbacks and novelty threshold. */
#include "model/model.h"

#include "common/distinct.h"
#include "common/minmax.h"
#include "common/sort.h"
#include "model/nearest.h"
#include "table/quartiles.h"

#include <string.h>

enum {
    MAX_EXEMPLAR_COUNT = 10000,
    MAX_EXEMPLAR_VALUES = 200000,
    MIN_EXEMPLARS_PER_CLUSTER = 20,
    MAX_PROBE_COUNT = 2000
};

/* A systematic sample of each cluster, proportional to its size. Small clusters are kept whole. */
static size_t sample_exemplars(Arena *arena, const Model *model, const int32_t *labels,
                               size_t count, uint32_t *sample_indexes) {
    size_t *cluster_sizes = NEW(arena, size_t, model->clusters.count + 1),
           *visited_counts = NEW(arena, size_t, model->clusters.count + 1);
    size_t max_count =
               min_size(MAX_EXEMPLAR_COUNT, MAX_EXEMPLAR_VALUES / model->features.count + 1),
           sample_count = 0;
    for (size_t i = 0; i < count; i++)
        cluster_sizes[labels[i] + 1]++;
    for (uint32_t i = 0; i < count; i++) {
        size_t size = cluster_sizes[labels[i] + 1],
               quota = max_size(MIN_EXEMPLARS_PER_CLUSTER, ceil_div(max_count * size, count));
        if (visited_counts[labels[i] + 1]++ * quota % size < quota)
            sample_indexes[sample_count++] = i;
    }
    return sample_count;
}

static void set_fallbacks(Arena *arena, Model *model, double *points, size_t count) {
    double *values = NEW(arena, double, count);
    for (size_t i = 0; i < model->features.count; i++) {
        for (size_t row = 0; row < count; row++)
            values[row] = points[row * model->features.count + i];
        double median = compute_quartiles_alloc(values, count).median;
        model->features.items[i].fallback = isnan(median) ? 0 : median;
        for (size_t row = 0; row < count; row++)
            if (isnan(values[row]))
                points[row * model->features.count + i] = model->features.items[i].fallback;
    }
}

/* The median distance between consecutive exemplars of one cluster. */
static double compute_median_cluster_width(Arena *arena, const Model *model) {
    size_t dimensions = model->features.count, count = 0;
    size_t *previous_rows = NEW(arena, size_t, model->clusters.count + 1); /* 1-based. */
    double *squared_distances = NEW(arena, double, model->exemplar_count);
    for (size_t row = 0; row < model->exemplar_count; row++) {
        size_t *previous = &previous_rows[model->exemplar_labels[row] + 1];
        for (size_t i = 0; *previous && i < dimensions; i++)
            squared_distances[count] += pow(model->exemplars[row * dimensions + i] -
                                                model->exemplars[(*previous - 1) * dimensions + i],
                                            2);
        count += *previous != 0;
        *previous = row + 1;
    }
    return count ? sqrt(compute_quartiles_alloc(squared_distances, count).median) : 0;
}

/* The larger of the median cluster width and twice the 99th percentile of the exemplars'
 * nearest-neighbor distances. */
static double compute_novelty_threshold(Arena *arena, const Model *model) {
    size_t dimensions = model->features.count, count = 0;
    NearestTree tree =
        build_nearest_tree(arena, model->exemplars, model->exemplar_count, dimensions);
    SortItem *neighbor_distances = NEW(arena, SortItem, 2 * (size_t)MAX_PROBE_COUNT);
    for (size_t row = 0; tree.point_count > 1 && row < tree.point_count;
         row += ceil_div(tree.point_count, MAX_PROBE_COUNT))
        neighbor_distances[count++].key = encode_sort_key(
            find_nearest_point(&tree, tree.points + row * dimensions, row).distance);
    sort_items(neighbor_distances, count);
    double neighbor_distance =
        count ? decode_sort_key(neighbor_distances[(count - 1) * 99 / 100].key) : 0;
    return max_real(2 * neighbor_distance, compute_median_cluster_width(arena, model));
}

void fit_exemplars(Arena *arena, Model *model, const Table *table, const uint32_t *rows,
                   const int32_t *labels, size_t count) {
    Arena scratch = {};
    size_t dimensions = model->features.count;
    uint32_t *sample_indexes = NEW(&scratch, uint32_t, count);
    size_t sample_count = sample_exemplars(&scratch, model, labels, count, sample_indexes);
    double *points = model->exemplars = NEW(arena, double, sample_count *dimensions);
    for (size_t i = 0; i < dimensions; i++)
        model->features.items[i].fallback = NAN;
    Projection projection = create_projection(&scratch, model, table);
    for (size_t row = 0; row < sample_count; row++)
        project_row(&projection, rows[sample_indexes[row]], points + row * dimensions);
    set_fallbacks(&scratch, model, points, sample_count);

    uint32_t *distinct_indexes = NEW(&scratch, uint32_t, sample_count);
    assign_distinct_ids(points, sample_count, dimensions * sizeof(double),
                        NEW(&scratch, uint32_t, get_hash_slot_count(sample_count)),
                        distinct_indexes);
    model->exemplar_labels = NEW(arena, int32_t, sample_count);
    for (size_t row = 0; row < sample_count; row++) {
        if (distinct_indexes[row] < model->exemplar_count)
            continue;
        memmove(points + model->exemplar_count * dimensions, points + row * dimensions,
                dimensions * sizeof(double));
        model->exemplar_labels[model->exemplar_count++] = labels[sample_indexes[row]];
    }
    model->novelty_threshold = compute_novelty_threshold(&scratch, model);
    arena_free(&scratch);
}
