/* Sums over all records of a log, as darshan-parser prints them. A negative counter means "not
 * measured" and adds nothing. */
#ifndef IOLENS_COUNTERS_TOTALS_H
#define IOLENS_COUNTERS_TOTALS_H

#include "darshan/layers.h"
#include "darshan/semantics.h"

/* NaN if the log lacks the value. Job stores serialize these fields in this order. */
typedef struct {
    double interfaces[INTERFACE_COUNT][COLUMNS_PER_INTERFACE];
    double posix_seeks, posix_stats, stdio_seeks;
    double sequential[DARSHAN_DIRECTION_COUNT], consecutive[DARSHAN_DIRECTION_COUNT];
    double sizes[DARSHAN_DIRECTION_COUNT][DARSHAN_SIZE_BIN_COUNT];
    double bytes[DARSHAN_DIRECTION_COUNT]; /* Each byte once. */
    /* Not additive over processes. */
    double file_count, io_time, stripe_size;
} CounterTotals;

static inline double sum_directions(const CounterTotals *totals, Interface interface,
                                    size_t column) {
    return totals->interfaces[interface][column] + totals->interfaces[interface][column + 1];
}

/* The fields of a record that are used after all layers have been read. */
typedef struct {
    uint64_t file_id;
    uint32_t file_index; /* In FileLayers. */
    int32_t rank;
    Interface interface;
    double bytes[DARSHAN_DIRECTION_COUNT];
    double calls, metadata_calls, collective_calls, sequential_calls, consecutive_calls;
    double end_offset; /* 1 + the highest offset, or 0 if unknown. */
    ByteDistribution distribution;
    double time; /* In calls; for DARSHAN_ALL_RANKS, that of the slowest rank. */
    TimeSpan span;
    double time_outside_span; /* An upper bound. */
} RecordUsage;

/* Zero-initialize before use. */
typedef struct {
    CounterTotals totals; /* Without `bytes` and `stripe_size`; `io_time` only before 3.0. */
    RecordUsage *records;
    size_t record_count;
    FileLayers layers; /* Not linked yet. */
    IdentitySums identity;
    bool has_reduced_records; /* Some record has DARSHAN_ALL_RANKS, which requires MPI. */
} LogCounters;

/* A malformed HDF5 or PnetCDF module gives a note and missing values. */
iolens_status read_log_counters(DarshanLog *log, LogCounters *counters);

/* Adds a file that has records of these interfaces to the file counts. */
void totals_count_file(CounterTotals *totals, unsigned interfaces);

/* Warns that `columns` are missing because `section` of the log is malformed. */
void warn_malformed_section(const DarshanLog *log, const char *section, const char *columns);

#endif
