/* The step that chooses rows. */
#include "model/steps.h"

#include "base/string_utils.h"
#include "common/number.h"

#include <math.h>

static bool matches_any_value(const Column *column, size_t row, const char *const *values) {
    for (double number; *values; values++)
        if (column->strings
                ? column->strings[row] && string_equals(column->strings[row], *values)
                : parse_number(*values, &number) && number == column_get_number(column, row))
            return true;
    return false;
}

void filter_rows(FeatureFrame *frame, const Settings *settings) {
    const Column *column = table_find_column(frame->table, settings_get_string(settings, "column"));
    double above = settings_get_real(settings, "above"),
           below = settings_get_real(settings, "below");
    double minimum = settings_get_real(settings, "at_least"),
           maximum = settings_get_real(settings, "at_most");
    const char *const *included = settings_get_value(settings, "equals")->list;
    const char *const *excluded = settings_get_string_list(settings, "not_equals");
    bool *keep = NEW(frame->arena, bool, frame->rows);
    for (size_t i = 0; i < frame->rows; i++) {
        size_t row = frame->table_rows[i];
        double value = column_get_number(column, row);
        keep[i] = (isnan(above) || value > above) && (isnan(below) || value < below) &&
                  (isnan(minimum) || value >= minimum) && (isnan(maximum) || value <= maximum) &&
                  (!included || matches_any_value(column, row, included)) &&
                  !matches_any_value(column, row, excluded);
    }
    keep_rows(frame, keep);
}
