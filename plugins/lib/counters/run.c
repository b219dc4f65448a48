#include "counters/run.h"

#include "common/distinct.h"
#include "common/minmax.h"
#include "common/try.h"

#include <math.h>
#include <string.h>

typedef struct {
    iolens_host *host;
    const IdMap *file_ids;
    Run *run;
    /* By file: the bytes in the layout component that was chosen; whether its mount is counted. */
    double *component_bytes;
    bool *is_counted;
    IdMap mount_weights;
    double max_mount_weight;
} FileAnnotator;

/* SIZE_MAX if the log has no record of the file. */
static size_t find_file_index(const FileAnnotator *annotator, uint64_t id) {
    const IdEntry *entry = id_map_find(annotator->file_ids, id);
    return entry ? (size_t)(entry - annotator->file_ids->entries) : SIZE_MAX;
}

/* With a progressive layout, a file's stripe count is that of the component with most of it. */
static iolens_status add_stripes(void *context, const DarshanStripes *stripes) {
    FileAnnotator *annotator = context;
    Run *run = annotator->run;
    for (size_t i = 0; i < stripes->ost_count; i++)
        if (stripes->osts[i] >= 0 &&
            !id_map_find_or_add(annotator->host, &run->osts, (uint64_t)stripes->osts[i]))
            return IOLENS_NO_MEMORY;
    if (stripes->stripe_size >= 0)
        run->totals.stripe_size = fmax(run->totals.stripe_size, (double)stripes->stripe_size);
    size_t index = find_file_index(annotator, stripes->file_id);
    if (index == SIZE_MAX)
        return IOLENS_OK;
    FileUsage *file = &run->files[index];
    double end = stripes->extent_end < 0 ? INFINITY : (double)stripes->extent_end;
    double bytes = min_real(end, file->size) - (double)stripes->extent_start;
    if (bytes > annotator->component_bytes[index]) {
        annotator->component_bytes[index] = bytes;
        file->stripe_count = (double)stripes->ost_count;
    }
    return IOLENS_OK;
}

static iolens_status read_layouts(DarshanLog *log, FileAnnotator *annotator) {
    Run *run = annotator->run;
    run->totals.stripe_size = NAN;
    if (log->regions[DARSHAN_LUSTRE].length == 0 || !darshan_can_read(log, DARSHAN_LUSTRE))
        return IOLENS_OK;
    ALLOCATE(log->host, annotator->component_bytes, run->file_count);
    iolens_status status = darshan_visit_stripes(log, add_stripes, annotator);
    if (status != IOLENS_REFUSED)
        return status;
    warn_malformed_section(log, "the LUSTRE module", "numOST, ostList, stripeSize and stripeCount");
    run->osts = (IdMap){};
    run->totals.stripe_size = NAN;
    for (size_t i = 0; i < run->file_count; i++)
        run->files[i].stripe_count = 0;
    return IOLENS_OK;
}

/* By bytes; in a job without any, by files. */
static iolens_status add_to_mount(void *context, const DarshanFile *name_entry) {
    FileAnnotator *annotator = context;
    Run *run = annotator->run;
    size_t index = find_file_index(annotator, name_entry->id);
    if (index == SIZE_MAX || annotator->is_counted[index] || !*name_entry->mount ||
        strcmp(name_entry->mount, "UNKNOWN") == 0)
        return IOLENS_OK;
    annotator->is_counted[index] = true;
    IdEntry *mount = id_map_find_or_add(annotator->host, &annotator->mount_weights,
                                        hash_bytes(name_entry->mount, strlen(name_entry->mount)));
    if (!mount)
        return IOLENS_NO_MEMORY;
    mount->real_value +=
        run->io_totals.bytes > 0 ? run->files[index].bytes : run->files[index].process_count;
    if (mount->real_value > annotator->max_mount_weight) {
        annotator->max_mount_weight = mount->real_value;
        run->file_system = name_entry->mount;
    }
    return IOLENS_OK;
}

static iolens_status find_file_system(DarshanLog *log, FileAnnotator *annotator) {
    ALLOCATE(log->host, annotator->is_counted, annotator->run->file_count);
    iolens_status status = darshan_visit_files(log, add_to_mount, annotator);
    if (status != IOLENS_REFUSED)
        return status;
    warn_malformed_section(log, "the list of file names", "fileSystem");
    annotator->run->file_system = "";
    return IOLENS_OK;
}

/* Before 3.0, Darshan needed MPI. The totals of darshan-parser have no files to merge. */
static LogScope get_log_scope(const DarshanLog *log, const LogCounters *counters) {
    if (log->totals_only || log->job.version_number < DARSHAN_FIRST_3X ||
        counters->has_reduced_records)
        return SCOPE_RUN;
    if (log->job.process_count == 1)
        return SCOPE_PROCESS;
    return log->job.was_killed ? SCOPE_KILLED_RANK : SCOPE_RUN;
}

void run_finalize(Run *run) {
    run->log_count = 1;
    run->core_hours = (double)run->job.process_count * run->job.run_time / 3600;
    if (run->totals.io_time > run->job.run_time)
        run->totals.io_time = run->job.run_time;
}

iolens_status run_read(DarshanLog *log, Run *run) {
    LogCounters counters = {};
    IoStack stack;
    double io_time;
    TRY(read_log_counters(log, &counters));
    TRY(resolve_io_stack(log, &counters, &stack));
    TRY(compute_io_time(log, &counters, &stack, &io_time));
    *run = (Run){log->input->name,
                 "",
                 log->job,
                 get_log_scope(log, &counters),
                 identity_compute(&counters.identity, &log->job, darshan_get_form(log)),
                 .totals = counters.totals,
                 .file_count = counters.layers.ids.count};
    run->totals.io_time = io_time;
    run_finalize(run);
    ALLOCATE(log->host, run->files, run->file_count);
    TRY(compute_io_totals(log, &counters, &stack, run->files, &run->io_totals));
    FileAnnotator annotator = {log->host, &counters.layers.ids, run};
    TRY(read_layouts(log, &annotator));
    TRY(find_file_system(log, &annotator));
    TRY(io_totals_summarize_files(log->host, run->files, run->file_count,
                                  (double)log->job.process_count, &run->io_totals));
    if (log->totals_only)
        run->io_totals.shared_bytes = run->io_totals.busiest_process_bytes =
            run->io_totals.files_per_process = NAN;
    return IOLENS_OK;
}
