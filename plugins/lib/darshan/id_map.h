/* Hash map from 64-bit ids to 64-bit values, allocated from the host. */
#ifndef IOLENS_DARSHAN_ID_MAP_H
#define IOLENS_DARSHAN_ID_MAP_H

#include <iolens/plugin.h>

typedef struct {
    uint64_t id;
    union { /* Initially 0. */
        uint64_t integer_value;
        double real_value;
    };
} IdEntry;

/* Zero-initialize before use. */
typedef struct {
    IdEntry *entries; /* In insertion order. */
    size_t count;
    uint32_t *slots;
    size_t slot_count;
} IdMap;

/* Returns the entry for `id`, inserting it if absent, or NULL if allocation fails. The pointer is
 * valid until the next call. */
IdEntry *id_map_find_or_add(iolens_host *host, IdMap *map, uint64_t id);

/* Returns NULL if `id` is absent. */
const IdEntry *id_map_find(const IdMap *map, uint64_t id);

#endif
