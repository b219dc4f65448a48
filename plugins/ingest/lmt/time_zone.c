#include "time_zone.h"

#include "common/try.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

constexpr int SECONDS_PER_QUARTER_HOUR = 900;
constexpr int SECONDS_PER_DAY = 86400;

static double parse_fixed_offset(const char *name) {
    if (strcasecmp(name, "UTC") == 0)
        return 0;
    struct tm local_time = {};
    const char *rest = strptime(name, "%z", &local_time);
    return rest && !*rest ? (double)local_time.tm_gmtoff : NAN;
}

/* Checks the zoneinfo file, because the C library treats an unknown name as UTC. */
bool time_zone_exists(const char *name) {
    if (!isnan(parse_fixed_offset(name)))
        return true;
    const char *directory = getenv("TZDIR");
    char path[PATH_MAX], magic[4] = "";
    snprintf(path, sizeof path, "%s/%s", directory ? directory : "/usr/share/zoneinfo", name);
    FILE *file = strstr(name, "..") ? nullptr : fopen(path, "rb");
    bool exists = file && fread(magic, 1, sizeof magic, file) == sizeof magic &&
                  memcmp(magic, "TZif", 4) == 0;
    if (file)
        fclose(file);
    return exists;
}

iolens_status time_zone_open(iolens_host *host, const char *name, TimeZone *zone) {
    *zone = (TimeZone){.fixed_offset = name ? parse_fixed_offset(name) : 0, .quarter_hour = NAN};
    if (!name || !isnan(zone->fixed_offset))
        return IOLENS_OK;
    const char *previous_tz = getenv("TZ");
    if (previous_tz) {
        ALLOCATE(host, zone->previous_tz, strlen(previous_tz) + 1);
        memcpy(zone->previous_tz, previous_tz, strlen(previous_tz));
    }
    if (setenv("TZ", name, 1) != 0)
        return IOLENS_NO_MEMORY;
    tzset();
    return IOLENS_OK;
}

void time_zone_close(TimeZone *zone) {
    if (!isnan(zone->fixed_offset))
        return;
    if (zone->previous_tz)
        setenv("TZ", zone->previous_tz, 1);
    else
        unsetenv("TZ");
    tzset();
}

static double get_utc_offset(double utc) {
    struct tm local_time = {};
    localtime_r(&(time_t){(time_t)utc}, &local_time);
    return (double)local_time.tm_gmtoff;
}

double time_zone_to_utc(TimeZone *zone, double local_time, double previous) {
    if (!isnan(zone->fixed_offset))
        return local_time - zone->fixed_offset;
    if (floor(local_time / SECONDS_PER_QUARTER_HOUR) != zone->quarter_hour) {
        double before = get_utc_offset(local_time - SECONDS_PER_DAY),
               after = get_utc_offset(local_time + SECONDS_PER_DAY);
        zone->quarter_hour = floor(local_time / SECONDS_PER_QUARTER_HOUR);
        zone->offsets[0] = get_utc_offset(local_time - before) == before ? before : after;
        zone->offsets[1] = get_utc_offset(local_time - after) == after ? after : zone->offsets[0];
    }
    double first = local_time - zone->offsets[0], second = local_time - zone->offsets[1];
    return first <= previous && previous < second ? second : first;
}
