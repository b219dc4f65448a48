#include "findings/value_counts.h"

#include "common/distinct.h"
#include "common/try.h"

#include <string.h>

iolens_status value_counts_init(iolens_host *host, ValueCounts *counts, size_t capacity) {
    *counts = (ValueCounts){.slot_count = get_hash_slot_count(capacity)};
    ALLOCATE(host, counts->items, capacity);
    ALLOCATE(host, counts->slots, counts->slot_count);
    return IOLENS_OK;
}

void value_counts_free(iolens_host *host, ValueCounts *counts) {
    host->release(host, counts->slots);
    host->release(host, counts->items);
}

ValueCount *value_counts_get(ValueCounts *counts, const char *value) {
    size_t mask = counts->slot_count - 1, slot = hash_bytes(value, strlen(value)) & mask;
    while (counts->slots[slot] && strcmp(counts->items[counts->slots[slot] - 1].value, value) != 0)
        slot = (slot + 1) & mask;
    if (!counts->slots[slot]) {
        counts->items[counts->count++].value = value;
        counts->slots[slot] = (uint32_t)counts->count;
    }
    return &counts->items[counts->slots[slot] - 1];
}
