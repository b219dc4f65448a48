/* The tables and charts about phases. */
#include "phases.h"

#include "common/minmax.h"
#include "findings/load.h"

#include <math.h>
#include <string.h>

enum { MAX_REPORT_ROWS = 400, MAX_NAMED_GROUPS = 4 };

static const char *format_number(Scope scope, int precision, double number) {
    return isnan(number) ? "" : FORMAT(scope, "%.*f", precision, number);
}

static void add_cluster_table(Scope scope, const GroupPhases *group) {
    const char *cells[1 + MAX_DISPLAYED_CLUSTERS][8] = {
        {"cluster", "phase", "its percent", "jobs", "phases", "I/O time (s)", "a job (s)", "name"}};
    const char *names[MAX_DISPLAYED_CLUSTERS] = {};
    double mean_times[MAX_DISPLAYED_CLUSTERS] = {}, total_time = 0;
    size_t count = min_size(scope.group->cluster_count, MAX_DISPLAYED_CLUSTERS);
    for (size_t i = 0; i < count; i++) {
        const iolens_cluster *cluster = scope.group->clusters[i];
        const ClusterPhases *phases = &group->clusters[i];
        double time = sum_cluster_load(scope.analysis->dataset, cluster, LOAD_IO_TIME);
        total_time += time;
        names[i] = phases->name;
        mean_times[i] = time / (double)cluster->row_count;
        const char *row[] = {FORMAT(scope, "%d", cluster->label),
                             phases->main_phase ? phases->main_phase->letter : "",
                             format_number(scope, 1, phases->percent),
                             FORMAT(scope, "%zu", cluster->row_count),
                             FORMAT(scope, "%zu", phases->phase_count),
                             format_number(scope, 2, time),
                             format_number(scope, 3, mean_times[i]),
                             phases->name};
        memcpy(cells[1 + i], row, sizeof row);
    }
    iolens_finding table = {.kind = IOLENS_FINDING_TABLE,
                            .outputs = IOLENS_OUTPUT_SUMMARY,
                            .name = "clusters",
                            .cells = (const char *const *)cells,
                            .row_count = 1 + count,
                            .column_count = IOLENS_COUNT(cells[0])};
    add_finding(scope, table);
    table.outputs = IOLENS_OUTPUT_REPORT;
    table.text =
        FORMAT(scope, "The classes and their main phases%s",
               scope.group->cluster_count > count ? " (the largest; clusters.csv has all)" : "");
    add_finding(scope, table);
    add_finding(scope, (iolens_finding){.kind = IOLENS_FINDING_TABLE,
                                        .outputs = IOLENS_OUTPUT_REPORT,
                                        .name = "means"});
    if (total_time > 0)
        add_cluster_chart(scope,
                          (iolens_finding){.position = 420,
                                           .name = "mean-io-time",
                                           .text = "Mean I/O time of a job by class",
                                           .x = {"seconds"}},
                          names, mean_times);
}

void report_group_phases(Scope scope, const GroupPhases *group) {
    for (size_t i = 0; i < scope.group->cluster_count; i++) {
        Scope cluster_scope = get_cluster_scope(scope, i);
        const ClusterPhases *cluster = &group->clusters[i];
        const Phase *phase = cluster->main_phase;
        if (phase)
            add_finding(cluster_scope, (iolens_finding){.kind = IOLENS_FINDING_CLUSTER_NAME,
                                                        .text = cluster->name});
        add_finding(cluster_scope, (iolens_finding){.kind = IOLENS_FINDING_VALUE,
                                                    .name = "phase",
                                                    .text = phase ? phase->letter : nullptr,
                                                    .number = NAN});
        add_value(cluster_scope, "phase_percent", phase ? cluster->percent : NAN);
        add_value(cluster_scope, "phases", (double)cluster->phase_count);
        add_value(cluster_scope, "mixed", is_mixed(cluster));
    }
    if (group->phase_count == 0)
        return;
    const char *count = FORMAT(scope, "%zu", group->phase_count);
    add_value(scope, "phases", (double)group->phase_count);
    add_cell(scope, IOLENS_OUTPUT_REPORT, "distinct phases", count);
    add_finding(scope, (iolens_finding){.kind = IOLENS_FINDING_FACT,
                                        .outputs = IOLENS_OUTPUT_SUMMARY,
                                        .name = FORMAT(scope, "distinct phase%s",
                                                       get_plural_suffix(group->phase_count)),
                                        .text = count});
    add_cluster_table(scope, group);
}

static iolens_status join_groups(Scope scope, const Phase *phase, const char *separator,
                                 const char **result) {
    size_t length = 1;
    for (size_t i = 0; i < phase->group_count; i++)
        length += strlen(phase->groups[i]) + strlen(separator);
    char *buffer;
    ALLOCATE(scope.host, buffer, length);
    char *end = buffer;
    for (size_t i = 0; i < phase->group_count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), phase->groups[i]);
    *result = FORMAT(scope, "%s", buffer);
    scope.host->release(scope.host, buffer);
    return IOLENS_OK;
}

static iolens_status add_main_phase_table(Scope scope, Phase *const *phases, size_t count,
                                          bool is_recurring) {
    static const char *const HEADER[] = {"phase", "jobs", "groups", "patterns"};
    const char **cells;
    ALLOCATE(scope.host, cells, (1 + count) * IOLENS_COUNT(HEADER));
    memcpy(cells, HEADER, sizeof HEADER);
    size_t row_count = 1;
    for (size_t i = 0; i < count; i++) {
        const Phase *phase = phases[i];
        if (phase->cluster_count == 0 || (phase->group_count > 1) != is_recurring)
            continue;
        const char *row[] = {phase->letter, FORMAT(scope, "%zu", phase->job_count),
                             FORMAT(scope, "%zu, %s to %s", phase->group_count, phase->groups[0],
                                    phase->groups[phase->group_count - 1]),
                             phase->name};
        if (phase->group_count <= MAX_NAMED_GROUPS)
            TRY(join_groups(scope, phase, " ", &row[2]));
        memcpy(cells + row_count++ * IOLENS_COUNT(HEADER), row, sizeof row);
    }
    iolens_finding table = {.kind = IOLENS_FINDING_TABLE,
                            .outputs = IOLENS_OUTPUT_SUMMARY,
                            .position = scope.analysis->group_count > 1 ? 250 : 370,
                            .text = is_recurring ? "Main phases that recur"
                                                 : "Main phases of one group",
                            .cells = cells,
                            .row_count = row_count,
                            .column_count = IOLENS_COUNT(HEADER)};
    add_finding(scope, table);
    table.outputs = IOLENS_OUTPUT_REPORT;
    table.row_count = min_size(row_count, MAX_REPORT_ROWS);
    add_finding(scope, table);
    return IOLENS_OK;
}

iolens_status report_phases(Scope scope, Phase *const *phases, size_t count) {
    static const iolens_column COLUMNS[] = {{"phase", IOLENS_CELL_TEXT},
                                            {"name", IOLENS_CELL_TEXT},
                                            {"jobs"},
                                            {"clusters"},
                                            {"groups", IOLENS_CELL_TEXT},
                                            {"recurring"}};
    enum {
        COLUMN_LETTER,
        COLUMN_NAME,
        COLUMN_JOBS,
        COLUMN_CLUSTERS,
        COLUMN_GROUPS,
        COLUMN_RECURRING
    };
    iolens_table *table = create_result_table(scope, "phases", COLUMNS, IOLENS_COUNT(COLUMNS));
    for (size_t i = 0; i < count; i++) {
        const Phase *phase = phases[i];
        const char *groups;
        TRY(join_groups(scope, phase, "|", &groups));
        table->add_row(table);
        table->set_text(table, COLUMN_LETTER, phase->letter);
        table->set_text(table, COLUMN_NAME, phase->name);
        table->set_number(table, COLUMN_JOBS, (double)phase->job_count);
        table->set_number(table, COLUMN_CLUSTERS, (double)phase->cluster_count);
        table->set_text(table, COLUMN_GROUPS, groups);
        table->set_number(table, COLUMN_RECURRING, phase->group_count > 1);
    }
    TRY(add_main_phase_table(scope, phases, count, true));
    return add_main_phase_table(scope, phases, count, false);
}
