/* Adds what other sources know about the jobs to their table. */
#ifndef IOLENS_INGEST_JOIN_H
#define IOLENS_INGEST_JOIN_H

#include "ingest/ingest.h"

typedef struct {
    const char *plugin;
    size_t matched_job_count, unmatched_job_count, unmatched_row_count, conflicting_cell_count;
} JoinReport;

typedef LIST(JoinReport) JoinReportList;

/* Fails if any input of the join cannot be read: its jobs would silently lack their values. */
ExitCode join_apply(Diagnostics *diagnostics, const Registry *registry, SourceConfig *entry,
                    uint64_t seed, const IngestCache *cache, Table *jobs, JoinReport *report);

/* Has the entry's plugin make a row for each job. */
ExitCode join_describe(const StageConfig *entry, uint64_t seed, const Table *table,
                       IngestResult *ingest_result);

#endif
