/* An input's cached state holds the plugin's summary, its rows, or both. The regular ingest code
 * writes and reads these states through a proxy that wraps the target plugin. */
#ifndef IOLENS_STORE_CACHE_PROXY_H
#define IOLENS_STORE_CACHE_PROXY_H

#include "config/pipeline.h"
#include "ingest/table_builder.h"

#include <jansson.h>

/* It must not be moved after initialization. */
typedef struct {
    Plugin plugin; /* Must be first: `read` casts the builder's plugin to CacheProxy. */
    const Plugin *target;
    bool can_summarize, can_restore; /* can_restore depends on the options. */
    StageConfig entry;               /* For IngestContext.entry. */
    const char *options;             /* See read_options_to_json. */
} CacheProxy;

/* The proxy reads each input, sets its `cached_state` and adds its rows. Each deferred input is
 * merged separately. */
void cache_proxy_init_writer(Arena *arena, CacheProxy *proxy, const StageConfig *entry);

/* The proxy reads each input's `cached_state` instead of its content, and produces the target
 * plugin's output. */
void cache_proxy_init_reader(Arena *arena, CacheProxy *proxy, const StageConfig *entry);

typedef enum { CACHE_PROXY_NONE, CACHE_PROXY_WRITER, CACHE_PROXY_READER } CacheProxyRole;

/* Lets another process recreate the proxy. `plugin` need not be a proxy. */
CacheProxyRole get_cache_proxy_role(const Plugin *plugin);

int64_t state_compute_checksum(iolens_state state);

/* Encodes the header needed to replay a state of a plugin version that declared `declared_names`.
 */
iolens_state state_encode_header(Arena *arena, StringList declared_names);
/* Encodes a state with all column names and the rows of `builder`, which must hold one input. */
iolens_state state_encode_rows(Arena *arena, const TableBuilder *builder);

/* Returns a new reference to the options that affect a state: all except those that `derive`
 * applies. */
json_t *read_options_to_json(const StageConfig *entry);
/* Serializes `json` with sorted keys, and releases the reference. */
const char *format_json(Arena *arena, json_t *json);

#endif
