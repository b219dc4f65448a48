#include "store/tables.h"

#include "base/string_utils.h"

#include <math.h>

enum { MAX_SQL_COLUMNS = 900 }; /* SQLite before 3.32 binds at most 999 values. */

typedef struct {
    int64_t input, row;
} RowKey;

typedef struct {
    Store *store;
    Arena arena;
    const char *name;
    const Table *table;
    RowKey *keys; /* Indexed by row. */
} SqlTableWriter;

/* The table all_NAME has the rows of every input, and the view NAME those that an analysis uses.
 * Triggers delete an input's rows when its state is updated or deleted. */
static void create_table(SqlTableWriter *writer, const char *name, const char *extra_columns) {
    Arena *arena = &writer->arena;
    const char *full_table = quote_sql_identifier(arena, arena_format(arena, "all_%s", name));
    const char *sql =
        arena_format(arena,
                     "CREATE TABLE IF NOT EXISTS %s(_input INTEGER NOT NULL REFERENCES inputs, "
                     "_row INTEGER NOT NULL%s); CREATE INDEX IF NOT EXISTS %s ON %s(_input);"
                     "CREATE VIEW IF NOT EXISTS %s AS SELECT * FROM %s "
                     "WHERE _input IN (SELECT id FROM used_inputs);",
                     full_table, extra_columns,
                     quote_sql_identifier(arena, arena_format(arena, "index_of_%s", name)),
                     full_table, quote_sql_identifier(arena, name), full_table);
    for (int on_delete = 0; on_delete < 2; on_delete++)
        sql = arena_format(
            arena,
            "%s CREATE TRIGGER IF NOT EXISTS %s AFTER %s ON inputs "
            "BEGIN DELETE FROM %s WHERE _input = old.id; END;",
            sql,
            quote_sql_identifier(arena,
                                 arena_format(arena, "%s_%s", on_delete ? "drop" : "renew", name)),
            on_delete ? "DELETE" : "UPDATE OF state", full_table);
    store_execute(writer->store, sql);
}

static void add_as_cells(SqlTableWriter *writer, const Column *column) {
    static const char INSERT[] = "INSERT INTO all_cells VALUES (?, ?, ?, ?, ?)";
    bool is_sparse = column->type == IOLENS_CELL_SPARSE;
    for (size_t i = 0; i < (is_sparse ? column->sparse_cells.count : writer->table->row_count);
         i++) {
        size_t row = is_sparse ? column->sparse_cells.items[i].row : i;
        RowKey key = writer->keys[row];
        if (key.input && column->strings && column->strings[row])
            STORE_RUN(writer->store, INSERT, "iittt", key.input, key.row, writer->name,
                      column->name, column->strings[row]);
        else if (key.input && !column->strings && !isnan(column_get_number(column, row)))
            STORE_RUN(writer->store, INSERT, "iittr", key.input, key.row, writer->name,
                      column->name, column_get_number(column, row));
    }
}

static StringList list_sql_columns(Store *store, Arena *arena, const char *full_table) {
    StringList names = {};
    sqlite3_stmt *rows =
        store_query(store, "SELECT name FROM pragma_table_info(?)", "t", full_table);
    while (store_step(store, rows))
        PUSH(arena, names, copy_column_string(arena, rows, 0));
    return names;
}

StringList tables_list_job_columns(Store *store, Arena *arena) {
    enum { KEY_COLUMN_COUNT = 2 };
    StringList names = list_sql_columns(store, arena, "all_jobs");
    return names.count > KEY_COLUMN_COUNT
               ? (StringList){names.items + KEY_COLUMN_COUNT, names.count - KEY_COLUMN_COUNT}
               : (StringList){};
}

typedef LIST(const Column *) SqlColumnList;

/* Returns the columns that map to an SQL column, whose names are case-insensitive. Writes the
 * others to all_cells. */
static SqlColumnList map_sql_columns(SqlTableWriter *writer, const char *full_table) {
    Arena *arena = &writer->arena;
    StringList names = list_sql_columns(writer->store, arena, full_table);
    bool is_mapped[MAX_SQL_COLUMNS] = {true, true};
    SqlColumnList mapped = {};
    for (size_t i = 0; i < writer->table->columns.count; i++) {
        const Column *column = &writer->table->columns.items[i];
        if (column->role == IOLENS_ROLE_AUXILIARY)
            continue;
        size_t index =
            column->type == IOLENS_CELL_SPARSE ? SIZE_MAX : string_list_find(names, column->name);
        if (index == names.count && index < MAX_SQL_COLUMNS) {
            PUSH(arena, names, column->name);
            store_execute(writer->store, arena_format(arena, "ALTER TABLE %s ADD COLUMN %s %s",
                                                      quote_sql_identifier(arena, full_table),
                                                      quote_sql_identifier(arena, column->name),
                                                      column->strings ? "TEXT" : "REAL"));
        }
        if (index < names.count && index < MAX_SQL_COLUMNS && !is_mapped[index] &&
            string_equals(names.items[index], column->name)) {
            is_mapped[index] = true;
            PUSH(arena, mapped, column);
        } else {
            add_as_cells(writer, column);
        }
    }
    return mapped;
}

static void add_rows(SqlTableWriter *writer) {
    Arena *arena = &writer->arena;
    const char *full_table = arena_format(arena, "all_%s", writer->name);
    SqlColumnList columns = map_sql_columns(writer, full_table);
    StringList names = string_split(arena, "_input _row", ' '),
               placeholders = string_split(arena, "? ?", ' ');
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(arena, names, quote_sql_identifier(arena, columns.items[i]->name));
        PUSH(arena, placeholders, "?");
    }
    sqlite3_stmt *insert = store_query(writer->store,
                                       arena_format(arena, "INSERT INTO %s(%s) VALUES (%s)",
                                                    quote_sql_identifier(arena, full_table),
                                                    string_join(arena, names, ","),
                                                    string_join(arena, placeholders, ",")),
                                       "");
    for (size_t row = 0; insert && row < writer->table->row_count; row++) {
        if (!writer->keys[row].input)
            continue;
        sqlite3_bind_int64(insert, 1, writer->keys[row].input);
        sqlite3_bind_int64(insert, 2, writer->keys[row].row);
        for (size_t i = 0; i < columns.count; i++) {
            const Column *column = columns.items[i];
            if (column->strings)
                sqlite3_bind_text(insert, (int)i + 3, column->strings[row], -1, SQLITE_STATIC);
            else /* NaN becomes NULL. */
                sqlite3_bind_double(insert, (int)i + 3, column->numbers[row]);
        }
        store_fetch_int64(writer->store, insert);
    }
}

static void add_table(Store *store, const TableBuilder *builder) {
    SqlTableWriter writer = {store, .table = &builder->table};
    writer.name = builder->name ? arena_format(&writer.arena, "extra_%s", builder->name) : "jobs";
    writer.keys = NEW(&writer.arena, RowKey, builder->table.row_count);
    for (size_t i = 0; i < builder->spans.count; i++) {
        const RowSpan *span = &builder->spans.items[i];
        for (size_t row = 0; row < span->count; row++)
            writer.keys[span->first + row] = (RowKey){(int64_t)span->input->position, (int64_t)row};
    }
    create_table(&writer, writer.name, "");
    if (!builder->name)
        create_table(&writer, "cells", ", of_table TEXT NOT NULL, name TEXT NOT NULL, value");
    add_rows(&writer);
    arena_free(&writer.arena);
}

void tables_add(Store *store, const TableBuilder *builder) {
    add_table(store, builder);
    for (size_t i = 0; i < builder->extras.count; i++)
        add_table(store, builder->extras.items[i]);
}
