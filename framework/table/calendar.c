#include "table/calendar.h"

#include <math.h>
#include <time.h>

constexpr double DAY = 86400;

/* Weeks start on a Monday, as 5 January 1970 was. */
const Period PERIODS[PERIOD_COUNT] = {{"hour", nullptr, "%m-%d %H:00", 3600},
                                      {"day", "%Y-%m-%d", "%Y-%m-%d", DAY},
                                      {"week", "%G-W%V", "%Y-%m-%d", 7 * DAY, 4 * DAY},
                                      {"month", "%Y-%m", "%Y-%m", .months = 1},
                                      {"year", nullptr, "%Y", .months = 12}};

static bool convert_to_date(double time, struct tm *date) {
    return fabs(time) < 0x1p62 && gmtime_r(&(time_t){(time_t)time}, date);
}

static const char *format_date(Arena *arena, const char *format, const struct tm *date) {
    char name[32];
    return arena_copy_string(arena, name, strftime(name, sizeof name, format, date));
}

long get_period_index(const Period *period, double time) {
    struct tm date = {};
    if (!period->months)
        return (long)floor((time - period->origin) / period->seconds);
    convert_to_date(time, &date);
    return (12L * date.tm_year + date.tm_mon) / period->months;
}

const char *format_period_start(Arena *arena, const Period *period, long index) {
    struct tm date = {.tm_year = (int)(index * period->months / 12),
                      .tm_mon = (int)(index * period->months % 12)};
    if (!period->months)
        convert_to_date((double)index * period->seconds + period->origin, &date);
    return format_date(arena, period->start_format, &date);
}

const char *format_period(Arena *arena, const Period *period, double time) {
    struct tm date;
    return convert_to_date(time, &date) ? format_date(arena, period->name_format, &date) : nullptr;
}
