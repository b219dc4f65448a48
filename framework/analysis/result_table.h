/* A named table of the result set. */
#ifndef IOLENS_ANALYSIS_RESULT_TABLE_H
#define IOLENS_ANALYSIS_RESULT_TABLE_H

#include "table/table.h"

/* A string, or with `text` NULL a number. NaN is missing. */
typedef struct {
    const char *text;
    double number;
} ResultCell;

/* Fills in one row, from any thread. False leaves the row out. */
typedef bool (*RowReader)(const void *source, size_t row, ResultCell *cells);

/* Its cells are stored, or, for tables with a row for each input row, read when needed. */
typedef struct {
    const char *name;
    Arena *arena;
    StringList column_names;
    LIST(ResultCell) cells; /* Row after row. */
    RowReader read_row;
    const void *source;
    size_t source_row_count;
} ResultTable;

/* Spaces separate `column_names`. */
ResultTable result_table_create(Arena *arena, const char *name, const char *column_names);
void result_table_add_columns(ResultTable *table, const char *column_names);
/* `table` must outlive the result. */
ResultTable result_table_wrap(Arena *arena, const char *name, const Table *table);

/* Each appends one cell. `text` may be NULL, and is not copied. */
void result_table_add_text(ResultTable *table, const char *text);
void result_table_add_number(ResultTable *table, double number);
void result_table_add_count(ResultTable *table, size_t count);

size_t result_table_count_rows(const ResultTable *table);
bool result_table_read_row(const ResultTable *table, size_t row, ResultCell *cells);

ResultCell make_text_cell(const char *text);
ResultCell make_number_cell(double number);
ResultCell read_result_cell(const Column *column, size_t row);

#endif
