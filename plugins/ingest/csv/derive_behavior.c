/* Derives the behavior columns from darshan_counters columns or darshan-parser counters. */
#include "derive.h"

#include "darshan/behavior.h"
#include "darshan/columns.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Each quantity for writes follows that for reads. */
enum {
    BYTES,
    CALLS = BYTES + 2,
    STREAM_CALLS = CALLS + 2,
    SEQUENTIAL = STREAM_CALLS + 2,
    CONSECUTIVE = SEQUENTIAL + 2,
    STREAM_BYTES = CONSECUTIVE + 2,
    POSIX_OPEN_CALLS,
    STREAM_OPENS,
    POSIX_REOPENS, /* Counted as opens, but of a descriptor that is already open. */
    STREAM_REOPENS,
    OPENS,
    SEEKS,
    STATS,
    MPIIO_CALLS,
    COLLECTIVE,
    MPIIO_BYTES,
    FILES,
    PROCESSES,
    QUANTITY_COUNT
};

enum { NAMING_COUNT = 2, MAX_TERMS = 8 };

/* Each quantity is the sum of the columns in the first list, or of those in the second if the row
 * has no value in the first. */
static const char *const TERMS[QUANTITY_COUNT][NAMING_COUNT] = {
    [BYTES] = {"readBytesTotal", "POSIX_BYTES_READ STDIO_BYTES_READ"},
    {"writeBytesTotal", "POSIX_BYTES_WRITTEN STDIO_BYTES_WRITTEN"},
    [CALLS] = {"totalReadReq", "POSIX_READS STDIO_READS"},
    {"totalWriteReq", "POSIX_WRITES STDIO_WRITES"},
    [STREAM_CALLS] = {"ReadReqSTDIO", "STDIO_READS"},
    {"WriteReqSTDIO", "STDIO_WRITES"},
    [SEQUENTIAL] = {"seqReadReqPOSIX", "POSIX_SEQ_READS"},
    {"seqWriteReqPOSIX", "POSIX_SEQ_WRITES"},
    [CONSECUTIVE] = {"consecReadReqPOSIX", "POSIX_CONSEC_READS"},
    {"consecWriteReqPOSIX", "POSIX_CONSEC_WRITES"},
    [STREAM_BYTES] = {"readBytesSTDIO writeBytesSTDIO", "STDIO_BYTES_READ STDIO_BYTES_WRITTEN"},
    [POSIX_OPEN_CALLS] = {"OpenReqPOSIX", "POSIX_OPENS"},
    [STREAM_OPENS] = {"OpenReqSTDIO", "STDIO_OPENS"},
    [POSIX_REOPENS] = {"", "POSIX_FILENOS POSIX_DUPS"},
    [STREAM_REOPENS] = {"", "STDIO_FDOPENS"},
    [OPENS] = {"totalOpenReq", "POSIX_OPENS STDIO_OPENS"},
    [SEEKS] = {"totalSeekReq", "POSIX_SEEKS STDIO_SEEKS"},
    [STATS] = {"totalStatReq", "POSIX_STATS"},
    [MPIIO_CALLS] = {"", "MPIIO_INDEP_READS MPIIO_INDEP_WRITES MPIIO_COLL_READS MPIIO_COLL_WRITES "
                         "MPIIO_NB_READS MPIIO_NB_WRITES"},
    [COLLECTIVE] = {"", "MPIIO_COLL_READS MPIIO_COLL_WRITES"},
    [MPIIO_BYTES] = {"readBytesMPIIO writeBytesMPIIO", "MPIIO_BYTES_READ MPIIO_BYTES_WRITTEN"},
    [FILES] = {"totalFile", ""},
    [PROCESSES] = {"numProc", "nprocs"},
};

typedef struct {
    size_t columns[MAX_TERMS], count;
} TermColumns;

/* Indexes of the totals added to a table of darshan-parser counters, after the behavior columns. */
enum { TOTAL_BYTES = BEHAVIOR_COLUMN_COUNT, TOTAL_METADATA_CALLS, OUTPUT_COUNT };

typedef struct {
    TermColumns terms[QUANTITY_COUNT][NAMING_COUNT];
    size_t saved[OUTPUT_COUNT], outputs[OUTPUT_COUNT]; /* SIZE_MAX for none. */
    int64_t version;
} BehaviorColumns;

/* darshan-parser --total puts "total_" before the names. */
static TermColumns find_terms(const iolens_rows *rows, const char *names) {
    TermColumns terms = {};
    for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] != '\0')) {
        char name[64];
        snprintf(name, sizeof name, "total_%.*s", (int)length, names);
        size_t column = rows->find_column(rows, name + strlen("total_"));
        terms.columns[terms.count] = column != SIZE_MAX ? column : rows->find_column(rows, name);
        terms.count += terms.columns[terms.count] != SIZE_MAX;
    }
    return terms;
}

/* An empty or negative cell means that the module was absent or did not measure. NaN if the table
 * has none of the columns. */
static double sum_terms(const iolens_rows *rows, size_t row, const TermColumns *namings) {
    double sum = NAN;
    bool has_value = false;
    for (const TermColumns *terms = namings; terms < namings + NAMING_COUNT && !has_value;
         terms++) {
        for (size_t i = 0; i < terms->count; i++) {
            double value = rows->get_number(rows, row, terms->columns[i]);
            sum = (isnan(sum) ? 0 : sum) + (value > 0 ? value : 0);
            has_value |= !isnan(value);
        }
    }
    return sum;
}

/* Returns NaN only if both `left` and `right` are NaN. */
static double add_ignoring_nan(double left, double right) {
    return isnan(left) ? right : isnan(right) ? left : left + right;
}

static double subtract_ignoring_nan(double total, double part) {
    return isnan(part) || isnan(total) ? total : total > part ? total - part : 0;
}

static void add_access_order(const double *sums, IoTotals *io_totals) {
    double posix_opens = subtract_ignoring_nan(
        isnan(sums[POSIX_OPEN_CALLS]) ? subtract_ignoring_nan(sums[OPENS], sums[STREAM_OPENS])
                                      : sums[POSIX_OPEN_CALLS],
        sums[POSIX_REOPENS]);
    for (size_t i = 0; i < DARSHAN_DIRECTION_COUNT; i++) {
        double calls = fmax(subtract_ignoring_nan(sums[CALLS + i], sums[STREAM_CALLS + i]), 0);
        io_totals_add_ordered_calls(io_totals, calls,
                                    estimate_access_order(calls, fmax(posix_opens, 0),
                                                          fmax(sums[SEQUENTIAL + i], 0),
                                                          fmax(sums[CONSECUTIVE + i], 0)));
        io_totals_add_ordered_calls(io_totals, fmax(sums[STREAM_CALLS + i], 0),
                                    STREAM_ACCESS_ORDER);
    }
    if (isnan(add_ignoring_nan(sums[SEQUENTIAL], sums[SEQUENTIAL + 1])))
        io_totals->sequential_calls = NAN;
    if (isnan(add_ignoring_nan(sums[CONSECUTIVE], sums[CONSECUTIVE + 1])))
        io_totals->consecutive_calls = NAN;
}

static void compute_outputs(const double *sums, int64_t version, double *values) {
    double calls = add_ignoring_nan(sums[CALLS], sums[CALLS + 1]);
    double opens = subtract_ignoring_nan(
        sums[OPENS], add_ignoring_nan(sums[POSIX_REOPENS], sums[STREAM_REOPENS]));
    double process_count = sums[PROCESSES] < 1 ? 1 : sums[PROCESSES];
    IoTotals io_totals = {
        .bytes = isnan(calls) ? NAN : add_ignoring_nan(sums[BYTES], sums[BYTES + 1]),
        .bytes_read = sums[BYTES],
        .stream_bytes = sums[STREAM_BYTES],
        .mpiio_bytes = sums[MPIIO_BYTES],
        .daos_bytes = NAN,
        .calls = calls,
        .metadata_calls = add_ignoring_nan(opens, sums[STATS]),
        .mpiio_calls = sums[MPIIO_CALLS],
        .collective_calls = sums[COLLECTIVE],
        .shared_bytes = NAN,
        .busiest_process_bytes = NAN,
        .files_per_process = (isnan(sums[FILES]) ? opens : sums[FILES]) / process_count,
        .stripe_count = NAN,
    };
    add_access_order(sums, &io_totals);
    values[TOTAL_BYTES] = io_totals.bytes;
    values[TOTAL_METADATA_CALLS] =
        add_ignoring_nan(add_ignoring_nan(sums[OPENS], sums[SEEKS]), sums[STATS]);
    if (version == 1) {
        IoTotals version_1_totals = io_totals;
        version_1_totals.sequential_calls =
            add_ignoring_nan(sums[SEQUENTIAL], sums[SEQUENTIAL + 1]);
        version_1_totals.consecutive_calls =
            add_ignoring_nan(sums[CONSECUTIVE], sums[CONSECUTIVE + 1]);
        version_1_totals.metadata_calls = values[TOTAL_METADATA_CALLS];
        version_1_totals.files_per_process =
            (isnan(sums[FILES]) ? sums[OPENS] : sums[FILES]) / process_count;
        io_totals_convert_to_version_1(
            &io_totals, &version_1_totals,
            add_ignoring_nan(sums[STREAM_CALLS], sums[STREAM_CALLS + 1]));
    }
    compute_behavior(&io_totals, values);
}

/* Does not overwrite a user's column with the same name as an output. */
static void add_output_columns(iolens_rows *rows, BehaviorColumns *columns) {
    double sums[QUANTITY_COUNT], probe_values[OUTPUT_COUNT];
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        sums[i] = columns->terms[i][0].count + columns->terms[i][1].count ? 1 : NAN;
    compute_outputs(sums, columns->version, probe_values);
    bool is_saved = rows->find_column(rows, DARSHAN_COLUMNS[COLUMN_LOG].name) != SIZE_MAX;
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        bool is_total = i >= BEHAVIOR_COLUMN_COUNT;
        const iolens_column *column =
            !is_total
                ? &BEHAVIOR_COLUMNS[i]
                : &DARSHAN_COLUMNS[i == TOTAL_BYTES ? COLUMN_ALL_BYTES : COLUMN_METADATA_CALLS];
        columns->saved[i] =
            is_total ? SIZE_MAX : rows->find_column(rows, AUXILIARY_BEHAVIOR_COLUMNS[i].name);
        bool is_available =
            columns->saved[i] != SIZE_MAX ||
            (!isnan(probe_values[BEHAVIOR_REQUEST_SIZE]) && !isnan(probe_values[i]));
        bool is_name_unused =
            rows->find_column(rows, column->name) == SIZE_MAX || (is_saved && !is_total);
        columns->outputs[i] =
            is_available && is_name_unused ? rows->add_column(rows, column) : SIZE_MAX;
    }
}

static void derive_row(iolens_rows *rows, size_t row, const BehaviorColumns *columns) {
    double sums[QUANTITY_COUNT], values[OUTPUT_COUNT];
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        sums[i] = sum_terms(rows, row, columns->terms[i]);
    compute_outputs(sums, columns->version, values);
    /* darshan_counters sets this column in every row, also for a job without I/O. */
    bool has_saved = columns->version > 1 &&
                     !isnan(rows->get_number(rows, row, columns->saved[BEHAVIOR_METADATA_CALLS]));
    bool is_complete =
        !isnan(rows->get_number(rows, row, columns->outputs[BEHAVIOR_METADATA_CALLS]));
    for (size_t i = is_complete ? BEHAVIOR_COLUMN_COUNT : 0; i < OUTPUT_COUNT; i++) {
        if (has_saved && i < BEHAVIOR_COLUMN_COUNT)
            values[i] = rows->get_number(rows, row, columns->saved[i]);
        if (isnan(rows->get_number(rows, row, columns->outputs[i])))
            rows->set_number(rows, row, columns->outputs[i], values[i]);
    }
}

void derive_behavior(iolens_rows *rows, int64_t version) {
    BehaviorColumns columns = {.version = version};
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        for (size_t naming = 0; naming < NAMING_COUNT; naming++)
            columns.terms[i][naming] = find_terms(rows, TERMS[i][naming]);
    add_output_columns(rows, &columns);
    bool has_outputs = false;
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        has_outputs |= columns.outputs[i] != SIZE_MAX;
    for (size_t row = 0; has_outputs && row < rows->count; row++)
        derive_row(rows, row, &columns);
    size_t saved = rows->find_column(rows, DARSHAN_AUXILIARY_FILE_SYSTEM_COLUMN.name);
    size_t output = saved != SIZE_MAX ? rows->add_column(rows, &DARSHAN_FILE_SYSTEM_COLUMN) : saved;
    for (size_t row = 0; saved != SIZE_MAX && row < rows->count; row++)
        if (!rows->get_text(rows, row, output))
            rows->set_text(rows, row, output, rows->get_text(rows, row, saved));
}
