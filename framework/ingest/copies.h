/* Detects inputs with duplicate content. */
#ifndef IOLENS_INGEST_COPIES_H
#define IOLENS_INGEST_COPIES_H

#include "ingest/discover.h"

/* Returns true if both have a first hash and all hashes that are non-zero in both are equal. */
bool identities_match(const ContentIdentity *left, const ContentIdentity *right);
size_t identity_count_hashes(const ContentIdentity *identity);

/* Sets `left_out_reason` and `original` of each duplicate. Among inputs with equal content, keeps
 * the one with the most hashes, and breaks ties by path. `inputs` must be sorted by path. */
void exclude_copies(Arena *arena, InputList inputs);

#endif
