#include "common/limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Small data may compress very well and is harmless, so its ratio is not checked. */
enum { EXPANSION_CHECK_THRESHOLD = 128 << 20, MESSAGE_SIZE = 256 };

static const struct {
    const char *name;
    double default_value, max_value;
    const char *prefix, *suffix;
} LIMITS[LIMIT_COUNT] = {
    {"unpacked_mib", 4096, 1e7, "one piece of data may hold", "MiB once unpacked"},
    {"expansion", 200, 1e9, "large data may unpack to", "times its size"},
    {"archive_depth", 4, 16, "archives may be nested", "deep"},
    {"records", 2e8, 2e9, "a module of a log may have", "records"},
    {"columns", 1e5, 1e7, "a table may have", "columns"},
    {"yaml_mib", 4, 1024, "a pipeline may have", "MiB"},
    {"yaml_depth", 32, 1000, "a pipeline may nest", "deep"},
    {"yaml_keys", 1000, 1e5, "a pipeline may have", "keys in one map"},
    {"yaml_values", 1e5, 1e8, "a pipeline may hold", "values, aliases written out"},
    {"runs", 1e5, 1e8, "a pipeline may have", "runs"},
    {"batch_mib", 256, 1e7, "a batch of fits may hold", "MiB"},
};

/* Written before any thread starts, or as a plugin is loaded, and constant from then on. */
static size_t values[LIMIT_COUNT];
static char descriptions[LIMIT_COUNT][MESSAGE_SIZE], error_message[MESSAGE_SIZE];

static void parse_assignment(const char *assignment, size_t length) {
    size_t limit = 0, name_length = strcspn(assignment, "=, ");
    while (limit < LIMIT_COUNT && (strncasecmp(assignment, LIMITS[limit].name, name_length) != 0 ||
                                   LIMITS[limit].name[name_length]))
        limit++;
    if (limit == LIMIT_COUNT) {
        int offset =
            snprintf(error_message, sizeof error_message,
                     "unknown limit '%.*s'; valid names:", name_length < 40 ? (int)name_length : 40,
                     assignment);
        for (size_t i = 0; i < LIMIT_COUNT; i++)
            offset += snprintf(error_message + offset, sizeof error_message - (size_t)offset, " %s",
                               LIMITS[i].name);
        return;
    }
    char *end = nullptr;
    double value = assignment[name_length] == '=' ? strtod(assignment + name_length + 1, &end) : 0;
    if (end == assignment + length && value >= 1 && value <= LIMITS[limit].max_value)
        values[limit] = (size_t)value;
    else
        snprintf(error_message, sizeof error_message, "write %s=N, with N from 1 to %.0f",
                 LIMITS[limit].name, LIMITS[limit].max_value);
}

[[gnu::constructor]] static void read_limits(void) {
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        values[i] = (size_t)LIMITS[i].default_value;
    for (const char *cursor = getenv(LIMITS_VARIABLE); cursor && *(cursor += strspn(cursor, ", "));
         cursor += strcspn(cursor, ", "))
        parse_assignment(cursor, strcspn(cursor, ", "));
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        snprintf(descriptions[i], MESSAGE_SIZE,
                 "%s %zu %s; to allow more, set " LIMITS_VARIABLE "=%s=N", LIMITS[i].prefix,
                 values[i], LIMITS[i].suffix, LIMITS[i].name);
}

size_t get_limit(Limit limit) {
    return values[limit];
}

const char *get_limit_description(Limit limit) {
    return descriptions[limit];
}

bool exceeds_expansion_limit(size_t compressed_size, size_t decompressed_size) {
    return decompressed_size > EXPANSION_CHECK_THRESHOLD &&
           decompressed_size / values[LIMIT_EXPANSION] > compressed_size;
}

const char *get_limits_error(void) {
    return *error_message ? error_message : nullptr;
}
