#include "config/stage_config.h"

#include "base/string_utils.h"
#include "runtime/call.h"

#include <math.h>
#include <stdlib.h>

const Plugin *resolve_plugin(Diagnostics *diagnostics, const Registry *registry, iolens_kind kind,
                             const Node *name) {
    if (!require_scalar(diagnostics, name, "plugin"))
        return nullptr;
    const Plugin *plugin = registry_find(registry, kind, name->text);
    if (plugin)
        return plugin;
    /* NOLINTNEXTLINE(*.EnumCastOutOfRange): 0 is any kind. */
    plugin = registry_find(registry, 0, name->text);
    const char *hint = format_suggestion(diagnostics->arena, name->text,
                                         registry_list_names(diagnostics->arena, registry, kind));
    if (plugin)
        report_config_error(diagnostics, name->source_location,
                            "'%s' is a plugin of kind %s, but this key needs kind %s; %s",
                            name->text, get_kind_name(plugin->descriptor.kind), get_kind_name(kind),
                            hint);
    else
        report_config_error(diagnostics, name->source_location, "unknown %s plugin '%s'; %s%s",
                            get_kind_name(kind), name->text, hint,
                            strchr(hint, '?') ? "" : "; --plugin-dir adds your own");
    return nullptr;
}

const Node *expand_stage_shorthand(Diagnostics *diagnostics, const Node *node) {
    if (node->kind == NODE_SCALAR)
        return node_create_pair(diagnostics->arena, "plugin", node);
    if (node_get_value(node, "plugin"))
        return node;
    report_config_error(diagnostics, node->source_location,
                        "this entry needs the key 'plugin', as in {plugin: NAME, OPTION: VALUE}");
    return nullptr;
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* If true, k is the plugin's first option. */
static bool has_k_option(const Plugin *plugin) {
    return plugin->descriptor.kind == IOLENS_KIND_CLUSTER &&
           !plugin_has_flag(plugin, IOLENS_CHOOSES_K);
}

/* Returns the parameter grid without the values of k, since one call may fit every k. */
static const ParameterValues *omit_k_values(Arena *arena, const StageConfig *config) {
    if (!has_k_option(config->plugin))
        return config->parameters;
    ParameterValues *parameters = arena_copy(
        arena, config->parameters, config->plugin->options.count, sizeof(ParameterValues));
    parameters[0] = (ParameterValues){};
    PUSH(arena, parameters[0], {.number = NAN});
    return parameters;
}

void check_plugin_options(Diagnostics *diagnostics, const Plugin *plugin, SettingsList variants,
                          const char *location) {
    const iolens_plugin *descriptor = &plugin->descriptor;
    for (size_t i = 0; descriptor->check && !diagnostics->error_count && i < variants.count; i++) {
        Call call;
        iolens_host *host = call_begin(&call, descriptor->name, &variants.items[i], 0, 0);
        CallResult result = call_end(&call, descriptor->check(host), diagnostics->arena);
        if (result.status != IOLENS_OK)
            report_config_error(diagnostics, location, "%s: %s", descriptor->name, result.message);
    }
}

void check_stage_options(Diagnostics *diagnostics, const StageConfig *config) {
    check_plugin_options(diagnostics, config->plugin, config->variants, config->source_location);
}

StageConfigList read_stage_configs(Diagnostics *diagnostics, const Registry *registry,
                                   iolens_kind kind, const Node *list) {
    StageConfigList configs = {};
    size_t value_count = 0;
    list = node_as_list(diagnostics->arena, list);
    for (size_t i = 0; i < list->members.count; i++) {
        const Node *map = expand_stage_shorthand(diagnostics, list->members.items[i].value);
        if (map && kind == IOLENS_KIND_FEATSEL && map->members.count == 1 &&
            string_equals_ignore_case(node_get_value(map, "plugin")->text, "all")) {
            PUSH(diagnostics->arena, configs,
                 {.label = "all",
                  .variants = expand_parameter_grid(diagnostics, (OptionTable){}, nullptr, "")});
            continue;
        }
        const Plugin *plugin =
            map ? resolve_plugin(diagnostics, registry, kind, node_get_value(map, "plugin"))
                : nullptr;
        if (!plugin)
            continue;
        StageConfig config = {.label = plugin->descriptor.name,
                              .source_location = map->source_location,
                              .plugin = plugin};
        const Node *label = node_get_value(map, "as");
        if (label && require_scalar(diagnostics, label, "as"))
            config.label = string_escape(diagnostics->arena, label->text);
        config.parameters = read_parameter_grid(diagnostics, plugin->options, map,
                                                plugin->descriptor.name, "plugin as");
        config.variants =
            expand_parameter_grid(diagnostics, plugin->options,
                                  omit_k_values(diagnostics->arena, &config), map->source_location);
        value_count +=
            config.variants.count + (has_k_option(plugin) ? config.parameters[0].count : 0);
        if (!check_sweep_size(diagnostics, config.source_location, value_count))
            break;
        check_stage_options(diagnostics, &config);
        PUSH(diagnostics->arena, configs, config);
    }
    return configs;
}

static void collect_k_values(Arena *arena, ClustererConfig *clusterer) {
    if (!has_k_option(clusterer->stage.plugin)) {
        PUSH(arena, clusterer->k_values, 0);
        return;
    }
    ParameterValues values = clusterer->stage.parameters[0];
    for (size_t i = 0; i < values.count; i++)
        PUSH(arena, clusterer->k_values,
             values.items[i].string ? (size_t)values.items[i].number : 0);
    if (clusterer->k_values.count)
        qsort(clusterer->k_values.items, clusterer->k_values.count, sizeof(size_t), compare_sizes);
}

ClustererConfigList read_clusterer_configs(Diagnostics *diagnostics, const Registry *registry,
                                           const Node *list) {
    StageConfigList stages = read_stage_configs(diagnostics, registry, IOLENS_KIND_CLUSTER, list);
    ClustererConfigList clusterers = {};
    for (size_t i = 0; i < stages.count; i++) {
        ClustererConfig clusterer = {.stage = stages.items[i]};
        collect_k_values(diagnostics->arena, &clusterer);
        PUSH(diagnostics->arena, clusterers, clusterer);
    }
    return clusterers;
}
