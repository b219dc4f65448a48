/* Sweeps are fitted and scored in batches, whose memory is bounded by LIMIT_BATCH_MIB. */
#ifndef IOLENS_EXPERIMENT_BATCHES_H
#define IOLENS_EXPERIMENT_BATCHES_H

#include "experiment/experiment.h"
#include "plugin/dispatch.h"

/* A representation is NULL if no plugin of the pipeline needs it. */
typedef struct {
    const iolens_points *dense, *sparse;
} PointMatrices;

/* The matrices of one feature selection, and its sweeps in this batch. */
typedef struct {
    const FeatureSelection *selection;
    const FeatureFrame *frame;
    LIST(KSweep *) sweeps;
    PointMatrices selected_points,
        all_feature_points; /* The second is built only for `common_space`. */
    Arena arena;
} FeatureSpace;

typedef struct {
    Experiment *experiment;
    uint64_t seed;
    const char
        *trial_stage; /* The timing stage of a resampling trial; NULL for the original fits. */
    LIST(FeatureSpace) spaces;
    Arena arena;
} FitBatch;

typedef struct {
    const FeatureSpace *space;
    Run *run;
} WorkItem;

/* The runs queued for one plugin. Each range of work_items becomes one request. */
typedef struct {
    FitBatch *batch;
    LIST(WorkItem) work_items;
    ItemRangeList ranges;
} WorkQueue;

/* Fits, scores and ranks the sweeps from first_sweep_index on. Skips duplicate selections. */
void run_fit_batches(Experiment *experiment, const FeatureFrame *frame, size_t first_sweep_index);

void batch_build_points(FitBatch *batch);
void batch_fit_runs(FitBatch *batch);
/* Scores on all_feature_points if in_common_space, otherwise on selected_points. */
void batch_score_runs(FitBatch *batch, bool in_common_space);
/* Refits the batch's runs and stores the statistics that the `compare` key adds. */
void run_stability_trials(FitBatch *batch);
/* Logs that `plugin` crashed in `run`, and returns the failure to store in the run. */
CallResult batch_report_crash(const FitBatch *batch, const Run *run, const Plugin *plugin,
                              const char *crash_reason);
void batch_free(FitBatch *batch);

static inline const iolens_points *get_plugin_points(PointMatrices points, const Plugin *plugin) {
    return points.sparse && plugin_has_flag(plugin, IOLENS_TAKES_SPARSE) ? points.sparse
                                                                         : points.dense;
}

#endif
