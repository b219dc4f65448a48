#include "output/csv.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "common/number.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"

enum { FLUSH_BYTES = 1 << 16, ROWS_PER_CHUNK = 128, CHUNKS_PER_BATCH = 64 };

static char *reserve_bytes(CsvWriter *writer, size_t length) {
    if (writer->length + length > writer->capacity) {
        writer->capacity = 2 * (writer->length + length);
        writer->bytes = arena_resize(&writer->arena, writer->bytes, writer->capacity, 1);
    }
    return writer->bytes + writer->length;
}

static void end_cell(CsvWriter *writer, char *end) {
    *end = ',';
    writer->length = (size_t)(end + 1 - writer->bytes);
}

/* Detects formula injection: cells such as program names are user-controlled. */
static bool is_spreadsheet_formula(const char *string) {
    double number;
    const char *first = string + strspn(string, " \t\r\n");
    return *first && strchr("=+-@", *first) && first[1] && !parse_number(first, &number);
}

void csv_write_string(CsvWriter *writer, const char *string) {
    string = string_escape_multiline(&writer->arena, string ? string : "");
    char *end = reserve_bytes(writer, 2 * strlen(string) + sizeof "\"'\",");
    bool needs_quotes = strpbrk(string, "\",;\t\r\n");
    if (needs_quotes)
        *end++ = '"';
    if (is_spreadsheet_formula(string))
        *end++ = '\'';
    for (; *string; *end++ = *string++)
        if (*string == '"')
            *end++ = '"';
    if (needs_quotes)
        *end++ = '"';
    end_cell(writer, end);
}

void csv_write_number(CsvWriter *writer, double value) {
    char *string = format_number(value, reserve_bytes(writer, NUMBER_STRING_SIZE));
    end_cell(writer, string + strlen(string));
}

static void write_cell(CsvWriter *writer, const Column *column, size_t row) {
    if (column->strings)
        csv_write_string(writer, column->strings[row]);
    else
        csv_write_number(writer, column_get_number(column, row));
}

static void flush_buffer(CsvWriter *writer) {
    if (writer->length)
        fwrite(writer->bytes, 1, writer->length, writer->file);
    writer->length = writer->row_start = 0;
}

void csv_end_row(CsvWriter *writer) {
    /* CSV parsers skip empty lines, so a row with one empty cell is quoted. */
    if (writer->length <= writer->row_start + 1) {
        writer->length = writer->row_start;
        end_cell(writer, mempcpy(reserve_bytes(writer, 3), "\"\"", 2));
    }
    writer->bytes[writer->length - 1] = '\n';
    writer->row_start = writer->length;
    if (writer->file && writer->length >= FLUSH_BYTES)
        flush_buffer(writer);
}

typedef struct {
    void (*write_row)(CsvWriter *, const void *, size_t);
    const void *context;
    size_t first_row, end_row;
    CsvWriter chunks[CHUNKS_PER_BATCH];
} CsvFormatBatch;

static void format_chunk(void *context, size_t index) {
    CsvFormatBatch *batch = context;
    CsvWriter writer = {};
    size_t first = batch->first_row + index * ROWS_PER_CHUNK;
    for (size_t row = first; row < min_size(first + ROWS_PER_CHUNK, batch->end_row); row++)
        batch->write_row(&writer, batch->context, row);
    batch->chunks[index] = writer;
}

void csv_write_rows(CsvWriter *writer, size_t row_count,
                    void (*write_row)(CsvWriter *, const void *context, size_t row),
                    const void *context) {
    flush_buffer(writer);
    CsvFormatBatch batch = {.write_row = write_row, .context = context};
    for (; batch.first_row < row_count && !ferror(writer->file) && !is_interrupted();
         batch.first_row = batch.end_row) {
        batch.end_row =
            min_size(row_count, batch.first_row + (size_t)ROWS_PER_CHUNK * CHUNKS_PER_BATCH);
        size_t chunk_count = ceil_div(batch.end_row - batch.first_row, ROWS_PER_CHUNK);
        pool_run(chunk_count, format_chunk, &batch);
        for (size_t i = 0; i < chunk_count; i++) {
            batch.chunks[i].file = writer->file;
            csv_finish(&batch.chunks[i]);
        }
    }
}

static void write_table_row(CsvWriter *writer, const void *context, size_t row) {
    const Table *table = context;
    for (size_t i = 0; i < table->columns.count; i++)
        write_cell(writer, &table->columns.items[i], row);
    csv_end_row(writer);
}

static void write_table(CsvWriter *writer, const Table *table) {
    for (size_t i = 0; i < table->columns.count; i++)
        csv_write_string(writer, table->columns.items[i].name);
    csv_end_row(writer);
    csv_write_rows(writer, table->row_count, write_table_row, table);
}

void csv_write_table(FILE *file, const Table *table) {
    CsvWriter writer = {.file = file};
    write_table(&writer, table);
    csv_finish(&writer);
}

void csv_finish(CsvWriter *writer) {
    flush_buffer(writer);
    arena_free(&writer->arena);
    *writer = (CsvWriter){};
}
