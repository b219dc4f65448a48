#include "common/distinct.h"

#include <iolens/plugin.h>
#include <string.h>

enum { PREFETCH_DISTANCE = 16 };

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *cursor = bytes;
    iolens_random mixer = {length};
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, cursor += sizeof word) {
        memcpy(&word, cursor, sizeof word);
        word = (mixer.state ^ word) * 0x9fb21c651e98df25U;
        mixer.state = word ^ (word >> 32);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | *cursor++;
    mixer.state ^= word;
    return iolens_random_next(&mixer);
}

size_t get_hash_slot_count(size_t count) {
    size_t slots = 2;
    while (slots < 2 * count)
        slots *= 2;
    return slots;
}

typedef struct {
    const unsigned char *bytes;
    size_t length;
} ByteSpan;

/* Without `starts`, each row is one item. */
static ByteSpan get_row_bytes(const void *items, const size_t *starts, size_t item_size,
                              size_t row) {
    size_t first = starts ? starts[row] : row, count = starts ? starts[row + 1] - first : 1;
    return (ByteSpan){(const unsigned char *)items + first * item_size, count * item_size};
}

static bool spans_equal(ByteSpan a, ByteSpan b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

/* Each probe of a large table is a cache miss. All hashes are computed first, so that slots can be
 * prefetched. A slot stores the high hash bits above the row index, which avoids most row
 * comparisons. */
size_t assign_distinct_ids_ragged(const void *items, const size_t *starts, size_t count,
                                  size_t item_size, uint32_t *slots, uint32_t *ids) {
    uint32_t mask = (uint32_t)(get_hash_slot_count(count) - 1), distinct_count = 0;
    for (size_t i = 0; i < count; i++) {
        ByteSpan row = get_row_bytes(items, starts, item_size, i);
        ids[i] = (uint32_t)hash_bytes(row.bytes, row.length);
    }
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&slots[ids[i + PREFETCH_DISTANCE] & mask]);
        uint32_t slot = ids[i] & mask, hash_tag = ids[i] & ~mask;
        while (slots[slot] &&
               ((slots[slot] & ~mask) != hash_tag ||
                !spans_equal(get_row_bytes(items, starts, item_size, i),
                             get_row_bytes(items, starts, item_size, (slots[slot] & mask) - 1))))
            slot = (slot + 1) & mask;
        if (slots[slot]) {
            ids[i] = ids[(slots[slot] & mask) - 1];
        } else {
            slots[slot] = hash_tag | ((uint32_t)i + 1);
            ids[i] = distinct_count++;
        }
    }
    return distinct_count;
}

size_t assign_distinct_ids(const void *rows, size_t count, size_t row_size, uint32_t *slots,
                           uint32_t *ids) {
    return assign_distinct_ids_ragged(rows, nullptr, count, row_size, slots, ids);
}
