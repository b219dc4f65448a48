/* Dispatches the runs of a batch to their clusterers. */
#include "experiment/batches.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "experiment/handlers.h"

static void build_request(void *context, ItemRange range, Request *request) {
    const WorkQueue *queue = context;
    const WorkItem *work_items = queue->work_items.items + range.first;
    const KSweep *sweep = work_items[0].run->sweep;
    *request =
        (Request){sweep->clusterer->stage.plugin, sweep->settings, .seed = queue->batch->seed};
    size_t *k_values = NEW(&request->data.arena, size_t, range.count);
    for (size_t i = 0; i < range.count; i++)
        k_values[i] = work_items[i].run->k;
    const iolens_points *points =
        get_plugin_points(work_items[0].space->selected_points, request->plugin);
    encode_fit_request(&request->data, (FitRequest){points, k_values, range.count});
}

static void handle_reply(void *context, ItemRange range, Message *reply) {
    const WorkQueue *queue = context;
    Experiment *experiment = queue->batch->experiment;
    for (size_t i = range.first; i < range.first + range.count; i++) {
        Run *run = queue->work_items.items[i].run;
        FitReply fit = decode_fit_reply(reply, experiment->arena);
        run->result = experiment_record_status(experiment, fit.result);
        if (run->result.status != IOLENS_OK)
            continue;
        run->cluster_count = fit.summary.cluster_count;
        run->objective = fit.summary.objective;
        run->largest_share = fit.summary.largest_share;
        run->noise_share = fit.summary.noise_share;
        run->labels = fit.labels;
        run->fitted_state = fit.model;
        run->label_map = fit.label_map;
        run->label_map_length = fit.label_map_length;
    }
}

static void handle_crash(void *context, size_t item_index, const char *crash_reason) {
    const WorkQueue *queue = context;
    Run *run = queue->work_items.items[item_index].run;
    run->result =
        batch_report_crash(queue->batch, run, run->sweep->clusterer->stage.plugin, crash_reason);
}

static void enqueue_sweep(WorkQueue *queue, const FeatureSpace *space, KSweep *sweep) {
    FitBatch *batch = queue->batch;
    size_t distinct_row_count =
        get_plugin_points(space->selected_points, sweep->clusterer->stage.plugin)->distinct->rows;
    size_t first_index = queue->work_items.count;
    for (Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++) {
        if (run->result.status != IOLENS_OK)
            continue;
        if (run->k <= distinct_row_count)
            PUSH(&batch->arena, queue->work_items, {space, run});
        else
            run->result = (CallResult){
                IOLENS_REFUSED,
                arena_format(batch->experiment->arena, "k is above the %zu distinct row%s",
                             distinct_row_count, get_plural_suffix(distinct_row_count))};
    }
    /* With few feature spaces, splits the sweep so that no MPI rank is idle. Fits are independent,
     * so the results do not change. */
    size_t request_count =
        get_rank_count() > 1 ? ceil_div(2 * get_rank_count(), batch->spaces.count) : 1;
    size_t runs_per_request = ceil_div(queue->work_items.count - first_index, request_count);
    for (; first_index < queue->work_items.count; first_index += runs_per_request)
        PUSH(&batch->arena, queue->ranges,
             {first_index, min_size(runs_per_request, queue->work_items.count - first_index)});
}

void batch_fit_runs(FitBatch *batch) {
    Experiment *experiment = batch->experiment;
    const ClustererConfigList *clusterers = &experiment->pipeline->clusterers;
    for (size_t i = 0; i < clusterers->count; i++) {
        WorkQueue queue = {.batch = batch};
        for (const FeatureSpace *space = batch->spaces.items;
             space < batch->spaces.items + batch->spaces.count; space++)
            for (size_t j = 0; j < space->sweeps.count; j++)
                if (space->sweeps.items[j]->clusterer == &clusterers->items[i])
                    enqueue_sweep(&queue, space, space->sweeps.items[j]);
        progress_begin(batch->trial_stage ? batch->trial_stage : "cluster",
                       clusterers->items[i].stage.label, (double)queue.work_items.count);
        dispatch_requests(&(DispatchCallbacks){clusterers->items[i].stage.plugin, &queue,
                                               build_request, handle_cluster_request, handle_reply,
                                               handle_crash},
                          queue.ranges);
        progress_end(experiment->arena, experiment->timings);
    }
}
