/* Reads a table of jobs from delimited text. Columns named as in the Darshan plugins get the same
 * roles and units, so a saved table gives the same result as its source logs. */
#include "common/column_name.h"
#include "common/distinct.h"
#include "common/minmax.h"
#include "common/try.h"
#include "csv/csv_table.h"
#include "darshan/behavior.h"
#include "darshan/columns.h"
#include "derive.h"

#include <stdio.h>

enum { CELLS_PER_TASK = 8192, TASKS_PER_BLOCK = 16 };

static const iolens_option OPTIONS[] = {
    {"identity", IOLENS_OPTION_TEXT_LIST, "",
     .help = "Columns that describe jobs, and are no features"},
    {"start_time", IOLENS_OPTION_TEXT, "", .help = "The column of start times, if not startTime"},
    {"missing", IOLENS_OPTION_TEXT_LIST, "", .help = "Further words or numbers that mean no value"},
    {"behaviour", IOLENS_OPTION_FLAG, "false",
     .help = "Add request size and shares, where Darshan's counters allow",
     .applied_by_derive = true},
    {BEHAVIOR_VERSION_OPTION, .applied_by_derive = true},
    {"launches", IOLENS_OPTION_FLAG, "false",
     .help = "In a table saved from Darshan logs, merge the per-process logs of one launch",
     .applied_by_derive = true},
    {"separator", IOLENS_OPTION_TEXT, "auto", "What stands between cells",
     .choices = "auto|comma|semicolon|tab|pipe"},
    {"decimal", IOLENS_OPTION_TEXT, "auto", "The decimal mark", .choices = "auto|point|comma"},
    {ENCODING_OPTION},
    {IOLENS_SKIP_INVALID_ROWS, IOLENS_OPTION_FLAG, "",
     .help = "Skip rows that cannot be parsed, with a note; by default only under `join`"},
};

/* Pairs of column name and meaning, for tables of darshan-parser counters. */
static const char *const PARSER_COLUMN_MEANINGS[][2] = {
    {"nprocs", IOLENS_MEANS_PROCESSES},
    {"throughput", IOLENS_MEANS_RATE},
    {"LUSTRE_STRIPE_WIDTH", IOLENS_MEANS_STRIPE_COUNT}};

static char get_separator_option(iolens_host *host) {
    static const char *const NAMES[] = {"comma", "semicolon", "tab", "pipe"};
    for (size_t i = 0; i < IOLENS_COUNT(NAMES); i++)
        if (strcmp(host->text(host, "separator"), NAMES[i]) == 0)
            return ",;\t|"[i];
    return 0;
}

static DecimalMark get_decimal_option(iolens_host *host) {
    const char *name = host->text(host, "decimal");
    if (strcmp(name, "auto") == 0)
        return DECIMAL_MARK_COUNT;
    return strcmp(name, "point") == 0 ? DECIMAL_POINT : DECIMAL_COMMA;
}

static iolens_status find_option_column(iolens_host *host, const CsvTable *csv, const char *option,
                                        const char *name, size_t *index) {
    *index = csv_table_find_column(csv, name);
    return *index < csv->column_count
               ? IOLENS_OK
               : host->fail(host, IOLENS_REFUSED,
                            "the option '%s' names '%s', which is no column here", option, name);
}

static void apply_known_columns(CsvTable *csv, const iolens_column *known, size_t count,
                                iolens_column *columns) {
    for (size_t i = 0; i < count; i++) {
        size_t index = csv_table_find_column(csv, known[i].name);
        if (index < csv->column_count) {
            columns[index] = known[i];
            csv->columns[index].is_text = known[i].type == IOLENS_CELL_TEXT;
        }
    }
}

static iolens_status describe_columns(iolens_host *host, CsvTable *csv, iolens_column *columns) {
    const char *start_time = host->text(host, "start_time");
    bool has_phase_columns = false;
    size_t index;
    for (size_t i = 0; i < csv->column_count; i++) {
        const char *name = csv->columns[i].name;
        has_phase_columns |= darshan_is_phase_name(name);
        columns[i] = darshan_is_phase_name(name) ? darshan_make_phase_column(name)
                                                 : (iolens_column){.name = name};
        /* pandas and R write an unnamed row index, which pandas reads back as "Unnamed: 0". */
        csv->columns[i].is_text = !*name || strcmp(name, "Unnamed: 0") == 0;
        csv->columns[i].may_be_text = is_id_name(name);
    }
    apply_known_columns(csv, DARSHAN_COLUMNS, DARSHAN_COLUMN_COUNT, columns);
    apply_known_columns(csv, DARSHAN_PHASE_COLUMNS, has_phase_columns ? PHASE_COLUMN_COUNT : 0,
                        columns);
    apply_known_columns(csv, BEHAVIOR_COLUMNS,
                        csv_table_find_column(csv, DARSHAN_COLUMNS[COLUMN_LOG].name) <
                                csv->column_count
                            ? BEHAVIOR_COLUMN_COUNT
                            : 0,
                        columns);
    apply_known_columns(csv, AUXILIARY_BEHAVIOR_COLUMNS, BEHAVIOR_COLUMN_COUNT, columns);
    const iolens_column optional[] = {DARSHAN_LOGS_COLUMN, DARSHAN_FILE_SYSTEM_COLUMN,
                                      DARSHAN_SUMMARY_COLUMN, DARSHAN_AUXILIARY_FILE_SYSTEM_COLUMN};
    apply_known_columns(csv, optional, IOLENS_COUNT(optional), columns);
    apply_known_columns(csv, &DARSHAN_CORE_HOURS_COLUMN,
                        csv_table_find_column(csv, DARSHAN_LOGS_COLUMN.name) < csv->column_count,
                        columns);
    for (size_t i = 0; i < IOLENS_COUNT(PARSER_COLUMN_MEANINGS); i++)
        if ((index = csv_table_find_column(csv, PARSER_COLUMN_MEANINGS[i][0])) < csv->column_count)
            columns[index].meaning = PARSER_COLUMN_MEANINGS[i][1];
    index = csv_table_find_column(csv, DARSHAN_COLUMNS[COLUMN_START].name);
    if (start_time && index < csv->column_count)
        columns[index].meaning = nullptr;
    if (start_time) {
        TRY(find_option_column(host, csv, "start_time", start_time, &index));
        columns[index].role = IOLENS_ROLE_IDENTITY;
        columns[index].meaning = IOLENS_MEANS_START_TIME;
    }
    for (const char *const *name = host->text_list(host, "identity"); *name; name++) {
        TRY(find_option_column(host, csv, "identity", *name, &index));
        csv->columns[index].is_text = true;
    }
    return IOLENS_OK;
}

/* Returns the column's index in `table`, or SIZE_MAX if it has neither a name nor values. */
static size_t declare_column(iolens_table *table, const CsvTable *csv, size_t index,
                             iolens_column column) {
    char name[32];
    if (!*column.name && csv->columns[index].value_count == 0)
        return SIZE_MAX;
    snprintf(name, sizeof name, "column %zu", index + 1);
    column.name = *column.name ? column.name : name;
    column.type = csv->columns[index].is_text ? IOLENS_CELL_TEXT : column.type;
    return table->column(table, &column);
}

/* A range of rows whose numbers are parsed in parallel and then added to the table serially. */
typedef struct {
    const CsvTable *csv;
    size_t first, end, rows_per_task;
    double *numbers;
} RowBlock;

static iolens_status parse_numbers_task(iolens_host *, void *context, size_t task) {
    const RowBlock *block = context;
    size_t first = task * block->rows_per_task,
           end = min_size(first + block->rows_per_task, block->end - block->first);
    for (size_t index = first; index < end; index++)
        csv_table_parse_row(block->csv, &block->csv->rows.items[block->first + index],
                            block->numbers + index * block->csv->column_count);
    return IOLENS_OK;
}

static void set_text_cells(const CsvTable *csv, const char *cell, const size_t *column_indexes,
                           size_t end, iolens_table *table) {
    for (size_t i = 0; i < end; i++, cell = get_next_cell(cell))
        if (csv->columns[i].is_text && !is_missing_token(cell, csv->missing_tokens))
            table->set_text(table, column_indexes[i], cell);
}

static iolens_status add_rows(iolens_host *host, const CsvTable *csv, const size_t *column_indexes,
                              iolens_table *table) {
    size_t text_column_end = 0;
    for (size_t i = 0; i < csv->column_count; i++)
        text_column_end = csv->columns[i].is_text ? i + 1 : text_column_end;
    RowBlock block = {csv, .rows_per_task = 1 + CELLS_PER_TASK / (1 + csv->column_count)};
    size_t rows_per_block = min_size(csv->rows.count, TASKS_PER_BLOCK * block.rows_per_task);
    ALLOCATE(host, block.numbers, rows_per_block * csv->column_count);
    table->expect_rows(table, csv->rows.count);
    for (; block.first < csv->rows.count; block.first = block.end) {
        block.end = min_size(block.first + rows_per_block, csv->rows.count);
        TRY(host->parallel_for(host, ceil_div(block.end - block.first, block.rows_per_task),
                               parse_numbers_task, &block));
        const double *numbers = block.numbers;
        for (size_t row = block.first; row < block.end; row++, numbers += csv->column_count) {
            table->add_row(table);
            for (size_t i = 0; i < csv->column_count; i++)
                if (!csv->columns[i].is_text)
                    table->set_number(table, column_indexes[i], numbers[i]);
            set_text_cells(csv, csv->rows.items[row].cells, column_indexes, text_column_end, table);
        }
    }
    return IOLENS_OK;
}

/* Hashes the parsed cells, so the fingerprint is independent of compression, separator and line
 * endings. */
static void set_table_fingerprint(const CsvTable *csv, iolens_table *table) {
    const CsvRow *last_row = &csv->rows.items[csv->rows.count - 1];
    const char *start = csv->rows.items[0].cells, *end = last_row->cells;
    for (size_t i = 0; i < last_row->count; i++)
        end = get_next_cell(end);
    uint64_t hashes[] = {hash_bytes(start, (size_t)(end - start)) | 1, 0};
    for (size_t i = 0; i < csv->column_count; i++)
        hashes[1] = 31 * hashes[1] + hash_bytes(csv->columns[i].name, strlen(csv->columns[i].name));
    table->identify(table, hashes, IOLENS_COUNT(hashes));
}

static iolens_status read_table(iolens_host *host, const iolens_input *input, iolens_table *table) {
    CsvTable csv;
    iolens_column *columns;
    size_t *column_indexes;
    CsvDialect dialect = {get_separator_option(host), host->text(host, "encoding"),
                          host->flag(host, IOLENS_SKIP_INVALID_ROWS)};
    TRY(csv_table_read(host, input, dialect, &csv));
    ALLOCATE(host, columns, csv.column_count);
    ALLOCATE(host, column_indexes, csv.column_count);
    TRY(describe_columns(host, &csv, columns));
    TRY(csv_table_infer_column_types(host, &csv, get_decimal_option(host),
                                     host->text_list(host, "missing")));
    for (size_t i = 0; i < csv.column_count; i++)
        column_indexes[i] = declare_column(table, &csv, i, columns[i]);
    set_table_fingerprint(&csv, table);
    return add_rows(host, &csv, column_indexes, table);
}

static iolens_status derive_columns(iolens_host *host, iolens_rows *rows) {
    bool merges_launches = host->flag(host, "launches");
    if (merges_launches)
        derive_launch_columns(rows);
    if (host->flag(host, "behaviour"))
        derive_behavior(rows, host->integer(host, "behaviour_version"));
    return merges_launches ? merge_launch_rows(host, rows) : IOLENS_OK;
}

/* Scores 10 for text with a separator, 1 for other text and 0 for binary data. */
static int recognize_csv(const unsigned char *start, size_t length) {
    char head[MAX_HEAD_SIZE];
    length = copy_head_as_ascii(start, length, head);
    bool has_separator = false;
    for (size_t i = 0; i < length; i++) {
        if (!head[i])
            return 0;
        has_separator |= strchr(",;\t|", head[i]) != nullptr;
    }
    return has_separator ? 10 : 1;
}

static const iolens_ingest_vtable VTABLE = {sizeof VTABLE, read_table, .recognise = recognize_csv,
                                            .derive = derive_columns};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "csv",
    .version = "2.0",
    .summary = "A table with one job a row; plain, gzip or bzip2",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES | IOLENS_READS_ANY_COLUMNS,
    .vtable = &VTABLE,
    .check = check_encoding_option,
};
