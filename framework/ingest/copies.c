#include "ingest/copies.h"

#include "common/sort.h"

#include <stdlib.h>
#include <string.h>

bool identities_match(const ContentIdentity *left, const ContentIdentity *right) {
    for (size_t i = 0; i < IOLENS_MAX_IDENTITY_HASHES; i++)
        if (left->hashes[i] && right->hashes[i] && left->hashes[i] != right->hashes[i])
            return false;
    return left->hashes[0] && right->hashes[0];
}

size_t identity_count_hashes(const ContentIdentity *identity) {
    size_t count = 0;
    for (size_t i = 0; i < IOLENS_MAX_IDENTITY_HASHES; i++)
        count += identity->hashes[i] != 0;
    return count;
}

static void mark_as_copy(Arena *arena, Input *copy, const Input *original) {
    copy->left_out_reason = arena_format(arena, "a copy of %s", original->path);
    copy->original = original;
}

/* Orders by descending hash count, then by identity, preference and path. */
static int compare_identities(const void *a, const void *b) {
    const Input *left = *(Input *const *)a, *right = *(Input *const *)b;
    size_t left_count = identity_count_hashes(&left->identity);
    size_t right_count = identity_count_hashes(&right->identity);
    if (left_count != right_count)
        return left_count > right_count ? -1 : 1;
    int order = memcmp(&left->identity, &right->identity, sizeof left->identity);
    if (order == 0 && left->preference != right->preference)
        return left->preference < right->preference ? -1 : 1;
    return order ? order : left->position < right->position ? -1 : 1;
}

/* All `inputs` have the same first hash. */
static void exclude_by_identity(Arena *arena, Input **inputs, size_t count) {
    qsort(inputs, count, sizeof *inputs, compare_identities);
    size_t original_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t match = original_count;
        while (match > 0 && !identities_match(&inputs[match - 1]->identity, &inputs[i]->identity))
            match--;
        if (match > 0)
            mark_as_copy(arena, inputs[i], inputs[match - 1]);
        else
            inputs[original_count++] = inputs[i];
    }
}

/* All `inputs` have the same fingerprint. Inputs that have an identity are never excluded here. */
static void exclude_by_fingerprint(Arena *arena, Input **inputs, size_t count) {
    size_t original = 0;
    for (size_t i = count; i-- > 0;)
        original = inputs[i]->identity.hashes[0] ? i : original;
    for (size_t i = 0; i < count; i++)
        if (i != original && !inputs[i]->identity.hashes[0])
            mark_as_copy(arena, inputs[i], inputs[original]);
}

static uint64_t get_first_hash(const Input *input) {
    return input->identity.hashes[0];
}

static uint64_t get_fingerprint(const Input *input) {
    return input->fingerprint;
}

/* Calls `exclude` for each group of usable inputs with the same non-zero key, in path order. */
static void visit_equal_keys(Arena *arena, InputList inputs, uint64_t (*get_key)(const Input *),
                             void (*exclude)(Arena *, Input **, size_t)) {
    Arena scratch = {};
    SortItem *sorted = NEW(&scratch, SortItem, 2 * inputs.count);
    size_t count = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        const Input *input = inputs.items[i];
        if (get_key(input) && input->row_count && !input->skip_reason && !input->left_out_reason)
            sorted[count++] = (SortItem){get_key(input), (uint32_t)i};
    }
    sort_items(sorted, count);
    Input **group = NEW(&scratch, Input *, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && sorted[end].key == sorted[first].key; end++)
            group[end - first] = inputs.items[sorted[end].index];
        if (end - first > 1)
            exclude(arena, group, end - first);
    }
    arena_free(&scratch);
}

void exclude_copies(Arena *arena, InputList inputs) {
    visit_equal_keys(arena, inputs, get_fingerprint, exclude_by_fingerprint);
    visit_equal_keys(arena, inputs, get_first_hash, exclude_by_identity);
}
