#include "config/overrides.h"

#include "base/string_utils.h"
#include "config/keys.h"
#include "config/steps.h"

#include <stdlib.h>

enum { MAX_PATH_COMPONENTS = 8 };

typedef struct {
    Diagnostics *diagnostics;
    StringList path;
    const Node *value;
} Override;

/* The form of the top-level key with which the path starts. */
static KeyForm get_key_form(const Override *override) {
    const PipelineKey *key = find_pipeline_key(PIPELINE_KEYS, override->path.items[0]);
    return key ? key->form : KEY_FORM_MAP;
}

static const char *get_item_name(const Node *item) {
    const Node *name = node_get_value(item, "as");
    if (!name)
        name = node_get_value(item, "plugin");
    if (!name && item->kind == NODE_MAP && item->members.count == 1)
        name = item->members.items[0].key;
    return name ? name->text : item->text;
}

/* Returns the index of the item that `component` names, or members.count after an error. */
static size_t find_item(const Override *override, const Node *list, const char *component) {
    Arena *arena = override->diagnostics->arena;
    size_t count = list->members.count;
    if (!component[strspn(component, "0123456789")] && strtoull(component, nullptr, 10) < count)
        return strtoull(component, nullptr, 10);
    StringList names = {};
    size_t match_count = 0;
    for (size_t i = 0; i < count; i++) {
        PUSH(arena, names, get_item_name(list->members.items[i].value));
        match_count += string_equals_ignore_case(names.items[i], component);
    }
    if (match_count == 1)
        return string_list_find(names, component);
    report_config_error(
        override->diagnostics, override->value->source_location,
        "the pipeline has %s entry '%s'; %s", match_count ? "more than one" : "no", component,
        match_count ? "use its zero-based index" : format_suggestion(arena, component, names));
    return count;
}

static Node *copy_node(Arena *arena, const Node *node) {
    Node *copy = arena_copy(arena, node, 1, sizeof *node);
    copy->members.items =
        arena_copy(arena, node->members.items, node->members.count, sizeof(NodeMember));
    return copy;
}

static const Node *set_in_map(const Override *override, const Node *map, size_t depth);

static const Node *set_in_item(const Override *override, const Node *item, size_t depth) {
    Arena *arena = override->diagnostics->arena;
    if (get_key_form(override) != KEY_FORM_STEP_LIST)
        return set_in_map(
            override, item->kind == NODE_SCALAR ? node_create_pair(arena, "plugin", item) : item,
            depth);
    const Node *options = get_step_options(arena, item);
    return node_create_pair(arena, get_item_name(item), set_in_map(override, options, depth));
}

static const Node *set_in_list(const Override *override, const Node *list, size_t depth) {
    size_t index = find_item(override, list, override->path.items[depth]);
    if (index == list->members.count)
        return list;
    Node *copy = copy_node(override->diagnostics->arena, list);
    copy->members.items[index].value =
        set_in_item(override, list->members.items[index].value, depth + 1);
    return copy;
}

static const Node *set_below_key(const Override *override, const Node *node, size_t depth) {
    KeyForm form = depth == 1 ? get_key_form(override) : KEY_FORM_MAP;
    if ((form == KEY_FORM_PLUGIN_LIST || form == KEY_FORM_STEP_LIST) &&
        depth < override->path.count)
        return set_in_list(override, node_as_list(override->diagnostics->arena, node), depth);
    if (form == KEY_FORM_PLUGIN)
        return set_in_item(override, node, depth);
    return set_in_map(override, node, depth);
}

static const Node *set_in_map(const Override *override, const Node *map, size_t depth) {
    if (depth == override->path.count)
        return override->value;
    Arena *arena = override->diagnostics->arena;
    const char *location = override->value->source_location;
    const char *component = override->path.items[depth];
    Node *copy =
        map->kind == NODE_MAP ? copy_node(arena, map) : node_create(arena, NODE_MAP, "", location);
    size_t index = node_find_key(copy, component);
    if (index == copy->members.count)
        PUSH(arena, copy->members,
             {node_create(arena, NODE_SCALAR, component, location),
              node_create(arena, NODE_NULL, "", location)});
    copy->members.items[index].value =
        set_below_key(override, copy->members.items[index].value, depth + 1);
    return copy;
}

#define OVERRIDE_PREFIX "--set "

bool is_override_location(const char *location) {
    return location && strncmp(location, OVERRIDE_PREFIX, strlen(OVERRIDE_PREFIX)) == 0;
}

const Node *apply_override(Diagnostics *diagnostics, const Node *root, const char *assignment) {
    Arena *arena = diagnostics->arena;
    const char *location = arena_format(arena, OVERRIDE_PREFIX "%s", assignment);
    const char *equals = strchrnul(assignment, '=');
    StringList path = string_split(
        arena, arena_copy_string(arena, assignment, (size_t)(equals - assignment)), '.');
    if (!*equals || string_list_find(path, "") < path.count || path.count > MAX_PATH_COMPONENTS) {
        report_config_error(diagnostics, location,
                            "expected KEY=VALUE, where KEY is a dotted path such as seed or "
                            "cluster.PLUGIN.k");
        return root;
    }
    Override override = {diagnostics, path, document_parse(diagnostics, equals + 1, location)};
    return override.value ? set_in_map(&override, root, 0) : root;
}
