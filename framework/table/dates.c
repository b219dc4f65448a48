#include "table/dates.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/date.h"

#include <math.h>

static double parse_cell(const Column *column, size_t row, DateOrder order) {
    char buffer[NUMBER_STRING_SIZE];
    const char *string = column->strings ? column->strings[row]
                                         : format_number(column_get_number(column, row), buffer);
    return parse_date(string, order).seconds;
}

static bool report_invalid_date(const Column *column, size_t row, const char *cause) {
    Arena arena = {};
    log_message("%s: column '%s', job %zu: '%s' %s; write dates as YYYY-MM-DD or as seconds since "
                "1970",
                column->source, column->name, row + 1, column_get_string(&arena, column, row),
                cause);
    arena_free(&arena);
    return false;
}

bool parse_date_column(const Column *column, size_t row_count, double *seconds) {
    bool is_order_valid[] = {true, true};
    size_t ambiguous_row = row_count, last_row = row_count;
    bool all_serial_dates = true;
    for (size_t row = 0; row < row_count; row++) {
        if (!is_cell_filled(column, row))
            continue;
        double day_first = parse_cell(column, row, DAY_FIRST);
        double month_first = parse_cell(column, row, MONTH_FIRST);
        all_serial_dates &= is_spreadsheet_serial_date(day_first);
        last_row = row;
        is_order_valid[DAY_FIRST] &= !isnan(day_first);
        is_order_valid[MONTH_FIRST] &= !isnan(month_first);
        if (!is_order_valid[DAY_FIRST] && !is_order_valid[MONTH_FIRST])
            return report_invalid_date(column, row,
                                       "is not a date, or has day and month in another order");
        if (ambiguous_row == row_count && day_first != month_first)
            ambiguous_row = row;
    }
    if (is_order_valid[DAY_FIRST] && is_order_valid[MONTH_FIRST] && ambiguous_row < row_count)
        return report_invalid_date(column, ambiguous_row, "may have the day or the month first");
    if (all_serial_dates && last_row < row_count)
        return report_invalid_date(column, last_row, "looks like a spreadsheet's day number");
    DateOrder order = is_order_valid[DAY_FIRST] ? DAY_FIRST : MONTH_FIRST;
    for (size_t row = 0; row < row_count; row++)
        seconds[row] = !is_cell_filled(column, row) ? NAN : parse_cell(column, row, order);
    return true;
}
