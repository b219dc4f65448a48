/* Assertions that compare CSV tables with expected values. */
#ifndef IOLENS_TESTS_CSV_ASSERTIONS_H
#define IOLENS_TESTS_CSV_ASSERTIONS_H

#include "support/testing.h"

/* `expected` is "column=value column=value". An empty value matches an empty cell. */
void assert_row(CsvRows table, size_t row, const char *expected);

/* Compares the non-empty cells of `parser_row`, which come from darshan-parser, with the row of
 * `table` that has the same log file name. */
void assert_matches_parser(CsvRows table, CsvRows parser_table, size_t parser_row);

/* Compares `row` of `text_table`, read from darshan-parser's text with rounded times, with the only
 * row of `log_table`. With `allow_missing`, cells of `text_table` may be empty. */
void assert_same_job(CsvRows text_table, size_t row, CsvRows log_table, bool allow_missing);

/* Returns whether two label columns define the same partition of the rows. */
bool is_same_partition(CsvRows a, const char *a_column, CsvRows b, const char *b_column);

/* Returns one row for each file that matches the shell pattern `paths`, with the columns of the
 * first. Runs one command per file, because a single command deduplicates formats of one log. */
CsvRows ingest_separately(const char *arguments, const char *paths);

#endif
