/* Input size limits. IOLENS_LIMITS overrides them, as in "runs=1e6,columns=200000". */
#ifndef IOLENS_COMMON_LIMIT_H
#define IOLENS_COMMON_LIMIT_H

#include <stddef.h>

#define LIMITS_VARIABLE "IOLENS_LIMITS"

typedef enum {
    LIMIT_UNPACKED_MIB,
    LIMIT_EXPANSION,
    LIMIT_ARCHIVE_DEPTH,
    LIMIT_RECORDS,
    LIMIT_COLUMNS,
    LIMIT_YAML_MIB,
    LIMIT_YAML_DEPTH,
    LIMIT_YAML_KEYS,
    LIMIT_YAML_VALUES,
    LIMIT_RUNS,
    LIMIT_BATCH_MIB,
    LIMIT_COUNT
} Limit;

size_t get_limit(Limit limit);

/* For error messages: states the value of `limit` and how to raise it. */
const char *get_limit_description(Limit limit);

/* Whether the ratio of `decompressed_size` to `compressed_size` exceeds LIMIT_EXPANSION. */
bool exceeds_expansion_limit(size_t compressed_size, size_t decompressed_size);

/* Returns the error from parsing IOLENS_LIMITS, or NULL. */
const char *get_limits_error(void);

#endif
