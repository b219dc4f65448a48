#include "numeric/model.h"

#include "common/try.h"

#include <math.h>
#include <string.h>

/* Format: values_per_cluster as a double, then the values. */
iolens_status save_model(iolens_host *host, iolens_fit *fit, const double *values,
                         size_t values_per_cluster) {
    double *serialized;
    ALLOCATE(host, serialized, 1 + fit->k * values_per_cluster);
    serialized[0] = (double)values_per_cluster;
    memcpy(serialized + 1, values, fit->k * values_per_cluster * sizeof *values);
    fit->keep_model(fit, serialized, (1 + fit->k * values_per_cluster) * sizeof *serialized);
    return IOLENS_OK;
}

iolens_status load_model(iolens_host *host, const void *model, size_t length,
                         size_t values_per_cluster, const double **values, size_t *k) {
    const double *serialized = model;
    size_t value_count = length / sizeof *serialized;
    *values = serialized + 1;
    *k = value_count / values_per_cluster - (values_per_cluster == 1 && value_count > 0);
    bool is_valid = *k > 0 && length == (1 + *k * values_per_cluster) * sizeof *serialized &&
                    serialized[0] == (double)values_per_cluster;
    for (size_t i = 0; is_valid && i < value_count; i++)
        is_valid = isfinite(serialized[i]);
    return is_valid
               ? IOLENS_OK
               : host->fail(host, IOLENS_REFUSED,
                            "the model is damaged, or was fitted on another number of features "
                            "(length=%zu bytes, expected values_per_cluster=%zu)",
                            length, values_per_cluster);
}
