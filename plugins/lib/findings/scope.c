#include "findings/scope.h"

#include "common/minmax.h"
#include "common/quartiles.h"

#include <math.h>

iolens_status visit_groups(Scope scope, iolens_status (*visit)(Scope scope)) {
    for (size_t i = 0; i < scope.analysis->group_count; i++)
        TRY(scope.host->cancelled(scope.host) ? IOLENS_CANCELLED
                                              : visit(get_group_scope(scope, i)));
    return IOLENS_OK;
}

void add_finding(Scope scope, iolens_finding finding) {
    finding.size = sizeof finding;
    finding.group = scope.group;
    finding.cluster = scope.cluster;
    scope.analysis->add_finding(scope.analysis, &finding);
}

void add_value(Scope scope, const char *name, double number) {
    add_finding(scope,
                (iolens_finding){.kind = IOLENS_FINDING_VALUE, .name = name, .number = number});
}

void add_cell(Scope scope, unsigned output, const char *heading, const char *text) {
    add_finding(scope,
                (iolens_finding){
                    .kind = IOLENS_FINDING_CELL, .outputs = output, .name = heading, .text = text});
}

void add_fact(Scope scope, int position, const char *name, const char *text) {
    add_finding(scope, (iolens_finding){.kind = IOLENS_FINDING_FACT,
                                        .outputs = IOLENS_OUTPUT_REPORT,
                                        .position = position,
                                        .name = name,
                                        .text = text});
}

void add_point(Scope scope, const char *text) {
    add_finding(scope, (iolens_finding){.kind = IOLENS_FINDING_POINT,
                                        .outputs = IOLENS_OUTPUT_REPORT,
                                        .position = 150,
                                        .text = text});
}

iolens_table *create_result_table(Scope scope, const char *name, const iolens_column *columns,
                                  size_t column_count) {
    iolens_table *table = scope.analysis->get_result_table(scope.analysis, name);
    for (size_t i = 0; i < column_count; i++)
        table->column(table, &columns[i]);
    return table;
}

void add_cluster_row(Scope scope, iolens_table *table) {
    table->add_row(table);
    table->set_text(table, 0, scope.group->name);
    table->set_number(table, 1, scope.cluster->label);
}

const char *format_cluster_title(Scope scope, const char *name) {
    int32_t label = scope.cluster->label;
    return label == IOLENS_NOISE ? name : FORMAT(scope, "%d: %s", label, name);
}

void add_cluster_chart(Scope scope, iolens_finding chart, const char *const *names,
                       const double *lengths) {
    const char *titles[MAX_DISPLAYED_CLUSTERS];
    iolens_mark bars[MAX_DISPLAYED_CLUSTERS];
    iolens_series series[MAX_DISPLAYED_CLUSTERS];
    size_t count = min_size(scope.group->cluster_count, MAX_DISPLAYED_CLUSTERS);
    for (size_t i = 0; i < count; i++) {
        bool is_noise = scope.group->clusters[i]->label == IOLENS_NOISE;
        titles[i] = format_cluster_title(get_cluster_scope(scope, i), names[i]);
        bars[i] = iolens_make_bar(i, 0, 1, lengths[i]);
        series[i] = (iolens_series){
            nullptr, is_noise ? IOLENS_STYLE_GREY : min_size(i, IOLENS_STYLE_GREY), &bars[i], 1};
    }
    chart.kind = IOLENS_FINDING_CHART;
    chart.chart_kind = IOLENS_CHART_RECTANGLES;
    chart.y = (iolens_axis){nullptr, titles, count};
    chart.series = series;
    chart.series_count = count;
    add_finding(scope, chart);
}

iolens_status compute_median(Scope scope, const char *meaning, double *median) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    const iolens_cluster *cluster = scope.cluster;
    size_t column = dataset->find_meaning(dataset, meaning);
    iolens_statistics statistics = cluster->get_statistics(cluster, column);
    *median = statistics.median;
    if (statistics.count || column == IOLENS_NOT_FOUND)
        return IOLENS_OK;
    double *values;
    SortItem *scratch;
    ALLOCATE(scope.host, values, cluster->row_count);
    ALLOCATE(scope.host, scratch, 2 * cluster->row_count);
    for (size_t i = 0; i < cluster->row_count; i++)
        values[i] = dataset->get_number(dataset, cluster->rows[i], column);
    *median = compute_quartiles(values, cluster->row_count, scratch).median;
    scope.host->release(scope.host, scratch);
    scope.host->release(scope.host, values);
    return IOLENS_OK;
}

const char *format_rate(Scope scope, double rate) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    const iolens_column *column =
        dataset->get_column(dataset, dataset->find_meaning(dataset, IOLENS_MEANS_RATE));
    return FORMAT(scope, "%s %s", format_value(column->unit, rate).chars,
                  *column->unit ? column->unit : FORMAT(scope, "(%s)", column->name));
}
