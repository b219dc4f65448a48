/* Stable sorting of keyed items in linear time. */
#ifndef IOLENS_COMMON_SORT_H
#define IOLENS_COMMON_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t index;
} SortItem;

/* `items` has capacity 2 x `count`; the second half is scratch space. */
void sort_items(SortItem *items, size_t count);

/* Returns a key with the same order as `value`, which must not be NaN. -0 and +0 get the same key.
 */
uint64_t encode_sort_key(double value);
double decode_sort_key(uint64_t key);

/* Fills `items` (2 x count) with values[0], values[stride], ... and sorts them. */
void sort_values(const double *values, size_t stride, size_t count, SortItem *items);

#endif
