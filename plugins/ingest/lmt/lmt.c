/* The server features of Bang et al. 2020: the load on a Lustre file system while each job ran. */
#include "servers.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/statistics.h"
#include "common/try.h"
#include "darshan/ost_list.h"

#include <math.h>
#include <string.h>

static const iolens_option OPTIONS[] = {
    {"timezone", IOLENS_OPTION_TEXT, "",
     .help =
         "Of the samples' times, as America/Los_Angeles, UTC or +02:00. Needed unless they say it"},
};

enum {
    MEAN,
    PERCENTILE_95,
    MAX_MEAN_RATE,
    COUNT_ABOVE_1_GIB,
    COUNT_ABOVE_4_GIB,
    COLUMNS_PER_DIRECTION,
    COLUMNS_PER_OST_SET = 2 * COLUMNS_PER_DIRECTION
};
enum {
    CPU,
    OPERATIONS = CPU + 2,
    MIN_OPERATIONS = OPERATIONS + 2,
    ALL_OSTS,
    JOB_OSTS = ALL_OSTS + COLUMNS_PER_OST_SET,
    COLUMN_COUNT = JOB_OSTS + COLUMNS_PER_OST_SET
};
enum { JOBS_PER_TASK = 64 };

/* clang-format off */
#define FEATURE(name, unit_name, text) {name, .unit = (unit_name), .help = (text)}
#define OST_FEATURES(direction, suffix, osts) \
    FEATURE("oss" direction "Mean" suffix, "GiB/s", direction " rate of " osts " together: mean over time"), \
    FEATURE("oss" direction "95" suffix, "GiB/s", "Its 95th percentile"), \
    FEATURE("oss" direction "Largest" suffix, "GiB/s", "The highest of their mean rates"), \
    FEATURE("oss" direction "Higher1g" suffix, "OSTs", "How many average above 1 GiB/s"), \
    FEATURE("oss" direction "Higher4g" suffix, "OSTs", "How many average above 4 GiB/s")

static const iolens_column COLUMNS[COLUMN_COUNT] = {
    FEATURE("mdsCPUMean", "%", "CPU summed over metadata server hosts: mean over time"),
    FEATURE("mdsCPU95", "%", "Its 95th percentile"),
    FEATURE("mdsOPSMean", "1/s", "Metadata operations of all types: mean over time"),
    FEATURE("mdsOPS95", "1/s", "Their 95th percentile"),
    FEATURE("mdsOPSMin", "1/s", "Their minimum"),
    OST_FEATURES("Read", "", "all OSTs"), OST_FEATURES("Write", "", "all OSTs"),
    OST_FEATURES("Read", "Used", "the job's OSTs"), OST_FEATURES("Write", "Used", "the job's OSTs"),
};
/* clang-format on */

typedef struct {
    ServerMetrics servers;
    size_t count;
    const double *start_times, *run_times;
    const char *const *osts; /* May be NULL. */
    double *rows;
} JobFeatureContext;

/* A range of timeline indexes. */
typedef struct {
    size_t first, count;
} TimelineRange;

/* Excludes a rate at the job's start time, which covers the preceding interval, but includes a CPU
 * sample at that time. */
static TimelineRange get_job_window(const JobFeatureContext *jobs, size_t job, Quantity quantity) {
    const SeriesSet *series_set = &jobs->servers.by_quantity[quantity];
    double start = jobs->start_times[job], end = start + jobs->run_times[job];
    if (!(start <= end))
        return (TimelineRange){};
    size_t first = count_samples_before(series_set->timeline, series_set->timeline_length,
                                        quantity == MDS_CPU ? start : nextafter(start, INFINITY));
    return (TimelineRange){first,
                           count_samples_before(series_set->timeline, series_set->timeline_length,
                                                nextafter(end, INFINITY)) -
                               first};
}

/* Writes the mean and 95th percentile of values[value_index] to `cells`, and the minimum to
 * `minimum` unless that is NULL. */
static iolens_status compute_sample_stats(iolens_host *host, const Sample *samples, size_t count,
                                          size_t value_index, double *cells, double *minimum) {
    const size_t STRIDE = sizeof(Sample) / sizeof(double);
    if (count == 0)
        return IOLENS_OK;
    SortItem *sorted;
    ALLOCATE(host, sorted, 2 * count);
    const double *values = (const double *)samples + 1 + value_index;
    sort_values(values, STRIDE, count, sorted);
    double position = 0.95 * (double)(count - 1),
           below = decode_sort_key(sorted[(size_t)position].key);
    double above = decode_sort_key(sorted[min_size((size_t)position + 1, count - 1)].key);
    cells[MEAN] = compute_summary_stats(values, STRIDE, count).mean;
    cells[PERCENTILE_95] = below + (position - floor(position)) * (above - below);
    if (minimum)
        *minimum = decode_sort_key(sorted[0].key);
    host->release(host, sorted);
    return IOLENS_OK;
}

/* A series lacks `timeline_length` - `count` timeline entries, which bounds the binary search. */
static size_t find_sample_index(const Sample *samples, size_t count, size_t timeline_length,
                                size_t timeline_index) {
    size_t low = timeline_index - min_size(timeline_index, timeline_length - count);
    return low + count_samples_before(samples + low, min_size(timeline_index, count) - low,
                                      (double)timeline_index);
}

static double get_prefix_sum(const Sample *samples, size_t index, size_t value_index) {
    return index ? samples[index - 1].values[value_index] : 0;
}

/* `totals` may be NULL. Its `time` fields count the OSTs that have a rate. */
static void add_ost(const TimeSeries *series, size_t timeline_length, TimelineRange window,
                    double *cells, Sample *totals) {
    size_t count;
    const Sample *samples = get_samples(series, &count);
    size_t first = count ? find_sample_index(samples, count, timeline_length, window.first) : 0;
    size_t end =
        count ? find_sample_index(samples, count, timeline_length, window.first + window.count) : 0;
    for (size_t value_index = 0; first < end && value_index < 2;
         value_index++, cells += COLUMNS_PER_DIRECTION) {
        double mean = (get_prefix_sum(samples, end, value_index) -
                       get_prefix_sum(samples, first, value_index)) /
                      (double)(end - first);
        cells[MAX_MEAN_RATE] = fmax(cells[MAX_MEAN_RATE], mean);
        cells[COUNT_ABOVE_1_GIB] = fmax(cells[COUNT_ABOVE_1_GIB], 0) + (mean > 1);
        cells[COUNT_ABOVE_4_GIB] = fmax(cells[COUNT_ABOVE_4_GIB], 0) + (mean > 4);
        for (size_t i = first; totals && i < end; i++) {
            Sample *total = &totals[(size_t)samples[i].time - window.first];
            total->time++;
            total->values[value_index] +=
                samples[i].values[value_index] - get_prefix_sum(samples, i, value_index);
        }
    }
}

static iolens_status compute_ost_features(iolens_host *host, const JobFeatureContext *jobs,
                                          size_t job, double *row) {
    const SeriesSet *osts = &jobs->servers.by_quantity[OST_BYTES];
    TimelineRange window = get_job_window(jobs, job, OST_BYTES);
    Sample *job_totals;
    ALLOCATE(host, job_totals, window.count);
    for (size_t i = 0; window.count && i < osts->keys.count; i++) {
        const TimeSeries *series = &get_series_array(osts)[i];
        add_ost(series, osts->timeline_length, window, row + ALL_OSTS, nullptr);
        if (jobs->osts && jobs->osts[job] && ost_list_contains(jobs->osts[job], series->ost_index))
            add_ost(series, osts->timeline_length, window, row + JOB_OSTS, job_totals);
    }
    size_t measured_count = 0;
    for (size_t i = 0; i < window.count; i++)
        if (job_totals[i].time > 0)
            job_totals[measured_count++] = job_totals[i];
    for (size_t value_index = 0; value_index < 2; value_index++) {
        TRY(compute_sample_stats(host, osts->timeline + window.first, window.count, value_index,
                                 row + ALL_OSTS + value_index * COLUMNS_PER_DIRECTION, nullptr));
        TRY(compute_sample_stats(host, job_totals, measured_count, value_index,
                                 row + JOB_OSTS + value_index * COLUMNS_PER_DIRECTION, nullptr));
    }
    host->release(host, job_totals);
    return IOLENS_OK;
}

static iolens_status compute_features_task(iolens_host *host, void *context, size_t task) {
    const JobFeatureContext *jobs = context;
    const SeriesSet *by_quantity = jobs->servers.by_quantity;
    for (size_t job = task * JOBS_PER_TASK; job < min_size(jobs->count, (task + 1) * JOBS_PER_TASK);
         job++) {
        double *row = jobs->rows + job * COLUMN_COUNT;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            row[i] = NAN;
        TimelineRange cpu = get_job_window(jobs, job, MDS_CPU),
                      operations = get_job_window(jobs, job, MDS_OPERATIONS);
        TRY(compute_sample_stats(host, by_quantity[MDS_CPU].timeline + cpu.first, cpu.count, 0,
                                 row + CPU, nullptr));
        TRY(compute_sample_stats(host, by_quantity[MDS_OPERATIONS].timeline + operations.first,
                                 operations.count, 0, row + OPERATIONS, row + MIN_OPERATIONS));
        TRY(compute_ost_features(host, jobs, job, row));
    }
    return IOLENS_OK;
}

static iolens_status load_server_metrics(JobFeatureContext *jobs, const iolens_input *const *inputs,
                                         size_t count) {
    ServerMetrics *servers = &jobs->servers;
    iolens_host *host = servers->host;
    for (size_t job = 0; job < jobs->count; job++) {
        servers->min_time = fmin(servers->min_time, jobs->start_times[job]);
        servers->max_time = fmax(servers->max_time, jobs->start_times[job] + jobs->run_times[job]);
    }
    TRY(time_zone_open(host, host->text(host, "timezone"), &servers->zone));
    iolens_status status = servers_read(servers, inputs, count);
    time_zone_close(&servers->zone);
    TRY(status);
    const SeriesSet *osts = &servers->by_quantity[OST_BYTES];
    if (osts->keys.count && get_series_array(osts)->ost_index < 0)
        host->note(host,
                   "the OSTs have no names, so the jobs' own are unknown; add the table OST_INFO");
    return servers_finalize(servers);
}

static iolens_status describe_jobs(iolens_host *host, const iolens_input *const *inputs,
                                   size_t count, const iolens_jobs *job_table,
                                   iolens_table *table) {
    JobFeatureContext jobs = {{host, .min_time = INFINITY, .max_time = -INFINITY},
                              job_table->rows,
                              job_table->numbers(job_table, IOLENS_MEANS_START_TIME),
                              job_table->numbers(job_table, IOLENS_MEANS_RUN_TIME),
                              .osts = job_table->texts(job_table, IOLENS_MEANS_OSTS)};
    if (!jobs.start_times || !jobs.run_times)
        return host->fail(host, IOLENS_REFUSED, "the jobs need the columns startTime and runTime");
    TRY(load_server_metrics(&jobs, inputs, count));
    ALLOCATE(host, jobs.rows, jobs.count * COLUMN_COUNT);
    TRY(host->parallel_for(host, ceil_div(jobs.count, JOBS_PER_TASK), compute_features_task,
                           &jobs));
    for (size_t job = 0; job < jobs.count; job++) {
        table->add_row(table);
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            table->set_number(table, i, jobs.rows[job * COLUMN_COUNT + i]);
    }
    return IOLENS_OK;
}

static int recognize_lmt(const unsigned char *head, size_t length) {
    static const char *const SIGNATURES[] = {SQLITE_MAGIC, "TS_ID",  "OST_NAME",
                                             "MDS_NAME",   "OST_ID", "MDS_ID"};
    const unsigned char *line_end = memchr(head, '\n', length);
    size_t header_length = line_end ? (size_t)(line_end - head) : length;
    /* A table of jobs may have such columns too. */
    for (size_t i = 0; i < IOLENS_COUNT(SIGNATURES) && !memmem(head, header_length, "LUSTRE_", 7);
         i++)
        if (memmem(head, header_length, SIGNATURES[i], strlen(SIGNATURES[i])))
            return 50;
    return 0;
}

static iolens_status check_timezone_option(iolens_host *host) {
    const char *zone = host->text(host, "timezone");
    return !zone || time_zone_exists(zone)
               ? IOLENS_OK
               : host->fail(
                     host, IOLENS_REFUSED,
                     "unknown time zone '%s'; write it as America/Los_Angeles, UTC or +02:00",
                     zone);
}

static const iolens_ingest_vtable VTABLE = {
    sizeof VTABLE, nullptr, COLUMNS, COLUMN_COUNT, recognize_lmt, .describe = describe_jobs};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "lmt",
    .version = "1.1",
    .summary = "For `join`: Lustre server load during each job, from LMT data",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES | IOLENS_PREFERS_JOIN,
    .vtable = &VTABLE,
    .check = check_timezone_option,
};
