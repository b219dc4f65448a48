/* Each function returns a new JSON reference, and takes ownership of its JSON arguments except
 * `definitions`. */
#include "config/schema.h"

#include "base/string_utils.h"
#include "common/number.h"
#include "config/json.h"
#include "config/keys.h"
#include "config/steps.h"

#include <math.h>

#define NUMBER_PATTERN " *[-+]?[0-9.]+([eE][-+]?[0-9]+)? *"

/* YAML 1.1 readers parse 1e9 as a string. */
static const char NUMBER_REGEX[] = "^" NUMBER_PATTERN "$";
static const char NUMBER_OR_RANGE_REGEX[] =
    "^" NUMBER_PATTERN "(\\.\\." NUMBER_PATTERN "(step" NUMBER_PATTERN ")?)?$";

static json_t *build_scalar_schema(void) {
    return json_pack("{s[sss]}", "type", "string", "number", "boolean");
}

static json_t *allow_list(json_t *item) {
    return json_pack("{s{ss} s{sO} so}", "if", "type", "array", "then", "items", item, "else",
                     item);
}

static json_t *build_value_schema(Arena *arena, const iolens_option *option, bool allows_sweep) {
    if (option->type == IOLENS_OPTION_FLAG)
        return json_pack("{s[bbssssii]}", "enum", 1, 0, "yes", "no", "on", "off", 1, 0);
    if (option->choices)
        return json_pack("{so}", "enum",
                         string_list_to_json(string_split(arena, option->choices, '|')));
    if (option->type != IOLENS_OPTION_INTEGER && option->type != IOLENS_OPTION_REAL)
        return build_scalar_schema();
    json_t *number =
        json_pack("{s[ss] ss}", "type", option->type == IOLENS_OPTION_REAL ? "number" : "integer",
                  "string", "pattern", allows_sweep ? NUMBER_OR_RANGE_REGEX : NUMBER_REGEX);
    if ((option->min != 0 || option->max != 0) && isfinite(option->min))
        json_object_set_new(number, "minimum", number_to_json(option->min));
    if ((option->min != 0 || option->max != 0) && isfinite(option->max))
        json_object_set_new(number, "maximum", number_to_json(option->max));
    return number;
}

static json_t *default_to_json(const iolens_option *option) {
    double number;
    if (option->type == IOLENS_OPTION_FLAG)
        return json_boolean(string_equals_ignore_case(option->fallback, "true"));
    return parse_number(option->fallback, &number) ? number_to_json(number)
                                                   : string_to_json(option->fallback);
}

static json_t *build_option_schema(Arena *arena, const iolens_option *option, bool allows_sweep) {
    json_t *schema = build_value_schema(arena, option, allows_sweep);
    if (allows_sweep || option->type >= IOLENS_OPTION_TEXT_LIST)
        schema = allow_list(schema);
    if (option->help)
        json_object_set_new(schema, "description", string_to_json(option->help));
    if (option->fallback && *option->fallback && option->type < IOLENS_OPTION_TEXT_LIST)
        json_object_set_new(schema, "default", default_to_json(option));
    return schema;
}

static json_t *build_properties(Arena *arena, OptionTable options, bool allows_sweep) {
    json_t *properties = json_object();
    for (size_t i = 0; i < options.count; i++)
        json_object_set_new(properties, options.items[i].name,
                            build_option_schema(arena, &options.items[i], allows_sweep));
    return properties;
}

/* A map with these options, the `extra_properties` (may be NULL), and no other keys. */
static json_t *build_map_schema(Arena *arena, OptionTable options, bool allows_sweep,
                                json_t *extra_properties) {
    json_t *properties = build_properties(arena, options, allows_sweep), *required = json_array();
    if (extra_properties)
        json_object_update_new(properties, extra_properties);
    for (size_t i = 0; i < options.count; i++)
        if (!options.items[i].fallback)
            json_array_append_new(required, json_string(options.items[i].name));
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", 0);
}

static json_t *build_host_properties(Arena *arena, const Plugin *plugin,
                                     const OptionTable *subkeys) {
    json_t *keys = subkeys ? build_properties(arena, *subkeys, false) : json_object();
    json_object_set_new(
        keys, "plugin",
        json_pack("{so}", "description", string_to_json(plugin->descriptor.summary)));
    if (plugin->descriptor.kind == IOLENS_KIND_INGEST)
        json_object_set_new(keys, "paths", allow_list(build_scalar_schema()));
    else
        json_object_set_new(keys, "as", build_scalar_schema());
    return keys;
}

/* NAME, or {plugin: NAME, OPTION: VALUE}. The reserved name accepts any keys. */
static json_t *build_stage_schema(Arena *arena, const Registry *registry, const PipelineKey *key) {
    iolens_kind kind = key->plugin_kind;
    bool is_join = key->subkeys == &JOIN_KEYS;
    StringList names = registry_list_names(arena, registry, kind);
    json_t *cases = json_array();
    for (size_t i = 0; i < names.count; i++) {
        const Plugin *plugin = registry_find(registry, kind, names.items[i]);
        json_array_append_new(
            cases, json_pack("{s{s{s{ss}} s[s]} so}", "if", "properties", "plugin", "const",
                             names.items[i], "required", "plugin", "then",
                             build_map_schema(arena, plugin->options, kind != IOLENS_KIND_INGEST,
                                              build_host_properties(arena, plugin, key->subkeys))));
    }
    if (key->reserved_name)
        PUSH(arena, names, key->reserved_name);
    json_t *name = json_pack("{so}", "enum", string_list_to_json(names));
    return json_pack("{s{ss} s{s{sO} s[s] so} so}", "if", "type", "object", "then", "properties",
                     "plugin", name, "required", is_join ? "paths" : "plugin", "allOf", cases,
                     "else", name);
}

/* NAME, NAME: VALUE for its first option, or NAME: {OPTION: VALUE}. */
static json_t *build_step_schema(Arena *arena, const Registry *registry) {
    StringList names = list_step_names(arena, registry);
    json_t *steps = json_object();
    for (size_t i = 0; i < names.count; i++) {
        const Step *step = find_step(arena, registry, names.items[i]);
        json_t *first_option = step->options.count
                                   ? build_option_schema(arena, step->options.items, true)
                                   : json_false();
        json_object_set_new(steps, step->name,
                            json_pack("{so s{ss} so s{s[{ss}o]}}", "description",
                                      string_to_json(step->summary), "if", "type", "object", "then",
                                      build_map_schema(arena, step->options, true, nullptr), "else",
                                      "anyOf", "type", "null", first_option));
    }
    return json_pack("{s{ss} s{so sb si si} s{so}}", "if", "type", "object", "then", "properties",
                     steps, "additionalProperties", 0, "minProperties", 1, "maxProperties", 1,
                     "else", "enum", string_list_to_json(names));
}

/* Adds `item` to `definitions`, and returns the schema of one or several references to it. */
static json_t *define_list(Arena *arena, json_t *definitions, const char *name, json_t *item) {
    json_object_set_new(definitions, name, item);
    return allow_list(json_pack("{ss}", "$ref", arena_format(arena, "#/definitions/%s", name)));
}

static json_t *build_key_schema(Arena *arena, const Registry *registry, const PipelineKey *key,
                                json_t *definitions) {
    static const iolens_option FLAG = {.type = IOLENS_OPTION_FLAG};
    switch (key->form) {
    case KEY_FORM_VALUE:
        break;
    case KEY_FORM_VALUE_PER_GROUP: {
        json_t *value = build_option_schema(arena, &key->option, false);
        return json_pack("{s[O{ss so}]}", "anyOf", value, "type", "object", "additionalProperties",
                         value);
    }
    case KEY_FORM_MAP:
        return build_map_schema(arena, *key->subkeys, false, nullptr);
    case KEY_FORM_MAP_OR_FLAG:
        return json_pack("{s[oo]}", "anyOf", build_map_schema(arena, *key->subkeys, false, nullptr),
                         build_value_schema(arena, &FLAG, false));
    case KEY_FORM_PLUGIN:
        return build_stage_schema(arena, registry, key);
    case KEY_FORM_PLUGIN_LIST:
        return define_list(arena, definitions, key->option.name,
                           build_stage_schema(arena, registry, key));
    case KEY_FORM_STEP_LIST:
        return define_list(arena, definitions, key->option.name,
                           build_step_schema(arena, registry));
    }
    return build_option_schema(arena, &key->option, false);
}

void print_schema(Arena *arena, const Registry *registry, FILE *file) {
    json_t *keys = json_object(), *definitions = json_object();
    for (size_t i = 0; i < PIPELINE_KEYS.count; i++)
        json_object_set_new(
            keys, PIPELINE_KEYS.items[i].option.name,
            build_key_schema(arena, registry, &PIPELINE_KEYS.items[i], definitions));
    json_t *schema = json_pack("{ss ss ss so s[s] s[{s[ss]}{s[s]}] sb so}", "$schema",
                               "http://json-schema.org/draft-07/schema#", "title",
                               "iolens pipeline", "type", "object", "properties", keys, "required",
                               "ingest", "anyOf", "required", "cluster", "metrics", "required",
                               "analysis", "additionalProperties", 0, "definitions", definitions);
    if (!schema)
        exit_out_of_memory();
    json_dumpf(schema, file, JSON_INDENT(1));
    fputc('\n', file);
    json_decref(schema);
}
