/* One group's model in model.json. */
#include "model/json_codec.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "config/json.h"
#include "runtime/labels.h"

static json_t *encode_labels(const int32_t *labels, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(labels[i]));
    return array;
}

/* Returns NULL if a label is no cluster of the model. */
static int32_t *decode_labels(Arena *arena, const json_t *array, const Model *model) {
    int32_t *labels = NEW(arena, int32_t, json_array_size(array));
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_int_t label = json_integer_value(json_array_get(array, i));
        if (!is_valid_label(label, model->clusters.count))
            return nullptr;
        labels[i] = (int32_t)label;
    }
    return labels;
}

static json_t *encode_totals(const Totals *totals) {
    json_t *object = json_object();
    for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++)
        if (isfinite(totals->sums[i]))
            json_object_set_new(object, ADDITIVE_COLUMNS[i].meaning,
                                number_to_json(totals->sums[i]));
    return object;
}

/* Returns NaN unless `object` has a number at `key`. */
static double get_optional_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static Totals decode_totals(const json_t *object) {
    Totals totals;
    for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++)
        totals.sums[i] = get_optional_number(object, ADDITIVE_COLUMNS[i].meaning);
    return totals;
}

static json_t *encode_clusters(const Model *model) {
    json_t *array = json_array();
    for (size_t i = 0; i < model->clusters.count; i++)
        json_array_append_new(
            array, json_pack("{so so so}", "name", string_to_json(model->clusters.items[i].name),
                             "jobs", count_to_json(model->clusters.items[i].jobs), "totals",
                             encode_totals(&model->clusters.items[i].totals)));
    return array;
}

static bool decode_clusters(Arena *arena, const json_t *array, Model *model) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *name;
        json_int_t size;
        if (json_unpack(json_array_get(array, i), "{ss sI}", "name", &name, "jobs", &size) != 0 ||
            size < 0)
            return false;
        PUSH(arena, model->clusters,
             {copy_string(arena, name), (size_t)size,
              decode_totals(json_object_get(json_array_get(array, i), "totals"))});
    }
    return true;
}

static json_t *encode_clusterer(const Model *model) {
    if (!model->plugin)
        return json_null();
    json_t *json = encode_plugin_state(model->plugin, model->settings, model->fitted);
    json_object_set_new(json, "clusters",
                        encode_labels(model->numbers.items, model->numbers.count));
    return json;
}

static bool decode_clusterer(const ModelDecoder *decoder, json_t *json, Model *model) {
    if (json_is_null(json))
        return true;
    StoredPlugin stored;
    const json_t *label_map = json_object_get(json, "clusters");
    if (!label_map || !decode_plugin_state(decoder, json, IOLENS_KIND_CLUSTER, &stored))
        return false;
    if (!stored.plugin || !stored.plugin->cluster.place) {
        log_message("note: %s %s is not installed, so each row goes to its nearest stored exemplar",
                    stored.name, stored.version);
        return true;
    }
    model->plugin = stored.plugin;
    model->settings = stored.settings;
    model->fitted = stored.state;
    model->numbers.items = decode_labels(decoder->reader->arena, label_map, model);
    model->numbers.count = json_array_size(label_map);
    return model->numbers.items;
}

static json_t *encode_exemplars(const Model *model) {
    json_t *array = json_array();
    for (size_t i = 0; i < model->exemplar_count * model->features.count; i++)
        json_array_append_new(array, number_to_json(model->exemplars[i]));
    return array;
}

static bool decode_exemplars(Arena *arena, const json_t *values, const json_t *labels,
                             Model *model) {
    model->exemplar_count = json_array_size(labels);
    model->exemplar_labels = decode_labels(arena, labels, model);
    model->exemplars = NEW(arena, double, json_array_size(values));
    for (size_t i = 0; i < json_array_size(values); i++)
        model->exemplars[i] = json_number_value(json_array_get(values, i));
    return model->exemplar_labels && model->exemplar_count > 0 &&
           json_array_size(values) == model->exemplar_count * model->features.count;
}

static json_t *encode_regions(const Model *model) {
    json_t *array = model->regions.count ? json_array() : nullptr;
    for (size_t i = 0; i < model->regions.count; i++) {
        const ClassRegion *region = &model->regions.items[i];
        json_t *center = json_array();
        for (size_t j = 0; j < model->features.count; j++)
            json_array_append_new(center, number_to_json(region->center[j]));
        json_array_append_new(array, json_pack("{si sf so}", "cluster", region->label, "radius",
                                               region->radius, "center", center));
    }
    return array;
}

static bool decode_regions(Arena *arena, const json_t *array, Model *model) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_int_t label;
        double radius;
        json_t *values;
        if (json_unpack(json_array_get(array, i), "{sI sF so}", "cluster", &label, "radius",
                        &radius, "center", &values) != 0 ||
            !is_valid_label(label, model->clusters.count) ||
            json_array_size(values) != model->features.count)
            return false;
        double *center = NEW(arena, double, model->features.count);
        for (size_t j = 0; j < model->features.count; j++)
            center[j] = json_number_value(json_array_get(values, j));
        PUSH(arena, model->regions, {center, radius, (int32_t)label});
    }
    return true;
}

static json_t *encode_transform_indexes(const Model *model, FittedTransforms transforms) {
    json_t *array = model->transforms.count ? json_array() : nullptr;
    for (size_t i = 0; i < model->transforms.count; i++)
        json_array_append_new(
            array, count_to_json(find_transform_index(transforms, model->transforms.items[i])));
    return array;
}

static bool decode_transform_indexes(const ModelDecoder *decoder, const json_t *array,
                                     Model *model) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        FittedTransform *transform = decode_transform_index(decoder, json_array_get(array, i));
        if (!transform)
            return false;
        PUSH(decoder->reader->arena, model->transforms, transform);
    }
    return true;
}

json_t *encode_model(const Model *model, FittedTransforms transforms) {
    return json_pack(
        "{so so so so so si sf so so so so* so*}", "group", string_to_json(model->group),
        "features", encode_model_features(model->features, transforms, false), "clusters",
        encode_clusters(model), "clusterer", encode_clusterer(model), "activity",
        string_to_json(model->required_column_name), "idle_cluster", model->set_aside_cluster,
        "novel_beyond", model->novelty_threshold, "min_spread", number_to_json(model->min_spread),
        "exemplar_clusters", encode_labels(model->exemplar_labels, model->exemplar_count),
        "exemplars", encode_exemplars(model), "transforms",
        encode_transform_indexes(model, transforms), "regions", encode_regions(model));
}

bool decode_model(const ModelDecoder *decoder, json_t *json, Model *model) {
    Arena *arena = decoder->reader->arena;
    const char *group;
    json_t *features, *clusters, *clusterer, *labels, *exemplars;
    if (json_unpack(json, "{ss so so so si sF so so}", "group", &group, "features", &features,
                    "clusters", &clusters, "clusterer", &clusterer, "idle_cluster",
                    &model->set_aside_cluster, "novel_beyond", &model->novelty_threshold,
                    "exemplar_clusters", &labels, "exemplars", &exemplars) != 0 ||
        !decode_model_features(decoder, features, &model->features) ||
        !decode_clusters(arena, clusters, model) || model->set_aside_cluster < IOLENS_NOISE ||
        model->set_aside_cluster >= (int64_t)model->clusters.count)
        return false;
    model->group = copy_string(arena, group);
    model->min_spread = get_optional_number(json, "min_spread");
    model->required_column_name =
        copy_string(arena, json_string_value(json_object_get(json, "activity")));
    if (model->set_aside_cluster != IOLENS_NOISE)
        model->set_aside_name = model->clusters.items[model->set_aside_cluster].name;
    return decode_transform_indexes(decoder, json_object_get(json, "transforms"), model) &&
           decode_regions(arena, json_object_get(json, "regions"), model) &&
           decode_exemplars(arena, exemplars, labels, model) &&
           decode_clusterer(decoder, clusterer, model);
}
