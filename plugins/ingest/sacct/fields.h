/* The fields that sacct prints, and the formats of their values. */
#ifndef IOLENS_SACCT_FIELDS_H
#define IOLENS_SACCT_FIELDS_H

typedef enum {
    FORMAT_UNKNOWN, /* Kept as text. */
    FORMAT_WORD,
    FORMAT_LIST,      /* Separated by commas. */
    FORMAT_FREE_TEXT, /* Typed by users, so it may hold any delimiter and line breaks. */
    FORMAT_STATE,
    FORMAT_JOB_ID,
    FORMAT_NUMERIC_ID,
    FORMAT_TIME,
    FORMAT_DURATION,
    FORMAT_BINARY_AMOUNT,  /* K = 1024. */
    FORMAT_DECIMAL_AMOUNT, /* K = 1000. */
    FORMAT_EMPTY           /* What follows the last delimiter of `sacct -p`. */
} FieldFormat;

FieldFormat get_field_format(const char *name);
/* An IOLENS_MEANS_ALLOCATION_* constant, or NULL. */
const char *get_field_meaning(const char *name);

static inline bool is_numeric_format(FieldFormat format) {
    return format >= FORMAT_DURATION && format <= FORMAT_DECIMAL_AMOUNT;
}

bool may_contain_delimiter(FieldFormat format, const char *delimiter);
/* Whether sacct could have printed `cell` in this format. */
bool is_valid_cell(FieldFormat format, const char *cell);
/* For a numeric format. NaN for words such as UNLIMITED, and for amounts per CPU or node (4Gc). */
double parse_cell(FieldFormat format, const char *cell);

#endif
