/* Ranks runs, and selects the best run of each sweep and group. */
#ifndef IOLENS_EXPERIMENT_RANK_H
#define IOLENS_EXPERIMENT_RANK_H

#include "experiment/experiment.h"

/* Returns the column that ranks `run`: rank_column, or if that is NaN the first metric that is not.
 * Returns NULL if all are NaN. */
const ScoreColumn *find_ranking_column(const Pipeline *pipeline, const Run *run);

/* Returns the run whose `elbow` score is farthest, in the better direction, from the line between
 * the sweep's first and last scores. Returns NULL without an `elbow` key or with fewer than three
 * scores. */
const Run *sweep_find_elbow(const Pipeline *pipeline, const KSweep *sweep);

/* Returns the run at the pinned k, else the one that the elbow rule selects, else the highest
 * ranked. Returns NULL if no run of the sweep succeeded. */
const Run *sweep_select_run(const Experiment *experiment, const KSweep *sweep);

/* Applies `prefer_density` to the sweeps of one feature selection. Internal metrics favor convex
 * clusters, so the best run with a given k cuts non-convex ones into pieces. Unless that run has a
 * `strong` score, sets is_preferred in each run that chose its own k, has at most as many clusters,
 * and has a noise share below pipeline->preferred_noise_limit. */
void mark_preferred_runs(const Pipeline *pipeline, KSweep *const *sweeps, size_t sweep_count);

/* Orders the selected runs of sweeps: baselines last, then the pinned k first, then preferred runs
 * first, then by score. */
bool run_ranks_higher(const Experiment *experiment, const Run *a, const Run *b);

static inline bool run_is_pinned(const Experiment *experiment, const Run *run) {
    return run->k && run->k == experiment->groups.items[run_get_subset(run)->group_index].pinned_k;
}

/* Marks the sweep's local optima, updates its group's best run, and frees the labels that no result
 * needs. */
void rank_sweep(Experiment *experiment, KSweep *sweep);

#endif
