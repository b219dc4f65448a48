/* Calls a transform plugin and validates its output. A contract violation gives IOLENS_FAILED. */
#ifndef IOLENS_MODEL_TRANSFORM_CALL_H
#define IOLENS_MODEL_TRANSFORM_CALL_H

#include "model/frame.h"

typedef struct {
    size_t column;
    iolens_operation operation;
} ColumnOperation;

/* All that `fit` declared. */
typedef struct {
    const char **drop_reasons; /* One for each input column; NULL if it is kept. */
    LIST(ColumnOperation) operations;
    LIST(iolens_column) outputs;
    iolens_state state; /* `bytes` is NULL unless `apply` is needed. */
    const char *required_meaning;
    TransformTraits traits;
    RowPolicy row_policy;
} TransformPlan;

/* The plan's memory comes from `arena`. */
iolens_status call_transform_fit(const Plugin *plugin, iolens_host *host,
                                 const iolens_features *features, Arena *arena,
                                 TransformPlan *plan);
iolens_status call_transform_apply(const Plugin *plugin, iolens_host *host, iolens_state state,
                                   const iolens_features *features,
                                   iolens_transform_output *output);

/* Points to `columns`, which it does not copy. */
iolens_features wrap_features(Arena *arena, const iolens_feature *columns, size_t column_count,
                              size_t row_count);
/* A view of some rows of dense features. */
iolens_features slice_features(Arena *arena, const iolens_features *features, size_t first_row,
                               size_t row_count);

#endif
