/* Reads the key `preprocess`. */
#include "config/steps.h"

#include "base/string_utils.h"
#include "config/stage_config.h"

/* Holds the value of `NAME: VALUE` until the step is known: --set applies before plugins load. */
static const char FIRST_OPTION_KEY[] = "";

const Node *get_step_name(const Node *item) {
    if (item->kind == NODE_MAP && item->members.count == 1)
        return item->members.items[0].key;
    return item->kind == NODE_SCALAR ? item : nullptr;
}

const Node *get_step_options(Arena *arena, const Node *item) {
    const Node *name = get_step_name(item);
    const Node *value = name ? node_get_value(item, name->text) : nullptr;
    if (!value)
        return node_create(arena, NODE_MAP, "", item->source_location);
    return value->kind == NODE_MAP ? value : node_create_pair(arena, FIRST_OPTION_KEY, value);
}

/* If --set also gives the first option by name, that value wins. */
static const Node *name_first_option(Arena *arena, const Step *step, const Node *options) {
    const Node *value = node_get_value(options, FIRST_OPTION_KEY);
    if (!value)
        return options;
    const char *name = step->options.count ? step->options.items[0].name : value->text;
    Node *named = node_find_key(options, name) < options->members.count
                      ? node_create(arena, NODE_MAP, "", options->source_location)
                      : node_create_pair(arena, name, value);
    for (size_t i = 0; i < options->members.count; i++)
        if (!string_equals(options->members.items[i].key->text, FIRST_OPTION_KEY))
            PUSH(arena, named->members, options->members.items[i]);
    return named;
}

static StepConfig read_step_config(Diagnostics *diagnostics, const Step *step,
                                   const Node *options) {
    options = name_first_option(diagnostics->arena, step, options);
    StepConfig config = {step, .parameters = read_parameter_grid(diagnostics, step->options,
                                                                 options, step->name, "")};
    config.variants = expand_parameter_grid(diagnostics, step->options, config.parameters,
                                            options->source_location);
    const char *error = step->validate ? step->validate(&config.variants.items[0]) : nullptr;
    if (error && !diagnostics->error_count)
        report_config_error(diagnostics, options->source_location, "%s", error);
    if (step->plugin)
        check_plugin_options(diagnostics, step->plugin, config.variants, options->source_location);
    return config;
}

static const Step *resolve_step(Diagnostics *diagnostics, const Registry *registry,
                                const Node *item) {
    const Node *name = get_step_name(item);
    if (!name) {
        report_config_error(
            diagnostics, item->source_location,
            "a step is 'NAME' or 'NAME: {OPTION: VALUE}', each after a dash of its own");
        return nullptr;
    }
    const Step *step = find_step(diagnostics->arena, registry, name->text);
    if (step)
        return step;
    const char *hint = format_suggestion(diagnostics->arena, name->text,
                                         list_step_names(diagnostics->arena, registry));
    report_config_error(diagnostics, name->source_location, "unknown preprocessing step '%s'; %s%s",
                        name->text, hint, strchr(hint, '?') ? "" : "; --plugin-dir adds your own");
    return nullptr;
}

/* Unless `steps` has a `missing` step, inserts one before the first step that needs it, or last. */
static void add_default_missing(Diagnostics *diagnostics, StepConfigList *steps) {
    size_t index = steps->count;
    for (size_t i = steps->count; i-- > 0;) {
        if (steps->items[i].step == &MISSING_STEP)
            return;
        if (steps->items[i].step->follows_default_missing)
            index = i;
    }
    StepConfig config =
        read_step_config(diagnostics, &MISSING_STEP,
                         node_create(diagnostics->arena, NODE_MAP, "", MISSING_STEP.name));
    PUSH(diagnostics->arena, *steps, config);
    memmove(&steps->items[index + 1], &steps->items[index],
            (steps->count - 1 - index) * sizeof config);
    steps->items[index] = config;
}

StepConfigList read_steps(Diagnostics *diagnostics, const Registry *registry, const Node *list) {
    StepConfigList steps = {};
    size_t variant_count = 0;
    list = node_as_list(diagnostics->arena, list);
    for (size_t i = 0; i < list->members.count; i++) {
        const Node *item = list->members.items[i].value;
        const Step *step = resolve_step(diagnostics, registry, item);
        if (!step)
            continue;
        const Node *options = get_step_options(diagnostics->arena, item);
        StepConfig config = read_step_config(diagnostics, step, options);
        variant_count += config.variants.count;
        if (!check_sweep_size(diagnostics, options->source_location, variant_count))
            break;
        PUSH(diagnostics->arena, steps, config);
    }
    add_default_missing(diagnostics, &steps);
    return steps;
}
