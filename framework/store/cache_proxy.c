#include "store/cache_proxy.h"

#include "base/string_utils.h"
#include "common/try.h"
#include "config/json.h"
#include "runtime/call.h"
#include "store/rows.h"

#include <stdlib.h>
#include <zlib.h>

enum { MAX_STATE_BYTES = 999000000 }; /* SQLite limits a row to 10^9 bytes. */

static const CacheProxy *get_proxy(const iolens_table *table) {
    return (const CacheProxy *)((const TableBuilder *)table)->plugin;
}

/* Layout of a state: its kind, a summary, and the rows unless they can be restored from the
 * summary. An optional header precedes it: STATE_HEADER and the names of the declared columns. */
enum { STATE_ROWS, STATE_SUMMARY, STATE_HEADER };

static iolens_status restore_summary(iolens_host *host, const Plugin *plugin, iolens_state summary,
                                     iolens_table *table) {
    unsigned char *aligned;
    ALLOCATE(host, aligned, summary.length);
    if (summary.length)
        memcpy(aligned, summary.bytes, summary.length);
    return plugin->ingest.restore(host, (iolens_state){aligned, summary.length}, table);
}

/* Rows of an older plugin version have no identity, so it is computed from their summary. */
static void identify_by_summary(iolens_host *host, const Plugin *plugin, iolens_state summary,
                                Input *input) {
    TableBuilder builder;
    Input restored = {.path = input->path};
    table_builder_init(&builder, plugin);
    table_builder_begin_input(&builder, &restored);
    if (restore_summary(host, plugin, summary, &builder.api) == IOLENS_OK)
        input->identity = restored.identity;
    table_builder_free(&builder);
}

static iolens_status decode_header(iolens_host *host, WireReader *in, DeclaredColumns *declared) {
    const char **names;
    size_t count = wire_get_count(in);
    ALLOCATE(host, names, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *name = wire_get_string(in);
        names[i] = name ? name : "";
    }
    *declared = (DeclaredColumns){count, names};
    return IOLENS_OK;
}

static iolens_status replay_state(iolens_host *host, iolens_state state, iolens_table *table) {
    const CacheProxy *proxy = get_proxy(table);
    const Plugin *plugin = proxy->target;
    Input *input = ((TableBuilder *)table)->input;
    WireReader in = {state.bytes, state.length, false};
    DeclaredColumns declared = {.count = plugin->ingest.column_count};
    uint64_t kind;
    while ((kind = wire_get_varint(&in)) == STATE_HEADER)
        TRY(decode_header(host, &in, &declared));
    iolens_state summary = wire_get_bytes(&in);
    bool has_summary = kind == STATE_SUMMARY && proxy->can_summarize;
    /* A state deferred by an older version may be incompatible with the current `merge`. */
    bool has_outdated_deferral = input->outdated_version && rows_are_deferred(in);
    if (has_summary && (proxy->can_restore || has_outdated_deferral))
        return restore_summary(host, plugin, summary, table);
    if (has_outdated_deferral)
        return host->fail(host, IOLENS_REFUSED,
                          "an older version of the plugin stored it for merging; ingest it again");
    if (has_summary && input->outdated_version && !input->identity.hashes[0])
        identify_by_summary(host, plugin, summary, input);
    return rows_replay(host, &in, declared, table);
}

/* Encodes a header with `names`, followed by a state with the rows of `builder` unless it is NULL.
 */
static iolens_state encode_with_header(Arena *arena, StringList names,
                                       const TableBuilder *builder) {
    Call call;
    WireWriter out = {.host = call_begin(&call, "store", nullptr, 0, 0)};
    wire_put_varint(&out, STATE_HEADER);
    wire_put_varint(&out, names.count);
    for (size_t i = 0; i < names.count; i++)
        wire_put_string(&out, names.items[i]);
    if (builder) {
        wire_put_varint(&out, STATE_ROWS);
        wire_put_bytes(&out, (iolens_state){});
        rows_write(&out, builder, names.count);
    }
    if (out.failed)
        exit_out_of_memory();
    iolens_state state = {arena_copy(arena, out.bytes, out.length, 1), out.length};
    call_end(&call, IOLENS_OK, nullptr);
    return state;
}

iolens_state state_encode_header(Arena *arena, StringList declared_names) {
    return encode_with_header(arena, declared_names, nullptr);
}

iolens_state state_encode_rows(Arena *arena, const TableBuilder *builder) {
    return encode_with_header(arena, (StringList){}, builder);
}

static iolens_status read_from_cache(iolens_host *host, const iolens_input *, iolens_table *table) {
    return replay_state(host, ((TableBuilder *)table)->input->cached_state, table);
}

/* Uses a separate builder, to record which columns this input adds and in what order. */
static iolens_status read_rows(iolens_host *host, const Plugin *plugin, const iolens_input *input,
                               WireWriter *out, ContentIdentity *identity) {
    TableBuilder builder;
    Input single_input = {.path = input->name};
    table_builder_init(&builder, plugin);
    table_builder_begin_input(&builder, &single_input);
    iolens_status status = plugin->ingest.read(host, input, &builder.api);
    status = table_builder_end_input(&builder, host, status, &builder.arena);
    if (status == IOLENS_OK)
        rows_write(out, &builder, plugin->ingest.column_count);
    *identity = single_input.identity;
    table_builder_free(&builder);
    return status;
}

static iolens_status read_and_cache(iolens_host *host, const iolens_input *input,
                                    iolens_table *table) {
    const CacheProxy *proxy = get_proxy(table);
    const iolens_ingest_vtable *target = &proxy->target->ingest;
    TableBuilder *builder = (TableBuilder *)table;
    WireWriter out = {.host = host};
    iolens_state summary = {};
    if (proxy->can_summarize)
        TRY(target->summarise(host, input, &summary));
    wire_put_varint(&out, proxy->can_summarize ? STATE_SUMMARY : STATE_ROWS);
    wire_put_bytes(&out, summary);
    if (!proxy->can_restore)
        TRY(read_rows(host, proxy->target, input, &out, &builder->input->identity));
    if (out.failed)
        return IOLENS_NO_MEMORY;
    if (out.length > MAX_STATE_BYTES)
        return host->fail(host, IOLENS_REFUSED,
                          "too large: a store keeps 1 GB of an input; split it");
    builder->input->cached_state =
        (iolens_state){arena_copy(builder->state_arena, out.bytes, out.length, 1), out.length};
    TRY(replay_state(host, builder->input->cached_state, table));
    const DeferredState *deferred = builder->input->deferred;
    builder->input->deferred = nullptr;
    return deferred && target->merge ? target->merge(host, &deferred->state, 1, table) : IOLENS_OK;
}

json_t *read_options_to_json(const StageConfig *entry) {
    const Settings *settings = entry->variants.items;
    json_t *object = settings_to_json(settings);
    for (size_t i = 0; i < settings->options.count; i++)
        if (settings->options.items[i].applied_by_derive)
            json_object_del(object, settings->options.items[i].name);
    return object;
}

const char *format_json(Arena *arena, json_t *json) {
    char *string = json_dumps(json, JSON_SORT_KEYS);
    if (!string)
        exit_out_of_memory();
    const char *copy = arena_copy_string(arena, string, strlen(string));
    free(string);
    json_decref(json);
    return copy;
}

static void init_proxy(Arena *arena, CacheProxy *proxy, const StageConfig *entry) {
    const iolens_ingest_vtable *target = &entry->plugin->ingest;
    bool can_summarize = target->summarise && target->can_restore && target->restore;
    *proxy = (CacheProxy){*entry->plugin, entry->plugin, can_summarize, .entry = *entry};
    proxy->entry.plugin = &proxy->plugin;
    Call call;
    iolens_host *host = call_begin(&call, entry->label, entry->variants.items, 0, 0);
    proxy->can_restore = can_summarize && target->can_restore(host);
    call_end(&call, IOLENS_OK, nullptr);
    proxy->options = format_json(arena, read_options_to_json(entry));
}

void cache_proxy_init_writer(Arena *arena, CacheProxy *proxy, const StageConfig *entry) {
    init_proxy(arena, proxy, entry);
    proxy->plugin.ingest.read = read_and_cache;
}

void cache_proxy_init_reader(Arena *arena, CacheProxy *proxy, const StageConfig *entry) {
    init_proxy(arena, proxy, entry);
    proxy->plugin.ingest.read = read_from_cache;
    /* Fingerprints are loaded from the store, not recomputed. */
    proxy->plugin.descriptor.flags &= ~(uint64_t)IOLENS_IGNORES_COPIES;
}

CacheProxyRole get_cache_proxy_role(const Plugin *plugin) {
    if (plugin->descriptor.kind != IOLENS_KIND_INGEST)
        return CACHE_PROXY_NONE;
    return plugin->ingest.read == read_and_cache    ? CACHE_PROXY_WRITER
           : plugin->ingest.read == read_from_cache ? CACHE_PROXY_READER
                                                    : CACHE_PROXY_NONE;
}

int64_t state_compute_checksum(iolens_state state) {
    return (int64_t)crc32_z(0, state.bytes, state.length);
}
