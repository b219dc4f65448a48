/* Counts how often each distinct string occurs. */
#ifndef IOLENS_FINDINGS_VALUE_COUNTS_H
#define IOLENS_FINDINGS_VALUE_COUNTS_H

#include <iolens/plugin.h>

typedef struct {
    const char *value; /* Not copied. */
    size_t count;
    double sum; /* For the caller's use; starts at 0. */
} ValueCount;

/* The items are in order of first appearance. */
typedef struct {
    ValueCount *items;
    size_t count;
    uint32_t *slots;
    size_t slot_count;
} ValueCounts;

/* For up to `capacity` distinct values. */
iolens_status value_counts_init(iolens_host *host, ValueCounts *counts, size_t capacity);
void value_counts_free(iolens_host *host, ValueCounts *counts);
/* The value's item, which is added with a count of 0 if it is new. */
ValueCount *value_counts_get(ValueCounts *counts, const char *value);

#endif
