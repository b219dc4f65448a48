#include "store/configs.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "config/json.h"
#include "store/tables.h"

const StageConfig *create_entry(Arena *arena, const Plugin *plugin, const char *options) {
    Diagnostics diagnostics = {.arena = arena};
    SourceConfig *entry = NEW(arena, SourceConfig, 1);
    console_set_muted(true);
    *entry = (SourceConfig){.stage = {.source_location = "the store"},
                            .options = document_parse(&diagnostics, options, "the store")};
    bool is_valid = entry->options && source_set_plugin(&diagnostics, nullptr, entry, plugin);
    console_set_muted(false);
    return is_valid ? &entry->stage : nullptr;
}

static StringList get_declared_names(Arena *arena, const Plugin *plugin) {
    StringList names = {};
    for (size_t i = 0; i < plugin->ingest.column_count; i++)
        PUSH(arena, names, plugin->ingest.columns[i].name);
    return names;
}

/* Format 1 did not record which columns a plugin version declared, but all_jobs starts with those
 * of the store's first version. Returns them as a JSON array, or NULL if they are unknown. */
static const char *infer_declared_columns(Store *store, const Plugin *plugin, const char *version) {
    Arena *arena = &store->arena;
    StringList names = get_declared_names(arena, plugin);
    if (names.count && !string_equals(version, plugin->descriptor.version)) {
        if (!STORE_RUN(store, "SELECT version = ? FROM readings ORDER BY id", "t", version))
            return nullptr;
        StringList declared = names;
        names = tables_list_job_columns(store, arena);
        while (names.count &&
               string_list_find(declared, names.items[names.count - 1]) == declared.count)
            names.count--;
    }
    return format_json(arena, string_list_to_json(names));
}

static iolens_state encode_header(Arena *arena, const char *columns) {
    json_t *array = columns ? json_loads(columns, 0, nullptr) : nullptr;
    StringList names = {};
    for (size_t i = 0; i < json_array_size(array); i++)
        PUSH(arena, names, json_string_value(json_array_get(array, i)));
    iolens_state header = array ? state_encode_header(arena, names) : (iolens_state){};
    json_decref(array);
    return header;
}

StoredConfigList configs_load(Store *store, const Plugin *plugin) {
    enum { ID, PLUGIN, VERSION, OPTIONS, HAS_SUMMARIES, COLUMNS };
    Arena *arena = &store->arena;
    StoredConfigList configs = {};
    sqlite3_stmt *rows = store_query(store, "SELECT * FROM readings ORDER BY id", "");
    while (store_step(store, rows)) {
        StoredConfig config = {sqlite3_column_int64(rows, ID),
                               copy_column_string(arena, rows, VERSION),
                               copy_column_string(arena, rows, OPTIONS),
                               .has_summaries = sqlite3_column_int(rows, HAS_SUMMARIES)};
        if (!config.version || !config.options)
            continue;
        config.is_outdated = strverscmp(config.version, plugin->descriptor.version) < 0;
        config.entry = create_entry(arena, plugin, config.options);
        if (config.is_outdated)
            config.header =
                encode_header(arena, sqlite3_column_count(rows) > COLUMNS
                                         ? copy_column_string(arena, rows, COLUMNS)
                                         : infer_declared_columns(store, plugin, config.version));
        PUSH(arena, configs, config);
    }
    return configs;
}

const StoredConfig *configs_find(StoredConfigList configs, int64_t id) {
    for (size_t i = 0; i < configs.count; i++)
        if (configs.items[i].id == id)
            return &configs.items[i];
    return nullptr;
}

/* Returns true if each option that differs has its default value in `requested` and does not select
 * jobs. */
static bool may_keep_stored_options(Arena *arena, const StageConfig *stored,
                                    const StageConfig *requested) {
    const Plugin *plugin = stored->plugin;
    const StageConfig *defaults = create_entry(arena, plugin, "{}");
    if (!defaults || !plugin->ingest.derive || plugin->ingest.column_count)
        return false;
    json_t *stored_values = read_options_to_json(stored);
    json_t *requested_values = read_options_to_json(requested);
    json_t *default_values = read_options_to_json(defaults);
    bool may_keep = true;
    for (size_t i = 0; i < plugin->options.count; i++) {
        const iolens_option *option = &plugin->options.items[i];
        json_t *value = json_object_get(requested_values, option->name);
        json_t *stored_value = json_object_get(stored_values, option->name);
        json_t *default_value = json_object_get(default_values, option->name);
        may_keep &=
            value == stored_value || json_equal(value, stored_value) ||
            (!option->selects_jobs && (value == default_value || json_equal(value, default_value)));
    }
    json_decref(stored_values);
    json_decref(requested_values);
    json_decref(default_values);
    return may_keep;
}

ConfigCompatibility config_check_compatibility(const StoredConfig *config,
                                               const CacheProxy *proxy) {
    if (config->has_summaries && proxy->can_restore)
        return CONFIG_COMPATIBLE;
    bool is_same_version = string_equals(config->version, proxy->target->descriptor.version);
    if (is_same_version && string_equals(config->options, proxy->options))
        return CONFIG_COMPATIBLE;
    if (!config->entry || !(is_same_version || config->header.length))
        return CONFIG_INCOMPATIBLE;
    Arena arena = {};
    ConfigCompatibility compatibility =
        string_equals(format_json(&arena, read_options_to_json(config->entry)), proxy->options)
            ? CONFIG_COMPATIBLE
        : may_keep_stored_options(&arena, config->entry, &proxy->entry)
            ? CONFIG_COMPATIBLE_WITH_STORED_OPTIONS
            : CONFIG_INCOMPATIBLE;
    arena_free(&arena);
    return compatibility;
}

static void migrate_configs(Store *store, const Plugin *plugin) {
    StoredConfigList configs = configs_load(store, plugin);
    if (!store_migrate(store))
        return;
    for (size_t i = 0; i < configs.count; i++)
        STORE_RUN(store, "UPDATE readings SET columns = ? WHERE id = ?", "ti",
                  infer_declared_columns(store, plugin, configs.items[i].version),
                  configs.items[i].id);
}

int64_t configs_find_or_add(Store *store, const CacheProxy *proxy) {
    const iolens_plugin *descriptor = &proxy->target->descriptor;
    store_begin(store, true);
    sqlite3_stmt *other =
        store_query(store, "SELECT plugin FROM readings WHERE plugin != ?", "t", descriptor->name);
    if (store_step(store, other)) {
        log_message("the store %s holds the jobs of %s; choose another -o for the plugin %s",
                    store->path, copy_column_string(&store->arena, other, 0), descriptor->name);
        store->failed = true;
    }
    migrate_configs(store, proxy->target);
    int64_t config_id =
        STORE_RUN(store, "SELECT id FROM readings WHERE (version, options, summarised) = (?, ?, ?)",
                  "tti", descriptor->version, proxy->options, (int64_t)proxy->can_summarize);
    if (!config_id) {
        STORE_RUN(
            store, "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)", "tttit", descriptor->name,
            descriptor->version, proxy->options, (int64_t)proxy->can_summarize,
            format_json(&store->arena,
                        string_list_to_json(get_declared_names(&store->arena, proxy->target))));
        config_id = sqlite3_last_insert_rowid(store->database);
    }
    store_commit(store);
    return config_id;
}
