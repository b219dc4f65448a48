/* Everything that a command reports. It is computed once; the writers only format it. */
#ifndef IOLENS_ANALYSIS_RESULT_SET_H
#define IOLENS_ANALYSIS_RESULT_SET_H

#include "analysis/finding.h"
#include "analysis/result_table.h"
#include "runtime/progress.h"

#include <jansson.h>

#define RESULTS_FORMAT "iolens-results"
#define RESULTS_MANIFEST "run.json"
enum { RESULTS_FORMAT_VERSION = 1 };

/* The summary and the report show this many clusters of a group. */
enum { MAX_DISPLAYED_CLUSTERS = 25 };

typedef struct {
    const char *title;
    size_t style;
    Findings findings;
} ResultCluster;

typedef struct {
    const char *name;
    size_t number; /* From 1, among all values of `group_by`. */
    bool is_in_summary, is_in_report;
    Findings findings;
    LIST(ResultCluster) clusters;
} ResultGroup;

/* Starts zeroed. */
typedef struct {
    const char *name, *title;
    bool is_grouped, has_report;
    LIST(ResultTable) tables;
    Findings findings;
    LIST(ResultGroup) groups; /* Those that have clusters. */
    json_t *manifest;         /* run.json, without the list of files. */
    json_t *model;            /* NULL without clusters. */
    TimingList *timings;      /* NULL for no timings.csv. The writers add their own time. */
    bool plugin_failed;
} ResultSet;

static inline void result_set_free(ResultSet *results) {
    json_decref(results->manifest);
    json_decref(results->model);
}

#endif
