/* A table of strings, printed in aligned columns. */
#ifndef IOLENS_BASE_TEXT_TABLE_H
#define IOLENS_BASE_TEXT_TABLE_H

#include "base/arena.h"

#include <stdio.h>

/* Set `arena` and zero-initialize the rest. */
typedef struct {
    Arena *arena;
    LIST(StringList) rows;
} TextTable;

/* Creates a table whose first row has the comma-separated column names in `header`. */
TextTable text_table_create(Arena *arena, const char *header);
void text_table_add_row(TextTable *table);
void text_table_add_cell(TextTable *table, const char *format, ...) IOLENS_PRINTF(2);
/* `format` takes one double. NaN gives an empty cell. */
void text_table_add_number(TextTable *table, const char *format, double number);
typedef struct {
    size_t width;
    bool has_values,
        is_text; /* Excluding the header row: a cell is non-empty; a cell is non-numeric. */
} TextTableColumn;

const TextTableColumn *text_table_measure_columns(const TextTable *table);
/* Right-aligns numeric columns and omits columns without values. */
void text_table_print(const TextTable *table, FILE *file);

#endif
