/* Reads the keys `compare` and `sample`, and adds the score columns. */
#include "config/stage_config.h"

#include "base/string_utils.h"
#include "config/keys.h"

#include <math.h>

static const iolens_option OPTIONS[] = {
    {"common_space", IOLENS_OPTION_FLAG, "true", .help = "Also score every run on all features"},
    {"shuffles", IOLENS_OPTION_INTEGER, "5", "Shuffled tables to test against", .min = 0,
     .max = 1000},
    {"resamples", IOLENS_OPTION_INTEGER, "5", "Resamples that measure stability", .min = 0,
     .max = 1000},
    {"strong", IOLENS_OPTION_REAL, "",
     .help = "The score from which prefer_density does not apply"},
};
const OptionTable COMPARE_KEYS = {OPTIONS, IOLENS_COUNT(OPTIONS)};

const ScoreColumn *find_score_column(const Pipeline *pipeline, ScoreKind kind,
                                     size_t metric_index) {
    for (size_t i = 0; i < pipeline->score_columns.count; i++) {
        const ScoreColumn *column = &pipeline->score_columns.items[i];
        if (column->kind == kind && column->metric_index == metric_index)
            return column;
    }
    return nullptr;
}

static void add_column(Diagnostics *diagnostics, Pipeline *pipeline, ScoreColumn column) {
    for (size_t i = 0; i < pipeline->score_columns.count; i++)
        if (string_equals_ignore_case(pipeline->score_columns.items[i].name, column.name))
            report_config_error(
                diagnostics, pipeline->metric_configs.items[0].source_location,
                "'compare' adds a column '%s', which is also a metric's name; rename the "
                "metric with 'as'",
                column.name);
    PUSH(diagnostics->arena, pipeline->score_columns, column);
}

/* Returns the index of the metric whose name is the longest prefix of `rank_by`, or 0. */
static size_t find_primary_metric(const Pipeline *pipeline, const Node *rank_by) {
    size_t primary_index = 0, longest_match = 0;
    for (size_t i = 0; rank_by && i < pipeline->metrics.count; i++) {
        size_t length = strlen(pipeline->metrics.items[i].name);
        if (length > longest_match &&
            strncasecmp(rank_by->text, pipeline->metrics.items[i].name, length) == 0) {
            primary_index = i;
            longest_match = length;
        }
    }
    return primary_index;
}

static void add_columns(Diagnostics *diagnostics, const Node *rank_by, Pipeline *pipeline) {
    size_t primary_index = find_primary_metric(pipeline, rank_by);
    Arena *arena = diagnostics->arena;
    ComparisonConfig *compare = &pipeline->compare;
    for (size_t i = 0; compare->uses_common_space && i < pipeline->metrics.count; i++) {
        const Metric *metric = &pipeline->metrics.items[i];
        add_column(diagnostics, pipeline,
                   (ScoreColumn){arena_format(arena, "%s_common", metric->name), SCORE_COMMON_SPACE,
                                 i, metric->lower_is_better});
    }
    const Metric *primary = &pipeline->metrics.items[primary_index];
    bool has_shuffles = compare->shuffle_count > 0, has_resamples = compare->resample_count > 0;
    /* This column is added only on request, so that other pipelines keep their columns. */
    bool is_ranked_by_robust_score =
        rank_by &&
        string_equals_ignore_case(rank_by->text, arena_format(arena, "%s_robust", primary->name));
    const struct {
        ScoreKind kind;
        bool is_enabled, lower_is_better;
        const char *prefix, *suffix;
    } statistics[] = {
        {SCORE_SHUFFLED, has_shuffles, primary->lower_is_better, primary->name, "_shuffled"},
        {SCORE_GAIN, has_shuffles, false, primary->name, "_gain"},
        {SCORE_MERIT, has_shuffles, primary->lower_is_better, primary->name, "_merit"},
        {SCORE_NOISE, has_shuffles || has_resamples, true, primary->name, "_noise"},
        {SCORE_STABILITY, has_resamples, false, "", "stability"},
        {SCORE_SEED_STABILITY, has_resamples, false, "", "seed_stability"},
        {SCORE_ROBUST, is_ranked_by_robust_score, primary->lower_is_better, primary->name,
         "_robust"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(statistics); i++) {
        const char *name = arena_format(arena, "%s%s", statistics[i].prefix, statistics[i].suffix);
        if (statistics[i].is_enabled)
            add_column(diagnostics, pipeline,
                       (ScoreColumn){name, statistics[i].kind, primary_index,
                                     statistics[i].lower_is_better});
    }
    compare->primary_column = find_score_column(
        pipeline, compare->uses_common_space ? SCORE_COMMON_SPACE : SCORE_METRIC, primary_index);
}

void read_comparison_config(Diagnostics *diagnostics, const Node *root, Pipeline *pipeline) {
    OptionValue sample = read_key_value(diagnostics, root, PIPELINE_KEYS, "sample");
    pipeline->sample_size = sample.string ? (size_t)sample.number : 0;
    for (size_t i = 0; i < pipeline->metrics.count; i++) {
        const Metric *metric = &pipeline->metrics.items[i];
        PUSH(diagnostics->arena, pipeline->score_columns,
             {metric->name, SCORE_METRIC, i, metric->lower_is_better});
    }
    const Node *map = node_get_value(root, "compare");
    if (!map || (map->kind != NODE_MAP &&
                 read_single_value(diagnostics, root,
                                   (iolens_option){"compare", .type = IOLENS_OPTION_FLAG})
                         .number != 1))
        return;
    if (map->kind == NODE_MAP)
        validate_keys(
            diagnostics, map,
            string_split(diagnostics->arena, "common_space shuffles resamples strong", ' '),
            "compare");
    double values[IOLENS_COUNT(OPTIONS)];
    for (size_t i = 0; i < IOLENS_COUNT(OPTIONS); i++) {
        OptionValue value = read_single_value(diagnostics, map, OPTIONS[i]);
        values[i] = value.string ? value.number : NAN;
    }
    pipeline->compare = (ComparisonConfig){true, values[0] == 1, (size_t)fmax(values[1], 0),
                                           (size_t)fmax(values[2], 0), .strong_score = values[3]};
    if (pipeline->metrics.count && pipeline->metric_configs.count)
        add_columns(diagnostics, node_get_value(root, "rank_by"), pipeline);
}
