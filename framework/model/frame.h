/* The working copy of a table that preprocessing changes, and the record of what it did. */
#ifndef IOLENS_MODEL_FRAME_H
#define IOLENS_MODEL_FRAME_H

#include "common/statistics.h"
#include "model/fitted.h"

typedef struct {
    const Column *source; /* Of the table, or added by a transform. */
    double *values;
    size_t length; /* Of `values`: the frame's rows, unless the feature is sparse. */
    /* In a sparse feature: each value's row, ascending. The other rows are 0, and none is missing.
     */
    uint32_t *rows;
    /* Dropped by drop_correlated. Later steps still apply to it, as some selectors use it. */
    bool correlated;
    FeatureLineage history;
    bool is_validated; /* Known to have no missing or oversized value. */
} Feature;

typedef struct {
    const char *column, *reason;
} DroppedColumn;

typedef struct {
    const char *column;
    size_t cells;
    double value;
} FilledColumn;

typedef struct {
    const char *step, *options;
    size_t rows_removed, cells_changed;
    LIST(DroppedColumn) dropped;
    LIST(FilledColumn) filled;
} StepReport;

/* What a transform states about its output. Each string is NULL if it does not apply. */
typedef struct {
    const char *set_aside_name;        /* Of the class of the rows that it set aside: "no I/O". */
    const char *set_aside_description; /* Those rows, as a noun phrase: "jobs without I/O". */
    /* If the features' root mean square distance from their mean is below `min_spread`, there is
     * no structure, for this reason. */
    const char *uniform_reason;
    double min_spread;
} TransformTraits;

/* The fields of these names in iolens_transform_fit. */
typedef struct {
    bool sorts_rows;
    const char *weight_meaning;
    double class_radius;
} RowPolicy;

typedef struct {
    Arena *arena;
    const Table *table;
    size_t rows;
    uint32_t *table_rows; /* Ascending. */
    LIST(Feature) features;
    Feature target; /* `source` is NULL without one. NaN in its values is missing. */
    LIST(StepReport) reports;
    FittedTransforms transforms;
    const Column *required_column; /* Rows without a value in it are set aside. May be NULL. */
    LIST(uint32_t) set_aside_rows; /* The table rows that are set aside, ascending. */
    TransformTraits traits;
    RowPolicy row_policy;
} FeatureFrame;

typedef LIST(const Column *) ColumnList;

/* All rows, and no features. */
FeatureFrame create_row_frame(Arena *arena, const Table *table);
/* All rows, and every feature but the target (which may be NULL) and the `reserved` columns. */
FeatureFrame create_frame(Arena *arena, const Table *table, const Column *target,
                          ColumnList reserved);

/* Applies it to the stored values and records it. Returns the number of changed values. */
size_t apply_feature_operation(const FeatureFrame *frame, Feature *feature,
                               iolens_operation operation);
/* Frees the feature's values, and takes those of `replacement` with their history. */
void replace_feature_values(const FeatureFrame *frame, Feature *feature, Feature replacement);
/* Sets `is_validated` in each feature that qualifies. */
void validate_features(FeatureFrame *frame);
/* Returns false, with a message, if a feature has a value beyond MAX_FEATURE_MAGNITUDE or a missing
 * one. `consumer` names what needs complete values. */
bool check_feature_ranges(FeatureFrame *frame, const char *consumer);
/* The same for the target, which may have missing values. */
bool check_target_range(const FeatureFrame *frame);
/* For steps that do not keep zeros, or that need a value for each row. */
void densify_feature(const FeatureFrame *frame, Feature *feature);
/* A sparse feature gets no mean. */
SummaryStats summarise_feature(const FeatureFrame *frame, const Feature *feature);

/* These three write to the newest report. */
void keep_rows(FeatureFrame *frame, const bool *keep);
void set_aside_other_rows(FeatureFrame *frame, const bool *keep);
/* Drops each feature for which `get_drop_reason` gives a reason. */
void drop_features(FeatureFrame *frame,
                   const char *(*get_drop_reason)(FeatureFrame *, const Feature *, const void *),
                   const void *context);

static inline StepReport *get_current_report(FeatureFrame *frame) {
    return &frame->reports.items[frame->reports.count - 1];
}

/* Omits the correlated ones. */
size_t count_selectable_features(const FeatureFrame *frame);
/* The columns of the features that transforms added. */
ColumnList list_new_columns(Arena *arena, const FeatureFrame *frame);

#endif
