/* How each job of a cluster does its I/O, and how much of the cluster's load it carries. */
#ifndef IOLENS_FINDINGS_BEHAVIOR_H
#define IOLENS_FINDINGS_BEHAVIOR_H

#include "findings/scope.h"

/* One job's values. NaN for what the dataset does not have. */
typedef struct {
    double request_size, files_per_process;
    double read_share, stream_share, mpiio_share, sequential_share, consecutive_share;
    double metadata_share, shared_share, collective_share, daos_share, busiest_share;
    double bytes, process_count, stripe_count;
} Behavior;

constexpr double KIB = 1024;
constexpr double MIB = 1024 * KIB;
constexpr double MAX_SMALL_REQUEST = 64 * KIB;
constexpr double MIN_SEQUENTIAL_SHARE = 0.65; /* Below it, access is random. */
constexpr double MAJORITY = 0.5;
constexpr double MANY_FILES = 10;

/* One bit for each property that a job has. The caller defines the bits. */
typedef uint32_t TraitSet;

typedef struct {
    uint32_t row;
    TraitSet traits;
    uint64_t weight; /* An integer, so that sums do not depend on the row order. */
} WeightedJob;

typedef struct {
    WeightedJob *items;
    size_t count;
} WeightedJobs;

/* Lists the jobs of `scope.cluster` that have a request size, weighted by load. The list is empty
 * for noise and for jobs that were set aside. The caller releases `jobs->items`. */
iolens_status weigh_jobs(Scope scope, TraitSet (*classify_job)(const Behavior *behavior),
                         WeightedJobs *jobs);

/* The total weight of the jobs that have all of `traits`. */
double sum_job_weights(WeightedJobs jobs, TraitSet traits);

/* Among the jobs that have all of `traits`, finds the one with the weighted median of the column
 * with `meaning`. At least one job must have them. */
iolens_status find_median_job(Scope scope, WeightedJobs jobs, TraitSet traits, const char *meaning,
                              Behavior *behavior);

#endif
