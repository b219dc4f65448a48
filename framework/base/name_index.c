#include "base/name_index.h"

#include "base/string_utils.h"
#include "common/distinct.h"

static uint32_t *find_slot(const NameIndex *index, const char *name) {
    size_t mask = index->slot_count - 1;
    size_t slot = hash_bytes(name, strlen(name)) & mask;
    while (index->slots[slot] && !string_equals(index->names.items[index->slots[slot] - 1], name))
        slot = (slot + 1) & mask;
    return &index->slots[slot];
}

size_t name_index_find(const NameIndex *index, const char *name) {
    uint32_t entry = index->slots ? *find_slot(index, name) : 0;
    return entry ? entry - 1 : index->names.count;
}

size_t name_index_add(Arena *arena, NameIndex *index, const char *name) {
    if (2 * index->names.count >= index->slot_count) {
        arena_release(arena, index->slots);
        index->slot_count = get_hash_slot_count(index->names.count + 16);
        index->slots = NEW(arena, uint32_t, index->slot_count);
        for (size_t i = 0; i < index->names.count; i++)
            *find_slot(index, index->names.items[i]) = (uint32_t)i + 1;
    }
    uint32_t *slot = find_slot(index, name);
    if (!*slot) {
        PUSH(arena, index->names, name);
        *slot = (uint32_t)index->names.count;
    }
    return *slot - 1;
}

void name_index_truncate(NameIndex *index, size_t count) {
    /* Removes in reverse insertion order, so that the remaining probe sequences stay intact. */
    for (; index->names.count > count; index->names.count--)
        *find_slot(index, index->names.items[index->names.count - 1]) = 0;
}
