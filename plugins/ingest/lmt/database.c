/* Identifies tables by their columns, which supports both LMT's schema and denormalized exports. */
#include "exports.h"
#include "servers.h"

#include "common/date.h"
#include "common/distinct.h"
#include "common/number.h"
#include "common/try.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

constexpr int NAME_SIZE = 256;
constexpr int MARGIN_SECONDS = 86400;
enum {
    RESULT_TIME,
    RESULT_SERVER,
    RESULT_OPERATION,
    RESULT_FIRST_VALUE,
    RESULT_SECOND_VALUE,
    RESULT_OPERATION_NAME
};

typedef struct {
    ServerMetrics *servers;
    sqlite3 *database;
    const char *source;
    size_t read_table_count;
    char timestamp_text[64]; /* The last timestamp, which most rows repeat. */
    Timestamp timestamp;
    size_t sample_count, invalid_count; /* In the current table. */
    char first_error[160];
} DatabaseReader;

static iolens_status refuse_input(const DatabaseReader *reader, const char *cause) {
    iolens_host *host = reader->servers->host;
    return host->fail(host, IOLENS_REFUSED, "%s: %s", reader->source, cause);
}

static bool has_column(const DatabaseReader *reader, const char *table, const char *column) {
    return sqlite3_table_column_metadata(reader->database, nullptr, table, column, nullptr, nullptr,
                                         nullptr, nullptr, nullptr) == SQLITE_OK;
}

static const char *get_column_text(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

/* Copies the name of table `table_index` to `name`. Returns false if there is no such table. */
static bool get_table_name(const DatabaseReader *reader, int table_index, char name[NAME_SIZE]) {
    sqlite3_stmt *query = nullptr;
    sqlite3_prepare_v2(reader->database,
                       "SELECT name FROM sqlite_master WHERE type = 'table' LIMIT 1 OFFSET ?", -1,
                       &query, nullptr);
    bool found = query && sqlite3_bind_int(query, 1, table_index) == SQLITE_OK &&
                 sqlite3_step(query) == SQLITE_ROW;
    snprintf(name, NAME_SIZE, "%s", found ? get_column_text(query, 0) : "");
    sqlite3_finalize(query);
    return found;
}

/* If `table` lacks `column`, appends to `joins` a join on `key` that provides it. Returns false if
 * no table does. */
static bool resolve_column(const DatabaseReader *reader, const char *table, const char *column,
                           const char *key, sqlite3_str *joins) {
    char other[NAME_SIZE];
    if (has_column(reader, table, column))
        return true;
    for (int i = 0; has_column(reader, table, key) && get_table_name(reader, i, other); i++) {
        if (has_column(reader, other, key) && has_column(reader, other, column)) {
            sqlite3_str_appendf(joins, " LEFT JOIN (SELECT DISTINCT %s, %s FROM \"%w\") USING (%s)",
                                key, column, other, key);
            return true;
        }
    }
    return false;
}

/* An OST name has the form FILESYSTEM-OSTxxxx, with the index in hexadecimal. */
static iolens_status parse_ost_name(DatabaseReader *reader, const char *name, TimeSeries *series) {
    ServerMetrics *servers = reader->servers;
    const char *ost_suffix = strstr(name, "OST");
    if (!ost_suffix)
        return IOLENS_OK;
    char file_system[sizeof servers->file_system];
    snprintf(file_system, sizeof file_system, "%.*s", (int)(ost_suffix - name), name);
    series->ost_index = strtol(ost_suffix + 3, nullptr, 16);
    if (*servers->file_system && strcmp(servers->file_system, file_system) != 0)
        return servers->host->fail(
            servers->host, IOLENS_REFUSED,
            "%s: it has OSTs of %sOST* and %sOST*; join each file system on its own, "
            "with a 'prefix'",
            reader->source, servers->file_system, file_system);
    memcpy(servers->file_system, file_system, sizeof file_system);
    return IOLENS_OK;
}

/* Counts a sample that is skipped. */
static iolens_status record_invalid_sample(DatabaseReader *reader, const char *column,
                                           const char *value, const char *cause) {
    if (reader->invalid_count++ == 0)
        snprintf(reader->first_error, sizeof reader->first_error, "the %s '%.40s' is %s", column,
                 value, cause);
    return IOLENS_OK;
}

/* Sets reader->timestamp. Returns false if `text` is not a timestamp. */
static bool parse_timestamp_cached(DatabaseReader *reader, const char *text) {
    if (!*text || strcmp(text, reader->timestamp_text) != 0) {
        snprintf(reader->timestamp_text, sizeof reader->timestamp_text, "%s", text);
        reader->timestamp = parse_unambiguous_date(text);
    }
    return !isnan(reader->timestamp.seconds) &&
           !is_spreadsheet_serial_date(reader->timestamp.seconds);
}

/* With Data-on-MDT, LMT lists a metadata target's reads and writes among its operations. Without
 * names, they have the ids that LMT's schema gives them. */
static bool is_data_operation(sqlite3_stmt *row) {
    enum { READ_BYTES_ID = 82, WRITE_BYTES_ID = 83 };
    const char *name = get_column_text(row, RESULT_OPERATION_NAME);
    int id = sqlite3_column_int(row, RESULT_OPERATION);
    return *name ? strcasecmp(name, "read_bytes") == 0 || strcasecmp(name, "write_bytes") == 0
                 : id == READ_BYTES_ID || id == WRITE_BYTES_ID;
}

static iolens_status add_sample(DatabaseReader *reader, Quantity quantity, sqlite3_stmt *row) {
    ServerMetrics *servers = reader->servers;
    Sample sample = {};
    reader->sample_count++;
    if (quantity == MDS_OPERATIONS && is_data_operation(row))
        return IOLENS_OK;
    for (int i = 0; i < 2; i++) {
        int type = sqlite3_column_type(row, RESULT_FIRST_VALUE + i);
        sample.values[i] = sqlite3_column_double(row, RESULT_FIRST_VALUE + i);
        if (type == SQLITE_NULL || !(sample.values[i] >= 0))
            return IOLENS_OK;
        const char *text =
            type == SQLITE_TEXT ? get_column_text(row, RESULT_FIRST_VALUE + i) : nullptr;
        if (text && !parse_number(text, &sample.values[i]))
            return *text ? record_invalid_sample(reader, "counter", text, "not a number")
                         : IOLENS_OK;
    }
    const char *time = get_column_text(row, RESULT_TIME);
    if (!parse_timestamp_cached(reader, time))
        return record_invalid_sample(reader, "TIMESTAMP", time,
                                     *time ? "no plain date; write it as YYYY-MM-DD hh:mm:ss"
                                           : "missing for a sample; export all of TIMESTAMP_INFO");
    if (!reader->timestamp.has_zone && !servers->host->text(servers->host, "timezone"))
        return refuse_input(reader,
                            "its timestamps have no time zone; set the option 'timezone', as in "
                            "America/Los_Angeles or UTC");
    const char *server = get_column_text(row, RESULT_SERVER),
               *operation = get_column_text(row, RESULT_OPERATION);
    TimeSeries *series = servers_find_or_add_series(
        servers, quantity,
        hash_bytes(server, strlen(server)) + 3 * hash_bytes(operation, strlen(operation)));
    if (!series)
        return IOLENS_NO_MEMORY;
    if (quantity == OST_BYTES && series->ost_index < 0)
        TRY(parse_ost_name(reader, server, series));
    size_t count;
    const Sample *previous_samples = get_samples(series, &count);
    sample.time = reader->timestamp.has_zone
                      ? reader->timestamp.seconds
                      : time_zone_to_utc(&servers->zone, reader->timestamp.seconds,
                                         count ? previous_samples[count - 1].time : -INFINITY);
    if (sample.time < servers->min_time - MARGIN_SECONDS ||
        sample.time > servers->max_time + MARGIN_SECONDS)
        return IOLENS_OK;
    return bytes_append(servers->host, &series->samples, &sample, sizeof sample);
}

static const char *select_existing_column(const DatabaseReader *reader, const char *table,
                                          const char *column, const char *other) {
    return has_column(reader, table, column)  ? column
           : has_column(reader, table, other) ? other
                                              : "''";
}

/* Returns NULL if no table provides TIMESTAMP. Rows are in recording order, which disambiguates the
 * repeated hour at the end of daylight saving time. */
static char *build_sample_query(const DatabaseReader *reader, const char *table,
                                Quantity quantity) {
    static const char *const VALUES[] = {"READ_BYTES, WRITE_BYTES", "PCT_CPU, 0", "SAMPLES, 0"};
    sqlite3_str *joins = sqlite3_str_new(reader->database);
    bool has_timestamp = resolve_column(reader, table, "TIMESTAMP", "TS_ID", joins);
    const char *name = quantity == OST_BYTES ? "OST_NAME" : "MDS_NAME",
               *id = quantity == OST_BYTES ? "OST_ID" : "MDS_ID";
    const char *fallback = select_existing_column(reader, table, id, name);
    bool has_name = resolve_column(reader, table, name, id, joins);
    /* LMT repeats a host's CPU load for each MDT; a series keeps one sample per timestamp. */
    bool is_by_host =
        quantity == MDS_CPU && (resolve_column(reader, table, "HOSTNAME", id, joins) ||
                                resolve_column(reader, table, "HOSTNAME", name, joins));
    bool has_operation_names =
        quantity == MDS_OPERATIONS &&
        resolve_column(reader, table, "OPERATION_NAME", "OPERATION_ID", joins);
    char *query = sqlite3_mprintf(
        "SELECT TIMESTAMP, coalesce(%s, %s, %s), %s, %s, %s FROM \"%w\" AS t NOT INDEXED%z "
        "ORDER BY t.%s",
        is_by_host ? "nullif(HOSTNAME, '')" : "NULL", has_name ? name : "NULL", fallback,
        select_existing_column(reader, table, "OPERATION_ID", "OPERATION_NAME"), VALUES[quantity],
        has_operation_names ? "OPERATION_NAME" : "NULL", table, sqlite3_str_finish(joins),
        has_column(reader, table, "TS_ID") ? "TS_ID" : "rowid");
    if (!has_timestamp)
        sqlite3_free(query);
    return has_timestamp ? query : nullptr;
}

static iolens_status read_table(DatabaseReader *reader, const char *table, Quantity quantity) {
    iolens_host *host = reader->servers->host;
    char *text = build_sample_query(reader, table, quantity);
    if (!text)
        return refuse_input(
            reader, "its samples have no TIMESTAMP; add that column, or the table TIMESTAMP_INFO");
    sqlite3_stmt *query = nullptr;
    iolens_status status = IOLENS_OK;
    reader->sample_count = reader->invalid_count = 0;
    int result = sqlite3_prepare_v2(reader->database, text, -1, &query, nullptr);
    while (query && status == IOLENS_OK && (result = sqlite3_step(query)) == SQLITE_ROW)
        status = host->cancelled(host) ? IOLENS_CANCELLED : add_sample(reader, quantity, query);
    if (status == IOLENS_OK && result != SQLITE_DONE)
        status = refuse_input(reader, sqlite3_errmsg(reader->database));
    if (status == IOLENS_OK && 2 * reader->invalid_count > reader->sample_count)
        status = refuse_input(reader, reader->first_error);
    if (status == IOLENS_OK && reader->invalid_count)
        host->note(host, "%s: skipped %zu of %zu samples; in the first, %s", reader->source,
                   reader->invalid_count, reader->sample_count, reader->first_error);
    sqlite3_finalize(query);
    sqlite3_free(text);
    reader->read_table_count++;
    return status;
}

static iolens_status read_database(DatabaseReader *reader) {
    char table[NAME_SIZE];
    if (sqlite3_exec(reader->database, "PRAGMA trusted_schema = OFF; SELECT 1 FROM sqlite_master",
                     nullptr, nullptr, nullptr) != SQLITE_OK)
        return refuse_input(reader, sqlite3_errmsg(reader->database));
    for (int i = 0; get_table_name(reader, i, table); i++) {
        bool has_ost = has_column(reader, table, "OST_ID") || has_column(reader, table, "OST_NAME");
        bool has_mds = has_column(reader, table, "MDS_ID") || has_column(reader, table, "MDS_NAME");
        bool has_operation = has_column(reader, table, "OPERATION_ID") ||
                             has_column(reader, table, "OPERATION_NAME");
        if (has_ost && has_column(reader, table, "READ_BYTES") &&
            has_column(reader, table, "WRITE_BYTES"))
            TRY(read_table(reader, table, OST_BYTES));
        if (has_mds && !has_operation && has_column(reader, table, "PCT_CPU"))
            TRY(read_table(reader, table, MDS_CPU));
        if (has_mds && has_operation && has_column(reader, table, "SAMPLES"))
            TRY(read_table(reader, table, MDS_OPERATIONS));
    }
    return reader->read_table_count
               ? IOLENS_OK
               : refuse_input(reader, "no LMT samples: no table has the columns of "
                                      "OST_DATA, MDS_DATA or MDS_OPS_DATA");
}

static iolens_status read_database_file(ServerMetrics *servers, const iolens_input *input) {
    DatabaseReader reader = {servers, .source = input->name};
    if (!input->path)
        return refuse_input(&reader, "a database must be a file, not a pipe");
    iolens_status status =
        sqlite3_open_v2(input->path, &reader.database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                        nullptr) == SQLITE_OK
            ? read_database(&reader)
            : refuse_input(&reader, sqlite3_errmsg(reader.database));
    sqlite3_close(reader.database);
    return status;
}

typedef struct {
    const iolens_input *input;
    sqlite3 *database;
} ExportTask;

/* As a task, so that the file's text is freed once it is loaded. */
static iolens_status load_export_task(iolens_host *host, void *context, size_t) {
    const ExportTask *export = context;
    iolens_status status = load_csv_export(host, export->input, export->database);
    if (status == IOLENS_REFUSED)
        host->note(host, "cannot read %s as a database or as CSV", export->input->name);
    return status;
}

static iolens_status read_inputs(DatabaseReader *exports, const iolens_input *const *inputs,
                                 size_t count) {
    iolens_host *host = exports->servers->host;
    for (size_t i = 0; i < count; i++) {
        char magic[sizeof SQLITE_MAGIC] = "";
        if (inputs[i]->length >= sizeof magic)
            TRY(inputs[i]->read(inputs[i], host, 0, magic, sizeof magic));
        bool is_database = memcmp(magic, SQLITE_MAGIC, sizeof magic) == 0;
        TRY(is_database ? read_database_file(exports->servers, inputs[i])
                        : host->parallel_for(host, 1, load_export_task,
                                             &(ExportTask){inputs[i], exports->database}));
        if (!is_database)
            exports->source = exports->source ? "the CSV files" : inputs[i]->name;
        host->advance(host, 1 / (double)count);
    }
    return exports->source ? read_database(exports) : IOLENS_OK;
}

iolens_status servers_read(ServerMetrics *servers, const iolens_input *const *inputs,
                           size_t count) {
    DatabaseReader exports = {.servers = servers};
    iolens_status status = IOLENS_NO_MEMORY;
    if (sqlite3_open(":memory:", &exports.database) == SQLITE_OK &&
        sqlite3_exec(exports.database, "BEGIN", nullptr, nullptr, nullptr) == SQLITE_OK)
        status = read_inputs(&exports, inputs, count);
    sqlite3_close(exports.database);
    return status;
}
