/* Fits a transform plugin, and applies its plan to the frame. */
#include "model/steps.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "model/transform_dispatch.h"
#include "table/quartiles.h"

constexpr size_t FALLBACK_SAMPLE_SIZE = 255;

typedef struct {
    FeatureFrame *frame;
    Arena *model_arena;
    StepCall call;
    TransformPlan plan;
    FittedTransform *transform; /* NULL if the plan needs no `apply`. */
} PluginStep;

static const char *get_correlated_reason(FeatureFrame *, const Feature *feature, const void *) {
    return feature->correlated ? "correlated" : nullptr;
}

static iolens_features view_features(Arena *arena, const FeatureFrame *frame, bool allows_sparse) {
    iolens_feature *columns = NEW(arena, iolens_feature, frame->features.count);
    for (size_t i = 0; i < frame->features.count; i++) {
        Feature feature = frame->features.items[i];
        if (!allows_sparse)
            densify_feature(&(FeatureFrame){.arena = arena, .rows = frame->rows}, &feature);
        const Column *source = feature.source;
        columns[i] = (iolens_feature){source->name,   source->unit,   source->meaning,
                                      feature.values, feature.length, feature.rows};
    }
    return wrap_features(arena, columns, frame->features.count, frame->rows);
}

/* The median of evenly spaced rows. */
static double estimate_median(const iolens_feature *column) {
    double sample[FALLBACK_SAMPLE_SIZE];
    size_t count = min_size(FALLBACK_SAMPLE_SIZE, column->value_count);
    for (size_t i = 0; i < count; i++)
        sample[i] = column->values[i * column->value_count / count];
    double median = compute_quartiles_alloc(sample, count).median;
    return isfinite(median) ? median : 0;
}

static bool compute_outputs(PluginStep *step, const iolens_features *features) {
    Arena *arena = step->model_arena;
    FittedTransform *transform = step->transform = NEW(arena, FittedTransform, 1);
    *transform = (FittedTransform){step->call.step->plugin, step->call.settings, step->plan.state,
                                   .has_row_mask = step->plan.traits.set_aside_name};
    for (size_t i = 0; i < features->column_count; i++) {
        const Feature *feature = &step->frame->features.items[i];
        ModelFeature input = make_model_feature(feature->source, feature->history);
        input.history.items =
            arena_copy(arena, input.history.items, input.history.count, sizeof(iolens_operation));
        input.fallback = estimate_median(features->columns[i]);
        PUSH(arena, transform->inputs, input);
    }
    for (size_t i = 0; i < step->plan.outputs.count; i++) {
        const iolens_column *output = &step->plan.outputs.items[i];
        PUSH(arena, transform->outputs,
             {output->name, output->unit, output->meaning, .source = step->call.step->name});
    }
    PUSH(arena, step->frame->transforms, transform);
    return dispatch_transform_apply(arena, transform, step->frame, features);
}

static bool call_plugin(PluginStep *step, uint64_t seed) {
    const Plugin *plugin = step->call.step->plugin;
    bool takes_sparse = plugin_has_flag(plugin, IOLENS_TAKES_SPARSE);
    Arena scratch = {};
    iolens_features features = view_features(&scratch, step->frame, takes_sparse);
    bool succeeded = dispatch_transform_fit(step->model_arena, plugin, step->call.settings, seed,
                                            &features, &step->plan);
    if (succeeded && step->plan.state.bytes) {
        if (takes_sparse)
            features = view_features(&scratch, step->frame, false);
        succeeded = compute_outputs(step, &features);
    }
    arena_free(&scratch);
    return succeeded;
}

static void apply_operations(const PluginStep *step) {
    FeatureFrame *frame = step->frame;
    for (size_t i = 0; i < step->plan.operations.count; i++) {
        ColumnOperation planned = step->plan.operations.items[i];
        Feature *feature = &frame->features.items[planned.column];
        if (planned.operation.kind == IOLENS_OPERATION_SCALE) {
            densify_feature(frame, feature);
            apply_scale_operation(frame, feature, planned.operation.value,
                                  planned.operation.divisor);
        } else {
            apply_feature_operation(frame, feature, planned.operation);
        }
    }
}

static const char *get_planned_reason(FeatureFrame *frame, const Feature *feature,
                                      const void *plan) {
    return ((const TransformPlan *)plan)->drop_reasons[feature - frame->features.items];
}

/* A replaced feature keeps its source, so that profiles show it in its original unit. */
static bool add_output_feature(const PluginStep *step, size_t output_index) {
    FeatureFrame *frame = step->frame;
    const Column *output = &step->transform->outputs.items[output_index];
    Feature feature = {output, output->numbers, frame->rows,
                       .history = {.transform = step->transform, .output_index = output_index}};
    if (frame->rows < frame->table->row_count) {
        feature.values = NEW(frame->arena, double, frame->rows);
        for (size_t row = 0; row < frame->rows; row++)
            feature.values[row] = output->numbers[frame->table_rows[row]];
    }
    for (size_t i = 0; i < frame->features.count; i++) {
        if (string_equals(frame->features.items[i].source->name, output->name)) {
            replace_feature_values(frame, &frame->features.items[i], feature);
            return true;
        }
    }
    if (table_find_column(frame->table, output->name)) {
        log_message("the transform '%s' adds a column '%s', but the table already has one",
                    step->call.step->name, output->name);
        return false;
    }
    PUSH(frame->arena, frame->features, feature);
    return true;
}

static bool set_rows_aside(const PluginStep *step) {
    FeatureFrame *frame = step->frame;
    const char *meaning = step->plan.required_meaning;
    const Column *required =
        meaning ? table_find_column_by_meaning(frame->table, meaning) : nullptr;
    const bool *mask = step->transform ? step->transform->is_set_aside : nullptr;
    if (!required && !mask)
        return true;
    if (required && frame->required_column && required != frame->required_column) {
        log_message("the transform '%s' requires the column '%s' and an earlier one '%s'; a "
                    "pipeline may have only one required column",
                    step->call.step->name, required->name, frame->required_column->name);
        return false;
    }
    if (required)
        frame->required_column = required;
    if (!frame->traits.set_aside_name)
        frame->traits = step->plan.traits;
    bool *keep = NEW(frame->arena, bool, frame->rows);
    for (size_t i = 0; i < frame->rows; i++) {
        size_t row = frame->table_rows[i];
        keep[i] = !(mask && mask[row]) && !(required && isnan(column_get_number(required, row)));
    }
    set_aside_other_rows(frame, keep);
    return true;
}

bool apply_plugin_step(FeatureFrame *frame, StepCall call, Arena *model_arena, uint64_t seed) {
    const Plugin *plugin = call.step->plugin;
    if (!plugin_has_flag(plugin, IOLENS_SEES_CORRELATED))
        drop_features(frame, get_correlated_reason, nullptr);
    if (!plugin_has_flag(plugin, IOLENS_TAKES_MISSING) &&
        !check_feature_ranges(frame, call.step->name))
        return false;
    PluginStep step = {frame, model_arena, .call = call};
    if (!call_plugin(&step, seed))
        return false;
    bool sorts_rows = frame->row_policy.sorts_rows || step.plan.row_policy.sorts_rows;
    if (step.plan.row_policy.weight_meaning)
        frame->row_policy = step.plan.row_policy;
    frame->row_policy.sorts_rows = sorts_rows;
    apply_operations(&step);
    drop_features(frame, get_planned_reason, &step.plan);
    for (size_t i = 0; step.transform && i < step.transform->outputs.count; i++)
        if (!add_output_feature(&step, i))
            return false;
    return set_rows_aside(&step);
}
