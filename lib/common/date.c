#include "common/date.h"

#include "common/number.h"

#include <iolens/plugin.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

static const Timestamp INVALID_TIMESTAMP = {.seconds = NAN};

/* Parses the rest after the date: empty, or a time of day with an optional fraction and zone. */
static Timestamp add_time_of_day(double midnight, const char *string) {
    static const char *const TIME_FORMATS[] = {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", ""};
    string += strspn(string, "T, ");
    for (size_t i = 0; i < IOLENS_COUNT(TIME_FORMATS); i++) {
        struct tm time_of_day = {};
        const char *rest = strptime(string, TIME_FORMATS[i], &time_of_day);
        if (!rest)
            continue;
        if (*rest == '.' && *TIME_FORMATS[i])
            rest += 1 + strspn(rest + 1, "0123456789");
        rest += strspn(rest, " ");
        bool has_zone = *rest != '\0';
        if (has_zone && strcasecmp(rest, "UTC") != 0 && strcasecmp(rest, "GMT") != 0 &&
            (!(rest = strptime(rest, "%z", &time_of_day)) || *rest))
            continue;
        long seconds = time_of_day.tm_hour * 3600L + time_of_day.tm_min * 60L + time_of_day.tm_sec -
                       time_of_day.tm_gmtoff;
        return (Timestamp){midnight + (double)seconds, *TIME_FORMATS[i] != '\0', has_zone};
    }
    return INVALID_TIMESTAMP;
}

static Timestamp parse_with_format(const char *string, const char *format) {
    struct tm date = {};
    const char *rest = strptime(string, format, &date);
    if (!rest || date.tm_year < 70)
        return INVALID_TIMESTAMP;
    int day = date.tm_mday;
    double midnight = (double)timegm(&date);
    /* timegm normalizes invalid dates such as 30 February. */
    return date.tm_mday == day ? add_time_of_day(midnight, rest) : INVALID_TIMESTAMP;
}

/* Tries YYYYMMDD first: as a Unix time, 20260405 would be in August 1970. */
static Timestamp parse_numeric_date(const char *string, double number) {
    const double LAST_SECOND_OF_9999 = 253402300799.0;
    Timestamp date = strlen(string) == 8 ? parse_with_format(string, "%Y%m%d") : INVALID_TIMESTAMP;
    if (isnan(date.seconds) && number >= 0 && number <= LAST_SECOND_OF_9999)
        return (Timestamp){number, true, true};
    return date;
}

Timestamp parse_date(const char *string, DateOrder order) {
    static const char *const FORMATS[][2] = {
        {"%Y-%m-%d"},
        {"%Y/%m/%d"},
        {"%Y.%m.%d"},
        {"%d.%m.%Y"},
        {"%d.%m.%y"},
        {"%d %b %Y"},
        {"%d-%b-%Y"},
        {"%d-%b-%y"},
        {"%b %d, %Y"},
        {"%b %d %Y"},
        {"%a %b %d %T %Y"},
        {"%d/%m/%Y", "%m/%d/%Y"},
        {"%d/%m/%y", "%m/%d/%y"},
        {"%d-%m-%Y", "%m-%d-%Y"},
    };
    double number;
    if (parse_number(string, &number))
        return parse_numeric_date(string, number);
    Timestamp timestamp = INVALID_TIMESTAMP;
    for (size_t i = 0; i < IOLENS_COUNT(FORMATS) && isnan(timestamp.seconds); i++)
        timestamp =
            parse_with_format(string, FORMATS[i][order] ? FORMATS[i][order] : FORMATS[i][0]);
    return timestamp;
}

Timestamp parse_unambiguous_date(const char *string) {
    Timestamp day_first = parse_date(string, DAY_FIRST);
    if (!isnan(day_first.seconds) && strspn(string, "0123456789") > 2) /* The year comes first. */
        return day_first;
    Timestamp month_first = parse_date(string, MONTH_FIRST);
    if (islessgreater(day_first.seconds, month_first.seconds))
        return INVALID_TIMESTAMP;
    return isnan(day_first.seconds) ? month_first : day_first;
}
