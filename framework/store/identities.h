/* The table `input_identities`, and the fingerprints by which the SQL views count copies once. */
#ifndef IOLENS_STORE_IDENTITIES_H
#define IOLENS_STORE_IDENTITIES_H

#include "store/entries.h"

/* Returns the value of the column `fingerprint` before identities_update_fingerprints matches
 * duplicates. */
int64_t get_stored_fingerprint(const Input *input);

/* Records the identity, the keys and the preference of the entry `id`. */
void identities_put(Store *store, int64_t id, const Input *input);

/* Adds the missing `input_identities` rows of a migrated store. Starts its own transactions. */
void identities_add_missing(EntryReplayer *replayer);

/* Returns whether any entry can be matched only by its keys, so that new entries need keys too. */
bool identities_need_keys(Store *store);

/* Sets each duplicate's fingerprint to that of its original. Requires a write transaction. */
void identities_update_fingerprints(Store *store);

#endif
