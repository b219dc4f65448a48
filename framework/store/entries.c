#include "store/entries.h"

#include "base/console.h"

#include <endian.h>
#include <string.h>

ContentIdentity convert_identity_byte_order(ContentIdentity identity) {
    for (size_t i = 0; i < IOLENS_MAX_IDENTITY_HASHES; i++)
        identity.hashes[i] = htole64(identity.hashes[i]);
    return identity;
}

ContentIdentity decode_identity(sqlite3_stmt *row, int column) {
    ContentIdentity identity = {};
    const void *bytes = sqlite3_column_blob(row, column);
    if (bytes && (size_t)sqlite3_column_bytes(row, column) == sizeof identity)
        memcpy(&identity, bytes, sizeof identity);
    return convert_identity_byte_order(identity);
}

StoredEntry stored_entry_decode(Arena *arena, sqlite3_stmt *row, StoredConfigList configs) {
    enum { ID, PATH, IN_FILE, SKIPPED, FINGERPRINT, CONFIG_ID, HASHES, PREFERENCE, NAME_KEY };
    enum { VALUE_KEY = NAME_KEY + 1, CHECKSUM, STATE };
    StoredEntry entry = {sqlite3_column_int64(row, ID),
                         {copy_column_string(arena, row, PATH), "",
                          .skip_reason = copy_column_string(arena, row, SKIPPED),
                          .fingerprint = (uint64_t)sqlite3_column_int64(row, FINGERPRINT),
                          .identity = decode_identity(row, HASHES),
                          .preference = sqlite3_column_int64(row, PREFERENCE),
                          .name_key = (uint64_t)sqlite3_column_int64(row, NAME_KEY),
                          .value_key = (uint64_t)sqlite3_column_int64(row, VALUE_KEY)},
                         sqlite3_column_int(row, IN_FILE),
                         .config = configs_find(configs, sqlite3_column_int64(row, CONFIG_ID)),
                         .state = {.bytes = sqlite3_column_blob(row, STATE)}};
    entry.state.length = (size_t)sqlite3_column_bytes(row, STATE);
    entry.is_damaged = entry.state.length ? !entry.config || state_compute_checksum(entry.state) !=
                                                                 sqlite3_column_int64(row, CHECKSUM)
                                          : !entry.input.skip_reason &&
                                                entry.input.preference != PREFERENCE_SUPERSEDED;
    if (entry.is_damaged)
        entry.state = (iolens_state){};
    if (entry.config && entry.config->is_outdated) {
        entry.input.outdated_version = entry.config->version;
        entry.input.preference =
            entry.input.preference ? entry.input.preference : PREFERENCE_OUTDATED;
    }
    return entry;
}

iolens_state stored_entry_copy_state(Arena *arena, const StoredEntry *entry,
                                     const CacheProxy *proxy) {
    bool uses_rows = !entry->config->has_summaries || !proxy->can_restore;
    iolens_state header = uses_rows ? entry->config->header : (iolens_state){};
    char *bytes = NEW(arena, char, header.length + entry->state.length);
    if (header.length)
        memcpy(bytes, header.bytes, header.length);
    memcpy(bytes + header.length, entry->state.bytes, entry->state.length);
    return (iolens_state){bytes, header.length + entry->state.length};
}

/* Uses the default options, which select every job and need only the summaries. */
void replayer_init(EntryReplayer *replayer, Store *store, const StageConfig *entry) {
    const StageConfig *defaults = create_entry(&store->arena, entry->plugin, "{}");
    replayer->store = store;
    replayer->configs = configs_load(store, entry->plugin);
    cache_proxy_init_reader(&store->arena, &replayer->proxy, defaults ? defaults : entry);
}

Input *replayer_load_input(const EntryReplayer *replayer, Arena *arena, int64_t id) {
    sqlite3_stmt *row = store_query(replayer->store, ENTRY_QUERY "WHERE id = ?", "i", id);
    StoredEntry entry = {.input = {.path = "", .content = ""}};
    if (store_step(replayer->store, row))
        entry = stored_entry_decode(arena, row, replayer->configs);
    entry.input.position = (size_t)id;
    entry.input.skip_reason = entry.state.length ? nullptr : "it has no state";
    if (entry.state.length)
        entry.input.cached_state = stored_entry_copy_state(arena, &entry, &replayer->proxy);
    sqlite3_reset(row);
    return arena_copy(arena, &entry.input, 1, sizeof(Input));
}

void replayer_run(EntryReplayer *replayer, InputList inputs, IngestContext *context) {
    *context = (IngestContext){.entry = &replayer->proxy.entry};
    table_builder_init(&context->builder, &replayer->proxy.plugin);
    read_inputs_parallel(context, inputs);
}

size_t replayer_find_damaged(EntryReplayer *replayer, bool log_each) {
    Store *store = replayer->store;
    size_t count = 0;
    sqlite3_stmt *rows = store_query(store, ENTRY_QUERY, "");
    while (store_step(store, rows)) {
        Arena arena = {};
        StoredEntry entry = stored_entry_decode(&arena, rows, replayer->configs);
        count += entry.is_damaged;
        if (entry.is_damaged)
            STORE_RUN(
                store,
                "UPDATE files SET reading = NULL WHERE reading NOT NULL AND id = (SELECT file "
                "FROM inputs WHERE id = ?)",
                "i", entry.id);
        if (entry.is_damaged && log_each)
            log_message("skipped %s: " DAMAGED_ENTRY_MESSAGE, entry.input.path);
        arena_free(&arena);
    }
    return count;
}
