/* Parses locale-formatted numbers and missing-value tokens. */
#ifndef IOLENS_CSV_NUMBER_FORMAT_H
#define IOLENS_CSV_NUMBER_FORMAT_H

typedef enum { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_MARK_COUNT } DecimalMark;

/* Returns the value of `cell`, or NaN if it is not a number with the decimal mark `mark`. The other
 * mark, a space or an apostrophe may separate thousands, and a percent sign may follow. */
double parse_localized_number(const char *cell, DecimalMark mark);

/* Returns whether `cell` is empty, a default missing-value token such as NA, or in `extra_tokens`
 * (NULL or a NULL-terminated array). */
bool is_missing_token(const char *cell, const char *const *extra_tokens);

#endif
