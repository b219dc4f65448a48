/* Finds which clusters are separated by density valleys, and which are cuts through one group. */
#ifndef IOLENS_EXPERIMENT_SEPARATION_H
#define IOLENS_EXPERIMENT_SEPARATION_H

#include "experiment/valley.h"

enum { MIN_SEPARATION_ROW_COUNT = 30 };
constexpr size_t NO_COMPONENT = SIZE_MAX;

/* A component is a maximal set of clusters that are connected without a density valley. */
typedef struct {
    size_t cluster_count, component_count;
    /* For each cluster, the lowest label in its component; NO_COMPONENT if it has too few rows. */
    size_t *components;
} Separation;

/* The labels must be below cluster_count, and the values finite. The result does not depend on the
 * order of the rows. With fewer than MIN_SEPARATION_ROW_COUNT rows, there is no component. */
Separation find_separation(Arena *arena, const LabeledPoints *points, size_t cluster_count);

/* Returns the number of clusters in the component of `label`, or 0 if it has none. */
size_t count_component_clusters(const Separation *separation, size_t label);

#endif
