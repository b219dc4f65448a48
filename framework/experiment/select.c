#include "experiment/select.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "experiment/handlers.h"
#include "experiment/matrices.h"

#include <math.h>

/* The inputs of one selector call. */
typedef struct {
    Experiment *experiment;
    const FeatureFrame *frame;
    FeatureSelection *selection;
    LIST(size_t) candidates; /* Indexes into frame->features. */
} SelectionTask;

/* Stores the first feature_count entries of `order` in `selection`. Returns false if an index is
 * repeated or out of range. */
static bool store_feature_order(Arena *arena, const SelectionTask *task,
                                FeatureSelection *selection, const size_t *order,
                                const double *scores) {
    bool *is_selected = NEW(arena, bool, task->candidates.count);
    for (size_t i = 0; i < selection->feature_count; i++) {
        if (order[i] >= task->candidates.count || is_selected[order[i]])
            return false;
        is_selected[order[i]] = true;
        size_t feature_index = task->candidates.items[order[i]];
        const Feature *feature = &task->frame->features.items[feature_index];
        /* The selection outlives the frame, which owns the feature's transforms. */
        FeatureLineage transforms = feature->history;
        transforms.items = arena_copy(task->experiment->arena, transforms.items, transforms.count,
                                      sizeof *transforms.items);
        selection->ranked_features[i] =
            (SelectedFeature){feature->source, feature_index, scores[order[i]], transforms};
    }
    for (size_t i = 0, selected_count = 0; i < task->candidates.count; i++)
        if (is_selected[i])
            selection->feature_indexes[selected_count++] = task->candidates.items[i];
    return true;
}

/* Returns the subset's rows and candidate features. Omits rows whose target is NaN if the selector
 * uses the target. */
static FrameSlice build_selector_slice(Arena *arena, const SelectionTask *task) {
    const RowSubset *subset = task->selection->subset;
    bool needs_target = !plugin_has_flag(task->selection->selector->plugin, IOLENS_IGNORES_TARGET);
    uint32_t *rows = NEW(arena, uint32_t, subset->row_count);
    FrameSlice slice = {task->frame, rows, 0, task->candidates.items, task->candidates.count};
    for (size_t i = 0; i < subset->row_count; i++)
        if (!needs_target || !isnan(task->frame->target.values[subset->frame_rows[i]]))
            rows[slice.row_count++] = subset->frame_rows[i];
    return slice;
}

static void build_request(void *context, ItemRange range, Request *request) {
    const SelectionTask *task = (const SelectionTask *)context + range.first;
    const Plugin *plugin = task->selection->selector->plugin;
    *request =
        (Request){plugin, task->selection->settings, .seed = task->experiment->pipeline->seed};
    Arena *arena = &request->data.arena;
    FrameSlice slice = build_selector_slice(arena, task);
    double *target = plugin_has_flag(plugin, IOLENS_IGNORES_TARGET)
                         ? nullptr
                         : NEW(arena, double, slice.row_count);
    for (size_t i = 0; target && i < slice.row_count; i++)
        target[i] = task->frame->target.values[slice.rows[i]];
    bool is_sparse = plugin_has_flag(plugin, IOLENS_TAKES_SPARSE) && slice_is_sparse(slice);
    encode_selection_request(&request->data,
                             (SelectionRequest){slice_to_matrix(arena, slice, is_sparse), target,
                                                task->selection->feature_count});
}

static void store_selection_result(const SelectionTask *task, CallResult result) {
    FeatureSelection *selection = task->selection;
    if (result.status != IOLENS_OK) {
        result.message =
            arena_format(task->frame->arena, "%s: %s", selection->selector->label, result.message);
        selection->feature_count = 0;
    }
    selection->result = experiment_record_status(task->experiment, result);
}

static void handle_reply(void *context, ItemRange range, Message *reply) {
    const SelectionTask *task = (const SelectionTask *)context + range.first;
    SelectionReply decoded = decode_selection_reply(reply);
    CallResult result = decoded.result;
    if (result.status == IOLENS_OK &&
        !store_feature_order(&reply->arena, task, task->selection, decoded.order, decoded.scores))
        result = (CallResult){IOLENS_FAILED, "its order does not list `top` different features"};
    store_selection_result(task, result);
}

static void handle_crash(void *context, size_t task_index, const char *crash_reason) {
    const SelectionTask *task = (const SelectionTask *)context + task_index;
    report_plugin_crash(task->selection->selector->plugin, crash_reason,
                        "during feature selection, so the runs that use this selection fail");
    store_selection_result(
        task, (CallResult){IOLENS_FAILED,
                           arena_format(task->frame->arena, "the plugin %s", crash_reason)});
}

static void select_all_features(Arena *arena, const SelectionTask *task) {
    double *scores = NEW(arena, double, task->candidates.count);
    size_t *order = NEW(arena, size_t, task->candidates.count);
    for (size_t i = 0; i < task->candidates.count; i++) {
        scores[i] = NAN;
        order[i] = i;
    }
    store_feature_order(arena, task, task->selection, order, scores);
}

static SelectionTask create_selection_task(Experiment *experiment, const FeatureFrame *frame,
                                           FeatureSelection *selection) {
    const Plugin *plugin = selection->selector->plugin;
    const Group *group = &experiment->groups.items[selection->subset->group_index];
    SelectionTask task = {experiment, frame, .selection = selection};
    /* The first pass omits sparse features without a cell in this group. If none is left, the
     * second keeps them. */
    for (int pass = 0; pass < 2 && task.candidates.count == 0; pass++) {
        for (size_t i = 0; i < frame->features.count; i++) {
            const Feature *feature = &frame->features.items[i];
            if ((pass || group_has_column(experiment, group, feature->source)) &&
                (!feature->correlated ||
                 (plugin && plugin_has_flag(plugin, IOLENS_SEES_CORRELATED))))
                PUSH(frame->arena, task.candidates, i);
        }
    }
    selection->feature_count = task.candidates.count;
    if (plugin)
        selection->feature_count = min_size(
            selection->feature_count, (size_t)settings_get_integer(selection->settings, "top"));
    selection->ranked_features = NEW(experiment->arena, SelectedFeature, selection->feature_count);
    selection->feature_indexes = NEW(frame->arena, size_t, selection->feature_count);
    return task;
}

static void run_selector(Experiment *experiment, const FeatureFrame *frame,
                         const StageConfig *selector, size_t first_selection_index) {
    LIST(SelectionTask) tasks = {};
    for (size_t i = first_selection_index; i < experiment->selections.count; i++)
        if (experiment->selections.items[i]->selector == selector)
            PUSH(frame->arena, tasks,
                 create_selection_task(experiment, frame, experiment->selections.items[i]));
    progress_begin("select", selector->label, (double)tasks.count);
    ItemRangeList ranges = {};
    for (size_t i = 0; i < tasks.count; i++) {
        Arena arena = {};
        if (!selector->plugin)
            select_all_features(&arena, &tasks.items[i]);
        else if (build_selector_slice(&arena, &tasks.items[i]).row_count == 0)
            store_selection_result(
                &tasks.items[i], (CallResult){IOLENS_REFUSED, "no job has a value for the target"});
        else
            PUSH(frame->arena, ranges, {i, 1});
        arena_free(&arena);
    }
    if (selector->plugin)
        dispatch_requests(&(DispatchCallbacks){selector->plugin, tasks.items, build_request,
                                               handle_selection_request, handle_reply,
                                               handle_crash},
                          ranges);
    progress_end(experiment->arena, experiment->timings);
}

static void find_duplicate_selections(Experiment *experiment, size_t first_selection_index) {
    Arena arena = {};
    NameIndex feature_sets = {};
    LIST(const FeatureSelection *) originals = {};
    for (size_t i = first_selection_index; i < experiment->selections.count; i++) {
        FeatureSelection *selection = experiment->selections.items[i];
        if (selection->result.status != IOLENS_OK)
            continue;
        StringList key_parts = {};
        PUSH(&arena, key_parts, number_to_string(&arena, (double)selection->subset->group_index));
        for (size_t j = 0; j < selection->feature_count; j++)
            PUSH(&arena, key_parts,
                 number_to_string(&arena, (double)selection->feature_indexes[j]));
        /* A baseline ranks last, so its runs cannot replace those of another selector. */
        PUSH(&arena, key_parts,
             selection->selector->plugin &&
                     plugin_has_flag(selection->selector->plugin, IOLENS_BASELINE)
                 ? "baseline"
                 : "");
        size_t set_index =
            name_index_add(&arena, &feature_sets, string_join(&arena, key_parts, " "));
        if (set_index < originals.count)
            selection->duplicate_of = originals.items[set_index];
        else
            PUSH(&arena, originals, selection);
    }
    arena_free(&arena);
}

void select_features(Experiment *experiment, const FeatureFrame *frame, RowSubsetList subsets) {
    const StageConfigList *selectors = &experiment->pipeline->selectors;
    size_t first_selection_index = experiment->selections.count;
    for (size_t i = 0; i < subsets.count; i++) {
        for (const StageConfig *selector = selectors->items;
             selector < selectors->items + selectors->count; selector++) {
            for (size_t j = 0; j < selector->variants.count; j++) {
                const Settings *settings = &selector->variants.items[j];
                FeatureSelection selection = {
                    subsets.items[i], selector, settings,
                    .options = string_join_nonempty(experiment->arena,
                                                    subsets.items[i]->variant->swept_options,
                                                    settings->explicit_options)};
                PUSH(experiment->arena, experiment->selections,
                     arena_copy(experiment->arena, &selection, 1, sizeof selection));
            }
        }
    }
    for (size_t i = 0; i < selectors->count; i++)
        run_selector(experiment, frame, &selectors->items[i], first_selection_index);
    find_duplicate_selections(experiment, first_selection_index);
}
