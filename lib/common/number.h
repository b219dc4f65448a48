#ifndef IOLENS_COMMON_NUMBER_H
#define IOLENS_COMMON_NUMBER_H

/* Returns whether all of `string` is one finite decimal number, with "." as its decimal separator.
 * `value` is correctly rounded. */
bool parse_number(const char *string, double *value);

#endif
