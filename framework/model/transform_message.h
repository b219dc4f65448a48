/* A transform's input and plan as parts of a message. */
#ifndef IOLENS_MODEL_TRANSFORM_MESSAGE_H
#define IOLENS_MODEL_TRANSFORM_MESSAGE_H

#include "model/transform_call.h"
#include "runtime/message.h"

void encode_features(Message *message, const iolens_features *features);
/* The result points into the message. */
iolens_features decode_features(Message *message);

void encode_plan(Message *message, const TransformPlan *plan, size_t column_count);
/* The result is copied into `arena`. */
TransformPlan decode_plan(Message *message, size_t column_count, Arena *arena);

#endif
