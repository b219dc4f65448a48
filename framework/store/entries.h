/* An entry is a row of the table `inputs`, with its row of `input_identities`. */
#ifndef IOLENS_STORE_ENTRIES_H
#define IOLENS_STORE_ENTRIES_H

#include "ingest/read_inputs.h"
#include "store/configs.h"

/* The query whose rows stored_entry_decode decodes. A WHERE clause may be appended. */
#define ENTRY_QUERY                                                                                \
    "SELECT id, coalesce(path, ''), position NOT NULL, skipped, fingerprint, reading, hashes, "    \
    "preference, name_key, value_key, checksum, state "                                            \
    "FROM inputs LEFT JOIN input_identities ON input = id "

#define DAMAGED_ENTRY_MESSAGE                                                                      \
    "its entry in the store is damaged; ingest the file into the store again"

typedef struct {
    int64_t id;
    Input input;
    bool is_in_file;            /* Present when its file was last read. */
    bool is_damaged;            /* The state or the configuration is corrupt. */
    const StoredConfig *config; /* Not NULL if state.length > 0. */
    iolens_state state;         /* Valid until the query's next step. */
} StoredEntry;

/* Replays entries during an update, regardless of the options they were stored with. It must not be
 * moved. */
typedef struct {
    Store *store;
    StoredConfigList configs;
    CacheProxy proxy;
} EntryReplayer;

/* Strings are allocated in `arena`. */
StoredEntry stored_entry_decode(Arena *arena, sqlite3_stmt *row, StoredConfigList configs);
/* Returns a copy of the state for Input.cached_state, to be replayed by `proxy`. */
iolens_state stored_entry_copy_state(Arena *arena, const StoredEntry *entry,
                                     const CacheProxy *proxy);

/* replayer_init and replayer_load_input require a transaction. */
void replayer_init(EntryReplayer *replayer, Store *store, const StageConfig *entry);
/* Returns entry `id` as an input to replay, with `id` as its `position`. The input is marked as
 * skipped if it has no state. */
Input *replayer_load_input(const EntryReplayer *replayer, Arena *arena, int64_t id);
/* Initializes `context` and adds the rows of `inputs` to it. */
void replayer_run(EntryReplayer *replayer, InputList inputs, IngestContext *context);

/* Returns the number of damaged entries and marks their files for rereading. With `log_each`, logs
 * their paths. */
size_t replayer_find_damaged(EntryReplayer *replayer, bool log_each);

/* Converts between host byte order and the little-endian column `hashes`, in either direction. */
ContentIdentity convert_identity_byte_order(ContentIdentity identity);
ContentIdentity decode_identity(sqlite3_stmt *row, int column);

#endif
