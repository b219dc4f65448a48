/* Tells the reader what a row stands for, and how complete the logs are. */
#include "workload.h"

#include "findings/value_counts.h"

#include <math.h>

iolens_status count_batch_jobs(Scope scope, const uint32_t *rows, size_t row_count, size_t *count) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    size_t column = dataset->find_meaning(dataset, IOLENS_MEANS_JOB);
    *count = 0;
    if (column == IOLENS_NOT_FOUND)
        return IOLENS_OK;
    ValueCounts ids;
    TRY(value_counts_init(scope.host, &ids, row_count));
    for (size_t i = 0; i < row_count; i++) {
        const char *id = dataset->get_text(dataset, rows ? rows[i] : i, column);
        *count += !id || value_counts_get(&ids, id)->count++ == 0;
    }
    value_counts_free(scope.host, &ids);
    return IOLENS_OK;
}

typedef struct {
    size_t merged_row_count, merged_log_count, partial_row_count;
    double core_hours;
} Coverage;

static Coverage count_rows(const iolens_dataset *dataset) {
    size_t logs = dataset->find_meaning(dataset, IOLENS_MEANS_LOG_COUNT);
    size_t partial = dataset->find_meaning(dataset, IOLENS_MEANS_PARTIAL);
    LoadColumns core_hours = find_load_columns(dataset, LOAD_CORE_HOURS);
    Coverage coverage = {};
    for (size_t row = 0; row < dataset->row_count; row++) {
        double log_count = dataset->get_number(dataset, row, logs);
        if (log_count > 1 && log_count <= INT32_MAX) {
            coverage.merged_row_count++;
            coverage.merged_log_count += (size_t)log_count;
        }
        coverage.partial_row_count += dataset->get_number(dataset, row, partial) == 1;
        coverage.core_hours += get_row_load(core_hours, row);
    }
    return coverage;
}

static void add_statement(Scope scope, iolens_finding_kind kind, const char *text) {
    add_finding(scope, (iolens_finding){.kind = kind, .position = 150, .text = text});
}

static void report_batch_jobs(Scope scope, size_t count) {
    const iolens_analysis *analysis = scope.analysis;
    size_t row_count = analysis->dataset->row_count, clustered_count = 0;
    add_value(scope, "batch_jobs", count ? (double)count : NAN);
    if (count == 0 || count == row_count)
        return;
    add_statement(
        scope, IOLENS_FINDING_NOTE,
        FORMAT(scope,
               "Each job here is one run of a program: the %zu runs belong to %zu batch job%s.",
               row_count, count, get_plural_suffix(count)));
    for (size_t i = 0; i < analysis->group_count; i++)
        clustered_count += analysis->groups[i]->row_count;
    if (clustered_count == row_count || analysis->group_count == 0)
        add_fact(scope, 150, "Batch jobs", format_count(count).chars);
}

iolens_status report_coverage(Scope scope) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    size_t batch_job_count;
    TRY(count_batch_jobs(scope, nullptr, dataset->row_count, &batch_job_count));
    report_batch_jobs(scope, batch_job_count);
    Coverage coverage = count_rows(dataset);
    add_value(scope, "merged_logs", (double)coverage.merged_log_count);
    add_value(scope, "merged_jobs", (double)coverage.merged_row_count);
    add_value(scope, "partial", (double)coverage.partial_row_count);
    add_value(scope, "core_hours", coverage.core_hours);
    if (coverage.merged_row_count)
        add_statement(scope, IOLENS_FINDING_NOTE,
                      FORMAT(scope, "%zu per-process logs were merged into %zu run%s.",
                             coverage.merged_log_count, coverage.merged_row_count,
                             get_plural_suffix(coverage.merged_row_count)));
    if (coverage.partial_row_count)
        add_statement(
            scope, IOLENS_FINDING_WARNING,
            FORMAT(scope,
                   "%zu of %zu %s incomplete (column 'partial'): recording stopped early, so "
                   "their files, calls and bytes are lower bounds.",
                   coverage.partial_row_count, dataset->row_count,
                   coverage.merged_row_count ? "runs have logs that are" : "logs are"));
    return IOLENS_OK;
}
