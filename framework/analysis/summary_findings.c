/* The host's findings for the summary that `iolens run` prints. */
#include "analysis/builder.h"

#include "base/string_utils.h"
#include "common/format.h"
#include "common/minmax.h"
#include "experiment/rank.h"

#include <math.h>

enum { MAX_METHODS = 15, MAX_DOMINANT_FEATURES = 4, MAX_K_COLUMNS = 24 };

/* With `compare` there are too many columns for a terminal. */
static bool is_summary_column(const Pipeline *pipeline, const ScoreColumn *column) {
    const ComparisonConfig *compare = &pipeline->compare;
    return !compare->is_enabled || column == pipeline->rank_column ||
           column == compare->primary_column || column->kind == SCORE_GAIN ||
           column->kind == SCORE_STABILITY;
}

TextTable build_ranking_table(Arena *arena, const Experiment *experiment, const Run *const *runs,
                              size_t count, bool has_all_metrics) {
    const Pipeline *pipeline = experiment->pipeline;
    TextTable table = text_table_create(arena, "run,selector,clusterer,options,clusters");
    for (size_t i = 0; i < pipeline->score_columns.count; i++)
        if (has_all_metrics || is_summary_column(pipeline, &pipeline->score_columns.items[i]))
            text_table_add_cell(&table, "%s", pipeline->score_columns.items[i].name);
    text_table_add_cell(&table, "largest");
    for (size_t index = 0; index < count; index++) {
        const Run *run = runs[index];
        text_table_add_row(&table);
        text_table_add_cell(&table, "%s", format_run_id(arena, experiment, run));
        text_table_add_cell(&table, "%s", run->sweep->selection->selector->label);
        text_table_add_cell(&table, "%s", run->sweep->clusterer->stage.label);
        text_table_add_cell(&table, "%s", format_swept_options(arena, run));
        text_table_add_cell(&table, "%zu", run->cluster_count);
        for (size_t i = 0; i < pipeline->score_columns.count; i++) {
            const ScoreColumn *column = &pipeline->score_columns.items[i];
            double score = run_get_score(run, column);
            if (has_all_metrics || is_summary_column(pipeline, column))
                text_table_add_cell(&table,
                                    isnan(score)          ? "-"
                                    : fabs(score) >= 1000 ? "%.0f"
                                                          : "%#.4g",
                                    score);
        }
        text_table_add_cell(&table, "%s", format_share(run->largest_share).chars);
    }
    return table;
}

static void write_ranking(const FindingWriter *writer, const Experiment *experiment,
                          const Group *group) {
    const Pipeline *pipeline = experiment->pipeline;
    RunList runs = list_selected_runs(writer->arena, experiment, group);
    if (runs.count < 2 && pipeline->elbow_column)
        return;
    write_table(writer, nullptr,
                build_ranking_table(writer->arena, experiment, runs.items,
                                    min_size(runs.count, MAX_METHODS), false),
                arena_format(writer->arena, "Each method at its best k, ranked by %s%s",
                             pipeline->rank_column->name,
                             runs.count > MAX_METHODS ? " (the rest are in scores.csv)" : ""));
    write_statement(writer, FINDING_PARAGRAPH, "%s", "");
}

static TextTable build_sweep_table(Arena *arena, const Pipeline *pipeline, const KSweep *sweep) {
    const ScoreColumn *columns[] = {pipeline->elbow_column, pipeline->rank_column};
    TextTable table = {.arena = arena};
    for (size_t row = 0; row <= IOLENS_COUNT(columns) && sweep->run_count <= MAX_K_COLUMNS; row++) {
        text_table_add_row(&table);
        text_table_add_cell(&table, "%s", row ? columns[row - 1]->name : "k");
        for (const Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++)
            text_table_add_number(&table, row ? "%#.3g" : "%.0f",
                                  row ? run_get_score(run, columns[row - 1]) : (double)run->k);
    }
    return table;
}

static void write_best_run(const FindingWriter *writer, const Experiment *experiment,
                           const Run *best) {
    Arena *arena = writer->arena;
    const Pipeline *pipeline = experiment->pipeline;
    const FeatureSelection *selection = best->sweep->selection;
    const Run *elbow = sweep_find_elbow(pipeline, best->sweep);
    if (pipeline->elbow_column)
        write_table(writer, nullptr, build_sweep_table(arena, pipeline, best->sweep), nullptr);
    write_statement(writer, FINDING_PARAGRAPH, "%s%s: %s%s with %s, %zu cluster%s.",
                    elbow ? arena_format(arena, "The elbow is at k = %zu. ", elbow->k) : "",
                    run_is_pinned(experiment, best) ? "Pinned"
                    : pipeline->elbow_column        ? "Chosen"
                                                    : "Best",
                    selection->selector->label, selection->selector->plugin ? "" : " features",
                    best->sweep->clusterer->stage.label, best->cluster_count,
                    get_plural_suffix(best->cluster_count));
    if (best->sweep->run_count > 1 && best == &best->sweep->runs[best->sweep->run_count - 1] &&
        !run_is_pinned(experiment, best))
        write_statement(writer, FINDING_PARAGRAPH,
                        "k = %zu is the end of the range; a larger k may score better.", best->k);
    const ScoreColumn *column = find_ranking_column(pipeline, best);
    if (column != pipeline->rank_column)
        write_statement(writer, FINDING_PARAGRAPH, "%s is undefined for every run, so %s decided.",
                        pipeline->rank_column->name, column ? column->name : "the smallest k");
    StringList features = {}, maxima = {};
    for (size_t i = 0; selection->selector->plugin && i < selection->feature_count; i++)
        PUSH(arena, features, selection->ranked_features[i].column->name);
    if (features.count)
        write_statement(writer, FINDING_PARAGRAPH, "Features: %s",
                        string_join(arena, features, ", "));
    for (const Run *run = best->sweep->runs; run < best->sweep->runs + best->sweep->run_count;
         run++)
        if (run->is_local_best && run != best)
            PUSH(arena, maxima, number_to_string(arena, (double)run->k));
    if (maxima.count && !pipeline->elbow_column)
        write_statement(writer, FINDING_PARAGRAPH, "Other local maxima: k = %s",
                        string_join(arena, maxima, ", "));
}

/* NULL without any. */
static const char *list_dominant_features(Arena *arena, const RunProfile *profile,
                                          const ClusterProfile *cluster) {
    StringList names = {};
    for (size_t i = 0; i < min_size(cluster->dominant.count, MAX_DOMINANT_FEATURES); i++)
        PUSH(arena, names, profile->columns.items[cluster->dominant.items[i]]->name);
    if (cluster->dominant.count > MAX_DOMINANT_FEATURES)
        PUSH(arena, names,
             arena_format(arena, "%zu more", cluster->dominant.count - MAX_DOMINANT_FEATURES));
    return names.count ? string_join(arena, names, ", ") : nullptr;
}

static TextTable build_cluster_table(const ResultBuilder *builder, const GroupAnalysis *group) {
    Arena *arena = builder->arena;
    const RunProfile *profile = group->best;
    StringList headings = list_cluster_headings(arena, group, IOLENS_OUTPUT_SUMMARY);
    TextTable table = text_table_create(arena, "class");
    text_table_add_cell(&table, "%s", builder->row_plural);
    text_table_add_cell(&table, "share");
    append_plugin_cells(&table, (Findings){}, IOLENS_OUTPUT_SUMMARY, headings);
    text_table_add_cell(&table, group->has_given_names ? "name" : "dominant features");
    for (size_t i = 0; i < min_size(profile->cluster_count, MAX_DISPLAYED_CLUSTERS); i++) {
        const ClusterProfile *cluster = &profile->clusters[i];
        const char *features = group->has_given_names || cluster->is_set_aside
                                   ? nullptr
                                   : list_dominant_features(arena, profile, cluster);
        text_table_add_row(&table);
        text_table_add_cell(&table, "%d", cluster->label);
        text_table_add_cell(&table, "%zu", cluster->row_count);
        text_table_add_cell(&table, "%s", format_share(get_row_share(profile, cluster)).chars);
        append_plugin_cells(&table, group->cluster_values[i], IOLENS_OUTPUT_SUMMARY, headings);
        text_table_add_cell(&table, "%s",
                            mark_unstable_cluster(arena, profile, i,
                                                  features ? features : group->cluster_names[i]));
    }
    return table;
}

static void add_group_summary(const ResultBuilder *builder, const GroupAnalysis *group) {
    FindingWriter writer = {builder->arena, &group->result->findings, IOLENS_OUTPUT_SUMMARY,
                            .position = 100};
    size_t row_count = run_get_subset(group->best->run)->row_count;
    write_fact(&writer, get_row_noun(builder, row_count),
               arena_format(builder->arena, "%zu", row_count));
    size_t class_count = group->best->run->cluster_count;
    write_statement(&writer, FINDING_PARAGRAPH, "%zu %s in %zu class%s%s%s%s.", row_count,
                    get_row_noun(builder, row_count), class_count, class_count == 1 ? "" : "es",
                    builder->subject ? " of " : "", builder->subject ? builder->subject : "",
                    group->assessment.structure == STRUCTURE_NONE ? ", without clear structure"
                                                                  : "");
    writer.position = 300;
    write_statement(&writer, FINDING_PARAGRAPH, "%s", "");
    write_table(&writer, "clusters", build_cluster_table(builder, group), nullptr);
    if (group->best->cluster_count > MAX_DISPLAYED_CLUSTERS)
        write_statement(&writer, FINDING_PARAGRAPH, "  and %zu more in clusters.csv",
                        group->best->cluster_count - MAX_DISPLAYED_CLUSTERS);
    write_stability_note(builder, group->best, &writer);
    writer.position = 400;
    const Assessment *assessment = &group->assessment;
    size_t first_index = assessment->structure == STRUCTURE_UNTESTED;
    for (size_t i = first_index; i < assessment->sentences.count; i++)
        write_statement(&writer, i == first_index ? FINDING_LEAD : FINDING_PARAGRAPH, "%s",
                        assessment->sentences.items[i]);
    writer.position = 500;
    write_statement(&writer, FINDING_PARAGRAPH, "%s", "");
    write_ranking(&writer, builder->experiment, group->group);
    write_best_run(&writer, builder->experiment, group->group->best_run);
}

static const char *describe_experiment(const ResultBuilder *builder) {
    const Experiment *experiment = builder->experiment;
    const PreprocessVariant *variant = experiment->variants.items[0];
    const char *preprocessed =
        arena_format(builder->arena, "; %zu %s and %zu feature%s after preprocessing",
                     variant->row_count, get_row_noun(builder, variant->row_count),
                     variant->feature_names.count, get_plural_suffix(variant->feature_names.count));
    return arena_format(builder->arena, "%s; %zu run%s",
                        experiment->variants.count == 1 ? preprocessed : "", experiment->runs.count,
                        get_plural_suffix(experiment->runs.count));
}

void add_summary_findings(ResultBuilder *builder) {
    const Experiment *experiment = builder->experiment;
    FindingWriter writer = {builder->arena, &builder->results->findings, IOLENS_OUTPUT_SUMMARY,
                            SECTION_HEADER, 100};
    write_statement(&writer, FINDING_PARAGRAPH, "%s: %zu %s read%s", builder->pipeline->name,
                    builder->table->row_count, get_row_noun(builder, builder->table->row_count),
                    experiment ? describe_experiment(builder) : "");
    size_t omitted_count = 0;
    for (size_t i = 0; experiment && i < builder->groups.count; i++) {
        omitted_count += !builder->groups.items[i].result->is_in_summary;
        if (builder->groups.items[i].result->is_in_summary)
            add_group_summary(builder, &builder->groups.items[i]);
    }
    writer.section = SECTION_FINDINGS;
    if (omitted_count)
        write_statement(&writer, FINDING_LEAD, "%zu more groups are in the result files.",
                        omitted_count);
    for (size_t i = 0; experiment && i < experiment->groups.count; i++) {
        const Group *group = &experiment->groups.items[i];
        if (group->max_row_count && !group->best_run)
            write_statement(&writer, FINDING_LEAD,
                            "== %s: %zu %s, no clustering; scores.csv says why ==", group->name,
                            group->max_row_count, get_row_noun(builder, group->max_row_count));
    }
}
