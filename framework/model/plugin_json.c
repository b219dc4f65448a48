/* A fitted plugin in model.json: its name, version, options and state. */
#include "model/json_codec.h"

#include "base/string_utils.h"
#include "common/hex.h"
#include "config/json.h"
#include "config/stage_config.h"

#include <stdlib.h>

const Node *convert_json_to_node(Diagnostics *diagnostics, const json_t *json, const char *path) {
    char *source = json_dumps(json, 0);
    const Node *node =
        document_parse(diagnostics, copy_string(diagnostics->arena, source ? source : ""), path);
    free(source);
    return node;
}

json_t *encode_plugin_state(const Plugin *plugin, const Settings *settings, iolens_state state) {
    Arena arena = {};
    char *hex = NEW(&arena, char, 2 * state.length + 1);
    hex_encode(state.bytes, state.length, hex);
    json_t *entry = settings_to_json(settings);
    json_object_set_new(entry, "plugin", string_to_json(plugin->descriptor.name));
    json_t *json = json_pack("{so so ss}", "entry", entry, "version",
                             string_to_json(plugin->descriptor.version), "bytes", hex);
    /* A command must run in the same directory when the model is used. */
    for (size_t i = 0; i < settings->options.count; i++)
        if (settings->options.items[i].type == IOLENS_OPTION_COMMAND && settings->values[i].string)
            json_object_set_new(json, "directory", string_to_json(settings->values[i].string));
    arena_free(&arena);
    return json;
}

static const Node *set_base_directory(Arena *arena, const Node *map, const char *directory) {
    Node *copy = node_create(arena, NODE_MAP, "", map->source_location);
    for (size_t i = 0; i < map->members.count; i++) {
        Node *value = arena_copy(arena, map->members.items[i].value, 1, sizeof *value);
        value->base_directory = directory;
        PUSH(arena, copy->members, {map->members.items[i].key, value});
    }
    return copy;
}

bool decode_plugin_state(const ModelDecoder *decoder, json_t *json, iolens_kind kind,
                         StoredPlugin *stored) {
    Diagnostics *diagnostics = decoder->reader;
    const char *hex, *directory = ".";
    *stored = (StoredPlugin){};
    if (json_unpack(json, "{s{ss} ss ss s?s}", "entry", "plugin", &stored->name, "version",
                    &stored->version, "bytes", &hex, "directory", &directory) != 0)
        return false;
    const Plugin *plugin = registry_find(decoder->registry, kind, stored->name);
    if (!plugin || !string_equals(plugin->descriptor.version, stored->version))
        return true;
    const Node *entry =
        convert_json_to_node(diagnostics, json_object_get(json, "entry"), decoder->path);
    if (!entry)
        return false;
    entry =
        set_base_directory(diagnostics->arena, entry, copy_string(diagnostics->arena, directory));
    StageConfigList entries = read_stage_configs(diagnostics, decoder->registry, kind, entry);
    size_t length = strlen(hex) / 2;
    unsigned char *bytes = NEW(diagnostics->arena, unsigned char, length);
    if (entries.count == 0 || !hex_decode(hex, bytes))
        return false;
    stored->plugin = plugin;
    stored->settings = entries.items[0].variants.items;
    stored->state = (iolens_state){bytes, length};
    return true;
}
