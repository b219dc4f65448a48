/* Each cluster's bytes, I/O time, metadata calls and core-hours. */
#include "workload.h"

#include "common/minmax.h"

#include <math.h>

static const struct {
    const char *title, *share_column;
} LOADS[LOAD_COUNT] = {{"bytes", "bytes_share"},
                       {"I/O time", "io_time_share"},
                       {"metadata calls", "metadata_share"},
                       {"core-hours", "core_hour_share"}};

/* NaN for a load that the dataset does not have. */
typedef struct {
    double amounts[LOAD_COUNT], shares[LOAD_COUNT];
} ClusterLoad;

/* Adds the rows in table order, so that the total does not depend on the clustering. */
static double sum_group_load(const iolens_dataset *dataset, const uint8_t *is_in_group,
                             size_t first_row, size_t end_row, LoadKind kind) {
    LoadColumns columns = find_load_columns(dataset, kind);
    double total = 0;
    for (size_t row = first_row; row < end_row && !isnan(total); row++)
        total += is_in_group[row - first_row] ? get_row_load(columns, row) : 0;
    return total;
}

static iolens_status compute_loads(Scope scope, ClusterLoad *loads) {
    const iolens_group *group = scope.group;
    size_t first_row = SIZE_MAX, end_row = 0;
    for (size_t i = 0; i < group->cluster_count; i++) {
        const iolens_cluster *cluster = group->clusters[i];
        first_row = min_size(first_row, cluster->rows[0]);
        end_row = max_size(end_row, (size_t)cluster->rows[cluster->row_count - 1] + 1);
    }
    uint8_t *is_in_group;
    ALLOCATE(scope.host, is_in_group, end_row - first_row);
    for (size_t i = 0; i < group->cluster_count; i++)
        for (size_t j = 0; j < group->clusters[i]->row_count; j++)
            is_in_group[group->clusters[i]->rows[j] - first_row] = 1;
    for (LoadKind kind = 0; kind < LOAD_COUNT; kind++) {
        double total =
            sum_group_load(scope.analysis->dataset, is_in_group, first_row, end_row, kind);
        for (size_t i = 0; i < group->cluster_count; i++) {
            loads[i].amounts[kind] =
                sum_cluster_load(scope.analysis->dataset, group->clusters[i], kind);
            loads[i].shares[kind] = total > 0 ? loads[i].amounts[kind] / total : NAN;
        }
    }
    scope.host->release(scope.host, is_in_group);
    return IOLENS_OK;
}

static iolens_status report_median_job(Scope scope) {
    double bytes, rate;
    TRY(compute_median(scope, IOLENS_MEANS_BYTES, &bytes));
    TRY(compute_median(scope, IOLENS_MEANS_RATE, &rate));
    add_value(scope, "median_bytes", bytes);
    add_value(scope, "median_rate", rate);
    add_fact(scope, 170, "Median job",
             FORMAT(scope, "%s%s%s", format_value("B", bytes).chars,
                    isnan(rate)    ? ""
                    : isnan(bytes) ? "at "
                                   : " at ",
                    isnan(rate) ? "" : format_rate(scope, rate)));
    return IOLENS_OK;
}

static iolens_status report_cluster(Scope scope, const ClusterLoad *load) {
    const iolens_cluster *cluster = scope.cluster;
    for (LoadKind kind = 0; kind < LOAD_COUNT; kind++) {
        add_value(scope, LOADS[kind].share_column, load->shares[kind]);
        bool is_in_summary = kind == LOAD_BYTES || kind == LOAD_IO_TIME;
        add_cell(scope, IOLENS_OUTPUT_REPORT | (is_in_summary ? IOLENS_OUTPUT_SUMMARY : 0),
                 LOADS[kind].title, format_share(load->shares[kind]).chars);
    }
    add_value(scope, "io_time_total", load->amounts[LOAD_IO_TIME]);
    add_value(scope, "io_time_mean", load->amounts[LOAD_IO_TIME] / (double)cluster->row_count);
    size_t batch_job_count;
    TRY(count_batch_jobs(scope, cluster->rows, cluster->row_count, &batch_job_count));
    add_value(scope, "batch_jobs", batch_job_count ? (double)batch_job_count : NAN);
    if (batch_job_count && batch_job_count < cluster->row_count)
        add_fact(scope, 150, "Batch jobs", format_count(batch_job_count).chars);
    double core_hours = load->amounts[LOAD_CORE_HOURS];
    add_value(scope, "core_hours", core_hours);
    add_cell(scope, IOLENS_OUTPUT_SUMMARY, "core-hours",
             isnan(core_hours) ? "" : FORMAT(scope, core_hours < 10 ? "%.2f" : "%.0f", core_hours));
    if (core_hours > 0)
        add_fact(scope, 160, "Core-hours",
                 FORMAT(scope, core_hours < 10 ? "%.2g" : "%.0f", core_hours));
    return report_median_job(scope);
}

/* One point for each cluster that has the largest share of some load. */
static void report_heaviest_clusters(Scope scope, const ClusterLoad *loads) {
    size_t count = scope.group->cluster_count, heaviest[LOAD_COUNT] = {};
    for (LoadKind kind = 0; kind < LOAD_COUNT; kind++)
        for (size_t i = 0; i < count; i++)
            heaviest[kind] =
                loads[i].shares[kind] > loads[heaviest[kind]].shares[kind] ? i : heaviest[kind];
    for (size_t i = 0; i < count && count > 1; i++) {
        const char *list = "";
        for (LoadKind kind = 0; kind < LOAD_COUNT; kind++)
            if (heaviest[kind] == i && loads[i].shares[kind] > 0)
                list = FORMAT(scope, "%s%s%s (%s)", list, *list ? " and " : "", LOADS[kind].title,
                              format_share(loads[i].shares[kind]).chars);
        if (*list)
            add_finding(
                scope,
                (iolens_finding){
                    .kind = IOLENS_FINDING_POINT,
                    .position = 150,
                    .text = FORMAT(scope, "“%s”, with %s of the jobs, has the most %s.",
                                   scope.group->clusters[i]->name,
                                   format_share(get_job_share(get_cluster_scope(scope, i))).chars,
                                   list)});
    }
}

static void add_charts(Scope scope, const ClusterLoad *loads) {
    size_t count = min_size(scope.group->cluster_count, MAX_DISPLAYED_CLUSTERS);
    const char *names[MAX_DISPLAYED_CLUSTERS] = {}, *titles[MAX_DISPLAYED_CLUSTERS];
    iolens_mark job_bars[MAX_DISPLAYED_CLUSTERS], byte_bars[MAX_DISPLAYED_CLUSTERS];
    double io_times[MAX_DISPLAYED_CLUSTERS] = {};
    for (size_t i = 0; i < count; i++) {
        names[i] = scope.group->clusters[i]->name;
        titles[i] = format_cluster_title(get_cluster_scope(scope, i), names[i]);
        job_bars[i] = iolens_make_bar(i, 0, 2, 100 * get_job_share(get_cluster_scope(scope, i)));
        byte_bars[i] = iolens_make_bar(i, 1, 2, 100 * loads[i].shares[LOAD_BYTES]);
        io_times[i] = loads[i].amounts[LOAD_IO_TIME];
    }
    const iolens_series series[] = {{"jobs", IOLENS_STYLE_GREY, job_bars, count},
                                    {"bytes", 0, byte_bars, count}};
    if (!isnan(loads[0].shares[LOAD_BYTES]))
        add_finding(scope,
                    (iolens_finding){.kind = IOLENS_FINDING_CHART,
                                     .name = "shares",
                                     .text = "Each class's share of the jobs and of the bytes",
                                     .chart_kind = IOLENS_CHART_RECTANGLES,
                                     .x = {"percent"},
                                     .y = {nullptr, titles, count},
                                     .series = series,
                                     .series_count = IOLENS_COUNT(series)});
    if (!isnan(loads[0].shares[LOAD_IO_TIME]))
        add_cluster_chart(scope,
                          (iolens_finding){.position = 410,
                                           .name = "io-time",
                                           .text = "Total I/O time by class",
                                           .x = {"seconds"}},
                          names, io_times);
}

iolens_status report_loads(Scope scope) {
    double total_bytes = 0;
    for (size_t index = 0; index < scope.analysis->group_count; index++) {
        Scope group_scope = get_group_scope(scope, index);
        ClusterLoad *loads;
        ALLOCATE(scope.host, loads, group_scope.group->cluster_count);
        TRY(compute_loads(group_scope, loads));
        for (size_t i = 0; i < group_scope.group->cluster_count; i++) {
            TRY(report_cluster(get_cluster_scope(group_scope, i), &loads[i]));
            total_bytes += loads[i].amounts[LOAD_BYTES];
        }
        report_heaviest_clusters(group_scope, loads);
        add_charts(group_scope, loads);
    }
    if (total_bytes > 0)
        add_fact(scope, 250, "Moved", format_bytes(total_bytes).chars);
    return IOLENS_OK;
}
