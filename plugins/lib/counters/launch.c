#include "counters/launch.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/try.h"
#include "counters/summary.h"

#include <math.h>
#include <stdio.h>

/* The ranks of one job start together, but their hosts' clocks differ. */
constexpr double MAX_CLOCK_SKEW = 2;
/* Logs that start at the same time overlap, even if their duration is 0. */
constexpr double MIN_DURATION = 1e-6;

enum { IO_TIME = INTERFACE_COUNT, TIME_COUNT };

typedef struct {
    double start, end;        /* Seconds after the start of the first summary. */
    double times[TIME_COUNT]; /* By interface, then IO_TIME. */
} ProcessTimes;

typedef struct {
    Run *launch;
    IdMap file_ids;
    ByteBuffer files, max_process_bytes; /* A FileUsage and a double for each of `file_ids`. */
} LaunchBuilder;

LaunchMember get_launch_member(const Run *run, const char *job_id, const char *user_id,
                               const char *program) {
    const DarshanJob *job = &run->job;
    LaunchMember member = {.start = (double)job->start + job->start_fraction};
    member.end = member.start +
                 (run->scope == SCOPE_KILLED_RANK ? MAX_CLOCK_SKEW : darshan_get_duration(job));
    snprintf(member.key, sizeof member.key, "%jd %s %s %s", (intmax_t)job->process_count, job_id,
             user_id, program);
    return member;
}

static void add_reals(void *sums, const void *values, size_t size) {
    for (size_t i = 0; i < size / sizeof(double); i++)
        ((double *)sums)[i] += ((const double *)values)[i];
}

static iolens_status add_file(iolens_host *host, LaunchBuilder *builder, const FileUsage *usage) {
    size_t file_count = builder->file_ids.count;
    const IdEntry *entry = id_map_find_or_add(host, &builder->file_ids, usage->id);
    if (!entry)
        return IOLENS_NO_MEMORY;
    if (builder->file_ids.count > file_count) {
        TRY(bytes_append(host, &builder->files, &(FileUsage){usage->id}, sizeof(FileUsage)));
        TRY(bytes_append(host, &builder->max_process_bytes, &(double){}, sizeof(double)));
    }
    size_t index = (size_t)(entry - builder->file_ids.entries);
    FileUsage *file = (FileUsage *)builder->files.data + index;
    double *max_bytes = (double *)builder->max_process_bytes.data + index;
    if (usage->bytes > 0 && file->bytes == 0)
        file->process_count = 0;
    file->process_count += usage->bytes > 0 || file->bytes == 0 ? usage->process_count : 0;
    file->interfaces |= usage->interfaces;
    file->bytes += usage->bytes;
    file->stripe_count = max_real(file->stripe_count, usage->stripe_count);
    *max_bytes = max_real(*max_bytes, usage->bytes);
    file->is_shared = is_shared_file(file->bytes, *max_bytes);
    return IOLENS_OK;
}

static iolens_status add_process(iolens_host *host, LaunchBuilder *builder, const Run *process) {
    Run *launch = builder->launch;
    add_reals(&launch->totals, &process->totals, offsetof(CounterTotals, file_count));
    add_reals(&launch->io_totals, &process->io_totals, offsetof(IoTotals, shared_bytes));
    launch->totals.stripe_size = fmax(launch->totals.stripe_size, process->totals.stripe_size);
    launch->job.is_partial |= process->job.is_partial;
    launch->core_hours += process->core_hours;
    if (process->io_totals.bytes > launch->io_totals.busiest_process_bytes || !*launch->file_system)
        launch->file_system = process->file_system;
    launch->io_totals.busiest_process_bytes =
        max_real(launch->io_totals.busiest_process_bytes, process->io_totals.bytes);
    for (size_t i = 0; i < process->osts.count; i++)
        if (!id_map_find_or_add(host, &launch->osts, process->osts.entries[i].id))
            return IOLENS_NO_MEMORY;
    for (size_t i = 0; i < process->file_count; i++)
        TRY(add_file(host, builder, &process->files[i]));
    return IOLENS_OK;
}

static double get_start_offset(const DarshanJob *job, const DarshanJob *origin) {
    return (double)job->start - (double)origin->start + job->start_fraction -
           origin->start_fraction;
}

static void extend_job(DarshanJob *job, const DarshanJob *other) {
    double offset = get_start_offset(other, job);
    job->run_time = fmax(job->run_time, offset + other->run_time) - fmin(offset, 0);
    job->start = offset < 0 ? other->start : job->start;
    job->start_fraction = offset < 0 ? other->start_fraction : job->start_fraction;
}

static ProcessTimes get_process_times(const Run *process, const DarshanJob *origin) {
    ProcessTimes times = {.start = get_start_offset(&process->job, origin)};
    times.end = times.start + fmax(darshan_get_duration(&process->job), MIN_DURATION);
    if (process->scope == SCOPE_KILLED_RANK)
        times = (ProcessTimes){0, 1}; /* All ranks run at once. */
    for (size_t interface = 0; interface < INTERFACE_COUNT; interface++)
        times.times[interface] = process->totals.interfaces[interface][OFFSET_SLOWEST_TIME];
    times.times[IO_TIME] = process->totals.io_time;
    return times;
}

/* Visits the starts and ends in time order. Each process's times become the largest sums over a
 * sequence of processes that ends with it, in which each ends before the next starts. */
static iolens_status sweep_processes(iolens_host *host, ProcessTimes *processes, size_t count,
                                     size_t *max_concurrent, double *max_times) {
    SortItem *events;
    ALLOCATE(host, events, 4 * count);
    /* The sort is stable, so at equal times ends come first. */
    for (size_t i = 0; i < 2 * count; i++)
        events[i] =
            (SortItem){encode_sort_key(i < count ? processes[i].end : processes[i - count].start),
                       (uint32_t)i};
    sort_items(events, 2 * count);
    size_t concurrent = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        bool is_start = events[i].index >= count;
        double *times = processes[events[i].index % count].times;
        concurrent += is_start ? 1 : SIZE_MAX;
        *max_concurrent = max_size(*max_concurrent, concurrent <= count ? concurrent : 0);
        for (size_t j = 0; j < TIME_COUNT; j++) {
            if (is_start)
                times[j] += max_times[j];
            else if (isnan(times[j]) || times[j] > max_times[j])
                max_times[j] = times[j];
        }
    }
    return IOLENS_OK;
}

static iolens_status finalize_launch(iolens_host *host, LaunchBuilder *builder,
                                     ProcessTimes *processes) {
    Run *launch = builder->launch;
    CounterTotals *totals = &launch->totals;
    size_t max_concurrent = 1;
    double max_times[TIME_COUNT] = {};
    TRY(sweep_processes(host, processes, launch->log_count, &max_concurrent, max_times));
    totals->io_time = min_real(launch->job.run_time, max_times[IO_TIME]);
    if (launch->scope == SCOPE_PROCESS)
        launch->job.process_count = (int64_t)max_concurrent;
    else
        launch->core_hours = (double)launch->job.process_count * launch->job.run_time / 3600;
    for (size_t interface = 0; interface < INTERFACE_COUNT; interface++) {
        double *values = totals->interfaces[interface];
        values[OFFSET_SLOWEST_TIME] = max_times[interface];
        values[OFFSET_FILES] = isnan(values[OFFSET_FILES]) ? NAN : 0;
    }
    launch->scope = SCOPE_RUN;
    launch->files = (FileUsage *)builder->files.data;
    launch->file_count = builder->file_ids.count;
    for (size_t i = 0; i < launch->file_count; i++)
        totals_count_file(totals, launch->files[i].interfaces);
    return io_totals_summarize_files(host, launch->files, launch->file_count,
                                     (double)launch->log_count, &launch->io_totals);
}

iolens_status merge_launch(iolens_host *host, const iolens_state *summaries, size_t count,
                           Run *launch) {
    TRY(summary_decode(host, summaries[0], launch));
    if (count == 1)
        return IOLENS_OK;
    DarshanJob origin = launch->job;
    *launch = (Run){launch->path,
                    "",
                    origin,
                    launch->scope,
                    .log_count = count,
                    .totals = {.stripe_size = NAN}};
    LaunchBuilder builder = {launch};
    ProcessTimes *processes;
    ALLOCATE(host, processes, count);
    for (size_t i = 0; i < count; i++) {
        Run process;
        TRY(summary_decode(host, summaries[i], &process));
        processes[i] = get_process_times(&process, &origin);
        extend_job(&launch->job, &process.job);
        TRY(add_process(host, &builder, &process));
        host->release(host, process.files);
        host->release(host, process.osts.entries);
    }
    return finalize_launch(host, &builder, processes);
}
