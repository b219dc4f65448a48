/* The parts of model.json. Encoders return a new reference; decoders return false if the JSON is
 * invalid. */
#ifndef IOLENS_MODEL_JSON_CODEC_H
#define IOLENS_MODEL_JSON_CODEC_H

#include "model/store.h"

typedef struct {
    Diagnostics *reader;
    const Registry *registry;
    const char *path;
    FittedTransforms transforms; /* Decoded so far. */
} ModelDecoder;

/* Returns transforms.count if it is absent. */
size_t find_transform_index(FittedTransforms transforms, const FittedTransform *transform);
/* Returns NULL unless `index` is that of a decoded transform. */
FittedTransform *decode_transform_index(const ModelDecoder *decoder, const json_t *index);

/* `transforms` is the file's list, which features refer to by index. */
json_t *encode_model_features(ModelFeatures features, FittedTransforms transforms, bool with_tags);
bool decode_model_features(const ModelDecoder *decoder, const json_t *json,
                           ModelFeatures *features);

json_t *encode_transform(const FittedTransform *transform, FittedTransforms transforms);
/* Appends to the decoder's list. It reports a plugin that is not installed. */
bool decode_transform(ModelDecoder *decoder, json_t *json);

json_t *encode_model(const Model *model, FittedTransforms transforms);
bool decode_model(const ModelDecoder *decoder, json_t *json, Model *model);

typedef struct {
    const char *name, *version;
    const Plugin *plugin; /* NULL if this version is not installed; the rest is then unset. */
    const Settings *settings;
    iolens_state state;
} StoredPlugin;

json_t *encode_plugin_state(const Plugin *plugin, const Settings *settings, iolens_state state);
bool decode_plugin_state(const ModelDecoder *decoder, json_t *json, iolens_kind kind,
                         StoredPlugin *stored);

/* Returns NULL after reporting an error. */
const Node *convert_json_to_node(Diagnostics *diagnostics, const json_t *json, const char *path);

#endif
