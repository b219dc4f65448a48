/* One row of darshan_counters: one log, or the merged per-process logs of one launch. */
#ifndef IOLENS_COUNTERS_RUN_H
#define IOLENS_COUNTERS_RUN_H

#include "counters/io_totals.h"

/* Job stores keep these values. */
typedef enum {
    SCOPE_RUN,         /* The log describes all processes, and is never merged. */
    SCOPE_PROCESS,     /* One process without MPI. */
    SCOPE_KILLED_RANK, /* One rank of a killed MPI job. */
    SCOPE_COUNT
} LogScope;

typedef struct {
    const char *path;        /* Of the first log. */
    const char *file_system; /* The mount point of most bytes, or "". */
    DarshanJob job;
    LogScope scope;
    LogIdentity identity;
    size_t log_count;
    double core_hours;
    CounterTotals totals;
    IoTotals io_totals;
    IdMap osts;
    FileUsage *files; /* Only needed for merging. */
    size_t file_count;
} Run;

iolens_status run_read(DarshanLog *log, Run *run);

/* Sets `log_count` and `core_hours` for a run of one log, and limits its I/O time. */
void run_finalize(Run *run);

typedef struct {
    bool behavior, launches;
    int64_t behavior_version;
} RowOptions;

iolens_status run_add_row(iolens_host *host, const Run *run, RowOptions options,
                          iolens_table *table);

#endif
