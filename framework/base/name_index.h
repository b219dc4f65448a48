/* A hash set that assigns ids from 0 to distinct names, in insertion order. */
#ifndef IOLENS_BASE_NAME_INDEX_H
#define IOLENS_BASE_NAME_INDEX_H

#include "base/arena.h"

/* Zero-initialize before use. The names are not copied. */
typedef struct {
    StringList names;
    uint32_t *slots;
    size_t slot_count;
} NameIndex;

/* Returns the id of `name`. A new name gets the previous value of names.count. */
size_t name_index_add(Arena *arena, NameIndex *index, const char *name);
/* Returns the id of `name`, or names.count if it is absent. */
size_t name_index_find(const NameIndex *index, const char *name);
/* Removes all but the first `count` names. */
void name_index_truncate(NameIndex *index, size_t count);

#endif
