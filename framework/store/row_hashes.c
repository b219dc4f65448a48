#include "store/row_hashes.h"

#include "base/string_utils.h"
#include "common/distinct.h"
#include "ingest/archive_reader.h"

#include <math.h>

static uint64_t combine_hashes(uint64_t first, uint64_t second) {
    return hash_bytes((uint64_t[]){first, second}, 2 * sizeof first) | 1;
}

static uint64_t hash_string(const char *string) {
    return hash_bytes(string, strlen(string));
}

/* Returns 0 for a missing cell. A long id is hashed as a string, because a double would round it.
 */
static uint64_t hash_cell(const Column *column, size_t row) {
    double number = column_get_number(column, row);
    if (column->strings && !(fabs(number) < 0x1p53))
        return column->strings[row] ? hash_string(column->strings[row]) | 1 : 0;
    return isnan(number) ? 0 : hash_bytes(&number, sizeof number) | 1;
}

/* Adds the hash of each cell that is present to its row's sum. */
static void add_column_hashes(const Table *table, const Column *column, uint64_t seed,
                              uint64_t *sums) {
    bool is_sparse = column->type == IOLENS_CELL_SPARSE;
    for (size_t i = 0; i < (is_sparse ? column->sparse_cells.count : table->row_count); i++) {
        size_t row = is_sparse ? column->sparse_cells.items[i].row : i;
        uint64_t hash = hash_cell(column, row);
        sums[row] += hash ? combine_hashes(seed, hash) : 0;
    }
}

RowHashes hash_rows(Arena *arena, const Table *table, const Table *schema) {
    RowHashes hashes = {NEW(arena, uint64_t, table->row_count),
                        NEW(arena, uint64_t, table->row_count)};
    uint64_t *starts = NEW(arena, uint64_t, table->row_count);
    NameIndex names = {};
    for (size_t i = 0; i < schema->columns.count; i++)
        name_index_add(arena, &names, schema->columns.items[i].name);
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (string_equals(column->meaning, IOLENS_MEANS_JOB))
            add_column_hashes(table, column, 0, hashes.jobs);
        if (string_equals(column->meaning, IOLENS_MEANS_START_TIME))
            add_column_hashes(table, column, 0, starts);
        if (name_index_find(&names, column->name) < names.names.count &&
            column->role != IOLENS_ROLE_AUXILIARY &&
            !string_equals(column->meaning, IOLENS_MEANS_PATH))
            add_column_hashes(table, column, hash_string(column->name), hashes.cells);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        hashes.cells[row] = combine_hashes(hashes.cells[row], 0);
        hashes.jobs[row] =
            hashes.jobs[row] && starts[row] ? combine_hashes(hashes.jobs[row], starts[row]) : 0;
    }
    return hashes;
}

static uint64_t hash_file_name(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return hash_bytes(name, strlen(name) - get_compression_suffix_length(name));
}

void compute_row_keys(const TableBuilder *builder) {
    Arena arena = {};
    RowHashes hashes = hash_rows(&arena, &builder->table, &builder->table);
    for (size_t i = 0; i < builder->spans.count; i++) {
        const RowSpan *span = &builder->spans.items[i];
        Input *input = (Input *)span->input;
        if (input->value_key)
            continue;
        uint64_t cells = 0, jobs = 0, name = hash_file_name(input->path);
        for (size_t row = span->first; row < span->first + span->count; row++) {
            cells += hashes.cells[row];
            jobs += hashes.jobs[row] ? hashes.jobs[row] : hashes.cells[row];
        }
        /* The logs of two processes of one job can give equal rows. */
        bool is_log = builder->plugin->ingest.column_count > 0;
        input->name_key = combine_hashes(jobs, name);
        input->value_key = combine_hashes(cells, is_log ? name : 0);
    }
    arena_free(&arena);
}
