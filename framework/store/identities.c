#include "store/identities.h"

#include "common/distinct.h"
#include "ingest/copies.h"
#include "runtime/interrupt.h"
#include "store/matching.h"
#include "store/row_hashes.h"

enum { MAX_BATCH_ENTRIES = 4096, MAX_BATCH_BYTES = 32 << 20 };

static int64_t compute_fingerprint(const Input *input) {
    ContentIdentity hashes = convert_identity_byte_order(input->identity);
    return (int64_t)(hash_bytes(&hashes, sizeof hashes) | 1);
}

static void set_fingerprint(Store *store, int64_t id, int64_t fingerprint) {
    STORE_RUN(store, "UPDATE inputs SET fingerprint = ?1 WHERE id = ?2 AND fingerprint IS NOT ?1",
              "ii", fingerprint, id);
}

int64_t get_stored_fingerprint(const Input *input) {
    return input->identity.hashes[0] ? compute_fingerprint(input) : (int64_t)input->fingerprint;
}

void identities_put(Store *store, int64_t id, const Input *input) {
    ContentIdentity hashes = convert_identity_byte_order(input->identity);
    STORE_RUN(store,
              "REPLACE INTO input_identities VALUES (?, nullif(?, 0), ?, ?, ?, 0, nullif(?, 0), "
              "nullif(?, 0))",
              "iibiiii", id, (int64_t)input->identity.hashes[0],
              (iolens_state){&hashes, sizeof hashes},
              (int64_t)identity_count_hashes(&input->identity), input->preference,
              (int64_t)input->name_key, (int64_t)input->value_key);
}

static bool lacks_identity(const Input *input) {
    return input->outdated_version && !input->skip_reason && !input->identity.hashes[0];
}

/* Returns the last id of the batch, or 0 if there was none. */
static int64_t add_missing_batch(EntryReplayer *replayer, int64_t previous_id) {
    Store *store = replayer->store;
    Arena arena = {};
    InputList inputs = {};
    sqlite3_stmt *rows =
        store_query(store,
                    "SELECT id FROM inputs WHERE id > ? AND typeof(state) = 'blob' "
                    "AND id NOT IN (SELECT input FROM input_identities) ORDER BY id",
                    "i", previous_id);
    int64_t id = 0;
    for (size_t byte_count = 0; inputs.count < MAX_BATCH_ENTRIES && byte_count < MAX_BATCH_BYTES &&
                                store_step(store, rows);) {
        id = sqlite3_column_int64(rows, 0);
        PUSH(&arena, inputs, replayer_load_input(replayer, &arena, id));
        byte_count += inputs.items[inputs.count - 1]->cached_state.length;
    }
    sqlite3_reset(rows);
    IngestContext context;
    replayer_run(replayer, inputs, &context);
    compute_row_keys(&context.builder);
    for (size_t i = 0; i < inputs.count && !is_interrupted(); i++) {
        Input *input = inputs.items[i];
        if (!lacks_identity(input))
            input->name_key = input->value_key = 0;
        identities_put(store, (int64_t)input->position, input);
        set_fingerprint(store, (int64_t)input->position, get_stored_fingerprint(input));
    }
    ingest_context_free(&context);
    arena_free(&arena);
    return id;
}

void identities_add_missing(EntryReplayer *replayer) {
    int64_t id = 0;
    do {
        store_begin(replayer->store, true);
        id = add_missing_batch(replayer, id);
    } while (store_commit(replayer->store) && id && !is_interrupted());
}

bool identities_need_keys(Store *store) {
    return STORE_RUN(store,
                     "SELECT 1 FROM input_identities WHERE key IS NULL AND name_key NOT NULL", "");
}

/* Returns the entries that may be duplicates, in the order in which a reader loads them. */
static InputList load_candidates(Store *store, Arena *arena, int64_t **ids) {
    enum { ID, PATH, HASHES, PREFERENCE, NAME_KEY, VALUE_KEY, HAS_KEY };
    InputList inputs = {};
    LIST(int64_t) id_list = {};
    sqlite3_stmt *rows =
        store_query(store,
                    "SELECT id, coalesce(path, ''), hashes, preference, name_key, value_key, key "
                    "NOT NULL FROM input_identities CROSS JOIN inputs ON id = input WHERE "
                    "(name_key NOT NULL OR "
                    "key IN (SELECT key FROM input_identities GROUP BY key HAVING count(*) > 1)) "
                    "AND left_out IS "
                    "NULL ORDER BY path, position",
                    "");
    while (store_step(store, rows)) {
        Input input = {copy_column_string(arena, rows, PATH),
                       .row_count = 1,
                       .outdated_version = sqlite3_column_int(rows, HAS_KEY) ? nullptr : "",
                       .identity = decode_identity(rows, HASHES),
                       .preference = sqlite3_column_int64(rows, PREFERENCE),
                       .name_key = (uint64_t)sqlite3_column_int64(rows, NAME_KEY),
                       .value_key = (uint64_t)sqlite3_column_int64(rows, VALUE_KEY),
                       .position = inputs.count};
        PUSH(arena, inputs, arena_copy(arena, &input, 1, sizeof input));
        PUSH(arena, id_list, sqlite3_column_int64(rows, ID));
    }
    *ids = id_list.items;
    return inputs;
}

void identities_update_fingerprints(Store *store) {
    Arena arena = {};
    int64_t *ids;
    InputList inputs = load_candidates(store, &arena, &ids);
    match_unidentified_inputs(inputs);
    exclude_copies(&arena, inputs);
    for (size_t i = 0; i < inputs.count; i++) {
        const Input *input = inputs.items[i], *original = input->original;
        if (original) {
            set_fingerprint(store, ids[i], compute_fingerprint(original));
            set_fingerprint(store, ids[original->position], compute_fingerprint(original));
        } else if (!input->outdated_version) {
            set_fingerprint(store, ids[i], compute_fingerprint(input));
        }
    }
    arena_free(&arena);
}
