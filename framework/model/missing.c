/* The step that leaves no feature with a missing value. */
#include "model/steps.h"

#include "base/string_utils.h"
#include "common/statistics.h"
#include "table/quartiles.h"

#include <math.h>

static size_t count_missing_values(const FeatureFrame *frame, const Feature *feature) {
    return feature->is_validated ? 0 : frame->rows - summarise_feature(frame, feature).count;
}

static const char *get_mostly_missing_reason(FeatureFrame *frame, const Feature *feature,
                                             const void *settings) {
    size_t missing_count = count_missing_values(frame, feature);
    if (missing_count < frame->rows &&
        (double)missing_count / (double)frame->rows <= settings_get_real(settings, "max_share"))
        return nullptr;
    return arena_format(frame->arena, "missing in %zu of %zu jobs", missing_count, frame->rows);
}

static void drop_incomplete_rows(FeatureFrame *frame) {
    bool *keep = NEW(frame->arena, bool, frame->rows);
    memset(keep, true, frame->rows);
    for (size_t i = 0; i < frame->features.count; i++)
        for (size_t row = 0; !frame->features.items[i].rows && row < frame->rows; row++)
            keep[row] &= !isnan(frame->features.items[i].values[row]);
    keep_rows(frame, keep);
}

static void fill_feature(FeatureFrame *frame, Feature *feature, const char *fill) {
    if (feature->is_validated && string_equals(fill, "median"))
        return;
    SummaryStats summary = summarise_feature(frame, feature);
    if (summary.count == frame->rows) {
        /* New rows may have missing values here. For the median, a model's own fallback serves. */
        if (string_equals(fill, "zero") || (string_equals(fill, "mean") && !feature->rows))
            PUSH(frame->arena, feature->history,
                 {IOLENS_OPERATION_FILL, .value = *fill == 'z' ? 0 : summary.mean});
        return;
    }
    double value = string_equals(fill, "median")
                       ? compute_quartiles_alloc(feature->values, frame->rows).median
                   : string_equals(fill, "mean") ? summary.mean
                                                 : 0;
    get_current_report(frame)->cells_changed += apply_feature_operation(
        frame, feature, (iolens_operation){IOLENS_OPERATION_FILL, .value = value});
    PUSH(frame->arena, get_current_report(frame)->filled,
         {feature->source->name, frame->rows - summary.count, value});
}

void fill_missing_values(FeatureFrame *frame, const Settings *settings) {
    validate_features(frame);
    drop_features(frame, get_mostly_missing_reason, settings);
    const char *fill = settings_get_string(settings, "fill");
    if (string_equals(fill, "drop_rows"))
        drop_incomplete_rows(frame);
    for (size_t i = 0; i < frame->features.count; i++)
        fill_feature(frame, &frame->features.items[i], fill);
}
