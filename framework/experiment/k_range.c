#include "experiment/k_range.h"

#include "common/minmax.h"

#include <math.h>

/* Internal scores favor clusters of a few rows, so k is at most row_count / this. */
constexpr size_t MIN_MEAN_CLUSTER_SIZE = 10;
/* The ratio of consecutive probe values of k. */
static const double PROBE_RATIO = 1.42;
/* The relative improvement required of every probe but the first, which is adjacent to the range.
 * On a continuum, scores drift upward with k by less than this. */
static const double MIN_PROBE_IMPROVEMENT = 0.05;

/* Returns the score that is available before the trials, negated if lower scores are better. */
static double get_signed_score(const Pipeline *pipeline, const Run *run) {
    const ScoreColumn *column =
        pipeline->compare.is_enabled ? pipeline->compare.primary_column : pipeline->rank_column;
    return run_get_score(run, column) * (column->lower_is_better ? -1 : 1);
}

static size_t get_last_k(const KSweep *sweep) {
    return sweep->runs[sweep->run_count - 1].k;
}

/* Returns the largest k to which `sweep` may be extended, or 0 if its range is fixed. */
static size_t get_k_limit(const Experiment *experiment, const KSweep *sweep) {
    const RowSubset *subset = sweep->selection->subset;
    if (sweep->run_count < 2 || sweep->clusterer->has_fixed_range || run_is_baseline(sweep->runs) ||
        sweep->runs[sweep->run_count - 1].result.status != IOLENS_OK ||
        experiment->groups.items[subset->group_index].pinned_k)
        return 0;
    return min_size(experiment->pipeline->max_k, subset->row_count / MIN_MEAN_CLUSTER_SIZE);
}

static size_t get_next_probe_k(size_t k, size_t k_limit) {
    return min_size((size_t)ceil(PROBE_RATIO * (double)k), k_limit);
}

/* Fits and scores `runs`, which belong to one sweep of `space` but need not be stored in it. */
static void evaluate_runs(const FitBatch *batch, const FeatureSpace *space, Run *runs,
                          size_t run_count) {
    FitBatch partial = {batch->experiment, batch->seed};
    KSweep sweep = *runs->sweep;
    sweep.runs = runs;
    sweep.run_count = run_count;
    PUSH(&partial.arena, partial.spaces,
         {space->selection, space->frame, .selected_points = space->selected_points,
          .all_feature_points = space->all_feature_points});
    PUSH(&partial.arena, partial.spaces.items[0].sweeps, &sweep);
    batch_fit_runs(&partial);
    batch_score_runs(&partial, false);
    if (batch->experiment->pipeline->compare.uses_common_space)
        batch_score_runs(&partial, true);
    batch_free(&partial);
}

typedef struct {
    KSweep *sweep;
    size_t last_k;
    double score; /* The signed score of the probe that justifies the extension. */
} RangeExtension;

/* Replaces *extension if a probe of `sweep` improves on both it and range_score. */
static void probe_sweep(const FitBatch *batch, const FeatureSpace *space, KSweep *sweep,
                        double range_score, RangeExtension *extension) {
    Experiment *experiment = batch->experiment;
    size_t k_limit = get_k_limit(experiment, sweep);
    if (k_limit <= get_last_k(sweep))
        return;
    Arena arena = {};
    LIST(Run) probes = {};
    for (size_t k = get_last_k(sweep); k < k_limit;) {
        k = probes.count ? get_next_probe_k(k, k_limit) : k + 1;
        PUSH(&arena, probes, run_create(&arena, experiment->pipeline, sweep, k));
        probes.items[probes.count - 1].index = sweep->runs[sweep->run_count - 1].index;
    }
    evaluate_runs(batch, space, probes.items, probes.count);
    for (size_t i = 0; i < probes.count; i++) {
        double score = get_signed_score(experiment->pipeline, &probes.items[i]);
        double margin = i ? MIN_PROBE_IMPROVEMENT * fabs(range_score) : 0;
        if (score > range_score + margin && score > extension->score)
            *extension =
                (RangeExtension){sweep, get_next_probe_k(probes.items[i].k, k_limit), score};
        run_free_labels(experiment, &probes.items[i]);
    }
    arena_free(&arena);
}

static void extend_space(const FitBatch *batch, const FeatureSpace *space) {
    double range_score = -INFINITY;
    for (size_t i = 0; i < space->sweeps.count; i++) {
        const KSweep *sweep = space->sweeps.items[i];
        for (const Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++)
            if (run->k)
                range_score = fmax(range_score, get_signed_score(batch->experiment->pipeline, run));
    }
    RangeExtension extension = {.score = -INFINITY};
    for (size_t i = 0; i < space->sweeps.count; i++)
        probe_sweep(batch, space, space->sweeps.items[i], range_score, &extension);
    if (!extension.sweep)
        return;
    size_t first_index = extension.sweep->run_count;
    size_t added_count = extension.last_k - get_last_k(extension.sweep);
    experiment_extend_sweep(batch->experiment, extension.sweep, first_index + added_count);
    evaluate_runs(batch, space, extension.sweep->runs + first_index, added_count);
}

void batch_extend_k_ranges(FitBatch *batch) {
    for (size_t i = 0; batch->experiment->pipeline->max_k && i < batch->spaces.count; i++)
        extend_space(batch, &batch->spaces.items[i]);
}
