/* Hashing and row deduplication. */
#ifndef IOLENS_COMMON_DISTINCT_H
#define IOLENS_COMMON_DISTINCT_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t length);

/* Returns the number of zeroed `slots` that assign_distinct_ids needs for `count` rows. */
size_t get_hash_slot_count(size_t count);

/* Writes an id for each row to `ids`: bytewise equal rows share one, counting from 0 in order of
 * first appearance. Returns the number of distinct rows. */
size_t assign_distinct_ids(const void *rows, size_t count, size_t row_size, uint32_t *slots,
                           uint32_t *ids);

/* Like assign_distinct_ids, for variable-length rows: row r is items [starts[r], starts[r + 1]). */
size_t assign_distinct_ids_ragged(const void *items, const size_t *starts, size_t count,
                                  size_t item_size, uint32_t *slots, uint32_t *ids);

#endif
