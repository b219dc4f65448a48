/* What a record's counters say about the program, given how Darshan's runtime increments them. */
#ifndef IOLENS_DARSHAN_SEMANTICS_H
#define IOLENS_DARSHAN_SEMANTICS_H

#include "darshan/log.h"

/* Opens of a path. POSIX_OPENS also counts fileno and dup, and STDIO_OPENS counts fdopen. */
double record_count_opens(DarshanModule module, const DarshanRecord *record);

/* Opens, stats and their equivalents. A seek only changes an offset in the client. */
double record_count_metadata_calls(DarshanModule module, const DarshanRecord *record);

/* Bytes read plus bytes written. */
double record_count_bytes(DarshanModule module, const DarshanRecord *record);

/* The earliest and latest timestamp; `start` > `end` if the record has none. */
typedef struct {
    double start, end;
} TimeSpan;

TimeSpan record_get_time_span(DarshanModule module, const DarshanRecord *record);

/* How a record's bytes are distributed over the ranks. Exact for a record of one rank. For a
 * DARSHAN_ALL_RANKS record it is exact if the ranks that move bytes move equally many. */
typedef struct {
    double process_count; /* Ranks that move bytes. */
    double max_bytes;     /* Of one rank. */
    /* The one rank whose bytes the record states, or DARSHAN_ALL_RANKS. */
    int64_t known_rank;
    double known_bytes;
} ByteDistribution;

ByteDistribution record_get_byte_distribution(DarshanModule module, const DarshanRecord *record,
                                              int64_t process_count);

/* Fractions of the calls that follow another call on the same open file. */
typedef struct {
    double compared_calls;          /* 0 if every call is the first after an open. */
    double sequential, consecutive; /* 1 if `compared_calls` is 0. */
} AccessOrder;

/* Darshan does not compare the offsets of streams, which are nearly always consecutive. */
constexpr AccessOrder STREAM_ACCESS_ORDER = {0, 1, 1};

/* Darshan resets a file's last offset at each open, and never counts a call at offset 0 as
 * sequential. So one call for each open is excluded. The arguments are for one direction. */
AccessOrder estimate_access_order(double calls, double opens, double sequential_calls,
                                  double consecutive_calls);

/* The same for a POSIX record of a job of `process_count` processes. */
AccessOrder record_get_access_order(const DarshanRecord *record, DarshanDirection direction,
                                    int64_t process_count);

#endif
