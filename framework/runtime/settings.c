#include "runtime/settings.h"

#include "base/string_utils.h"

#include <math.h>

const OptionValue *settings_get_value(const Settings *settings, const char *option) {
    static const OptionValue NO_VALUE = {.number = NAN};
    for (size_t i = 0; i < settings->options.count; i++)
        if (string_equals(settings->options.items[i].name, option))
            return &settings->values[i];
    return &NO_VALUE;
}

int64_t settings_get_integer(const Settings *settings, const char *option) {
    double number = settings_get_real(settings, option);
    return fabs(number) < 0x1p63 ? (int64_t)number : 0;
}

double settings_get_real(const Settings *settings, const char *option) {
    return settings_get_value(settings, option)->number;
}

const char *settings_get_string(const Settings *settings, const char *option) {
    return settings_get_value(settings, option)->string;
}

const char *const *settings_get_string_list(const Settings *settings, const char *option) {
    static const char *const EMPTY[] = {nullptr};
    const char *const *list = settings_get_value(settings, option)->list;
    return list ? list : EMPTY;
}
