/* A YAML document as a tree of nodes with their source locations. */
#ifndef IOLENS_CONFIG_DOCUMENT_H
#define IOLENS_CONFIG_DOCUMENT_H

#include "base/arena.h"

typedef enum { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
typedef struct {
    const Node *key; /* A scalar in a map; NULL in a list. */
    const Node *value;
} NodeMember;

/* Aliases share nodes, so a node is immutable once it is built. */
struct Node {
    NodeKind kind;
    const char *text;            /* "" unless it is a scalar. */
    const char *source_location; /* "file:line:column", or the command-line argument. */
    const char *base_directory;  /* The base of relative paths in the node. */
    size_t expanded_node_count;  /* The nodes of the subtree, with aliases expanded. */
    LIST(NodeMember) members;
};

/* Parsing continues after an error, so that one invocation reports all errors. */
typedef struct {
    Arena *arena;
    size_t error_count;
} Diagnostics;

void report_config_error(Diagnostics *diagnostics, const char *location, const char *format, ...)
    IOLENS_PRINTF(3);

/* Both report an error and return NULL on failure. */
const Node *document_load(Diagnostics *diagnostics, const char *path);
const Node *document_parse(Diagnostics *diagnostics, const char *yaml, const char *location);

Node *node_create(Arena *arena, NodeKind kind, const char *text, const char *location);
/* Creates a map with one member, at the source location of `value`. */
Node *node_create_pair(Arena *arena, const char *key, const Node *value);
/* Returns the index of `key`, ignoring letter case, or members.count if it is absent. */
size_t node_find_key(const Node *map, const char *key);
/* Returns NULL if `key` is absent or has no value. */
const Node *node_get_value(const Node *map, const char *key);
/* Returns a list unchanged, an empty list for NULL or a null node, and else a one-item list. */
const Node *node_as_list(Arena *arena, const Node *node);

/* Both report an error and return false or NULL if the node has the wrong kind. An unknown key is
 * reported too, but the result stays true. */
bool validate_keys(Diagnostics *diagnostics, const Node *map, StringList known_keys,
                   const char *owner);
const char *require_scalar(Diagnostics *diagnostics, const Node *node, const char *name);

#endif
