/* A job's file accesses and their time intervals. */
#ifndef IOLENS_DARSHAN_PHASES_ACCESSES_H
#define IOLENS_DARSHAN_PHASES_ACCESSES_H

#include "darshan/layers.h"
#include "pattern.h"
#include "timeline/intervals.h"

/* One record's calls in one direction, from the first call to the last. */
typedef struct {
    Interval interval; /* The label is the pattern's index in AccessList.patterns. */
    AccessPattern pattern;
    DarshanModule module;
    DarshanDirection direction;
    uint64_t file_id;
    int64_t rank;
    double call_count, byte_count;
} FileAccess;

typedef struct {
    FileAccess *items;
    size_t count;
    IdMap patterns;     /* Maps each pattern to its byte count. */
    double total_bytes; /* Includes the patterns below `min_share`. */
    LogIdentity identity;
} AccessList;

/* Excludes standard streams, POSIX calls issued by MPI-IO, patterns below `min_share`, and accesses
 * without timestamps. */
iolens_status read_accesses(DarshanLog *log, AccessList *accesses);

/* Appends Interval values: each access's bursts, if the option `times` requests them and the log
 * records them, or else its whole interval. */
iolens_status build_access_intervals(DarshanLog *log, const AccessList *accesses,
                                     ByteBuffer *intervals);

#endif
