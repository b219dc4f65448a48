/* The programs, users and file systems of each cluster's jobs. */
#include "workload.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "findings/value_counts.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES_IN_FACT = 3, MAX_NAME_LENGTH = 60, MAX_CHART_PROGRAMS = 15 };
enum { COLUMN_VALUE = 2, COLUMN_JOBS, COLUMN_SHARE, COLUMN_CORE_HOURS };

typedef struct {
    const char *meaning, *table_name, *column_name, *title;
} Attribute;

/* The first is also shown in the summary and in a chart. */
static const Attribute ATTRIBUTES[] = {
    {IOLENS_MEANS_PROGRAM, "programs", "program", "Programs"},
    {IOLENS_MEANS_USER, "users", "user", "Users"},
    {IOLENS_MEANS_FILE_SYSTEM, "file_systems", "file_system", "File systems"},
};

static int compare_counts(const void *a, const void *b) {
    const ValueCount *left = a, *right = b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return strcmp(left->value, right->value);
}

/* The most frequent first. Each item's `sum` is its core-hours. */
static iolens_status count_values(Scope scope, size_t column, ValueCounts *counts) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    LoadColumns core_hours = find_load_columns(dataset, LOAD_CORE_HOURS);
    TRY(value_counts_init(scope.host, counts, scope.cluster->row_count));
    for (size_t i = 0; i < scope.cluster->row_count; i++) {
        const char *value = dataset->get_text(dataset, scope.cluster->rows[i], column);
        if (!value)
            continue;
        ValueCount *item = value_counts_get(counts, value);
        item->count++;
        item->sum += get_row_load(core_hours, scope.cluster->rows[i]);
    }
    qsort(counts->items, counts->count, sizeof(ValueCount), compare_counts);
    return IOLENS_OK;
}

static void report_counts(Scope scope, const Attribute *attribute, const ValueCounts *counts,
                          iolens_table *table) {
    const char *list = "";
    double job_count = (double)scope.cluster->row_count;
    for (size_t i = 0; i < counts->count; i++) {
        const ValueCount *item = &counts->items[i];
        add_cluster_row(scope, table);
        table->set_text(table, COLUMN_VALUE, item->value);
        table->set_number(table, COLUMN_JOBS, (double)item->count);
        table->set_number(table, COLUMN_SHARE, (double)item->count / job_count);
        table->set_number(table, COLUMN_CORE_HOURS, item->sum);
        size_t length = get_clipped_length(item->value, MAX_NAME_LENGTH);
        if (i < MAX_NAMES_IN_FACT)
            list =
                FORMAT(scope, "%s%s%.*s%s (%.0f%%)", list, i ? ", " : "", (int)length, item->value,
                       item->value[length] ? "…" : "", 100 * (double)item->count / job_count);
    }
    add_fact(scope, 250, attribute->title, list);
    if (attribute == ATTRIBUTES)
        add_cell(scope, IOLENS_OUTPUT_SUMMARY, "most-run program",
                 counts->count
                     ? FORMAT(scope, "%s (%zu)", counts->items->value, counts->items->count)
                     : "");
}

static iolens_status add_program_chart(Scope scope, const ValueCounts *totals) {
    SortItem *order;
    ALLOCATE(scope.host, order, 2 * totals->count);
    for (uint32_t i = 0; i < totals->count; i++)
        order[i] = (SortItem){~totals->items[i].count, i};
    sort_items(order, totals->count);
    const char *names[MAX_CHART_PROGRAMS];
    iolens_mark bars[MAX_CHART_PROGRAMS];
    size_t count = min_size(totals->count, MAX_CHART_PROGRAMS);
    for (size_t i = 0; i < count; i++) {
        names[i] = totals->items[order[i].index].value;
        bars[i] = iolens_make_bar(i, 0, 1, (double)totals->items[order[i].index].count);
    }
    if (count)
        add_finding(scope, (iolens_finding){.kind = IOLENS_FINDING_CHART,
                                            .position = 350,
                                            .name = "programs",
                                            .text = "The most-run programs",
                                            .chart_kind = IOLENS_CHART_RECTANGLES,
                                            .x = {"jobs", .is_integer = true},
                                            .y = {nullptr, names, count},
                                            .series = &(iolens_series){nullptr, 0, bars, count},
                                            .series_count = 1});
    return IOLENS_OK;
}

static iolens_status report_attribute(Scope scope, const Attribute *attribute, size_t column) {
    const iolens_column columns[] = {{"group", IOLENS_CELL_TEXT},
                                     {"cluster"},
                                     {attribute->column_name, IOLENS_CELL_TEXT},
                                     {"jobs"},
                                     {"share"},
                                     {"core_hours"}};
    iolens_table *table =
        create_result_table(scope, attribute->table_name, columns, IOLENS_COUNT(columns));
    ValueCounts totals, counts;
    TRY(value_counts_init(scope.host, &totals, scope.analysis->dataset->row_count));
    for (size_t index = 0; index < scope.analysis->group_count; index++) {
        Scope group_scope = get_group_scope(scope, index);
        for (size_t i = 0; i < group_scope.group->cluster_count; i++) {
            TRY(count_values(get_cluster_scope(group_scope, i), column, &counts));
            report_counts(get_cluster_scope(group_scope, i), attribute, &counts, table);
            for (size_t j = 0; j < counts.count; j++)
                value_counts_get(&totals, counts.items[j].value)->count += counts.items[j].count;
            value_counts_free(scope.host, &counts);
        }
    }
    if (attribute == ATTRIBUTES)
        TRY(add_program_chart(scope, &totals));
    value_counts_free(scope.host, &totals);
    return IOLENS_OK;
}

iolens_status report_owners(Scope scope) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    for (size_t i = 0; i < IOLENS_COUNT(ATTRIBUTES); i++) {
        size_t column = dataset->find_meaning(dataset, ATTRIBUTES[i].meaning);
        if (column != IOLENS_NOT_FOUND)
            TRY(report_attribute(scope, &ATTRIBUTES[i], column));
    }
    return IOLENS_OK;
}
