/* Reads the keys `ingest`, `join` and `plugin_dirs`. */
#include "config/stage_config.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "config/keys.h"

static const iolens_option JOIN_OPTIONS[] = {
    {"on", IOLENS_OPTION_TEXT, .fallback = "jobID"},
    {"key", IOLENS_OPTION_TEXT, .fallback = ""},
    {"columns", IOLENS_OPTION_TEXT_LIST, .fallback = ""},
    {"prefix", IOLENS_OPTION_TEXT, .fallback = ""},
};
const OptionTable JOIN_KEYS = {JOIN_OPTIONS, IOLENS_COUNT(JOIN_OPTIONS)};

static StringList read_paths(Diagnostics *diagnostics, const Node *map, const char *key) {
    StringList paths = {};
    const Node *list = node_as_list(diagnostics->arena, node_get_value(map, key));
    for (size_t i = 0; i < list->members.count; i++) {
        const Node *path = list->members.items[i].value;
        if (require_scalar(diagnostics, path, key))
            PUSH(diagnostics->arena, paths,
                 path_join(diagnostics->arena, path->base_directory, path->text));
    }
    return paths;
}

StringList pipeline_read_plugin_dirs(Diagnostics *diagnostics, const Node *root) {
    return read_paths(diagnostics, root, "plugin_dirs");
}

/* With `auto`, the options of every ingest plugin are valid keys. */
static const char *format_other_keys(Arena *arena, const Registry *registry,
                                     const SourceConfig *source) {
    const char *keys = "plugin paths";
    if (source->join_options)
        keys = string_join_nonempty(arena, keys,
                                    string_join(arena, list_option_names(arena, JOIN_KEYS), " "));
    for (size_t i = 0; source->is_auto && i < registry->plugins.count; i++) {
        const Plugin *other = registry->plugins.items[i];
        for (size_t j = 0; other->descriptor.kind == IOLENS_KIND_INGEST && j < other->options.count;
             j++)
            if (!other->options.items[j].selects_jobs)
                keys = string_join_nonempty(arena, keys, other->options.items[j].name);
    }
    return keys;
}

bool source_set_plugin(Diagnostics *diagnostics, const Registry *registry, SourceConfig *source,
                       const Plugin *plugin) {
    source->stage.plugin = plugin;
    source->stage.label = plugin->descriptor.name;
    source->stage.parameters =
        read_parameter_grid(diagnostics, plugin->options, source->options, source->stage.label,
                            format_other_keys(diagnostics->arena, registry, source));
    source->stage.variants = expand_parameter_grid(
        diagnostics, plugin->options, source->stage.parameters, source->stage.source_location);
    if (source->stage.variants.count > 1)
        report_config_error(
            diagnostics, source->stage.source_location,
            "a run reads one table, so ingest options take one value; run once for each");
    if (!source->join_options && !plugin->ingest.read)
        report_config_error(diagnostics, source->stage.source_location,
                            "%s describes jobs that are already read; put it under 'join'",
                            source->stage.label);
    check_stage_options(diagnostics, &source->stage);
    return !diagnostics->error_count;
}

static SourceConfig read_source(Diagnostics *diagnostics, const Registry *registry, const Node *map,
                                const Settings *join_options) {
    SourceConfig source = {.stage = {"auto", .source_location = map->source_location},
                           .options = map,
                           .paths = read_paths(diagnostics, map, "paths"),
                           .join_options = join_options};
    const Node *name = node_get_value(map, "plugin");
    source.is_auto = !name || string_equals_ignore_case(name->text, "auto");
    const Plugin *plugin =
        source.is_auto ? nullptr : resolve_plugin(diagnostics, registry, IOLENS_KIND_INGEST, name);
    if (plugin)
        source_set_plugin(diagnostics, registry, &source, plugin);
    return source;
}

static void read_join(Diagnostics *diagnostics, const Registry *registry, const Node *map,
                      Pipeline *pipeline) {
    if (!node_get_value(map, "paths")) {
        report_config_error(diagnostics, map->source_location,
                            "a join needs 'paths', as in {paths: FILE}");
        return;
    }
    OptionValue *values = NEW(diagnostics->arena, OptionValue, IOLENS_COUNT(JOIN_OPTIONS));
    for (size_t i = 0; i < IOLENS_COUNT(JOIN_OPTIONS); i++)
        values[i] = read_single_value(diagnostics, map, JOIN_OPTIONS[i]);
    Settings join_options = {JOIN_KEYS, values, "", ""};
    PUSH(diagnostics->arena, pipeline->joins,
         read_source(diagnostics, registry, map,
                     arena_copy(diagnostics->arena, &join_options, 1, sizeof join_options)));
}

bool pipeline_read_sources(Diagnostics *diagnostics, const Registry *registry, const Node *ingest,
                           const Node *joins, Pipeline *pipeline) {
    if (get_limits_error())
        report_config_error(diagnostics, LIMITS_VARIABLE, "%s", get_limits_error());
    const Node *map = expand_stage_shorthand(diagnostics, ingest);
    if (map)
        pipeline->ingest = read_source(diagnostics, registry, map, nullptr);
    joins = node_as_list(diagnostics->arena, joins);
    for (size_t i = 0; i < joins->members.count; i++)
        read_join(diagnostics, registry, joins->members.items[i].value, pipeline);
    return !diagnostics->error_count;
}
