/* Merges the logs of a launch in which each process wrote its own. */
#ifndef IOLENS_COUNTERS_LAUNCH_H
#define IOLENS_COUNTERS_LAUNCH_H

#include "counters/run.h"
#include "darshan/selection.h"

/* Logs of one key whose intervals overlap, directly or through others, are one launch. */
typedef struct {
    char key[2 * DARSHAN_PROGRAM_SIZE];
    double start, end;
} LaunchMember;

/* For a run whose scope is not SCOPE_RUN. */
LaunchMember get_launch_member(const Run *run, const char *job_id, const char *user_id,
                               const char *program);

/* The result has the path and ids of the first summary. */
iolens_status merge_launch(iolens_host *host, const iolens_state *summaries, size_t count,
                           Run *launch);

#endif
