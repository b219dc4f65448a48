#ifndef IOLENS_TABLE_DATES_H
#define IOLENS_TABLE_DATES_H

#include "table/table.h"

/* Writes the Unix time of each cell to `seconds`; NaN for a missing cell. A cell is a Unix time or
 * a date, in UTC unless it has an offset. Logs an error and returns false if a cell is neither, or
 * if the order of day and month is ambiguous. */
bool parse_date_column(const Column *column, size_t row_count, double *seconds);

#endif
