/* A run of one log as bytes: for merging, for job stores and for saved tables. */
#ifndef IOLENS_COUNTERS_SUMMARY_H
#define IOLENS_COUNTERS_SUMMARY_H

#include "common/wire.h"
#include "counters/run.h"

iolens_status summary_encode(iolens_host *host, const Run *run, iolens_state *summary);

/* Reads every released format. The run's strings point into the summary, and its `osts` cannot be
 * searched. */
iolens_status summary_decode(iolens_host *host, iolens_state summary, Run *run);

/* For summary_decode: reads what follows the job in format 1. */
iolens_status summary_decode_format_1(iolens_host *host, WireReader *in, bool totals_only,
                                      Run *run);

#endif
