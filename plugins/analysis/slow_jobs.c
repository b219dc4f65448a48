/* Finds the jobs whose throughput is far below the median of their cluster. */
#include "common/minmax.h"
#include "common/sort.h"
#include "findings/load.h"
#include "findings/scope.h"

constexpr double SLOWDOWN_FACTOR = 10;
enum { MIN_CLUSTER_SIZE = 5, MAX_LISTED_JOBS = 100 };

static const iolens_column COLUMNS[] = {
    {"group", IOLENS_CELL_TEXT}, {"cluster"}, {"row"},        {"job", IOLENS_CELL_TEXT},
    {"log", IOLENS_CELL_TEXT},   {"rate"},    {"median_rate"}};
enum { COLUMN_ROW = 2, COLUMN_JOB, COLUMN_LOG, COLUMN_RATE, COLUMN_MEDIAN_RATE };

typedef struct {
    SortItem *items; /* The rate and the row of each, the slowest first. */
    size_t count;
    double median_rate;
} SlowJobs;

static iolens_status find_slow_jobs(Scope scope, SlowJobs *jobs) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    const iolens_cluster *cluster = scope.cluster;
    size_t rates = dataset->find_meaning(dataset, IOLENS_MEANS_RATE);
    size_t bytes = dataset->find_meaning(dataset, IOLENS_MEANS_BYTES);
    double request_size, median_bytes;
    TRY(compute_median(scope, IOLENS_MEANS_REQUEST_SIZE, &request_size));
    /* Without file data, a rate is that of standard output. */
    if (rates == IOLENS_NOT_FOUND || cluster->row_count < MIN_CLUSTER_SIZE ||
        cluster->is_set_aside || request_size == 0)
        return IOLENS_OK;
    TRY(compute_median(scope, IOLENS_MEANS_RATE, &jobs->median_rate));
    TRY(compute_median(scope, IOLENS_MEANS_BYTES, &median_bytes));
    ALLOCATE(scope.host, jobs->items, 2 * cluster->row_count);
    for (size_t i = 0; i < cluster->row_count; i++) {
        uint32_t row = cluster->rows[i];
        double rate = dataset->get_number(dataset, row, rates);
        /* A job that moves few bytes has a low rate regardless of how it does its I/O. */
        if (rate * SLOWDOWN_FACTOR < jobs->median_rate &&
            !(dataset->get_number(dataset, row, bytes) < median_bytes / 2))
            jobs->items[jobs->count++] = (SortItem){encode_sort_key(rate), row};
    }
    sort_items(jobs->items, jobs->count);
    return IOLENS_OK;
}

static const char *get_meaning_text(Scope scope, size_t row, const char *meaning) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    return dataset->get_text(dataset, row, dataset->find_meaning(dataset, meaning));
}

static iolens_table *get_table(Scope scope) {
    return create_result_table(scope, "slow_jobs", COLUMNS, IOLENS_COUNT(COLUMNS));
}

static void report_slow_jobs(Scope scope, const SlowJobs *jobs) {
    iolens_table *table = get_table(scope);
    for (size_t i = 0; i < min_size(jobs->count, MAX_LISTED_JOBS); i++) {
        size_t row = jobs->items[i].index;
        add_cluster_row(scope, table);
        table->set_number(table, COLUMN_ROW, (double)row);
        table->set_text(table, COLUMN_JOB, get_meaning_text(scope, row, IOLENS_MEANS_JOB));
        table->set_text(table, COLUMN_LOG, get_meaning_text(scope, row, IOLENS_MEANS_PATH));
        table->set_number(table, COLUMN_RATE, decode_sort_key(jobs->items[i].key));
        table->set_number(table, COLUMN_MEDIAN_RATE, jobs->median_rate);
    }
    size_t row = jobs->items[0].index;
    const char *id = get_meaning_text(scope, row, IOLENS_MEANS_JOB);
    const char *path =
        scope.analysis->may_show_paths ? get_meaning_text(scope, row, IOLENS_MEANS_PATH) : nullptr;
    add_fact(scope, 350, "Slow jobs",
             FORMAT(scope, "%s; the slowest is %s%s%s at %s", format_count(jobs->count).chars,
                    id ? id : FORMAT(scope, "row %zu", row), path ? " " : "", path ? path : "",
                    format_rate(scope, decode_sort_key(jobs->items[0].key))));
}

static iolens_status analyse_group(Scope scope) {
    size_t total_count = 0;
    for (size_t i = 0; i < scope.group->cluster_count; i++) {
        Scope cluster_scope = get_cluster_scope(scope, i);
        SlowJobs jobs = {};
        TRY(find_slow_jobs(cluster_scope, &jobs));
        add_value(cluster_scope, "slow_jobs", (double)jobs.count);
        if (jobs.count)
            report_slow_jobs(cluster_scope, &jobs);
        total_count += jobs.count;
        scope.host->release(scope.host, jobs.items);
    }
    if (total_count)
        add_point(scope,
                  FORMAT(scope, "%s job%s ran at under a tenth of the usual speed of %s class.",
                         format_count(total_count).chars, get_plural_suffix(total_count),
                         total_count == 1 ? "its" : "their"));
    return IOLENS_OK;
}

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    Scope scope = {host, analysis};
    const iolens_dataset *dataset = analysis->dataset;
    if (analysis->group_count &&
        dataset->find_meaning(dataset, IOLENS_MEANS_RATE) != IOLENS_NOT_FOUND)
        get_table(scope); /* The file exists even if no job is slow. */
    return visit_groups(scope, analyse_group);
}

static const char *const MEANINGS[] = {ANY_JOB_MEANING, nullptr};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE, analyse, MEANINGS,
                                              .default_order = 50};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "slow_jobs",
    .version = "1.0",
    .summary = "Jobs below a tenth of their class's median throughput, in slow_jobs.csv",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
