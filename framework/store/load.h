/* Reads a job store as an input. */
#ifndef IOLENS_STORE_LOAD_H
#define IOLENS_STORE_LOAD_H

#include "ingest/cache.h"

/* Returns the plugin that wrote the store at `path`, or logs an error and returns NULL. */
const Plugin *store_find_plugin(const Registry *registry, const char *path);

/* The value for IngestResult.cache. Its `load` fails if the store has no entry that is compatible
 * with the plugin and its options. */
extern const IngestCache STORE_INGEST_CACHE;

#endif
