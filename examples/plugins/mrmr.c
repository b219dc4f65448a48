/* Minimum redundancy, maximum relevance (Ding and Peng, 2005), for continuous values. Relevance is
 * the F statistic of a linear regression of the target on the feature. Redundancy is the mean
 * absolute correlation with the features already selected. Each step selects the feature with the
 * highest relevance / redundancy, which becomes its score; ties go to the lowest index. It takes
 * O(top x features x rows) time. */
#include <iolens/plugin.h>

#include <float.h>
#include <math.h>

static const iolens_option OPTIONS[] = {
    {"least_redundancy", IOLENS_OPTION_REAL, "0.001",
     "A smaller correlation counts as this, so that chance cannot make a quotient huge",
     .min = 1e-9, .max = 1},
};

static double compute_dot_product(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Centers the column and scales it to unit norm, so that a dot product is a correlation. A constant
 * column becomes zeros. */
static void normalize_column(const double *values, size_t stride, size_t row_count,
                             double *normalized) {
    double mean = 0;
    for (size_t row = 0; row < row_count; row++)
        mean += (values[row * stride] - values[0]) / (double)row_count;
    for (size_t row = 0; row < row_count; row++)
        normalized[row] = values[row * stride] - values[0] - mean;
    double norm = sqrt(compute_dot_product(normalized, normalized, row_count));
    for (size_t row = 0; norm > 0 && row < row_count; row++)
        normalized[row] /= norm;
}

typedef struct {
    const double *normalized;
    double relevance, redundancy_sum;
    bool is_selected;
} Feature;

static void select_next_feature(iolens_selection *selection, Feature *features, size_t rank,
                                double min_redundancy) {
    size_t feature_count = selection->features->columns, best = 0;
    double max_quotient = -1;
    for (size_t i = 0; i < feature_count; i++) {
        double quotient =
            features[i].relevance / (rank ? features[i].redundancy_sum / (double)rank : 1);
        if (!features[i].is_selected && quotient > max_quotient) {
            max_quotient = quotient;
            best = i;
        }
    }
    features[best].is_selected = true;
    selection->order[rank] = best;
    selection->scores[best] = max_quotient;
    for (size_t i = 0; i < feature_count; i++)
        features[i].redundancy_sum +=
            fmax(min_redundancy,
                 fabs(compute_dot_product(features[i].normalized, features[best].normalized,
                                          selection->features->rows)));
}

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    size_t row_count = selection->features->rows, feature_count = selection->features->columns;
    if (row_count < 3)
        return host->fail(host, IOLENS_REFUSED,
                          "at least 3 rows with a target are required, got %zu", row_count);
    Feature *features = host->alloc(host, feature_count, sizeof *features);
    double *normalized_columns =
        host->alloc(host, feature_count + 1, row_count * sizeof *normalized_columns);
    if (!features || !normalized_columns)
        return IOLENS_NO_MEMORY;
    double *target = normalized_columns + feature_count * row_count;
    normalize_column(selection->target, 1, row_count, target);
    for (size_t i = 0; i < feature_count; i++) {
        features[i].normalized = normalized_columns + i * row_count;
        normalize_column(selection->features->values + i, feature_count, row_count,
                         normalized_columns + i * row_count);
        double r_squared = pow(compute_dot_product(features[i].normalized, target, row_count), 2);
        features[i].relevance =
            r_squared / fmax(1 - r_squared, DBL_EPSILON) * (double)(row_count - 2);
    }
    for (size_t rank = 0; rank < selection->top; rank++) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        select_next_feature(selection, features, rank, host->real(host, "least_redundancy"));
    }
    selection->ordered = true;
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, .select = select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "mrmr",
    .version = "1.0",
    .summary = "Minimum redundancy, maximum relevance",
    .flags = IOLENS_SEES_CORRELATED,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
