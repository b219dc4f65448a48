/* Reads the inputs of one `ingest` or `join` entry into a table. */
#ifndef IOLENS_INGEST_INGEST_H
#define IOLENS_INGEST_INGEST_H

#include "base/console.h"
#include "ingest/cache.h"
#include "ingest/read_inputs.h"
#include "runtime/progress.h"

/* Zero-initialize it and set `cache`. Call ingest_free on success and on failure. */
typedef struct {
    const IngestCache *cache; /* If NULL, cache files are read like any other input. */
    InputList inputs; /* Sorted by path. ingest_read replaces archives with their members. */
    size_t skipped_count, left_out_count, empty_count;
    IngestContext context;
} IngestResult;

/* Logs an error and returns true if one of `paths` is `output_path` or is below it. `output_path`
 * may be NULL. */
bool output_overwrites_input(Arena *arena, StringList paths, const char *output_path);

/* Finds the inputs of `entry` and, for `auto`, sets its plugin. `output_path` may be NULL. */
ExitCode ingest_discover(Diagnostics *diagnostics, const Registry *registry, SourceConfig *entry,
                         const char *output_path, IngestResult *result);

/* Fails if no input yields a row, or with `strict` if any input is skipped. Logs up to `max_logged`
 * skipped inputs and as many left-out inputs. */
ExitCode ingest_read(const SourceConfig *entry, uint64_t seed, bool strict, size_t max_logged,
                     IngestResult *result);

void ingest_free(IngestResult *result);

static inline Table *ingest_get_table(IngestResult *result) {
    return &result->context.builder.table;
}

#endif
