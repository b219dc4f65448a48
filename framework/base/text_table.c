#include "base/text_table.h"

#include "base/string_utils.h"
#include "common/minmax.h"

#include <math.h>
#include <stdlib.h>

TextTable text_table_create(Arena *arena, const char *header) {
    TextTable table = {.arena = arena};
    PUSH(arena, table.rows, string_split(arena, header, ','));
    return table;
}

void text_table_add_row(TextTable *table) {
    PUSH(table->arena, table->rows, {0});
}

void text_table_add_cell(TextTable *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cell = string_escape(table->arena, arena_vformat(table->arena, format, arguments));
    va_end(arguments);
    PUSH(table->arena, table->rows.items[table->rows.count - 1], cell);
}

void text_table_add_number(TextTable *table, const char *format, double number) {
    text_table_add_cell(table, "%s",
                        isnan(number) ? "" : arena_format(table->arena, format, number));
}

static size_t get_display_width(const char *cell) {
    return min_size(mbstowcs(nullptr, cell, 0), strlen(cell));
}

static void print_row(Arena *arena, StringList cells, const TextTableColumn *columns, FILE *file) {
    StringList padded = {};
    for (size_t i = 0; i < cells.count; i++) {
        int padding = (int)(columns[i].width - get_display_width(cells.items[i]));
        if (columns[i].has_values)
            PUSH(arena, padded,
                 arena_format(arena, "%*s%s%*s", columns[i].is_text ? 0 : padding, "",
                              cells.items[i], columns[i].is_text ? padding : 0, ""));
    }
    const char *line = string_join(arena, padded, "  ");
    size_t length = strlen(line);
    while (length > 0 && line[length - 1] == ' ')
        length--;
    fprintf(file, "  %.*s\n", (int)length, line);
}

const TextTableColumn *text_table_measure_columns(const TextTable *table) {
    LIST(TextTableColumn) columns = {};
    for (size_t row = 0; row < table->rows.count; row++) {
        for (size_t i = 0; i < table->rows.items[row].count; i++) {
            const char *cell = table->rows.items[row].items[i];
            if (i == columns.count)
                PUSH(table->arena, columns, {0});
            columns.items[i].width = max_size(columns.items[i].width, get_display_width(cell));
            columns.items[i].has_values |= row > 0 && *cell;
            columns.items[i].is_text |= row > 0 && !strchr("0123456789+-", *cell);
        }
    }
    return columns.items;
}

void text_table_print(const TextTable *table, FILE *file) {
    const TextTableColumn *columns = text_table_measure_columns(table);
    for (size_t row = 0; columns && row < table->rows.count; row++)
        print_row(table->arena, table->rows.items[row], columns, file);
}
