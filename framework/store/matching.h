/* The store's part of deduplication. Rows stored by a plugin version that did not identify its
 * inputs have no identity, so they are matched by name_key and value_key. */
#ifndef IOLENS_STORE_MATCHING_H
#define IOLENS_STORE_MATCHING_H

#include "ingest/read_inputs.h"

/* Assigns each outdated input without an identity the identity of an input with an equal key, or a
 * new one. */
void match_unidentified_inputs(InputList inputs);

/* Called before and after exclude_copies. store_finish_deduplication removes fully superseded
 * inputs, which were loaded only to exclude their duplicates, and counts and logs the outdated
 * jobs. */
void store_prepare_deduplication(IngestContext *context, InputList inputs);
void store_finish_deduplication(IngestContext *context, InputList *inputs);

#endif
