#include "common/number.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXACT_DIGITS = 15 };

static const char *accumulate_digits(const char *cursor, uint64_t *digits) {
    for (; *cursor >= '0' && *cursor <= '9'; cursor++)
        *digits = *digits * 10 + (uint64_t)(*cursor - '0');
    return cursor;
}

bool parse_number(const char *string, double *value) {
    static const double POWERS_OF_TEN[MAX_EXACT_DIGITS + 1] = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t digits = 0;
    const char *start = string + (*string == '-' || *string == '+');
    const char *point = accumulate_digits(start, &digits);
    const char *end = *point == '.' ? accumulate_digits(point + 1, &digits) : point;
    long decimals = end > point ? end - point - 1 : 0;
    long length = point - start + decimals;
    if (length == 0)
        return false;
    /* Fast path: both operands are exact, so the quotient is correctly rounded. */
    if (*end == '\0' && length <= MAX_EXACT_DIGITS) {
        double magnitude = decimals ? (double)digits / POWERS_OF_TEN[decimals] : (double)digits;
        *value = *string == '-' ? -magnitude : magnitude;
        return true;
    }
    if (*end != '\0' && !strchr("eE", *end))
        return false;
    char *parse_end;
    *value = strtod(string, &parse_end);
    return *parse_end == '\0' && isfinite(*value);
}
