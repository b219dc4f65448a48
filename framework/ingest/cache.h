/* The interface through which ingest reads previously stored inputs. The job store implements it.
 */
#ifndef IOLENS_INGEST_CACHE_H
#define IOLENS_INGEST_CACHE_H

#include "ingest/read_inputs.h"
#include "plugin/registry.h"

/* All callbacks are required. */
typedef struct {
    bool (*is_cache_file)(const char *path);
    /* Returns the plugin that wrote the cache at `path`, or logs an error and returns NULL. */
    const Plugin *(*find_plugin)(const Registry *registry, const char *path);
    /* Adds the cached rows to `context` and the cached inputs to context->members. Logs an error
     * and returns false on failure. */
    bool (*load)(const char *path, IngestContext *context);
    /* Called before and after exclude_copies. finish_deduplication may remove inputs. */
    void (*prepare_deduplication)(IngestContext *context, InputList inputs);
    void (*finish_deduplication)(IngestContext *context, InputList *inputs);
} IngestCache;

#endif
