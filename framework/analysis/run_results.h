/* The result set of `iolens run`. */
#ifndef IOLENS_ANALYSIS_RUN_RESULTS_H
#define IOLENS_ANALYSIS_RUN_RESULTS_H

#include "analysis/result_set.h"
#include "experiment/experiment.h"
#include "ingest/join.h"

/* `experiment` is NULL for a pipeline without `cluster`. The arguments must outlive the result. */
ResultSet build_run_results(Arena *arena, const Pipeline *pipeline,
                            const IngestResult *ingest_result, JoinReportList joins,
                            const Experiment *experiment, TimingList *timings);

#endif
