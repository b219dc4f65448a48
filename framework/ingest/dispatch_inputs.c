/* Dispatches inputs to worker processes and merges their replies. */
#include "ingest/read_inputs.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "runtime/table_message.h"

enum { RANGES_PER_RANK = 8, MAX_RANGE_SIZE = 4096 };

/* Encodes `input` with its strings and states, and with its content unless `omit_content`. */
static void encode_input(Message *message, const Input *input, bool omit_content) {
    MESSAGE_APPEND_ARRAY(message, input, 1);
    const char *strings[] = {input->path, input->location, input->skip_reason,
                             input->left_out_reason,
                             input->deferred ? input->deferred->key : nullptr};
    for (size_t i = 0; i < IOLENS_COUNT(strings); i++)
        message_append_string(message, strings[i]);
    message_append(message, omit_content ? nullptr : input->content, input->content_length);
    message_append(message, input->cached_state.bytes, input->cached_state.length);
    if (input->deferred) {
        MESSAGE_APPEND_ARRAY(message, input->deferred, 1);
        message_append(message, input->deferred->state.bytes, input->deferred->state.length);
    }
}

static const char *copy_optional_string(Arena *arena, const char *string) {
    return string ? arena_copy_string(arena, string, strlen(string)) : nullptr;
}

/* `original` is the local input that this one is the reply for, or NULL. */
static Input decode_input(Message *message, IngestContext *context, const Input *original) {
    Input input = MESSAGE_READ_VALUE(message, Input);
    const char *path = message_read_pointer(message);
    input.path = original ? original->path : copy_optional_string(&context->arena, path);
    const char *location = message_read_pointer(message);
    input.location =
        original ? original->location : copy_optional_string(&context->arena, location);
    input.skip_reason = copy_optional_string(&context->arena, message_read_pointer(message));
    input.left_out_reason = copy_optional_string(&context->arena, message_read_pointer(message));
    const char *key = copy_optional_string(&context->state_arena, message_read_pointer(message));
    input.content = message_read_pointer(message);
    input.cached_state = message_read_copy(message, &context->state_arena);
    input.archive = original ? original->archive : nullptr;
    input.position = original ? original->position : 0;
    if (input.deferred) {
        input.deferred = arena_copy(&context->state_arena, message_read_pointer(message), 1,
                                    sizeof(DeferredState));
        input.deferred->key = key;
        input.deferred->state = message_read_copy(message, &context->state_arena);
    }
    return input;
}

static void encode_tables(Message *reply, TableBuilder *builder) {
    size_t *input_indices = NEW(&reply->arena, size_t, builder->spans.count);
    for (size_t i = 0; i < builder->spans.count; i++)
        input_indices[i] = builder->spans.items[i].input->position;
    MESSAGE_APPEND_ARRAY(reply, input_indices, builder->spans.count);
    MESSAGE_APPEND_ARRAY(reply, builder->spans.items, builder->spans.count);
    message_append_table(reply, &builder->table);
    for (size_t i = 0; i < builder->extras.count; i++) {
        if (builder->extras.items[i]->table.columns.count == 0)
            continue;
        message_append_string(reply, builder->extras.items[i]->name);
        encode_tables(reply, builder->extras.items[i]);
    }
    message_append_string(reply, nullptr);
}

static void decode_tables(Message *reply, TableBuilder *builder, Input *const *inputs) {
    iolens_state input_indices = message_read_bytes(reply);
    const RowSpan *spans = message_read_pointer(reply);
    for (size_t i = 0; i < input_indices.length / sizeof(size_t); i++)
        PUSH(&builder->root->arena, builder->spans,
             {inputs[((const size_t *)input_indices.bytes)[i]],
              builder->table.row_count + spans[i].first, spans[i].count});
    message_read_table(reply, &builder->table);
    for (const char *name; (name = message_read_pointer(reply));)
        decode_tables(reply, (TableBuilder *)builder->api.extra(&builder->api, name), inputs);
}

typedef struct {
    size_t count, depth;
    bool use_threads;
} IngestRequestHeader;

void handle_ingest_request(Request *request, Message *reply) {
    IngestRequestHeader header = MESSAGE_READ_VALUE(&request->data, IngestRequestHeader);
    StageConfig entry = {message_read_pointer(&request->data), .plugin = request->plugin,
                         .variants = {(Settings *)request->settings, 1}};
    IngestContext context = {&entry, request->seed, header.depth, .is_worker = true};
    table_builder_init(&context.builder, entry.plugin);
    Input *requested = NEW(&reply->arena, Input, header.count);
    bool *had_cached_state = NEW(&reply->arena, bool, header.count);
    InputList all_inputs = {};
    for (size_t i = 0; i < header.count; i++) {
        requested[i] = decode_input(&request->data, &context, nullptr);
        had_cached_state[i] = requested[i].cached_state.bytes;
        PUSH(&reply->arena, all_inputs, &requested[i]);
    }
    (header.use_threads ? read_inputs_parallel : read_inputs_serial)(&context, all_inputs);
    for (size_t i = 0; i < context.members.count; i++)
        PUSH(&reply->arena, all_inputs, context.members.items[i]);
    size_t *archive_indices = NEW(&reply->arena, size_t, all_inputs.count);
    MESSAGE_APPEND_VALUE(reply, bool, context.plugin_failed);
    MESSAGE_APPEND_ARRAY(reply, archive_indices, all_inputs.count);
    for (size_t i = 0; i < all_inputs.count; i++) {
        all_inputs.items[i]->position = i;
        archive_indices[i] =
            i < header.count ? 0 : (size_t)(all_inputs.items[i]->archive - requested);
        if (i < header.count && had_cached_state[i])
            all_inputs.items[i]->cached_state = (iolens_state){};
        encode_input(reply, all_inputs.items[i], true);
    }
    encode_tables(reply, &context.builder);
    arena_merge(&reply->arena, &context.builder.arena);
    arena_merge(&reply->arena, &context.arena);
    arena_merge(&reply->arena, &context.state_arena);
    for (size_t i = 0; i < context.builder.extras.count; i++)
        table_free(&context.builder.extras.items[i]->table);
}

typedef struct {
    IngestContext *context;
    InputList inputs;
} IngestDispatchContext;

static void build_request(void *data, ItemRange range, Request *request) {
    const IngestDispatchContext *dispatch = data;
    const IngestContext *context = dispatch->context;
    *request =
        (Request){context->entry->plugin, context->entry->variants.items, .seed = context->seed};
    MESSAGE_APPEND_VALUE(&request->data, IngestRequestHeader, range.count, context->depth,
                         get_rank_count() > 1);
    message_append_string(&request->data, context->entry->label);
    for (size_t i = range.first; i < range.first + range.count; i++)
        encode_input(&request->data, dispatch->inputs.items[i], false);
}

static void handle_reply(void *data, ItemRange range, Message *reply) {
    const IngestDispatchContext *dispatch = data;
    IngestContext *context = dispatch->context;
    context->plugin_failed |= MESSAGE_READ_VALUE(reply, bool);
    iolens_state archive_indices = message_read_bytes(reply);
    size_t count = archive_indices.length / sizeof(size_t);
    Input **all_inputs = NEW(&reply->arena, Input *, count),
          **requested = dispatch->inputs.items + range.first;
    for (size_t i = 0; i < count; i++) {
        all_inputs[i] = i < range.count ? requested[i] : NEW(&context->arena, Input, 1);
        *all_inputs[i] = decode_input(reply, context, i < range.count ? requested[i] : nullptr);
        if (i < range.count)
            continue;
        all_inputs[i]->archive = requested[((const size_t *)archive_indices.bytes)[i]];
        PUSH(&context->arena, context->members, all_inputs[i]);
    }
    decode_tables(reply, &context->builder, all_inputs);
}

static void handle_crash(void *data, size_t index, const char *crash_reason) {
    const IngestDispatchContext *dispatch = data;
    IngestContext *context = dispatch->context;
    Input *input = dispatch->inputs.items[index];
    input->skip_reason = arena_format(&context->arena, "the plugin %s %s",
                                      context->entry->plugin->descriptor.name, crash_reason);
    input->is_retryable = context->plugin_failed = true;
}

/* A single input is read in this process: its crash affects no other input, and its table need not
 * be copied. If it is an archive, this function is called again for its members. */
void ingest_read_inputs(IngestContext *context, InputList inputs) {
    const Plugin *plugin = context->entry->plugin;
    if (context->is_worker || inputs.count <= 1 ||
        (get_rank_count() == 1 && plugin_has_flag(plugin, IOLENS_NEVER_CRASHES))) {
        read_inputs_parallel(context, inputs);
        return;
    }
    Arena arena = {};
    size_t range_size =
        get_rank_count() > 1
            ? min_size(MAX_RANGE_SIZE, ceil_div(inputs.count, RANGES_PER_RANK * get_rank_count()))
            : compute_input_chunk_size(inputs.count);
    ItemRangeList ranges = {};
    for (size_t first = 0; first < inputs.count; first += range_size)
        PUSH(&arena, ranges, {first, min_size(range_size, inputs.count - first)});
    dispatch_requests(&(DispatchCallbacks){plugin, &(IngestDispatchContext){context, inputs},
                                           build_request, handle_ingest_request, handle_reply,
                                           handle_crash},
                      ranges);
    arena_free(&arena);
}
