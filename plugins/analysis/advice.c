/* Tuning advice for each cluster, from the behaviour of the jobs that carry its load. */
#include "findings/behavior.h"

#include <math.h>

constexpr double GIB = 1024 * MIB;
constexpr double MANY_CALLS = 1000;
/* A rule applies to a cluster if it matches jobs with this share of the load. */
constexpr double MIN_LOAD_SHARE = 1.0 / 3;
/* Below this share, the evidence states the share. */
constexpr double MIN_UNQUALIFIED_SHARE = 0.9;

static bool has_many_calls(const Behavior *behavior) {
    return behavior->request_size > 0 && behavior->bytes / behavior->request_size >= MANY_CALLS;
}

static bool has_small_requests(const Behavior *behavior) {
    return behavior->request_size < MAX_SMALL_REQUEST && has_many_calls(behavior);
}

static const char *describe_request_size(Scope scope, const Behavior *behavior) {
    return FORMAT(scope, "a job moves %s in requests of %s", format_bytes(behavior->bytes).chars,
                  format_bytes(behavior->request_size).chars);
}

static bool has_random_access(const Behavior *behavior) {
    return behavior->sequential_share < MIN_SEQUENTIAL_SHARE && has_many_calls(behavior) &&
           behavior->request_size < MIB;
}

static const char *describe_access_order(Scope scope, const Behavior *behavior) {
    return FORMAT(scope, "only %.0f%% of calls go forward in the file",
                  100 * behavior->sequential_share);
}

static bool is_metadata_bound(const Behavior *behavior) {
    return behavior->metadata_share >= 0.6;
}

static const char *describe_metadata(Scope scope, const Behavior *behavior) {
    return FORMAT(scope, "%.0f%% of all calls are opens and stats", 100 * behavior->metadata_share);
}

static bool has_independent_shared_writes(const Behavior *behavior) {
    /* The shared bytes may be those that are read, as when all ranks load one input file. */
    double min_shared_write_share = behavior->shared_share - behavior->read_share;
    return behavior->shared_share >= MAJORITY && behavior->process_count > 1 &&
           min_shared_write_share > 0.2 && behavior->collective_share < MAJORITY &&
           behavior->request_size < MIB;
}

static const char *describe_shared_writes(Scope scope, const Behavior *behavior) {
    return FORMAT(scope,
                  "%.0f%% of bytes go to shared files from %.0f processes, in requests of %s; "
                  "%.0f%% of MPI-IO calls are collective",
                  100 * behavior->shared_share, behavior->process_count,
                  format_bytes(behavior->request_size).chars, 100 * behavior->collective_share);
}

static bool has_few_stripes(const Behavior *behavior) {
    /* Without `shared_share`, many files per process indicate that the files are not shared. */
    bool has_shared_files = isnan(behavior->shared_share)
                                ? !(behavior->files_per_process >= MANY_FILES)
                                : behavior->shared_share >= MAJORITY;
    return behavior->stripe_count > 0 && behavior->stripe_count <= 2 && behavior->bytes >= GIB &&
           behavior->process_count > behavior->stripe_count && has_shared_files;
}

static const char *describe_striping(Scope scope, const Behavior *behavior) {
    return FORMAT(scope, "%.0f processes move %s through files that are striped over %.0f OST%s",
                  behavior->process_count, format_bytes(behavior->bytes).chars,
                  behavior->stripe_count, behavior->stripe_count == 1 ? "" : "s");
}

static double count_files(const Behavior *behavior) {
    return behavior->files_per_process *
           (behavior->shared_share >= MAJORITY ? 1 : fmax(behavior->process_count, 1));
}

static bool has_too_many_files(const Behavior *behavior) {
    double file_count = count_files(behavior);
    return behavior->files_per_process >= MANY_FILES &&
           (behavior->bytes / file_count < MIB || file_count >= 10000);
}

static const char *describe_file_count(Scope scope, const Behavior *behavior) {
    double file_size = behavior->request_size > 0 ? behavior->bytes / count_files(behavior) : 0;
    return FORMAT(scope, "each process uses %.0f files, with about %s in each",
                  behavior->files_per_process, format_bytes(file_size).chars);
}

static const struct {
    const char *topic;
    bool (*matches_job)(const Behavior *behavior);
    const char *(*format_evidence)(Scope scope, const Behavior *behavior);
    const char *action, *stream_action; /* The second, if any, is for jobs that use STDIO. */
} RULES[] = {
    {"request size", has_small_requests, describe_request_size,
     "Gather requests into 1 MiB or more.",
     "Give the streams a larger buffer (setvbuf), or write binary blocks of 1 MiB or more."},
    {"access order", has_random_access, describe_access_order,
     "Sort the accesses by offset, or move the data to flash storage."},
    {"metadata", is_metadata_bound, describe_metadata,
     "Keep files open, and avoid repeated stats."},
    {"collective I/O", has_independent_shared_writes, describe_shared_writes,
     "Use collective MPI-IO, so that small writes to a shared file are gathered into large ones."},
    {"striping", has_few_stripes, describe_striping,
     "Stripe the large shared files over more OSTs (lfs setstripe -c)."},
    {"file count", has_too_many_files, describe_file_count,
     "Pack the data into fewer, larger files, or keep it on node-local storage."},
};

/* Bit i is set if RULES[i] matches the job. */
static TraitSet match_rules(const Behavior *behavior) {
    TraitSet matches = 0;
    for (size_t i = 0; i < IOLENS_COUNT(RULES); i++)
        matches |= (TraitSet)RULES[i].matches_job(behavior) << i;
    return matches;
}

/* Sets `has_advice` if any rule applies. */
static iolens_status apply_rules(Scope scope, bool *has_advice) {
    WeightedJobs jobs;
    TRY(weigh_jobs(scope, match_rules, &jobs));
    double total = sum_job_weights(jobs, 0);
    for (size_t i = 0; i < IOLENS_COUNT(RULES) && jobs.count; i++) {
        double share = sum_job_weights(jobs, (TraitSet)1 << i) / total;
        if (share < MIN_LOAD_SHARE)
            continue;
        Behavior median;
        TRY(find_median_job(scope, jobs, (TraitSet)1 << i, IOLENS_MEANS_BYTES, &median));
        const char *evidence = RULES[i].format_evidence(scope, &median);
        if (share < MIN_UNQUALIFIED_SHARE)
            evidence =
                FORMAT(scope, "in jobs with %.0f%% of the class's load, %s", 100 * share, evidence);
        bool is_stream = RULES[i].stream_action && median.stream_share >= MAJORITY;
        add_finding(scope,
                    (iolens_finding){.kind = IOLENS_FINDING_ADVICE,
                                     .name = RULES[i].topic,
                                     .text = is_stream ? RULES[i].stream_action : RULES[i].action,
                                     .evidence = evidence});
        *has_advice = true;
    }
    scope.host->release(scope.host, jobs.items);
    return IOLENS_OK;
}

static iolens_status advise_group(Scope scope) {
    size_t advised_job_count = 0;
    for (size_t i = 0; i < scope.group->cluster_count; i++) {
        bool has_advice = false;
        TRY(apply_rules(get_cluster_scope(scope, i), &has_advice));
        advised_job_count += has_advice ? scope.group->clusters[i]->row_count : 0;
    }
    double share = (double)advised_job_count / (double)scope.group->row_count;
    if (advised_job_count)
        add_point(scope, FORMAT(scope, "The classes with tuning advice hold %s of the jobs.",
                                format_share(share).chars));
    return IOLENS_OK;
}

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    if (analysis->group_count) /* The file exists even if no rule applies. */
        analysis->get_result_table(analysis, "advice");
    return visit_groups((Scope){host, analysis}, advise_group);
}

static const char *const MEANINGS[] = {IOLENS_MEANS_REQUEST_SIZE, nullptr};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE, analyse, MEANINGS,
                                              .default_order = 40};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "advice",
    .version = "1.0",
    .summary = "Tuning advice for each class, in advice.csv",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
