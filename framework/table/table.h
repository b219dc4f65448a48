/* A table of named numeric or string columns: the output of ingest. */
#ifndef IOLENS_TABLE_TABLE_H
#define IOLENS_TABLE_TABLE_H

#include "base/name_index.h"

typedef struct {
    size_t row;
    double value;
} SparseCell;

typedef struct {
    const char *name, *unit, *meaning; /* `unit` and `meaning` may be "". */
    const char *source;                /* The first input that had this column. */
    iolens_cell_type type;
    iolens_role role;
    double *numbers;               /* NaN is missing. NULL unless the type is IOLENS_CELL_NUMBER. */
    const char **strings;          /* NULL is missing. NULL unless the type is IOLENS_CELL_TEXT. */
    LIST(SparseCell) sparse_cells; /* For IOLENS_CELL_SPARSE: the non-zero cells, sorted by row. */
} Column;

/* Zero-initialize before use. Until table_finalize, a numeric and a string column may have the same
 * name. */
typedef struct {
    Arena arena;
    size_t row_count, row_capacity;
    size_t cleared_end; /* Cells in rows [row_count, cleared_end) are initialized as missing. */
    LIST(Column) columns;
    NameIndex keys;
    const char *string_cache[256]; /* Indexed by hash; deduplicates most repeated strings. */
} Table;

/* Returns the index of `column`, adding it if it is absent. */
size_t table_find_or_add_column(Table *table, const iolens_column *column, const char *source);
/* Reserves capacity for `count` additional rows. */
void table_reserve(Table *table, size_t count);
void table_add_row(Table *table);
void table_add_rows(Table *table, size_t count);
/* Copies the cells of `source` to `destination`, starting at `first_row`. Strings are shared. */
void table_append_cells(Table *table, Column *destination, size_t first_row, const Column *source);
/* In a sparse column, `row` must not be less than a row that is already set. */
void table_set_number(Table *table, Column *column, size_t row, double value);
void table_set_string(Table *table, Column *column, size_t row, const char *string);
/* Keeps only `rows`, in that order. The indices must be distinct. */
void table_select_rows(Table *table, const uint32_t *rows, size_t count);
/* Removes the rows and columns beyond `row_count` and `column_count`. */
void table_truncate(Table *table, size_t row_count, size_t column_count);
/* Appends all rows of `source` to `table`, matching columns by name, and frees `source`. */
void table_append(Table *table, Table *source);
/* Finds or adds the column `name`, with the attributes of `prototype` from another table. */
Column *table_add_column_like(Table *table, const Column *prototype, const char *name);
/* Call after the last input. Logs an error and returns false if a column is numeric in one input
 * and string in another. */
bool table_finalize(Table *table);
/* `is_removed` has one item for each column. */
void table_remove_columns(Table *table, const bool *is_removed);
void table_remove_auxiliary_columns(Table *table);
void table_free(Table *table);

StringList table_list_column_names(Arena *arena, const Table *table);
/* Ignores case but prefers an exact match. Returns NULL if `name` is absent. */
const Column *table_find_column(const Table *table, const char *name);
const Column *table_find_column_by_meaning(const Table *table, const char *meaning);

/* Returns the cell at `row` of the column with `meaning`; NULL if either is missing. */
const char *table_get_string_by_meaning(Arena *arena, const Table *table, const char *meaning,
                                        size_t row);

bool is_cell_filled(const Column *column, size_t row);
/* Both convert between number and string. They return NaN or NULL if the cell is missing or does
 * not convert. */
double column_get_number(const Column *column, size_t row);
const char *column_get_string(Arena *arena, const Column *column, size_t row);

#endif
