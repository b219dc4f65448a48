#include "store/load.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "runtime/interrupt.h"
#include "store/entries.h"
#include "store/matching.h"
#include "store/outdated.h"

enum { MAX_BATCH_INPUTS = 8192, MAX_BATCH_BYTES = 32 << 20 };

typedef struct {
    Store store;
    CacheProxy proxy;
    IngestContext *context;
    StoredConfigList configs;
    const char **config_errors; /* Indexed like `configs`: why it is incompatible, or NULL. */
    /* Keys of the reread files and of the usable inputs that they yielded. */
    NameIndex reread_keys;
    Arena state_arena;
    InputList pending;
    size_t pending_bytes, loaded_count;
    const char *incompatibility;
} StoreLoader;

static const char *read_plugin_name(Store *store) {
    sqlite3_stmt *row = store_query(store, "SELECT plugin FROM readings", "");
    const char *name = store_step(store, row) ? copy_column_string(&store->arena, row, 0) : nullptr;
    if (!name)
        store_check_structure(store);
    if (!name && !store->failed)
        log_message("the store %s is empty; add inputs with iolens ingest -o", store->path);
    return name;
}

const Plugin *store_find_plugin(const Registry *registry, const char *path) {
    Store store;
    store_open(&store, path, false);
    store_migrate(&store);
    const char *name = read_plugin_name(&store);
    const Plugin *plugin = name ? registry_find(registry, IOLENS_KIND_INGEST, name) : nullptr;
    if (name && !plugin)
        log_message("the store %s requires the plugin %s, which is not installed; pass its "
                    "directory with --plugin-dir",
                    path, name);
    store_close(&store);
    return plugin;
}

static void read_inputs_with_entry(IngestContext *context, const StageConfig *entry,
                                   InputList inputs) {
    const StageConfig *previous = context->entry;
    context->entry = entry;
    ingest_read_inputs(context, inputs);
    context->entry = previous;
}

/* `path` is "" for the file itself. */
static const char *format_reread_key(Arena *arena, size_t file_id, const char *path) {
    return arena_format(arena, "%zu/%s", file_id, path);
}

static bool was_reread(const StoreLoader *loader, int64_t file_id, const char *path) {
    if (loader->reread_keys.names.count == 0)
        return false;
    Arena arena = {};
    size_t index =
        name_index_find(&loader->reread_keys, format_reread_key(&arena, (size_t)file_id, path));
    arena_free(&arena);
    return index < loader->reread_keys.names.count;
}

static void reread_files(StoreLoader *loader, int64_t config_id, const StageConfig *entry) {
    IngestContext *context = loader->context;
    Arena *arena = &loader->store.arena;
    InputList files = find_unchanged_files(&loader->store, &context->arena, config_id);
    size_t first_new = context->members.count;
    read_inputs_with_entry(context, entry, files);
    for (size_t i = 0; i < files.count; i++) {
        PUSH(&context->arena, context->members, files.items[i]);
        name_index_add(arena, &loader->reread_keys,
                       format_reread_key(arena, files.items[i]->position, ""));
    }
    for (size_t i = first_new; i < context->members.count; i++) {
        const Input *input = context->members.items[i];
        size_t file_id = (input->archive ? input->archive : input)->position;
        if (!input->skip_reason)
            name_index_add(arena, &loader->reread_keys,
                           format_reread_key(arena, file_id, input->path));
    }
    loader->loaded_count += files.count;
}

/* Checks each configuration for compatibility, and rereads the files of those that are compatible
 * but outdated. */
static void prepare_configs(StoreLoader *loader) {
    const iolens_plugin *descriptor = &loader->proxy.target->descriptor;
    IngestContext *context = loader->context;
    loader->configs = configs_load(&loader->store, loader->proxy.target);
    loader->config_errors = NEW(&loader->store.arena, const char *, loader->configs.count);
    for (size_t i = 0; i < loader->configs.count; i++) {
        StoredConfig *config = &loader->configs.items[i];
        config->version = arena_format(&context->arena, "%s", config->version);
        ConfigCompatibility compatibility = config_check_compatibility(config, &loader->proxy);
        bool keeps_options = compatibility == CONFIG_COMPATIBLE_WITH_STORED_OPTIONS;
        if (keeps_options &&
            STORE_RUN(&loader->store, "SELECT 1 FROM inputs WHERE reading = ?", "i", config->id))
            log_message("note: using the options that tables in %s were stored with: %s",
                        loader->store.path, config->options);
        if (compatibility == CONFIG_INCOMPATIBLE)
            loader->config_errors[i] = arena_format(
                &context->arena,
                "stored by %s %s with %s, which cannot serve %s with %s; ingest with these "
                "options, or read the logs",
                descriptor->name, config->version, config->options, descriptor->version,
                loader->proxy.options);
        else if (config->is_outdated)
            reread_files(loader, config->id, keeps_options ? config->entry : context->entry);
    }
}

static void replay_pending(StoreLoader *loader) {
    read_inputs_with_entry(loader->context, &loader->proxy.entry, loader->pending);
    for (size_t i = 0; i < loader->pending.count; i++)
        loader->pending.items[i]->cached_state = (iolens_state){};
    arena_free(&loader->state_arena);
    loader->pending = (InputList){};
    loader->pending_bytes = 0;
}

static Input *add_member(StoreLoader *loader, Input input) {
    Input *member = arena_copy(&loader->context->arena, &input, 1, sizeof input);
    PUSH(&loader->context->arena, loader->context->members, member);
    return member;
}

static void add_skipped(StoreLoader *loader, const char *path, const char *reason) {
    add_member(loader, (Input){path, "", .skip_reason = reason});
}

static void add_state(StoreLoader *loader, const StoredEntry *entry) {
    const char *error = loader->config_errors[entry->config - loader->configs.items];
    if (error) {
        add_skipped(loader, entry->input.path, loader->incompatibility = error);
        return;
    }
    Input *input = add_member(loader, entry->input);
    input->skip_reason = nullptr;
    input->cached_state = stored_entry_copy_state(&loader->state_arena, entry, &loader->proxy);
    PUSH(&loader->state_arena, loader->pending, input);
    loader->pending_bytes += input->cached_state.length;
    loader->loaded_count++;
}

/* An entry with both a state and a skip reason yields its rows and is also listed as skipped. */
static void load_file(StoreLoader *loader, int64_t file_id) {
    bool is_file_reread = was_reread(loader, file_id, "");
    sqlite3_stmt *rows =
        store_query(&loader->store, ENTRY_QUERY "WHERE file = ? ORDER BY position", "i", file_id);
    while (store_step(&loader->store, rows) && !is_interrupted()) {
        StoredEntry entry = stored_entry_decode(&loader->context->arena, rows, loader->configs);
        if (entry.is_in_file && was_reread(loader, file_id, entry.input.path))
            continue;
        if (entry.is_damaged)
            add_skipped(loader, entry.input.path, DAMAGED_ENTRY_MESSAGE);
        else if (entry.state.length)
            add_state(loader, &entry);
        else if (!entry.input
                      .skip_reason) /* Superseded; exclude_copies must treat it as an original. */
            add_member(loader, entry.input)->row_count = 1;
        if (entry.input.skip_reason && !is_file_reread)
            add_skipped(loader, entry.input.path, entry.input.skip_reason);
        if (loader->pending.count >= MAX_BATCH_INPUTS || loader->pending_bytes >= MAX_BATCH_BYTES)
            replay_pending(loader);
    }
}

/* Loads the files in path order, as a direct read does, because that determines the column order.
 */
static bool load_files(StoreLoader *loader) {
    Store *store = &loader->store;
    const char *stored_name = read_plugin_name(store),
               *expected_name = loader->proxy.target->descriptor.name;
    if (stored_name && !string_equals(stored_name, expected_name))
        log_message("the store %s holds the jobs of %s, but the requested plugin is %s; pass the "
                    "logs or a store of that plugin",
                    store->path, stored_name, expected_name);
    if (!stored_name || !string_equals(stored_name, expected_name))
        return false;
    prepare_configs(loader);
    sqlite3_stmt *files = store_query(store, "SELECT id FROM files ORDER BY path, id", "");
    while (store_step(store, files) && !is_interrupted())
        load_file(loader, sqlite3_column_int64(files, 0));
    replay_pending(loader);
    if (loader->incompatibility && !loader->loaded_count)
        log_message("the jobs in %s were %s", store->path, loader->incompatibility);
    return !store->failed && (loader->loaded_count || !loader->incompatibility);
}

static bool load_store(const char *path, IngestContext *context) {
    StoreLoader loader = {.context = context};
    store_open(&loader.store, path, false);
    cache_proxy_init_reader(&loader.store.arena, &loader.proxy, context->entry);
    store_begin(&loader.store, false); /* One transaction gives a consistent snapshot. */
    store_migrate(&loader.store);
    store_check_structure(&loader.store);
    bool is_loaded = load_files(&loader);
    store_close(&loader.store);
    return is_loaded;
}

const IngestCache STORE_INGEST_CACHE = {
    .is_cache_file = is_store_file,
    .find_plugin = store_find_plugin,
    .load = load_store,
    .prepare_deduplication = store_prepare_deduplication,
    .finish_deduplication = store_finish_deduplication,
};
