/* Finds the files that an older version of the plugin read, and that can be read again. */
#ifndef IOLENS_STORE_OUTDATED_H
#define IOLENS_STORE_OUTDATED_H

#include "ingest/discover.h"
#include "store/database.h"

/* Returns the files of `config_id` that still exist unchanged, sorted by path. Each input has its
 * file id as `position` and is opened at its `location`. Requires a transaction. */
InputList find_unchanged_files(Store *store, Arena *arena, int64_t config_id);

#endif
