/* The host's findings about the methods, for the report. */
#include "analysis/builder.h"

#include "base/string_utils.h"
#include "common/minmax.h"

enum {
    MAX_CHARTED_METRICS = 4,
    MAX_POINTS_PER_LINE = 200,
    MAX_LEADERBOARD_CELLS = 30000,
    MAX_LEADERBOARD_ROWS = 300,
    MAX_LISTED_FEATURES = 30,
    MAX_LISTED_METHODS = 12
};

typedef LIST(const ScoreColumn *) ScoreColumnList;

/* Those that decide the ranking come first. */
static ScoreColumnList choose_charted_columns(Arena *arena, const Pipeline *pipeline) {
    ScoreColumnList columns = {};
    if (pipeline->elbow_column && pipeline->elbow_column != pipeline->rank_column)
        PUSH(arena, columns, pipeline->elbow_column);
    PUSH(arena, columns, pipeline->rank_column);
    for (size_t i = 0; i < pipeline->metrics.count && columns.count < MAX_CHARTED_METRICS; i++) {
        const ScoreColumn *column = find_score_column(pipeline, SCORE_METRIC, i);
        if (column != pipeline->rank_column && column != pipeline->elbow_column)
            PUSH(arena, columns, column);
    }
    return columns;
}

static Chart create_score_chart(Arena *arena, const ScoreColumn *column, const char *series_kind) {
    return (Chart){IOLENS_CHART_LINES,
                   arena_format(arena, "%s against k, by %s", column->name, series_kind),
                   {"k", .is_integer = true},
                   {column->lower_is_better ? "lower is better" : "higher is better"}};
}

static void add_sweep_series(Arena *arena, Chart *chart, const KSweep *sweep,
                             const ScoreColumn *column, const char *name) {
    Series series = {name, chart->series.count};
    bool has_scores = false;
    for (const Run *run = sweep->runs; run < sweep->runs + sweep->run_count;
         run += ceil_div(sweep->run_count, MAX_POINTS_PER_LINE)) {
        PUSH(arena, series.marks,
             {(double)(run->k ? run->k : run->cluster_count), run_get_score(run, column)});
        has_scores |= !isnan(run_get_score(run, column));
    }
    if (has_scores && chart->series.count < IOLENS_STYLE_COUNT)
        PUSH(arena, chart->series, series);
}

static const char *format_selection_name(Arena *arena, const FeatureSelection *selection) {
    return string_join_nonempty(arena, selection->selector->label,
                                string_join_nonempty(arena,
                                                     selection->subset->variant->swept_options,
                                                     selection->settings->swept_options));
}

static void write_score_charts(const FindingWriter *writer, const Experiment *experiment,
                               const KSweep *best, const ScoreColumn *column) {
    Arena *arena = writer->arena;
    Chart clusterers = create_score_chart(
        arena, column,
        arena_format(arena, "clusterer (%s features)", best->selection->selector->label));
    Chart selectors = create_score_chart(
        arena, column, arena_format(arena, "selector (%s)", best->clusterer->stage.label));
    for (size_t i = 0; i < experiment->sweeps.count; i++) {
        const KSweep *sweep = experiment->sweeps.items[i];
        if (sweep->selection == best->selection)
            add_sweep_series(arena, &clusterers, sweep, column,
                             string_join_nonempty(arena, sweep->clusterer->stage.label,
                                                  sweep->settings->swept_options));
        if (sweep->settings == best->settings &&
            sweep->selection->subset->group_index == best->selection->subset->group_index)
            add_sweep_series(arena, &selectors, sweep, column,
                             format_selection_name(arena, sweep->selection));
    }
    if (clusterers.series.count)
        write_chart(writer, arena_format(arena, "%s-by-clusterer", column->name), clusterers);
    if (selectors.series.count > 1)
        write_chart(writer, arena_format(arena, "%s-by-selector", column->name), selectors);
}

void add_charts_by_group(ResultBuilder *builder, const FindingWriter *writer) {
    Arena *arena = builder->arena;
    ScoreColumnList columns = choose_charted_columns(arena, builder->pipeline);
    for (size_t i = 0; i < min_size(columns.count, 2); i++) {
        const ScoreColumn *column = columns.items[i];
        Chart chart = create_score_chart(arena, column, builder->pipeline->group_by.string);
        for (size_t j = 0; j < builder->groups.count; j++)
            add_sweep_series(arena, &chart, builder->groups.items[j].best->run->sweep,
                             columns.items[i], builder->groups.items[j].group->name);
        if (chart.series.count)
            write_chart(writer, arena_format(arena, "%s-by-group", column->name), chart);
    }
}

static void add_leaderboard(const ResultBuilder *builder, const GroupAnalysis *group) {
    Arena *arena = builder->arena;
    const Pipeline *pipeline = builder->pipeline;
    RunList runs = rank_group_runs(arena, builder->experiment, group->group);
    size_t max_rows =
        MAX_LEADERBOARD_CELLS / builder->report_group_count / (pipeline->score_columns.count + 6) +
        1;
    size_t count = min_size(runs.count, min_size(MAX_LEADERBOARD_ROWS, max_rows));
    const char *caption = arena_format(
        arena, "Leaderboard: %s runs by %s. Choose a heading to sort by it",
        count < runs.count ? arena_format(arena, "the best %zu of %zu", count, runs.count) : "all",
        pipeline->rank_column->name);
    findings_add(
        arena, &group->result->findings,
        (Finding){FINDING_SORTABLE_TABLE, IOLENS_OUTPUT_REPORT, SECTION_METHODS, .text = caption,
                  .table =
                      build_ranking_table(arena, builder->experiment, runs.items, count, true)});
}

static TextTable build_selection_table(Arena *arena, const Experiment *experiment,
                                       const Group *group) {
    TextTable table = text_table_create(arena, "rank");
    LIST(const FeatureSelection *) selections = {};
    size_t max_count = 0;
    for (size_t i = 0; i < experiment->selections.count && selections.count < MAX_LISTED_METHODS;
         i++) {
        const FeatureSelection *selection = experiment->selections.items[i];
        if (!selection->selector->plugin ||
            &experiment->groups.items[selection->subset->group_index] != group)
            continue;
        PUSH(arena, selections, selection);
        text_table_add_cell(&table, "%s", format_selection_name(arena, selection));
        max_count = max_size(max_count, selection->feature_count);
    }
    for (size_t rank = 0; rank < min_size(max_count, MAX_LISTED_FEATURES); rank++) {
        text_table_add_row(&table);
        text_table_add_cell(&table, "%zu", rank + 1);
        for (size_t i = 0; i < selections.count; i++) {
            const SelectedFeature *feature = rank < selections.items[i]->feature_count
                                                 ? &selections.items[i]->ranked_features[rank]
                                                 : nullptr;
            text_table_add_cell(&table, !feature || isnan(feature->score) ? "%s" : "%s (%.3g)",
                                feature ? string_truncate(arena, feature->column->name, 60) : "",
                                feature ? feature->score : 0);
        }
    }
    return table;
}

static TextTable build_agreement_matrix(Arena *arena, const Experiment *experiment,
                                        const Group *group) {
    RunList runs = list_selected_runs(arena, experiment, group);
    runs.count = min_size(runs.count, MAX_LISTED_METHODS);
    TextTable table = text_table_create(arena, "method");
    for (size_t i = 0; i < runs.count; i++)
        text_table_add_cell(&table, "%s", format_run_id(arena, experiment, runs.items[i]));
    for (size_t i = 0; i < runs.count && runs.count > 1; i++) {
        const Run *run = runs.items[i];
        text_table_add_row(&table);
        text_table_add_cell(&table, "%s: %s", format_run_id(arena, experiment, run),
                            format_run_method(arena, run));
        for (size_t j = 0; j < runs.count; j++)
            text_table_add_number(&table, "%.2f",
                                  j < i && run_get_subset(run) == run_get_subset(runs.items[j])
                                      ? compute_run_agreement(run, runs.items[j], nullptr)
                                      : NAN);
    }
    return table;
}

void add_method_findings(ResultBuilder *builder, const GroupAnalysis *group) {
    Arena *arena = builder->arena;
    const Pipeline *pipeline = builder->pipeline;
    FindingWriter writer = {arena, &group->result->findings, IOLENS_OUTPUT_REPORT, SECTION_METHODS};
    add_leaderboard(builder, group);
    if (pipeline->compare.is_enabled)
        write_statement(
            &writer, FINDING_PARAGRAPH,
            "A “common” score is taken in all features, so that selectors compare. "
            "“Shuffled” is what the best method scores at that k once each column is "
            "shuffled, and the gain is the lead over it. Stability is the agreement with "
            "fits to 80%% of the %s, or with other seeds. timings.csv has the time that "
            "each method took.",
            builder->row_plural);
    ScoreColumnList columns = choose_charted_columns(arena, pipeline);
    size_t max_count = builder->report_group_count > 1 ? 2 : MAX_CHARTED_METRICS;
    for (size_t i = 0; i < min_size(columns.count, max_count); i++)
        write_score_charts(&writer, builder->experiment, group->group->best_run->sweep,
                           columns.items[i]);
    write_table(&writer, nullptr, build_selection_table(arena, builder->experiment, group->group),
                "Selected features, with their scores");
    if (pipeline->compare.is_enabled)
        write_table(&writer, nullptr,
                    build_agreement_matrix(arena, builder->experiment, group->group),
                    "Agreement between the methods at their best k: 1 for equal classes, 0 for "
                    "chance (adjusted Rand index)");
}
