/* Converts a run's totals to a table row. */
#include "counters/run.h"

#include "common/hex.h"
#include "common/minmax.h"
#include "common/try.h"
#include "counters/summary.h"
#include "darshan/ost_list.h"

#include <math.h>

static double compute_percent(double numerator, double denominator) {
    if (isnan(numerator) || isnan(denominator))
        return NAN;
    return denominator > 0 ? min_real(100, 100 * numerator / denominator) : 0;
}

static double sum_bins(const double *bins, size_t first, size_t end) {
    double calls = 0;
    for (size_t bin = first; bin < end; bin++)
        calls += bins[bin];
    return calls;
}

static void set_posix_percents(const CounterTotals *totals, size_t direction, double *row) {
    double calls = totals->interfaces[INTERFACE_POSIX][OFFSET_CALLS + direction];
    const double *bins = totals->sizes[direction];
    double *cells = row + direction;
    cells[COLUMN_SEQUENTIAL] = totals->sequential[direction];
    cells[COLUMN_CONSECUTIVE] = totals->consecutive[direction];
    cells[COLUMN_SEQUENTIAL_PERCENT] = compute_percent(totals->sequential[direction], calls);
    cells[COLUMN_CONSECUTIVE_PERCENT] = compute_percent(totals->consecutive[direction], calls);
    cells[COLUMN_UP_TO_1K] = compute_percent(sum_bins(bins, 0, DARSHAN_BINS_TO_1K), calls);
    cells[COLUMN_UP_TO_1M] = compute_percent(sum_bins(bins, 0, DARSHAN_BINS_TO_1M), calls);
    cells[COLUMN_ABOVE_1K] =
        compute_percent(sum_bins(bins, DARSHAN_BINS_TO_1K, DARSHAN_SIZE_BIN_COUNT), calls);
    cells[COLUMN_ABOVE_1M] =
        compute_percent(sum_bins(bins, DARSHAN_BINS_TO_1M, DARSHAN_SIZE_BIN_COUNT), calls);
}

static void set_totals(const CounterTotals *totals, double *row) {
    const double *posix = totals->interfaces[INTERFACE_POSIX];
    const double *stdio = totals->interfaces[INTERFACE_STDIO];
    for (size_t i = 0; i < INTERFACE_COUNT; i++)
        for (size_t j = 0; j < COLUMNS_PER_INTERFACE; j++)
            row[COLUMN_INTERFACES + i * COLUMNS_PER_INTERFACE + j] = totals->interfaces[i][j];
    for (size_t direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        row[COLUMN_BYTES + direction] = totals->bytes[direction];
        row[COLUMN_CALLS + direction] =
            posix[OFFSET_CALLS + direction] + stdio[OFFSET_CALLS + direction];
        set_posix_percents(totals, direction, row);
    }
    row[COLUMN_ALL_BYTES] = row[COLUMN_BYTES] + row[COLUMN_BYTES + 1];
    row[COLUMN_ALL_CALLS] = row[COLUMN_CALLS] + row[COLUMN_CALLS + 1];
    row[COLUMN_OPENS] = posix[OFFSET_OPENS] + stdio[OFFSET_OPENS];
    row[COLUMN_SEEKS] = totals->posix_seeks + totals->stdio_seeks;
    row[COLUMN_POSIX_SEEKS] = totals->posix_seeks;
    row[COLUMN_STATS] = row[COLUMN_POSIX_STATS] = totals->posix_stats;
    row[COLUMN_METADATA_CALLS] = row[COLUMN_OPENS] + row[COLUMN_SEEKS] + row[COLUMN_STATS];
    row[COLUMN_PAPER_META_TIME] = posix[OFFSET_META_TIME];
    row[COLUMN_FILES] = totals->file_count;
    row[COLUMN_STRIPE_SIZE] = totals->stripe_size;
    row[COLUMN_SLOWEST_TIME] = totals->io_time;
    row[COLUMN_RATE] = totals->io_time > 0 ? row[COLUMN_ALL_BYTES] / 1e6 / totals->io_time : NAN;
}

static IoTotals get_version_1_io_totals(const Run *run, const double *row) {
    const CounterTotals *totals = &run->totals;
    double process_count = fmax((double)run->job.process_count, (double)run->log_count);
    IoTotals io_totals = run->io_totals;
    io_totals_convert_to_version_1(
        &io_totals,
        &(IoTotals){.bytes = row[COLUMN_ALL_BYTES],
                    .bytes_read = row[COLUMN_BYTES],
                    .stream_bytes = sum_directions(totals, INTERFACE_STDIO, OFFSET_BYTES),
                    .calls = row[COLUMN_ALL_CALLS] +
                             fmax(sum_directions(totals, INTERFACE_DAOS, OFFSET_CALLS),
                                  sum_directions(totals, INTERFACE_DFS, OFFSET_CALLS)),
                    .sequential_calls = totals->sequential[0] + totals->sequential[1],
                    .consecutive_calls = totals->consecutive[0] + totals->consecutive[1],
                    .metadata_calls = row[COLUMN_METADATA_CALLS],
                    .files_per_process = isnan(io_totals.files_per_process)
                                             ? NAN
                                             : io_totals.opened_files / process_count},
        sum_directions(totals, INTERFACE_STDIO, OFFSET_CALLS));
    return io_totals;
}

static void add_behavior_columns(const Run *run, const double *row, RowOptions options,
                                 iolens_table *table) {
    bool is_requested = options.behavior;
    IoTotals io_totals =
        options.behavior_version == 1 ? get_version_1_io_totals(run, row) : run->io_totals;
    const iolens_column *columns = is_requested ? BEHAVIOR_COLUMNS : AUXILIARY_BEHAVIOR_COLUMNS;
    double values[BEHAVIOR_COLUMN_COUNT];
    compute_behavior(&io_totals, values);
    for (size_t i = 0; i < BEHAVIOR_COLUMN_COUNT; i++)
        table->set_number(table, table->column(table, &columns[i]), values[i]);
    size_t column = table->column(table, is_requested ? &DARSHAN_FILE_SYSTEM_COLUMN
                                                      : &DARSHAN_AUXILIARY_FILE_SYSTEM_COLUMN);
    table->set_text(table, column, run->file_system);
}

/* Without the path and the ids, so that removing their columns removes them from the table. */
static iolens_status add_summary(iolens_host *host, Run run, iolens_table *table) {
    iolens_state summary;
    char *hex;
    run.path = run.job.command = "";
    run.job.id = run.job.user_id = 0;
    run.identity = (LogIdentity){};
    TRY(summary_encode(host, &run, &summary));
    ALLOCATE(host, hex, 2 * summary.length + 1);
    hex_encode(summary.bytes, summary.length, hex);
    table->set_text(table, table->column(table, &DARSHAN_SUMMARY_COLUMN), hex);
    return IOLENS_OK;
}

iolens_status run_add_row(iolens_host *host, const Run *run, RowOptions options,
                          iolens_table *table) {
    const char *ost_list;
    TRY(ost_list_format(host, &run->osts, &ost_list));
    bool has_layouts = !isnan(run->totals.stripe_size) || run->osts.count;
    double row[DARSHAN_COLUMN_COUNT] = {
        [COLUMN_PROCESSES] = (double)run->job.process_count,
        [COLUMN_RUN_TIME] = run->job.run_time,
        [COLUMN_OSTS] = has_layouts ? (double)run->osts.count : NAN,
    };
    set_totals(&run->totals, row);
    darshan_add_job(table, run->path, &run->job);
    for (size_t column = IDENTITY_COLUMN_COUNT; column < COLUMN_OST_LIST; column++)
        table->set_number(table, column, row[column]);
    table->set_text(table, COLUMN_OST_LIST, ost_list);
    if (options.launches) {
        table->set_number(table, table->column(table, &DARSHAN_LOGS_COLUMN),
                          (double)run->log_count);
        table->set_number(table, table->column(table, &DARSHAN_CORE_HOURS_COLUMN), run->core_hours);
    }
    add_behavior_columns(run, row, options, table);
    return options.launches || run->scope == SCOPE_RUN ? IOLENS_OK : add_summary(host, *run, table);
}
