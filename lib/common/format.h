/* Numbers as people read them in summaries and reports. */
#ifndef IOLENS_COMMON_FORMAT_H
#define IOLENS_COMMON_FORMAT_H

#include <stddef.h>

/* Returned by value, so that `format_count(n).chars` can be an argument of printf. */
typedef struct {
    char chars[32];
} ShortString;

static inline const char *get_plural_suffix(size_t count) {
    return count == 1 ? "" : "s";
}

ShortString format_count(size_t count); /* "12,345" */
ShortString format_share(double share); /* "12.3%"; "" for NaN. */
ShortString format_bytes(double bytes); /* "4.2 MiB" */
/* With three digits, or in the unit "B" or "share" as above; "" for NaN. */
ShortString format_value(const char *unit, double value);

/* The length of `string`, or if that exceeds `max_length`, of the longest shorter prefix that does
 * not end within a UTF-8 character. */
size_t get_clipped_length(const char *string, size_t max_length);

#endif
