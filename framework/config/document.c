#include "config/document.h"

#include "base/console.h"
#include "base/string_utils.h"

enum { MAX_LOGGED_ERRORS = 20 };

void report_config_error(Diagnostics *diagnostics, const char *location, const char *format, ...) {
    if (++diagnostics->error_count > MAX_LOGGED_ERRORS)
        return;
    va_list arguments;
    va_start(arguments, format);
    log_message("%s: %s", location, arena_vformat(diagnostics->arena, format, arguments));
    va_end(arguments);
}

Node *node_create(Arena *arena, NodeKind kind, const char *text, const char *location) {
    Node *node = NEW(arena, Node, 1);
    *node = (Node){kind, text, location, .base_directory = ".", .expanded_node_count = 1};
    return node;
}

Node *node_create_pair(Arena *arena, const char *key, const Node *value) {
    Node *map = node_create(arena, NODE_MAP, "", value->source_location);
    PUSH(arena, map->members,
         {node_create(arena, NODE_SCALAR, key, value->source_location), value});
    return map;
}

size_t node_find_key(const Node *map, const char *key) {
    size_t index = 0;
    while (index < map->members.count &&
           !(map->kind == NODE_MAP &&
             string_equals_ignore_case(map->members.items[index].key->text, key)))
        index++;
    return index;
}

const Node *node_get_value(const Node *map, const char *key) {
    size_t index = node_find_key(map, key);
    const Node *value = index < map->members.count ? map->members.items[index].value : nullptr;
    return value && value->kind != NODE_NULL ? value : nullptr;
}

const Node *node_as_list(Arena *arena, const Node *node) {
    if (node && node->kind == NODE_LIST)
        return node;
    Node *list = node_create(arena, NODE_LIST, "", node ? node->source_location : "");
    if (node && node->kind != NODE_NULL)
        PUSH(arena, list->members, {nullptr, node});
    return list;
}

bool validate_keys(Diagnostics *diagnostics, const Node *map, StringList known_keys,
                   const char *owner) {
    if (map->kind != NODE_MAP) {
        report_config_error(diagnostics, map->source_location,
                            "%s needs 'key: value' pairs, with keys among: %s", owner,
                            string_join(diagnostics->arena, known_keys, ", "));
        return false;
    }
    for (size_t i = 0; i < map->members.count; i++) {
        const Node *key = map->members.items[i].key;
        if (string_list_find(known_keys, key->text) == known_keys.count)
            report_config_error(diagnostics, key->source_location, "unknown key '%s' in %s; %s",
                                key->text, owner,
                                strchr(key->text, ':')
                                    ? "put a space after the colon"
                                    : format_suggestion(diagnostics->arena, key->text, known_keys));
    }
    return true;
}

const char *require_scalar(Diagnostics *diagnostics, const Node *node, const char *name) {
    if (node->kind == NODE_SCALAR && *node->text)
        return node->text;
    report_config_error(diagnostics, node->source_location, "'%s' needs a single value, not %s",
                        name,
                        node->kind == NODE_LIST  ? "a list"
                        : node->kind == NODE_MAP ? "'key: value' pairs"
                                                 : "an empty one");
    return nullptr;
}
