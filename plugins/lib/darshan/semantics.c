#include "darshan/semantics.h"

#include "common/minmax.h"

#include <math.h>

enum { POSIX_FILENOS = 1, POSIX_DUPS = 2, STDIO_FDOPENS = 1 };
enum { DFS_LOOKUPS = 2, DFS_GET_SIZES = 10, DFS_REMOVES = 12, DFS_STATS = 13 };
enum { TIMESTAMP_COUNT = 8, STDIO_FIRST_TIMESTAMP = 3 };

double record_count_opens(DarshanModule module, const DarshanRecord *record) {
    double opens = darshan_sum_counters(record, DARSHAN_MODULES[module].layer.opens);
    if (module == DARSHAN_POSIX)
        opens -=
            darshan_get_counter(record, POSIX_FILENOS) + darshan_get_counter(record, POSIX_DUPS);
    if (module == DARSHAN_STDIO)
        opens -= darshan_get_counter(record, STDIO_FDOPENS);
    return max_real(opens, 0);
}

double record_count_metadata_calls(DarshanModule module, const DarshanRecord *record) {
    double calls = record_count_opens(module, record);
    if (module == DARSHAN_POSIX)
        calls += darshan_get_counter(record, POSIX_STATS);
    if (module == DARSHAN_DFS)
        calls += darshan_get_counter(record, DFS_LOOKUPS) +
                 darshan_get_counter(record, DFS_GET_SIZES) +
                 darshan_get_counter(record, DFS_REMOVES) + darshan_get_counter(record, DFS_STATS);
    return calls;
}

double record_count_bytes(DarshanModule module, const DarshanRecord *record) {
    const DarshanLayer *layer = &DARSHAN_MODULES[module].layer;
    return darshan_get_counter(record, layer->bytes[DARSHAN_READ]) +
           darshan_get_counter(record, layer->bytes[DARSHAN_WRITE]);
}

TimeSpan record_get_time_span(DarshanModule module, const DarshanRecord *record) {
    TimeSpan span = {INFINITY, 0};
    if (DARSHAN_MODULES[module].layer.slowest_time == DARSHAN_NO_COUNTER)
        return span;
    const double *timestamps =
        record->reals + (module == DARSHAN_STDIO ? STDIO_FIRST_TIMESTAMP : 0);
    for (size_t i = 0; i < TIMESTAMP_COUNT; i++)
        if (timestamps[i] > 0 && isfinite(timestamps[i]))
            span =
                (TimeSpan){min_real(span.start, timestamps[i]), max_real(span.end, timestamps[i])};
    return span;
}

ByteDistribution record_get_byte_distribution(DarshanModule module, const DarshanRecord *record,
                                              int64_t process_count) {
    const DarshanModuleInfo *info = &DARSHAN_MODULES[module];
    double bytes = record_count_bytes(module, record), ranks = (double)process_count;
    if (record->rank != DARSHAN_ALL_RANKS)
        return (ByteDistribution){1, bytes, record->rank, bytes};
    if (bytes == 0)
        return (ByteDistribution){ranks, 0, DARSHAN_ALL_RANKS, 0};
    /* The integers end with FASTEST_RANK, its bytes, SLOWEST_RANK and its bytes. */
    int end = (int)info->integers.count;
    double fastest_bytes = min_real(darshan_get_counter(record, end - 3), bytes);
    double slowest_bytes = min_real(darshan_get_counter(record, end - 1), bytes);
    size_t variance_index = (size_t)info->layer.slowest_time + 2;
    double variance = variance_index < info->reals.count ? record->reals[variance_index] : 0;
    /* The mean weighted by bytes: sum of squares / sum. It is a lower bound of the maximum. */
    double mean = bytes / ranks, weighted_mean = mean + variance / mean;
    if (!(variance > 0 && weighted_mean < 1.001 * bytes))
        weighted_mean = mean;
    double max_bytes =
        min_real(bytes, max_real(weighted_mean, max_real(fastest_bytes, slowest_bytes)));
    int64_t slowest_rank = record->integers[end - 2];
    bool is_known = slowest_bytes > 0 && slowest_rank >= 0 && slowest_rank < process_count;
    /* If even the fastest rank moves a small part, all do. */
    bool all_ranks_transfer = fastest_bytes > 0 && fastest_bytes < bytes;
    return (ByteDistribution){all_ranks_transfer ? ranks : round(bytes / max_bytes), max_bytes,
                              is_known ? slowest_rank : DARSHAN_ALL_RANKS,
                              is_known ? slowest_bytes : 0};
}

AccessOrder estimate_access_order(double calls, double opens, double sequential_calls,
                                  double consecutive_calls) {
    consecutive_calls = min_real(consecutive_calls, calls);
    double compared_calls = max_real(calls - max_real(opens, 1), consecutive_calls);
    if (compared_calls <= 0)
        return (AccessOrder){0, 1, 1};
    return (AccessOrder){compared_calls, min_real(1, sequential_calls / compared_calls),
                         consecutive_calls / compared_calls};
}

AccessOrder record_get_access_order(const DarshanRecord *record, DarshanDirection direction,
                                    int64_t process_count) {
    double opens = record_count_opens(DARSHAN_POSIX, record);
    /* A rank that opens the file and moves no bytes has no first call. */
    if (record->rank == DARSHAN_ALL_RANKS)
        opens *= record_get_byte_distribution(DARSHAN_POSIX, record, process_count).process_count /
                 (double)process_count;
    return estimate_access_order(darshan_get_counter(record, POSIX_READS + (int)direction), opens,
                                 darshan_get_counter(record, POSIX_SEQ_READS + (int)direction),
                                 darshan_get_counter(record, POSIX_CONSEC_READS + (int)direction));
}
