#include "experiment/batches.h"

#include "common/limit.h"
#include "experiment/assessment.h"
#include "experiment/k_range.h"
#include "experiment/matrices.h"
#include "experiment/rank.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"

static bool needs_dense_points(const Pipeline *pipeline) {
    bool is_needed = false;
    for (size_t i = 0; i < pipeline->clusterers.count; i++)
        is_needed |=
            !plugin_has_flag(pipeline->clusterers.items[i].stage.plugin, IOLENS_TAKES_SPARSE);
    for (size_t i = 0; i < pipeline->metrics.count; i++) {
        const Plugin *plugin = pipeline->metrics.items[i].plugin;
        is_needed |= !plugin->metric.derive && !plugin_has_flag(plugin, IOLENS_TAKES_SPARSE);
    }
    return is_needed;
}

static PointMatrices build_point_matrices(FeatureSpace *space, const Pipeline *pipeline,
                                          const size_t *feature_indexes, size_t feature_count) {
    const RowSubset *subset = space->selection->subset;
    FrameSlice slice = {space->frame, subset->frame_rows, subset->row_count, feature_indexes,
                        feature_count};
    bool is_sparse = slice_is_sparse(slice);
    return (PointMatrices){!is_sparse || needs_dense_points(pipeline)
                               ? slice_to_points(&space->arena, slice, false)
                               : nullptr,
                           is_sparse ? slice_to_points(&space->arena, slice, true) : nullptr};
}

static void build_space_points(void *context, size_t index) {
    const FitBatch *batch = context;
    const Pipeline *pipeline = batch->experiment->pipeline;
    FeatureSpace *space = &batch->spaces.items[index];
    space->selected_points = build_point_matrices(
        space, pipeline, space->selection->feature_indexes, space->selection->feature_count);
    LIST(size_t) feature_indexes = {};
    for (size_t i = 0; pipeline->compare.uses_common_space && i < space->frame->features.count; i++)
        if (!space->frame->features.items[i].correlated)
            PUSH(&space->arena, feature_indexes, i);
    if (feature_indexes.count)
        space->all_feature_points =
            build_point_matrices(space, pipeline, feature_indexes.items, feature_indexes.count);
}

void batch_build_points(FitBatch *batch) {
    progress_begin(batch->trial_stage ? batch->trial_stage : "preprocess", "", 0);
    pool_run(batch->spaces.count, build_space_points, batch);
    progress_end(batch->experiment->arena, batch->experiment->timings);
}

CallResult batch_report_crash(const FitBatch *batch, const Run *run, const Plugin *plugin,
                              const char *crash_reason) {
    Arena arena = {};
    report_plugin_crash(
        plugin, crash_reason,
        arena_format(&arena, "in %srun %s: %s%s", batch->trial_stage ? "a repetition of " : "",
                     format_run_id(&arena, batch->experiment, run), format_run_method(&arena, run),
                     run->k ? arena_format(&arena, ", k = %zu", run->k) : ""));
    CallResult result = experiment_record_status(
        batch->experiment,
        (CallResult){IOLENS_FAILED, arena_format(&arena, "the plugin %s %s",
                                                 plugin->descriptor.name, crash_reason)});
    arena_free(&arena);
    return result;
}

void batch_free(FitBatch *batch) {
    for (size_t i = 0; i < batch->spaces.count; i++)
        arena_free(&batch->spaces.items[i].arena);
    arena_free(&batch->arena);
    *batch = (FitBatch){.experiment = batch->experiment, .seed = batch->seed};
}

static void process_batch(FitBatch *batch) {
    const ComparisonConfig *comparison = &batch->experiment->pipeline->compare;
    batch_build_points(batch);
    batch_fit_runs(batch);
    batch_score_runs(batch, false);
    if (comparison->uses_common_space)
        batch_score_runs(batch, true);
    batch_extend_k_ranges(batch);
    if (comparison->shuffle_count || comparison->resample_count)
        run_stability_trials(batch);
    for (const FeatureSpace *space = batch->spaces.items;
         space < batch->spaces.items + batch->spaces.count; space++) {
        mark_preferred_runs(batch->experiment->pipeline, space->sweeps.items, space->sweeps.count);
        for (size_t i = 0; i < space->sweeps.count; i++)
            rank_sweep(batch->experiment, space->sweeps.items[i]);
    }
    batch_free(batch);
}

/* The runs of one row subset share their null-model scores, and `max_k` and `prefer_density`
 * compare the sweeps of one feature selection. Such sweeps must be in the same batch. */
static bool can_end_batch(const Experiment *experiment, size_t sweep_index) {
    if (sweep_index + 1 == experiment->sweeps.count)
        return true;
    const Pipeline *pipeline = experiment->pipeline;
    const FeatureSelection *selection = experiment->sweeps.items[sweep_index]->selection,
                           *next = experiment->sweeps.items[sweep_index + 1]->selection;
    if (pipeline->compare.shuffle_count && next->subset == selection->subset)
        return false;
    return next != selection || !(pipeline->max_k || pipeline->preferred_noise_limit > 0);
}

void run_fit_batches(Experiment *experiment, const FeatureFrame *frame, size_t first_sweep_index) {
    FitBatch batch = {.experiment = experiment, .seed = experiment->pipeline->seed};
    size_t batch_bytes = 0;
    for (size_t i = first_sweep_index; i < experiment->sweeps.count && !is_interrupted(); i++) {
        KSweep *sweep = experiment->sweeps.items[i];
        const FeatureSelection *selection = sweep->selection;
        if (selection->duplicate_of || selection->result.status != IOLENS_OK)
            continue;
        if (!batch.spaces.count ||
            batch.spaces.items[batch.spaces.count - 1].selection != selection) {
            PUSH(&batch.arena, batch.spaces, {.selection = selection, .frame = frame});
            batch_bytes +=
                2 * selection->subset->row_count * selection->feature_count * sizeof(double);
        }
        PUSH(&batch.arena, batch.spaces.items[batch.spaces.count - 1].sweeps, sweep);
        batch_bytes += sweep->run_count * selection->subset->row_count * sizeof(int32_t);
        if (batch_bytes >= get_limit(LIMIT_BATCH_MIB) << 20 && can_end_batch(experiment, i)) {
            process_batch(&batch);
            batch_bytes = 0;
        }
    }
    process_batch(&batch);
}
