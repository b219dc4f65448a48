#include "cli/placeholders.h"

#include "base/string_utils.h"
#include "config/keys.h"
#include "config/steps.h"

static iolens_status refuse_input(iolens_host *host, const iolens_input *, iolens_table *) {
    return host->fail(host, IOLENS_FAILED, "the plugin is not loaded");
}

static iolens_status refuse_features(iolens_host *host, iolens_state, const iolens_features *,
                                     iolens_transform_output *) {
    return host->fail(host, IOLENS_FAILED, "the plugin is not loaded");
}

/* Returns the plugin name in `item`, which stands under `key`, or "" if it names no plugin. */
static const char *get_plugin_name(const PipelineKey *key, const Node *item) {
    if (key->form == KEY_FORM_STEP_LIST) {
        const Node *name = get_step_name(item);
        return name && !find_builtin_step(name->text) ? name->text : "";
    }
    const Node *name = item->kind == NODE_MAP ? node_get_value(item, "plugin") : item;
    if (!name || (key->reserved_name && string_equals_ignore_case(name->text, key->reserved_name)))
        return "";
    return name->text;
}

/* Declares the keys of each item that names `plugin` as list options, which accept any value. */
static void add_options(Arena *arena, const Node *root, Plugin *plugin) {
    LIST(iolens_option) options = {};
    StringList taken_names = string_split(arena, "plugin as paths", ' ');
    const iolens_option *host_option = get_host_option(plugin, 0);
    if (host_option) {
        PUSH(arena, options, *host_option);
        PUSH(arena, taken_names, host_option->name);
    }
    for (size_t i = 0; plugin->descriptor.kind == IOLENS_KIND_INGEST && i < JOIN_KEYS.count; i++)
        PUSH(arena, taken_names, JOIN_KEYS.items[i].name);
    for (size_t key_index = 0; key_index < PIPELINE_KEYS.count; key_index++) {
        const PipelineKey *key = &PIPELINE_KEYS.items[key_index];
        const Node *list = node_as_list(arena, node_get_value(root, key->option.name));
        for (size_t i = 0; key->plugin_kind == plugin->descriptor.kind && i < list->members.count;
             i++) {
            const Node *item = list->members.items[i].value;
            if (!string_equals_ignore_case(get_plugin_name(key, item), plugin->descriptor.name))
                continue;
            const Node *map =
                key->form == KEY_FORM_STEP_LIST ? get_step_options(arena, item) : item;
            for (size_t j = 0; j < map->members.count; j++) {
                const char *name = map->members.items[j].key->text;
                if (string_list_find(taken_names, name) < taken_names.count)
                    continue;
                PUSH(arena, options, {name, IOLENS_OPTION_TEXT_LIST, .fallback = ""});
                PUSH(arena, taken_names, name);
            }
        }
    }
    plugin->options = (OptionTable){options.items, options.count};
}

static Plugin *create_placeholder(Arena *arena, iolens_kind kind, const char *name) {
    Plugin *plugin = NEW(arena, Plugin, 1);
    plugin->descriptor =
        (iolens_plugin){.kind = kind, .name = name, .flags = IOLENS_IGNORES_TARGET};
    if (kind == IOLENS_KIND_INGEST)
        plugin->ingest = (iolens_ingest_vtable){.read = refuse_input,
                                                .default_target = "(the plugin's default)"};
    /* A transform with `apply` may add columns, so later steps can name any. */
    if (kind == IOLENS_KIND_TRANSFORM)
        plugin->transform = (iolens_transform_vtable){.apply = refuse_features};
    return plugin;
}

StringList register_placeholders(Arena *arena, Registry *registry, const Node *root) {
    StringList names = {};
    for (size_t key_index = 0; key_index < PIPELINE_KEYS.count; key_index++) {
        const PipelineKey *key = &PIPELINE_KEYS.items[key_index];
        const Node *list = node_as_list(arena, node_get_value(root, key->option.name));
        for (size_t i = 0; key->plugin_kind && i < list->members.count; i++) {
            const char *name = get_plugin_name(key, list->members.items[i].value);
            if (!*name || registry_find(registry, key->plugin_kind, name))
                continue;
            Plugin *plugin = create_placeholder(arena, key->plugin_kind, name);
            add_options(arena, root, plugin);
            PUSH(arena, registry->plugins, plugin);
            PUSH(arena, names, name);
        }
    }
    return names;
}
