/* Builds a document from libyaml's events. Its own tree builder has no limits, allows cyclic
 * aliases and accepts duplicate keys. */
#include "config/document.h"

#include "base/console.h"
#include "base/name_index.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "common/limit.h"

#include <errno.h>
#include <stdio.h>
#include <yaml.h>

typedef struct {
    Diagnostics *diagnostics;
    const char *yaml, *source;
    bool is_file;
    const char *directory;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t node_count;
    NameIndex anchors;
    LIST(const Node *) anchored_nodes;
} DocumentBuilder;

static const char *format_location(DocumentBuilder *builder, yaml_mark_t mark) {
    if (!builder->is_file)
        return builder->source;
    return arena_format(builder->diagnostics->arena, "%s:%zu:%zu", builder->source, mark.line + 1,
                        mark.column + 1);
}

static void report_syntax_error(DocumentBuilder *builder) {
    const yaml_parser_t *parser = &builder->parser;
    yaml_mark_t mark = parser->problem_mark;
    const char *hint = "";
    if (parser->error == YAML_MEMORY_ERROR)
        exit_out_of_memory();
    if (parser->error == YAML_READER_ERROR) {
        hint = "; save the file as UTF-8 text";
        for (size_t offset = 0; offset < parser->problem_offset; offset++) {
            mark.line += builder->yaml[offset] == '\n';
            mark.column = builder->yaml[offset] == '\n' ? 0 : mark.column + 1;
        }
    } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
        hint = "; indent with spaces, not tabs";
    } else if (parser->context) {
        hint = arena_format(builder->diagnostics->arena, " (%s that starts on line %zu)",
                            parser->context, parser->context_mark.line + 1);
    }
    report_config_error(builder->diagnostics, format_location(builder, mark), "invalid YAML: %s%s",
                        parser->problem, hint);
}

static bool read_next_event(DocumentBuilder *builder) {
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return true;
    report_syntax_error(builder);
    return false;
}

static const char *copy_yaml_string(DocumentBuilder *builder, const yaml_char_t *text) {
    return text ? arena_format(builder->diagnostics->arena, "%s", (const char *)text) : nullptr;
}

/* `<<: *anchor` adds the keys that the map does not set itself. */
static bool merge_keys(DocumentBuilder *builder, Node *map, const Node *merged) {
    Arena *arena = builder->diagnostics->arena;
    const Node *sources = node_as_list(arena, merged);
    for (size_t i = 0; i < sources->members.count; i++) {
        const Node *source = sources->members.items[i].value;
        if (source->kind != NODE_MAP) {
            report_config_error(builder->diagnostics, merged->source_location,
                                "'<<' needs 'key: value' pairs to merge");
            return false;
        }
        for (size_t j = 0;
             j < source->members.count && map->members.count <= get_limit(LIMIT_YAML_KEYS); j++)
            if (node_find_key(map, source->members.items[j].key->text) == map->members.count)
                PUSH(arena, map->members, source->members.items[j]);
    }
    return true;
}

static bool check_key(DocumentBuilder *builder, const Node *map, const Node *key) {
    size_t duplicate_index = node_find_key(map, key->text);
    if (key->kind != NODE_SCALAR)
        report_config_error(builder->diagnostics, key->source_location,
                            "a key must be a plain name");
    else if (duplicate_index < map->members.count)
        report_config_error(builder->diagnostics, key->source_location,
                            "duplicate key '%s'; it is already set at %s", key->text,
                            map->members.items[duplicate_index].key->source_location);
    else if (map->members.count >= get_limit(LIMIT_YAML_KEYS))
        report_config_error(builder->diagnostics, key->source_location, "too large: %s",
                            get_limit_description(LIMIT_YAML_KEYS));
    else
        return true;
    return false;
}

static const Node *build_node(DocumentBuilder *builder, size_t depth);

static bool build_members(DocumentBuilder *builder, Node *node, size_t depth) {
    const Node *merged = nullptr;
    while (read_next_event(builder)) {
        if (builder->event.type == YAML_SEQUENCE_END_EVENT ||
            builder->event.type == YAML_MAPPING_END_EVENT)
            return !merged || merge_keys(builder, node, merged);
        NodeMember member = {};
        if (node->kind == NODE_MAP &&
            !((member.key = build_node(builder, depth + 1)) &&
              check_key(builder, node, member.key) && read_next_event(builder)))
            return false;
        member.value = build_node(builder, depth + 1);
        if (!member.value)
            return false;
        if (member.key && !merged && string_equals(member.key->text, "<<"))
            merged = member.value;
        else
            PUSH(builder->diagnostics->arena, node->members, member);
    }
    return false;
}

static const Node *resolve_alias(DocumentBuilder *builder, const char *location) {
    const char *name = (const char *)builder->event.data.alias.anchor;
    size_t index = name_index_find(&builder->anchors, name);
    if (index == builder->anchored_nodes.count) {
        report_config_error(builder->diagnostics, location,
                            "the alias *%s has no finished anchor &%s before it", name, name);
        return nullptr;
    }
    builder->node_count += builder->anchored_nodes.items[index]->expanded_node_count;
    return builder->anchored_nodes.items[index];
}

static void set_anchor(DocumentBuilder *builder, const char *name, const Node *node) {
    size_t index = name_index_add(builder->diagnostics->arena, &builder->anchors, name);
    if (index == builder->anchored_nodes.count)
        PUSH(builder->diagnostics->arena, builder->anchored_nodes, node);
    builder->anchored_nodes.items[index] = node;
}

/* Builds the node that starts at the current event. */
static const Node *build_node(DocumentBuilder *builder, size_t depth) {
    const yaml_event_t *event = &builder->event;
    const char *location = format_location(builder, event->start_mark);
    bool is_too_deep = depth > get_limit(LIMIT_YAML_DEPTH);
    if (is_too_deep || builder->node_count > get_limit(LIMIT_YAML_VALUES)) {
        report_config_error(
            builder->diagnostics, location, "too large: %s",
            get_limit_description(is_too_deep ? LIMIT_YAML_DEPTH : LIMIT_YAML_VALUES));
        return nullptr;
    }
    if (event->type == YAML_ALIAS_EVENT)
        return resolve_alias(builder, location);

    size_t initial_node_count = builder->node_count++;
    Node *node = node_create(builder->diagnostics->arena, NODE_SCALAR, "", location);
    node->base_directory = builder->directory;
    const char *anchor;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = copy_yaml_string(builder, event->data.scalar.anchor);
        const char *text = copy_yaml_string(builder, event->data.scalar.value);
        if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            (!*text || string_equals(text, "~") || string_equals_ignore_case(text, "null")))
            node->kind = NODE_NULL;
        else
            node->text = text;
    } else {
        node->kind = event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST : NODE_MAP;
        anchor =
            copy_yaml_string(builder, node->kind == NODE_LIST ? event->data.sequence_start.anchor
                                                              : event->data.mapping_start.anchor);
        if (!build_members(builder, node, depth))
            return nullptr;
    }
    node->expanded_node_count = builder->node_count - initial_node_count;
    if (anchor)
        set_anchor(builder, anchor, node);
    return node;
}

static const Node *build_stream(DocumentBuilder *builder) {
    const Node *root = node_create(builder->diagnostics->arena, NODE_NULL, "", builder->source);
    while (read_next_event(builder)) {
        if (builder->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (builder->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Node *document = read_next_event(builder) ? build_node(builder, 0) : nullptr;
        if (!document)
            return nullptr;
        if (root->kind == NODE_NULL) {
            root = document;
        } else if (document->kind != NODE_NULL) {
            report_config_error(builder->diagnostics, document->source_location,
                                "a second YAML document starts here; keep one pipeline in a file");
            return nullptr;
        }
    }
    return nullptr;
}

static const Node *parse_yaml(DocumentBuilder builder, size_t length) {
    if (!yaml_parser_initialize(&builder.parser))
        exit_out_of_memory();
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)builder.yaml, length);
    const Node *root = build_stream(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    return root;
}

const Node *document_parse(Diagnostics *diagnostics, const char *yaml, const char *location) {
    return parse_yaml((DocumentBuilder){diagnostics, yaml, location, .directory = "."},
                      strlen(yaml));
}

const Node *document_load(Diagnostics *diagnostics, const char *path) {
    FILE *file = fopen(path, "rb");
    char *yaml = nullptr;
    size_t length = 0, max_length = get_limit(LIMIT_YAML_MIB) << 20;
    for (size_t capacity = BUFSIZ; file && !feof(file) && !ferror(file) && length <= max_length;
         capacity *= 2) {
        yaml = arena_resize(diagnostics->arena, yaml, capacity, 1);
        length += fread(yaml + length, 1, capacity - length, file);
    }
    const Node *root = nullptr;
    if (!file || ferror(file))
        report_config_error(diagnostics, path, "cannot read the pipeline: %s", strerror(errno));
    else if (length > max_length)
        report_config_error(diagnostics, path, "too large: %s",
                            get_limit_description(LIMIT_YAML_MIB));
    else
        root =
            parse_yaml((DocumentBuilder){diagnostics, yaml, path, true,
                                         .directory = path_get_directory(diagnostics->arena, path)},
                       length);
    if (file)
        fclose(file);
    arena_release(diagnostics->arena, yaml);
    return root;
}
