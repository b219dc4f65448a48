/* Parses common date and time formats, and Unix times. */
#ifndef IOLENS_COMMON_DATE_H
#define IOLENS_COMMON_DATE_H

typedef enum { DAY_FIRST, MONTH_FIRST } DateOrder;

typedef struct {
    double seconds; /* Unix time, assuming UTC if there is no zone. NaN if parsing failed. */
    bool has_time, has_zone;
} Timestamp;

Timestamp parse_date(const char *string, DateOrder order);

/* Fails if the order of day and month is ambiguous. */
Timestamp parse_unambiguous_date(const char *string);

/* Spreadsheets count days from 1900. As Unix times, these values would all be 1970-01-01. */
static inline bool is_spreadsheet_serial_date(double number) {
    return number > 30000 && number < 60000;
}

#endif
