/* Calls an analysis plugin without groups, with one and with two, and hashes what it adds. */
#include "conformance/invocation.h"

#include "analysis/dataset.h"
#include "analysis/plugin_call.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "common/statistics.h"
#include "table/quartiles.h"

#include <math.h>

enum { MAX_GROUPS = 2, NOISE_PERIOD = 11, PROGRAM_COUNT = 4 };

static Column *add_column(Table *table, iolens_column column) {
    size_t index = table_find_or_add_column(table, &column, "");
    return &table->columns.items[index];
}

static void add_identity_columns(Arena *arena, Table *table) {
    static const char *const MEANINGS[] = {IOLENS_MEANS_JOB, IOLENS_MEANS_PROGRAM,
                                           IOLENS_MEANS_USER, IOLENS_MEANS_PATH};
    for (size_t i = 0; i < IOLENS_COUNT(MEANINGS); i++) {
        Column *column =
            add_column(table, (iolens_column){MEANINGS[i], IOLENS_CELL_TEXT, IOLENS_ROLE_IDENTITY,
                                              .meaning = MEANINGS[i]});
        for (size_t row = 0; row < table->row_count; row++)
            if (row % 13 != 12)
                table_set_string(
                    table, column, row,
                    arena_format(arena, "%s%zu", MEANINGS[i], i ? row % PROGRAM_COUNT : row));
    }
}

/* Adds a column with `meaning`, unless one exists. Its values are the target, with some missing. */
static void add_meaning_column(Table *table, const TestCase *test_case, const char *meaning) {
    if (table_find_column_by_meaning(table, meaning))
        return;
    Column *column = add_column(table, (iolens_column){meaning, .meaning = meaning});
    for (size_t row = 0; row < table->row_count; row++)
        table_set_number(table, column, row, row % 17 == 16 ? NAN : 1000 * test_case->target[row]);
}

/* The case's features, common columns of jobs, and one column of each required meaning. */
static void fill_table(Invocation *invocation, Table *table) {
    const iolens_matrix *matrix = invocation->test_case->points->all;
    table_add_rows(table, matrix->rows);
    for (size_t i = 0; matrix->values && i < matrix->columns; i++) {
        Column *column = add_column(table, (iolens_column){matrix->names[i]});
        for (size_t row = 0; row < matrix->rows; row++)
            table_set_number(table, column, row, matrix->values[row * matrix->columns + i]);
    }
    add_identity_columns(&invocation->arena, table);
    add_meaning_column(table, invocation->test_case, IOLENS_MEANS_BYTES);
    add_meaning_column(table, invocation->test_case, IOLENS_MEANS_RATE);
    for (const char *const *required = invocation->plugin->analysis.required_meanings;
         required && *required; required++)
        add_meaning_column(table, invocation->test_case,
                           string_split(&invocation->arena, *required, '|').items[0]);
}

typedef struct {
    iolens_cluster
        api; /* First member, so that get_statistics can convert its argument to a TestCluster. */
    const Table *table;
} TestCluster;

static iolens_statistics get_statistics(const iolens_cluster *cluster, size_t index) {
    const Table *table = ((const TestCluster *)cluster)->table;
    bool is_feature =
        index < table->columns.count && table->columns.items[index].role == IOLENS_ROLE_FEATURE;
    Arena arena = {};
    double *values = NEW(&arena, double, cluster->row_count);
    size_t count = 0, nonzero_count = 0;
    for (size_t i = 0; is_feature && i < cluster->row_count; i++) {
        double value = values[count] =
            column_get_number(&table->columns.items[index], cluster->rows[i]);
        count += isnan(value) ? 0 : 1;
        nonzero_count += value < 0 || value > 0;
    }
    Quartiles quartiles = compute_quartiles_alloc(values, count);
    iolens_statistics statistics = {count,
                                    nonzero_count,
                                    count ? compute_summary_stats(values, 1, count).mean : NAN,
                                    quartiles.lower,
                                    quartiles.median,
                                    quartiles.upper};
    arena_free(&arena);
    return statistics;
}

static int32_t get_label(size_t row_index) {
    return row_index % NOISE_PERIOD == NOISE_PERIOD - 1 ? IOLENS_NOISE
                                                        : (int32_t)(row_index % CASE_GROUP_COUNT);
}

/* A group of the table's rows from `first_row` on, whose exemplars are the case's rows. */
static const iolens_group *create_group(Invocation *invocation, const Table *table,
                                        size_t first_row, size_t row_count) {
    Arena *arena = &invocation->arena;
    LIST(const iolens_cluster *) clusters = {};
    for (int32_t index = 0; index <= CASE_GROUP_COUNT; index++) {
        int32_t label = index < CASE_GROUP_COUNT ? index : IOLENS_NOISE;
        LIST(uint32_t) rows = {};
        for (size_t i = 0; i < row_count; i++)
            if (get_label(i) == label)
                PUSH(arena, rows, (uint32_t)(first_row + i));
        if (rows.count == 0)
            continue;
        TestCluster *cluster = NEW(arena, TestCluster, 1);
        *cluster =
            (TestCluster){{sizeof(iolens_cluster), label, arena_format(arena, "class %d", label),
                           rows.count, rows.items, rows.items[0], index ? 0.9 : NAN,
                           index == CASE_GROUP_COUNT - 1, get_statistics},
                          table};
        PUSH(arena, clusters, &cluster->api);
    }
    iolens_matrix exemplars = *invocation->test_case->points->all;
    exemplars.rows = row_count;
    int32_t *labels = NEW(arena, int32_t, row_count);
    for (size_t i = 0; i < row_count; i++)
        labels[i] = get_label(i);
    iolens_group group = {sizeof group,   first_row ? "second" : "first",
                          row_count,      clusters.count,
                          clusters.items, arena_copy(arena, &exemplars, 1, sizeof exemplars),
                          labels};
    return arena_copy(arena, &group, 1, sizeof group);
}

static void hash_string(Invocation *invocation, const char *string) {
    hash_result_bytes(invocation, string, string ? strlen(string) : 0);
}

static void hash_finding(Invocation *invocation, const ScopedFinding *scoped) {
    const Finding *finding = &scoped->finding;
    const double numbers[] = {(double)scoped->group, (double)scoped->cluster, finding->kind,
                              isnan(finding->number) ? 0 : finding->number};
    hash_result_bytes(invocation, numbers, sizeof numbers);
    hash_string(invocation, finding->name);
    hash_string(invocation, finding->text);
    hash_string(invocation, finding->evidence);
    for (size_t row = 0; row < finding->table.rows.count; row++)
        hash_string(invocation,
                    string_join(&invocation->arena, finding->table.rows.items[row], ","));
    for (size_t i = 0; i < finding->chart.series.count; i++) {
        const Series *series = &finding->chart.series.items[i];
        hash_result_bytes(invocation, series->marks.items,
                          series->marks.count * sizeof(iolens_mark));
    }
}

static void hash_output(Invocation *invocation, Message *output) {
    NamedTables tables = {};
    ScopedFindings findings = {};
    decode_analysis_output(&invocation->arena, output, &tables, &findings);
    for (size_t i = 0; i < findings.count; i++)
        hash_finding(invocation, &findings.items[i]);
    for (size_t i = 0; i < tables.count; i++) {
        hash_table(invocation, tables.items[i].table);
        table_free(tables.items[i].table);
    }
    invocation->response.has_content = true; /* An empty output is a valid result. */
}

void call_analysis(Invocation *invocation) {
    Table table = {};
    fill_table(invocation, &table);
    for (size_t group_count = 0; group_count <= min_size(MAX_GROUPS, table.row_count);
         group_count++) {
        AnalysisInput input = {&table};
        for (size_t i = 0; i < group_count; i++)
            PUSH(&invocation->arena, input.groups,
                 create_group(invocation, &table, i * (table.row_count / group_count),
                              table.row_count / group_count));
        Message output = {};
        iolens_status status =
            call_analysis_plugin(&invocation->call.host, invocation->plugin, &input, &output);
        if (begin_result(invocation, take_call_result(invocation, status)))
            hash_output(invocation, &output);
        arena_free(&output.arena);
    }
    table_free(&table);
}
