#include "csv/csv_table.h"

#include "common/minmax.h"
#include "common/number.h"
#include "common/try.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* Returns whether at least half of the column names are numbers, except for the sequence 0, 1, 2,
 * ... that pandas writes. */
static bool is_numeric_header(const CsvTable *csv) {
    size_t number_count = 0, named_count = 0;
    bool is_index_sequence = true;
    double previous = NAN;
    for (size_t i = 0; i < csv->column_count; i++) {
        const char *name = csv->columns[i].name;
        double number = fmax(parse_localized_number(name, DECIMAL_POINT),
                             parse_localized_number(name, DECIMAL_COMMA));
        named_count += *name != '\0';
        if (isnan(number))
            continue;
        is_index_sequence &= number == (number_count++ ? previous + 1 : 0);
        previous = number;
    }
    return 2 * number_count >= named_count && !is_index_sequence;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* R, and pandas with index_label=False, write no header cell above the row names. Row names are
 * unique, which distinguishes them from an unquoted separator in every row. */
static bool has_row_names(const CsvRow *header, CsvRowList data_rows) {
    enum { SAMPLE_ROW_COUNT = 100 };
    size_t count = min_size(data_rows.count, SAMPLE_ROW_COUNT), longer_count = 0;
    bool is_last_column_filled = false;
    for (const CsvRow *row = data_rows.items; row < data_rows.items + count; row++) {
        if (row->count != header->count + 1)
            continue;
        longer_count++;
        const char *cell = row->cells;
        for (size_t i = 0; i < header->count; i++)
            cell = get_next_cell(cell);
        is_last_column_filled |= *cell != '\0';
        for (const CsvRow *previous_row = data_rows.items; previous_row < row; previous_row++)
            if (strcmp(previous_row->cells, row->cells) == 0)
                return false;
    }
    return is_last_column_filled && 2 * longer_count > count;
}

/* Assigns the cells of `header` as column names, starting at index `first_column`. */
static iolens_status read_header(iolens_host *host, const CsvRow *header, size_t first_column,
                                 CsvTable *csv) {
    if (header->count > get_limit(LIMIT_COLUMNS))
        return host->fail(host, IOLENS_REFUSED, "line %zu has %u cells, and %s", header->line,
                          header->count, get_limit_description(LIMIT_COLUMNS));
    const char **sorted_names, *name = header->cells;
    ALLOCATE(host, sorted_names, header->count);
    ALLOCATE(host, csv->columns, first_column + header->count);
    csv->columns[0].name = "";
    for (size_t i = 0; i < header->count; i++, name = get_next_cell(name)) {
        sorted_names[i] = csv->columns[first_column + i].name = name;
        csv->column_count = *name ? first_column + i + 1 : csv->column_count;
    }
    if (is_numeric_header(csv))
        return host->fail(host, IOLENS_REFUSED,
                          "line %zu holds numbers where the column names should be; add a header",
                          header->line);
    qsort(sorted_names, header->count, sizeof *sorted_names, compare_names);
    for (size_t i = 1; i < header->count; i++)
        if (*sorted_names[i] && strcmp(sorted_names[i - 1], sorted_names[i]) == 0)
            return host->fail(host, IOLENS_REFUSED,
                              "line %zu names two columns '%s'; rename or remove one", header->line,
                              sorted_names[i]);
    return IOLENS_OK;
}

/* Concatenated files repeat their header. */
static bool is_repeated_header(const CsvTable *csv, size_t first_column, const CsvRow *row) {
    const char *cell = row->cells;
    if (first_column + row->count < csv->column_count)
        return false;
    for (size_t i = first_column; i < csv->column_count; i++, cell = get_next_cell(cell))
        if (strcmp(cell, csv->columns[i].name) != 0)
            return false;
    /* NOLINTNEXTLINE(*.NullDereference): a failed header never gets here. */
    return !parse_number(csv->columns[csv->column_count - 1].name, &(double){});
}

static bool has_valid_cell_count(const CsvTable *csv, const CsvRow *row) {
    const char *cell = row->cells;
    for (size_t i = 0; row->count > csv->column_count && i < row->count;
         i++, cell = get_next_cell(cell))
        if (i >= csv->column_count && *cell)
            return false;
    return row->count >= csv->column_count;
}

static bool has_only_missing_cells(const CsvRow *row) {
    const char *cell = row->cells;
    for (size_t i = 0; i < row->count; i++, cell = get_next_cell(cell))
        if (!is_missing_token(cell, nullptr))
            return false;
    return true;
}

static bool is_total_row(const CsvRow *row) {
    static const char *const TOTAL_LABELS[] = {"total", "total:", "totals", "grand total", "sum"};
    for (size_t i = 0; i < IOLENS_COUNT(TOTAL_LABELS); i++)
        if (strcasecmp(row->cells, TOTAL_LABELS[i]) == 0)
            return true;
    return false;
}

/* Removes comments, repeated headers, invalid rows and all-missing rows from csv->rows. */
static iolens_status filter_data_rows(iolens_host *host, const CsvRow *header, size_t first_column,
                                      InvalidRows *invalid, CsvTable *csv) {
    CsvRowList data_rows = csv->rows;
    csv->rows.count = 0;
    for (const CsvRow *row = data_rows.items; row < data_rows.items + data_rows.count; row++) {
        bool is_valid = has_valid_cell_count(csv, row);
        if ((!is_valid && *row->cells == '#') || is_repeated_header(csv, first_column, row))
            continue;
        if (!is_valid && !csv->is_lenient)
            return host->fail(host, IOLENS_REFUSED,
                              "line %zu has %u cell%s, but line %zu names %zu columns; complete or "
                              "remove it, or quote cells that hold the separator",
                              row->line, row->count, row->count == 1 ? "" : "s", header->line,
                              csv->column_count);
        if (!is_valid)
            record_invalid_row(invalid, row->line,
                               row->count < csv->column_count ? "has fewer cells than the header"
                                                              : "has more cells than the header");
        else if (!has_only_missing_cells(row))
            csv->rows.items[csv->rows.count++] = *row;
    }
    report_invalid_rows(host, csv->input_name, *invalid);
    return csv->rows.count
               ? IOLENS_OK
               : host->fail(host, IOLENS_REFUSED, "no %srows below the header on line %zu",
                            invalid->count ? "valid " : "", header->line);
}

iolens_status csv_table_read(iolens_host *host, const iolens_input *input, CsvDialect dialect,
                             CsvTable *csv) {
    TextBuffer text;
    TRY(read_utf8_text(host, input, dialect.encoding, dialect.is_lenient, &text));
    if (!dialect.separator)
        TRY(infer_csv_separator(host, text.data, text.length, &dialect.separator));
    CsvRowList rows;
    InvalidRows invalid = {};
    TRY(split_csv_rows(host, text.data, text.length, dialect.separator,
                       dialect.is_lenient ? &invalid : nullptr, &rows));
    if (rows.count == 0)
        return host->fail(host, IOLENS_REFUSED, "the file has only blank lines");
    size_t header_index = find_header_row(rows);
    CsvRow *header = &rows.items[header_index];
    *csv = (CsvTable){{header + 1, rows.count - header_index - 1},
                      .separator = dialect.separator,
                      .input_name = input->name,
                      .is_lenient = dialect.is_lenient};
    size_t first_column = has_row_names(header, csv->rows);
    TRY(read_header(host, header, first_column, csv));
    if (first_column)
        host->note(host,
                   "%s: the header on line %zu is one cell short, so each row's first cell is read "
                   "as a row name",
                   input->name, header->line);
    if (csv->rows.count > 1 && is_total_row(&rows.items[rows.count - 1]))
        host->note(host, "%s: line %zu is a total, not a job, and is left out", input->name,
                   csv->rows.items[--csv->rows.count].line);
    return filter_data_rows(host, header, first_column, &invalid, csv);
}

size_t csv_table_find_column(const CsvTable *csv, const char *name) {
    size_t index = csv->column_count;
    for (size_t i = 0; i < csv->column_count; i++)
        if (strcmp(csv->columns[i].name, name) == 0 ||
            (index == csv->column_count && strcasecmp(csv->columns[i].name, name) == 0))
            index = i;
    return index;
}
