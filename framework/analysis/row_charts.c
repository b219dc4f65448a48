/* The report's charts of a group's rows: their map, and the clusters' shares over time. */
#include "analysis/builder.h"

#include "common/format.h"
#include "common/minmax.h"
#include "linalg/pca.h"
#include "table/calendar.h"

enum {
    MAX_MAP_POINTS = 3000,
    MAX_MAP_VALUES = 300000,
    MIN_POINTS_PER_SERIES = 10,
    MAX_PERIODS = 60
};

/* A series for each cluster that has a style of its own, then one for the rest. */
static void add_cluster_series(Arena *arena, Chart *chart, const GroupAnalysis *group) {
    size_t cluster_count = group->best->run->cluster_count;
    size_t styled_count = min_size(cluster_count, IOLENS_STYLE_COUNT);
    for (size_t i = 0; i < styled_count; i++)
        chart_add_series(arena, chart, group->result->clusters.items[i].title, i);
    if (group->best->cluster_count > styled_count)
        chart_add_series(arena, chart, cluster_count > styled_count ? "other" : "noise",
                         IOLENS_STYLE_GREY);
}

static size_t get_series_index(const RunProfile *profile, size_t row) {
    return min_size((size_t)(get_row_cluster(profile, row) - profile->clusters),
                    IOLENS_STYLE_COUNT);
}

static Chart build_map(const ResultBuilder *builder, const GroupAnalysis *group) {
    const RunProfile *profile = group->best;
    const Model *model = &group->group->model;
    const RowSubset *subset = run_get_subset(profile->run);
    size_t dimensions = model->features.count, series_counts[IOLENS_STYLE_COUNT + 1] = {};
    size_t max_count = min_size(MAX_MAP_POINTS / min_size(builder->report_group_count, 6),
                                MAX_MAP_VALUES / dimensions + 1);
    size_t stride = ceil_div(subset->row_count, max_count);
    Arena scratch = {};
    LIST(size_t) rows = {};
    for (size_t row = 0; row < subset->row_count; row++) {
        size_t index = series_counts[get_series_index(profile, row)]++;
        if ((index % stride == 0 || index < MIN_POINTS_PER_SERIES) &&
            !get_row_cluster(profile, row)->is_set_aside)
            PUSH(&scratch, rows, row);
    }
    Projection projection = create_projection(&scratch, model, builder->table);
    double *points = NEW(&scratch, double, rows.count *dimensions);
    double *scores = NEW(&scratch, double, 2 * rows.count);
    for (size_t i = 0; i < rows.count; i++)
        project_row(&projection, subset->table_rows[rows.items[i]], points + i * dimensions);
    if (!compute_principal_scores(points, rows.count, dimensions, 2, scores))
        exit_out_of_memory();
    const char *count =
        stride > 1 ? arena_format(&scratch, "%s of ", format_count(rows.count).chars) : "";
    Chart chart = {IOLENS_CHART_POINTS,
                   arena_format(builder->arena, "Map of %sthe %s", count, builder->row_plural),
                   {"first principal component"},
                   {"second principal component"}};
    add_cluster_series(builder->arena, &chart, group);
    for (size_t i = 0; chart.series.count && i < rows.count; i++)
        PUSH(builder->arena, chart.series.items[get_series_index(profile, rows.items[i])].marks,
             {scores[2 * i], scores[2 * i + 1]});
    arena_free(&scratch);
    return chart;
}

typedef struct {
    const Period *period;
    long first_index;
    size_t count;
} TimeAxis;

/* The shortest period that gives few enough bars. With few rows in each, bars show only chance. */
static TimeAxis choose_time_axis(const RowSubset *subset, const double *start_times) {
    double first = INFINITY, last = -INFINITY;
    for (size_t row = 0; row < subset->row_count; row++) {
        first = fmin(first, start_times[subset->table_rows[row]]);
        last = fmax(last, start_times[subset->table_rows[row]]);
    }
    if (!(first < last))
        return (TimeAxis){};
    long max_count = (long)max_size(min_size(MAX_PERIODS, subset->row_count / 25), 6);
    const Period *period = PERIODS;
    while (period + 1 < PERIODS + PERIOD_COUNT &&
           get_period_index(period, last) - get_period_index(period, first) >= max_count)
        period++;
    long first_index = get_period_index(period, first);
    return (TimeAxis){period, first_index,
                      (size_t)(get_period_index(period, last) - first_index + 1)};
}

static Chart build_shares_over_time(const ResultBuilder *builder, const GroupAnalysis *group,
                                    const double *start_times, TimeAxis axis) {
    Arena *arena = builder->arena;
    const RowSubset *subset = run_get_subset(group->best->run);
    Chart chart = {
        IOLENS_CHART_RECTANGLES,
        arena_format(arena, "Shares of the %s by %s", builder->row_plural, axis.period->name),
        {"start time, UTC"},
        {"percent"}};
    add_cluster_series(arena, &chart, group);
    size_t series_count = chart.series.count;
    double *counts = NEW(arena, double, axis.count *series_count);
    for (size_t row = 0; row < subset->row_count; row++) {
        double time = start_times[subset->table_rows[row]];
        if (!isnan(time))
            counts[(size_t)(get_period_index(axis.period, time) - axis.first_index) * series_count +
                   get_series_index(group->best, row)]++;
    }
    for (size_t bar = 0; bar < axis.count; bar++, counts += series_count) {
        double total = compute_summary_stats(counts, 1, series_count).mean * (double)series_count,
               below = 0;
        PUSH(arena, chart.x.categories,
             format_period_start(arena, axis.period, axis.first_index + (long)bar));
        for (size_t i = 0; i < series_count; i++) {
            if (counts[i] > 0)
                PUSH(arena, chart.series.items[i].marks,
                     {(double)bar + 0.08, 100 * below / total, (double)bar + 0.92,
                      100 * (below + counts[i]) / total});
            below += counts[i];
        }
    }
    return chart;
}

void add_row_charts(ResultBuilder *builder, const GroupAnalysis *group, const double *start_times) {
    FindingWriter writer = {builder->arena, &group->result->findings, IOLENS_OUTPUT_REPORT,
                            .position = 500};
    write_chart(&writer, "map", build_map(builder, group));
    writer.position = 600;
    TimeAxis axis = choose_time_axis(run_get_subset(group->best->run), start_times);
    if (axis.count > 1)
        write_chart(&writer, "shares-over-time",
                    build_shares_over_time(builder, group, start_times, axis));
}
