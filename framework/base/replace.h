#ifndef IOLENS_BASE_REPLACE_H
#define IOLENS_BASE_REPLACE_H

#include "base/arena.h"

/* A copy of `string` with each occurrence of `pattern`, which is not empty, replaced. */
const char *replace_substrings(Arena *arena, const char *string, const char *pattern,
                               const char *replacement);

#endif
