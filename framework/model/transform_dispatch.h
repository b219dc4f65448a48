/* Runs a transform plugin's callbacks in a child process or on MPI ranks. */
#ifndef IOLENS_MODEL_TRANSFORM_DISPATCH_H
#define IOLENS_MODEL_TRANSFORM_DISPATCH_H

#include "model/transform_call.h"
#include "plugin/dispatch.h"

/* Both allocate their results from `arena`, and return false, with a message, on failure. */
bool dispatch_transform_fit(Arena *arena, const Plugin *plugin, const Settings *settings,
                            uint64_t seed, const iolens_features *features, TransformPlan *plan);
/* `features` has the rows of `frame`. Sets the transform's results, with NaN in other rows. */
bool dispatch_transform_apply(Arena *arena, FittedTransform *transform, const FeatureFrame *frame,
                              const iolens_features *features);

void handle_transform_request(Request *request, Message *reply);

#endif
