/* The job x phase matrix of Pavan et al. 2019, and each job's timeline. */
#include "phases.h"

#include "common/try.h"
#include "darshan/columns.h"
#include "darshan/selection.h"

static const iolens_option OPTIONS[] = {
    {"top", IOLENS_OPTION_INTEGER, "4", "How many of a job's longest phases to keep", .min = 1,
     .max = 1000},
    {"min_share", IOLENS_OPTION_REAL, "0.01",
     "Drop patterns with under this share of the job's bytes; 0 is the paper's rule", .min = 0,
     .max = 1},
    {"posix_below_mpiio", IOLENS_OPTION_FLAG, "false",
     .help = "Count the POSIX calls beneath an MPI-IO file as a second pattern"},
    {"times", IOLENS_OPTION_TEXT, "envelope",
     "First call to last; or true bursts, from DXT traces, heatmaps or the better that a log has",
     .choices = "envelope|bursts|dxt|heatmap"},
    {"burst_gap", IOLENS_OPTION_REAL, "0.01",
     "Traced calls at most this many seconds apart are one burst", .min = 0, .max = 1e9},
    {"timeline", IOLENS_OPTION_FLAG, "true", .help = "Write each job's timeline as an extra table"},
    DARSHAN_SELECTION_OPTIONS,
};

static void add_timeline(iolens_table *table, const DarshanLog *log, const PhaseList *phases) {
    iolens_table *timeline = table->extra(table, "timeline");
    size_t path_column = timeline->column(timeline, &DARSHAN_PHASE_COLUMNS[COLUMN_LOG]);
    size_t job_column = timeline->column(timeline, &DARSHAN_PHASE_COLUMNS[COLUMN_JOB]);
    size_t start_column = timeline->column(timeline, &(iolens_column){"start", .unit = "s"});
    size_t end_column = timeline->column(timeline, &(iolens_column){"end", .unit = "s"});
    size_t phase_column =
        timeline->column(timeline, &(iolens_column){"phase", .type = IOLENS_CELL_TEXT});
    for (const PhaseInterval *interval = phases->timeline;
         interval < phases->timeline + phases->timeline_length; interval++) {
        timeline->add_row(timeline);
        timeline->set_text(timeline, path_column, log->input->name);
        darshan_set_job_id(timeline, job_column, &log->job);
        timeline->set_number(timeline, start_column, interval->start);
        timeline->set_number(timeline, end_column, interval->end);
        timeline->set_text(timeline, phase_column,
                           get_phase_name(phases, &phases->phases[interval->phase_index]));
    }
}

static void add_job(iolens_table *table, const DarshanLog *log, const PhaseList *phases,
                    double total_bytes) {
    darshan_add_job(table, log->input->name, &log->job);
    table->set_number(table, PHASE_COLUMN_RUN_TIME, log->job.run_time);
    table->set_number(table, PHASE_COLUMN_IO_TIME, phases->io_time);
    table->set_number(table, PHASE_COLUMN_BYTES, total_bytes);
    for (const Phase *phase = phases->phases; phase < phases->phases + phases->count; phase++) {
        iolens_column column = darshan_make_phase_column(get_phase_name(phases, phase));
        if (phase->is_top)
            table->set_number(table, table->column(table, &column),
                              100 * (phase->duration / phases->io_time));
    }
}

static iolens_status read_log(iolens_host *host, const iolens_input *input, iolens_table *table) {
    DarshanLog log;
    bool is_selected;
    TRY(darshan_open(&log, host, input));
    TRY(darshan_is_selected(&log, &is_selected));
    if (!is_selected)
        return IOLENS_OK;
    if (log.totals_only)
        return host->fail(
            host, IOLENS_REFUSED,
            "the text of darshan-parser --total has no times of single files, so it gives "
            "no phases; use the log, or the parser's default or --all output");
    AccessList accesses;
    ByteBuffer intervals = {};
    PhaseList phases;
    TRY(read_accesses(&log, &accesses));
    table->identify(table, accesses.identity.hashes, IOLENS_COUNT(accesses.identity.hashes));
    TRY(build_access_intervals(&log, &accesses, &intervals));
    TRY(compute_phases(host, &accesses.patterns, &intervals, (size_t)host->integer(host, "top"),
                       &phases));
    if (phases.count == 0) {
        table->leave_out(
            table, "no I/O phase: no POSIX, MPI-IO or STDIO reads or writes of a file have times");
        return IOLENS_OK;
    }
    add_job(table, &log, &phases, accesses.total_bytes);
    if (host->flag(host, "timeline"))
        add_timeline(table, &log, &phases);
    return IOLENS_OK;
}

static bool has_dynamic_columns(iolens_host *) {
    return true;
}

static const iolens_ingest_vtable VTABLE = {sizeof VTABLE,
                                            read_log,
                                            DARSHAN_PHASE_COLUMNS,
                                            PHASE_COLUMN_COUNT,
                                            .adds_columns = has_dynamic_columns,
                                            .default_target = "ioTime"};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "darshan_phases",
    .version = "2.0",
    .summary = "Each Darshan log's longest I/O phases, as percent of its I/O time",
    /* Stores of version 1.0 have only the fingerprints of IOLENS_IGNORES_COPIES. */
    .flags = IOLENS_NEVER_CRASHES | IOLENS_IGNORES_COPIES,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
    .check = darshan_check_selection,
};
