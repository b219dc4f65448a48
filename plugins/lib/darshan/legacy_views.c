/* Converts the combined per-file record of a log before 3.0 to POSIX and MPI-IO records. */
#include "darshan/reader.h"

#include "common/minmax.h"

#include <math.h>
#include <stdckdint.h>

enum { FIRST_POSIX_CALL = 11, LAST_POSIX_CALL = 22, FOPENS = 19, FSEEKS = 20, TIMESTAMP_COUNT = 6 };
enum { LAST_RAW_CLOCK_VERSION = 202, FIRST_SLOWEST_MPI_TIME_VERSION = 205 };

/* clang-format off */
static const CounterMapping POSIX_INTEGERS[] = {
    {11, 3, 2}, {13, 0, 1}, {14, 5, 3}, {21, 8, 2}, {46, 13, 36}, {122, 49, 16}, {140, 65, 4}, {0}};
static const CounterMapping POSIX_REALS[] = {{0, 0, 3}, {3, 7, 1}, {4, 5, 2}, {6, 8, 3}, {12, 11, 6}, {0}};
static const CounterMapping MPIIO_INTEGERS[] = {{0, 0, 11}, {44, 11, 2}, {82, 19, 20}, {0}};
static const CounterMapping MPIIO_REALS[] = {
    {0, 0, 3}, {3, 7, 1}, {4, 5, 2}, {9, 10, 1}, {10, 8, 2}, {14, 13, 4}, {0}};
/* clang-format on */

static bool is_opened_by_mpiio(const DarshanRecord *record) {
    return record->integers[0] > 0 || record->integers[1] > 0;
}

const DarshanLayer *darshan_get_legacy_layer(const DarshanRecord *record) {
    static const DarshanLayer MPIIO_TIMES = {.time = {10, 11}, .meta_time = 9, .slowest_time = 15};
    return is_opened_by_mpiio(record) ? &MPIIO_TIMES : &DARSHAN_MODULES[DARSHAN_CP].layer;
}

static bool has_posix_calls(const DarshanRecord *record) {
    for (size_t i = FIRST_POSIX_CALL; i <= LAST_POSIX_CALL; i++)
        if (record->integers[i] > 0)
            return true;
    return false;
}

/* Up to LAST_RAW_CLOCK_VERSION, timestamps may be raw clock values: seconds since 1970, or since a
 * machine-specific epoch. */
static double estimate_clock_origin(const DarshanJob *job, double earliest, double latest) {
    const double EPSILON = 1e-6; /* A timestamp of 0 would mean "never". */
    if (job->version_number > LAST_RAW_CLOCK_VERSION || latest <= job->run_time)
        return 0;
    double start = (double)job->start;
    return start < earliest && latest - start <= job->run_time ? start : earliest - EPSILON;
}

void normalize_legacy_records(DarshanLog *log) {
    const ByteBuffer *buffer = &log->regions[DARSHAN_CP].buffer;
    size_t reals_offset = get_counter_offset(DARSHAN_CP) + DARSHAN_MAX_INTEGERS;
    size_t record_words = reals_offset + DARSHAN_MAX_REALS, word_count = buffer->length / WORD_SIZE;
    double *words = (double *)buffer->data, earliest = INFINITY, latest = 0;
    for (size_t offset = reals_offset; offset < word_count; offset += record_words) {
        for (size_t i = offset; i < offset + TIMESTAMP_COUNT; i++) {
            earliest = words[i] > 0 ? min_real(words[i], earliest) : earliest;
            latest = max_real(words[i], latest);
        }
    }
    double origin = log->clock_origin = estimate_clock_origin(&log->job, earliest, latest);
    for (size_t offset = reals_offset; offset < word_count; offset += record_words) {
        for (size_t i = offset; i < offset + TIMESTAMP_COUNT; i++)
            words[i] -= words[i] > 0 ? origin : 0;
        if (log->job.version_number < DARSHAN_FIRST_2X)
            words[offset + (size_t)DARSHAN_MODULES[DARSHAN_CP].layer.slowest_time] = NAN;
    }
}

typedef struct {
    const DarshanLog *log;
    DarshanModule module;
    DarshanRecordVisitor visit;
    void *context;
    CounterArrays counters;
} LegacyConverter;

static void add_calls(int64_t *calls, int64_t increment) {
    if (increment > 0 && ckd_add(calls, *calls > 0 ? *calls : 0, increment))
        *calls = INT64_MAX;
}

static iolens_status convert_record(void *context, const DarshanRecord *legacy) {
    LegacyConverter *converter = context;
    bool is_posix = converter->module == DARSHAN_POSIX;
    if (is_posix ? !has_posix_calls(legacy) : !is_opened_by_mpiio(legacy))
        return IOLENS_OK;
    int64_t *integers = converter->counters.integers;
    copy_counters(is_posix ? POSIX_INTEGERS : MPIIO_INTEGERS, legacy->integers, integers);
    copy_counters(is_posix ? POSIX_REALS : MPIIO_REALS, legacy->reals, converter->counters.reals);
    if (is_posix) {
        add_calls(&integers[0], legacy->integers[FOPENS]);
        add_calls(&integers[POSIX_SEEKS], legacy->integers[FSEEKS]);
        for (int direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++)
            add_calls(&integers[POSIX_READS + direction], legacy->integers[CP_FREADS + direction]);
    }
    bool slowest_is_mpi = is_opened_by_mpiio(legacy) &&
                          converter->log->job.version_number >= FIRST_SLOWEST_MPI_TIME_VERSION;
    if (slowest_is_mpi == is_posix)
        converter->counters.reals[DARSHAN_MODULES[converter->module].layer.slowest_time] = NAN;
    return converter->visit(converter->context,
                            &(DarshanRecord){legacy->id, legacy->id, legacy->rank, integers,
                                             converter->counters.reals, legacy});
}

iolens_status visit_legacy_records(DarshanLog *log, DarshanModule module,
                                   DarshanRecordVisitor visit, void *context) {
    LegacyConverter converter = {log, module, visit, .context = context};
    reset_counters(&converter.counters);
    return darshan_visit_records(log, DARSHAN_CP, convert_record, &converter);
}
