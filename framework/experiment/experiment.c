#include "experiment/experiment.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "experiment/batches.h"
#include "experiment/groups.h"
#include "experiment/rank.h"
#include "experiment/select.h"
#include "model/steps.h"
#include "runtime/interrupt.h"

#include <math.h>
#include <stdio.h>

CallResult experiment_record_status(Experiment *experiment, CallResult result) {
    result = make_call_result(experiment->arena, result.status, result.message);
    experiment->has_plugin_failure |= result.status > IOLENS_REFUSED;
    return result;
}

/* Worsens the primary score in proportion to the noise rows and to the disagreement between seeds.
 */
static double compute_robust_score(const Run *run, const ScoreColumn *column) {
    double score = (run->common_space_scores ? run->common_space_scores
                                             : run->metric_scores)[column->metric_index];
    double seed_stability = run->comparison.seed_stability;
    double weight = (1 - run->noise_share) * (isnan(seed_stability) ? 1 : seed_stability);
    return score + (column->lower_is_better ? 1 : -1) * fabs(score) * (1 - weight);
}

double run_get_score(const Run *run, const ScoreColumn *column) {
    switch (column->kind) {
    case SCORE_METRIC:
        return run->metric_scores[column->metric_index];
    case SCORE_COMMON_SPACE:
        return run->common_space_scores[column->metric_index];
    case SCORE_SHUFFLED:
        return run->comparison.shuffled;
    case SCORE_GAIN:
        return run->comparison.gain;
    case SCORE_MERIT:
        return run->comparison.merit;
    case SCORE_NOISE:
        return run->comparison.noise;
    case SCORE_STABILITY:
        return run->comparison.stability;
    case SCORE_SEED_STABILITY:
        return run->comparison.seed_stability;
    case SCORE_ROBUST:
        return compute_robust_score(run, column);
    }
    return NAN;
}

const char *format_run_id(Arena *arena, const Experiment *experiment, const Run *run) {
    int digit_count = snprintf(nullptr, 0, "%zu", experiment->runs.count);
    return arena_format(arena, "r%0*zu", digit_count, run->index + 1);
}

const char *format_run_options(Arena *arena, const Run *run) {
    return string_join_nonempty(arena, run->sweep->selection->options,
                                run->sweep->settings->explicit_options);
}

const char *get_run_status_name(const Run *run) {
    if (run->result.status == IOLENS_OK)
        return "ok";
    return run->result.status == IOLENS_REFUSED ? "infeasible" : "failed";
}

void run_free_labels(Experiment *experiment, Run *run) {
    arena_release(experiment->arena, run->labels);
    arena_release(experiment->arena, run->label_map);
    arena_release(experiment->arena, (void *)run->fitted_state.bytes);
    run->labels = run->label_map = nullptr;
    run->fitted_state = (iolens_state){};
}

static double *create_metric_scores(Arena *arena, const Pipeline *pipeline) {
    double *scores = NEW(arena, double, pipeline->metrics.count);
    for (size_t i = 0; i < pipeline->metrics.count; i++)
        scores[i] = NAN;
    return scores;
}

Run run_create(Arena *arena, const Pipeline *pipeline, const KSweep *sweep, size_t k) {
    const FeatureSelection *selection = sweep->selection;
    return (Run){
        .sweep = sweep,
        .k = k,
        .result = selection->result.status == IOLENS_OK ? (CallResult){} : selection->result,
        .objective = NAN,
        .largest_share = NAN,
        .metric_scores = create_metric_scores(arena, pipeline),
        .common_space_scores =
            pipeline->compare.uses_common_space ? create_metric_scores(arena, pipeline) : nullptr,
        .comparison = {NAN, NAN, NAN, NAN, NAN, NAN},
        .subset = selection->subset,
    };
}

KSweep *sweep_create(Arena *arena, const Pipeline *pipeline, const FeatureSelection *selection,
                     const ClustererConfig *clusterer, const Settings *settings) {
    size_t run_count = clusterer->k_values.count;
    /* Reserves the runs that sweep_extend can add, so that pointers to runs stay valid. */
    size_t capacity = run_count + (run_count > 1 ? pipeline->max_k : 0);
    KSweep *sweep = NEW(arena, KSweep, 1);
    *sweep = (KSweep){selection, clusterer, settings, NEW(arena, Run, capacity), run_count};
    for (size_t i = 0; i < run_count; i++)
        sweep->runs[i] = run_create(arena, pipeline, sweep, clusterer->k_values.items[i]);
    return sweep;
}

void sweep_extend(Arena *arena, const Pipeline *pipeline, KSweep *sweep, size_t run_count) {
    for (; sweep->run_count < run_count; sweep->run_count++)
        sweep->runs[sweep->run_count] =
            run_create(arena, pipeline, sweep, sweep->runs[sweep->run_count - 1].k + 1);
}

static void register_runs(Experiment *experiment, KSweep *sweep, size_t first_index) {
    for (size_t i = first_index; i < sweep->run_count; i++) {
        sweep->runs[i].index = experiment->runs.count;
        PUSH(experiment->arena, experiment->runs, &sweep->runs[i]);
    }
}

void experiment_extend_sweep(Experiment *experiment, KSweep *sweep, size_t run_count) {
    size_t first_index = sweep->run_count;
    sweep_extend(experiment->arena, experiment->pipeline, sweep, run_count);
    register_runs(experiment, sweep, first_index);
}

static void add_sweep(Experiment *experiment, const FeatureSelection *selection,
                      const ClustererConfig *clusterer, const Settings *settings) {
    KSweep *sweep =
        sweep_create(experiment->arena, experiment->pipeline, selection, clusterer, settings);
    register_runs(experiment, sweep, 0);
    PUSH(experiment->arena, experiment->sweeps, sweep);
}

static void add_sweeps(Experiment *experiment, FeatureSelection *selection) {
    const ClustererConfigList *clusterers = &experiment->pipeline->clusterers;
    selection->first_sweep_index = experiment->sweeps.count;
    for (size_t i = 0; i < clusterers->count; i++)
        for (size_t j = 0; j < clusterers->items[i].stage.variants.count; j++)
            add_sweep(experiment, selection, &clusterers->items[i],
                      &clusterers->items[i].stage.variants.items[j]);
}

static void copy_duplicate_runs(Experiment *experiment, size_t first_sweep_index) {
    for (size_t i = first_sweep_index; i < experiment->sweeps.count; i++) {
        KSweep *sweep = experiment->sweeps.items[i];
        const FeatureSelection *original = sweep->selection->duplicate_of;
        if (!original)
            continue;
        const KSweep *original_sweep =
            experiment->sweeps
                .items[original->first_sweep_index + i - sweep->selection->first_sweep_index];
        experiment_extend_sweep(experiment, sweep, original_sweep->run_count);
        for (size_t j = 0; j < sweep->run_count; j++) {
            Run copy = original_sweep->runs[j];
            copy.sweep = sweep;
            copy.index = sweep->runs[j].index;
            copy.labels =
                experiment->pipeline->writes_all_labels || experiment->pipeline->compare.is_enabled
                    ? copy.labels
                    : nullptr;
            sweep->runs[j] = copy;
        }
    }
}

/* Copies the frame's reports into the experiment, because the frame is freed after its runs. */
static const PreprocessVariant *record_variant(Experiment *experiment, const FeatureFrame *frame,
                                               StepCallList calls, const char *swept_options) {
    Arena *arena = experiment->arena;
    PreprocessVariant *variant = NEW(arena, PreprocessVariant, 1);
    *variant = (PreprocessVariant){
        .swept_options = swept_options,
        .row_count = frame->rows,
        .calls = calls,
        .transforms = frame->transforms,
        .new_columns = list_new_columns(arena, frame),
        .required_column = frame->required_column,
        .traits = frame->traits,
        .row_policy = frame->row_policy,
        .set_aside_rows = {arena_copy(arena, frame->set_aside_rows.items,
                                      frame->set_aside_rows.count, sizeof(uint32_t)),
                           frame->set_aside_rows.count}};
    for (size_t i = 0; i < frame->features.count; i++)
        if (!frame->features.items[i].correlated)
            PUSH(arena, variant->feature_names, frame->features.items[i].source->name);
    for (size_t i = 0; i < frame->reports.count; i++) {
        StepReport report = frame->reports.items[i];
        report.filled.items =
            arena_copy(arena, report.filled.items, report.filled.count, sizeof(FilledColumn));
        report.dropped.items =
            arena_copy(arena, report.dropped.items, report.dropped.count, sizeof(DroppedColumn));
        for (size_t j = 0; j < report.dropped.count; j++)
            report.dropped.items[j].reason = copy_string(arena, report.dropped.items[j].reason);
        PUSH(arena, variant->reports, report);
    }
    PUSH(arena, experiment->variants, variant);
    return variant;
}

/* Returns the columns that must not be features: `group_by` and the metrics' known labels. */
static ColumnList list_reserved_columns(const Experiment *experiment) {
    const Pipeline *pipeline = experiment->pipeline;
    ColumnList reserved = {};
    if (pipeline->group_by.string)
        PUSH(experiment->arena, reserved,
             table_find_column(experiment->table, pipeline->group_by.string));
    for (size_t i = 0; i < pipeline->metrics.count; i++) {
        const Metric *metric = &pipeline->metrics.items[i];
        if (plugin_has_flag(metric->plugin, IOLENS_NEEDS_KNOWN_LABELS))
            PUSH(experiment->arena, reserved,
                 table_find_column(experiment->table,
                                   settings_get_string(metric->settings, "column")));
    }
    return reserved;
}

static bool run_preprocess_variant(Experiment *experiment, size_t variant_index,
                                   const uint32_t *group_index_by_row) {
    const char *swept_options;
    StepCallList calls = pipeline_get_variant_steps(experiment->arena, experiment->pipeline,
                                                    variant_index, &swept_options);
    Arena arena = {};
    progress_begin("preprocess", "", (double)calls.count);
    FeatureFrame frame = create_frame(&arena, experiment->table, experiment->target,
                                      list_reserved_columns(experiment));
    bool is_preprocessed =
        apply_steps(&frame, calls, experiment->arena, experiment->pipeline->seed);
    progress_end(experiment->arena, experiment->timings);
    if (is_preprocessed) {
        size_t first_selection_index = experiment->selections.count,
               first_sweep_index = experiment->sweeps.count;
        RowSubsetList subsets = split_frame_by_group(
            experiment, &frame, record_variant(experiment, &frame, calls, swept_options),
            group_index_by_row);
        select_features(experiment, &frame, subsets);
        for (size_t i = first_selection_index; i < experiment->selections.count; i++)
            add_sweeps(experiment, experiment->selections.items[i]);
        run_fit_batches(experiment, &frame, first_sweep_index);
        copy_duplicate_runs(experiment, first_sweep_index);
    }
    arena_free(&arena);
    return is_preprocessed && !is_interrupted();
}

static void log_unsuccessful_runs(const Experiment *experiment) {
    size_t counts[2] = {};
    const Run *first_runs[2] = {};
    for (size_t i = 0; i < experiment->runs.count; i++) {
        const Run *run = experiment->runs.items[i];
        bool is_failure = run->result.status > IOLENS_REFUSED;
        if (run->result.status != IOLENS_OK && counts[is_failure]++ == 0)
            first_runs[is_failure] = run;
    }
    for (size_t is_failure = 0; is_failure < 2; is_failure++)
        if (first_runs[is_failure])
            log_message("%zu of %zu run%s %s; the first is %s, %s with %s at k = %zu: %s",
                        counts[is_failure], experiment->runs.count,
                        get_plural_suffix(experiment->runs.count),
                        is_failure ? "failed" : "had status 'infeasible'",
                        format_run_id(experiment->arena, experiment, first_runs[is_failure]),
                        first_runs[is_failure]->sweep->selection->selector->label,
                        first_runs[is_failure]->sweep->clusterer->stage.label,
                        first_runs[is_failure]->k, first_runs[is_failure]->result.message);
}

bool experiment_run(Experiment *experiment) {
    const Pipeline *pipeline = experiment->pipeline;

    experiment->target = pipeline->target.string
                             ? table_find_column(experiment->table, pipeline->target.string)
                             : nullptr;
    const uint32_t *group_index_by_row = find_groups(experiment);
    if (!group_index_by_row)
        return false;
    for (size_t i = 0; i < (size_t)pipeline_count_variants(pipeline); i++)
        if (!run_preprocess_variant(experiment, i, group_index_by_row))
            return false;
    log_unsuccessful_runs(experiment);
    size_t ranked_group_count = 0;
    for (const Group *group = experiment->groups.items;
         group < experiment->groups.items + experiment->groups.count; group++) {
        ranked_group_count += group->best_run != nullptr;
        if (group->best_run && group->pinned_k && !run_is_pinned(experiment, group->best_run))
            log_message("note: the pinned k = %zu could not be fitted%s%s, so k was chosen",
                        group->pinned_k, *group->name ? " in " : "", group->name);
    }
    if (ranked_group_count == 0)
        log_message("no run gave a clustering, so there is no result");
    bool is_labeled = true;
    progress_begin("assign", "", (double)experiment->table->row_count);
    for (size_t i = 0; is_labeled && i < experiment->groups.count; i++)
        is_labeled = !experiment->groups.items[i].best_run ||
                     label_all_rows(experiment, &experiment->groups.items[i], group_index_by_row);
    progress_end(experiment->arena, experiment->timings);
    return ranked_group_count > 0 && is_labeled;
}
