#include "experiment/rank.h"

#include <math.h>

/* The elbow rule selects the first k, from the elbow on, whose score is within this fraction of the
 * best score. */
static const double ELBOW_RELATIVE_TOLERANCE = 0.01;

const ScoreColumn *find_ranking_column(const Pipeline *pipeline, const Run *run) {
    if (!isnan(run_get_score(run, pipeline->rank_column)))
        return pipeline->rank_column;
    for (size_t i = 0; i < pipeline->metrics.count; i++)
        if (!isnan(run->metric_scores[i]))
            return find_score_column(pipeline, SCORE_METRIC, i);
    return nullptr;
}

/* Orders the results of find_ranking_column: rank_column, the metrics in order, then NULL. */
static size_t get_column_priority(const Pipeline *pipeline, const ScoreColumn *column) {
    if (!column)
        return SIZE_MAX;
    return column == pipeline->rank_column ? 0 : column->metric_index + 1;
}

/* A total order of successful runs: by score, then by ascending k, then by run index. */
static bool score_ranks_higher(const Pipeline *pipeline, const Run *a, const Run *b) {
    const ScoreColumn *column = find_ranking_column(pipeline, a);
    const ScoreColumn *other_column = find_ranking_column(pipeline, b);
    if (column != other_column)
        return get_column_priority(pipeline, column) < get_column_priority(pipeline, other_column);
    if (column && run_get_score(a, column) != run_get_score(b, column))
        return (run_get_score(a, column) < run_get_score(b, column)) == column->lower_is_better;
    return a->k != b->k ? a->k < b->k : a->index < b->index;
}

static const Run *find_top_ranked_run(const Pipeline *pipeline, const KSweep *sweep) {
    const Run *best = nullptr;
    for (const Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++)
        if (run->result.status == IOLENS_OK && (!best || score_ranks_higher(pipeline, run, best)))
            best = run;
    return best;
}

const Run *sweep_find_elbow(const Pipeline *pipeline, const KSweep *sweep) {
    const ScoreColumn *column = pipeline->elbow_column;
    size_t score_count = 0;
    const Run *first = nullptr, *last = nullptr, *elbow = nullptr;
    for (const Run *run = sweep->runs; column && run < sweep->runs + sweep->run_count; run++) {
        if (isnan(run_get_score(run, column)))
            continue;
        first = score_count++ ? first : run;
        last = run;
    }
    if (score_count < 3)
        return nullptr;
    double slope =
        (run_get_score(last, column) - run_get_score(first, column)) / (double)(last->k - first->k);
    double sign = column->lower_is_better ? -1 : 1, max_distance = -1;
    for (const Run *run = first; run < last; run++) {
        double interpolated_score =
            run_get_score(first, column) + slope * (double)(run->k - first->k);
        if (sign * (run_get_score(run, column) - interpolated_score) > max_distance) {
            max_distance = sign * (run_get_score(run, column) - interpolated_score);
            elbow = run;
        }
    }
    return elbow;
}

static bool has_strong_score(const Pipeline *pipeline, const Run *run) {
    const ComparisonConfig *comparison = &pipeline->compare;
    if (!comparison->is_enabled)
        return false;
    double margin = run_get_score(run, comparison->primary_column) - comparison->strong_score;
    return comparison->primary_column->lower_is_better ? margin <= 0 : margin >= 0;
}

void mark_preferred_runs(const Pipeline *pipeline, KSweep *const *sweeps, size_t sweep_count) {
    const Run *partition = nullptr;
    for (size_t i = 0; i < sweep_count; i++) {
        const Run *run = find_top_ranked_run(pipeline, sweeps[i]);
        if (run && run->k && (!partition || score_ranks_higher(pipeline, run, partition)))
            partition = run;
    }
    if (!partition || run_is_baseline(partition) || has_strong_score(pipeline, partition))
        return;
    for (size_t i = 0; i < sweep_count; i++) {
        Run *run = sweeps[i]->runs;
        run->is_preferred = !run->k && run->result.status == IOLENS_OK &&
                            run->noise_share < pipeline->preferred_noise_limit &&
                            run->cluster_count > 1 &&
                            run->cluster_count <= partition->cluster_count;
    }
}

/* Where scores are weak, distant values of k score almost equally and the seed would decide.
 * Returns the best run that has far fewer clusters than `best` and nearly its score, or else
 * `best`. */
static const Run *find_simpler_run(const Pipeline *pipeline, const KSweep *sweep, const Run *best) {
    constexpr double MAX_K_RATIO = 0.75;
    constexpr double RELATIVE_TOLERANCE = 0.02;
    if (pipeline->rank_column->kind != SCORE_ROBUST || has_strong_score(pipeline, best))
        return best;
    double best_score = run_get_score(best, pipeline->rank_column);
    const Run *simpler = nullptr;
    for (const Run *run = sweep->runs; run < best; run++)
        if (run->result.status == IOLENS_OK && (double)run->k <= MAX_K_RATIO * (double)best->k &&
            fabs(run_get_score(run, pipeline->rank_column) - best_score) <=
                RELATIVE_TOLERANCE * fabs(best_score) &&
            (!simpler || score_ranks_higher(pipeline, run, simpler)))
            simpler = run;
    return simpler ? simpler : best;
}

const Run *sweep_select_run(const Experiment *experiment, const KSweep *sweep) {
    const Pipeline *pipeline = experiment->pipeline;
    for (const Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++)
        if (run->result.status == IOLENS_OK && run_is_pinned(experiment, run))
            return run;
    const Run *best = find_top_ranked_run(pipeline, sweep),
              *elbow = sweep_find_elbow(pipeline, sweep);
    for (const Run *run = elbow; best && run && run < best; run++) {
        double best_score = run_get_score(best, pipeline->rank_column);
        if (fabs(run_get_score(run, pipeline->rank_column) - best_score) <=
            ELBOW_RELATIVE_TOLERANCE * fabs(best_score))
            return run;
    }
    return best ? find_simpler_run(pipeline, sweep, best) : nullptr;
}

bool run_ranks_higher(const Experiment *experiment, const Run *a, const Run *b) {
    if (run_is_baseline(a) != run_is_baseline(b))
        return run_is_baseline(b);
    if (run_is_pinned(experiment, a) != run_is_pinned(experiment, b))
        return run_is_pinned(experiment, a);
    if (a->is_preferred != b->is_preferred)
        return a->is_preferred;
    return score_ranks_higher(experiment->pipeline, a, b);
}

/* Considers only runs that are ranked by the same score column as `best`. The first and last k can
 * be local optima. */
static void mark_local_optima(const Pipeline *pipeline, KSweep *sweep, const Run *best) {
    Run *previous = nullptr;
    for (Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++) {
        if (run->result.status != IOLENS_OK ||
            find_ranking_column(pipeline, run) != find_ranking_column(pipeline, best))
            continue;
        run->is_local_best = !previous || score_ranks_higher(pipeline, run, previous);
        if (previous && run->is_local_best)
            previous->is_local_best = false;
        previous = run;
    }
}

static void release_labels(Experiment *experiment, const KSweep *sweep, const Run *group_best_run) {
    const Run *compared_run =
        experiment->pipeline->compare.is_enabled ? sweep_select_run(experiment, sweep) : nullptr;
    for (Run *run = sweep->runs; run < sweep->runs + sweep->run_count; run++) {
        if (run->result.status == IOLENS_OK &&
            (experiment->pipeline->writes_all_labels || run == group_best_run ||
             run == compared_run || (group_best_run && run->is_local_best)))
            continue;
        run_free_labels(experiment, run);
    }
}

void rank_sweep(Experiment *experiment, KSweep *sweep) {
    const Pipeline *pipeline = experiment->pipeline;
    Group *group = &experiment->groups.items[sweep->selection->subset->group_index];
    const Run *best = find_top_ranked_run(pipeline, sweep);
    if (best)
        mark_local_optima(pipeline, sweep, best);
    const Run *selected_run = sweep_select_run(experiment, sweep);
    bool is_group_best =
        selected_run &&
        (!group->best_run || run_ranks_higher(experiment, selected_run, group->best_run));
    release_labels(experiment, sweep, is_group_best ? selected_run : nullptr);
    if (is_group_best && group->best_run)
        release_labels(experiment, group->best_run->sweep, nullptr);
    if (is_group_best)
        group->best_run = selected_run;
}
