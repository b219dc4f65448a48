/* A validated pipeline, with its plugins resolved and its sweeps expanded. */
#ifndef IOLENS_CONFIG_PIPELINE_H
#define IOLENS_CONFIG_PIPELINE_H

#include "config/options.h"
#include "config/steps.h"
#include "plugin/registry.h"
#include "table/calendar.h"
#include "table/table.h"

/* One item of a pipeline key that names plugins. */
typedef struct {
    const char *label;
    const char *source_location;
    const Plugin *plugin;              /* NULL for "all features" and for `auto` until chosen. */
    const ParameterValues *parameters; /* One for each option. */
    SettingsList variants;             /* For a clusterer, these omit k. */
} StageConfig;

/* One item of `ingest` or `join`. */
typedef struct {
    StageConfig stage;
    /* The options of `auto` are checked once it has chosen. */
    const Node *options;
    StringList paths;
    bool is_auto;
    const Settings *join_options; /* A join's JOIN_OPTIONS; else NULL. */
    StringList named_features;    /* The target and the columns of `keep` steps. */
} SourceConfig;

/* One item of `cluster`. */
typedef struct {
    StageConfig stage;
    LIST(size_t) k_values; /* Ascending; only 0 for a clusterer that chooses k. */
    bool has_fixed_range;  /* `max_k` does not apply. */
} ClustererConfig;

typedef LIST(StageConfig) StageConfigList;
typedef LIST(SourceConfig) SourceConfigList;
typedef LIST(ClustererConfig) ClustererConfigList;

/* One metric plugin with one option combination. */
typedef struct {
    const char *name;
    const Plugin *plugin;
    const Settings *settings;
    LIST(size_t) input_indexes;
    bool lower_is_better;
    size_t dependency_depth; /* 0 unless derived; else above that of each input. */
} Metric;

/* Identifies the field of Run that holds a column's values. */
typedef enum {
    SCORE_METRIC,
    SCORE_COMMON_SPACE,
    SCORE_SHUFFLED,
    SCORE_GAIN,
    SCORE_MERIT,
    SCORE_NOISE,
    SCORE_STABILITY,
    SCORE_SEED_STABILITY,
    SCORE_ROBUST,
} ScoreKind;

/* A column of scores.csv that `rank_by` and `elbow` can name. Read it with run_get_score. */
typedef struct {
    const char *name;
    ScoreKind kind;
    size_t metric_index; /* The metric from which the column is computed. */
    bool lower_is_better;
} ScoreColumn;

/* The key `compare`. */
typedef struct {
    bool is_enabled, uses_common_space;
    size_t shuffle_count, resample_count;
    double strong_score;               /* NaN if absent. */
    const ScoreColumn *primary_column; /* The score that trials repeat. NULL unless enabled. */
} ComparisonConfig;

typedef struct {
    const char *group; /* NULL for all. */
    size_t k;
    const char *source_location;
} PinnedK;

typedef struct {
    const char *name;
    uint64_t seed;
    SourceConfig ingest;
    SourceConfigList joins;
    StringList plugin_dirs;
    OptionValue target, group_by; /* `string` is NULL if absent. */
    StepConfigList steps;
    /* These three are empty in a pipeline without `cluster`. */
    StageConfigList selectors, metric_configs;
    ClustererConfigList clusterers;
    LIST(Metric) metrics;
    LIST(ScoreColumn) score_columns; /* One per metric, then those that `compare` adds. */
    ComparisonConfig compare;
    size_t sample_size;              /* The most jobs of a group that the methods see; 0 for all. */
    const ScoreColumn *rank_column;  /* NULL in a pipeline without `cluster`. */
    const ScoreColumn *elbow_column; /* NULL without the key `elbow`. */
    size_t max_k;                    /* The limit for extending k ranges; 0 if they are fixed. */
    double preferred_noise_limit;    /* The key `prefer_density`; 0 disables the preference. */
    LIST(PinnedK) pinned_k_values;
    StageConfigList analyses; /* Without the key `analysis`: the default ones, in their order. */
    bool has_analysis_key;
    bool writes_all_labels, paths_in_report;
} Pipeline;

/* Returns NULL if the pipeline has no such column. */
const ScoreColumn *find_score_column(const Pipeline *pipeline, ScoreKind kind, size_t metric_index);

/* Returns the directories that the document adds to the plugin search path. */
StringList pipeline_read_plugin_dirs(Diagnostics *diagnostics, const Node *root);

/* These four return false after reporting errors. An existing pipeline->name is the default. */
bool pipeline_read(Diagnostics *diagnostics, const Registry *registry, const Node *root,
                   Pipeline *pipeline);
/* Reads only the values of `ingest` and `join`. `joins` may be NULL. */
bool pipeline_read_sources(Diagnostics *diagnostics, const Registry *registry, const Node *ingest,
                           const Node *joins, Pipeline *pipeline);
/* Sets the plugin of an `ingest` or `join` item, and validates its options. */
bool source_set_plugin(Diagnostics *diagnostics, const Registry *registry, SourceConfig *source,
                       const Plugin *plugin);
/* Validates that `table` has each column that the pipeline names. */
bool pipeline_check_columns(Diagnostics *diagnostics, const Pipeline *pipeline, const Table *table);

/* Returns whether `name` equals `pattern` or matches it as a glob, ignoring letter case. */
bool column_matches(const char *pattern, const char *name);
bool column_matches_any(const char *const *patterns, const char *name);
/* Reports an error unless a column of `table` matches `pattern`. */
void require_matching_column(Diagnostics *diagnostics, const Table *table, const char *pattern,
                             const char *location);

/* The numbers of preprocessing variants and of runs in each group. Doubles cannot overflow. */
double pipeline_count_variants(const Pipeline *pipeline);
double pipeline_count_runs(const Pipeline *pipeline);
/* Returns the steps of variant `index`, and in `swept_options` its values of the swept options. */
StepCallList pipeline_get_variant_steps(Arena *arena, const Pipeline *pipeline, size_t index,
                                        const char **swept_options);

/* Returns the first of the plugin's `required_meanings` that the table lacks, or NULL. */
const char *find_missing_meaning(const Plugin *analysis, const Table *table);

/* Returns the period that `group_by` names, or NULL if it is absent or names a column. */
const Period *pipeline_get_period(const Pipeline *pipeline, const Table *table);

#endif
