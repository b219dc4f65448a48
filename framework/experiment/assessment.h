/* Assesses whether a group has significant cluster structure, and compares the best method with the
 * others. */
#ifndef IOLENS_EXPERIMENT_ASSESSMENT_H
#define IOLENS_EXPERIMENT_ASSESSMENT_H

#include "experiment/experiment.h"
#include "experiment/separation.h"

typedef enum {
    STRUCTURE_UNTESTED,
    STRUCTURE_CLEAR,
    STRUCTURE_NONE,
    STRUCTURE_DOMINANT_CLUSTER
} ClusterStructure;

typedef struct {
    ClusterStructure structure;
    StringList sentences;
    Separation separation; /* By the labels of the full run. Empty if the test did not run. */
} Assessment;

typedef LIST(const Run *) RunList;

/* Returns the group's best run, followed by its other successful runs in rank order. */
RunList rank_group_runs(Arena *arena, const Experiment *experiment, const Group *group);
/* Returns the selected run of each sweep in rank order. Omits single-cluster runs except the best
 * run. */
RunList list_selected_runs(Arena *arena, const Experiment *experiment, const Group *group);

/* `group` must have a best run. `row_plural` is the noun for its rows in the sentences. */
Assessment assess_group(Arena *arena, const Experiment *experiment, const Group *group,
                        const char *row_plural);

const char *get_structure_name(ClusterStructure structure);
/* Returns "separated", "cut" or "untested" for a label of the group's full run. */
const char *get_separation_name(const Assessment *assessment, int32_t label);

/* Formats the values of the swept options. */
const char *format_swept_options(Arena *arena, const Run *run);
/* Formats the method as "kmeans on mutual_info features", followed by the swept options. */
const char *format_run_method(Arena *arena, const Run *run);

#endif
