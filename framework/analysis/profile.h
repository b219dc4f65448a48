/* Statistics of a run's clusters, in the table's original units. */
#ifndef IOLENS_ANALYSIS_PROFILE_H
#define IOLENS_ANALYSIS_PROFILE_H

#include "common/quartiles.h"
#include "experiment/experiment.h"

/* One column within one cluster. Missing values are left out. */
typedef struct {
    size_t count, nonzero_count;
    double mean;
    Quartiles quartiles;
    /* Cliff's delta against the other rows: from -1, all below them, to 1, all above. */
    double effect;
    double other_median;    /* Of the rows of all other clusters. */
    double dominance_ratio; /* Its mean over the highest other cluster's; 0 unless dominant. */
} Statistics;

typedef struct {
    int32_t label;
    size_t row_count;
    const char *name;       /* After its dominant columns, unless it is set aside. */
    Statistics *statistics; /* One for each of the profile's columns. */
    LIST(size_t) dominant;  /* Indexes of those columns, the most distinctive first. */
    /* The rest is for the best run only. */
    LIST(size_t) distinguishing; /* Columns, by the size of their effect. */
    uint32_t *rows;              /* In the table. */
    uint32_t typical_row;
    bool is_set_aside;
} ClusterProfile;

typedef struct {
    const Run *run;
    ColumnList columns; /* The target, the group's features, then those that transforms added. */
    ClusterProfile *clusters; /* Noise, if any, comes last. */
    size_t cluster_count;
} RunProfile;

/* The best run's, over all rows of the group, then those of the other local maxima along k. */
typedef LIST(RunProfile) RunProfiles;

/* `subset_indexes` has a 0 for each row of the table, and is left so. */
RunProfiles build_group_profiles(Arena *arena, const Experiment *experiment, const Group *group,
                                 uint32_t *subset_indexes);

/* Sets `dominant` and `name` from the statistics. */
void name_clusters(Arena *arena, const RunProfile *profile);

/* Sets the fields that only the best run has. */
void describe_best_clusters(Arena *arena, const Table *table, const Model *model,
                            const RunProfile *profile);

/* `row` is an index in the run's subset of the table. */
static inline ClusterProfile *get_row_cluster(const RunProfile *profile, size_t row) {
    int32_t label = profile->run->labels[row];
    return &profile->clusters[label == IOLENS_NOISE ? profile->run->cluster_count : (size_t)label];
}

static inline double get_cluster_stability(const RunProfile *profile,
                                           const ClusterProfile *cluster) {
    return cluster->label == IOLENS_NOISE ? NAN : profile->run->cluster_stability[cluster->label];
}

/* Hennig (2007) advises against trusting a cluster with a lower mean Jaccard index. */
constexpr double MIN_CLUSTER_STABILITY = 0.6;

static inline bool is_cluster_unstable(const RunProfile *profile, const ClusterProfile *cluster) {
    return !cluster->is_set_aside &&
           get_cluster_stability(profile, cluster) < MIN_CLUSTER_STABILITY;
}

static inline double get_row_share(const RunProfile *profile, const ClusterProfile *cluster) {
    return (double)cluster->row_count / (double)run_get_subset(profile->run)->row_count;
}

#endif
