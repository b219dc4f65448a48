#include "analysis/profile.h"

#include "runtime/pool.h"

#include <math.h>

/* Profiles of one subset, which share each column's sorting. */
typedef struct {
    const RunProfile *profiles;
    size_t count;
    const uint32_t
        *subset_indexes; /* For each row of the table: 1 + its index in the subset, or 0. */
} ProfileBatch;

static Statistics compute_statistics(const SortItem *sorted, size_t count, size_t zero_count) {
    Statistics statistics = {
        count + zero_count, 0, NAN, compute_sorted_quartiles(sorted, count, zero_count), NAN, 0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += decode_sort_key(sorted[i].key);
        statistics.nonzero_count += decode_sort_key(sorted[i].key) != 0;
    }
    if (statistics.count)
        statistics.mean = sum / (double)statistics.count;
    if (count && !zero_count &&
        sorted[0].key == sorted[count - 1].key) /* Without rounding error. */
        statistics.mean = decode_sort_key(sorted[0].key);
    return statistics;
}

/* From each cluster's sum of ranks, where equal values have their mean rank. */
static void compute_effects(Arena *arena, const RunProfile *profile, size_t column,
                            const SortItem *sorted, size_t count) {
    double *ranks = NEW(arena, double, profile->cluster_count), total_count = 0, negative_count = 0;
    while (count > 0 && sorted[count - 1].key == UINT64_MAX)
        count--;
    for (size_t i = 0; i < profile->cluster_count; i++)
        total_count += (double)profile->clusters[i].statistics[column].count;
    double zero_count = total_count - (double)count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].key == sorted[first].key)
            end++;
        bool is_negative = decode_sort_key(sorted[first].key) < 0;
        negative_count = is_negative ? (double)end : negative_count;
        for (size_t i = first; i < end; i++)
            ranks[get_row_cluster(profile, sorted[i].index) - profile->clusters] +=
                (double)(first + end + 1) / 2 + (is_negative ? 0 : zero_count);
    }
    for (size_t i = 0; i < profile->cluster_count; i++) {
        Statistics *statistics = &profile->clusters[i].statistics[column];
        double cluster_count = (double)statistics->count;
        double sum = ranks[i] + (cluster_count - (double)statistics->nonzero_count) *
                                    (negative_count + (zero_count + 1) / 2);
        statistics->effect = cluster_count > 0 && cluster_count < total_count
                                 ? (2 * sum - cluster_count * (cluster_count + 1)) /
                                           (cluster_count * (total_count - cluster_count)) -
                                       1
                                 : NAN;
    }
}

/* The sorted non-zero values of a column, and its count of zeros. */
typedef struct {
    const SortItem *items;
    size_t count, negative_count, zero_count;
} SortedValues;

static SortedValues create_sorted_values(const SortItem *items, size_t count, size_t zero_count) {
    SortedValues values = {items, count, .zero_count = zero_count};
    while (values.count && items[values.count - 1].key == UINT64_MAX)
        values.count--;
    while (values.negative_count < values.count &&
           decode_sort_key(items[values.negative_count].key) < 0)
        values.negative_count++;
    return values;
}

/* The value with this 0-based `rank` in the multiset difference of `all` and `excluded`. */
static double select_remaining_value(SortedValues all, SortedValues excluded, size_t rank) {
    size_t negative_count = all.negative_count - excluded.negative_count;
    size_t zero_count = all.zero_count - excluded.zero_count;
    if (rank >= negative_count && rank < negative_count + zero_count)
        return 0;
    size_t index = rank < negative_count ? rank : rank - zero_count;
    for (size_t i = 0; i < excluded.count && excluded.items[i].key <= all.items[index].key; i++)
        index++;
    return decode_sort_key(all.items[index].key);
}

static double compute_remaining_median(SortedValues all, SortedValues excluded) {
    size_t count = all.count + all.zero_count - excluded.count - excluded.zero_count;
    return count ? select_remaining_value(all, excluded, (count - 1) / 2) / 2 +
                       select_remaining_value(all, excluded, count / 2) / 2
                 : NAN;
}

/* Missing values sort last. Rows without an item have 0. */
static void summarise_clusters(const RunProfile *profile, size_t column, const SortItem *sorted,
                               size_t count, SortItem *grouped) {
    Arena arena = {};
    size_t *ends = NEW(&arena, size_t, profile->cluster_count + 1);
    for (size_t i = 0; i < count; i++)
        ends[get_row_cluster(profile, sorted[i].index) - profile->clusters + 1]++;
    for (size_t i = 1; i < profile->cluster_count; i++)
        ends[i] += ends[i - 1];
    for (size_t i = 0; i < count; i++)
        grouped[ends[get_row_cluster(profile, sorted[i].index) - profile->clusters]++] = sorted[i];
    SortedValues all =
        create_sorted_values(sorted, count, run_get_subset(profile->run)->row_count - count);
    for (size_t i = 0, start = 0; i < profile->cluster_count; start = ends[i++]) {
        SortedValues values = create_sorted_values(
            grouped + start, ends[i] - start, profile->clusters[i].row_count - (ends[i] - start));
        Statistics *statistics = &profile->clusters[i].statistics[column];
        *statistics = compute_statistics(values.items, values.count, values.zero_count);
        statistics->other_median = compute_remaining_median(all, values);
    }
    compute_effects(&arena, profile, column, sorted, count);
    arena_free(&arena);
}

static void summarise_column(void *shared, size_t index) {
    const ProfileBatch *batch = shared;
    const RowSubset *subset = run_get_subset(batch->profiles[0].run);
    const Column *column = batch->profiles[0].columns.items[index];
    bool is_sparse = column->type == IOLENS_CELL_SPARSE;
    size_t stored_count = is_sparse ? column->sparse_cells.count : subset->row_count, count = 0;
    Arena arena = {};
    SortItem *items = NEW(&arena, SortItem, 2 * stored_count);
    for (size_t stored_index = 0; stored_index < stored_count; stored_index++) {
        SparseCell cell = is_sparse
                              ? column->sparse_cells.items[stored_index]
                              : (SparseCell){subset->table_rows[stored_index],
                                             column->numbers[subset->table_rows[stored_index]]};
        if (cell.value != 0 && batch->subset_indexes[cell.row])
            items[count++] =
                (SortItem){isnan(cell.value) ? UINT64_MAX : encode_sort_key(cell.value),
                           batch->subset_indexes[cell.row] - 1};
    }
    sort_items(items, count);
    for (size_t i = 0; i < batch->count; i++)
        summarise_clusters(&batch->profiles[i], index, items, count, items + stored_count);
    arena_free(&arena);
}

static RunProfile create_profile(Arena *arena, const Run *run, ColumnList columns) {
    RunProfile profile = {run, columns, NEW(arena, ClusterProfile, run->cluster_count + 1),
                          run->cluster_count};
    for (size_t row = 0; row < run_get_subset(run)->row_count; row++)
        get_row_cluster(&profile, row)->row_count++;
    profile.cluster_count += profile.clusters[run->cluster_count].row_count > 0;
    for (size_t i = 0; i < profile.cluster_count; i++) {
        profile.clusters[i].label = i < run->cluster_count ? (int32_t)i : IOLENS_NOISE;
        profile.clusters[i].statistics = NEW(arena, Statistics, columns.count);
    }
    return profile;
}

static ColumnList list_profiled_columns(Arena *arena, const Experiment *experiment,
                                        const Group *group) {
    ColumnList columns = {};
    if (experiment->target)
        PUSH(arena, columns, experiment->target);
    for (size_t i = 0; i < experiment->table->columns.count; i++) {
        const Column *column = &experiment->table->columns.items[i];
        if (column->role == IOLENS_ROLE_FEATURE && column != experiment->target &&
            group_has_column(experiment, group, column))
            PUSH(arena, columns, column);
    }
    ColumnList new_columns = run_get_subset(group->best_run)->variant->new_columns;
    for (size_t i = 0; i < new_columns.count; i++)
        PUSH(arena, columns, new_columns.items[i]);
    return columns;
}

/* The profiles' runs must have one subset of rows. */
static void summarise_profiles(Arena *arena, RunProfile *profiles, size_t count,
                               uint32_t *subset_indexes) {
    const RowSubset *subset = run_get_subset(profiles[0].run);
    for (size_t row = 0; row < subset->row_count; row++)
        subset_indexes[subset->table_rows[row]] = (uint32_t)row + 1;
    pool_run(profiles[0].columns.count, summarise_column,
             &(ProfileBatch){profiles, count, subset_indexes});
    for (size_t row = 0; row < subset->row_count; row++)
        subset_indexes[subset->table_rows[row]] = 0;
    for (size_t i = 0; i < count; i++)
        name_clusters(arena, &profiles[i]);
}

RunProfiles build_group_profiles(Arena *arena, const Experiment *experiment, const Group *group,
                                 uint32_t *subset_indexes) {
    const Run *best = group->best_run;
    ColumnList columns = list_profiled_columns(arena, experiment, group);
    RunProfiles profiles = {};
    PUSH(arena, profiles, create_profile(arena, group->full_run, columns));
    for (const Run *run = best->sweep->runs; run < best->sweep->runs + best->sweep->run_count;
         run++)
        if (run->is_local_best && run != best)
            PUSH(arena, profiles, create_profile(arena, run, columns));
    bool has_one_subset =
        run_get_subset(group->full_run)->row_count == run_get_subset(best)->row_count &&
        !run_get_subset(best)->variant->row_policy.sorts_rows;
    summarise_profiles(arena, profiles.items, has_one_subset ? profiles.count : 1, subset_indexes);
    if (!has_one_subset && profiles.count > 1)
        summarise_profiles(arena, profiles.items + 1, profiles.count - 1, subset_indexes);
    describe_best_clusters(arena, experiment->table, &group->model, profiles.items);
    return profiles;
}
