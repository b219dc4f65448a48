/* Serializes a request for a worker rank, and handles it on that rank. */
#include "mpi/transport.h"

#include "base/string_utils.h"
#include "experiment/handlers.h"
#include "ingest/read_inputs.h"
#include "model/transform_dispatch.h"
#include "store/cache_proxy.h"

void transport_send_request(int rank, const Request *request) {
    Message message = {};
    message_append_string(&message, request->plugin->path);
    MESSAGE_APPEND_VALUE(&message, CacheProxyRole, get_cache_proxy_role(request->plugin));
    MESSAGE_APPEND_ARRAY(&message, &request->seed, 1);
    for (size_t i = 0; i < request->plugin->options.count; i++) {
        const OptionValue *value =
            settings_get_value(request->settings, request->plugin->options.items[i].name);
        MESSAGE_APPEND_ARRAY(&message, value, 1);
        message_append_string(&message, value->string);
        for (const char *const *item = value->list; item && *item; item++)
            message_append_string(&message, *item);
        message_append_string(&message, nullptr);
    }
    for (size_t i = 0; i < request->data.parts.count; i++)
        PUSH(&message.arena, message.parts, request->data.parts.items[i]);
    transport_send_message(rank, &message);
    arena_free(&message.arena);
}

static const Settings *read_settings(Message *message, const Plugin *plugin) {
    OptionValue *values = NEW(&message->arena, OptionValue, plugin->options.count);
    for (OptionValue *value = values; value < values + plugin->options.count; value++) {
        *value = MESSAGE_READ_VALUE(message, OptionValue);
        value->string = message_read_pointer(message);
        value->source_location = nullptr;
        StringList list = {};
        do
            PUSH(&message->arena, list, message_read_pointer(message));
        while (list.items[list.count - 1]);
        value->list = value->list ? list.items : nullptr;
    }
    return arena_copy(&message->arena, &(Settings){plugin->options, values, "", ""}, 1,
                      sizeof(Settings));
}

typedef struct {
    Arena arena;
    NameIndex paths;
    LIST(const Plugin *) plugins;
} PluginCache;

/* Loads the module at `path`, the file that the coordinator loaded. Logs an error and returns NULL
 * on failure. */
static const Plugin *load_cached_plugin(PluginCache *cache, const char *path) {
    size_t index = name_index_find(&cache->paths, path);
    if (index < cache->plugins.count)
        return cache->plugins.items[index];
    path = arena_copy_string(&cache->arena, path, strlen(path));
    const Plugin *plugin = registry_open_file(&cache->arena, NEW(&cache->arena, Registry, 1), path);
    name_index_add(&cache->arena, &cache->paths, path);
    PUSH(&cache->arena, cache->plugins, plugin);
    return plugin;
}

static bool execute_request(PluginCache *cache, Request *request) {
    static RequestHandler *const HANDLERS[] = {[IOLENS_KIND_INGEST] = handle_ingest_request,
                                               [IOLENS_KIND_FEATSEL] = handle_selection_request,
                                               [IOLENS_KIND_CLUSTER] = handle_cluster_request,
                                               [IOLENS_KIND_METRIC] = handle_score_request,
                                               [IOLENS_KIND_TRANSFORM] = handle_transform_request};
    Message *data = &request->data, reply = {};
    const Plugin *plugin = request->plugin = load_cached_plugin(cache, message_read_pointer(data));
    if (!plugin)
        return false;
    CacheProxyRole role = MESSAGE_READ_VALUE(data, CacheProxyRole);
    request->seed = MESSAGE_READ_VALUE(data, uint64_t);
    request->settings = read_settings(data, plugin);
    CacheProxy proxy;
    if (role != CACHE_PROXY_NONE) {
        StageConfig stage_config = {plugin->descriptor.name, .plugin = plugin,
                                    .variants = {(Settings *)request->settings, 1}};
        (role == CACHE_PROXY_WRITER ? cache_proxy_init_writer
                                    : cache_proxy_init_reader)(&data->arena, &proxy, &stage_config);
        request->plugin = &proxy.plugin;
    }
    HANDLERS[plugin->descriptor.kind](request, &reply);
    transport_send_message(COORDINATOR_RANK, &reply);
    arena_free(&reply.arena);
    return true;
}

bool run_worker_loop(void) {
    static PluginCache cache; /* Plugins stay loaded until the process exits. */
    for (bool is_handled = true; is_handled;) {
        Request request = {};
        for (size_t idle_count = 0; transport_poll_message(&request.data) == NO_RANK; idle_count++)
            transport_back_off(idle_count);
        bool is_shutdown = request.data.parts.count == 0;
        is_handled = is_shutdown || execute_request(&cache, &request);
        arena_free(&request.data.arena);
        if (is_shutdown)
            return true;
    }
    return false;
}
