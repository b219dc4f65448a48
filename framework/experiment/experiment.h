/* All runs of a pipeline on one table, and their results. */
#ifndef IOLENS_EXPERIMENT_EXPERIMENT_H
#define IOLENS_EXPERIMENT_EXPERIMENT_H

#include "config/pipeline.h"
#include "model/model.h"
#include "runtime/call.h"
#include "runtime/progress.h"

/* One configuration of the preprocessing steps, and the reports of its steps. */
typedef struct {
    const char *swept_options;
    size_t row_count;
    StringList feature_names;
    LIST(StepReport) reports;
    StepCallList calls;
    FittedTransforms transforms;
    ColumnList new_columns; /* The features that transforms added, indexed by table row. */
    const Column *required_column;
    LIST(uint32_t) set_aside_rows;
    TransformTraits traits;
    RowPolicy row_policy;
} PreprocessVariant;

/* The rows of one group that remain after preprocessing, or a subsample of them. */
typedef struct RowSubset {
    const PreprocessVariant *variant;
    size_t group_index;
    size_t row_count;
    uint32_t *frame_rows, *table_rows; /* Ascending, unless the variant has `sorts_rows`. */
    const struct RowSubset *parent;    /* The subset that was subsampled, or NULL. */
    /* The hash of each row's features, ascending. NULL in a subsample or without `sorts_rows`. */
    const uint64_t *row_hashes;
} RowSubset;

typedef struct {
    const Column *column;
    size_t feature_index; /* Index into the frame's features. */
    double score;
    FeatureLineage transforms;
} SelectedFeature;

/* The features that one selector, with one option combination, selected on a row subset. */
typedef struct FeatureSelection {
    const RowSubset *subset;
    const StageConfig *selector;
    const Settings *settings;
    const char *options; /* Swept preprocessing options and explicit selector options. */
    CallResult result;
    SelectedFeature *ranked_features; /* Best first. */
    size_t feature_count;
    size_t *feature_indexes; /* Indexes into the frame's features, ascending. */
    const struct FeatureSelection
        *duplicate_of; /* An equal, earlier selection whose runs are reused. */
    size_t first_sweep_index;
} FeatureSelection;

/* The statistics that the `compare` key adds to a run. Each is NaN unless it was measured. `score`
 * is the primary column, adjusted for the run's fraction of noise rows. */
typedef struct {
    double shuffled; /* The best mean score of a comparable run on column-permuted data. */
    double gain;     /* score - shuffled, negated if lower scores are better. */
    double merit;    /* 2 * score - shuffled. */
    double noise;    /* sqrt(variance of the shuffled scores + variance of the resampled scores). */
    double stability;      /* The mean adjusted Rand index with fits to subsamples. */
    double seed_stability; /* The mean adjusted Rand index with fits that use other seeds. */
} ComparisonStats;

typedef struct KSweep KSweep;

typedef struct {
    const KSweep *sweep;
    size_t index; /* Index into Experiment.runs. */
    size_t k, cluster_count;
    CallResult result;
    double objective, largest_share, noise_share;
    double *metric_scores;       /* One per metric, on the selected features. NaN is undefined. */
    double *common_space_scores; /* The same on all features. NULL without `common_space`. */
    ComparisonStats comparison;
    int32_t *labels; /* One per row of `subset`. NULL after run_free_labels. */
    bool is_local_best;
    bool is_preferred; /* Ranks above all other runs; see mark_preferred_runs. */
    const RowSubset *subset;
    double *cluster_stability; /* One per cluster; NULL without resamples. */
    iolens_state fitted_state; /* The clusterer's serialized model. Freed with `labels`. */
    int32_t *label_map;        /* Maps the plugin's labels to those in `labels`; -1 if unused. */
    size_t label_map_length;
} Run;

/* The runs of one clusterer, with one option combination, in ascending order of k. */
struct KSweep {
    const FeatureSelection *selection;
    const ClustererConfig *clusterer;
    const Settings *settings;
    Run *runs;
    size_t run_count;
};

typedef struct {
    const char *name;     /* "" without `group_by`. */
    size_t max_row_count; /* The maximum over all preprocessing variants. */
    const Run *best_run;  /* NULL if no run succeeded. */
    /* best_run with labels for all rows of the group, relabeled by descending cluster size. */
    const Run *full_run;
    const int32_t *label_map; /* label_map[label in best_run] = label in full_run. */
    Model model;
    bool has_other_class; /* Whether clusters of one row were merged into `other_label`. */
    int32_t other_label;
    size_t pinned_k;        /* 0 unless the pipeline pins one. */
    bool *has_sparse_cells; /* Indexed by table column. NULL if the table has no sparse column. */
} Group;

/* The caller sets the first four fields and zeroes the rest. */
typedef struct {
    Arena *arena;
    const Pipeline *pipeline;
    const Table *table;
    TimingList *timings;
    const Column *target;
    LIST(Group) groups;
    LIST(PreprocessVariant *) variants;
    LIST(FeatureSelection *) selections;
    LIST(KSweep *) sweeps;
    LIST(Run *) runs;
    bool has_plugin_failure;
    int32_t *label_by_row; /* Scratch space of label_all_rows, shared by all groups. */
} Experiment;

/* Selects, fits, scores and ranks all runs. Returns false if there is no result, after logging an
 * error unless interrupted. */
bool experiment_run(Experiment *experiment);

/* Returns `result` with its message copied into experiment->arena, and sets has_plugin_failure if
 * its status is a failure. */
CallResult experiment_record_status(Experiment *experiment, CallResult result);

/* Returns the value of `column` for `run`, or NaN if it is undefined. */
double run_get_score(const Run *run, const ScoreColumn *column);

const char *format_run_id(Arena *arena, const Experiment *experiment, const Run *run);
const char *format_run_options(Arena *arena, const Run *run);
/* Returns "ok", "infeasible" or "failed". */
const char *get_run_status_name(const Run *run);

/* Returns false for a sparse column that has no cell in any row of `group`. */
static inline bool group_has_column(const Experiment *experiment, const Group *group,
                                    const Column *column) {
    return column->type != IOLENS_CELL_SPARSE ||
           group->has_sparse_cells[column - experiment->table->columns.items];
}

/* `label` is a label of group->full_run. */
static inline bool is_other_class(const Group *group, size_t label) {
    return group->has_other_class && label == (size_t)group->other_label;
}

static inline const RowSubset *run_get_subset(const Run *run) {
    return run->subset;
}

static inline bool run_is_baseline(const Run *run) {
    const Plugin *selector = run->sweep->selection->selector->plugin;
    return selector && plugin_has_flag(selector, IOLENS_BASELINE);
}

/* Returns a run of `sweep` with all scores NaN, without adding it to the sweep. */
Run run_create(Arena *arena, const Pipeline *pipeline, const KSweep *sweep, size_t k);
/* Creates one run per k of `clusterer`, with all scores NaN. */
KSweep *sweep_create(Arena *arena, const Pipeline *pipeline, const FeatureSelection *selection,
                     const ClustererConfig *clusterer, const Settings *settings);
/* Appends runs with consecutive k, at most pipeline->max_k, until `sweep` has run_count runs. */
void sweep_extend(Arena *arena, const Pipeline *pipeline, KSweep *sweep, size_t run_count);
/* Calls sweep_extend, and appends the new runs to experiment->runs. */
void experiment_extend_sweep(Experiment *experiment, KSweep *sweep, size_t run_count);
/* Frees run->labels, run->label_map and run->fitted_state. */
void run_free_labels(Experiment *experiment, Run *run);

/* Returns the adjusted Rand index of two runs. The rows of `other` must be a subset of those of
 * `run`. If jaccard_indexes is not NULL, it receives the maximum Jaccard index of each cluster of
 * `run`. */
double compute_run_agreement(const Run *run, const Run *other, double *jaccard_indexes);

#endif
