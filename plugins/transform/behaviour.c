/* Keeps how jobs do their I/O, and leaves out how much. */
#include "common/quartiles.h"
#include "common/statistics.h"
#include "common/try.h"

#include <iolens/transform.h>
#include <math.h>
#include <string.h>

/* Fixed scales: stretching each feature to its range would amplify meaningless differences. A
 * thousand times the request size, or the files, counts as much as all of a share. */
constexpr double FACTOR_PER_UNIT = 1000;
constexpr double MIN_SPREAD = 0.2;
constexpr double CLASS_RADIUS = 1.0 / 3; /* A factor of 10 in request size. */
static const iolens_operation LOGARITHM = {.kind = IOLENS_OPERATION_LOG};

static bool is_behaviour(const iolens_feature *feature) {
    return strncmp(feature->meaning, IOLENS_MEANS_BEHAVIOUR, strlen(IOLENS_MEANS_BEHAVIOUR)) == 0;
}

static void keep_behaviour_features(iolens_transform_fit *fit) {
    for (size_t i = 0; i < fit->features->column_count; i++) {
        const iolens_feature *feature = fit->features->columns[i];
        if (!is_behaviour(feature)) {
            fit->drop_column(fit, i, "no behaviour feature");
        } else if (strcmp(feature->unit, "share") != 0) {
            fit->add_operation(fit, i, LOGARITHM);
            fit->add_operation(fit, i,
                               (iolens_operation){IOLENS_OPERATION_SCALE, 0, log(FACTOR_PER_UNIT)});
        }
    }
    fit->required_meaning = IOLENS_MEANS_REQUEST_SIZE;
    fit->set_aside_name = "no I/O";
    fit->set_aside_description = "jobs without I/O";
    fit->uniform_reason = "the jobs that do I/O all do it in much the same way";
    fit->min_spread = MIN_SPREAD;
    fit->weight_meaning = IOLENS_MEANS_BYTES;
    fit->class_radius = CLASS_RADIUS;
}

typedef struct {
    bool is_scaled, has_heavy_tail;
    double mean, deviation;
} ColumnScale;

typedef struct {
    const iolens_features *features;
    ColumnScale *scales;
} ScaleContext;

/* Sorts `values` in place, with NaN last. `scratch` has 2 x `count` items. */
static void sort_column(double *values, size_t count, SortItem *scratch) {
    size_t present_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            scratch[present_count++].key = encode_sort_key(values[i]);
    sort_items(scratch, present_count);
    for (size_t i = 0; i < count; i++)
        values[i] = i < present_count ? decode_sort_key(scratch[i].key) : NAN;
}

static iolens_status compute_scale(iolens_host *host, void *shared, size_t column) {
    const ScaleContext *context = shared;
    const iolens_feature *feature = context->features->columns[column];
    size_t row_count = context->features->row_count;
    if (strcmp(feature->meaning, IOLENS_MEANS_PHASE) == 0)
        return IOLENS_OK;
    double *values;
    SortItem *scratch;
    ALLOCATE(host, values, row_count);
    ALLOCATE(host, scratch, 2 * row_count);
    for (size_t i = 0; i < feature->value_count; i++)
        values[feature->row_indexes ? feature->row_indexes[i] : i] = feature->values[i];
    sort_column(values, row_count, scratch); /* The rounding of a sum depends on its order. */
    SummaryStats summary = compute_summary_stats(values, 1, row_count);
    Quartiles quartiles = compute_quartiles(values, row_count, scratch);
    ColumnScale *scale = &context->scales[column];
    scale->has_heavy_tail = quartiles.lower >= 0 && (summary.mean > 2 * quartiles.median ||
                                                     summary.max > 20 * quartiles.upper);
    for (size_t row = 0; scale->has_heavy_tail && row < row_count; row++)
        values[row] = iolens_apply_operation(LOGARITHM, values[row]);
    scale->mean =
        scale->has_heavy_tail ? compute_summary_stats(values, 1, row_count).mean : summary.mean;
    scale->deviation = standardize_values(values, 1, row_count, values);
    scale->is_scaled = isfinite(scale->mean);
    return IOLENS_OK;
}

static iolens_status standardise_all_features(iolens_host *host, iolens_transform_fit *fit) {
    ScaleContext context = {.features = fit->features};
    ALLOCATE(host, context.scales, fit->features->column_count);
    TRY(host->parallel_for(host, fit->features->column_count, compute_scale, &context));
    for (size_t i = 0; i < fit->features->column_count; i++) {
        ColumnScale scale = context.scales[i];
        if (scale.has_heavy_tail)
            fit->add_operation(fit, i, LOGARITHM);
        if (scale.is_scaled)
            fit->add_operation(fit, i,
                               (iolens_operation){IOLENS_OPERATION_SCALE, scale.mean,
                                                  scale.deviation > 0 ? scale.deviation : 1});
    }
    return IOLENS_OK;
}

static iolens_status fit_transform(iolens_host *host, iolens_transform_fit *fit) {
    fit->sorts_rows = true;
    for (size_t i = 0; i < fit->features->column_count; i++) {
        if (is_behaviour(fit->features->columns[i])) {
            keep_behaviour_features(fit);
            return IOLENS_OK;
        }
    }
    return standardise_all_features(host, fit);
}

static const iolens_transform_vtable VTABLE = {sizeof VTABLE, .fit = fit_transform};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_TRANSFORM,
    .name = "behaviour",
    .version = "1.0",
    .summary = "Keeps and scales the behaviour features; without any, scales all, heavy tails by "
               "their log",
    .flags =
        IOLENS_NEVER_CRASHES | IOLENS_TAKES_MISSING | IOLENS_TAKES_SPARSE | IOLENS_SEES_CORRELATED,
    .vtable = &VTABLE,
};
