/* The result set of `iolens assign`. */
#ifndef IOLENS_ANALYSIS_ASSIGNMENT_RESULTS_H
#define IOLENS_ANALYSIS_ASSIGNMENT_RESULTS_H

#include "analysis/result_set.h"
#include "experiment/experiment.h"
#include "ingest/ingest.h"

/* One group's new rows. */
typedef struct {
    const char *name;
    const RowSubset *subset;
    const Model *model; /* NULL if there is none for the group. */
    int32_t *labels;
    double *distances;   /* To the nearest exemplar. */
    bool *is_novel;      /* Unused without a model: every row is then novel. */
    const char **shifts; /* From describe_feature_shifts. */
} AssignedGroup;

typedef LIST(AssignedGroup) AssignedGroups;

/* The arguments must outlive the result. */
ResultSet build_assignment_results(Arena *arena, const Pipeline *pipeline,
                                   const IngestResult *ingest_result, AssignedGroups groups,
                                   const char *model_path);

#endif
