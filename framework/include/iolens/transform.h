/* The plugin kind `transform`: a preprocessing step. The rules of plugin.h apply here too.
 *
 * `fit` sees all rows and declares the step's effect. The host itself performs dropped columns,
 * operations and `required_meaning`, so a model needs no plugin for them. Any other effect needs
 * `apply`, which gets the state that `fit` kept, both in `iolens run` and in `iolens assign`. */
#ifndef IOLENS_TRANSFORM_H
#define IOLENS_TRANSFORM_H

#include "plugin.h"

typedef struct iolens_feature {
    const char *name, *unit, *meaning; /* The last two may be "". */
    /* At most 1e100 in magnitude. With IOLENS_TAKES_MISSING: any number, and NaN is missing. */
    const double *values;
    size_t value_count; /* The row count, unless the column is sparse. */
    /* NULL, except in a sparse column, which only `fit` gets and only with IOLENS_TAKES_SPARSE:
     * the row of each value, ascending. The other rows are 0. */
    const uint32_t *row_indexes;
} iolens_feature;

/* The features that earlier steps left, by column. Both counts are at least 1. */
typedef struct iolens_features {
    size_t size;
    size_t row_count, column_count;
    const iolens_feature *const *columns;
} iolens_features;

typedef enum iolens_operation_kind {
    IOLENS_OPERATION_CLAMP, /* max(x, 0) */
    IOLENS_OPERATION_LOG,   /* ln(1 + x), mirrored for negative x. */
    IOLENS_OPERATION_FILL,  /* `value` if x is missing. */
    IOLENS_OPERATION_SCALE  /* (x - value) / divisor */
} iolens_operation_kind;

/* A function of one cell. It is passed by value, so it never grows. */
typedef struct iolens_operation {
    iolens_operation_kind kind;
    double value, divisor;
} iolens_operation;

static inline double iolens_apply_operation(iolens_operation operation, double x) {
    switch (operation.kind) {
    case IOLENS_OPERATION_CLAMP:
        return x < 0 ? 0 : x;
    case IOLENS_OPERATION_LOG:
        return __builtin_copysign(__builtin_log1p(__builtin_fabs(x)), x);
    case IOLENS_OPERATION_FILL:
        return __builtin_isnan(x) ? operation.value : x;
    default:
        return (x - operation.value) / operation.divisor;
    }
}

/* Use it on the callback's own thread. `column` is an index into `features->columns`. */
typedef struct iolens_transform_fit iolens_transform_fit;
struct iolens_transform_fit {
    size_t size;
    const iolens_features *features;

    /* Removes a feature. `reason` goes into run.json. */
    void (*drop_column)(iolens_transform_fit *fit, size_t column, const char *reason);
    /* Changes each value of a feature that is neither dropped nor replaced, in call order. */
    void (*add_operation)(iolens_transform_fit *fit, size_t column, iolens_operation operation);
    /* Declares the next output of `apply`. It replaces the feature of this name unless that is
     * dropped; otherwise it is a new feature. `unit` and `meaning` may be NULL. */
    void (*add_output)(iolens_transform_fit *fit, const char *name, const char *unit,
                       const char *meaning);
    /* Hands over the bytes that `apply` needs. They must hold no pointers. */
    void (*keep_state)(iolens_transform_fit *fit, const void *state, size_t length);

    /* The rest is optional output. Strings must be static or come from host->alloc. */

    /* Rows that are set aside are not clustered, and form one class of this name. */
    const char *set_aside_name;
    const char *set_aside_description; /* Those rows, as a noun phrase: "jobs without I/O". */
    /* Sets aside the rows that lack a value in the ingested column with this meaning. */
    const char *required_meaning;
    /* If the clustered rows' root mean square distance from their mean is below `min_spread`, the
     * result has no structure, for this reason. It holds only if there is a set-aside class. */
    const char *uniform_reason;
    double min_spread;
    /* If true, selectors and clusterers get the rows in an order derived from their feature values
     * instead of table order. The transform's own output must then not depend on row order. */
    bool sorts_rows;
    /* The meaning of the ingested column that holds each row's weight. A few rows that have much of
     * the total weight and are over `class_radius` from every cluster's mean get their own class,
     * and clusters of one row with little weight are merged into the class "other". */
    const char *weight_meaning;
    double class_radius; /* A distance between preprocessed rows; positive if there is a weight. */
};

typedef struct iolens_transform_output {
    size_t size;
    size_t column_count; /* One for each call of `add_output`. */
    /* Out: columns[output][row], finite. NaN is allowed with IOLENS_TAKES_MISSING, and in a row
     * that is set aside. */
    double *const *columns;
    /* Out: one for each row; starts as false. NULL unless `fit` gave a `set_aside_name`. */
    bool *is_set_aside;
} iolens_transform_output;

typedef struct iolens_transform_vtable {
    size_t size;
    iolens_status (*fit)(iolens_host *host, iolens_transform_fit *fit); /* Required. */
    /* Called if `fit` added an output or kept a state. `features` has the columns that `fit` got,
     * without its operations, and any batch of rows: a row's output must depend on that row and
     * the state alone. The state may have been stored, so check it before use. */
    iolens_status (*apply)(iolens_host *host, iolens_state state, const iolens_features *features,
                           iolens_transform_output *output);
} iolens_transform_vtable;

#endif
