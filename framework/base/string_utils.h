/* String utilities. A result is allocated in `arena` or is the argument itself. */
#ifndef IOLENS_BASE_STRING_UTILS_H
#define IOLENS_BASE_STRING_UTILS_H

#include "base/arena.h"
#include "common/format.h"

#include <string.h>
#include <strings.h>

static inline bool string_equals(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* For names in user input. */
static inline bool string_equals_ignore_case(const char *a, const char *b) {
    return strcasecmp(a, b) == 0;
}

/* `string` may be NULL. */
static inline const char *copy_string(Arena *arena, const char *string) {
    return string ? arena_copy_string(arena, string, strlen(string)) : nullptr;
}

/* Returns valid UTF-8, with control characters and invalid bytes escaped as \xNN. Logs and file
 * names can hold any bytes, which terminals and JSON and CSV readers do not accept. */
const char *string_escape(Arena *arena, const char *string);
/* Like string_escape, but keeps tabs and line breaks. */
const char *string_escape_multiline(Arena *arena, const char *string);

/* Escapes `string` and truncates it to about `max_length` bytes, ending with an ellipsis. */
const char *string_truncate(Arena *arena, const char *string, size_t max_length);

StringList string_split(Arena *arena, const char *string, char separator);
const char *string_join(Arena *arena, StringList list, const char *separator);
/* Joins `first` and `second` with a space, omitting an empty one. */
const char *string_join_nonempty(Arena *arena, const char *first, const char *second);
/* Returns the index of `name`, ignoring case but preferring an exact match; list.count if it is
 * absent. */
size_t string_list_find(StringList list, const char *name);
/* A qsort comparator for an array of strings. */
int compare_string_pointers(const void *a, const void *b);

/* Returns "did you mean 'x'?" if a candidate is similar to `name`, else a list of the candidates.
 */
const char *format_suggestion(Arena *arena, const char *name, StringList candidates);

/* format_number writes a decimal that parses back to exactly `value`; "" if it is not finite. */
enum { NUMBER_STRING_SIZE = 32 };
char *format_number(double value, char buffer[NUMBER_STRING_SIZE]);
const char *number_to_string(Arena *arena, double value);

#endif
