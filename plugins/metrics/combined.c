/* The ranking metric of Bang et al. 2020. Undefined where Davies-Bouldin is 0. */
#include <iolens/plugin.h>

#include <math.h>

static const char *const INPUTS[] = {"silhouette", "davies_bouldin", nullptr};

static double derive_score(iolens_host *, const double *inputs) {
    return inputs[1] > 0 ? inputs[0] / inputs[1] : NAN;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .inputs = INPUTS,
                                            .derive = derive_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "combined",
    .version = "1.0",
    .summary = "Silhouette divided by Davies-Bouldin",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
