#include "base/string_utils.h"

#include "common/format.h"
#include "common/minmax.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

/* Returns the byte length of the first character of `string`, or 0 if it must be escaped. */
static size_t get_printable_length(const char *string, const char *allowed_controls) {
    if ((*string >= ' ' && *string <= '~') || strchr(allowed_controls, *string))
        return 1;
    wchar_t character;
    mbstate_t state = {};
    size_t length = mbrtowc(&character, string, strnlen(string, 4), &state);
    return length <= 4 && character <= 0x10ffff && !iswcntrl((wint_t)character) ? length : 0;
}

static const char *escape_bytes(Arena *arena, const char *string, const char *allowed_controls) {
    const char *cursor = string;
    for (size_t length; *cursor && (length = get_printable_length(cursor, allowed_controls));)
        cursor += length;
    if (!*cursor)
        return string;
    char *escaped = NEW(arena, char, 4 * strlen(string) + 1);
    for (char *end = escaped; *string;) {
        size_t length = get_printable_length(string, allowed_controls);
        if (length)
            end = mempcpy(end, string, length);
        else
            end += snprintf(end, 5, "\\x%02x", (unsigned char)*string);
        string += length ? length : 1;
    }
    return escaped;
}

const char *string_escape(Arena *arena, const char *string) {
    return escape_bytes(arena, string, "");
}

const char *string_escape_multiline(Arena *arena, const char *string) {
    return escape_bytes(arena, string, "\t\r\n");
}

const char *string_truncate(Arena *arena, const char *string, size_t max_length) {
    string = string_escape(arena, string);
    size_t length = get_clipped_length(string, max_length);
    return string[length] ? arena_format(arena, "%.*s…", (int)length, string) : string;
}

StringList string_split(Arena *arena, const char *string, char separator) {
    StringList parts = {};
    for (;;) {
        const char *end = strchrnul(string, separator);
        PUSH(arena, parts, arena_copy_string(arena, string, (size_t)(end - string)));
        if (!*end)
            return parts;
        string = end + 1;
    }
}

const char *string_join(Arena *arena, StringList list, const char *separator) {
    size_t length = 1;
    for (size_t i = 0; i < list.count; i++)
        length += strlen(list.items[i]) + strlen(separator);
    char *joined = NEW(arena, char, length);
    char *end = joined;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list.items[i]);
    return joined;
}

const char *string_join_nonempty(Arena *arena, const char *first, const char *second) {
    if (*first && *second)
        return arena_format(arena, "%s %s", first, second);
    return *first ? first : second;
}

size_t string_list_find(StringList list, const char *name) {
    size_t match_index = list.count;
    for (size_t i = 0; i < list.count; i++) {
        if (string_equals(list.items[i], name))
            return i;
        if (match_index == list.count && string_equals_ignore_case(list.items[i], name))
            match_index = i;
    }
    return match_index;
}

int compare_string_pointers(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

enum { MAX_COMPARED_LENGTH = 63, MAX_LISTED_CANDIDATES = 12 };

/* Optimal string alignment distance: transposing adjacent characters is one edit. */
static size_t compute_edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, MAX_COMPARED_LENGTH);
    size_t b_length = strnlen(b, MAX_COMPARED_LENGTH);
    size_t cost[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = min_size(cost[i - 1][j - 1] + differs,
                                  min_size(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = min_size(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *format_suggestion(Arena *arena, const char *name, StringList candidates) {
    size_t max_distance = max_size(1, strlen(name) / 3);
    size_t best_distance = max_distance + 2;
    const char *best_candidate = nullptr;
    for (size_t i = 0; i < candidates.count; i++) {
        const char *candidate = candidates.items[i];
        size_t distance = compute_edit_distance(name, candidate);
        bool is_substring = min_size(strlen(name), strlen(candidate)) >= 3 &&
                            (strcasestr(candidate, name) || strcasestr(name, candidate));
        if (distance > max_distance)
            distance = is_substring ? max_distance + 1 : best_distance;
        if (distance < best_distance) {
            best_distance = distance;
            best_candidate = candidate;
        }
    }
    if (best_candidate)
        return arena_format(arena, "did you mean '%s'?", best_candidate);
    if (candidates.count == 0)
        return "there are none";
    StringList listed = {candidates.items, min_size(candidates.count, MAX_LISTED_CANDIDATES)};
    return arena_format(arena, "choose from %s%s", string_join(arena, listed, ", "),
                        listed.count < candidates.count ? ", ..." : "");
}

/* Writes digits / 10^decimals, without trailing zeros. */
static void format_decimal(uint64_t digits, int decimals, char *buffer) {
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char reversed[NUMBER_STRING_SIZE];
    int length = 0;
    for (; digits || length <= decimals; digits /= 10)
        reversed[length++] = (char)('0' + digits % 10);
    while (length > 0) {
        if (length == decimals)
            *buffer++ = '.';
        *buffer++ = reversed[--length];
    }
    *buffer = '\0';
}

/* Ten times faster than printf, which matters for tables with millions of numbers. Uses 15
 * significant digits if they round-trip (division rounds as parsing does), else 17. */
static void format_fixed_point(double magnitude, char *buffer) {
    double scale = 1;
    int decimals = 0;
    for (; magnitude * scale < 1e14; decimals++)
        scale *= 10;
    double digits = rint(magnitude * scale);
    if (digits / scale == magnitude)
        format_decimal((uint64_t)digits, decimals, buffer);
    else
        format_decimal((uint64_t)llrintl((long double)magnitude * (scale * 100)), decimals + 2,
                       buffer);
}

char *format_number(double value, char buffer[NUMBER_STRING_SIZE]) {
    double magnitude = fabs(value);
    buffer[0] = value < 0 && isfinite(value) ? '-' : '\0';
    if (magnitude < 1e18 && magnitude == (double)(int64_t)magnitude) {
        format_decimal((uint64_t)magnitude, 0, buffer + (value < 0));
    } else if (LDBL_MANT_DIG >= 64 && magnitude >= 1e-4 && magnitude < 1e14) {
        format_fixed_point(magnitude, buffer + (value < 0));
    } else if (isfinite(value)) {
        snprintf(buffer, NUMBER_STRING_SIZE, "%.15g", value);
        if (strtod(buffer, nullptr) != value)
            snprintf(buffer, NUMBER_STRING_SIZE, "%.17g", value);
    }
    return buffer;
}

const char *number_to_string(Arena *arena, double value) {
    char buffer[NUMBER_STRING_SIZE];
    return arena_copy_string(arena, buffer, strlen(format_number(value, buffer)));
}
