/* Replays preprocessing on the rows of a table. */
#include "model/model.h"

#include "base/console.h"
#include "common/minmax.h"
#include "model/transform_dispatch.h"

static const Column *find_source_column(const ModelFeature *feature, const Table *table) {
    const Column *output = get_transform_output(&feature->history);
    return output ? output : table_find_column(table, feature->name);
}

static double compute_feature_value(const ModelFeature *feature, const Column *column, size_t row) {
    double value = column ? column_get_number(column, row) : feature->is_sparse ? 0 : NAN;
    for (size_t i = 0; i < feature->history.count; i++)
        value = iolens_apply_operation(feature->history.items[i], value);
    if (isnan(value))
        return feature->fallback;
    return max_real(min_real(value, MAX_FEATURE_MAGNITUDE), -MAX_FEATURE_MAGNITUDE) + 0.0;
}

Projection create_projection(Arena *arena, const Model *model, const Table *table) {
    Projection projection = {model, NEW(arena, const Column *, model->features.count)};
    for (size_t i = 0; i < model->features.count; i++)
        projection.columns[i] = find_source_column(&model->features.items[i], table);
    return projection;
}

void project_row(const Projection *projection, size_t row, double *point) {
    ModelFeatures features = projection->model->features;
    for (size_t i = 0; i < features.count; i++)
        point[i] = compute_feature_value(&features.items[i], projection->columns[i], row);
}

bool check_feature_columns(ModelFeatures features, const Table *table) {
    for (size_t i = 0; i < features.count; i++) {
        const Column *column = find_source_column(&features.items[i], table);
        if (column ? column->type == IOLENS_CELL_TEXT : !features.items[i].is_sparse) {
            log_message("the model needs numbers in a column '%s', and the new rows have none",
                        features.items[i].name);
            return false;
        }
    }
    return true;
}

static iolens_features compute_inputs(Arena *arena, const FittedTransform *transform,
                                      const FeatureFrame *frame) {
    iolens_feature *columns = NEW(arena, iolens_feature, transform->inputs.count);
    for (size_t i = 0; i < transform->inputs.count; i++) {
        ModelFeature input = transform->inputs.items[i];
        if (plugin_has_flag(transform->plugin, IOLENS_TAKES_MISSING))
            input.fallback = NAN;
        const Column *source = find_source_column(&input, frame->table);
        double *values = NEW(arena, double, frame->rows);
        for (size_t row = 0; row < frame->rows; row++)
            values[row] = compute_feature_value(&input, source, frame->table_rows[row]);
        columns[i] = (iolens_feature){input.name, input.unit, input.meaning, values,
                                      .value_count = frame->rows};
    }
    return wrap_features(arena, columns, transform->inputs.count, frame->rows);
}

bool replay_transforms(Arena *arena, FittedTransforms transforms, const FeatureFrame *frame) {
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < transforms.count; i++) {
        if (!check_feature_columns(transforms.items[i]->inputs, frame->table))
            return false;
        Arena scratch = {};
        iolens_features inputs = compute_inputs(&scratch, transforms.items[i], frame);
        succeeded = dispatch_transform_apply(arena, transforms.items[i], frame, &inputs);
        arena_free(&scratch);
    }
    return succeeded;
}
