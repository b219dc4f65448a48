/* Extends sweeps beyond their configured k values, up to the pipeline's `max_k`. */
#ifndef IOLENS_EXPERIMENT_K_RANGE_H
#define IOLENS_EXPERIMENT_K_RANGE_H

#include "experiment/batches.h"

/* Fits a few probe values of k above each sweep's range. In each feature space where a probe scores
 * higher than all configured k, extends the sweep of the best probe, and fits and scores its new
 * runs. The batch's runs must already be scored. */
void batch_extend_k_ranges(FitBatch *batch);

#endif
