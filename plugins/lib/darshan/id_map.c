#include "darshan/id_map.h"

static uint32_t *find_slot(const IdMap *map, uint64_t id) {
    size_t slot = iolens_random_next(&(iolens_random){id}) & (map->slot_count - 1);
    while (map->slots[slot] && map->entries[map->slots[slot] - 1].id != id)
        slot = (slot + 1) & (map->slot_count - 1);
    return &map->slots[slot];
}

static bool grow_map(iolens_host *host, IdMap *map) {
    size_t slot_count = map->slot_count ? 4 * map->slot_count : 64;
    IdMap resized = {host->alloc(host, slot_count / 2, sizeof(IdEntry)), map->count,
                     host->alloc(host, slot_count, sizeof(uint32_t)), slot_count};
    if (!resized.entries || !resized.slots || slot_count > UINT32_MAX)
        return false;
    for (size_t i = 0; i < map->count; i++) {
        resized.entries[i] = map->entries[i];
        *find_slot(&resized, map->entries[i].id) = (uint32_t)i + 1;
    }
    host->release(host, map->entries);
    host->release(host, map->slots);
    *map = resized;
    return true;
}

IdEntry *id_map_find_or_add(iolens_host *host, IdMap *map, uint64_t id) {
    if (2 * map->count >= map->slot_count && !grow_map(host, map))
        return nullptr;
    uint32_t *slot = find_slot(map, id);
    if (!*slot) {
        map->entries[map->count].id = id;
        *slot = (uint32_t)++map->count;
    }
    return &map->entries[*slot - 1];
}

const IdEntry *id_map_find(const IdMap *map, uint64_t id) {
    uint32_t slot = map->count ? *find_slot(map, id) : 0;
    return slot ? &map->entries[slot - 1] : nullptr;
}
