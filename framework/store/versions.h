/* When a table is overwritten, its earlier versions keep only the rows that are not in the new one.
 */
#ifndef IOLENS_STORE_VERSIONS_H
#define IOLENS_STORE_VERSIONS_H

#include "store/entries.h"

/* Removes the rows of entry `id` from the earlier versions at its path: equal rows first, then rows
 * with the same job id and start time. Requires a write transaction. */
void versions_remove_superseded_rows(EntryReplayer *replayer, int64_t id);

#endif
