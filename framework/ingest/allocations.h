/* Chooses, among the scheduler's rows with a job's id, those of the job's time and user. Ids recur:
 * schedulers recycle them, and a requeued job keeps its own. */
#ifndef IOLENS_INGEST_ALLOCATIONS_H
#define IOLENS_INGEST_ALLOCATIONS_H

#include "ingest/matches.h"

/* Narrows `matches` by the columns of `other` that have an IOLENS_MEANS_ALLOCATION_* meaning. */
void filter_allocations(const Table *jobs, const Table *other, Matches *matches);

#endif
