/* A parsed table of delimited text, with header detection and column type inference. */
#ifndef IOLENS_CSV_CSV_TABLE_H
#define IOLENS_CSV_CSV_TABLE_H

#include "csv/encoding.h"
#include "csv/number_format.h"
#include "csv/rows.h"

/* The first occurrence of a kind of cell. `cell` is NULL if there is none. */
typedef struct {
    const char *cell;
    size_t line;
} CellLocation;

typedef struct {
    const char *name;   /* "" for an unnamed column. */
    bool is_text;       /* Set it before type inference to force the text type. */
    bool may_be_text;   /* Set it to fall back to text if any cell is not a number. */
    size_t value_count; /* Excludes missing cells. */
    size_t number_counts[DECIMAL_MARK_COUNT];
    CellLocation first_non_numeric[DECIMAL_MARK_COUNT], first_ambiguous;
} CsvColumn;

typedef struct {
    CsvRowList rows; /* Data rows. Each has at least `column_count` cells. */
    CsvColumn *columns;
    size_t column_count;
    char separator;
    DecimalMark decimal_mark;
    const char *const *missing_tokens;
    const char *input_name;
    bool is_lenient;
} CsvTable;

typedef struct {
    char separator;       /* 0 to infer it. */
    const char *encoding; /* See read_utf8_text. */
    /* Skips invalid rows and reads non-numeric cells of numeric columns as missing, with a note. */
    bool is_lenient;
} CsvDialect;

/* Invalid content returns IOLENS_REFUSED, with the line number, cause and remedy. */
iolens_status csv_table_read(iolens_host *host, const iolens_input *input, CsvDialect dialect,
                             CsvTable *csv);

/* Pass DECIMAL_MARK_COUNT as `mark` to infer the decimal mark. `missing_tokens` may be NULL. */
iolens_status csv_table_infer_column_types(iolens_host *host, CsvTable *csv, DecimalMark mark,
                                           const char *const *missing_tokens);

/* Returns the index of the column `name`, or csv->column_count if there is none. Ignores case, but
 * prefers an exact match. */
size_t csv_table_find_column(const CsvTable *csv, const char *name);

/* Returns NaN for a missing cell. */
double csv_table_parse_number(const CsvTable *csv, const char *cell);
/* Writes csv->column_count values to `numbers`; NaN for missing cells and text columns. */
void csv_table_parse_row(const CsvTable *csv, const CsvRow *row, double *numbers);

#endif
