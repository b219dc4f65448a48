#include "model/steps.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "runtime/progress.h"

static StepFunction *const STEP_FUNCTIONS[STEP_PLUGIN] = {
    [STEP_FILTER] = filter_rows,
    [STEP_KEEP] = keep_columns,
    [STEP_DROP] = drop_columns,
    [STEP_CLAMP_NEGATIVE] = clamp_negative_values,
    [STEP_LOG] = take_logarithms,
    [STEP_MISSING] = fill_missing_values,
    [STEP_DROP_CONSTANT] = drop_constant_columns,
    [STEP_DROP_CORRELATED] = drop_correlated_columns,
    [STEP_SCALE] = scale_columns,
};

static bool matches_any_column(const FeatureFrame *frame, const char *pattern) {
    for (size_t i = 0; i < frame->table->columns.count; i++)
        if (column_matches(pattern, frame->table->columns.items[i].name))
            return true;
    for (size_t i = 0; i < frame->transforms.count; i++)
        for (size_t j = 0; j < frame->transforms.items[i]->outputs.count; j++)
            if (column_matches(pattern, frame->transforms.items[i]->outputs.items[j].name))
                return true;
    return false;
}

/* pipeline_check_columns cannot know the columns that a transform adds. */
static bool check_patterns(const FeatureFrame *frame, const Settings *settings) {
    const OptionValue *columns = settings_get_value(settings, "columns");
    for (const char *const *pattern = columns->list; pattern && *pattern; pattern++) {
        if (!matches_any_column(frame, *pattern)) {
            log_message("%s: neither the table nor an earlier transform has a column '%s'",
                        columns->source_location, *pattern);
            return false;
        }
    }
    return true;
}

static bool check_not_empty(const FeatureFrame *frame, StepCall call, size_t input_row_count) {
    if (frame->rows > 0 && count_selectable_features(frame) > 0)
        return true;
    const char *step =
        string_join_nonempty(frame->arena, call.step->name, call.settings->explicit_options);
    if (frame->rows == 0 && frame->set_aside_rows.count)
        log_message("no rows are left to cluster after the step '%s': %zu are set aside as '%s'",
                    step, frame->set_aside_rows.count, frame->traits.set_aside_name);
    else
        log_message("no %s are left after the step '%s', which got %zu row%s; change the step "
                    "or give more rows",
                    frame->rows ? "features" : "rows", step, input_row_count,
                    get_plural_suffix(input_row_count));
    return false;
}

static bool apply_step(FeatureFrame *frame, StepCall call, Arena *model_arena, uint64_t seed) {
    size_t input_row_count = frame->rows;
    PUSH(frame->arena, frame->reports,
         {.step = call.step->name, .options = call.settings->explicit_options});
    if (call.step->plugin ? !apply_plugin_step(frame, call, model_arena, seed)
                          : !check_patterns(frame, call.settings))
        return false;
    if (!call.step->plugin)
        STEP_FUNCTIONS[call.step->kind](frame, call.settings);
    progress_advance(1);
    return check_not_empty(frame, call, input_row_count);
}

bool apply_steps(FeatureFrame *frame, StepCallList calls, Arena *model_arena, uint64_t seed) {
    if (frame->features.count == 0) {
        log_message("the table has no column of numbers to cluster on");
        return false;
    }
    for (size_t i = 0; i < calls.count; i++)
        if (!apply_step(frame, calls.items[i], model_arena, seed))
            return false;
    return check_feature_ranges(frame, "clustering") && check_target_range(frame);
}

FeatureFrame apply_filters(Arena *arena, const Table *table, StepConfigList steps) {
    FeatureFrame frame = create_row_frame(arena, table);
    PUSH(arena, frame.reports, {.step = FILTER_STEP.name});
    for (size_t i = 0; i < steps.count; i++)
        if (steps.items[i].step == &FILTER_STEP)
            filter_rows(&frame, steps.items[i].variants.items);
    return frame;
}
