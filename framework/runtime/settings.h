/* One validated value for each option of a plugin or preprocessing step. */
#ifndef IOLENS_RUNTIME_SETTINGS_H
#define IOLENS_RUNTIME_SETTINGS_H

#include <iolens/plugin.h>

typedef struct {
    const iolens_option *items;
    size_t count;
} OptionTable;

typedef struct {
    const char *string;          /* A scalar as a string. NULL for a list or no value. */
    double number;               /* Numbers, and flags as 0 or 1; else NaN. */
    const char *const *list;     /* NULL-terminated. */
    const char *source_location; /* Where the user set it; NULL for a default. */
} OptionValue;

typedef struct {
    OptionTable options;
    const OptionValue *values;
    const char *explicit_options; /* The values that the user set, as "name=value name=value". */
    const char *swept_options;    /* The subset of `explicit_options` that the sweep varies. */
} Settings;

/* For an undeclared `option`, returns a value with NULL pointers and a NaN number. */
const OptionValue *settings_get_value(const Settings *settings, const char *option);
int64_t settings_get_integer(const Settings *settings, const char *option);
double settings_get_real(const Settings *settings, const char *option);
const char *settings_get_string(const Settings *settings, const char *option);
const char *const *settings_get_string_list(const Settings *settings, const char *option);

#endif
