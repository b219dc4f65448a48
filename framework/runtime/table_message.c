#include "runtime/table_message.h"

#include <string.h>

/* Appends one part with all strings, each NUL-terminated. NULL is encoded as "". */
static void append_strings(Message *message, const char *const *strings, size_t count) {
    size_t length = count;
    for (size_t i = 0; i < count; i++)
        length += strings[i] ? strlen(strings[i]) : 0;
    char *joined = NEW(&message->arena, char, length), *end = joined;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, strings[i] ? strings[i] : "") + 1;
    message_append(message, joined, length);
}

void message_append_table(Message *message, Table *table) {
    MESSAGE_APPEND_VALUE(message, size_t, table->row_count);
    MESSAGE_APPEND_ARRAY(message, table->columns.items, table->columns.count);
    for (const Column *column = table->columns.items;
         column < table->columns.items + table->columns.count; column++) {
        append_strings(
            message, (const char *[]){column->name, column->unit, column->meaning, column->source},
            4);
        if (column->type == IOLENS_CELL_TEXT)
            append_strings(message, column->strings, table->row_count);
        else if (column->type == IOLENS_CELL_NUMBER)
            MESSAGE_APPEND_ARRAY(message, column->numbers, table->row_count);
        else
            MESSAGE_APPEND_ARRAY(message, column->sparse_cells.items, column->sparse_cells.count);
    }
    arena_merge(&message->arena, &table->arena);
    *table = (Table){};
}

static const char *read_next_string(const char **strings) {
    const char *string = *strings;
    *strings += strlen(string) + 1;
    return string;
}

static void read_column(Message *message, Column received, Table *table, size_t first_row) {
    const char *strings = message_read_pointer(message);
    received.name = read_next_string(&strings);
    received.unit = read_next_string(&strings);
    received.meaning = read_next_string(&strings);
    size_t old_column_count = table->columns.count;
    Column *destination = table_add_column_like(table, &received, received.name);
    if (table->columns.count > old_column_count)
        destination->source = arena_copy_string(&table->arena, strings, strlen(strings));
    void *cells = (void *)message_read_pointer(message);
    received.numbers = cells;
    received.sparse_cells.items = cells;
    if (received.type != IOLENS_CELL_TEXT)
        table_append_cells(table, destination, first_row, &received);
    strings = cells;
    for (size_t row = first_row; received.type == IOLENS_CELL_TEXT && row < table->row_count;
         row++) {
        const char *string = read_next_string(&strings);
        if (*string)
            table_set_string(table, destination, row, string);
    }
}

void message_read_table(Message *message, Table *table) {
    size_t first_row = table->row_count;
    table_add_rows(table, MESSAGE_READ_VALUE(message, size_t));
    iolens_state columns = message_read_bytes(message); /* The pointers in them are invalid here. */
    for (size_t i = 0; i < columns.length / sizeof(Column); i++)
        read_column(message, ((const Column *)columns.bytes)[i], table, first_row);
}
