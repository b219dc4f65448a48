#include "config/pipeline.h"

#include "base/string_utils.h"
#include "config/keys.h"
#include "config/stage_config.h"

static const Node *require_key(Diagnostics *diagnostics, const Node *root, const char *key,
                               const char *expected_content) {
    const Node *node = node_get_value(root, key);
    if (node && (node->kind != NODE_LIST || node->members.count))
        return node;
    report_config_error(diagnostics, node ? node->source_location : root->source_location,
                        "the pipeline needs '%s', with %s; `iolens plugins` lists them", key,
                        expected_content);
    return nullptr;
}

static void read_selectors(Diagnostics *diagnostics, const Registry *registry, const Node *root,
                           Pipeline *pipeline) {
    StageConfigList *selectors = &pipeline->selectors;
    *selectors = read_stage_configs(diagnostics, registry, IOLENS_KIND_FEATSEL,
                                    node_get_value(root, "select"));
    for (size_t i = 0;
         i < selectors->count && !pipeline->target.string && !node_get_value(root, "target"); i++)
        if (selectors->items[i].plugin &&
            !plugin_has_flag(selectors->items[i].plugin, IOLENS_IGNORES_TARGET))
            report_config_error(
                diagnostics, selectors->items[i].source_location,
                "%s ranks features against a target; add 'target: COLUMN' to the pipeline",
                selectors->items[i].label);
    if (selectors->count == 0)
        *selectors = read_stage_configs(
            diagnostics, registry, IOLENS_KIND_FEATSEL,
            node_create(diagnostics->arena, NODE_SCALAR, "all", root->source_location));
}

static void read_output(Diagnostics *diagnostics, const Node *output, Pipeline *pipeline) {
    if (!output || !validate_keys(diagnostics, output,
                                  list_option_names(diagnostics->arena, OUTPUT_KEYS), "output"))
        return;
    OptionValue labels =
        read_single_value(diagnostics, output, OUTPUT_KEYS.items[OUTPUT_KEY_LABELS]);
    pipeline->paths_in_report =
        read_single_value(diagnostics, output, OUTPUT_KEYS.items[OUTPUT_KEY_PATHS_IN_REPORT])
            .number == 1;
    pipeline->writes_all_labels = labels.string && string_equals(labels.string, "all");
}

static void read_name_and_seed(Diagnostics *diagnostics, const Node *root, Pipeline *pipeline) {
    OptionValue name = read_string_value(diagnostics, root, "name");
    if (name.string && strchr(name.string, '/'))
        report_config_error(
            diagnostics, name.source_location,
            "invalid name '%s': it names the output directory, so it cannot contain '/'",
            name.string);
    if (name.string)
        pipeline->name = string_escape(diagnostics->arena, name.string);
    OptionValue seed = read_key_value(diagnostics, root, PIPELINE_KEYS, "seed");
    pipeline->seed = seed.string ? (uint64_t)seed.number : 0;
}

/* A column that the pipeline names stays a feature, even if it looks like an id. */
static void share_named_features(Diagnostics *diagnostics, Pipeline *pipeline) {
    StringList names = {};
    if (pipeline->target.string)
        PUSH(diagnostics->arena, names, pipeline->target.string);
    for (size_t i = 0; i < pipeline->steps.count; i++) {
        const StepConfig *step = &pipeline->steps.items[i];
        for (size_t j = 0; step->step->kind == STEP_KEEP && j < step->variants.count; j++)
            for (const char *const *name =
                     settings_get_string_list(&step->variants.items[j], "columns");
                 *name; name++)
                PUSH(diagnostics->arena, names, *name);
    }
    pipeline->ingest.named_features = names;
    for (size_t i = 0; i < pipeline->joins.count; i++)
        pipeline->joins.items[i].named_features = names;
}

/* A pipeline with `analysis` may omit `cluster`, and then must omit the keys that need it. */
static void reject_clustering_keys(Diagnostics *diagnostics, const Node *root) {
    for (size_t i = 0; i < PIPELINE_KEYS.count; i++) {
        const char *name = PIPELINE_KEYS.items[i].option.name;
        const Node *value = node_get_value(root, name);
        if (value && PIPELINE_KEYS.items[i].needs_cluster)
            report_config_error(
                diagnostics, value->source_location,
                "key '%s' has no effect in a pipeline without 'cluster'; add 'cluster', or "
                "remove '%s'",
                name, name);
    }
}

static void read_clustering(Diagnostics *diagnostics, const Registry *registry, const Node *root,
                            Pipeline *pipeline) {
    pipeline->target = read_string_value(diagnostics, root, "target");
    if (!node_get_value(root, "target") && pipeline->ingest.stage.plugin)
        pipeline->target = (OptionValue){pipeline->ingest.stage.plugin->ingest.default_target,
                                         .source_location = pipeline->ingest.stage.source_location};
    pipeline->group_by = read_string_value(diagnostics, root, "group_by");
    pipeline->steps = read_steps(diagnostics, registry, node_get_value(root, "preprocess"));
    share_named_features(diagnostics, pipeline);
    read_selectors(diagnostics, registry, root, pipeline);
    pipeline->clusterers = read_clusterer_configs(
        diagnostics, registry, require_key(diagnostics, root, "cluster", "a list of clusterers"));
    pipeline->metric_configs =
        read_stage_configs(diagnostics, registry, IOLENS_KIND_METRIC,
                           require_key(diagnostics, root, "metrics", "a list of metrics"));
    resolve_metrics(diagnostics, registry, pipeline);
    read_comparison_config(diagnostics, root, pipeline);
    read_ranking_config(diagnostics, root, pipeline);
}

bool pipeline_read(Diagnostics *diagnostics, const Registry *registry, const Node *root,
                   Pipeline *pipeline) {
    if (!validate_keys(diagnostics, root, list_pipeline_key_names(diagnostics->arena, false),
                       "the pipeline"))
        return false;
    read_name_and_seed(diagnostics, root, pipeline);
    const Node *ingest = require_key(diagnostics, root, "ingest", "an ingest plugin");
    if (ingest)
        pipeline_read_sources(diagnostics, registry, ingest, node_get_value(root, "join"),
                              pipeline);
    const Node *analyses = node_get_value(root, "analysis");
    if (node_get_value(root, "cluster") ||
        node_as_list(diagnostics->arena, analyses)->members.count == 0)
        read_clustering(diagnostics, registry, root, pipeline);
    else
        reject_clustering_keys(diagnostics, root);
    read_analyses(diagnostics, registry, analyses, pipeline);
    read_output(diagnostics, node_get_value(root, "output"), pipeline);
    if (pipeline_count_runs(pipeline) > (double)get_limit(LIMIT_RUNS))
        report_config_error(diagnostics, root->source_location, "the sweeps have %.0f runs; %s",
                            pipeline_count_runs(pipeline), get_limit_description(LIMIT_RUNS));
    return !diagnostics->error_count;
}
