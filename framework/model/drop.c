/* The steps that choose features. */
#include "model/steps.h"

#include "common/statistics.h"

#include <math.h>

static const char *get_unnamed_reason(FeatureFrame *, const Feature *feature,
                                      const void *patterns) {
    return column_matches_any(patterns, feature->source->name) ? nullptr : "not named";
}

static const char *get_named_reason(FeatureFrame *frame, const Feature *feature,
                                    const void *patterns) {
    return get_unnamed_reason(frame, feature, patterns) ? nullptr : "named";
}

void keep_columns(FeatureFrame *frame, const Settings *settings) {
    drop_features(frame, get_unnamed_reason, settings_get_string_list(settings, "columns"));
}

void drop_columns(FeatureFrame *frame, const Settings *settings) {
    drop_features(frame, get_named_reason, settings_get_string_list(settings, "columns"));
}

static const char *get_constant_reason(FeatureFrame *frame, const Feature *feature, const void *) {
    return is_constant(summarise_feature(frame, feature)) ? "constant" : nullptr;
}

void drop_constant_columns(FeatureFrame *frame, const Settings *settings) {
    drop_features(frame, get_constant_reason, settings);
}

typedef struct {
    const Feature *feature;
    double *unit_vector; /* NULL if the feature has missing values. */
} CorrelationOperand;

/* Over the rows in which both have a value, as pandas does it. */
static double correlate_complete_rows(const FeatureFrame *frame, const double *a, const double *b) {
    double *pairs = NEW(frame->arena, double, 2 * frame->rows);
    double *first = pairs, *second = pairs + frame->rows;
    size_t count = 0;
    for (size_t row = 0; row < frame->rows; row++) {
        first[count] = a[row];
        second[count] = b[row];
        count += !isnan(a[row]) && !isnan(b[row]);
    }
    standardize_values(first, 1, count, first);
    standardize_values(second, 1, count, second);
    double correlation = dot_product(first, second, count);
    arena_release(frame->arena, pairs);
    return correlation;
}

static double compute_correlation(const FeatureFrame *frame, CorrelationOperand a,
                                  CorrelationOperand b) {
    double correlation = a.unit_vector && b.unit_vector
                             ? dot_product(a.unit_vector, b.unit_vector, frame->rows)
                             : correlate_complete_rows(frame, a.feature->values, b.feature->values);
    return fmax(-1, fmin(1, correlation));
}

void drop_correlated_columns(FeatureFrame *frame, const Settings *settings) {
    double threshold = settings_get_real(settings, "threshold");
    Arena scratch = {};
    LIST(CorrelationOperand) kept = {};
    for (size_t i = 0; i < frame->features.count; i++) {
        Feature *feature = &frame->features.items[i];
        if (feature->correlated)
            continue;
        densify_feature(frame, feature);
        CorrelationOperand candidate = {feature, nullptr};
        if (compute_summary_stats(feature->values, 1, frame->rows).count == frame->rows) {
            candidate.unit_vector = NEW(&scratch, double, frame->rows);
            standardize_values(feature->values, 1, frame->rows, candidate.unit_vector);
        }
        for (size_t j = 0; j < kept.count && !feature->correlated; j++) {
            double correlation = compute_correlation(frame, candidate, kept.items[j]);
            feature->correlated = fabs(correlation) > threshold;
            if (feature->correlated)
                PUSH(frame->arena, get_current_report(frame)->dropped,
                     {feature->source->name,
                      arena_format(frame->arena, "correlation %.3f with %s", correlation,
                                   kept.items[j].feature->source->name)});
        }
        if (feature->correlated)
            arena_release(&scratch, candidate.unit_vector);
        else
            PUSH(&scratch, kept, candidate);
    }
    arena_free(&scratch);
}
