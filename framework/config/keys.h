/* The pipeline's keys. Validation, --set, the schema and stored models all read these tables. */
#ifndef IOLENS_CONFIG_KEYS_H
#define IOLENS_CONFIG_KEYS_H

#include "config/options.h"

typedef enum {
    KEY_FORM_VALUE,           /* One value, as `option` describes it. */
    KEY_FORM_VALUE_PER_GROUP, /* That, or a map from group names to such values. */
    KEY_FORM_MAP,             /* A map of `subkeys`. */
    KEY_FORM_MAP_OR_FLAG,     /* That, or a boolean. */
    KEY_FORM_PLUGIN,          /* NAME or {plugin: NAME, OPTION: VALUE}. */
    KEY_FORM_PLUGIN_LIST,     /* A list of those. */
    KEY_FORM_STEP_LIST        /* A list of NAME, NAME: VALUE or NAME: {OPTION: VALUE}. */
} KeyForm;

typedef struct {
    iolens_option option; /* Only `name` is set, unless the key takes a value. */
    KeyForm form;
    iolens_kind plugin_kind;    /* 0 if the key names no plugin. */
    const char *reserved_name;  /* Accepted instead of a plugin name, or NULL. */
    const OptionTable *subkeys; /* The keys of the map, or those that each list item adds. */
    bool needs_cluster;         /* Invalid in a pipeline without `cluster`. */
    bool is_stored;             /* Part of the pipeline that a model stores. */
} PipelineKey;

typedef struct {
    const PipelineKey *items;
    size_t count;
} PipelineKeyTable;

/* All top-level keys. */
extern const PipelineKeyTable PIPELINE_KEYS;

/* The keys under `output`, under `compare`, and in an item of `join`. */
extern const OptionTable OUTPUT_KEYS, COMPARE_KEYS, JOIN_KEYS;

/* Indexes into OUTPUT_KEYS. */
enum { OUTPUT_KEY_LABELS, OUTPUT_KEY_PATHS_IN_REPORT };

/* Ignores letter case. Returns NULL for an unknown name. */
const PipelineKey *find_pipeline_key(PipelineKeyTable keys, const char *name);
StringList list_pipeline_key_names(Arena *arena, bool only_stored);

/* Reads the value of the key `name` from `map`. The value is empty if `keys` lacks that key. */
OptionValue read_key_value(Diagnostics *diagnostics, const Node *map, PipelineKeyTable keys,
                           const char *name);

#endif
