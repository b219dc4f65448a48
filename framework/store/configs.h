/* The table `readings`: each configuration (plugin version and options) that wrote to a store. */
#ifndef IOLENS_STORE_CONFIGS_H
#define IOLENS_STORE_CONFIGS_H

#include "store/cache_proxy.h"
#include "store/database.h"

typedef struct {
    int64_t id;
    const char *version, *options;
    bool is_outdated; /* Written by an older version of the plugin. */
    bool has_summaries;
    /* The installed plugin with the stored options; NULL if they are invalid for it. */
    const StageConfig *entry;
    /* Precedes states if `is_outdated`: see state_encode_header. Empty if unknown. */
    iolens_state header;
} StoredConfig;

typedef LIST(StoredConfig) StoredConfigList;

typedef enum {
    CONFIG_INCOMPATIBLE,
    CONFIG_COMPATIBLE,
    CONFIG_COMPATIBLE_WITH_STORED_OPTIONS /* Only parsing options differ, and none was requested. */
} ConfigCompatibility;

/* Returns the id of the configuration of `proxy`, and adds it if it is new. Migrates a store of an
 * older format. Sets store->failed if the store belongs to another plugin. */
int64_t configs_find_or_add(Store *store, const CacheProxy *proxy);

/* Requires a transaction. The result is allocated in store->arena. */
StoredConfigList configs_load(Store *store, const Plugin *plugin);
/* Returns NULL if no configuration has this `id`. */
const StoredConfig *configs_find(StoredConfigList configs, int64_t id);

ConfigCompatibility config_check_compatibility(const StoredConfig *config, const CacheProxy *proxy);

/* Configures `plugin` with the JSON object `options` and defaults for the other options. Returns
 * NULL if `options` is invalid. */
const StageConfig *create_entry(Arena *arena, const Plugin *plugin, const char *options);

#endif
