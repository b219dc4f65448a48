/* Impurity importance: the decrease in squared error attributed to each feature by a tree's
 * splits. */
#ifndef IOLENS_NUMERIC_IMPORTANCE_H
#define IOLENS_NUMERIC_IMPORTANCE_H

#include <stddef.h>

/* Adds the best of `gains` (negative for a feature that cannot split) to `importances`. Tied
 * features divide the gain equally, which is the expected value of random tie-breaking. Returns the
 * first best feature, or feature_count if none can split. */
static inline size_t add_split_importance(const double *gains, size_t feature_count,
                                          double *importances) {
    double max_gain = -1;
    for (size_t i = 0; i < feature_count; i++)
        max_gain = gains[i] > max_gain ? gains[i] : max_gain;
    if (max_gain < 0)
        return feature_count;
    /* Equivalent splits sum their rows in different orders, so allow for rounding error. */
    double tie_threshold = max_gain * (1 - 1e-9);
    size_t tie_count = 0, best_feature = 0;
    for (size_t i = 0; i < feature_count; i++)
        tie_count += gains[i] >= tie_threshold;
    double gain_per_tie = max_gain / (double)tie_count;
    for (size_t i = 0; i < feature_count; i++)
        importances[i] += gains[i] >= tie_threshold ? gain_per_tie : 0;
    while (gains[best_feature] < tie_threshold)
        best_feature++;
    return best_feature;
}

/* Scales `importances` to sum to 1, unless all are 0. */
static inline void normalize_importances(double *importances, size_t feature_count) {
    double sum = 0;
    for (size_t i = 0; i < feature_count; i++)
        sum += importances[i];
    for (size_t i = 0; sum > 0 && i < feature_count; i++)
        importances[i] /= sum;
}

#endif
