#include "common/format.h"

#include <iolens/plugin.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

IOLENS_PRINTF(1) static ShortString format_short(const char *format, ...) {
    ShortString string;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(string.chars, sizeof string.chars, format, arguments);
    va_end(arguments);
    return string;
}

ShortString format_count(size_t count) {
    return count < 1000 ? format_short("%zu", count)
                        : format_short("%s,%03zu", format_count(count / 1000).chars, count % 1000);
}

ShortString format_share(double share) {
    return isnan(share) ? (ShortString){} : format_short("%.1f%%", 100 * share);
}

ShortString format_bytes(double bytes) {
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < IOLENS_COUNT(UNITS); unit++)
        bytes /= 1024;
    return format_short("%.3g %s", bytes, UNITS[unit]);
}

ShortString format_value(const char *unit, double value) {
    if (isnan(value))
        return (ShortString){};
    if (strcmp(unit, "share") == 0)
        return format_short("%.0f%%", 100 * value);
    if (strcmp(unit, "B") == 0)
        return format_bytes(value);
    return value >= 100 && value < 1e12 ? format_count((size_t)round(value))
                                        : format_short("%.3g", value);
}

size_t get_clipped_length(const char *string, size_t max_length) {
    size_t length = strnlen(string, max_length);
    while (length > 0 && string[length] &&
           (length == max_length || (string[length] & 0xc0) == 0x80))
        length--;
    return length;
}
