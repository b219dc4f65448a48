/* Describes clusters as classes of jobs: their load, and who runs them. */
#include "workload.h"

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    Scope scope = {host, analysis};
    TRY(report_coverage(scope));
    if (analysis->group_count == 0)
        return IOLENS_OK;
    TRY(report_loads(scope));
    return report_owners(scope);
}

static const char *const MEANINGS[] = {ANY_JOB_MEANING, nullptr};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE,
                                              analyse,
                                              MEANINGS,
                                              .default_order = 30,
                                              .row_noun = "job",
                                              .row_plural = "jobs",
                                              .subject = "I/O workload"};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "workload",
    .version = "1.0",
    .summary = "Each class's share of the load, and its programs, users and file systems",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
