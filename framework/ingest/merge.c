/* Merges the deferred inputs that have the same key and overlapping time intervals. */
#include "ingest/read_inputs.h"

#include "common/overlap.h"
#include "runtime/call.h"
#include "runtime/interrupt.h"

static void merge_inputs(IngestContext *context, InputList all_inputs, const KeyedInterval *group,
                         size_t count) {
    Arena arena = {};
    Input **inputs = NEW(&arena, Input *, count);
    iolens_state *states = NEW(&arena, iolens_state, count);
    for (size_t i = 0; i < count; i++) {
        inputs[i] = all_inputs.items[group[i].index];
        states[i] = inputs[i]->deferred->state;
    }
    Call call;
    iolens_host *host =
        call_begin(&call, context->entry->label, context->entry->variants.items, context->seed, 0);
    table_builder_begin_input(&context->builder, inputs[0]);
    iolens_status status =
        context->entry->plugin->ingest.merge(host, states, count, &context->builder.api);
    CallResult call_result =
        call_end(&call, table_builder_end_input(&context->builder, host, status, &context->arena),
                 &context->arena);
    context->plugin_failed |= call_result.status > IOLENS_REFUSED;
    for (size_t i = 0; i < count; i++) {
        inputs[i]->skip_reason = call_result.message;
        inputs[i]->deferred = nullptr;
    }
    arena_free(&arena);
}

void merge_deferred_inputs(IngestContext *context, InputList inputs) {
    LIST(KeyedInterval) intervals = {};
    for (size_t i = 0; i < inputs.count; i++) {
        const DeferredState *deferred = inputs.items[i]->deferred;
        if (deferred && !inputs.items[i]->skip_reason && !inputs.items[i]->left_out_reason)
            PUSH(&context->state_arena, intervals,
                 {deferred->key, deferred->start, deferred->end, i});
    }
    sort_keyed_intervals(intervals.items, intervals.count);
    for (size_t first = 0, count; first < intervals.count && !is_interrupted(); first += count) {
        count = take_overlapping_group(intervals.items + first, intervals.count - first);
        merge_inputs(context, inputs, intervals.items + first, count);
    }
    arena_free(&context->state_arena);
}
