#ifndef IOLENS_DARSHAN_COUNTERS_RAW_H
#define IOLENS_DARSHAN_COUNTERS_RAW_H

#include "darshan/log.h"

/* Sets a cell of the newest row for each counter of each layer, over all of the log's records. */
iolens_status add_raw_counters(DarshanLog *log, iolens_table *table);

#endif
