/* model.json: how a result read and filtered its rows, and each group's model. */
#ifndef IOLENS_MODEL_STORE_H
#define IOLENS_MODEL_STORE_H

#include "config/document.h"
#include "model/model.h"
#include "plugin/registry.h"

#include <jansson.h>

#define MODEL_FILE "model.json"

typedef struct {
    Model *items;
    size_t count;
    FittedTransforms transforms; /* Of all the models, once each, in the order to apply them. */
} Models;

void append_model(Arena *arena, Models *models, const Model *model);
/* Takes over the reference to `pipeline`. */
json_t *encode_models(json_t *pipeline, Models models);

/* Each returns NULL or false after reporting an error. */
json_t *open_model_file(Diagnostics *diagnostics, const char *path);
/* Returns the `pipeline` that encode_models was given. */
const Node *get_stored_pipeline(Diagnostics *diagnostics, const json_t *stored, const char *path);
bool read_models(Diagnostics *diagnostics, const Registry *registry, json_t *stored,
                 const char *path, Models *models);

#endif
