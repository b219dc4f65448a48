/* Serialization of a fitted model that has the same number of values for each of k clusters. */
#ifndef IOLENS_NUMERIC_MODEL_H
#define IOLENS_NUMERIC_MODEL_H

#include <iolens/plugin.h>

/* Passes fit->k x values_per_cluster values to the host. */
iolens_status save_model(iolens_host *host, iolens_fit *fit, const double *values,
                         size_t values_per_cluster);

/* Validates a stored model against the values_per_cluster that the rows to label require. `*values`
 * points into `model`. */
iolens_status load_model(iolens_host *host, const void *model, size_t length,
                         size_t values_per_cluster, const double **values, size_t *k);

#endif
