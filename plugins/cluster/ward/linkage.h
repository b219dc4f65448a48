#ifndef IOLENS_WARD_LINKAGE_H
#define IOLENS_WARD_LINKAGE_H

#include <iolens/plugin.h>

/* Merges the clusters that contain distinct rows a and b. */
typedef struct {
    uint32_t a, b;
    /* Increase in inertia; at least the cost of any earlier merge of either cluster. */
    double cost;
} Merge;

/* Outputs the points->distinct->rows - 1 merges of Ward's dendrogram, children before parents. */
iolens_status compute_ward_linkage(iolens_host *host, const iolens_points *points, Merge *merges);

#endif
