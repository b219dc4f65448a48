/* What preprocessing learned from a table, so that it can be replayed on new rows. */
#ifndef IOLENS_MODEL_FITTED_H
#define IOLENS_MODEL_FITTED_H

#include "plugin/descriptor.h"
#include "table/table.h"

#include <math.h>

/* Sums of squared differences of such values stay finite. */
constexpr double MAX_FEATURE_MAGNITUDE = 1e100;
constexpr size_t OPERATION_KIND_COUNT = IOLENS_OPERATION_SCALE + 1;

typedef struct FittedTransform FittedTransform;

/* How a feature is computed: a list of operations on a column. */
typedef struct {
    iolens_operation *items;
    size_t count;
    /* The column is this output of this transform; with NULL, it is the table's. */
    const FittedTransform *transform;
    size_t output_index;
} FeatureLineage;

typedef struct {
    const char *name, *unit, *meaning;
    bool is_sparse; /* A table without the column has zeros there. */
    FeatureLineage history;
    double fallback; /* For a value that is still missing after the operations. */
} ModelFeature;

typedef LIST(ModelFeature) ModelFeatures;

/* A transform plugin whose `apply` is needed. */
struct FittedTransform {
    const Plugin *plugin;
    const Settings *settings;
    iolens_state state;
    ModelFeatures inputs;
    bool has_row_mask;
    /* The results for the table that it was last applied to, indexed by table row. */
    LIST(Column) outputs;
    bool *is_set_aside; /* NULL without `has_row_mask`. */
};

typedef LIST(FittedTransform *) FittedTransforms;

static inline ModelFeature make_model_feature(const Column *column, FeatureLineage history) {
    return (ModelFeature){column->name, column->unit, column->meaning,
                          column->type == IOLENS_CELL_SPARSE, .history = history};
}

/* NULL if the feature starts from a column of the table. */
static inline const Column *get_transform_output(const FeatureLineage *history) {
    return history->transform ? &history->transform->outputs.items[history->output_index] : nullptr;
}

#endif
