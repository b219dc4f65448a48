/* Names each cluster after the behaviour of the jobs that carry its load. */
#include "findings/behavior.h"
#include "findings/value_counts.h"

#include <math.h>

/* The shares of the load that each term of a name, and all its terms together, must be true of. */
constexpr double MIN_TERM_SHARE = 0.75;
constexpr double MIN_NAME_SHARE = 0.6;
/* The name of a mixed cluster omits a direction with less of the load. */
constexpr double MIN_DIRECTION_SHARE = 0.1;

/* Within each part of a name, the more specific terms come first. */
typedef enum {
    /* Every job has exactly one direction from READS to UNKNOWN_DIRECTION. */
    READS,
    WRITES,
    READS_AND_WRITES,
    METADATA_ONLY,
    UNKNOWN_DIRECTION,
    MOSTLY_READS,
    MOSTLY_WRITES,
    TINY,
    SMALL,
    MEDIUM,
    LARGE,
    TINY_TO_SMALL,
    SMALL_TO_MEDIUM,
    MEDIUM_TO_LARGE,
    STDIO,
    COLLECTIVE_MPIIO,
    MPIIO,
    DAOS,
    MPIIO_AND_POSIX,
    POSIX,
    SINGLE_PROCESS,
    SHARED_FILE,
    SINGLE_RANK,
    FILE_PER_PROCESS,
    RANDOM,
    STRIDED,
    HAS_MANY_FILES,
    METADATA_HEAVY,
    NO_TERM
} Term;
static_assert(NO_TERM < 8 * sizeof(TraitSet));

static const char *const TERM_TEXTS[] = {
    [READS] = "reads",
    [WRITES] = "writes",
    [READS_AND_WRITES] = "reads and writes",
    [METADATA_ONLY] = "metadata only",
    [UNKNOWN_DIRECTION] = "I/O",
    [MOSTLY_READS] = "read-mostly I/O",
    [MOSTLY_WRITES] = "write-mostly I/O",
    [TINY] = "tiny ",
    [SMALL] = "small ",
    [MEDIUM] = "medium ",
    [LARGE] = "large ",
    [TINY_TO_SMALL] = "tiny to small ",
    [SMALL_TO_MEDIUM] = "small to medium ",
    [MEDIUM_TO_LARGE] = "medium to large ",
    [STDIO] = ", STDIO",
    [COLLECTIVE_MPIIO] = ", collective MPI-IO",
    [MPIIO] = ", MPI-IO",
    [DAOS] = ", DAOS",
    [MPIIO_AND_POSIX] = ", MPI-IO and POSIX",
    [POSIX] = ", POSIX",
    [SINGLE_PROCESS] = "single-process ",
    [SHARED_FILE] = "shared-file ",
    [SINGLE_RANK] = "single-rank ",
    [FILE_PER_PROCESS] = "file-per-process ",
    [RANDOM] = "random ",
    [STRIDED] = "strided ",
    [HAS_MANY_FILES] = ", many files",
    [METADATA_HEAVY] = ", metadata-heavy",
    [NO_TERM] = "",
};

static TraitSet get_term_bit(Term term) {
    return term == NO_TERM ? 0 : (TraitSet)1 << term;
}

static TraitSet classify_direction(double read_share) {
    return get_term_bit(isnan(read_share)   ? UNKNOWN_DIRECTION
                        : read_share >= 0.8 ? READS
                        : read_share <= 0.2 ? WRITES
                                            : READS_AND_WRITES) |
           get_term_bit(read_share >= 0.6   ? MOSTLY_READS
                        : read_share <= 0.4 ? MOSTLY_WRITES
                                            : NO_TERM);
}

static TraitSet classify_size(double size) {
    if (size < KIB)
        return get_term_bit(TINY) | get_term_bit(TINY_TO_SMALL);
    if (size < MAX_SMALL_REQUEST)
        return get_term_bit(SMALL) | get_term_bit(TINY_TO_SMALL) | get_term_bit(SMALL_TO_MEDIUM);
    if (size < MIB)
        return get_term_bit(MEDIUM) | get_term_bit(SMALL_TO_MEDIUM) | get_term_bit(MEDIUM_TO_LARGE);
    return get_term_bit(LARGE) | get_term_bit(MEDIUM_TO_LARGE);
}

static TraitSet classify_interface(const Behavior *behavior) {
    if (behavior->stream_share >= MAJORITY)
        return get_term_bit(STDIO);
    if (behavior->mpiio_share >= 0.75)
        return get_term_bit(MPIIO) |
               get_term_bit(behavior->collective_share >= MAJORITY ? COLLECTIVE_MPIIO : NO_TERM);
    if (behavior->daos_share >= MAJORITY)
        return get_term_bit(DAOS);
    return get_term_bit(behavior->mpiio_share >= 0.25 ? MPIIO_AND_POSIX : POSIX);
}

/* With collective MPI-IO, one aggregator may move the bytes of a file that all processes share. */
static TraitSet classify_sharing(const Behavior *behavior) {
    /* A program keeps its name when some of its runs have one process. */
    if (behavior->process_count == 1)
        return get_term_bit(SINGLE_PROCESS) | get_term_bit(SINGLE_RANK) |
               get_term_bit(FILE_PER_PROCESS);
    if (behavior->shared_share >= 0.75)
        return get_term_bit(SHARED_FILE);
    if (!(behavior->shared_share <= 0.25 && behavior->process_count > 1))
        return 0;
    if (behavior->busiest_share >= 0.75)
        return get_term_bit(SINGLE_RANK);
    return behavior->files_per_process < MAJORITY ? 0 : get_term_bit(FILE_PER_PROCESS);
}

static Term classify_order(const Behavior *behavior) {
    if (behavior->sequential_share < MIN_SEQUENTIAL_SHARE)
        return RANDOM;
    bool is_strided = behavior->sequential_share >= MIN_SEQUENTIAL_SHARE &&
                      behavior->consecutive_share < MAJORITY &&
                      !(behavior->mpiio_share >= MAJORITY);
    return is_strided ? STRIDED : NO_TERM;
}

/* Returns the terms that are true of one job. */
static TraitSet classify_job(const Behavior *behavior) {
    TraitSet terms =
        get_term_bit(behavior->files_per_process >= 3 * MANY_FILES ? HAS_MANY_FILES : NO_TERM);
    if (behavior->request_size == 0)
        return terms | get_term_bit(METADATA_ONLY);
    return terms | classify_direction(behavior->read_share) |
           classify_size(behavior->request_size) | classify_interface(behavior) |
           classify_sharing(behavior) | get_term_bit(classify_order(behavior)) |
           get_term_bit(behavior->metadata_share >= MAJORITY ? METADATA_HEAVY : NO_TERM);
}

typedef struct {
    WeightedJobs jobs;
    TraitSet filter; /* Selects the jobs to name. */
    TraitSet terms;  /* Those selected so far. */
} TermSelection;

/* Selects the first term from `first` to `last` that is true of enough load, or NO_TERM. */
static Term select_term(TermSelection *selection, Term first, Term last) {
    double total = sum_job_weights(selection->jobs, selection->filter);
    for (Term term = first; term <= last; term++) {
        TraitSet traits = selection->filter | get_term_bit(term);
        if (sum_job_weights(selection->jobs, traits) >= MIN_TERM_SHARE * total &&
            sum_job_weights(selection->jobs, traits | selection->terms) >= MIN_NAME_SHARE * total) {
            selection->terms |= get_term_bit(term);
            return term;
        }
    }
    return NO_TERM;
}

static const char *format_name(Scope scope, TermSelection selection, Term direction) {
    Term size = select_term(&selection, TINY, MEDIUM_TO_LARGE);
    Term interface = select_term(&selection, STDIO, POSIX);
    Term sharing = select_term(&selection, SINGLE_PROCESS, FILE_PER_PROCESS);
    Term order = select_term(&selection, RANDOM, STRIDED);
    Term files = select_term(&selection, HAS_MANY_FILES, HAS_MANY_FILES);
    Term metadata = select_term(&selection, METADATA_HEAVY, METADATA_HEAVY);
    return FORMAT(scope, "%s%s%s%s%s%s%s",
                  size == NO_TERM && direction != METADATA_ONLY ? "mixed-size " : TERM_TEXTS[size],
                  TERM_TEXTS[order], TERM_TEXTS[sharing], TERM_TEXTS[direction], TERM_TEXTS[files],
                  TERM_TEXTS[metadata], TERM_TEXTS[interface]);
}

/* As "mixed: large writes + small reads", in descending order of load. */
static const char *format_mixed_name(Scope scope, WeightedJobs jobs) {
    double weights[UNKNOWN_DIRECTION + 1], total = sum_job_weights(jobs, 0);
    for (Term direction = READS; direction <= UNKNOWN_DIRECTION; direction++)
        weights[direction] = sum_job_weights(jobs, get_term_bit(direction));
    const char *name = "mixed:";
    for (size_t count = 0;; count++) {
        Term heaviest = READS;
        for (Term direction = READS; direction <= UNKNOWN_DIRECTION; direction++)
            heaviest = weights[direction] > weights[heaviest] ? direction : heaviest;
        if (weights[heaviest] < MIN_DIRECTION_SHARE * total)
            return name;
        weights[heaviest] = 0;
        Term size =
            select_term(&(TermSelection){jobs, get_term_bit(heaviest)}, TINY, MEDIUM_TO_LARGE);
        name = FORMAT(scope, "%s%s %s%s", name, count ? " +" : "", TERM_TEXTS[size],
                      TERM_TEXTS[heaviest]);
    }
}

typedef struct {
    const char *text;
    double request_size; /* NaN if the cluster keeps its name. */
} ClusterName;

static iolens_status name_cluster(Scope scope, ClusterName *name) {
    WeightedJobs jobs;
    TRY(weigh_jobs(scope, classify_job, &jobs));
    *name = (ClusterName){scope.cluster->name, NAN};
    if (jobs.count) {
        TermSelection selection = {jobs};
        Term direction = select_term(&selection, READS, MOSTLY_WRITES);
        Behavior median;
        TRY(find_median_job(scope, jobs, 0, IOLENS_MEANS_REQUEST_SIZE, &median));
        *name = (ClusterName){direction == NO_TERM ? format_mixed_name(scope, jobs)
                                                   : format_name(scope, selection, direction),
                              median.request_size};
    }
    scope.host->release(scope.host, jobs.items);
    return IOLENS_OK;
}

/* Appends the request size, or with `use_label` the label, to each name that is not unique. */
static iolens_status disambiguate_names(Scope scope, ClusterName *names, bool use_label) {
    size_t count = scope.group->cluster_count;
    ValueCounts uses;
    TRY(value_counts_init(scope.host, &uses, count));
    for (size_t i = 0; i < count; i++)
        value_counts_get(&uses, names[i].text)->count++;
    for (size_t i = 0; i < count; i++) {
        ClusterName *name = &names[i];
        if (isnan(name->request_size) || value_counts_get(&uses, name->text)->count == 1)
            continue;
        name->text = use_label ? FORMAT(scope, "%s #%zu", name->text, i)
                               : FORMAT(scope, "%s (%s)", name->text,
                                        format_bytes(name->request_size).chars);
    }
    value_counts_free(scope.host, &uses);
    return IOLENS_OK;
}

static iolens_status name_clusters(Scope scope) {
    ClusterName *names;
    ALLOCATE(scope.host, names, scope.group->cluster_count);
    for (size_t i = 0; i < scope.group->cluster_count; i++)
        TRY(name_cluster(get_cluster_scope(scope, i), &names[i]));
    TRY(disambiguate_names(scope, names, false));
    TRY(disambiguate_names(scope, names, true));
    for (size_t i = 0; i < scope.group->cluster_count; i++)
        if (!isnan(names[i].request_size))
            add_finding(
                get_cluster_scope(scope, i),
                (iolens_finding){.kind = IOLENS_FINDING_CLUSTER_NAME, .text = names[i].text});
    return IOLENS_OK;
}

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    return visit_groups((Scope){host, analysis}, name_clusters);
}

static const char *const MEANINGS[] = {IOLENS_MEANS_REQUEST_SIZE, nullptr};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE, analyse, MEANINGS,
                                              .default_order = 10};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "class_names",
    .version = "1.0",
    .summary = "Names classes after their request size, order, sharing and interface",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
