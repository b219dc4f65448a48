#include "store/versions.h"

#include "common/distinct.h"
#include "store/row_hashes.h"
#include "store/tables.h"

#include <string.h>

/* One version's rows, and which of them are paired with a row of another version. */
typedef struct {
    Input *input;
    IngestContext context;
    bool *is_paired;
} TableVersion;

static const Table *get_table(const TableVersion *version) {
    return &version->context.builder.table;
}

static void load_version(EntryReplayer *replayer, Arena *arena, int64_t id, TableVersion *version) {
    version->input = replayer_load_input(replayer, arena, id);
    replayer_run(replayer, (InputList){&version->input, 1}, &version->context);
    version->is_paired = NEW(arena, bool, get_table(version)->row_count);
}

/* Pairs unpaired rows that have equal non-zero hashes, one to one. */
static void pair_rows(Arena *arena, TableVersion *earlier, const uint64_t *earlier_hashes,
                      TableVersion *latest, const uint64_t *latest_hashes) {
    size_t earlier_count = get_table(earlier)->row_count,
           latest_count = get_table(latest)->row_count;
    size_t count = earlier_count + latest_count;
    uint64_t *hashes = NEW(arena, uint64_t, count);
    memcpy(hashes, earlier_hashes, earlier_count * sizeof *hashes);
    memcpy(hashes + earlier_count, latest_hashes, latest_count * sizeof *hashes);
    uint32_t *hash_ids = NEW(arena, uint32_t, count), *latest_ids = hash_ids + earlier_count;
    assign_distinct_ids(hashes, count, sizeof *hashes,
                        NEW(arena, uint32_t, get_hash_slot_count(count)), hash_ids);
    uint32_t *available_counts = NEW(arena, uint32_t, count),
             *paired_counts = NEW(arena, uint32_t, count);
    for (size_t row = 0; row < latest_count; row++)
        available_counts[latest_ids[row]] += latest_hashes[row] && !latest->is_paired[row];
    for (size_t row = 0; row < earlier_count; row++) {
        if (!earlier->is_paired[row] &&
            paired_counts[hash_ids[row]] < available_counts[hash_ids[row]]) {
            earlier->is_paired[row] = true;
            paired_counts[hash_ids[row]]++;
        }
    }
    for (size_t row = 0; row < latest_count; row++) {
        if (!latest->is_paired[row] && paired_counts[latest_ids[row]] > 0) {
            latest->is_paired[row] = true;
            paired_counts[latest_ids[row]]--;
        }
    }
}

/* The entry keeps its identity, so that a duplicate of the complete version is still detected. */
static void store_unpaired_rows(Store *store, Arena *arena, TableVersion *version) {
    TableBuilder *builder = &version->context.builder;
    uint32_t *rows = NEW(arena, uint32_t, builder->table.row_count);
    size_t row_count = 0;
    for (size_t row = 0; row < builder->table.row_count; row++)
        if (!version->is_paired[row])
            rows[row_count++] = (uint32_t)row;
    if (row_count == builder->table.row_count)
        return;
    table_select_rows(&builder->table, rows, row_count);
    builder->spans.items[0].count = row_count;
    builder->input = version->input;
    iolens_state state = row_count ? state_encode_rows(arena, builder) : (iolens_state){};
    int64_t id = (int64_t)version->input->position;
    STORE_RUN(store, "UPDATE inputs SET checksum = ?, state = ? WHERE id = ?", "ibi",
              state_compute_checksum(state), state, id);
    STORE_RUN(store, "UPDATE input_identities SET preference = ? WHERE input = ?", "ii",
              PREFERENCE_SUPERSEDED + (int64_t)row_count, id);
    if (row_count)
        tables_add(store, builder);
}

static void subtract_version(EntryReplayer *replayer, int64_t earlier_id, TableVersion *latest) {
    Arena arena = {};
    TableVersion earlier;
    load_version(replayer, &arena, earlier_id, &earlier);
    RowHashes earlier_hashes = hash_rows(&arena, get_table(&earlier), get_table(&earlier));
    RowHashes latest_hashes = hash_rows(&arena, get_table(latest), get_table(&earlier));
    pair_rows(&arena, &earlier, earlier_hashes.cells, latest, latest_hashes.cells);
    pair_rows(&arena, &earlier, earlier_hashes.jobs, latest, latest_hashes.jobs);
    store_unpaired_rows(replayer->store, &arena, &earlier);
    ingest_context_free(&earlier.context);
    arena_free(&arena);
}

void versions_remove_superseded_rows(EntryReplayer *replayer, int64_t id) {
    Store *store = replayer->store;
    /* A duplicate of a partly superseded version is not used, so it must not supersede any rows. */
    if (STORE_RUN(store,
                  "SELECT 1 FROM input_identities AS latest JOIN input_identities AS other USING "
                  "(key, hashes) WHERE latest.input = ? AND other.preference < 0",
                  "i", id))
        return;
    Arena arena = {};
    LIST(int64_t) earlier_ids = {};
    sqlite3_stmt *rows = store_query(
        store,
        "SELECT id FROM inputs JOIN input_identities ON input = id WHERE (file, member) = (SELECT "
        "file, member FROM inputs WHERE id = ?) AND replaced AND typeof(state) = 'blob' "
        "ORDER BY id DESC",
        "i", id);
    while (store_step(store, rows))
        PUSH(&arena, earlier_ids, sqlite3_column_int64(rows, 0));
    TableVersion latest;
    load_version(replayer, &arena, id, &latest);
    for (size_t i = 0; i < earlier_ids.count; i++)
        subtract_version(replayer, earlier_ids.items[i], &latest);
    ingest_context_free(&latest.context);
    arena_free(&arena);
}
