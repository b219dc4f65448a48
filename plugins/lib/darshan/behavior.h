/* Access pattern features, independent of I/O volume, that the option `behaviour` adds. */
#ifndef IOLENS_DARSHAN_BEHAVIOR_H
#define IOLENS_DARSHAN_BEHAVIOR_H

#include "darshan/semantics.h"

/* A job's file I/O at the lowest layer that recorded it. NaN if the source lacks the value. Job
 * stores serialize these fields in this order. */
typedef struct {
    /* Additive over processes. */
    double bytes, bytes_read, stream_bytes, mpiio_bytes, daos_bytes;
    double calls;                                              /* Reads and writes. */
    double ordered_calls, sequential_calls, consecutive_calls; /* With a known access order. */
    double metadata_calls, mpiio_calls, collective_calls;
    double opened_files; /* Summed over processes; a shared file counts once per process. */
    /* Not additive over processes. */
    double shared_bytes, busiest_process_bytes, files_per_process, stripe_count;
} IoTotals;

static inline void io_totals_add_ordered_calls(IoTotals *io_totals, double calls,
                                               AccessOrder order) {
    io_totals->ordered_calls += calls;
    io_totals->sequential_calls += order.sequential * calls;
    io_totals->consecutive_calls += order.consecutive * calls;
}

enum { BEHAVIOR_REQUEST_SIZE, BEHAVIOR_METADATA_CALLS = 13, BEHAVIOR_COLUMN_COUNT };

extern const iolens_column BEHAVIOR_COLUMNS[BEHAVIOR_COLUMN_COUNT];
/* The same values as auxiliary columns, written when `behaviour` is false so that the csv plugin
 * can restore them from a saved table. */
extern const iolens_column AUXILIARY_BEHAVIOR_COLUMNS[BEHAVIOR_COLUMN_COUNT];

/* Version 1 counts standard streams, seeks, first calls and files without bytes. Models of format
 * version 1 were fitted on it. */
#define BEHAVIOR_VERSION_OPTION                                                                    \
    "behaviour_version", IOLENS_OPTION_INTEGER, "2",                                               \
        "The definitions of the behaviour features; `assign` sets 1 for a model of iolens 0.2",    \
        .min = 1, .max = 2

/* Converts `io_totals` to version 1. `totals` has `bytes`, `bytes_read`, `stream_bytes`, `calls`,
 * `metadata_calls`, `files_per_process` and the POSIX order counters as darshan-parser sums them.
 */
void io_totals_convert_to_version_1(IoTotals *io_totals, const IoTotals *totals,
                                    double stream_calls);

/* A job without any call on a file gets only BEHAVIOR_METADATA_CALLS. */
void compute_behavior(const IoTotals *io_totals, double values[BEHAVIOR_COLUMN_COUNT]);

#endif
