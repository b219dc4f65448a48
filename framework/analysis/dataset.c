#include "analysis/dataset.h"

#include <math.h>

typedef struct {
    iolens_dataset api; /* First, so that its functions find the rest from it. */
    const Table *table;
    Arena *arena;
    iolens_column *columns;
} Dataset;

static const Table *get_table(const iolens_dataset *dataset) {
    return ((const Dataset *)dataset)->table;
}

static const iolens_column *get_column(const iolens_dataset *dataset, size_t column) {
    return column < dataset->column_count ? &((const Dataset *)dataset)->columns[column] : nullptr;
}

static size_t get_column_index(const iolens_dataset *dataset, const Column *column) {
    return column ? (size_t)(column - get_table(dataset)->columns.items) : IOLENS_NOT_FOUND;
}

static size_t find_column(const iolens_dataset *dataset, const char *name) {
    return get_column_index(dataset, table_find_column(get_table(dataset), name));
}

static size_t find_meaning(const iolens_dataset *dataset, const char *meaning) {
    return get_column_index(dataset, table_find_column_by_meaning(get_table(dataset), meaning));
}

static bool has_cell(const iolens_dataset *dataset, size_t row, size_t column) {
    return row < dataset->row_count && column < dataset->column_count;
}

static double get_number(const iolens_dataset *dataset, size_t row, size_t column) {
    return has_cell(dataset, row, column)
               ? column_get_number(&get_table(dataset)->columns.items[column], row)
               : NAN;
}

static const char *get_text(const iolens_dataset *dataset, size_t row, size_t column) {
    return has_cell(dataset, row, column)
               ? column_get_string(((const Dataset *)dataset)->arena,
                                   &get_table(dataset)->columns.items[column], row)
               : nullptr;
}

const iolens_dataset *dataset_create(Arena *arena, const Table *table) {
    Dataset *dataset = NEW(arena, Dataset, 1);
    *dataset = (Dataset){{sizeof(iolens_dataset), table->row_count, table->columns.count,
                          get_column, find_column, find_meaning, get_number, get_text},
                         table,
                         arena,
                         NEW(arena, iolens_column, table->columns.count)};
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        dataset->columns[i] = (iolens_column){column->name, column->type, column->role,
                                              column->unit, column->meaning};
    }
    return &dataset->api;
}
