#include "experiment/groups.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/distinct.h"
#include "common/minmax.h"
#include "common/sort.h"
#include "table/dates.h"

#include <stdlib.h>

static bool index_group_names(const Experiment *experiment, Arena *scratch, NameIndex *names,
                              uint32_t *group_index_by_row) {
    const Table *table = experiment->table;
    const Period *period = pipeline_get_period(experiment->pipeline, table);
    const Column *column = period ? table_find_column_by_meaning(table, IOLENS_MEANS_START_TIME)
                                  : table_find_column(table, experiment->pipeline->group_by.string);
    double *seconds = period ? NEW(scratch, double, table->row_count) : nullptr;
    if (period && !parse_date_column(column, table->row_count, seconds))
        return false;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *name = period ? format_period(scratch, period, seconds[row])
                                  : column_get_string(scratch, column, row);
        group_index_by_row[row] =
            (uint32_t)name_index_add(scratch, names, name ? name : "(missing)");
    }
    return true;
}

/* Compares digit sequences numerically, so that 2 < 16 < 128. */
static int compare_group_names(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void create_sorted_groups(Experiment *experiment, Arena *scratch, const NameIndex *names,
                                 uint32_t *group_index_by_row) {
    size_t count = names->names.count;
    const char **sorted = arena_copy(scratch, names->names.items, count, sizeof *sorted);
    uint32_t *sorted_indexes = NEW(scratch, uint32_t, count);
    qsort(sorted, count, sizeof *sorted, compare_group_names);
    for (size_t i = 0; i < count; i++) {
        sorted_indexes[name_index_find(names, sorted[i])] = (uint32_t)i;
        PUSH(experiment->arena, experiment->groups,
             {.name = arena_copy_string(experiment->arena, sorted[i], strlen(sorted[i]))});
    }
    for (size_t row = 0; row < experiment->table->row_count; row++)
        group_index_by_row[row] = sorted_indexes[group_index_by_row[row]];
}

static void find_sparse_columns(Experiment *experiment, const uint32_t *group_index_by_row) {
    const Table *table = experiment->table;
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        for (size_t group_index = 0;
             column->type == IOLENS_CELL_SPARSE && group_index < experiment->groups.count;
             group_index++)
            if (!experiment->groups.items[group_index].has_sparse_cells)
                experiment->groups.items[group_index].has_sparse_cells =
                    NEW(experiment->arena, bool, table->columns.count);
        for (size_t cell = 0; cell < column->sparse_cells.count; cell++)
            experiment->groups.items[group_index_by_row[column->sparse_cells.items[cell].row]]
                .has_sparse_cells[i] = true;
    }
}

static void apply_pinned_k(Experiment *experiment) {
    for (size_t i = 0; i < experiment->pipeline->pinned_k_values.count; i++) {
        const PinnedK *pin = &experiment->pipeline->pinned_k_values.items[i];
        StringList other_names = {};
        for (Group *group = experiment->groups.items;
             group < experiment->groups.items + experiment->groups.count; group++) {
            if (!pin->group || string_equals_ignore_case(pin->group, group->name))
                group->pinned_k = pin->k;
            else
                PUSH(experiment->arena, other_names, group->name);
        }
        if (pin->group && other_names.count == experiment->groups.count)
            log_message("note: %s: no group is called '%s', so its k is not pinned; %s",
                        pin->source_location, pin->group,
                        format_suggestion(experiment->arena, pin->group, other_names));
    }
}

static const uint32_t *assign_rows_to_groups(Experiment *experiment) {
    uint32_t *group_index_by_row = NEW(experiment->arena, uint32_t, experiment->table->row_count);
    const OptionValue *group_by = &experiment->pipeline->group_by;
    if (!group_by->string) {
        PUSH(experiment->arena, experiment->groups, {.name = ""});
        return group_index_by_row;
    }
    Arena scratch = {};
    NameIndex names = {};
    bool is_valid = index_group_names(experiment, &scratch, &names, group_index_by_row);
    double run_count = (double)names.names.count * pipeline_count_runs(experiment->pipeline);
    double max_run_count = 10 * (double)get_limit(LIMIT_RUNS);
    if (is_valid && run_count > max_run_count) {
        log_message("%s: group_by '%s' gives %zu groups and %.0f runs, but the maximum is %.0f; "
                    "use a column or period with fewer values, or raise 'runs' in " LIMITS_VARIABLE,
                    group_by->source_location, group_by->string, names.names.count, run_count,
                    max_run_count);
        is_valid = false;
    }
    if (is_valid)
        create_sorted_groups(experiment, &scratch, &names, group_index_by_row);
    arena_free(&scratch);
    return is_valid ? group_index_by_row : nullptr;
}

const uint32_t *find_groups(Experiment *experiment) {
    const uint32_t *group_index_by_row = assign_rows_to_groups(experiment);
    if (group_index_by_row) {
        find_sparse_columns(experiment, group_index_by_row);
        apply_pinned_k(experiment);
    }
    return group_index_by_row;
}

RowSubset subsample_rows(Arena *arena, const RowSubset *subset, size_t row_count,
                         iolens_random *random) {
    RowSubset subsample = {subset->variant,
                           subset->group_index,
                           0,
                           NEW(arena, uint32_t, row_count),
                           NEW(arena, uint32_t, row_count),
                           .parent = subset};
    for (size_t row = 0; subsample.row_count < row_count; row++) {
        if (iolens_random_next(random) % (subset->row_count - row) >=
            row_count - subsample.row_count)
            continue;
        subsample.frame_rows[subsample.row_count] = subset->frame_rows[row];
        subsample.table_rows[subsample.row_count++] = subset->table_rows[row];
    }
    return subsample;
}

/* Zeros are skipped, so a sparse feature and its dense form give equal hashes. */
static const uint64_t *hash_frame_rows(Arena *arena, const FeatureFrame *frame) {
    uint64_t *hashes = NEW(arena, uint64_t, frame->rows);
    for (size_t i = 0; i < frame->features.count; i++) {
        const Feature *feature = &frame->features.items[i];
        for (size_t value_index = 0; value_index < feature->length; value_index++) {
            double value = feature->values[value_index];
            uint64_t *hash = &hashes[feature->rows ? feature->rows[value_index] : value_index];
            if (value != 0 && !isnan(value))
                *hash = hash_bytes((uint64_t[]){*hash, i, encode_sort_key(value)},
                                   3 * sizeof(uint64_t));
        }
    }
    return hashes;
}

/* Orders each subset by the hash of its rows' features. Equal rows are adjacent, and the order of
 * the others is pseudorandom and independent of table order. */
static void sort_subset_rows(Experiment *experiment, const FeatureFrame *frame,
                             RowSubset *group_subsets) {
    Arena scratch = {};
    const uint64_t *frame_hashes = hash_frame_rows(&scratch, frame);
    SortItem *order = NEW(&scratch, SortItem, 2 * frame->rows);
    for (RowSubset *subset = group_subsets; subset < group_subsets + experiment->groups.count;
         subset++) {
        uint64_t *row_hashes = NEW(experiment->arena, uint64_t, subset->row_count);
        for (size_t i = 0; i < subset->row_count; i++)
            order[i] = (SortItem){frame_hashes[subset->frame_rows[i]], subset->frame_rows[i]};
        sort_items(order, subset->row_count);
        for (size_t i = 0; i < subset->row_count; i++) {
            row_hashes[i] = order[i].key;
            subset->frame_rows[i] = order[i].index;
            subset->table_rows[i] = frame->table_rows[order[i].index];
        }
        subset->row_hashes = row_hashes;
    }
    arena_free(&scratch);
}

RowSubsetList split_frame_by_group(Experiment *experiment, const FeatureFrame *frame,
                                   const PreprocessVariant *variant,
                                   const uint32_t *group_index_by_row) {
    RowSubset *group_subsets = NEW(experiment->arena, RowSubset, experiment->groups.count);
    for (size_t row = 0; row < frame->rows; row++)
        group_subsets[group_index_by_row[frame->table_rows[row]]].row_count++;
    RowSubsetList subsets = {};
    for (size_t i = 0; i < experiment->groups.count; i++) {
        size_t row_count = group_subsets[i].row_count;
        if (row_count == 0)
            continue;
        experiment->groups.items[i].max_row_count =
            max_size(experiment->groups.items[i].max_row_count, row_count);
        group_subsets[i] = (RowSubset){variant,
                                       i,
                                       0,
                                       NEW(frame->arena, uint32_t, row_count),
                                       NEW(experiment->arena, uint32_t, row_count),
                                       .parent = nullptr};
        PUSH(frame->arena, subsets, &group_subsets[i]);
    }
    for (size_t row = 0; row < frame->rows; row++) {
        RowSubset *subset = &group_subsets[group_index_by_row[frame->table_rows[row]]];
        subset->frame_rows[subset->row_count] = (uint32_t)row;
        subset->table_rows[subset->row_count++] = frame->table_rows[row];
    }
    if (variant && variant->row_policy.sorts_rows)
        sort_subset_rows(experiment, frame, group_subsets);
    for (size_t i = 0; experiment->pipeline->sample_size && i < subsets.count; i++) {
        if (subsets.items[i]->row_count <= experiment->pipeline->sample_size)
            continue;
        RowSubset subsample =
            subsample_rows(experiment->arena, subsets.items[i], experiment->pipeline->sample_size,
                           &(iolens_random){experiment->pipeline->seed});
        subsets.items[i] = arena_copy(experiment->arena, &subsample, 1, sizeof subsample);
    }
    return subsets;
}
