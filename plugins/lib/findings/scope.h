/* Adds findings to one scope: the whole result, a group or a cluster. */
#ifndef IOLENS_FINDINGS_SCOPE_H
#define IOLENS_FINDINGS_SCOPE_H

#include "common/format.h"
#include "common/try.h"

#include <iolens/analysis.h>

typedef struct {
    iolens_host *host;
    iolens_analysis *analysis;
    const iolens_group *group;
    const iolens_cluster *cluster;
} Scope;

/* The host shows no more clusters of a group than this. */
enum { MAX_DISPLAYED_CLUSTERS = 25 };

#define FORMAT(scope, ...) (scope).analysis->format((scope).analysis, __VA_ARGS__)

static inline Scope get_group_scope(Scope scope, size_t index) {
    return (Scope){scope.host, scope.analysis, scope.analysis->groups[index]};
}

static inline Scope get_cluster_scope(Scope scope, size_t index) {
    return (Scope){scope.host, scope.analysis, scope.group, scope.group->clusters[index]};
}

static inline double get_job_share(Scope scope) {
    return (double)scope.cluster->row_count / (double)scope.group->row_count;
}

/* Calls `visit` for each group until it fails. */
iolens_status visit_groups(Scope scope, iolens_status (*visit)(Scope scope));

/* Sets `size`, `group` and `cluster`. */
void add_finding(Scope scope, iolens_finding finding);
void add_value(Scope scope, const char *name, double number);
void add_cell(Scope scope, unsigned output, const char *heading, const char *text);
/* These two are for the report. */
void add_fact(Scope scope, int position, const char *name, const char *text);
void add_point(Scope scope, const char *text);

/* The result table NAME.csv, with these columns. */
iolens_table *create_result_table(Scope scope, const char *name, const iolens_column *columns,
                                  size_t column_count);
/* Adds a row whose first two cells are the scope's group and cluster. */
void add_cluster_row(Scope scope, iolens_table *table);

/* As "3: large writes, POSIX". */
const char *format_cluster_title(Scope scope, const char *name);
/* A chart for the report with a bar of length lengths[i] and the name names[i] for each displayed
 * cluster of the group. */
void add_cluster_chart(Scope scope, iolens_finding chart, const char *const *names,
                       const double *lengths);

/* The median of the cluster's values in the column of this meaning; NaN without any. */
iolens_status compute_median(Scope scope, const char *meaning, double *median);
/* As "361 MB/s", in the unit of the dataset's IOLENS_MEANS_RATE. */
const char *format_rate(Scope scope, double rate);

#endif
