/* Runs preprocessing steps on a frame. */
#ifndef IOLENS_MODEL_STEPS_H
#define IOLENS_MODEL_STEPS_H

#include "config/pipeline.h"
#include "model/frame.h"

/* Fitted transforms and their outputs go into `model_arena`. Returns false, with a message, if a
 * step fails or leaves nothing to cluster. */
bool apply_steps(FeatureFrame *frame, StepCallList calls, Arena *model_arena, uint64_t seed);

/* A frame without features, of the rows that pass the filters among `steps`. */
FeatureFrame apply_filters(Arena *arena, const Table *table, StepConfigList steps);

/* The implementations that apply_steps calls. */
typedef void StepFunction(FeatureFrame *frame, const Settings *settings);
StepFunction filter_rows, keep_columns, drop_columns, clamp_negative_values, take_logarithms,
    fill_missing_values, drop_constant_columns, drop_correlated_columns, scale_columns;

/* Subtracts `center` from a feature and divides it by `spread`. */
void apply_scale_operation(const FeatureFrame *frame, Feature *feature, double center,
                           double spread);
bool apply_plugin_step(FeatureFrame *frame, StepCall call, Arena *model_arena, uint64_t seed);

#endif
