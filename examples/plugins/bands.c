/* A minimal clusterer: it divides the range of the first feature into k equal bands.
 *
 *     cc -shared -fPIC -I PATH/TO/include bands.c -o bands.so
 *     iolens run feature-selection LOGS --plugin-dir . --set cluster=bands
 */
#include <iolens/plugin.h>

static iolens_status fit_bands(iolens_host *host, const iolens_points *points, iolens_fit *fit) {
    const iolens_matrix *matrix = points->all;
    double low = matrix->values[0], high = low;
    for (size_t row = 1; row < matrix->rows; row++) {
        double value = matrix->values[row * matrix->columns];
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    if (low == high)
        return host->fail(host, IOLENS_REFUSED, "feature '%s' is constant (value %g)",
                          matrix->names[0], low);
    for (size_t row = 0; row < matrix->rows; row++) {
        double fraction = (matrix->values[row * matrix->columns] - low) / (high - low);
        fit->labels[row] =
            fraction < 1 ? (int32_t)(fraction * (double)fit->k) : (int32_t)fit->k - 1;
    }
    return IOLENS_OK;
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .fit = fit_bands};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "bands",
    .version = "1.0",
    .summary = "Equal bands of the first feature",
    .vtable = &VTABLE,
};
