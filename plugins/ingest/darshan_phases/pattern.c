#include "pattern.h"

#include "darshan/semantics.h"

#include <string.h>

/* Bit layout of an AccessPattern: one bit per nonempty size bin, from bit 0, then these fields. */
enum {
    SHARED_FLAG = 1 << DARSHAN_SIZE_BIN_COUNT,
    SPATIALITY_SHIFT = 11,
    OPERATION_SHIFT = 14,
    MODULE_SHIFT = 16
};

typedef enum { UNSPECIFIED, CONSECUTIVE, SEQUENTIAL, COLLECTIVE, INDEPENDENT } Spatiality;

static const double SPATIALITY_THRESHOLD = 0.75;

static Spatiality classify_posix_spatiality(const DarshanRecord *record, DarshanDirection direction,
                                            int64_t process_count) {
    AccessOrder order = record_get_access_order(record, direction, process_count);
    if (order.compared_calls == 0)
        return UNSPECIFIED;
    return order.consecutive > SPATIALITY_THRESHOLD  ? CONSECUTIVE
           : order.sequential > SPATIALITY_THRESHOLD ? SEQUENTIAL
                                                     : UNSPECIFIED;
}

static Spatiality classify_mpiio_spatiality(const DarshanRecord *record, int direction_offset,
                                            double call_count) {
    double collective_count = darshan_get_counter(record, MPIIO_COLL_READS + direction_offset) +
                              darshan_get_counter(record, MPIIO_SPLIT_READS + direction_offset);
    return 2 * collective_count > call_count ? COLLECTIVE : INDEPENDENT;
}

AccessPattern classify_pattern(DarshanModule module, const DarshanRecord *record,
                               DarshanDirection direction, int64_t process_count) {
    int direction_offset = (int)direction;
    bool is_posix = module == DARSHAN_POSIX;
    double call_count =
        darshan_sum_counters(record, DARSHAN_MODULES[module].layer.calls[direction_offset]);
    bool is_stream =
        is_posix && record->legacy &&
        2 * darshan_get_counter(record->legacy, CP_FREADS + direction_offset) > call_count;
    AccessPattern pattern = (AccessPattern)module << MODULE_SHIFT |
                            (AccessPattern)(direction_offset + 2 * is_stream) << OPERATION_SHIFT;
    if (module == DARSHAN_STDIO)
        return pattern;
    int first_bin_counter =
        (is_posix ? POSIX_SIZE_READ : MPIIO_SIZE_READ) + direction_offset * DARSHAN_SIZE_BIN_COUNT;
    for (int bin = 0; bin < DARSHAN_SIZE_BIN_COUNT; bin++)
        pattern |= (AccessPattern)(record->integers[first_bin_counter + bin] > 0) << bin;
    Spatiality spatiality = is_posix
                                ? classify_posix_spatiality(record, direction, process_count)
                                : classify_mpiio_spatiality(record, direction_offset, call_count);
    return pattern | (AccessPattern)spatiality << SPATIALITY_SHIFT;
}

AccessPattern pattern_set_shared(AccessPattern pattern) {
    return pattern | SHARED_FLAG;
}

static char *append_strings(char *end, const char *first, const char *second) {
    end = mempcpy(end, first, strlen(first));
    return mempcpy(end, second, strlen(second));
}

static char *append_size_ranges(char *end, unsigned bin_mask) {
    static const char *const BIN_EDGES[] = {"0",  "100", "1K",   "10K", "100K", "1M",
                                            "4M", "10M", "100M", "1G",  "PLUS"};
    unsigned range_starts = bin_mask & ~(bin_mask << 1);
    bool has_multiple_ranges = (range_starts & (range_starts - 1)) != 0;
    for (const char *separator = has_multiple_ranges ? ", (" : ", "; range_starts;
         range_starts &= range_starts - 1, separator = " | ") {
        int first_bin = __builtin_ctz(range_starts);
        end = append_strings(append_strings(end, separator, BIN_EDGES[first_bin]), "-",
                             BIN_EDGES[first_bin + __builtin_ctz(~(bin_mask >> first_bin))]);
    }
    return append_strings(end, has_multiple_ranges ? ")" : "", "");
}

void format_pattern_name(AccessPattern pattern, char name[PATTERN_NAME_SIZE]) {
    static const char *const OPERATIONS[] = {", READ", ", WRITE", ", FREAD", ", FWRITE"};
    static const char *const SPATIALITIES[8] = {"", ", CONSECUTIVE", ", SEQUENTIAL", ", COLLECTIVE",
                                                ", INDEPENDENT"};
    char *end = append_strings(name, DARSHAN_MODULES[pattern >> MODULE_SHIFT].name,
                               OPERATIONS[pattern >> OPERATION_SHIFT & 3]);
    end = append_strings(end, SPATIALITIES[pattern >> SPATIALITY_SHIFT & 7],
                         pattern & SHARED_FLAG ? ", SHARED" : ", UNIQUE");
    *append_size_ranges(end, pattern % SHARED_FLAG) = '\0';
}
