/* The part of a pipeline that a model stores: how to read, group and filter new rows. */
#ifndef IOLENS_CONFIG_STORED_H
#define IOLENS_CONFIG_STORED_H

#include "config/pipeline.h"

#include <jansson.h>

/* Of `calls`, only the filters are stored. Returns a new reference. */
json_t *stored_pipeline_to_json(const Pipeline *pipeline, StepCallList calls);
/* Returns false after reporting errors. */
bool read_stored_pipeline(Diagnostics *diagnostics, const Registry *registry, const Node *root,
                          Pipeline *pipeline);

#endif
