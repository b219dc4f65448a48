/* The result tables with a row for each row of the ingest_result table. */
#include "analysis/builder.h"

#include "base/string_utils.h"

#include <math.h>

/* For each row of the table: its subset, if any, and its index there. The subsets of different
 * groups do not overlap, so one map serves them all. */
typedef struct {
    uint32_t *indexes;
    const RowSubset **subsets;
} RowMap;

static RowMap row_map_create(Arena *arena, const Table *table) {
    return (RowMap){NEW(arena, uint32_t, table->row_count),
                    NEW(arena, const RowSubset *, table->row_count)};
}

static void row_map_add_subset(RowMap map, const RowSubset *subset) {
    for (size_t i = 0; i < subset->row_count; i++) {
        map.indexes[subset->table_rows[i]] = (uint32_t)i;
        map.subsets[subset->table_rows[i]] = subset;
    }
}

/* An input column `cluster`, as Slurm has, must not hide the result's. */
static const char *find_unused_name(Arena *arena, const Table *table, const char *name,
                                    StringList reserved) {
    bool is_used = string_list_find(reserved, name) < reserved.count;
    for (; is_used; is_used = table_find_column(table, name))
        name = arena_format(arena, "input_%s", name);
    return name;
}

ResultTable create_row_table(Arena *arena, const Table *table, const char *column_names,
                             ColumnList *identity_columns) {
    ResultTable result = {"assignments", arena, .source_row_count = table->row_count};
    StringList reserved = string_split(arena, column_names, ' ');
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->role != IOLENS_ROLE_IDENTITY)
            continue;
        PUSH(arena, *identity_columns, column);
        PUSH(arena, result.column_names, find_unused_name(arena, table, column->name, reserved));
    }
    result_table_add_columns(&result, column_names);
    return result;
}

typedef struct {
    const Experiment *experiment;
    ColumnList identity_columns;
    RowMap map;
} AssignmentSource;

static bool read_assignment(const void *shared, size_t row, ResultCell *cells) {
    const AssignmentSource *source = shared;
    const RowSubset *subset = source->map.subsets[row];
    if (!subset)
        return false;
    const Group *group = &source->experiment->groups.items[subset->group_index];
    for (size_t i = 0; i < source->identity_columns.count; i++)
        *cells++ = read_result_cell(source->identity_columns.items[i], row);
    *cells++ = make_text_cell(group->name);
    *cells++ = make_number_cell((double)row);
    *cells = make_number_cell(group->full_run->labels[source->map.indexes[row]]);
    return true;
}

static ResultTable build_assignments(const ResultBuilder *builder) {
    AssignmentSource *source = NEW(builder->arena, AssignmentSource, 1);
    *source = (AssignmentSource){builder->experiment,
                                 .map = row_map_create(builder->arena, builder->table)};
    for (size_t i = 0; i < builder->groups.count; i++)
        row_map_add_subset(source->map, run_get_subset(builder->groups.items[i].best->run));
    ResultTable table = create_row_table(builder->arena, builder->table, "group row cluster",
                                         &source->identity_columns);
    table.read_row = read_assignment;
    table.source = source;
    return table;
}

typedef struct {
    const Experiment *experiment;
    LIST(RowMap) maps; /* One for each variant of preprocessing. */
    size_t *map_index_by_run;
} LabelSource;

static double get_label(const LabelSource *source, size_t run_index, size_t row) {
    const Run *run = source->experiment->runs.items[run_index];
    const RowMap *map = &source->maps.items[source->map_index_by_run[run_index]];
    if (!run->labels || map->subsets[row] != run_get_subset(run))
        return NAN;
    int32_t label = run->labels[map->indexes[row]];
    const Group *group = &source->experiment->groups.items[run_get_subset(run)->group_index];
    return run == group->best_run && label >= 0 ? group->label_map[label] : label;
}

static bool read_labels(const void *shared, size_t row, ResultCell *cells) {
    const LabelSource *source = shared;
    bool is_clustered = false;
    for (size_t i = 0; i < source->maps.count; i++)
        is_clustered |= source->maps.items[i].subsets[row] != nullptr;
    *cells++ = make_number_cell((double)row);
    for (size_t i = 0; is_clustered && i < source->experiment->runs.count; i++)
        cells[i] = make_number_cell(get_label(source, i, row));
    return is_clustered;
}

static ResultTable build_labels(Arena *arena, const Experiment *experiment) {
    LabelSource *source = NEW(arena, LabelSource, 1);
    *source =
        (LabelSource){experiment, .map_index_by_run = NEW(arena, size_t, experiment->runs.count)};
    ResultTable table = {"labels", arena, .read_row = read_labels, source,
                         experiment->table->row_count};
    result_table_add_columns(&table, "row");
    const RowSubset *previous = nullptr;
    for (size_t i = 0; i < experiment->runs.count; i++) {
        const RowSubset *subset = run_get_subset(experiment->runs.items[i]);
        if (!previous || subset->variant != previous->variant)
            PUSH(arena, source->maps, row_map_create(arena, experiment->table));
        source->map_index_by_run[i] = source->maps.count - 1;
        if (subset != previous)
            row_map_add_subset(source->maps.items[source->maps.count - 1], subset);
        previous = subset;
        PUSH(arena, table.column_names,
             format_run_id(arena, experiment, experiment->runs.items[i]));
    }
    return table;
}

void add_row_tables(ResultBuilder *builder) {
    PUSH(builder->arena, builder->results->tables, build_assignments(builder));
    if (builder->pipeline->writes_all_labels)
        PUSH(builder->arena, builder->results->tables,
             build_labels(builder->arena, builder->experiment));
}
