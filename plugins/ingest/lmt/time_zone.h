/* Converts local times to UTC. Not thread-safe: TZ is set for the process between time_zone_open
 * and time_zone_close. */
#ifndef IOLENS_LMT_TIME_ZONE_H
#define IOLENS_LMT_TIME_ZONE_H

#include <iolens/plugin.h>

typedef struct {
    char *previous_tz;               /* The previous value of TZ, or NULL. */
    double fixed_offset;             /* NaN for a named zone. */
    double quarter_hour, offsets[2]; /* Cache of the last lookup. */
} TimeZone;

/* Returns whether `name` is UTC, an offset such as +02:00, or in the tz database. */
bool time_zone_exists(const char *name);

/* `name` may be NULL, for no zone. */
iolens_status time_zone_open(iolens_host *host, const char *name, TimeZone *zone);
void time_zone_close(TimeZone *zone);

/* A `local_time` that is ambiguous at the end of daylight saving time resolves to the first
 * occurrence after `previous`. */
double time_zone_to_utc(TimeZone *zone, double local_time, double previous);

#endif
