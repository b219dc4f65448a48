#include "csv/number_format.h"

#include "common/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER_LENGTH = 400 };

static const char *skip_any_prefix(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return text + strlen(*prefixes);
    return text;
}

static size_t count_leading_digits(const char *text) {
    return strspn(text, "0123456789");
}

/* Appends the integer digits of `text` to *end, without group separators. Returns the rest of
 * `text`. */
static const char *copy_integer_part(const char *text, DecimalMark mark, char **end) {
    const char *const group_separators[] = {
        mark == DECIMAL_POINT ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019", nullptr};
    size_t length = count_leading_digits(text);
    bool may_group = length >= 1 && length <= 3 && *text != '0';
    for (;; length = 3) {
        *end = mempcpy(*end, text, length);
        const char *group = skip_any_prefix(text + length, group_separators);
        if (!may_group || group == text + length || count_leading_digits(group) != 3)
            return text + length;
        text = group;
    }
}

double parse_localized_number(const char *cell, DecimalMark mark) {
    static const char *const MINUS[] = {"-", "\u2212", nullptr};
    static const char *const PERCENT[] = {"%", " %", "\u00a0%", nullptr};
    double value;
    if (mark == DECIMAL_POINT && parse_number(cell, &value))
        return value;
    char normalized[MAX_NUMBER_LENGTH + 1], *end = normalized;
    if (strlen(cell) > MAX_NUMBER_LENGTH)
        return NAN;
    const char *rest = skip_any_prefix(cell, MINUS);
    if (rest > cell)
        *end++ = '-';
    else
        rest += *rest == '+';
    rest = copy_integer_part(rest, mark, &end);
    if (*rest == ".,"[mark]) {
        *end++ = '.';
        end = mempcpy(end, rest + 1, count_leading_digits(rest + 1));
        rest += 1 + count_leading_digits(rest + 1);
    }
    size_t exponent_length =
        tolower((unsigned char)*rest) == 'e' ? strspn(rest, "eE+-0123456789") : 0;
    *(char *)mempcpy(end, rest, exponent_length) = '\0';
    return !*skip_any_prefix(rest + exponent_length, PERCENT) && parse_number(normalized, &value)
               ? value
               : NAN;
}

static bool is_in_token_list(const char *cell, const char *const *tokens) {
    while (tokens && *tokens && strcasecmp(cell, *tokens) != 0)
        tokens++;
    return tokens && *tokens;
}

bool is_missing_token(const char *cell, const char *const *extra_tokens) {
    static const char *const DEFAULT_TOKENS[] = {
        "NA", "N/A",    "#N/A",   "<NA>", "NaN",  "-NaN",     "null",      "None",    "\\N",
        "-",  "\u2013", "\u2014", "inf",  "-inf", "Infinity", "-Infinity", "#DIV/0!", nullptr};
    return !*cell || is_in_token_list(cell, extra_tokens) ||
           (!isdigit((unsigned char)*cell) && is_in_token_list(cell, DEFAULT_TOKENS));
}
