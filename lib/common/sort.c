#include "common/sort.h"

#include <string.h>

enum { MAX_INSERTION_SORT_COUNT = 40, DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS };
static const uint64_t SIGN_BIT = UINT64_C(1) << 63;

static void insertion_sort(SortItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t index = i;
        for (; index > 0 && items[index - 1].key > item.key; index--)
            items[index] = items[index - 1];
        items[index] = item;
    }
}

/* MSD radix sort, starting at the highest bit in which the keys differ. Counters have many ties,
 * and a run of equal keys then costs one pass. */
static void radix_sort(SortItem *items, SortItem *scratch, size_t count) {
    if (count <= MAX_INSERTION_SORT_COUNT) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing_bits = 0;
    for (size_t i = 1; i < count; i++)
        differing_bits |= items[i].key ^ items[0].key;
    if (!differing_bits)
        return;
    int width = 64 - __builtin_clzll(differing_bits);
    int shift = width > DIGIT_BITS ? width - DIGIT_BITS : 0;

    size_t offsets[RADIX + 1] = {};
    for (size_t i = 0; i < count; i++)
        offsets[(items[i].key >> shift) % RADIX + 1]++;
    for (size_t digit = 1; digit < RADIX; digit++)
        offsets[digit] += offsets[digit - 1];
    for (size_t i = 0; i < count; i++)
        scratch[offsets[(items[i].key >> shift) % RADIX]++] = items[i];
    memcpy(items, scratch, count * sizeof *items);

    size_t start = 0;
    for (size_t digit = 0; digit < RADIX; start = offsets[digit++])
        if (offsets[digit] - start > 1)
            radix_sort(items + start, scratch, offsets[digit] - start);
}

void sort_items(SortItem *items, size_t count) {
    radix_sort(items, items + count, count);
}

uint64_t encode_sort_key(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

double decode_sort_key(uint64_t key) {
    uint64_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void sort_values(const double *values, size_t stride, size_t count, SortItem *items) {
    for (size_t i = 0; i < count; i++)
        items[i] = (SortItem){encode_sort_key(values[i * stride]), (uint32_t)i};
    sort_items(items, count);
}
