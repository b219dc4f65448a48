#include "exports.h"

#include "common/try.h"
#include "csv/csv_table.h"

/* Other columns are not loaded, so their content cannot cause errors. */
static const char *const USED_COLUMNS[] = {
    "TS_ID",          "TIMESTAMP", "OST_ID",   "OST_NAME", "READ_BYTES",
    "WRITE_BYTES",    "MDS_ID",    "MDS_NAME", "PCT_CPU",  "OPERATION_ID",
    "OPERATION_NAME", "SAMPLES",   "HOSTNAME"};

static iolens_status insert_rows(const CsvTable *csv, const int *parameters, sqlite3_stmt *insert) {
    for (size_t row = 0; row < csv->rows.count; row++) {
        const char *cell = csv->rows.items[row].cells;
        for (size_t i = 0; i < csv->column_count; i++, cell = get_next_cell(cell)) {
            if (parameters[i] && csv->columns[i].is_text)
                sqlite3_bind_text(insert, parameters[i], *cell ? cell : nullptr, -1, SQLITE_STATIC);
            else if (parameters[i])
                sqlite3_bind_double(insert, parameters[i],
                                    csv_table_parse_number(csv, cell)); /* NaN is NULL. */
        }
        if (sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert) != SQLITE_OK)
            return IOLENS_NO_MEMORY;
    }
    return IOLENS_OK;
}

static iolens_status store_csv_table(const CsvTable *csv, const int *parameters,
                                     unsigned column_mask, sqlite3 *database) {
    sqlite3_str *columns = sqlite3_str_new(database), *placeholders = sqlite3_str_new(database);
    for (size_t i = 0, count = 0; i < IOLENS_COUNT(USED_COLUMNS); i++) {
        if (column_mask >> i & 1) {
            sqlite3_str_appendf(columns, "%s%s NUMERIC", count ? "," : "", USED_COLUMNS[i]);
            sqlite3_str_appendf(placeholders, "%s?%d", count++ ? "," : "", (int)i + 1);
        }
    }
    char *create_sql = sqlite3_mprintf("CREATE TABLE IF NOT EXISTS export%u (%z)", column_mask,
                                       sqlite3_str_finish(columns));
    char *insert_sql = sqlite3_mprintf("INSERT INTO export%u VALUES (%z)", column_mask,
                                       sqlite3_str_finish(placeholders));
    sqlite3_stmt *insert = nullptr;
    bool is_prepared = create_sql && insert_sql &&
                       sqlite3_exec(database, create_sql, nullptr, nullptr, nullptr) == SQLITE_OK &&
                       sqlite3_prepare_v2(database, insert_sql, -1, &insert, nullptr) == SQLITE_OK;
    iolens_status status = is_prepared ? insert_rows(csv, parameters, insert) : IOLENS_NO_MEMORY;
    sqlite3_finalize(insert);
    sqlite3_free(create_sql);
    sqlite3_free(insert_sql);
    return status;
}

iolens_status load_csv_export(iolens_host *host, const iolens_input *input, sqlite3 *database) {
    CsvTable csv;
    int *parameters;
    unsigned column_mask = 0;
    TRY(csv_table_read(host, input, (CsvDialect){.is_lenient = true}, &csv));
    ALLOCATE(host, parameters, csv.column_count);
    for (size_t i = 0; i < csv.column_count; i++)
        csv.columns[i].is_text = true;
    for (size_t i = 0; i < IOLENS_COUNT(USED_COLUMNS); i++) {
        size_t column_index = csv_table_find_column(&csv, USED_COLUMNS[i]);
        if (column_index == csv.column_count)
            continue;
        parameters[column_index] = (int)i + 1;
        column_mask |= 1U << i;
        csv.columns[column_index].is_text =
            strstr(USED_COLUMNS[i], "NAME") || strstr(USED_COLUMNS[i], "TIME");
    }
    TRY(csv_table_infer_column_types(host, &csv, DECIMAL_MARK_COUNT, nullptr));
    return column_mask ? store_csv_table(&csv, parameters, column_mask, database) : IOLENS_OK;
}
