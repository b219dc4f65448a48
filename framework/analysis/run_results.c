#include "analysis/run_results.h"

#include "analysis/builder.h"
#include "common/minmax.h"
#include "config/stored.h"
#include "model/store.h"
#include "table/dates.h"

enum { MAX_REPORT_GROUPS = 24, MAX_SUMMARY_GROUPS = 40 };

static GroupAnalysis analyse_group(const ResultBuilder *builder, const Group *group,
                                   uint32_t *subset_indexes) {
    Arena *arena = builder->arena;
    GroupAnalysis analysis = {
        group, build_group_profiles(arena, builder->experiment, group, subset_indexes)};
    const RunProfile *best = analysis.best = analysis.profiles.items;
    analysis.assessment = assess_group(arena, builder->experiment, group, builder->row_plural);
    analysis.cluster_names = NEW(arena, const char *, best->cluster_count);
    analysis.cluster_values = NEW(arena, Findings, best->cluster_count);
    for (size_t i = 0; i < best->cluster_count; i++)
        analysis.cluster_names[i] = is_other_class(group, i) ? "other" : best->clusters[i].name;
    return analysis;
}

static void analyse_groups(ResultBuilder *builder, TimingList *timings) {
    const Experiment *experiment = builder->experiment;
    uint32_t *subset_indexes = NEW(builder->arena, uint32_t, builder->table->row_count);
    progress_begin("profile", "", (double)experiment->groups.count);
    for (size_t i = 0; i < experiment->groups.count; i++) {
        if (experiment->groups.items[i].best_run)
            PUSH(builder->arena, builder->groups,
                 analyse_group(builder, &experiment->groups.items[i], subset_indexes));
        progress_advance(1);
    }
    progress_end(builder->arena, timings);
    arena_release(builder->arena, subset_indexes);
}

static ResultCluster create_result_cluster(Arena *arena, int32_t label, const char *name) {
    if (label == IOLENS_NOISE)
        return (ResultCluster){name, IOLENS_STYLE_GREY};
    return (ResultCluster){arena_format(arena, "%d: %s", label, name),
                           min_size((size_t)label, IOLENS_STYLE_GREY)};
}

static void create_result_groups(ResultBuilder *builder) {
    ResultSet *results = builder->results;
    size_t count = results->groups.count = builder->groups.count;
    results->groups.items = NEW(builder->arena, ResultGroup, count);
    builder->report_group_count = min_size(count, MAX_REPORT_GROUPS);
    for (size_t i = 0; i < count; i++) {
        GroupAnalysis *group = &builder->groups.items[i];
        group->result = &results->groups.items[i];
        *group->result =
            (ResultGroup){group->group->name, run_get_subset(group->best->run)->group_index + 1,
                          i < MAX_SUMMARY_GROUPS, i + builder->report_group_count >= count};
        for (size_t j = 0; j < group->best->cluster_count; j++)
            PUSH(builder->arena, group->result->clusters,
                 create_result_cluster(builder->arena, group->best->clusters[j].label,
                                       group->cluster_names[j]));
    }
}

static void add_tables(ResultBuilder *builder) {
    Arena *arena = builder->arena;
    if (builder->experiment) {
        add_run_tables(builder);
        add_row_tables(builder);
        add_cluster_tables(builder);
    }
    add_plugin_tables(builder);
    if (builder->experiment && builder->pipeline->compare.is_enabled)
        add_agreement_table(builder);
    const TableBuilder *ingest_result = &builder->ingest_result->context.builder;
    for (size_t i = 0; i < ingest_result->extras.count; i++)
        PUSH(arena, builder->results->tables,
             result_table_wrap(
                 arena, arena_format(arena, "extra-%s", ingest_result->extras.items[i]->name),
                 &ingest_result->extras.items[i]->table));
    add_skipped_table(builder);
}

/* Seconds since 1970; NaN for a row without a plausible date. */
static const double *read_start_times(Arena *arena, const Table *table) {
    const Column *column = table_find_column_by_meaning(table, IOLENS_MEANS_START_TIME);
    double *times = NEW(arena, double, table->row_count);
    bool is_valid =
        column && (column->numbers || parse_date_column(column, table->row_count, times));
    for (size_t row = 0; row < table->row_count; row++) {
        double time = !is_valid ? NAN : column->numbers ? column->numbers[row] : times[row];
        times[row] = time > 1e8 && time < 4e9 ? time : NAN;
    }
    return times;
}

static void add_findings(ResultBuilder *builder, JoinReportList joins) {
    Arena scratch = {};
    const double *start_times = read_start_times(&scratch, builder->table);
    add_summary_findings(builder);
    add_input_warnings(builder);
    add_overview_findings(builder, start_times);
    for (size_t i = builder->groups.count - builder->report_group_count; i < builder->groups.count;
         i++) {
        add_cluster_findings(builder, &builder->groups.items[i]);
        add_row_charts(builder, &builder->groups.items[i], start_times);
        add_method_findings(builder, &builder->groups.items[i]);
    }
    add_input_findings(builder, joins);
    add_plugin_findings(builder);
    arena_free(&scratch);
}

/* Sets the fields of `model` that `iolens assign` compares new rows with. */
static void add_drift_reference(const ResultBuilder *builder, const Run *run, Model *model) {
    const RowSubset *subset = run_get_subset(run);
    LabeledRows rows = {builder->table, subset->table_rows, run->labels, subset->row_count,
                        model->clusters.count};
    const Totals *totals = compute_cluster_totals(builder->arena, rows, nullptr);
    for (size_t i = 0; i < model->clusters.count; i++)
        model->clusters.items[i].totals = totals[i];
    model->min_spread = subset->variant->traits.min_spread;
}

/* Copies of the groups' models, with the clusters' final names. */
static json_t *encode_named_models(const ResultBuilder *builder) {
    Arena *arena = builder->arena;
    Models models = {};
    for (size_t i = 0; i < builder->groups.count; i++) {
        const GroupAnalysis *group = &builder->groups.items[i];
        const Run *run = group->best->run;
        Model model = group->group->model;
        model.clusters.items =
            arena_copy(arena, model.clusters.items, model.clusters.count, sizeof(ModelCluster));
        for (size_t j = 0; j < model.clusters.count; j++)
            model.clusters.items[j].name =
                j < run->cluster_count ? group->cluster_names[j]
                                       : run_get_subset(run)->variant->traits.set_aside_name;
        add_drift_reference(builder, run, &model);
        append_model(arena, &models, &model);
    }
    const Run *first_run = builder->groups.items[0].best->run;
    StepCallList calls = run_get_subset(first_run)->variant->calls;
    return encode_models(stored_pipeline_to_json(builder->pipeline, calls), models);
}

ResultSet build_run_results(Arena *arena, const Pipeline *pipeline,
                            const IngestResult *ingest_result, JoinReportList joins,
                            const Experiment *experiment, TimingList *timings) {
    ResultSet results = {pipeline->name, .is_grouped = pipeline->group_by.string,
                         .has_report = true, .timings = timings};
    ResultBuilder builder = result_builder_create(arena, pipeline, ingest_result, &results);
    builder.experiment = experiment;
    results.title = builder.subject ? arena_format(arena, "%ss", builder.subject)
                    : experiment    ? "Clusters"
                                    : "Results";
    if (experiment)
        analyse_groups(&builder, timings);
    run_analyses(&builder, timings);
    progress_begin("results", "", 0);
    create_result_groups(&builder);
    add_tables(&builder);
    add_findings(&builder, joins);
    results.model = builder.groups.count ? encode_named_models(&builder) : nullptr;
    results.manifest = build_manifest(&builder, joins);
    progress_end(arena, timings);
    return results;
}
