#include "base/replace.h"

#include "base/string_utils.h"

const char *replace_substrings(Arena *arena, const char *string, const char *pattern,
                               const char *replacement) {
    StringList parts = {};
    for (const char *found; (found = strstr(string, pattern)); string = found + strlen(pattern))
        PUSH(arena, parts, arena_copy_string(arena, string, (size_t)(found - string)));
    PUSH(arena, parts, string);
    return string_join(arena, parts, replacement);
}
