/* Features and transforms in model.json. */
#include "model/json_codec.h"

#include "base/string_utils.h"
#include "config/json.h"

static const char *OPERATION_NAMES[OPERATION_KIND_COUNT] = {"clamp", "log", "fill", "scale"};

size_t find_transform_index(FittedTransforms transforms, const FittedTransform *transform) {
    size_t index = 0;
    while (index < transforms.count && transforms.items[index] != transform)
        index++;
    return index;
}

FittedTransform *decode_transform_index(const ModelDecoder *decoder, const json_t *index) {
    size_t value = (size_t)json_integer_value(index);
    return json_is_integer(index) && value < decoder->transforms.count
               ? decoder->transforms.items[value]
               : nullptr;
}

static json_t *encode_operations(const FeatureLineage *history) {
    json_t *array = json_array();
    for (size_t i = 0; i < history->count; i++) {
        iolens_operation operation = history->items[i];
        json_array_append_new(array, json_pack("[s f f]", OPERATION_NAMES[operation.kind],
                                               isfinite(operation.value) ? operation.value : 0,
                                               operation.divisor));
    }
    return array;
}

static bool decode_operations(Arena *arena, const json_t *array, FeatureLineage *history) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *name;
        double value, divisor;
        if (json_unpack(json_array_get(array, i), "[s F F]", &name, &value, &divisor) != 0)
            return false;
        size_t kind = string_list_find((StringList){OPERATION_NAMES, OPERATION_KIND_COUNT}, name);
        if (kind == OPERATION_KIND_COUNT)
            return false;
        PUSH(arena, *history, {(iolens_operation_kind)kind, value, divisor});
    }
    return true;
}

json_t *encode_model_features(ModelFeatures features, FittedTransforms transforms, bool with_tags) {
    json_t *array = json_array();
    for (size_t i = 0; i < features.count; i++) {
        const ModelFeature *feature = &features.items[i];
        const FeatureLineage *history = &feature->history;
        json_t *json = json_pack("{so sb so sf}", "name", string_to_json(feature->name), "sparse",
                                 feature->is_sparse, "changes", encode_operations(history),
                                 "fallback", feature->fallback);
        if (with_tags)
            json_object_update_new(json, json_pack("{so so}", "unit", string_to_json(feature->unit),
                                                   "meaning", string_to_json(feature->meaning)));
        if (history->transform)
            json_object_update_new(
                json, json_pack("{so so}", "transform",
                                count_to_json(find_transform_index(transforms, history->transform)),
                                "output", count_to_json(history->output_index)));
        json_array_append_new(array, json);
    }
    return array;
}

bool decode_model_features(const ModelDecoder *decoder, const json_t *json,
                           ModelFeatures *features) {
    Arena *arena = decoder->reader->arena;
    for (size_t i = 0; i < json_array_size(json); i++) {
        const char *name, *unit = "", *meaning = "";
        json_t *operations, *transform_index = nullptr;
        json_int_t output_index = 0;
        int is_sparse;
        double fallback;
        if (json_unpack(json_array_get(json, i), "{ss sb so sF s?s s?s s?o s?I}", "name", &name,
                        "sparse", &is_sparse, "changes", &operations, "fallback", &fallback, "unit",
                        &unit, "meaning", &meaning, "transform", &transform_index, "output",
                        &output_index) != 0)
            return false;
        FeatureLineage history = {.transform = decode_transform_index(decoder, transform_index),
                                  .output_index = (size_t)output_index};
        if (transform_index &&
            (!history.transform || history.output_index >= history.transform->outputs.count))
            return false;
        if (!decode_operations(arena, operations, &history))
            return false;
        PUSH(arena, *features,
             {copy_string(arena, name), copy_string(arena, unit), copy_string(arena, meaning),
              is_sparse != 0, history, fallback});
    }
    return features->count > 0;
}

json_t *encode_transform(const FittedTransform *transform, FittedTransforms transforms) {
    json_t *json = encode_plugin_state(transform->plugin, transform->settings, transform->state);
    json_t *outputs = json_array();
    for (size_t i = 0; i < transform->outputs.count; i++)
        json_array_append_new(outputs, string_to_json(transform->outputs.items[i].name));
    json_object_update_new(json,
                           json_pack("{so so sb}", "inputs",
                                     encode_model_features(transform->inputs, transforms, true),
                                     "outputs", outputs, "row_mask", transform->has_row_mask));
    return json;
}

bool decode_transform(ModelDecoder *decoder, json_t *json) {
    Arena *arena = decoder->reader->arena;
    StoredPlugin stored;
    json_t *inputs, *outputs;
    int has_row_mask;
    if (json_unpack(json, "{so so sb}", "inputs", &inputs, "outputs", &outputs, "row_mask",
                    &has_row_mask) != 0 ||
        !decode_plugin_state(decoder, json, IOLENS_KIND_TRANSFORM, &stored))
        return false;
    if (!stored.plugin || !stored.plugin->transform.apply) {
        report_config_error(
            decoder->reader, decoder->path,
            "the model needs version %s of the transform plugin '%s', which is not installed; "
            "give its directory with --plugin-dir, or run the pipeline again",
            stored.version, stored.name);
        return false;
    }
    FittedTransform transform = {stored.plugin, stored.settings, stored.state,
                                 .has_row_mask = has_row_mask != 0};
    for (size_t i = 0; i < json_array_size(outputs); i++)
        PUSH(arena, transform.outputs,
             {.name = copy_string(arena, json_string_value(json_array_get(outputs, i)))});
    if (!decode_model_features(decoder, inputs, &transform.inputs))
        return false;
    PUSH(arena, decoder->transforms, arena_copy(arena, &transform, 1, sizeof transform));
    return true;
}
