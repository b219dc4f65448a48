/* Checks that the values of a frame can be computed with. */
#include "model/frame.h"

#include "base/console.h"
#include "runtime/pool.h"

static void validate_feature(void *frame, size_t index) {
    Feature *feature = &((FeatureFrame *)frame)->features.items[index];
    if (!feature->is_validated)
        feature->is_validated =
            are_all_bounded(feature->values, feature->length, MAX_FEATURE_MAGNITUDE);
}

void validate_features(FeatureFrame *frame) {
    pool_run(frame->features.count, validate_feature, frame);
}

static bool check_magnitudes(const Feature *feature) {
    for (size_t i = 0; i < feature->length; i++) {
        if (fabs(feature->values[i]) > MAX_FEATURE_MAGNITUDE) {
            log_message("column '%s' has values beyond %g, too large to compute with; add the "
                        "step 'log', or drop the column",
                        feature->source->name, MAX_FEATURE_MAGNITUDE);
            return false;
        }
    }
    return true;
}

bool check_feature_ranges(FeatureFrame *frame, const char *consumer) {
    validate_features(frame);
    for (size_t i = 0; i < frame->features.count; i++) {
        const Feature *feature = &frame->features.items[i];
        if (feature->is_validated)
            continue;
        if (check_magnitudes(feature))
            log_message("column '%s' has missing values; put the step 'missing' directly before %s",
                        feature->source->name, consumer);
        return false;
    }
    return true;
}

bool check_target_range(const FeatureFrame *frame) {
    return check_magnitudes(&frame->target);
}
