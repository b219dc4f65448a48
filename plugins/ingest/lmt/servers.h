/* Time series of the measurements of the Lustre Monitoring Tool (LMT). */
#ifndef IOLENS_LMT_SERVERS_H
#define IOLENS_LMT_SERVERS_H

#include "darshan/id_map.h"
#include "time_zone.h"
#include "unpack/decompress.h"

#define SQLITE_MAGIC "SQLite format 3"

/* An OST has two values, bytes read and written; a metadata server's CPU and operations have one.
 */
typedef enum { OST_BYTES, MDS_CPU, MDS_OPERATIONS, QUANTITY_COUNT } Quantity;

typedef struct {
    double time, values[2];
} Sample;

/* The samples of one OST, one metadata server, or one operation type of a metadata server. */
typedef struct {
    /* Array of Sample. After servers_finalize, `time` is an index into the timeline and `values`
     * are prefix sums of the rates. */
    ByteBuffer samples;
    int64_t ost_index; /* The OST's index in the file system, or -1. */
} TimeSeries;

typedef struct {
    IdMap keys;        /* In the order of `series`. */
    ByteBuffer series; /* Array of TimeSeries. */
    /* Set by servers_finalize: every time at which a series has a rate, with the sum over all
     * series. */
    Sample *timeline;
    size_t timeline_length;
} SeriesSet;

typedef struct {
    iolens_host *host;
    TimeZone zone;
    double min_time, max_time; /* Samples over a day outside this range are dropped. */
    char file_system[64];
    SeriesSet by_quantity[QUANTITY_COUNT];
} ServerMetrics;

/* Reads SQLite databases, and CSV exports of their tables. */
iolens_status servers_read(ServerMetrics *servers, const iolens_input *const *inputs, size_t count);

/* Returns NULL if allocation fails. */
TimeSeries *servers_find_or_add_series(ServerMetrics *servers, Quantity quantity, uint64_t key);

/* Converts cumulative counters to rates, and builds the timelines. */
iolens_status servers_finalize(ServerMetrics *servers);

static inline Sample *get_samples(const TimeSeries *series, size_t *count) {
    *count = series->samples.length / sizeof(Sample);
    return (Sample *)series->samples.data;
}

static inline TimeSeries *get_series_array(const SeriesSet *series_set) {
    return (TimeSeries *)series_set->series.data;
}

/* Returns the number of `samples` before `time`, by binary search. */
size_t count_samples_before(const Sample *samples, size_t count, double time);

#endif
