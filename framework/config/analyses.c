/* The key `analysis`, and the analyses that run without it. */
#include "config/stage_config.h"

#include <stdlib.h>
#include <string.h>

static int compare_default_orders(const void *a, const void *b) {
    const Plugin *left = *(const Plugin *const *)a, *right = *(const Plugin *const *)b;
    if (left->analysis.default_order != right->analysis.default_order)
        return left->analysis.default_order < right->analysis.default_order ? -1 : 1;
    return strcmp(left->descriptor.name, right->descriptor.name);
}

static StageConfigList list_default_analyses(Diagnostics *diagnostics, const Registry *registry) {
    LIST(const Plugin *) plugins = {};
    for (size_t i = 0; i < registry->plugins.count; i++) {
        const Plugin *plugin = registry->plugins.items[i];
        if (plugin->descriptor.kind == IOLENS_KIND_ANALYSIS && plugin->analysis.default_order)
            PUSH(diagnostics->arena, plugins, plugin);
    }
    if (plugins.count)
        qsort(plugins.items, plugins.count, sizeof(Plugin *), compare_default_orders);
    StageConfigList analyses = {};
    for (size_t i = 0; i < plugins.count; i++) {
        const Node *name = node_create(diagnostics->arena, NODE_SCALAR,
                                       plugins.items[i]->descriptor.name, "the default analyses");
        StageConfigList configs =
            read_stage_configs(diagnostics, registry, IOLENS_KIND_ANALYSIS, name);
        if (configs.count)
            PUSH(diagnostics->arena, analyses, configs.items[0]);
    }
    return analyses;
}

void read_analyses(Diagnostics *diagnostics, const Registry *registry, const Node *list,
                   Pipeline *pipeline) {
    pipeline->has_analysis_key = list != nullptr;
    pipeline->analyses = list
                             ? read_stage_configs(diagnostics, registry, IOLENS_KIND_ANALYSIS, list)
                             : list_default_analyses(diagnostics, registry);
    for (size_t i = 0; i < pipeline->analyses.count; i++) {
        const StageConfig *config = &pipeline->analyses.items[i];
        if (config->variants.count > 1)
            report_config_error(
                diagnostics, config->source_location,
                "analysis '%s' has %zu combinations of option values, but an analysis cannot "
                "be swept; give each option one value",
                config->label, config->variants.count);
    }
}
