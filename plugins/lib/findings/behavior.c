#include "findings/behavior.h"

#include "common/sort.h"

#include <math.h>
#include <string.h>

/* The volume of one open or stat, so that jobs without reads and writes also have a load. */
constexpr double BYTES_PER_METADATA_CALL = 4 * KIB;
/* With these weights, jobs with over 75% of the volume are a majority whatever their I/O time. */
constexpr double VOLUME_WEIGHT = 2;
constexpr double TIME_WEIGHT = 1;
/* Small enough for sums over 2^32 rows to fit in 64 bits. */
constexpr double FIXED_POINT_SCALE = 0x1p31;

static const struct {
    const char *meaning;
    size_t offset;
} FIELDS[] = {
    {IOLENS_MEANS_REQUEST_SIZE, offsetof(Behavior, request_size)},
    {IOLENS_MEANS_FILES_A_PROCESS, offsetof(Behavior, files_per_process)},
    {IOLENS_MEANS_READ_SHARE, offsetof(Behavior, read_share)},
    {IOLENS_MEANS_STREAM_SHARE, offsetof(Behavior, stream_share)},
    {IOLENS_MEANS_MPIIO_SHARE, offsetof(Behavior, mpiio_share)},
    {IOLENS_MEANS_SEQUENTIAL_SHARE, offsetof(Behavior, sequential_share)},
    {IOLENS_MEANS_CONSECUTIVE_SHARE, offsetof(Behavior, consecutive_share)},
    {IOLENS_MEANS_METADATA_SHARE, offsetof(Behavior, metadata_share)},
    {IOLENS_MEANS_SHARED_SHARE, offsetof(Behavior, shared_share)},
    {IOLENS_MEANS_COLLECTIVE_SHARE, offsetof(Behavior, collective_share)},
    {IOLENS_MEANS_DAOS_SHARE, offsetof(Behavior, daos_share)},
    {IOLENS_MEANS_BUSIEST_SHARE, offsetof(Behavior, busiest_share)},
    {IOLENS_MEANS_BYTES, offsetof(Behavior, bytes)},
    {IOLENS_MEANS_PROCESSES, offsetof(Behavior, process_count)},
    {IOLENS_MEANS_STRIPE_COUNT, offsetof(Behavior, stripe_count)},
};

typedef struct {
    const iolens_dataset *dataset;
    size_t fields[IOLENS_COUNT(FIELDS)], metadata_calls, io_time;
} BehaviorColumns;

static BehaviorColumns find_behavior_columns(const iolens_dataset *dataset) {
    BehaviorColumns columns = {
        dataset, .metadata_calls = dataset->find_meaning(dataset, IOLENS_MEANS_METADATA_CALLS),
        .io_time = dataset->find_meaning(dataset, IOLENS_MEANS_IO_TIME)};
    for (size_t i = 0; i < IOLENS_COUNT(FIELDS); i++) {
        columns.fields[i] = dataset->find_meaning(dataset, FIELDS[i].meaning);
        /* The OST count is a union over all files, so it serves only without a stripe count. */
        if (columns.fields[i] == IOLENS_NOT_FOUND &&
            FIELDS[i].offset == offsetof(Behavior, stripe_count))
            columns.fields[i] = dataset->find_meaning(dataset, IOLENS_MEANS_OST_COUNT);
    }
    return columns;
}

static double read_number(const iolens_dataset *dataset, size_t row, size_t column) {
    return column == IOLENS_NOT_FOUND ? NAN : dataset->get_number(dataset, row, column);
}

static Behavior read_behavior(const BehaviorColumns *columns, size_t row) {
    Behavior behavior = {};
    for (size_t i = 0; i < IOLENS_COUNT(FIELDS); i++) {
        double value = read_number(columns->dataset, row, columns->fields[i]);
        memcpy((char *)&behavior + FIELDS[i].offset, &value, sizeof value);
    }
    return behavior;
}

/* 0 for a value that is missing, negative or infinite. */
static double clamp_load(double load) {
    return load > 0 && isfinite(load) ? load : 0;
}

/* Adds each job's share of the sum of `loads`, times `factor`, to its weight. */
static void add_load_shares(WeightedJobs jobs, const double *loads, double factor) {
    double max_load = 0;
    for (size_t i = 0; i < jobs.count; i++)
        max_load = fmax(max_load, loads[i]);
    if (max_load == 0)
        return;
    uint64_t total = 0;
    for (size_t i = 0; i < jobs.count; i++)
        total += (uint64_t)(loads[i] / max_load * FIXED_POINT_SCALE);
    double scale = factor * FIXED_POINT_SCALE * FIXED_POINT_SCALE / (double)total;
    for (size_t i = 0; i < jobs.count; i++)
        jobs.items[i].weight += (uint64_t)(loads[i] / max_load * scale);
}

iolens_status weigh_jobs(Scope scope, TraitSet (*classify_job)(const Behavior *behavior),
                         WeightedJobs *jobs) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    const iolens_cluster *cluster = scope.cluster;
    BehaviorColumns columns = find_behavior_columns(dataset);
    bool is_excluded = cluster->label == IOLENS_NOISE || cluster->is_set_aside;
    double *volumes, *times;
    *jobs = (WeightedJobs){};
    ALLOCATE(scope.host, jobs->items, cluster->row_count);
    ALLOCATE(scope.host, volumes, cluster->row_count);
    ALLOCATE(scope.host, times, cluster->row_count);
    for (size_t i = 0; i < cluster->row_count && !is_excluded; i++) {
        uint32_t row = cluster->rows[i];
        Behavior behavior = read_behavior(&columns, row);
        if (isnan(behavior.request_size))
            continue;
        double call_count = clamp_load(read_number(dataset, row, columns.metadata_calls));
        volumes[jobs->count] =
            clamp_load(clamp_load(behavior.bytes) + BYTES_PER_METADATA_CALL * call_count);
        times[jobs->count] = clamp_load(read_number(dataset, row, columns.io_time));
        /* The initial weight of 1 makes all jobs equal if the dataset has no load. */
        jobs->items[jobs->count++] = (WeightedJob){row, classify_job(&behavior), 1};
    }
    add_load_shares(*jobs, volumes, VOLUME_WEIGHT);
    add_load_shares(*jobs, times, TIME_WEIGHT);
    scope.host->release(scope.host, times);
    scope.host->release(scope.host, volumes);
    return IOLENS_OK;
}

double sum_job_weights(WeightedJobs jobs, TraitSet traits) {
    uint64_t sum = 0;
    for (size_t i = 0; i < jobs.count; i++)
        sum += (jobs.items[i].traits & traits) == traits ? jobs.items[i].weight : 0;
    return (double)sum;
}

/* Lexicographic order of the fields, with missing values last. */
static bool is_behavior_less(const Behavior *left, const Behavior *right) {
    for (size_t i = 0; i < IOLENS_COUNT(FIELDS); i++) {
        double left_value, right_value;
        memcpy(&left_value, (const char *)left + FIELDS[i].offset, sizeof left_value);
        memcpy(&right_value, (const char *)right + FIELDS[i].offset, sizeof right_value);
        if (left_value != right_value && !(isnan(left_value) && isnan(right_value)))
            return left_value < right_value || isnan(right_value);
    }
    return false;
}

iolens_status find_median_job(Scope scope, WeightedJobs jobs, TraitSet traits, const char *meaning,
                              Behavior *behavior) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    size_t column = dataset->find_meaning(dataset, meaning), count = 0, median = 0;
    SortItem *items;
    ALLOCATE(scope.host, items, 2 * jobs.count);
    for (size_t i = 0; i < jobs.count; i++) {
        if ((jobs.items[i].traits & traits) != traits)
            continue;
        double value = read_number(dataset, jobs.items[i].row, column);
        items[count++] = (SortItem){isnan(value) ? 0 : encode_sort_key(value), (uint32_t)i};
    }
    sort_items(items, count);
    for (double remaining = sum_job_weights(jobs, traits) / 2; median + 1 < count; median++) {
        remaining -= (double)jobs.items[items[median].index].weight;
        if (remaining <= 0)
            break;
    }
    /* Ties are broken by the jobs' values, not by the row order. */
    BehaviorColumns columns = find_behavior_columns(dataset);
    *behavior = read_behavior(&columns, jobs.items[items[median].index].row);
    for (size_t i = 0; i < count; i++) {
        if (items[i].key != items[median].key)
            continue;
        Behavior candidate = read_behavior(&columns, jobs.items[items[i].index].row);
        if (is_behavior_less(&candidate, behavior))
            *behavior = candidate;
    }
    scope.host->release(scope.host, items);
    return IOLENS_OK;
}
