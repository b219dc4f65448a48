/* Passes inputs and archive members to an ingest plugin in parallel. */
#ifndef IOLENS_INGEST_READ_INPUTS_H
#define IOLENS_INGEST_READ_INPUTS_H

#include "config/pipeline.h"
#include "ingest/table_builder.h"
#include "plugin/dispatch.h"

typedef struct {
    const StageConfig *entry;
    uint64_t seed;
    size_t depth; /* Archive nesting depth. */
    TableBuilder builder;
    Arena arena;       /* Owns messages and `members`. */
    InputList members; /* Members of all archives, in read order. */
    Arena state_arena;
    /* The number of jobs stored only by older plugin versions, and those versions (or NULL). */
    size_t outdated_job_count;
    const char *outdated_versions;
    bool plugin_failed;
    bool is_worker; /* Serves a request, so it must not dispatch further ones. */
} IngestContext;

/* Appends the rows of `inputs`, in order, to context->builder, which must be initialized. May
 * dispatch the work to other processes. */
void ingest_read_inputs(IngestContext *context, InputList inputs);
/* Like ingest_read_inputs, but in this process: on the thread pool or on the calling thread. */
void read_inputs_parallel(IngestContext *context, InputList inputs);
void read_inputs_serial(IngestContext *context, InputList inputs);
/* Returns the number of inputs in one thread pool task. */
size_t compute_input_chunk_size(size_t input_count);
/* Handles a request that ingest_read_inputs dispatched. */
RequestHandler handle_ingest_request;

/* Calls the plugin's `merge` on the deferred states of `inputs`, which must be sorted by path. */
void merge_deferred_inputs(IngestContext *context, InputList inputs);

void ingest_context_free(IngestContext *context);

#endif
