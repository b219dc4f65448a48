#ifndef IOLENS_EXPERIMENT_SELECT_H
#define IOLENS_EXPERIMENT_SELECT_H

#include "experiment/groups.h"

/* Appends a FeatureSelection to the experiment for each subset, selector and option combination,
 * nested in that order. */
void select_features(Experiment *experiment, const FeatureFrame *frame, RowSubsetList subsets);

#endif
