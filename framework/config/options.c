#include "config/options.h"

#include "base/name_index.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "common/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double MAX_EXACT_INTEGER = 0x1p53 - 1;

typedef struct {
    Diagnostics *diagnostics;
    const iolens_option *option;
    ParameterValues values;
    NameIndex seen_values;
} ParameterBuilder;

static void add_value(ParameterBuilder *builder, const Node *node, const char *text,
                      double number) {
    Arena *arena = builder->diagnostics->arena;
    if (name_index_add(arena, &builder->seen_values, text) == builder->values.count)
        PUSH(arena, builder->values, {text, number, .source_location = node->source_location});
}

static bool add_number(ParameterBuilder *builder, const Node *node, double number) {
    const iolens_option *option = builder->option;
    Diagnostics *diagnostics = builder->diagnostics;
    const char *text = number_to_string(diagnostics->arena, number);
    bool is_bounded = option->min != 0 || option->max != 0;
    if (option->type == IOLENS_OPTION_INTEGER &&
        (number != trunc(number) || fabs(number) > MAX_EXACT_INTEGER)) {
        report_config_error(diagnostics, node->source_location,
                            "'%s' needs a whole number below 2^53, not %s", option->name, text);
    } else if (is_bounded && (number < option->min || number > option->max)) {
        report_config_error(diagnostics, node->source_location, "'%s' must be %s %.15g, not %s",
                            option->name, number < option->min ? "at least" : "at most",
                            number < option->min ? option->min : option->max, text);
    } else {
        add_value(builder, node, text, number);
        return true;
    }
    return false;
}

static bool parse_range_number(Arena *arena, const char *start, const char *end, double *number) {
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return parse_number(arena_copy_string(arena, start, (size_t)(end - start)), number);
}

/* Expands "3..20" or "0.5..0.9 step 0.1". Returns false if the scalar is not a range. */
static bool add_range(ParameterBuilder *builder, const Node *node) {
    Diagnostics *diagnostics = builder->diagnostics;
    const char *end = node->text + strlen(node->text);
    const char *dots = strstr(node->text, "..");
    const char *step_keyword = dots ? strcasestr(dots, "step") : nullptr;
    double first, last, step = 1;
    if (!dots || dots[2] == '.' ||
        !parse_range_number(diagnostics->arena, node->text, dots, &first) ||
        !parse_range_number(diagnostics->arena, dots + 2, step_keyword ? step_keyword : end,
                            &last) ||
        (step_keyword &&
         !parse_range_number(diagnostics->arena, step_keyword + strlen("step"), end, &step)))
        return false;
    double step_count = floor((last - first) / step + 1e-9);
    if (first > last || step <= 0) {
        report_config_error(
            diagnostics, node->source_location,
            "the range '%s' is empty; it must be ascending with a positive step, as in 3..20",
            node->text);
    } else if (!step_keyword && builder->option->type == IOLENS_OPTION_REAL) {
        report_config_error(diagnostics, node->source_location,
                            "the range '%s' needs a step, as in '0.5..0.9 step 0.1'", node->text);
    } else if (step_count + (double)builder->values.count >= (double)get_limit(LIMIT_RUNS)) {
        report_config_error(diagnostics, node->source_location, "'%s' takes too many values: %s",
                            builder->option->name, get_limit_description(LIMIT_RUNS));
    } else {
        for (size_t i = 0; i <= (size_t)step_count; i++) {
            char rounded[NUMBER_STRING_SIZE]; /* So that 0.1 + 0.2 is 0.3. */
            snprintf(rounded, sizeof rounded, "%.15g", first + (double)i * step);
            if (!add_number(builder, node, strtod(rounded, nullptr)))
                break;
        }
    }
    return true;
}

static void add_numbers(ParameterBuilder *builder, const Node *node) {
    double number;
    if (parse_number(node->text, &number))
        add_number(builder, node, number);
    else if (!add_range(builder, node))
        report_config_error(
            builder->diagnostics, node->source_location,
            "'%s' needs a number such as 3, 0.8 or 1e9, a list such as [3, 7] or a range "
            "such as 3..20, not '%s'",
            builder->option->name, node->text);
}

static void add_flag(ParameterBuilder *builder, const Node *node) {
    StringList words =
        string_split(builder->diagnostics->arena, "false true no yes off on 0 1", ' ');
    size_t index = string_list_find(words, node->text);
    if (index < words.count)
        add_value(builder, node, words.items[index % 2], (double)(index % 2));
    else
        report_config_error(builder->diagnostics, node->source_location,
                            "'%s' needs true or false, not '%s'", builder->option->name,
                            node->text);
}

static void add_string(ParameterBuilder *builder, const Node *node) {
    Diagnostics *diagnostics = builder->diagnostics;
    if (!builder->option->choices) {
        add_value(builder, node, node->text, NAN);
        return;
    }
    StringList choices = string_split(diagnostics->arena, builder->option->choices, '|');
    size_t index = string_list_find(choices, node->text);
    if (index < choices.count)
        add_value(builder, node, choices.items[index], NAN);
    else
        report_config_error(diagnostics, node->source_location, "'%s' cannot be '%s'; %s",
                            builder->option->name, node->text,
                            format_suggestion(diagnostics->arena, node->text, choices));
}

static void add_items(ParameterBuilder *builder, const Node *node) {
    const iolens_option *option = builder->option;
    const Node *list = node_as_list(builder->diagnostics->arena, node);
    if (list->members.count == 0 && option->type != IOLENS_OPTION_TEXT_LIST)
        report_config_error(builder->diagnostics, node->source_location,
                            "'%s' needs at least one value", option->name);
    for (size_t i = 0; i < list->members.count; i++) {
        const Node *item = list->members.items[i].value;
        if (!require_scalar(builder->diagnostics, item, option->name))
            continue;
        if (option->type == IOLENS_OPTION_INTEGER || option->type == IOLENS_OPTION_REAL)
            add_numbers(builder, item);
        else if (option->type == IOLENS_OPTION_FLAG)
            add_flag(builder, item);
        else
            add_string(builder, item);
    }
}

static OptionValue collect_list_value(Arena *arena, ParameterValues values, const char *location) {
    const char **list = NEW(arena, const char *, values.count + 1);
    for (size_t i = 0; i < values.count; i++)
        list[i] = values.items[i].string;
    return (OptionValue){nullptr, NAN, list, location};
}

/* Unlike the items of a list, arguments may repeat and be empty. */
static OptionValue read_command(Diagnostics *diagnostics, const iolens_option *option,
                                const Node *node) {
    const Node *list = node_as_list(diagnostics->arena, node);
    const char **arguments = NEW(diagnostics->arena, const char *, list->members.count + 1);
    bool is_valid = list->members.count > 0;
    for (size_t i = 0; i < list->members.count; i++) {
        arguments[i] = list->members.items[i].value->text;
        is_valid &= list->members.items[i].value->kind == NODE_SCALAR && (i > 0 || *arguments[i]);
    }
    if (!is_valid)
        report_config_error(
            diagnostics, node->source_location,
            "'%s' needs a program and its arguments, as in [python3, mine.py]; put quotes "
            "around an argument such as null or {x}",
            option->name);
    const char *directory = path_resolve(diagnostics->arena, node->base_directory);
    return (OptionValue){directory ? directory : node->base_directory, NAN, arguments,
                         node->source_location};
}

ParameterValues read_parameter_values(Diagnostics *diagnostics, const iolens_option *option,
                                      const Node *node) {
    ParameterBuilder builder = {.diagnostics = diagnostics, .option = option};
    const Node *source = node;
    if (!node && option->fallback && *option->fallback)
        source =
            document_parse(diagnostics, option->fallback,
                           arena_format(diagnostics->arena, "the default of '%s'", option->name));
    if (source && option->type == IOLENS_OPTION_COMMAND)
        PUSH(diagnostics->arena, builder.values, read_command(diagnostics, option, source));
    else if (source)
        add_items(&builder, source);
    if (source && option->type == IOLENS_OPTION_TEXT_LIST) {
        OptionValue list =
            collect_list_value(diagnostics->arena, builder.values, source->source_location);
        builder.values.count = 0;
        PUSH(diagnostics->arena, builder.values, list);
    }
    if (builder.values.count == 0)
        PUSH(diagnostics->arena, builder.values, {.number = NAN});
    for (size_t i = 0; !node && i < builder.values.count; i++)
        builder.values.items[i].source_location = nullptr;
    return builder.values;
}

StringList list_option_names(Arena *arena, OptionTable options) {
    StringList names = {};
    for (size_t i = 0; i < options.count; i++)
        PUSH(arena, names, options.items[i].name);
    return names;
}

ParameterValues *read_parameter_grid(Diagnostics *diagnostics, OptionTable options, const Node *map,
                                     const char *owner, const char *other_keys) {
    StringList known_keys = list_option_names(diagnostics->arena, options);
    StringList other_key_names = string_split(diagnostics->arena, other_keys, ' ');
    for (size_t i = 0; *other_keys && i < other_key_names.count; i++)
        PUSH(diagnostics->arena, known_keys, other_key_names.items[i]);
    validate_keys(diagnostics, map, known_keys, owner);

    ParameterValues *parameters = NEW(diagnostics->arena, ParameterValues, options.count);
    for (size_t i = 0; i < options.count; i++) {
        const iolens_option *option = &options.items[i];
        const Node *node = node_get_value(map, option->name);
        if (!node && !option->fallback)
            report_config_error(diagnostics, map->source_location, "%s needs '%s'", owner,
                                option->name);
        parameters[i] = read_parameter_values(diagnostics, option, node);
    }
    return parameters;
}

StringList list_value_items(const OptionValue *value) {
    StringList items = {(const char **)value->list, 0};
    while (items.items && items.items[items.count])
        items.count++;
    return items;
}

static const char *format_option(Arena *arena, const iolens_option *option,
                                 const OptionValue *value) {
    bool is_scalar = value->string && !value->list;
    return arena_format(arena, "%s=%s", option->name,
                        is_scalar ? value->string
                                  : string_join(arena, list_value_items(value), "|"));
}

static Settings build_combination(Arena *arena, OptionTable options,
                                  const ParameterValues *parameters, size_t index, size_t count) {
    OptionValue *values = NEW(arena, OptionValue, options.count);
    const char *explicit_options = "", *swept_options = "";
    for (size_t i = 0; i < options.count; i++) {
        size_t length = max_size(parameters[i].count, 1);
        count = max_size(count / length, 1);
        values[i] = parameters[i].items[index / count % length];
        if (!values[i].source_location && parameters[i].count == 1)
            continue;
        const char *text = format_option(arena, &options.items[i], &values[i]);
        explicit_options = string_join_nonempty(arena, explicit_options, text);
        swept_options = parameters[i].count > 1 ? string_join_nonempty(arena, swept_options, text)
                                                : swept_options;
    }
    return (Settings){options, values, explicit_options, swept_options};
}

SettingsList expand_parameter_grid(Diagnostics *diagnostics, OptionTable options,
                                   const ParameterValues *parameters, const char *location) {
    size_t count = 1;
    for (size_t i = 0; i < options.count && count <= get_limit(LIMIT_RUNS); i++)
        count *= parameters[i].count;
    if (count > get_limit(LIMIT_RUNS))
        report_config_error(diagnostics, location, "this sweep is too large: %s",
                            get_limit_description(LIMIT_RUNS));
    if (diagnostics->error_count)
        count = 1;
    SettingsList variants = {};
    for (size_t index = 0; index < count; index++)
        PUSH(diagnostics->arena, variants,
             build_combination(diagnostics->arena, options, parameters, index, count));
    return variants;
}

bool check_sweep_size(Diagnostics *diagnostics, const char *location, size_t value_count) {
    if (value_count <= 2 * get_limit(LIMIT_RUNS))
        return true;
    report_config_error(diagnostics, location, "the sweeps are too large: %s",
                        get_limit_description(LIMIT_RUNS));
    return false;
}

OptionValue read_single_value(Diagnostics *diagnostics, const Node *map, iolens_option option) {
    const Node *node = node_get_value(map, option.name);
    ParameterValues values = read_parameter_values(diagnostics, &option, node);
    if (node && values.count > 1)
        report_config_error(diagnostics, node->source_location, "'%s' takes one value, not a sweep",
                            option.name);
    return values.items[0];
}
