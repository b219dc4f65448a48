#ifndef IOLENS_WORKLOAD_WORKLOAD_H
#define IOLENS_WORKLOAD_WORKLOAD_H

#include "findings/load.h"
#include "findings/scope.h"

/* The distinct job ids among `rows`, or with NULL among the first `row_count` rows. A row without
 * an id is a batch job of its own. 0 if the dataset has no job ids. */
iolens_status count_batch_jobs(Scope scope, const uint32_t *rows, size_t row_count, size_t *count);

/* What the rows stand for: runs, batch jobs, merged and incomplete logs. */
iolens_status report_coverage(Scope scope);
/* Each cluster's share of the bytes, I/O time, metadata calls and core-hours. */
iolens_status report_loads(Scope scope);
/* Each cluster's programs, users and file systems. */
iolens_status report_owners(Scope scope);

#endif
