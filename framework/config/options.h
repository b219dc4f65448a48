/* Validates pipeline values against an option table, and expands sweeps. */
#ifndef IOLENS_CONFIG_OPTIONS_H
#define IOLENS_CONFIG_OPTIONS_H

#include "common/limit.h"
#include "config/document.h"
#include "runtime/settings.h"

/* The values that one option takes in a sweep: at least one. */
typedef LIST(OptionValue) ParameterValues;
typedef LIST(Settings) SettingsList;

/* `node` is NULL for the default. After an error, the result may hold an empty value. */
ParameterValues read_parameter_values(Diagnostics *diagnostics, const iolens_option *option,
                                      const Node *node);

/* Reads the value of `option.name` from `map`. A sweep is an error. */
OptionValue read_single_value(Diagnostics *diagnostics, const Node *map, iolens_option option);

static inline OptionValue read_string_value(Diagnostics *diagnostics, const Node *map,
                                            const char *key) {
    return read_single_value(diagnostics, map,
                             (iolens_option){key, IOLENS_OPTION_TEXT, .fallback = ""});
}

/* Returns the items of a list, or the arguments of a command. */
StringList list_value_items(const OptionValue *value);

StringList list_option_names(Arena *arena, OptionTable options);

/* Returns one ParameterValues for each option. `other_keys` lists the other valid keys of `map`,
 * separated by spaces. */
ParameterValues *read_parameter_grid(Diagnostics *diagnostics, OptionTable options, const Node *map,
                                     const char *owner, const char *other_keys);

/* Returns every combination, the first option changing slowest. More than LIMIT_RUNS is an error.
 * After any error, it returns only the first combination. */
SettingsList expand_parameter_grid(Diagnostics *diagnostics, OptionTable options,
                                   const ParameterValues *parameters, const char *location);

/* Reports an error and returns false if `value_count` is too large, which bounds memory use. */
bool check_sweep_size(Diagnostics *diagnostics, const char *location, size_t value_count);

#endif
