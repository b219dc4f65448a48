#include "csv/rows.h"

#include "common/minmax.h"
#include "common/try.h"

#include <csv.h>

enum { SAMPLE_BYTES = 1 << 18, SAMPLE_ROW_COUNT = 100 };

typedef struct {
    iolens_host *host;
    iolens_status status;
    ByteBuffer rows;
    CsvRow row;
    char *end;
    size_t line;
    int last_terminator;
    bool is_between_rows;
} RowSplitter;

void record_invalid_row(InvalidRows *invalid, size_t line, const char *cause) {
    if (invalid->count++ == 0 || line < invalid->first_line)
        *invalid = (InvalidRows){invalid->count, line, cause};
}

void report_invalid_rows(iolens_host *host, const char *input_name, InvalidRows invalid) {
    if (invalid.count)
        host->note(host, "%s: skipped %zu invalid row%s; %sline %zu %s", input_name, invalid.count,
                   invalid.count == 1 ? "" : "s",
                   invalid.count == 1 ? "" : "the first: ", invalid.first_line,
                   invalid.first_cause);
}

static void handle_cell(void *cell, size_t length, void *context) {
    RowSplitter *splitter = context;
    const char *text = cell;
    if (splitter->row.count++ == 0) {
        splitter->row.cells = splitter->end;
        splitter->row.line = splitter->line;
    }
    /* libcsv trims only outside quotes. */
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < length; i++) {
        splitter->line += text[i] == '\n';
        *splitter->end++ = text[i];
    }
    *splitter->end++ = '\0';
    splitter->row.nonempty_count += length > 0;
}

static void handle_row_end(int terminator, void *context) {
    RowSplitter *splitter = context;
    splitter->line +=
        splitter->row.count || terminator != '\n' || splitter->last_terminator != '\r';
    splitter->last_terminator = terminator;
    splitter->is_between_rows = true;
    if (splitter->row.nonempty_count && splitter->status == IOLENS_OK)
        splitter->status =
            bytes_append(splitter->host, &splitter->rows, &splitter->row, sizeof(CsvRow));
    splitter->row = (CsvRow){};
}

/* Fast path for a line with nothing to unquote or trim: replaces its separators with NUL. Returns
 * false for other lines. The loops vectorize, and are ten times as fast as libcsv. */
static bool try_split_unquoted_line(RowSplitter *splitter, char *line, size_t length,
                                    char separator) {
    length -= length > 0 && line[length - 1] == '\r';
    unsigned char has_special_byte = 0;
    for (size_t i = 0; i < length; i++)
        has_special_byte |=
            (line[i] == '"') | (((unsigned char)line[i] <= ' ') & (line[i] != separator));
    if (has_special_byte || length == 0 || length > UINT32_MAX)
        return false;
    uint32_t separator_count = 0, nonempty_count = line[0] != separator;
    for (size_t i = 1; i < length; i++)
        nonempty_count += (line[i - 1] == separator) & (line[i] != separator);
    char *cells = memmove(splitter->end, line, length);
    for (size_t i = 0; i < length; i++) {
        separator_count += cells[i] == separator;
        cells[i] = (char)(cells[i] == separator ? '\0' : cells[i]);
    }
    cells[length] = '\0';
    splitter->end += length + 1;
    splitter->row = (CsvRow){cells, separator_count + 1, nonempty_count, splitter->line};
    handle_row_end('\n', splitter);
    return true;
}

/* The splitter's state before the last row that was passed to libcsv. */
typedef struct {
    size_t offset, line, rows_length;
    char *end;
} Checkpoint;

/* Parses `text` from checkpoint->offset. Returns false on a parse error. */
static bool parse_lines(struct csv_parser *parser, RowSplitter *splitter, char *text, size_t length,
                        Checkpoint *checkpoint) {
    for (size_t offset = checkpoint->offset, size; offset < length; offset += size) {
        const char *end = memchr(text + offset, '\n', length - offset);
        size = end ? (size_t)(end + 1 - text) - offset : length - offset;
        if (end && splitter->is_between_rows &&
            try_split_unquoted_line(splitter, text + offset, size - 1, (char)csv_get_delim(parser)))
            continue;
        if (splitter->is_between_rows)
            *checkpoint =
                (Checkpoint){offset, splitter->line, splitter->rows.length, splitter->end};
        if (csv_parse(parser, text + offset, size - (end != nullptr), handle_cell, handle_row_end,
                      splitter) != size - (end != nullptr))
            return false;
        splitter->is_between_rows =
            false; /* A lone CR may have ended a row, and a quote followed. */
        if (end && csv_parse(parser, "\n", 1, handle_cell, handle_row_end, splitter) != 1)
            return false;
    }
    return true;
}

/* Returns libcsv's error code. */
static int run_parser(RowSplitter *splitter, char *text, size_t length, char separator,
                      unsigned char strict_flags, Checkpoint *checkpoint) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | strict_flags);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, SAMPLE_BYTES);
    if (parse_lines(&parser, splitter, text, length, checkpoint))
        csv_fini(&parser, handle_cell, handle_row_end, splitter);
    int error = csv_error(&parser);
    csv_free(&parser);
    return error;
}

/* Discards the row that began at `checkpoint`, and advances `checkpoint` to the next line. */
static void skip_line(RowSplitter *splitter, const char *text, Checkpoint *checkpoint) {
    splitter->rows.length = checkpoint->rows_length;
    *splitter = (RowSplitter){splitter->host,
                              splitter->status,
                              splitter->rows,
                              .end = checkpoint->end,
                              .line = checkpoint->line + 1,
                              .is_between_rows = true};
    checkpoint->offset += strcspn(text + checkpoint->offset, "\n") + 1;
}

static iolens_status split_rows(iolens_host *host, char *text, size_t length, char separator,
                                unsigned char strict_flags, InvalidRows *invalid,
                                CsvRowList *rows) {
    RowSplitter splitter = {.host = host, .end = text, .line = 1, .is_between_rows = true};
    char *source = text;
    if (invalid && memchr(text, '"', length)) { /* Error recovery needs the unmodified text. */
        ALLOCATE(host, source, length + 1);
        memcpy(source, text, length);
    }
    Checkpoint checkpoint = {};
    int error;
    while ((error = run_parser(&splitter, source, length, separator, strict_flags, &checkpoint)) ==
               CSV_EPARSE &&
           invalid && checkpoint.rows_length > 0) {
        record_invalid_row(invalid, checkpoint.line, "has an unclosed or stray quote");
        skip_line(&splitter, source, &checkpoint);
    }
    *rows = (CsvRowList){(CsvRow *)splitter.rows.data, splitter.rows.length / sizeof(CsvRow)};
    if (error == CSV_EPARSE)
        return host->fail(
            host, IOLENS_REFUSED,
            "line %zu, cell %u: a quote is unclosed or stands within the cell; put the "
            "whole cell in quotes, and double each quote inside",
            splitter.line, splitter.row.count + 1);
    return error ? IOLENS_NO_MEMORY : splitter.status;
}

iolens_status split_csv_rows(iolens_host *host, char *text, size_t length, char separator,
                             InvalidRows *invalid, CsvRowList *rows) {
    return split_rows(host, text, length, separator, CSV_STRICT | CSV_STRICT_FINI, invalid, rows);
}

/* Returns the most frequent cell count in the first SAMPLE_ROW_COUNT rows. Ties go to the larger
 * count. */
static size_t find_modal_cell_count(CsvRowList rows, size_t *frequency) {
    size_t column_count = 0, count = min_size(rows.count, SAMPLE_ROW_COUNT);
    *frequency = 0;
    for (size_t i = 0; i < count; i++) {
        size_t equal_count = 0;
        for (size_t j = 0; j < count; j++)
            equal_count += rows.items[j].count == rows.items[i].count;
        if (equal_count > *frequency ||
            (equal_count == *frequency && rows.items[i].count > column_count)) {
            *frequency = equal_count;
            column_count = rows.items[i].count;
        }
    }
    return column_count;
}

iolens_status infer_csv_separator(iolens_host *host, const char *text, size_t length,
                                  char *separator) {
    size_t max_frequency = 0, max_column_count = 0;
    char *sample;
    length = min_size(length, SAMPLE_BYTES);
    ALLOCATE(host, sample, length + 1);
    *separator = ',';
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        CsvRowList rows;
        if (!memchr(text, *candidate, length))
            continue;
        TRY(split_rows(host, memcpy(sample, text, length), length, *candidate, 0, nullptr, &rows));
        size_t frequency, column_count = find_modal_cell_count(rows, &frequency);
        if (column_count > 1 && (frequency > max_frequency ||
                                 (frequency == max_frequency && column_count > max_column_count))) {
            max_frequency = frequency;
            max_column_count = column_count;
            *separator = *candidate;
        }
    }
    return IOLENS_OK;
}

size_t find_header_row(CsvRowList rows) {
    size_t frequency, column_count = 0, count = min_size(rows.count, SAMPLE_ROW_COUNT);
    for (size_t i = 0; i < count; i++)
        column_count = max_size(column_count, rows.items[i].nonempty_count);
    column_count = min_size(column_count, find_modal_cell_count(rows, &frequency));
    for (size_t i = 0; i < count; i++) {
        const CsvRow *row = &rows.items[i];
        bool is_comment = *row->cells == '#' && row->count < column_count;
        if (!is_comment && 2 * (size_t)(row->nonempty_count + (*row->cells == '\0')) > column_count)
            return i;
    }
    return 0;
}
