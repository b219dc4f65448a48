#include "model/store.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "model/json_codec.h"

static const char FORMAT[] = "iolens-model";
enum { FORMAT_VERSION = 2 };

void append_model(Arena *arena, Models *models, const Model *model) {
    PUSH(arena, *models, *model);
    for (size_t i = 0; i < model->transforms.count; i++) {
        FittedTransform *transform = model->transforms.items[i];
        if (find_transform_index(models->transforms, transform) == models->transforms.count)
            PUSH(arena, models->transforms, transform);
    }
}

json_t *encode_models(json_t *pipeline, Models models) {
    json_t *groups = json_array(), *transforms = models.transforms.count ? json_array() : nullptr;
    for (size_t i = 0; i < models.transforms.count; i++)
        json_array_append_new(transforms,
                              encode_transform(models.transforms.items[i], models.transforms));
    for (size_t i = 0; i < models.count; i++)
        json_array_append_new(groups, encode_model(&models.items[i], models.transforms));
    json_t *stored =
        json_pack("{ss si so so* so}", "format", FORMAT, "format_version", FORMAT_VERSION,
                  "pipeline", pipeline, "transforms", transforms, "groups", groups);
    if (!stored)
        exit_out_of_memory();
    return stored;
}

/* Its classes hold only for the feature definitions that it was fitted on. */
static json_t *migrate_version_1(json_t *stored) {
    json_t *ingest = json_object_get(json_object_get(stored, "pipeline"), "ingest");
    const char *plugin = json_string_value(json_object_get(ingest, "plugin"));
    if (json_is_true(json_object_get(ingest, "behaviour")) && plugin &&
        (string_equals(plugin, "auto") || string_equals(plugin, "darshan_counters") ||
         string_equals(plugin, "csv"))) {
        json_object_set_new(ingest, "behaviour_version", json_integer(1));
        log_message("note: the model has format version 1, so rows are assigned by the behaviour "
                    "features of iolens 0.2, "
                    "which count seeks and standard streams; run the pipeline again to refit it");
    }
    return stored;
}

json_t *open_model_file(Diagnostics *diagnostics, const char *path) {
    json_error_t error;
    json_t *stored = json_load_file(path, 0, &error);
    const char *format = "";
    int version = 0;
    if (!stored)
        report_config_error(
            diagnostics, path,
            "no usable model (%s); name the output directory of an earlier `iolens run`",
            error.text);
    else if (json_unpack(stored, "{ss si}", "format", &format, "format_version", &version) != 0 ||
             !string_equals(format, FORMAT))
        report_config_error(diagnostics, path, "not an iolens model");
    else if (version < 1 || version > FORMAT_VERSION)
        report_config_error(
            diagnostics, path,
            "the model has format version %d, and this iolens reads %d; use a newer one", version,
            FORMAT_VERSION);
    else
        return version == 1 ? migrate_version_1(stored) : stored;
    json_decref(stored);
    return nullptr;
}

const Node *get_stored_pipeline(Diagnostics *diagnostics, const json_t *stored, const char *path) {
    return convert_json_to_node(diagnostics, json_object_get(stored, "pipeline"), path);
}

bool read_models(Diagnostics *diagnostics, const Registry *registry, json_t *stored,
                 const char *path, Models *models) {
    ModelDecoder decoder = {diagnostics, registry, .path = path};
    const json_t *transforms = json_object_get(stored, "transforms");
    const json_t *groups = json_object_get(stored, "groups");
    size_t earlier_error_count = diagnostics->error_count;
    bool is_valid = json_array_size(groups) > 0;
    for (size_t i = 0; is_valid && i < json_array_size(transforms); i++)
        is_valid = decode_transform(&decoder, json_array_get(transforms, i));
    models->transforms = decoder.transforms;
    for (size_t i = 0; is_valid && i < json_array_size(groups); i++) {
        Model model = {};
        is_valid = decode_model(&decoder, json_array_get(groups, i), &model);
        PUSH(diagnostics->arena, *models, model);
    }
    if (!is_valid && diagnostics->error_count == earlier_error_count)
        report_config_error(diagnostics, path,
                            "the model is damaged; run the pipeline again to make a new one");
    return is_valid;
}
