/* Counts each call once, although every layer of the I/O stack records it. */
#ifndef IOLENS_COUNTERS_STACK_H
#define IOLENS_COUNTERS_STACK_H

#include "counters/totals.h"

typedef struct {
    /* DFS is layered on DAOS. The one of the two that describes the job's calls, or INTERFACE_COUNT
     * if neither does. */
    Interface object_interface;
} IoStack;

/* Links `counters->layers`, and sets `counters->totals.bytes`. */
iolens_status resolve_io_stack(DarshanLog *log, LogCounters *counters, IoStack *stack);

/* True if the record's calls are counted, and are not repeated by a record below it. */
bool is_lowest_record(const LogCounters *counters, const IoStack *stack, const RecordUsage *record);

/* Seconds that the busiest process spent in calls of any interface. As in darshan-parser, that is
 * the largest sum of one rank's records, plus the slowest rank's time in each reduced record. */
iolens_status compute_io_time(const DarshanLog *log, const LogCounters *counters,
                              const IoStack *stack, double *seconds);

#endif
