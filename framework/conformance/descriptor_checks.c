/* Checks for descriptor errors that do not prevent loading. */
#include "conformance/checks.h"

#include "base/string_utils.h"
#include "config/options.h"

static const char *validate_flags(Arena *arena, const Plugin *plugin) {
#define FLAG(name, kind)                                                                           \
    {                                                                                              \
        name, #name, kind                                                                          \
    }
    static const struct {
        uint64_t flag;
        const char *name;
        iolens_kind kind;
    } FLAGS[] = {FLAG(IOLENS_IGNORES_COPIES, IOLENS_KIND_INGEST),
                 FLAG(IOLENS_READS_ANY_COLUMNS, IOLENS_KIND_INGEST),
                 FLAG(IOLENS_PREFERS_JOIN, IOLENS_KIND_INGEST),
                 FLAG(IOLENS_SEES_CORRELATED, IOLENS_KIND_FEATSEL),
                 FLAG(IOLENS_IGNORES_TARGET, IOLENS_KIND_FEATSEL),
                 FLAG(IOLENS_BASELINE, IOLENS_KIND_FEATSEL),
                 FLAG(IOLENS_TAKES_MISSING, IOLENS_KIND_TRANSFORM),
                 FLAG(IOLENS_CHOOSES_K, IOLENS_KIND_CLUSTER),
                 FLAG(IOLENS_NEEDS_KNOWN_LABELS, IOLENS_KIND_METRIC),
                 FLAG(IOLENS_ASKS_DIRECTION, IOLENS_KIND_METRIC)};
    uint64_t shared_flags =
        plugin->descriptor.kind == IOLENS_KIND_TRANSFORM ? IOLENS_SEES_CORRELATED : 0;
    for (size_t i = 0; i < IOLENS_COUNT(FLAGS); i++)
        if (plugin_has_flag(plugin, FLAGS[i].flag & ~shared_flags) &&
            plugin->descriptor.kind != FLAGS[i].kind)
            return arena_format(arena, "%s is a flag for plugins of kind %s", FLAGS[i].name,
                                get_kind_name(FLAGS[i].kind));
    return nullptr;
}

static const char *validate_ingest_vtable(Arena *arena, const iolens_ingest_vtable *ingest) {
    if (!ingest->summarise != !ingest->restore || !ingest->restore != !ingest->can_restore)
        return "the vtable must set all of `summarise`, `can_restore` and `restore`, or none";
    for (size_t i = 0; i < ingest->column_count; i++) {
        const iolens_column *column = &ingest->columns[i];
        if (!*column->name || (unsigned)column->type > IOLENS_CELL_SPARSE ||
            (unsigned)column->role > IOLENS_ROLE_AUXILIARY)
            return arena_format(arena, "column %zu has an invalid name, type or role", i + 1);
        for (size_t j = 0; j < i; j++)
            if (string_equals(ingest->columns[j].name, column->name))
                return arena_format(arena, "the column '%s' is declared twice", column->name);
    }
    return nullptr;
}

const char *check_descriptor(const PluginUnderTest *subject, const TestCase *) {
    const Plugin *plugin = subject->plugin;
    if (!*plugin->descriptor.version || !*plugin->descriptor.summary)
        return "the descriptor's `version` or `summary` is empty";
    const char *error = validate_flags(subject->arena, plugin);
    return error || plugin->descriptor.kind != IOLENS_KIND_INGEST
               ? error
               : validate_ingest_vtable(subject->arena, &plugin->ingest);
}

static const char *validate_option(Arena *arena, const iolens_option *option) {
    if (!option->help || !*option->help)
        return "has no help text";
    if (!(option->min <= option->max))
        return "has `min` greater than `max`; set both";
    if (option->choices && option->type != IOLENS_OPTION_TEXT &&
        option->type != IOLENS_OPTION_TEXT_LIST)
        return "has `choices`, which require IOLENS_OPTION_TEXT or IOLENS_OPTION_TEXT_LIST";
    Diagnostics diagnostics = {.arena = arena};
    read_parameter_values(&diagnostics, option, nullptr);
    return diagnostics.error_count ? "has a default that violates its type, bounds or choices"
                                   : nullptr;
}

const char *check_option_table(const PluginUnderTest *subject, const TestCase *) {
    OptionTable options = subject->plugin->options;
    for (size_t i = 0; i < options.count; i++) {
        const char *error = validate_option(subject->arena, &options.items[i]);
        if (error)
            return arena_format(subject->arena, "the option '%s' %s", options.items[i].name, error);
    }
    return nullptr;
}
