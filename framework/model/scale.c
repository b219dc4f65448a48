/* The steps that change values. They leave missing values missing. */
#include "model/steps.h"

#include "base/string_utils.h"
#include "common/statistics.h"
#include "table/quartiles.h"

#include <math.h>

static void clamp_feature(FeatureFrame *frame, Feature *feature) {
    get_current_report(frame)->cells_changed +=
        apply_feature_operation(frame, feature, (iolens_operation){.kind = IOLENS_OPERATION_CLAMP});
}

void clamp_negative_values(FeatureFrame *frame, const Settings *) {
    for (size_t i = 0; i < frame->features.count; i++)
        clamp_feature(frame, &frame->features.items[i]);
    clamp_feature(frame, &frame->target);
}

void take_logarithms(FeatureFrame *frame, const Settings *settings) {
    const char *const *patterns = settings_get_value(settings, "columns")->list;
    for (size_t i = 0; i < frame->features.count; i++)
        if (!patterns || column_matches_any(patterns, frame->features.items[i].source->name))
            apply_feature_operation(frame, &frame->features.items[i],
                                    (iolens_operation){.kind = IOLENS_OPERATION_LOG});
    if (settings_get_integer(settings, "target"))
        apply_feature_operation(frame, &frame->target,
                                (iolens_operation){.kind = IOLENS_OPERATION_LOG});
}

void apply_scale_operation(const FeatureFrame *frame, Feature *feature, double center,
                           double spread) {
    SummaryStats summary = summarise_feature(frame, feature);
    bool becomes_zero = is_constant(summary) && is_equal_within_rounding(summary.min, center);
    apply_feature_operation(frame, feature,
                            (iolens_operation){IOLENS_OPERATION_SCALE, center, spread});
    /* Once centred, rounding errors would look like real differences to later steps. */
    for (size_t i = 0; becomes_zero && i < feature->length; i++)
        feature->values[i] = isnan(feature->values[i]) ? NAN : 0;
}

static void scale_feature(const FeatureFrame *frame, Feature *feature, const char *method) {
    if (!string_equals(method, "minmax") || summarise_feature(frame, feature).min != 0)
        densify_feature(frame, feature);
    double *values = feature->values;
    SummaryStats summary = summarise_feature(frame, feature);
    double center = summary.min, spread = summary.max - summary.min;
    if (string_equals(method, "standard")) {
        double *unit_vector = NEW(frame->arena, double, frame->rows);
        center = summary.mean;
        spread = standardize_values(values, 1, frame->rows, unit_vector);
        arena_release(frame->arena, unit_vector);
    } else if (string_equals(method, "robust")) {
        Quartiles quartiles = compute_quartiles_alloc(values, frame->rows);
        center = quartiles.median;
        spread = is_equal_within_rounding(quartiles.lower, quartiles.upper)
                     ? 0
                     : quartiles.upper - quartiles.lower;
    }
    apply_scale_operation(frame, feature, center, spread > 0 && !is_constant(summary) ? spread : 1);
}

void scale_columns(FeatureFrame *frame, const Settings *settings) {
    for (size_t i = 0; i < frame->features.count; i++)
        scale_feature(frame, &frame->features.items[i], settings_get_string(settings, "method"));
}
