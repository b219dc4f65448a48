/* Dispatches the runs of a batch to the metrics. */
#include "experiment/batches.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "experiment/handlers.h"

#include <math.h>

typedef struct {
    WorkQueue queue;
    const Metric *metric;
    size_t metric_index;
    bool in_common_space;
} ScoringContext;

/* Returns the run's scores, one per metric, in the feature space that is being scored. */
static double *get_space_scores(const ScoringContext *scoring, const Run *run) {
    return scoring->in_common_space ? run->common_space_scores : run->metric_scores;
}

/* Returns the input scores of a derived metric, or NULL if one is NaN. */
static const double *collect_metric_inputs(Arena *arena, const ScoringContext *scoring,
                                           const Run *run) {
    const Metric *metric = scoring->metric;
    double *inputs = NEW(arena, double, metric->input_indexes.count);
    for (size_t i = 0; i < metric->input_indexes.count; i++) {
        inputs[i] = get_space_scores(scoring, run)[metric->input_indexes.items[i]];
        if (isnan(inputs[i]))
            return nullptr;
    }
    return inputs;
}

static void add_known_labels(Arena *arena, const ScoringContext *scoring, const RowSubset *subset,
                             ScoreRequest *request) {
    const Column *label_column =
        table_find_column(scoring->queue.batch->experiment->table,
                          settings_get_string(scoring->metric->settings, "column"));
    NameIndex classes = {};
    int32_t *known_labels = NEW(arena, int32_t, subset->row_count);
    for (size_t i = 0; i < subset->row_count; i++) {
        const char *name = column_get_string(arena, label_column, subset->table_rows[i]);
        known_labels[i] = name ? (int32_t)name_index_add(arena, &classes, name) : -1;
    }
    request->known_labels = known_labels;
    request->known_class_count = classes.names.count;
}

static void build_request(void *context, ItemRange range, Request *request) {
    const ScoringContext *scoring = context;
    const Metric *metric = scoring->metric;
    const WorkItem *work_items = scoring->queue.work_items.items + range.first;
    const FeatureSpace *space = work_items[0].space;
    *request = (Request){metric->plugin, metric->settings,
                         .seed = scoring->queue.batch->experiment->pipeline->seed};
    Arena *arena = &request->data.arena;
    bool is_derived = metric->plugin->metric.derive;
    ScoreRequest score = {
        .labelings = NEW(arena, ScoreInput, range.count), range.count, metric->input_indexes.count};
    for (size_t i = 0; i < range.count; i++) {
        const Run *run = work_items[i].run;
        score.labelings[i] = is_derived ? (ScoreInput){collect_metric_inputs(arena, scoring, run)}
                                        : (ScoreInput){nullptr, run->labels, run->cluster_count};
    }
    if (!is_derived)
        score.points = get_plugin_points(scoring->in_common_space ? space->all_feature_points
                                                                  : space->selected_points,
                                         metric->plugin);
    if (!is_derived && plugin_has_flag(metric->plugin, IOLENS_NEEDS_KNOWN_LABELS))
        add_known_labels(arena, scoring, space->selection->subset, &score);
    encode_score_request(&request->data, score);
}

/* Appends to the run's message. Its status is unchanged, because its labels are still valid. */
static void append_metric_error(const ScoringContext *scoring, Run *run, CallResult result) {
    Experiment *experiment = scoring->queue.batch->experiment;
    const char *previous_message = run->result.message;
    result.message = arena_format(
        &scoring->queue.batch->arena, "%s%s%s: %s", previous_message ? previous_message : "",
        previous_message ? "; " : "", scoring->metric->name, result.message);
    run->result.message = experiment_record_status(experiment, result).message;
}

static void handle_reply(void *context, ItemRange range, Message *reply) {
    const ScoringContext *scoring = context;
    bool has_logged_failure = false;
    for (size_t i = range.first; i < range.first + range.count; i++) {
        Run *run = scoring->queue.work_items.items[i].run;
        ScoreReply decoded = decode_score_reply(reply);
        CallResult result = decoded.result;
        if (result.status == IOLENS_OK)
            get_space_scores(scoring, run)[scoring->metric_index] =
                isfinite(decoded.score) ? decoded.score : NAN;
        else
            append_metric_error(scoring, run, result);
        bool has_failed = result.status == IOLENS_FAILED || result.status == IOLENS_NO_MEMORY;
        if (has_failed && !has_logged_failure)
            log_message("metric '%s' failed: %s", scoring->metric->name, result.message);
        has_logged_failure |= has_failed;
    }
}

static void handle_crash(void *context, size_t item_index, const char *crash_reason) {
    const ScoringContext *scoring = context;
    Run *run = scoring->queue.work_items.items[item_index].run;
    append_metric_error(
        scoring, run,
        batch_report_crash(scoring->queue.batch, run, scoring->metric->plugin, crash_reason));
}

static void enqueue_space(Arena *arena, ScoringContext *scoring, const FeatureSpace *space) {
    WorkQueue *queue = &scoring->queue;
    size_t first = queue->work_items.count;
    for (size_t i = 0; i < space->sweeps.count; i++) {
        const KSweep *sweep = space->sweeps.items[i];
        for (Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++)
            if (run->result.status == IOLENS_OK && collect_metric_inputs(arena, scoring, run))
                PUSH(arena, queue->work_items, {space, run});
    }
    if (queue->work_items.count > first)
        PUSH(arena, queue->ranges, {first, queue->work_items.count - first});
}

static void compute_metric(FitBatch *batch, size_t metric_index, bool in_common_space) {
    Experiment *experiment = batch->experiment;
    Arena arena = {};
    ScoringContext scoring = {{.batch = batch},
                              &experiment->pipeline->metrics.items[metric_index],
                              metric_index,
                              in_common_space};
    for (size_t i = 0; i < batch->spaces.count; i++)
        enqueue_space(&arena, &scoring, &batch->spaces.items[i]);
    const ScoreColumn *column = find_score_column(
        experiment->pipeline, in_common_space ? SCORE_COMMON_SPACE : SCORE_METRIC, metric_index);
    progress_begin(batch->trial_stage ? batch->trial_stage : "metrics", column->name,
                   (double)scoring.queue.work_items.count);
    dispatch_requests(&(DispatchCallbacks){scoring.metric->plugin, &scoring, build_request,
                                           handle_score_request, handle_reply, handle_crash},
                      scoring.queue.ranges);
    progress_end(experiment->arena, experiment->timings);
    arena_free(&arena);
}

/* Returns whether metric_index is target_index or a transitive input of it. Resampling trials
 * compute only the primary metric and its inputs. */
static bool is_metric_dependency(const Pipeline *pipeline, size_t metric_index,
                                 size_t target_index) {
    const Metric *target = &pipeline->metrics.items[target_index];
    bool is_dependency = metric_index == target_index;
    for (size_t i = 0; i < target->input_indexes.count; i++)
        is_dependency |=
            is_metric_dependency(pipeline, metric_index, target->input_indexes.items[i]);
    return is_dependency;
}

void batch_score_runs(FitBatch *batch, bool in_common_space) {
    const Pipeline *pipeline = batch->experiment->pipeline;
    for (size_t depth = 0; depth <= pipeline->metrics.count; depth++)
        for (size_t i = 0; i < pipeline->metrics.count; i++)
            if (pipeline->metrics.items[i].dependency_depth == depth &&
                (!batch->trial_stage ||
                 is_metric_dependency(pipeline, i, pipeline->compare.primary_column->metric_index)))
                compute_metric(batch, i, in_common_space);
}
