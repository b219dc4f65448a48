/* Writes CSV that pandas, R and spreadsheets read with default options. Check ferror(file) for
 * write errors. */
#ifndef IOLENS_OUTPUT_CSV_H
#define IOLENS_OUTPUT_CSV_H

#include "table/table.h"

#include <stdio.h>

/* Zero-initialize, then set `file`. */
typedef struct {
    FILE *file;
    Arena arena; /* Callers may use it for temporary allocations. */
    char *bytes;
    size_t length, capacity, row_start;
} CsvWriter;

/* NULL and NaN produce an empty cell. */
void csv_write_string(CsvWriter *writer, const char *string);
void csv_write_number(CsvWriter *writer, double value);
void csv_end_row(CsvWriter *writer);

/* Formats rows 0 to row_count - 1 in parallel and writes them in order. `write_row` may skip a row.
 */
void csv_write_rows(CsvWriter *writer, size_t row_count,
                    void (*write_row)(CsvWriter *, const void *context, size_t row),
                    const void *context);
void csv_write_table(FILE *file, const Table *table);

/* Flushes the buffer to `file` and frees the memory. */
void csv_finish(CsvWriter *writer);

#endif
