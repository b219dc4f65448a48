/* Calls an ingest plugin's `derive` on the finished table. */
#ifndef IOLENS_INGEST_DERIVE_H
#define IOLENS_INGEST_DERIVE_H

#include "config/pipeline.h"
#include "table/table.h"

/* Does nothing if the plugin has no `derive`. Logs an error and returns false on failure. */
bool derive_columns(const StageConfig *entry, uint64_t seed, Table *table);

#endif
