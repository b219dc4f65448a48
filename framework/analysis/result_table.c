#include "analysis/result_table.h"

#include "base/string_utils.h"

#include <math.h>

ResultCell make_text_cell(const char *text) {
    return (ResultCell){text, NAN};
}

ResultCell make_number_cell(double number) {
    return (ResultCell){nullptr, number};
}

ResultCell read_result_cell(const Column *column, size_t row) {
    return column->strings ? make_text_cell(column->strings[row])
                           : make_number_cell(column_get_number(column, row));
}

ResultTable result_table_create(Arena *arena, const char *name, const char *column_names) {
    ResultTable table = {name, arena};
    result_table_add_columns(&table, column_names);
    return table;
}

void result_table_add_columns(ResultTable *table, const char *column_names) {
    StringList names = string_split(table->arena, column_names, ' ');
    for (size_t i = 0; *column_names && i < names.count; i++)
        PUSH(table->arena, table->column_names, names.items[i]);
}

static bool read_wrapped_row(const void *source, size_t row, ResultCell *cells) {
    const Table *table = source;
    for (size_t i = 0; i < table->columns.count; i++)
        cells[i] = read_result_cell(&table->columns.items[i], row);
    return true;
}

ResultTable result_table_wrap(Arena *arena, const char *name, const Table *table) {
    return (ResultTable){
        name,  arena,           table_list_column_names(arena, table), .read_row = read_wrapped_row,
        table, table->row_count};
}

void result_table_add_text(ResultTable *table, const char *text) {
    PUSH(table->arena, table->cells, make_text_cell(text));
}

void result_table_add_number(ResultTable *table, double number) {
    PUSH(table->arena, table->cells, make_number_cell(number));
}

void result_table_add_count(ResultTable *table, size_t count) {
    result_table_add_number(table, (double)count);
}

size_t result_table_count_rows(const ResultTable *table) {
    return table->read_row ? table->source_row_count
                           : table->cells.count / table->column_names.count;
}

bool result_table_read_row(const ResultTable *table, size_t row, ResultCell *cells) {
    if (table->read_row)
        return table->read_row(table->source, row, cells);
    size_t column_count = table->column_names.count;
    memcpy(cells, table->cells.items + row * column_count, column_count * sizeof *cells);
    return true;
}
