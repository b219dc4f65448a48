/* Splits delimited text into rows of cells. */
#ifndef IOLENS_CSV_ROWS_H
#define IOLENS_CSV_ROWS_H

#include "unpack/decompress.h"

#include <string.h>

typedef struct {
    const char *cells; /* `count` consecutive NUL-terminated strings, trimmed. */
    uint32_t count, nonempty_count;
    size_t line;
} CsvRow;

/* Excludes blank rows. */
typedef struct {
    CsvRow *items;
    size_t count;
} CsvRowList;

static inline const char *get_next_cell(const char *cell) {
    return cell + strlen(cell) + 1;
}

/* Accumulates the rows that a lenient reader rejected, for one note. Zero-initialize it. */
typedef struct {
    size_t count, first_line;
    const char *first_cause;
} InvalidRows;

void record_invalid_row(InvalidRows *invalid, size_t line, const char *cause);
/* Prints nothing if invalid.count is 0. */
void report_invalid_rows(iolens_host *host, const char *input_name, InvalidRows invalid);

/* Splits `text` in place; its capacity must be `length` + 1. A row with a stray quote is recorded
 * in `invalid` and skipped, or returns IOLENS_REFUSED if `invalid` is NULL. */
iolens_status split_csv_rows(iolens_host *host, char *text, size_t length, char separator,
                             InvalidRows *invalid, CsvRowList *rows);

/* Selects the separator under which the most sampled rows have the same cell count. */
iolens_status infer_csv_separator(iolens_host *host, const char *text, size_t length,
                                  char *separator);

/* Returns the index of the first row that is not a title or comment. `rows` must not be empty. */
size_t find_header_row(CsvRowList rows);

#endif
