#include "ingest/read_inputs.h"

#include "common/limit.h"
#include "common/minmax.h"
#include "common/utf16.h"
#include "ingest/archive_reader.h"
#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"
#include "runtime/progress.h"

#include <string.h>

enum { CHUNKS_PER_THREAD = 32, MAX_CHUNK_SIZE = 128 };
/* Limits on prefetched file descriptors, well below the default RLIMIT_NOFILE of 1024. */
enum { MAX_PREFETCH_PER_THREAD = 16, MAX_PREFETCH_TOTAL = 128 };

static IngestContext create_child_context(const IngestContext *context, size_t depth_increment) {
    return (IngestContext){context->entry, context->seed, .depth = context->depth + depth_increment,
                           .is_worker = context->is_worker};
}

static void merge_child_context(IngestContext *context, IngestContext *child) {
    table_builder_append(&context->builder, &child->builder);
    for (size_t i = 0; i < child->members.count; i++)
        PUSH(&context->arena, context->members, child->members.items[i]);
    arena_release(&child->arena, child->members.items);
    arena_merge(&context->arena, &child->arena);
    arena_merge(&context->state_arena, &child->state_arena);
    context->plugin_failed |= child->plugin_failed;
}

/* Loads a batch of members into memory and reads them in parallel. Returns false at the end of the
 * archive. */
static bool read_member_batch(IngestContext *child, ArchiveReader *reader) {
    Arena content_arena = {};
    InputList members = archive_reader_next_batch(reader, &content_arena);
    for (size_t i = 0; i < members.count; i++)
        PUSH(&child->arena, child->members, members.items[i]);
    ingest_read_inputs(child, members);
    arena_free(&content_arena);
    return members.count > 0 && !is_interrupted();
}

static void read_archive(IngestContext *context, Input *input, ArchiveReader *reader) {
    if (context->depth == get_limit(LIMIT_ARCHIVE_DEPTH)) {
        input->skip_reason = get_limit_description(LIMIT_ARCHIVE_DEPTH);
        return;
    }
    IngestContext child = create_child_context(context, 1);
    table_builder_init(&child.builder, context->entry->plugin);
    for (uint64_t reported_offset = 0; read_member_batch(&child, reader);
         reported_offset = reader->offset)
        reader->host->advance(reader->host, (double)(reader->offset - reported_offset) /
                                                (double)reader->file->input.length);
    if (reader->is_damaged)
        reject_unchecksummed_members(child.members);
    for (size_t i = 0; i < child.members.count; i++)
        child.members.items[i]->archive = input;
    input->is_archive = true;
    input->skip_reason = reader->error_message;
    merge_child_context(context, &child);
}

static iolens_status read_regular_input(IngestContext *context, iolens_host *host, Input *input,
                                        const InputFile *file) {
    const Plugin *plugin = context->entry->plugin;
    input->is_text =
        !memchr(file->head, 0, file->head_length) || has_utf16_bom(file->head, file->head_length);
    iolens_status status = IOLENS_OK;
    if (plugin_has_flag(plugin, IOLENS_IGNORES_COPIES))
        status = input_file_compute_fingerprint(file, host, &input->fingerprint);
    table_builder_begin_input(&context->builder, input);
    if (status == IOLENS_OK)
        status = plugin->ingest.read(host, &file->input, &context->builder.api);
    return table_builder_end_input(&context->builder, host, status, &context->arena);
}

static void read_input(IngestContext *context, Input *input) {
    Call call;
    InputFile file;
    ArchiveReader reader = {};
    iolens_host *host = call_begin(&call, context->entry->label, context->entry->variants.items,
                                   context->seed, context->depth == 0);
    iolens_status status = input_file_open(&file, host, input);
    input->head_hash = status == IOLENS_OK ? input_file_hash_head(&file) : 0;
    if (status == IOLENS_OK && archive_reader_open(&reader, &file, host, &context->arena, false))
        read_archive(context, input, &reader);
    else if (status == IOLENS_OK)
        status = read_regular_input(context, host, input, &file);
    archive_reader_close(&reader);
    input_file_close(&file);
    CallResult call_result = call_end(&call, status, &context->arena);
    input->is_retryable = file.read_failed || call_result.status > IOLENS_REFUSED;
    if (call_result.status != IOLENS_OK) {
        input->skip_reason = call_result.message;
        context->plugin_failed |= call_result.status != IOLENS_REFUSED;
    }
}

void read_inputs_serial(IngestContext *context, InputList inputs) {
    context->builder.state_arena = &context->state_arena;
    size_t prefetch_count =
               min_size(MAX_PREFETCH_PER_THREAD, MAX_PREFETCH_TOTAL / pool_get_thread_count()),
           prefetch_index = 1;
    for (size_t i = 0; i < inputs.count; i++) {
        for (; prefetch_count && prefetch_index < min_size(inputs.count, i + 1 + prefetch_count) &&
               !is_interrupted();
             prefetch_index++)
            input_prefetch(inputs.items[prefetch_index]);
        if (!inputs.items[i]->skip_reason && !is_interrupted())
            read_input(context, inputs.items[i]);
        input_cancel_prefetch(inputs.items[i]);
    }
}

size_t compute_input_chunk_size(size_t input_count) {
    return min_size(MAX_CHUNK_SIZE,
                    ceil_div(input_count, CHUNKS_PER_THREAD * pool_get_thread_count()));
}

typedef struct {
    const IngestContext *parent;
    InputList inputs;
    size_t chunk_size;
    IngestContext *chunks;
} ChunkBatch;

static void read_chunk(void *data, size_t index) {
    const ChunkBatch *batch = data;
    IngestContext *chunk = &batch->chunks[index];
    *chunk = create_child_context(batch->parent, 0);
    table_builder_init(&chunk->builder, chunk->entry->plugin);
    size_t first = index * batch->chunk_size;
    read_inputs_serial(chunk,
                       (InputList){batch->inputs.items + first,
                                   min_size(batch->chunk_size, batch->inputs.count - first)});
}

/* Chunks are merged in order, so the table does not depend on the chunk size. */
void read_inputs_parallel(IngestContext *context, InputList inputs) {
    size_t max_chunks =
        min_size(CHUNKS_PER_THREAD * pool_get_thread_count(), max_size(inputs.count, 1));
    ChunkBatch batch = {context, .chunk_size = compute_input_chunk_size(inputs.count),
                        .chunks = NEW(&context->arena, IngestContext, max_chunks)};
    size_t batch_size = max_chunks * batch.chunk_size;
    for (size_t first = 0; first < inputs.count; first += batch_size) {
        batch.inputs =
            (InputList){inputs.items + first, min_size(batch_size, inputs.count - first)};
        size_t chunk_count = ceil_div(batch.inputs.count, batch.chunk_size);
        pool_run(chunk_count, read_chunk, &batch);
        for (size_t i = 0; i < chunk_count; i++)
            merge_child_context(context, &batch.chunks[i]);
    }
    arena_release(&context->arena, batch.chunks);
}

void ingest_context_free(IngestContext *context) {
    table_builder_free(&context->builder);
    arena_free(&context->arena);
    arena_free(&context->state_arena);
}
