#include "support/csv_assertions.h"

#include "base/name_index.h"
#include "base/paths.h"
#include "common/number.h"

void assert_row(CsvRows table, size_t row, const char *expected) {
    StringList pairs = string_split(&scratch, expected, ' ');
    for (size_t i = 0; i < pairs.count; i++) {
        StringList pair = string_split(&scratch, pairs.items[i], '=');
        const char *cell = get_cell_string(table, row, pair.items[0]);
        double expected_number, actual;
        bool is_numeric =
            parse_number(pair.items[1], &expected_number) && parse_number(cell, &actual);
        if (is_numeric ? fabs(actual - expected_number) > 1e-12 * fabs(expected_number)
                       : !string_equals(cell, pair.items[1]))
            FAIL("row %zu has %s=%s, expected %s", row, pair.items[0], cell, pair.items[1]);
    }
}

/* The parser prints each record's times with six decimals. A module has at most one record for
 * each file and process; sums of over 10,000 roundings stay far below that bound. */
static double get_tolerance(CsvRows table, size_t row, const char *column, double value) {
    if (!strstr(column, "Time") || string_equals(column, "startTime"))
        return 0;
    double max_record_count =
        get_cell_number(table, row, "totalFile") * get_cell_number(table, row, "numProc");
    double rounding = string_equals(column, "runTime") ? 1e-4
                      : strstr(column, "slowest")      ? 1e-6
                                                       : 5e-7 * fmin(max_record_count, 10000);
    return rounding + 1e-9 * fabs(value);
}

void assert_matches_parser(CsvRows table, CsvRows parser_table, size_t parser_row) {
    const char *log_name = get_cell_string(parser_table, parser_row, "log");
    size_t row = 0;
    while (row < table.row_count && !path_has_suffix(get_cell_string(table, row, "log"), log_name))
        row++;
    if (row == table.row_count)
        FAIL("%s was not read", log_name);
    for (size_t i = 1; i < parser_table.column_names.count; i++) {
        const char *column = parser_table.column_names.items[i];
        double expected = get_cell_number(parser_table, parser_row, column),
               actual = get_cell_number(table, row, column);
        if (!isnan(expected) &&
            !(fabs(actual - expected) <= get_tolerance(table, row, column, expected)))
            FAIL("%s: %s is %.17g, expected %.17g", log_name, column, actual, expected);
    }
}

static void assert_time_within_interface_times(CsvRows table, size_t row) {
    static const char *const COLUMNS[] = {"slowestTimePOSIX", "slowestTimeMPIIO",
                                          "slowestTimeSTDIO"};
    double time = get_cell_number(table, row, "slowestTime"), sum = 0;
    for (size_t i = 0; i < IOLENS_COUNT(COLUMNS); i++) {
        assert_false(time < get_cell_number(table, row, COLUMNS[i]));
        sum += get_cell_number(table, row, COLUMNS[i]);
    }
    assert_false(time > sum + 1e-9);
}

void assert_same_job(CsvRows text_table, size_t row, CsvRows log_table, bool allow_missing) {
    assert_int_equal(log_table.row_count, 1);
    for (size_t i = 1; i < log_table.column_names.count; i++) {
        const char *column = log_table.column_names.items[i];
        const char *expected = get_cell_string(log_table, 0, column),
                   *cell = get_cell_string(text_table, row, column);
        /* The text of totals has no files, from which the auxiliary columns are computed. */
        if (strchr(column, '.') && (allow_missing || string_equals(column, "launches.summary")))
            continue;
        if (string_equals(cell, expected) || (allow_missing && !*cell))
            continue;
        double value = get_cell_number(log_table, 0, column);
        /* Totals have no ranks, so they only bound the busiest process's time. */
        if (allow_missing &&
            (string_equals(column, "writeRateTotal") || string_equals(column, "slowestTime"))) {
            assert_time_within_interface_times(text_table, row);
            continue;
        }
        /* A slowest time is the sum of three rounded timers per record. */
        double tolerance = 3 * get_tolerance(log_table, 0, "metaTime", 0);
        if (string_equals(column, "writeRateTotal"))
            tolerance *= value / get_cell_number(log_table, 0, "slowestTime");
        else if (!strstr(column, "slowest"))
            tolerance = get_tolerance(log_table, 0, column, value);
        if (!(fabs(get_cell_number(text_table, row, column) - value) <= tolerance))
            FAIL("%s: %s is %s, expected %s", get_cell_string(text_table, row, "log"), column, cell,
                 expected);
    }
}

CsvRows ingest_separately(const char *arguments, const char *paths) {
    StringList files = string_split(&scratch, run_checked("printf '%%s\\n' %s", paths), '\n');
    CsvRows combined = {};
    for (size_t i = 0; i < files.count; i++) {
        if (!*files.items[i])
            continue;
        CsvRows table =
            parse_csv_rows(run_checked("iolens ingest %s '%s'", arguments, files.items[i]));
        assert_int_equal(table.row_count, 1);
        combined.column_names = combined.row_count++ ? combined.column_names : table.column_names;
        for (size_t j = 0; j < combined.column_names.count; j++) {
            bool has_column = string_list_find(table.column_names, combined.column_names.items[j]) <
                              table.column_names.count;
            PUSH(&scratch, combined.cells,
                 has_column ? get_cell_string(table, 0, combined.column_names.items[j]) : "");
        }
    }
    return combined;
}

bool is_same_partition(CsvRows a, const char *a_column, CsvRows b, const char *b_column) {
    NameIndex a_labels = {}, b_labels = {};
    bool is_same = a.row_count == b.row_count;
    for (size_t row = 0; is_same && row < a.row_count; row++)
        is_same = name_index_add(&scratch, &a_labels, get_cell_string(a, row, a_column)) ==
                  name_index_add(&scratch, &b_labels, get_cell_string(b, row, b_column));
    return is_same;
}
