#include "ingest/derive.h"

#include "base/console.h"
#include "runtime/call.h"

#include <math.h>
#include <string.h>

typedef struct {
    iolens_rows api; /* Must be first: callbacks cast it to TableEditor. */
    Table *table;
    const Plugin *plugin;
    bool *is_removed; /* Indexed by row. */
} TableEditor;

static Table *get_table(const iolens_rows *rows) {
    return ((const TableEditor *)rows)->table;
}

/* Returns NULL if `row` or `column` is out of range. */
static Column *get_column(const iolens_rows *rows, size_t row, size_t column) {
    Table *table = get_table(rows);
    return row < table->row_count && column < table->columns.count ? &table->columns.items[column]
                                                                   : nullptr;
}

static size_t find_column(const iolens_rows *rows, const char *name) {
    const Column *column = table_find_column(get_table(rows), name);
    return column ? (size_t)(column - get_table(rows)->columns.items) : SIZE_MAX;
}

static size_t add_column(iolens_rows *rows, const iolens_column *column) {
    const TableEditor *editor = (const TableEditor *)rows;
    Table *table = editor->table;
    iolens_column declared = descriptor_read_column(editor->plugin, column);
    size_t index = find_column(rows, declared.name);
    if (index == SIZE_MAX)
        return table_find_or_add_column(table, &declared, editor->plugin->descriptor.name);
    Column *existing = &table->columns.items[index];
    if (existing->type != IOLENS_CELL_TEXT || declared.role != IOLENS_ROLE_FEATURE) {
        existing->role = declared.role;
        existing->meaning =
            arena_format(&table->arena, "%s", declared.meaning ? declared.meaning : "");
        existing->unit = arena_format(&table->arena, "%s", declared.unit ? declared.unit : "");
    }
    return index;
}

static double get_number(const iolens_rows *rows, size_t row, size_t index) {
    const Column *column = get_column(rows, row, index);
    return column && column->type != IOLENS_CELL_TEXT ? column_get_number(column, row) : NAN;
}

static const char *get_string(const iolens_rows *rows, size_t row, size_t index) {
    const Column *column = get_column(rows, row, index);
    return column && column->type == IOLENS_CELL_TEXT ? column->strings[row] : nullptr;
}

static void set_number(iolens_rows *rows, size_t row, size_t index, double value) {
    Column *column = get_column(rows, row, index);
    if (column && column->type == IOLENS_CELL_NUMBER)
        column->numbers[row] = isfinite(value) ? value : NAN;
}

static void set_string(iolens_rows *rows, size_t row, size_t index, const char *string) {
    Column *column = get_column(rows, row, index);
    if (!column || column->type != IOLENS_CELL_TEXT)
        return;
    column->strings[row] = nullptr;
    if (string && *string)
        table_set_string(get_table(rows), column, row, string);
}

static void remove_row(iolens_rows *rows, size_t row) {
    if (row < rows->count)
        ((TableEditor *)rows)->is_removed[row] = true;
}

static void apply_removals(Arena *arena, const TableEditor *editor) {
    uint32_t *kept_rows = NEW(arena, uint32_t, editor->table->row_count);
    size_t kept_count = 0;
    for (size_t row = 0; row < editor->table->row_count; row++)
        if (!editor->is_removed[row])
            kept_rows[kept_count++] = (uint32_t)row;
    if (kept_count < editor->table->row_count)
        table_select_rows(editor->table, kept_rows, kept_count);
}

bool derive_columns(const StageConfig *entry, uint64_t seed, Table *table) {
    if (!entry->plugin->ingest.derive)
        return true;
    Arena arena = {};
    TableEditor editor = {{sizeof(iolens_rows), table->row_count, find_column, add_column,
                           get_number, get_string, set_number, set_string, remove_row},
                          table,
                          entry->plugin,
                          NEW(&arena, bool, table->row_count)};
    Call call;
    iolens_host *host = call_begin(&call, entry->label, entry->variants.items, seed, 0);
    CallResult result = call_end(&call, entry->plugin->ingest.derive(host, &editor.api), &arena);
    apply_removals(&arena, &editor);
    if (result.status != IOLENS_OK)
        log_message("%s: %s", entry->label, result.message);
    else if (table->row_count == 0)
        log_message("no jobs: %s removed every row", entry->label);
    arena_free(&arena);
    return result.status == IOLENS_OK && table->row_count > 0;
}
