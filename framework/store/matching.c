#include "store/matching.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/distinct.h"
#include "store/row_hashes.h"

void match_unidentified_inputs(InputList inputs) {
    Arena arena = {};
    size_t key_count = 2 * inputs.count;
    uint64_t *keys = NEW(&arena, uint64_t, key_count);
    for (size_t i = 0; i < inputs.count; i++) {
        keys[2 * i] = inputs.items[i]->value_key;
        keys[2 * i + 1] = inputs.items[i]->name_key;
    }
    uint32_t *key_ids = NEW(&arena, uint32_t, key_count);
    assign_distinct_ids(keys, key_count, sizeof *keys,
                        NEW(&arena, uint32_t, get_hash_slot_count(key_count)), key_ids);
    const Input **owners = NEW(&arena, const Input *, key_count);
    for (size_t i = 0; i < key_count; i++)
        if (keys[i] && inputs.items[i / 2]->identity.hashes[0])
            owners[key_ids[i]] = inputs.items[i / 2];
    for (size_t i = 0; i < inputs.count; i++) {
        Input *input = inputs.items[i];
        const Input *owner =
            owners[key_ids[2 * i]] ? owners[key_ids[2 * i]] : owners[key_ids[2 * i + 1]];
        if (!input->identity.hashes[0] && input->outdated_version)
            input->identity = owner ? owner->identity : (ContentIdentity){{input->value_key}};
    }
    arena_free(&arena);
}

void store_prepare_deduplication(IngestContext *context, InputList inputs) {
    bool has_unidentified = false;
    for (size_t i = 0; i < inputs.count; i++) {
        const Input *input = inputs.items[i];
        has_unidentified |=
            input->outdated_version && input->row_count && !input->identity.hashes[0];
    }
    if (!has_unidentified)
        return;
    compute_row_keys(&context->builder);
    match_unidentified_inputs(inputs);
}

void store_finish_deduplication(IngestContext *context, InputList *inputs) {
    NameIndex versions = {};
    size_t kept_count = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        Input *input = inputs->items[i];
        if (input->preference == PREFERENCE_SUPERSEDED)
            continue;
        input->position = kept_count;
        inputs->items[kept_count++] = input;
        if (input->outdated_version && input->row_count && !input->skip_reason &&
            !input->left_out_reason) {
            context->outdated_job_count += input->row_count;
            name_index_add(&context->arena, &versions, input->outdated_version);
        }
    }
    inputs->count = kept_count;
    if (context->outdated_job_count == 0)
        return;
    context->outdated_versions = string_join(&context->arena, versions.names, ", ");
    log_message(
        "note: %zu job%s stored by %s %s cannot be read again, because their files were deleted or "
        "changed; newer columns are missing, and the other columns have that version's values",
        context->outdated_job_count, get_plural_suffix(context->outdated_job_count),
        context->entry->plugin->descriptor.name, context->outdated_versions);
}
