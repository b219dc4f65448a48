/* Table construction and modification. */
#include "table/table.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/distinct.h"
#include "common/minmax.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_CLEARED_AHEAD = 32 };

static void clear_cells(Column *column, size_t first_row, size_t end_row) {
    for (size_t row = first_row; column->type == IOLENS_CELL_TEXT && row < end_row; row++)
        column->strings[row] = nullptr;
    for (size_t row = first_row; column->type == IOLENS_CELL_NUMBER && row < end_row; row++)
        column->numbers[row] = NAN;
}

static void resize_column(Table *table, Column *column) {
    if (column->type == IOLENS_CELL_TEXT)
        column->strings =
            arena_resize(&table->arena, column->strings, table->row_capacity, sizeof(char *));
    if (column->type == IOLENS_CELL_NUMBER)
        column->numbers =
            arena_resize(&table->arena, column->numbers, table->row_capacity, sizeof(double));
}

void table_reserve(Table *table, size_t count) {
    if (table->row_count + count <= table->row_capacity)
        return;
    table->row_capacity = max_size(table->row_count + count, max_size(16, 2 * table->row_capacity));
    for (size_t i = 0; i < table->columns.count; i++)
        resize_column(table, &table->columns.items[i]);
}

/* Clears ROWS_CLEARED_AHEAD extra rows, because most callers add one row at a time. */
void table_add_rows(Table *table, size_t count) {
    table_reserve(table, count);
    table->row_count += count;
    if (table->row_count <= table->cleared_end)
        return;
    size_t end = min_size(table->row_count + ROWS_CLEARED_AHEAD, table->row_capacity);
    for (size_t i = 0; i < table->columns.count; i++)
        clear_cells(&table->columns.items[i], table->cleared_end, end);
    table->cleared_end = end;
}

void table_add_row(Table *table) {
    table_add_rows(table, 1);
}

static const char *store_string(Table *table, const char *string) {
    return string ? string_escape_multiline(
                        &table->arena, arena_copy_string(&table->arena, string, strlen(string)))
                  : "";
}

enum { KEY_BUFFER_SIZE = 256 };

/* Plugins look up columns for every input, so a key that fits `buffer` is not allocated. */
static const char *make_column_key(Arena *arena, char buffer[KEY_BUFFER_SIZE], const char *name,
                                   iolens_cell_type type) {
    size_t size = strlen(name) + 1;
    char *key = size < KEY_BUFFER_SIZE ? buffer : NEW(arena, char, size + 1);
    key[0] = type == IOLENS_CELL_TEXT ? 't' : 'n';
    memcpy(key + 1, name, size);
    return string_escape_multiline(arena, key);
}

size_t table_find_or_add_column(Table *table, const iolens_column *column, const char *source) {
    Arena scratch = {};
    char buffer[KEY_BUFFER_SIZE];
    const char *key = make_column_key(&scratch, buffer, column->name, column->type);
    size_t index = name_index_find(&table->keys, key);
    if (index == table->columns.count) {
        key = store_string(table, key);
        name_index_add(&table->arena, &table->keys, key);
        Column new_column = {
            .name = key + 1,
            .unit = store_string(table, column->unit),
            .meaning = store_string(table, column->meaning),
            .source = source,
            .type = column->type > IOLENS_CELL_SPARSE ? IOLENS_CELL_NUMBER : column->type,
            .role = column->type == IOLENS_CELL_TEXT && column->role == IOLENS_ROLE_FEATURE
                        ? IOLENS_ROLE_IDENTITY
                        : column->role,
        };
        resize_column(table, &new_column);
        clear_cells(&new_column, 0, table->cleared_end);
        PUSH(&table->arena, table->columns, new_column);
    }
    arena_free(&scratch);
    return index;
}

Column *table_add_column_like(Table *table, const Column *prototype, const char *name) {
    iolens_column column = {name, prototype->type, prototype->role, prototype->unit,
                            .meaning = prototype->meaning};
    size_t index = table_find_or_add_column(table, &column, prototype->source);
    return &table->columns.items[index];
}

static void truncate_sparse_cells(Column *column, size_t row) {
    while (column->sparse_cells.count &&
           column->sparse_cells.items[column->sparse_cells.count - 1].row >= row)
        column->sparse_cells.count--;
}

void table_set_number(Table *table, Column *column, size_t row, double value) {
    if (column->type != IOLENS_CELL_SPARSE) {
        column->numbers[row] = value;
        return;
    }
    truncate_sparse_cells(column, row);
    if (value != 0)
        PUSH(&table->arena, column->sparse_cells, {row, value});
}

void table_set_string(Table *table, Column *column, size_t row, const char *string) {
    const char **cached =
        &table
             ->string_cache[hash_bytes(string, strlen(string)) % IOLENS_COUNT(table->string_cache)];
    if (!*cached || !string_equals(*cached, string))
        *cached = store_string(table, string);
    column->strings[row] = *cached;
}

static void release_cells(Table *table, Column *column) {
    arena_release(&table->arena, column->numbers);
    arena_release(&table->arena, column->strings);
    arena_release(&table->arena, column->sparse_cells.items);
}

void table_truncate(Table *table, size_t row_count, size_t column_count) {
    table->row_count = table->cleared_end = row_count;
    while (table->columns.count > column_count)
        release_cells(table, &table->columns.items[--table->columns.count]);
    name_index_truncate(&table->keys, column_count);
    for (size_t i = 0; i < column_count; i++)
        truncate_sparse_cells(&table->columns.items[i], row_count);
}

static int compare_cell_rows(const void *a, const void *b) {
    return ((const SparseCell *)a)->row < ((const SparseCell *)b)->row ? -1 : 1;
}

static void remap_sparse_cells(Column *column, const uint32_t *new_rows) {
    size_t kept_count = 0;
    for (size_t i = 0; i < column->sparse_cells.count; i++) {
        SparseCell cell = column->sparse_cells.items[i];
        if (new_rows[cell.row])
            column->sparse_cells.items[kept_count++] =
                (SparseCell){new_rows[cell.row] - 1, cell.value};
    }
    column->sparse_cells.count = kept_count;
    if (kept_count)
        qsort(column->sparse_cells.items, kept_count, sizeof(SparseCell), compare_cell_rows);
}

void table_select_rows(Table *table, const uint32_t *rows, size_t count) {
    uint32_t *new_rows =
        NEW(&table->arena, uint32_t, table->row_count); /* 1-based; 0 for a removed row. */
    for (size_t i = 0; i < count; i++)
        new_rows[rows[i]] = (uint32_t)i + 1;
    table->row_count = table->row_capacity = table->cleared_end = count;
    for (Column *column = table->columns.items;
         column < table->columns.items + table->columns.count; column++) {
        Column old_column = {.numbers = column->numbers, .strings = column->strings};
        column->numbers = nullptr;
        column->strings = nullptr;
        resize_column(table, column);
        for (size_t i = 0; column->numbers && old_column.numbers && i < count; i++)
            column->numbers[i] = old_column.numbers[rows[i]];
        for (size_t i = 0; column->strings && old_column.strings && i < count; i++)
            column->strings[i] = old_column.strings[rows[i]];
        release_cells(table, &old_column);
        remap_sparse_cells(column, new_rows);
    }
    arena_release(&table->arena, new_rows);
}

void table_append_cells(Table *table, Column *destination, size_t first_row, const Column *source) {
    size_t row_count = table->row_count - first_row;
    if (destination->type != source->type)
        for (size_t row = 0; row < row_count; row++)
            table_set_number(table, destination, first_row + row, column_get_number(source, row));
    else if (destination->type == IOLENS_CELL_TEXT)
        memcpy(destination->strings + first_row, source->strings, row_count * sizeof(char *));
    else if (destination->type == IOLENS_CELL_NUMBER)
        memcpy(destination->numbers + first_row, source->numbers, row_count * sizeof(double));
    else
        for (size_t i = 0; i < source->sparse_cells.count; i++)
            table_set_number(table, destination, first_row + source->sparse_cells.items[i].row,
                             source->sparse_cells.items[i].value);
}

void table_append(Table *table, Table *source) {
    if (table->row_count == 0 && table->columns.count == 0) {
        table_free(table);
        *table = *source;
        *source = (Table){};
        return;
    }
    size_t first_row = table->row_count;
    table_add_rows(table, source->row_count);
    for (size_t i = 0; i < source->columns.count; i++) {
        Column *column = &source->columns.items[i];
        table_append_cells(table, table_add_column_like(table, column, column->name), first_row,
                           column);
        release_cells(source, column);
    }
    arena_release(&source->arena, source->columns.items);
    arena_merge(&table->arena, &source->arena);
    *source = (Table){};
}

static bool has_numbers(const Table *table, const Column *column) {
    for (size_t row = 0; row < table->row_count; row++)
        if (!isnan(column_get_number(column, row)))
            return true;
    return false;
}

bool table_finalize(Table *table) {
    const Column *columns = table->columns.items;
    NameIndex keys = table->keys;
    table->columns = (typeof(table->columns)){};
    table->keys = (NameIndex){};
    for (size_t i = 0; i < keys.names.count; i++) {
        char buffer[KEY_BUFFER_SIZE];
        size_t string_index = name_index_find(
            &keys, make_column_key(&table->arena, buffer, columns[i].name, IOLENS_CELL_TEXT));
        if (string_index == i || string_index == keys.names.count) {
            PUSH(&table->arena, table->columns, columns[i]);
            name_index_add(&table->arena, &table->keys, keys.names.items[i]);
        } else if (has_numbers(table, &columns[i])) {
            log_message("column '%s' holds numbers in %s but text in %s; make the inputs agree",
                        columns[i].name, columns[i].source, columns[string_index].source);
            return false;
        }
    }
    return true;
}

void table_remove_columns(Table *table, const bool *is_removed) {
    NameIndex keys = table->keys;
    table->keys = (NameIndex){};
    table->columns.count = 0;
    for (size_t i = 0; i < keys.names.count; i++) {
        Column *column = &table->columns.items[i];
        if (is_removed[i]) {
            release_cells(table, column);
            continue;
        }
        table->columns.items[table->columns.count++] = *column;
        name_index_add(&table->arena, &table->keys, keys.names.items[i]);
    }
}

void table_remove_auxiliary_columns(Table *table) {
    bool *is_auxiliary = NEW(&table->arena, bool, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++)
        is_auxiliary[i] = table->columns.items[i].role == IOLENS_ROLE_AUXILIARY;
    table_remove_columns(table, is_auxiliary);
}

void table_free(Table *table) {
    arena_free(&table->arena);
    *table = (Table){};
}
