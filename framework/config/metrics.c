/* Expands metric configurations into metrics, and links derived metrics to their inputs. */
#include "config/stage_config.h"

#include "base/string_utils.h"
#include "config/score_columns.h"

enum { MAX_METRICS = 1000 };

static void add_metrics(Diagnostics *diagnostics, Pipeline *pipeline, const StageConfig *config) {
    StringList used_names =
        string_split(diagnostics->arena, SCORE_COLUMNS_BEFORE " " SCORE_COLUMNS_AFTER, ' ');
    for (size_t i = 0; i < pipeline->metrics.count; i++)
        PUSH(diagnostics->arena, used_names, pipeline->metrics.items[i].name);
    if (pipeline->metrics.count + config->variants.count > MAX_METRICS) {
        report_config_error(diagnostics, config->source_location,
                            "'metrics' expands to at least %zu metrics; the maximum is %d",
                            pipeline->metrics.count + config->variants.count, MAX_METRICS);
        return;
    }
    for (size_t i = 0; i < config->variants.count; i++) {
        const Settings *settings = &config->variants.items[i];
        const char *name =
            string_join_nonempty(diagnostics->arena, config->label, settings->swept_options);
        if (string_list_find(used_names, name) < used_names.count)
            report_config_error(
                diagnostics, config->source_location,
                "scores.csv already has a column '%s'; give this metric a name with 'as'", name);
        PUSH(diagnostics->arena, pipeline->metrics,
             {.name = name,
              .plugin = config->plugin,
              .settings = settings,
              .lower_is_better = is_lower_better(config->plugin, settings)});
    }
}

/* Returns the index of the first metric of plugin `name`. If there is none, adds one with default
 * options. */
static size_t find_or_add_input_metric(Diagnostics *diagnostics, const Registry *registry,
                                       Pipeline *pipeline, const char *name,
                                       const char *source_location) {
    size_t count = pipeline->metrics.count;
    for (size_t i = 0; i < count; i++)
        if (string_equals_ignore_case(pipeline->metrics.items[i].plugin->descriptor.name, name))
            return i;
    StageConfigList added =
        read_stage_configs(diagnostics, registry, IOLENS_KIND_METRIC,
                           node_create(diagnostics->arena, NODE_SCALAR, name, source_location));
    if (added.count)
        add_metrics(diagnostics, pipeline, &added.items[0]);
    return count;
}

static bool update_dependency_depths(Pipeline *pipeline) {
    bool has_changed = false;
    for (size_t i = 0; i < pipeline->metrics.count; i++) {
        Metric *metric = &pipeline->metrics.items[i];
        for (size_t j = 0; j < metric->input_indexes.count; j++) {
            size_t input_depth =
                pipeline->metrics.items[metric->input_indexes.items[j]].dependency_depth;
            has_changed |= metric->dependency_depth <= input_depth;
            metric->dependency_depth = metric->dependency_depth <= input_depth
                                           ? input_depth + 1
                                           : metric->dependency_depth;
        }
    }
    return has_changed;
}

void resolve_metrics(Diagnostics *diagnostics, const Registry *registry, Pipeline *pipeline) {
    for (size_t i = 0; i < pipeline->metric_configs.count; i++)
        add_metrics(diagnostics, pipeline, &pipeline->metric_configs.items[i]);
    for (size_t i = 0; i < pipeline->metrics.count; i++) {
        const Plugin *plugin = pipeline->metrics.items[i].plugin;
        const char *source_location =
            arena_format(diagnostics->arena, "an input of %s", plugin->descriptor.name);
        for (const char *const *name = plugin->metric.inputs; plugin->metric.derive && *name;
             name++) {
            size_t input_index =
                find_or_add_input_metric(diagnostics, registry, pipeline, *name, source_location);
            PUSH(diagnostics->arena, pipeline->metrics.items[i].input_indexes, input_index);
        }
    }
    for (size_t iteration = 0; !diagnostics->error_count && update_dependency_depths(pipeline);
         iteration++)
        if (iteration > pipeline->metrics.count)
            report_config_error(diagnostics, pipeline->metric_configs.items[0].source_location,
                                "'metrics' has a dependency cycle among its derived metrics");
}
