/* Read access to a table. */
#include "table/table.h"

#include "base/string_utils.h"
#include "common/number.h"

#include <math.h>

StringList table_list_column_names(Arena *arena, const Table *table) {
    StringList names = {};
    for (size_t i = 0; i < table->columns.count; i++)
        PUSH(arena, names, table->columns.items[i].name);
    return names;
}

const Column *table_find_column(const Table *table, const char *name) {
    const Column *match = nullptr;
    for (const Column *column = table->columns.items;
         column < table->columns.items + table->columns.count; column++)
        if (string_equals_ignore_case(column->name, name) &&
            (!match || string_equals(column->name, name)))
            match = column;
    return match;
}

const Column *table_find_column_by_meaning(const Table *table, const char *meaning) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (string_equals(table->columns.items[i].meaning, meaning))
            return &table->columns.items[i];
    return nullptr;
}

static double get_sparse_number(const Column *column, size_t row) {
    size_t low = 0, high = column->sparse_cells.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (column->sparse_cells.items[middle].row == row)
            return column->sparse_cells.items[middle].value;
        if (column->sparse_cells.items[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

double column_get_number(const Column *column, size_t row) {
    if (column->type != IOLENS_CELL_TEXT)
        return column->type == IOLENS_CELL_SPARSE ? get_sparse_number(column, row)
                                                  : column->numbers[row];
    double value;
    return column->strings[row] && parse_number(column->strings[row], &value) ? value : NAN;
}

bool is_cell_filled(const Column *column, size_t row) {
    return column->type == IOLENS_CELL_TEXT ? column->strings[row] != nullptr
                                            : !isnan(column_get_number(column, row));
}

const char *column_get_string(Arena *arena, const Column *column, size_t row) {
    if (column->type == IOLENS_CELL_TEXT)
        return column->strings[row];
    double value = column_get_number(column, row);
    return isnan(value) ? nullptr : number_to_string(arena, value);
}

const char *table_get_string_by_meaning(Arena *arena, const Table *table, const char *meaning,
                                        size_t row) {
    const Column *column = table_find_column_by_meaning(table, meaning);
    return column ? column_get_string(arena, column, row) : nullptr;
}
