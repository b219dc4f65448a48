/* One row of counter features for each Darshan log or launch, after Bang et al. 2020. */
#include "raw.h"

#include "common/try.h"
#include "counters/launch.h"
#include "counters/summary.h"

#include <stdio.h>

static const iolens_option OPTIONS[] = {
    {"behaviour", IOLENS_OPTION_FLAG, "false", .help = "Add request size, shares and file system"},
    {"launches", IOLENS_OPTION_FLAG, "false", .help = "Merge the per-process logs of one launch"},
    {"raw", IOLENS_OPTION_FLAG, "false", .help = "Add every counter under darshan-parser's name"},
    {BEHAVIOR_VERSION_OPTION},
    DARSHAN_SELECTION_OPTIONS,
};

static RowOptions get_row_options(iolens_host *host) {
    return (RowOptions){host->flag(host, "behaviour"), host->flag(host, "launches"),
                        host->integer(host, "behaviour_version")};
}

/* The host calls `merge` with the summaries of each launch. */
static iolens_status defer_run(iolens_host *host, const Run *run, iolens_table *table) {
    char job_id[24], user_id[24], program[DARSHAN_PROGRAM_SIZE];
    snprintf(job_id, sizeof job_id, "%jd", (intmax_t)run->job.id);
    snprintf(user_id, sizeof user_id, "%jd", (intmax_t)run->job.user_id);
    darshan_get_program_name(&run->job, program);
    LaunchMember member = get_launch_member(run, job_id, user_id, program);
    iolens_state summary;
    TRY(summary_encode(host, run, &summary));
    table->defer(table, member.key, member.start, member.end, summary);
    return IOLENS_OK;
}

static iolens_status add_run(iolens_host *host, const Run *run, iolens_table *table) {
    RowOptions options = get_row_options(host);
    table->identify(table, run->identity.hashes, IOLENS_COUNT(run->identity.hashes));
    return options.launches && run->scope != SCOPE_RUN ? defer_run(host, run, table)
                                                       : run_add_row(host, run, options, table);
}

static iolens_status read_log(iolens_host *host, const iolens_input *input, iolens_table *table) {
    DarshanLog log;
    Run run;
    bool is_selected;
    TRY(darshan_open(&log, host, input));
    TRY(darshan_is_selected(&log, &is_selected));
    if (!is_selected)
        return IOLENS_OK;
    TRY(run_read(&log, &run));
    TRY(add_run(host, &run, table));
    return host->flag(host, "raw") ? add_raw_counters(&log, table) : IOLENS_OK;
}

static iolens_status summarize_log(iolens_host *host, const iolens_input *input,
                                   iolens_state *summary) {
    DarshanLog log;
    Run run;
    TRY(darshan_open(&log, host, input));
    TRY(run_read(&log, &run));
    return summary_encode(host, &run, summary);
}

static bool can_restore(iolens_host *host) {
    return !host->flag(host, "raw") && !*host->text_list(host, "file_systems");
}

static iolens_status restore_run(iolens_host *host, iolens_state summary, iolens_table *table) {
    Run run;
    TRY(summary_decode(host, summary, &run));
    return darshan_job_is_selected(host, run.path, &run.job) ? add_run(host, &run, table)
                                                             : IOLENS_OK;
}

static iolens_status add_launch(iolens_host *host, const iolens_state *summaries, size_t count,
                                iolens_table *table) {
    Run launch;
    TRY(merge_launch(host, summaries, count, &launch));
    return run_add_row(host, &launch, get_row_options(host), table);
}

static bool adds_columns(iolens_host *host) {
    return host->flag(host, "raw") || host->flag(host, "behaviour") || host->flag(host, "launches");
}

static iolens_status check_options(iolens_host *host) {
    if (host->flag(host, "raw") && host->flag(host, "launches"))
        return host->fail(host, IOLENS_REFUSED,
                          "raw=true cannot be combined with launches=true: raw counters describe "
                          "one log; set 'launches' to false");
    return darshan_check_selection(host);
}

static const iolens_ingest_vtable VTABLE = {
    sizeof VTABLE,
    .read = read_log,
    .columns = DARSHAN_COLUMNS,
    .column_count = DARSHAN_COLUMN_COUNT,
    .recognise = darshan_detect_format,
    .adds_columns = adds_columns,
    .merge = add_launch,
    .summarise = summarize_log,
    .can_restore = can_restore,
    .restore = restore_run,
};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "darshan_counters",
    .version = "2.0",
    .summary = "Counter features of each Darshan log",
    .flags = IOLENS_NEVER_CRASHES,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
    .check = check_options,
};
