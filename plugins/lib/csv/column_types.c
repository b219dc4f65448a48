/* Infers the column types and the decimal mark, and parses numeric cells. */
#include "csv/csv_table.h"

#include "common/minmax.h"
#include "common/try.h"

#include <math.h>

enum { MAX_CHUNK_COUNT = 32, MIN_ROWS_PER_CHUNK = 2048 };

static void record_first_location(CellLocation *location, const char *cell, size_t line) {
    if (!location->cell)
        *location = (CellLocation){cell, line};
}

static const char *skip_digits(const char *cursor) {
    while (*cursor >= '0' && *cursor <= '9')
        cursor++;
    return cursor;
}

/* Adds `cell` to the counts of `column`, and returns the next cell. */
static const char *scan_cell(const CsvTable *csv, CsvColumn *column, const char *cell,
                             size_t line) {
    /* Fast path: an integer is valid under both marks. Digits with a point are valid under
     * DECIMAL_COMMA only if exactly three follow the point, which takes the slow path. */
    const char *point = skip_digits(cell), *end = *point == '.' ? skip_digits(point + 1) : point;
    bool is_simple_number = *end == '\0' && point > cell && end != point + 4 && end - cell < 100;
    if ((!is_simple_number || *csv->missing_tokens) && is_missing_token(cell, csv->missing_tokens))
        return get_next_cell(end);
    column->value_count++;
    if (is_simple_number && end == point) {
        column->number_counts[DECIMAL_POINT]++;
        column->number_counts[DECIMAL_COMMA]++;
        return end + 1;
    }
    double values[DECIMAL_MARK_COUNT] = {};
    for (DecimalMark mark = 0; mark < DECIMAL_MARK_COUNT; mark++) {
        values[mark] = column->is_text         ? 0
                       : !is_simple_number     ? parse_localized_number(cell, mark)
                       : mark == DECIMAL_COMMA ? NAN
                                               : 0;
        if (isnan(values[mark]))
            record_first_location(&column->first_non_numeric[mark], cell, line);
        else
            column->number_counts[mark]++;
    }
    if (islessgreater(values[DECIMAL_POINT], values[DECIMAL_COMMA]))
        record_first_location(&column->first_ambiguous, cell, line);
    return is_simple_number ? end + 1 : get_next_cell(end);
}

typedef struct {
    const CsvTable *csv;
    size_t rows_per_chunk;
    CsvColumn *columns; /* csv->column_count entries for each chunk. */
} ColumnScan;

static iolens_status scan_chunk(iolens_host *, void *context, size_t chunk) {
    const ColumnScan *scan = context;
    const CsvTable *csv = scan->csv;
    CsvColumn *columns = memcpy(scan->columns + chunk * csv->column_count, csv->columns,
                                csv->column_count * sizeof *columns);
    size_t end = min_size(csv->rows.count, (chunk + 1) * scan->rows_per_chunk);
    for (size_t row = chunk * scan->rows_per_chunk; row < end; row++) {
        const char *cell = csv->rows.items[row].cells;
        for (size_t i = 0; i < csv->column_count; i++)
            cell = scan_cell(csv, &columns[i], cell, csv->rows.items[row].line);
    }
    return IOLENS_OK;
}

static iolens_status scan_columns(iolens_host *host, CsvTable *csv) {
    size_t chunk_count = min_size(MAX_CHUNK_COUNT, csv->rows.count / MIN_ROWS_PER_CHUNK + 1);
    ColumnScan scan = {csv, .rows_per_chunk = ceil_div(csv->rows.count, chunk_count)};
    ALLOCATE(host, scan.columns, chunk_count * csv->column_count);
    TRY(host->parallel_for(host, chunk_count, scan_chunk, &scan));
    for (size_t i = 0; i < chunk_count * csv->column_count; i++) {
        const CsvColumn *chunk = &scan.columns[i];
        CsvColumn *column = &csv->columns[i % csv->column_count];
        column->value_count += chunk->value_count;
        record_first_location(&column->first_ambiguous, chunk->first_ambiguous.cell,
                              chunk->first_ambiguous.line);
        for (DecimalMark mark = 0; mark < DECIMAL_MARK_COUNT; mark++) {
            column->number_counts[mark] += chunk->number_counts[mark];
            record_first_location(&column->first_non_numeric[mark],
                                  chunk->first_non_numeric[mark].cell,
                                  chunk->first_non_numeric[mark].line);
        }
    }
    host->release(host, scan.columns);
    return IOLENS_OK;
}

/* A column with one number and one non-numeric cell also counts as numeric. */
static bool is_mostly_numeric(const CsvColumn *column, DecimalMark mark) {
    return !column->is_text &&
           2 * column->number_counts[mark] + (column->value_count == 2) > column->value_count;
}

static iolens_status infer_decimal_mark(iolens_host *host, CsvTable *csv) {
    const CsvColumn *column_by_mark[DECIMAL_MARK_COUNT] = {}, *ambiguous_column = nullptr;
    for (const CsvColumn *column = csv->columns + csv->column_count; column-- > csv->columns;) {
        for (DecimalMark mark = 0; mark < DECIMAL_MARK_COUNT; mark++)
            if (is_mostly_numeric(column, mark) &&
                column->number_counts[mark] > column->number_counts[!mark])
                column_by_mark[mark] = column;
        /* 1.000 is likely to mean 1000 only if the separator is a semicolon. */
        if (column->first_ambiguous.cell && is_mostly_numeric(column, DECIMAL_POINT) &&
            (csv->separator == ';' || strchr(column->first_ambiguous.cell, ',')))
            ambiguous_column = column;
    }
    csv->decimal_mark = column_by_mark[DECIMAL_COMMA] ? DECIMAL_COMMA : DECIMAL_POINT;
    if (column_by_mark[DECIMAL_POINT] && column_by_mark[DECIMAL_COMMA])
        return host->fail(host, IOLENS_REFUSED,
                          "column '%s' has decimal points but '%s' has decimal commas; make them "
                          "agree, or list one under the option 'identity'",
                          column_by_mark[DECIMAL_POINT]->name, column_by_mark[DECIMAL_COMMA]->name);
    if (ambiguous_column && !column_by_mark[DECIMAL_POINT] && !column_by_mark[DECIMAL_COMMA])
        return host->fail(host, IOLENS_REFUSED,
                          "line %zu, column '%s': '%s' may have a decimal mark or a thousands "
                          "separator; set the option 'decimal' to point or comma",
                          ambiguous_column->first_ambiguous.line, ambiguous_column->name,
                          ambiguous_column->first_ambiguous.cell);
    return IOLENS_OK;
}

iolens_status csv_table_infer_column_types(iolens_host *host, CsvTable *csv, DecimalMark mark,
                                           const char *const *missing_tokens) {
    static const char *const NO_TOKENS[] = {nullptr};
    csv->missing_tokens = missing_tokens ? missing_tokens : NO_TOKENS;
    csv->decimal_mark = mark;
    TRY(scan_columns(host, csv));
    if (mark == DECIMAL_MARK_COUNT)
        TRY(infer_decimal_mark(host, csv));
    for (CsvColumn *column = csv->columns; column < csv->columns + csv->column_count; column++) {
        CellLocation non_numeric = column->first_non_numeric[csv->decimal_mark];
        bool has_invalid_cell =
            non_numeric.cell && !column->may_be_text &&
            (is_mostly_numeric(column, DECIMAL_POINT) || is_mostly_numeric(column, DECIMAL_COMMA));
        if (has_invalid_cell && csv->is_lenient) {
            size_t invalid_count = column->value_count - column->number_counts[csv->decimal_mark];
            host->note(host,
                       "%s: line %zu, column '%s': '%s' is not a number; %zu such cell%s read as "
                       "missing",
                       csv->input_name, non_numeric.line, column->name, non_numeric.cell,
                       invalid_count, invalid_count == 1 ? " is" : "s are");
            continue;
        }
        if (has_invalid_cell)
            return host->fail(
                host, IOLENS_REFUSED,
                "line %zu, column '%s': '%s' is not a number, though other cells there "
                "are; correct it, or use the option 'missing' (words for no value) or "
                "'identity' (columns that only describe jobs)",
                non_numeric.line, column->name, non_numeric.cell);
        column->is_text |= non_numeric.cell != nullptr;
    }
    return IOLENS_OK;
}

double csv_table_parse_number(const CsvTable *csv, const char *cell) {
    return is_missing_token(cell, csv->missing_tokens)
               ? NAN
               : parse_localized_number(cell, csv->decimal_mark);
}

void csv_table_parse_row(const CsvTable *csv, const CsvRow *row, double *numbers) {
    enum { MAX_EXACT_DIGITS = 15 };
    bool allows_fast_path = !*csv->missing_tokens;
    const char *cell = row->cells;
    for (size_t i = 0; i < csv->column_count; i++) {
        uint64_t integer = 0;
        const char *end = cell;
        for (; *end >= '0' && *end <= '9'; end++)
            integer = 10 * integer + (uint64_t)(*end - '0');
        bool is_integer = allows_fast_path && !*end && end > cell && end - cell <= MAX_EXACT_DIGITS;
        numbers[i] = csv->columns[i].is_text ? NAN
                     : is_integer            ? (double)(int64_t)integer
                                             : csv_table_parse_number(csv, cell);
        cell = *end ? get_next_cell(end) : end + 1;
    }
}
