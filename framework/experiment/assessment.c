#include "experiment/assessment.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "experiment/rank.h"

#include <stdlib.h>

static const double MIN_DOMINANT_CLUSTER_SHARE = 0.9;
enum {
    MAX_TESTED_ROW_COUNT = 20000,
    MAX_TESTED_VALUE_COUNT = 1000000,
    MAX_LISTED_CLASS_COUNT = 10
};
constexpr int SIGNIFICANCE_NOISE_FACTOR = 2;

const char *get_structure_name(ClusterStructure structure) {
    static const char *const NAMES[] = {"untested", "clear", "none", "lopsided"};
    return NAMES[structure];
}

const char *format_swept_options(Arena *arena, const Run *run) {
    return string_join_nonempty(arena, run_get_subset(run)->variant->swept_options,
                                string_join_nonempty(arena,
                                                     run->sweep->selection->settings->swept_options,
                                                     run->sweep->settings->swept_options));
}

const char *format_run_method(Arena *arena, const Run *run) {
    const FeatureSelection *selection = run->sweep->selection;
    const char *swept_options = format_swept_options(arena, run);
    const char *name =
        selection->selector->plugin
            ? arena_format(arena, "%s on %s features", run->sweep->clusterer->stage.label,
                           selection->selector->label)
            : run->sweep->clusterer->stage.label;
    return *swept_options ? arena_format(arena, "%s (%s)", name, swept_options) : name;
}

static int compare_run_ranks(const void *a, const void *b, void *experiment) {
    const Run *left = *(const Run *const *)a, *right = *(const Run *const *)b;
    return run_ranks_higher(experiment, right, left) - run_ranks_higher(experiment, left, right);
}

RunList rank_group_runs(Arena *arena, const Experiment *experiment, const Group *group) {
    RunList runs = {};
    PUSH(arena, runs, group->best_run);
    for (size_t i = 0; i < experiment->runs.count; i++) {
        const Run *run = experiment->runs.items[i];
        if (run != group->best_run && run->result.status == IOLENS_OK &&
            &experiment->groups.items[run_get_subset(run)->group_index] == group)
            PUSH(arena, runs, run);
    }
    qsort_r(runs.items + 1, runs.count - 1, sizeof(const Run *), compare_run_ranks,
            (void *)experiment);
    return runs;
}

RunList list_selected_runs(Arena *arena, const Experiment *experiment, const Group *group) {
    RunList selected_runs = {};
    for (size_t i = 0; i < experiment->sweeps.count; i++) {
        const KSweep *sweep = experiment->sweeps.items[i];
        const Run *selected_run =
            &experiment->groups.items[sweep->selection->subset->group_index] == group
                ? sweep_select_run(experiment, sweep)
                : nullptr;
        if (selected_run && (selected_run->cluster_count > 1 || selected_run == group->best_run))
            PUSH(arena, selected_runs, selected_run);
    }
    if (selected_runs.count > 1)
        qsort_r(selected_runs.items, selected_runs.count, sizeof(const Run *), compare_run_ranks,
                (void *)experiment);
    return selected_runs;
}

static int compare_table_rows(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Tests the rows that the best run was fitted to, or a systematic sample of them, with the best
 * run's features and the final labels. */
static Separation test_separation(Arena *arena, const Experiment *experiment, const Group *group) {
    Arena scratch = {};
    const RowSubset *subset = run_get_subset(group->best_run),
                    *full_subset = run_get_subset(group->full_run);
    size_t column_count = group->model.features.count;
    size_t row_count =
        min_size(min_size(subset->row_count, MAX_TESTED_ROW_COUNT),
                 max_size(MAX_TESTED_VALUE_COUNT / column_count, MIN_SEPARATION_ROW_COUNT));
    LabeledPoints points = {NEW(&scratch, double, row_count *column_count),
                            NEW(&scratch, int32_t, row_count), row_count, column_count};
    Projection projection = create_projection(&scratch, &group->model, experiment->table);
    for (size_t i = 0; i < row_count; i++) {
        const uint32_t *row =
            bsearch(&subset->table_rows[i * subset->row_count / row_count], full_subset->table_rows,
                    full_subset->row_count, sizeof *row, compare_table_rows);
        project_row(&projection, *row, get_point(&points, i));
        points.labels[i] = group->full_run->labels[row - full_subset->table_rows];
    }
    Separation separation = find_separation(arena, &points, group->full_run->cluster_count);
    arena_free(&scratch);
    return separation;
}

const char *get_separation_name(const Assessment *assessment, int32_t label) {
    size_t count = label < 0 ? 0 : count_component_clusters(&assessment->separation, (size_t)label);
    if (count > 1)
        return "cut";
    return count && assessment->separation.component_count > 1 ? "separated" : "untested";
}

/* Formats the labels as "class 1" or "classes 1, 2 and 5", or their count if there are many. */
static const char *format_classes(Arena *arena, StringList labels) {
    if (labels.count > MAX_LISTED_CLASS_COUNT)
        return arena_format(arena, "%zu classes", labels.count);
    const char *last = labels.items[--labels.count];
    return labels.count
               ? arena_format(arena, "classes %s and %s", string_join(arena, labels, ", "), last)
               : arena_format(arena, "class %s", last);
}

static const char *describe_separation(Arena *arena, const Separation *separation) {
    StringList separated = {}, cut = {}, untested = {}, clauses = {};
    for (size_t label = 0; label < separation->cluster_count; label++) {
        size_t count = count_component_clusters(separation, label);
        StringList *labels = count == 0 ? &untested : count == 1 ? &separated : &cut;
        PUSH(arena, *labels, arena_format(arena, "%zu", label));
    }
    if (separated.count)
        PUSH(arena, clauses,
             arena_format(arena, "%s %s", format_classes(arena, separated),
                          separated.count == 1 ? "is a separated group" : "are separated groups"));
    size_t cut_component_count = separation->component_count - separated.count;
    if (cut.count)
        PUSH(arena, clauses,
             arena_format(arena, "%s are only cuts through %s", format_classes(arena, cut),
                          cut_component_count == 1
                              ? "one group"
                              : arena_format(arena, "%zu groups", cut_component_count)));
    if (untested.count)
        PUSH(arena, clauses,
             arena_format(arena, "%s could not be tested", format_classes(arena, untested)));
    return string_join(arena, clauses, "; ");
}

/* Sets assessment->structure and assessment->separation, and returns the conclusion. */
static const char *assess_structure(Arena *arena, const Experiment *experiment, const Group *group,
                                    const char *row_plural, Assessment *assessment) {
    const ComparisonConfig *comparison = &experiment->pipeline->compare;
    assessment->structure = STRUCTURE_NONE;
    if (group->best_run->cluster_count < 2)
        return arena_format(
            arena, "No clear structure: the %s do not fall into two or more classes.", row_plural);
    if (!comparison->shuffle_count && !comparison->resample_count) {
        assessment->structure = STRUCTURE_UNTESTED;
        return "The clusters were not tested for structure; 'compare: true' does that.";
    }
    size_t row_count = run_get_subset(group->best_run)->row_count;
    if (row_count < MIN_SEPARATION_ROW_COUNT)
        return arena_format(arena, "No clear structure: %zu %s are too few to test; that takes %d.",
                            row_count, row_plural, MIN_SEPARATION_ROW_COUNT);
    assessment->separation = test_separation(arena, experiment, group);
    size_t tested_count = 0;
    for (size_t label = 0; label < assessment->separation.cluster_count; label++)
        tested_count += assessment->separation.components[label] != NO_COMPONENT;
    if (tested_count < 2)
        return arena_format(arena,
                            "No clear structure: the classes have too few distinct %s to show a "
                            "density valley between them.",
                            row_plural);
    if (assessment->separation.component_count < 2)
        return arena_format(arena,
                            "No clear structure: no significant density valley separates the "
                            "classes. They are only one way to cut the %s.",
                            row_plural);
    assessment->structure = STRUCTURE_CLEAR;
    return arena_format(arena, "The structure is real: %s.",
                        describe_separation(arena, &assessment->separation));
}

static const char *compare_with_runner_up(Arena *arena, const Pipeline *pipeline,
                                          const Run *best_run, const Run *runner_up) {
    const char *metric = pipeline->rank_column->name;
    double difference = fabs(run_get_score(best_run, pipeline->rank_column) -
                             run_get_score(runner_up, pipeline->rank_column));
    /* merit = 2 * score - shuffled, so its noise is doubled. */
    double noise_multiplier = pipeline->rank_column->kind == SCORE_MERIT ? 2 : 1;
    double noise = SIGNIFICANCE_NOISE_FACTOR * noise_multiplier *
                   hypot(best_run->comparison.noise, runner_up->comparison.noise);
    if (best_run->is_preferred && !runner_up->is_preferred)
        return arena_format(arena,
                            "%s wins by 'prefer_density', whatever its %s: it leaves only %.1f%% "
                            "as noise.",
                            format_run_method(arena, best_run), metric,
                            100 * best_run->noise_share);
    if (isnan(difference))
        return arena_format(arena, "%s wins; %s has no %s.", format_run_method(arena, best_run),
                            format_run_method(arena, runner_up), metric);
    if (difference == 0)
        return arena_format(arena, "%s and %s tie on %s.", format_run_method(arena, best_run),
                            format_run_method(arena, runner_up), metric);
    return arena_format(
        arena, "%s wins, ahead of %s by %.2g in %s. %s", format_run_method(arena, best_run),
        format_run_method(arena, runner_up), difference, metric,
        isnan(noise) ? "Its noise was not measured; 'compare: true' does that."
                     : arena_format(arena, "That lead %s the noise of %.2g.",
                                    difference > noise ? "exceeds" : "is within", noise));
}

/* Clusters are labeled by size, so equal partitions have equal labels. */
static bool has_equal_labels(const Run *a, const Run *b) {
    return a->labels && b->labels && run_get_subset(a) == run_get_subset(b) &&
           memcmp(a->labels, b->labels, run_get_subset(a)->row_count * sizeof *a->labels) == 0;
}

static void compare_methods(Arena *arena, const Experiment *experiment, const Group *group,
                            StringList *sentences) {
    const Pipeline *pipeline = experiment->pipeline;
    RunList selected_runs = list_selected_runs(arena, experiment, group);
    StringList equivalent_methods = {};
    size_t runner_up_index = 1;
    for (; runner_up_index < selected_runs.count &&
           has_equal_labels(group->best_run, selected_runs.items[runner_up_index]);
         runner_up_index++)
        PUSH(arena, equivalent_methods,
             format_run_method(arena, selected_runs.items[runner_up_index]));
    if (equivalent_methods.count)
        PUSH(arena, *sentences,
             arena_format(arena, "%s finds the same classes as %s.",
                          format_run_method(arena, group->best_run),
                          equivalent_methods.count > 3
                              ? arena_format(arena, "%zu other methods", equivalent_methods.count)
                              : string_join(arena, equivalent_methods, " and ")));
    if (runner_up_index < selected_runs.count)
        PUSH(arena, *sentences,
             compare_with_runner_up(arena, pipeline, group->best_run,
                                    selected_runs.items[runner_up_index]));
    for (size_t i = 1; i < selected_runs.count && !run_is_baseline(group->best_run); i++) {
        if (!run_is_baseline(selected_runs.items[i]))
            continue;
        PUSH(arena, *sentences,
             arena_format(arena, "In %s, random features reach %.3g at best, and the winner %.3g.",
                          pipeline->rank_column->name,
                          run_get_score(selected_runs.items[i], pipeline->rank_column),
                          run_get_score(group->best_run, pipeline->rank_column)));
        break;
    }
}

/* Returns whether the exemplars' spread is below traits->min_spread, which only a transform with
 * fixed scales defines. */
static bool is_uniform(const Model *model, const TransformTraits *traits) {
    double variance = 0;
    for (size_t i = 0; traits->uniform_reason && i < model->features.count; i++) {
        double mean = compute_summary_stats(model->exemplars + i, model->features.count,
                                            model->exemplar_count)
                          .mean;
        for (size_t exemplar = 0; exemplar < model->exemplar_count; exemplar++)
            variance += pow(model->exemplars[exemplar * model->features.count + i] - mean, 2);
    }
    return traits->uniform_reason &&
           sqrt(variance / (double)model->exemplar_count) < traits->min_spread;
}

Assessment assess_group(Arena *arena, const Experiment *experiment, const Group *group,
                        const char *row_plural) {
    const Run *best_run = group->best_run;
    Assessment assessment = {};
    const char *conclusion = assess_structure(arena, experiment, group, row_plural, &assessment);
    if (best_run->cluster_count > 1 && best_run->largest_share >= MIN_DOMINANT_CLUSTER_SHARE) {
        assessment.structure = STRUCTURE_DOMINANT_CLUSTER;
        conclusion = arena_format(
            arena,
            "This is one giant cluster (%.1f%% of the %s) plus outliers, which scores well "
            "and says little. For heavy-tailed counters, take their log before scaling.",
            100 * best_run->largest_share, row_plural);
    }
    const TransformTraits *traits = &run_get_subset(best_run)->variant->traits;
    if (is_uniform(&group->model, traits)) {
        assessment.structure = STRUCTURE_NONE;
        assessment.separation = (Separation){};
        conclusion = arena_format(arena, "No clear structure: %s.", traits->uniform_reason);
    }
    PUSH(arena, assessment.sentences, conclusion);
    compare_methods(arena, experiment, group, &assessment.sentences);
    const RowSubset *subset = run_get_subset(best_run);
    if (subset->parent)
        PUSH(arena, assessment.sentences,
             arena_format(arena,
                          "The methods ran on a random sample of %zu of the %zu %s; the rest "
                          "were then assigned.",
                          subset->row_count, subset->parent->row_count, row_plural));
    return assessment;
}
