/* Scores each feature by the F statistic of a univariate linear regression of the target on it. A
 * constant feature scores 0, and a perfect fit DBL_MAX. */
#include "common/minmax.h"
#include "common/try.h"
#include "numeric/association.h"

#include <float.h>

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    const iolens_matrix *features = selection->features;
    if (features->rows < 3)
        return host->fail(host, IOLENS_REFUSED,
                          "at least 3 rows with a target are required, got %zu", features->rows);
    TRY(compute_abs_correlations(host, features, selection->target, selection->scores));
    for (size_t i = 0; i < features->columns; i++) {
        double r_squared = selection->scores[i] * selection->scores[i];
        selection->scores[i] =
            min_real(r_squared / (1 - r_squared) * (double)(features->rows - 2), DBL_MAX);
    }
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "f_regression",
    .version = "1.0",
    .summary = "F statistic of a linear fit to the target",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
