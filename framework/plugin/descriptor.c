#include "plugin/descriptor.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "plugin/kinds.h"

const char *get_kind_name(iolens_kind kind) {
    return KINDS[kind].name;
}

/* Fields that an older plugin lacks are zeroed; extra fields of a newer plugin are ignored. */
static void copy_struct(void *destination, size_t destination_size, const void *source,
                        size_t source_size) {
    memset(destination, 0, destination_size);
    memcpy(destination, source, min_size(destination_size, source_size));
}

iolens_column descriptor_read_column(const Plugin *plugin, const void *column) {
    iolens_column copy;
    copy_struct(&copy, sizeof copy, column, plugin->descriptor.column_size);
    if (!copy.name)
        copy.name = "";
    return copy;
}

bool is_valid_identifier(const char *name) {
    return name && *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

const iolens_option *get_host_option(const Plugin *plugin, size_t index) {
    auto host_option = KINDS[plugin->descriptor.kind].host_options[index];
    bool applies =
        (plugin->descriptor.flags & host_option.required_flags) == host_option.required_flags &&
        !plugin_has_flag(plugin, host_option.excluded_flags);
    return applies ? host_option.option : nullptr;
}

static const char *read_options(Arena *arena, Plugin *plugin) {
    const iolens_plugin *descriptor = &plugin->descriptor;
    if (descriptor->option_count && !descriptor->options)
        return arena_format(arena, "'option_count' is %zu, but 'options' is NULL",
                            descriptor->option_count);
    LIST(iolens_option) options = {};
    StringList used_names = string_split(arena, "plugin as paths", ' ');
    for (size_t i = 0; i < IOLENS_COUNT(KINDS->host_options); i++)
        if (get_host_option(plugin, i))
            PUSH(arena, options, *get_host_option(plugin, i));
    for (size_t i = 0; i < options.count; i++)
        PUSH(arena, used_names, options.items[i].name);
    for (size_t i = 0; i < descriptor->option_count; i++) {
        iolens_option option;
        copy_struct(&option, sizeof option,
                    (const char *)descriptor->options + i * descriptor->option_size,
                    descriptor->option_size);
        if (!is_valid_identifier(option.name) || (unsigned)option.type > IOLENS_OPTION_COMMAND)
            return arena_format(arena, "options[%zu] has an invalid 'name' or 'type'", i);
        if (string_list_find(used_names, option.name) < used_names.count)
            return arena_format(arena, "the option name '%s' is reserved or declared twice",
                                option.name);
        PUSH(arena, options, option);
        PUSH(arena, used_names, option.name);
    }
    plugin->options = (OptionTable){options.items, options.count};
    return nullptr;
}

static const char *read_vtable(Arena *arena, Plugin *plugin) {
    const void *vtable = plugin->descriptor.vtable;
    if (!vtable)
        return "'vtable' is NULL";
    size_t size = *(const size_t *)vtable;
    if (size == 0)
        return "its vtable does not set 'size'";
    unsigned kind = plugin->descriptor.kind;
    if (kind < FIRST_KIND || kind >= KIND_COUNT)
        return arena_format(arena, "'kind' has the unknown value %u", kind);
    /* All members of the union start at one address. */
    copy_struct(&plugin->ingest, KINDS[kind].vtable_size, vtable, size);
    return KINDS[kind].validate_vtable(arena, plugin);
}

bool is_lower_better(const Plugin *plugin, const Settings *settings) {
    if (!plugin_has_flag(plugin, IOLENS_ASKS_DIRECTION))
        return plugin->metric.lower_is_better;
    const char *direction = settings_get_string(settings, "better");
    return direction && string_equals(direction, "lower");
}

const char *descriptor_read(Arena *arena, const iolens_plugin *exported, Plugin *plugin) {
    if (exported->abi_version != IOLENS_ABI_VERSION)
        return arena_format(arena,
                            "it was built for plugin ABI version %u, and this iolens has version "
                            "%d; rebuild it against this iolens's header",
                            exported->abi_version, IOLENS_ABI_VERSION);
    copy_struct(&plugin->descriptor, sizeof plugin->descriptor, exported, exported->size);
    if (!is_valid_identifier(plugin->descriptor.name))
        return arena_format(
            arena, "'name' is '%s', but must consist of lower-case letters, digits and '_'",
            plugin->descriptor.name ? plugin->descriptor.name : "");
    if (!plugin->descriptor.version || !plugin->descriptor.summary)
        return "'version' and 'summary' must not be NULL";
    const char *error_message = read_vtable(arena, plugin);
    return error_message ? error_message : read_options(arena, plugin);
}
