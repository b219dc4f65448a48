/* A feature selector for iolens. The template scores each feature by the difference in mean target
 * between the rows above and below the feature's mean. Put your method in select_features.
 * iolens/plugin.h documents every field and flag. */
#include <iolens/plugin.h>

#include <math.h>

/* A pipeline sets these, or sweeps them with a list or a range. The host adds `top`. */
static const iolens_option OPTIONS[] = {
    {"min_rows", IOLENS_OPTION_INTEGER, "2", "Minimum rows on each side of a feature's mean",
     .min = 1, .max = 1e9},
};

static double compute_mean_difference(const iolens_selection *selection, size_t feature,
                                      double min_rows) {
    const iolens_matrix *matrix = selection->features;
    double mean = 0, sums[2] = {}, counts[2] = {};
    for (size_t row = 0; row < matrix->rows; row++)
        mean += matrix->values[row * matrix->columns + feature] / (double)matrix->rows;
    for (size_t row = 0; row < matrix->rows; row++) {
        bool is_above_mean = matrix->values[row * matrix->columns + feature] > mean;
        sums[is_above_mean] += selection->target[row];
        counts[is_above_mean]++;
    }
    if (counts[0] < min_rows || counts[1] < min_rows)
        return 0;
    return fabs(sums[1] / counts[1] - sums[0] / counts[0]);
}

/* Scores each feature. The host selects the `top` features with the highest scores. */
static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    /* IOLENS_REFUSED marks this selector's runs as infeasible; other runs continue. */
    if (selection->features->rows < 2)
        return host->fail(host, IOLENS_REFUSED, "at least 2 rows are required, got %zu",
                          selection->features->rows);
    double min_rows = (double)host->integer(host, "min_rows");
    for (size_t i = 0; i < selection->features->columns; i++) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        selection->scores[i] = compute_mean_difference(selection, i, min_rows);
    }
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, .select = select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "my_method",
    .version = "0.1",
    .summary = "Difference in mean target between high and low feature values",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
