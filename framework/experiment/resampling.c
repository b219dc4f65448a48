/* Refits every sweep of a batch with other seeds, on subsamples, and on column-permuted data. */
#include "experiment/batches.h"

#include "common/contingency.h"
#include "common/distinct.h"
#include "common/minmax.h"
#include "experiment/groups.h"
#include "runtime/interrupt.h"

typedef enum { TRIAL_RESEEDED, TRIAL_RESAMPLED, TRIAL_SHUFFLED, TRIAL_KIND_COUNT } TrialKind;

static const double RESAMPLE_FRACTION = 0.8;

/* Welford's online mean and variance. */
typedef struct {
    size_t count;
    double mean, sum_of_squares;
} RunningStats;

/* The statistics of one run over all trials. `agreement` is the adjusted Rand index with the run.
 */
typedef struct {
    RunningStats scores[TRIAL_KIND_COUNT], agreement[TRIAL_KIND_COUNT];
    RunningStats *jaccard_indexes; /* One per cluster. */
} TrialStats;

static void running_stats_add(RunningStats *stats, double value) {
    if (isnan(value))
        return;
    double delta = value - stats->mean;
    stats->mean += delta / (double)++stats->count;
    stats->sum_of_squares += delta * (value - stats->mean);
}

static double running_stats_get_mean(RunningStats stats) {
    return stats.count ? stats.mean : NAN;
}

static double running_stats_get_variance(RunningStats stats) {
    return stats.count > 1 ? stats.sum_of_squares / (double)(stats.count - 1) : 0;
}

/* Returns a copy of `frame` in which each column is permuted independently within `subset`. This
 * keeps the marginal distributions and removes the dependence between columns. */
static const FeatureFrame *shuffle_frame(Arena *arena, const FeatureFrame *frame,
                                         const RowSubset *subset, iolens_random *random) {
    FeatureFrame *copy = arena_copy(arena, frame, 1, sizeof *frame);
    copy->arena = arena;
    copy->features.items =
        arena_copy(arena, frame->features.items, frame->features.count, sizeof(Feature));
    for (Feature *feature = copy->features.items;
         feature < copy->features.items + copy->features.count; feature++) {
        feature->values = arena_copy(arena, feature->values, feature->length, sizeof(double));
        densify_feature(copy, feature);
        for (size_t i = subset->row_count; i > 1; i--) {
            double *last = &feature->values[subset->frame_rows[i - 1]];
            double *other = &feature->values[subset->frame_rows[iolens_random_next(random) % i]],
                   value = *last;
            *last = *other;
            *other = value;
        }
    }
    return copy;
}

static FeatureSpace clone_feature_space(FitBatch *trial, const FeatureSpace *space,
                                        TrialKind kind) {
    Arena *arena = &trial->arena;
    const FeatureSpace *previous_clone =
        trial->spaces.count ? &trial->spaces.items[trial->spaces.count - 1] : nullptr;
    FeatureSelection *selection = arena_copy(arena, space->selection, 1, sizeof *selection);
    FeatureSpace clone = {selection, .frame = space->frame};
    iolens_random random = {trial->seed};
    if (previous_clone && space[-1].selection->subset == selection->subset) {
        selection->subset = previous_clone->selection->subset;
        clone.frame = previous_clone->frame;
    } else if (kind == TRIAL_RESAMPLED) {
        RowSubset subsample = subsample_rows(
            arena, selection->subset,
            (size_t)ceil(RESAMPLE_FRACTION * (double)selection->subset->row_count), &random);
        selection->subset = arena_copy(arena, &subsample, 1, sizeof subsample);
    } else if (kind == TRIAL_SHUFFLED) {
        clone.frame = shuffle_frame(arena, space->frame, selection->subset, &random);
    }
    for (size_t i = 0; i < space->sweeps.count; i++) {
        const KSweep *original = space->sweeps.items[i];
        KSweep *sweep = sweep_create(arena, trial->experiment->pipeline, selection,
                                     original->clusterer, original->settings);
        sweep_extend(arena, trial->experiment->pipeline, sweep, original->run_count);
        for (size_t run_index = 0; run_index < sweep->run_count; run_index++) {
            sweep->runs[run_index].index = original->runs[run_index].index;
            sweep->runs[run_index].result.status = original->runs[run_index].result.status;
        }
        PUSH(arena, clone.sweeps, sweep);
    }
    return clone;
}

/* Returns the primary score, penalized by the fraction of noise rows, which metrics exclude. */
static double get_coverage_adjusted_score(const Pipeline *pipeline, const Run *run) {
    const ScoreColumn *column = pipeline->compare.primary_column;
    double coverage = 1 - run->noise_share;
    return column->lower_is_better ? run_get_score(run, column) / coverage
                                   : run_get_score(run, column) * coverage;
}

/* Compares the rows that both runs have. Cluster stability is the maximum Jaccard index with a
 * cluster of `other` (Hennig 2007). */
double compute_run_agreement(const Run *run, const Run *other, double *jaccard_indexes) {
    const RowSubset *subset = run_get_subset(run), *other_subset = run_get_subset(other);
    Arena arena = {};
    ContingencyTable table = {NEW(&arena, SortItem, 2 * other_subset->row_count),
                              {NEW(&arena, double, run->cluster_count + 1),
                               NEW(&arena, double, other->cluster_count + 1)},
                              .class_counts = {run->cluster_count + 1, other->cluster_count + 1}};
    for (size_t row = 0, other_row = 0;
         row < subset->row_count && other_row < other_subset->row_count; row++)
        if (subset->table_rows[row] == other_subset->table_rows[other_row])
            contingency_add_row(&table, run->labels[row], other->labels[other_row++]);
    contingency_count_cells(&table);
    for (size_t cluster = 0; jaccard_indexes && cluster < run->cluster_count; cluster++)
        jaccard_indexes[cluster] = table.class_sizes[0][cluster + 1] > 0 ? 0 : NAN;
    for (const SortItem *cell = table.cells;
         jaccard_indexes && cell < table.cells + table.cell_count; cell++) {
        size_t label = contingency_get_label(*cell, 0),
               other_label = contingency_get_label(*cell, 1);
        if (label && other_label)
            jaccard_indexes[label - 1] =
                max_real(jaccard_indexes[label - 1],
                         cell->index / (table.class_sizes[0][label] +
                                        table.class_sizes[1][other_label] - cell->index));
    }
    double rand_index = compute_adjusted_rand_index(&table);
    arena_free(&arena);
    return rand_index;
}

static void record_trial(FitBatch *trial, TrialKind kind, const Run *run, Run *trial_run,
                         TrialStats *trial_stats) {
    if (run->result.status == IOLENS_OK && trial_run->result.status == IOLENS_OK) {
        double *jaccard_indexes =
            kind == TRIAL_RESAMPLED ? NEW(&trial->arena, double, run->cluster_count) : nullptr;
        running_stats_add(&trial_stats->scores[kind],
                          get_coverage_adjusted_score(trial->experiment->pipeline, trial_run));
        if (kind != TRIAL_SHUFFLED)
            running_stats_add(&trial_stats->agreement[kind],
                              compute_run_agreement(run, trial_run, jaccard_indexes));
        for (size_t cluster = 0; jaccard_indexes && cluster < run->cluster_count; cluster++)
            running_stats_add(&trial_stats->jaccard_indexes[cluster], jaccard_indexes[cluster]);
    }
    run_free_labels(trial->experiment, trial_run);
}

static void run_trial(const FitBatch *batch, TrialKind kind, size_t trial_index,
                      TrialStats *trial_stats) {
    const Pipeline *pipeline = batch->experiment->pipeline;
    FitBatch trial = {
        batch->experiment,
        hash_bytes((uint64_t[]){pipeline->seed, kind, trial_index}, 3 * sizeof(uint64_t)),
        .trial_stage = "compare"};
    for (size_t i = 0; i < batch->spaces.count; i++)
        PUSH(&trial.arena, trial.spaces,
             clone_feature_space(&trial, &batch->spaces.items[i], kind));
    batch_build_points(&trial);
    batch_fit_runs(&trial);
    if (kind != TRIAL_RESEEDED)
        batch_score_runs(&trial, pipeline->compare.uses_common_space);
    for (size_t i = 0; i < batch->spaces.count; i++) {
        for (size_t j = 0; j < batch->spaces.items[i].sweeps.count; j++) {
            const KSweep *sweep = batch->spaces.items[i].sweeps.items[j];
            for (size_t run_index = 0; run_index < sweep->run_count; run_index++)
                record_trial(&trial, kind, &sweep->runs[run_index],
                             &trial.spaces.items[i].sweeps.items[j]->runs[run_index],
                             trial_stats++);
        }
    }
    batch_free(&trial);
}

typedef LIST(Run *) MutableRunList;

static size_t get_effective_k(const Run *run) {
    return run->k ? run->k : run->cluster_count;
}

/* Returns the null-model baseline for runs[run_index]: the best mean score on column-permuted data
 * among comparable runs at the nearest k. Using the run's own permuted score would inflate the gain
 * of weak methods. */
static RunningStats find_null_baseline(const Pipeline *pipeline, MutableRunList runs,
                                       const TrialStats *trial_stats, size_t run_index) {
    const Run *run = runs.items[run_index];
    double sign = pipeline->compare.primary_column->lower_is_better ? -1 : 1;
    RunningStats best = {};
    size_t min_k_distance = SIZE_MAX;
    for (size_t i = 0; i < runs.count; i++) {
        const Run *other = runs.items[i];
        RunningStats scores = trial_stats[i].scores[TRIAL_SHUFFLED];
        size_t k_distance =
            max_size(other->k, get_effective_k(run)) - min_size(other->k, get_effective_k(run));
        if (!other->k || !scores.count || k_distance > min_k_distance ||
            (pipeline->compare.uses_common_space
                 ? run_get_subset(other) != run_get_subset(run)
                 : other->sweep->selection != run->sweep->selection))
            continue;
        best = k_distance < min_k_distance || sign * (scores.mean - best.mean) > 0 ? scores : best;
        min_k_distance = k_distance;
    }
    RunningStats scores = trial_stats[run_index].scores[TRIAL_SHUFFLED];
    return !best.count || (scores.count && sign * (scores.mean - best.mean) > 0) ? scores : best;
}

static void store_trial_scores(Experiment *experiment, Run *run, const TrialStats *trial_stats,
                               RunningStats null_baseline) {
    const ComparisonConfig *comparison = &experiment->pipeline->compare;
    if (comparison->shuffle_count) {
        double shuffled = run->comparison.shuffled = running_stats_get_mean(null_baseline);
        run->comparison.gain = (get_coverage_adjusted_score(experiment->pipeline, run) - shuffled) *
                               (comparison->primary_column->lower_is_better ? -1 : 1);
        run->comparison.merit =
            2 * get_coverage_adjusted_score(experiment->pipeline, run) - shuffled;
    }
    if (null_baseline.count + trial_stats->scores[TRIAL_RESAMPLED].count > 1)
        run->comparison.noise =
            sqrt(running_stats_get_variance(null_baseline) +
                 running_stats_get_variance(trial_stats->scores[TRIAL_RESAMPLED]));
    if (!comparison->resample_count)
        return;
    run->comparison.stability = running_stats_get_mean(trial_stats->agreement[TRIAL_RESAMPLED]);
    run->comparison.seed_stability = running_stats_get_mean(trial_stats->agreement[TRIAL_RESEEDED]);
    run->cluster_stability = NEW(experiment->arena, double, run->cluster_count);
    for (size_t cluster = 0; cluster < run->cluster_count; cluster++)
        run->cluster_stability[cluster] =
            running_stats_get_mean(trial_stats->jaccard_indexes[cluster]);
}

void run_stability_trials(FitBatch *batch) {
    const ComparisonConfig *comparison = &batch->experiment->pipeline->compare;
    MutableRunList runs = {};
    for (const FeatureSpace *space = batch->spaces.items;
         space < batch->spaces.items + batch->spaces.count; space++)
        for (size_t i = 0; i < space->sweeps.count; i++)
            for (size_t run_index = 0; run_index < space->sweeps.items[i]->run_count; run_index++)
                PUSH(&batch->arena, runs, &space->sweeps.items[i]->runs[run_index]);
    TrialStats *trial_stats = NEW(&batch->arena, TrialStats, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        trial_stats[i].jaccard_indexes =
            NEW(&batch->arena, RunningStats, runs.items[i]->cluster_count);
    for (TrialKind kind = 0; kind < TRIAL_KIND_COUNT; kind++)
        for (size_t i = 0; i < (kind == TRIAL_SHUFFLED ? comparison->shuffle_count
                                                       : comparison->resample_count) &&
                           !is_interrupted();
             i++)
            run_trial(batch, kind, i, trial_stats);
    for (size_t i = 0; i < runs.count; i++)
        if (runs.items[i]->result.status == IOLENS_OK)
            store_trial_scores(
                batch->experiment, runs.items[i], &trial_stats[i],
                find_null_baseline(batch->experiment->pipeline, runs, trial_stats, i));
}
