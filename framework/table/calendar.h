/* Divides time into calendar periods, in UTC. Times are seconds since 1970. */
#ifndef IOLENS_TABLE_CALENDAR_H
#define IOLENS_TABLE_CALENDAR_H

#include "base/arena.h"

typedef struct {
    const char *name;
    const char *name_format;  /* For strftime. NULL if `group_by` does not take this period. */
    const char *start_format; /* For the labels of a time axis. */
    double seconds, origin;   /* For a period of fixed length: that, and the start of one. */
    long months;              /* For the others. */
} Period;

enum { PERIOD_HOUR, PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_YEAR, PERIOD_COUNT };
extern const Period PERIODS[PERIOD_COUNT];

/* Consecutive periods have consecutive indexes. */
long get_period_index(const Period *period, double time);
const char *format_period_start(Arena *arena, const Period *period, long index);

/* The name of the period that has this time; NULL for NaN or a time beyond the calendar. */
const char *format_period(Arena *arena, const Period *period, double time);

#endif
