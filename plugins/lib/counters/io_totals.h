/* Computes a log's file I/O totals, and the bytes and process count of each file. */
#ifndef IOLENS_COUNTERS_IO_TOTALS_H
#define IOLENS_COUNTERS_IO_TOTALS_H

#include "counters/stack.h"
#include "darshan/behavior.h"

typedef struct {
    uint64_t id;
    unsigned interfaces;
    bool is_shared;
    double bytes; /* 0 for a standard stream, and if a lower layer has them under another id. */
    double process_count; /* That move bytes; if there are no bytes, that open or stat it. */
    double stripe_count;  /* 0 if unknown. */
    double size;          /* The end of the accessed range. */
} FileUsage;

/* A file is shared unless one process moves nearly all of its bytes. */
static inline bool is_shared_file(double bytes, double max_process_bytes) {
    return max_process_bytes < 0.9 * bytes;
}

/* Sets one item of `files` for each of `counters->layers`, without its stripe count, and all of
 * `io_totals` except the fields of io_totals_summarize_files. */
iolens_status compute_io_totals(const DarshanLog *log, const LogCounters *counters,
                                const IoStack *stack, FileUsage *files, IoTotals *io_totals);

/* Sets `shared_bytes`, `files_per_process` and `stripe_count`. */
iolens_status io_totals_summarize_files(iolens_host *host, const FileUsage *files,
                                        size_t file_count, double process_count,
                                        IoTotals *io_totals);

#endif
