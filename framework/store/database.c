#include "store/database.h"

#include "base/console.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "runtime/interrupt.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x696f6c6e /* "ioln" */, FORMAT_VERSION = 2 };
enum { RETRY_DELAY_MS = 20, MAX_SILENT_RETRIES = 150 };

/* Format 1, to which MIGRATION is applied. The tables of rows are added by tables.c. */
static const char SCHEMA[] =
    "CREATE TABLE readings(id INTEGER PRIMARY KEY, plugin TEXT NOT NULL, version TEXT NOT NULL,\n"
    "  options TEXT NOT NULL, summarised INTEGER NOT NULL);\n"
    "CREATE TABLE files(id INTEGER PRIMARY KEY, location TEXT NOT NULL UNIQUE, path TEXT,\n"
    "  size INTEGER, modified INTEGER, changed INTEGER, inode INTEGER, head INTEGER,\n"
    "  reading INTEGER REFERENCES readings, inputs INTEGER, skipped INTEGER);\n"
    "CREATE INDEX files_by_identity ON files(modified, size, head, inode);\n"
    "CREATE TABLE inputs(id INTEGER PRIMARY KEY, file INTEGER NOT NULL REFERENCES files,\n"
    "  member TEXT NOT NULL, position INTEGER, path TEXT NOT NULL, skipped TEXT, left_out TEXT,\n"
    "  fingerprint INTEGER, reading INTEGER REFERENCES readings, checksum INTEGER, state BLOB);\n"
    "CREATE INDEX inputs_by_position ON inputs(file, position);\n"
    "CREATE INDEX inputs_by_member ON inputs(file, member, position);\n"
    "CREATE INDEX skipped_inputs ON inputs(file) WHERE skipped IS NOT NULL;\n";

#define IDENTITIES_TABLE                                                                           \
    "TABLE input_identities(input INTEGER PRIMARY KEY REFERENCES inputs, key INTEGER,\n"           \
    "  hashes BLOB, hash_count INTEGER, preference INTEGER, replaced INTEGER,\n"                   \
    "  name_key INTEGER, value_key INTEGER);\n"

/* The view orders copies as exclude_copies does. */
static const char MIGRATION[] =
    "PRAGMA user_version = 2; ALTER TABLE readings ADD COLUMN columns TEXT;\n"
    "CREATE " IDENTITIES_TABLE "CREATE INDEX input_identities_by_key ON input_identities(key);\n"
    "CREATE TRIGGER drop_input_identity AFTER DELETE ON inputs\n"
    "  BEGIN DELETE FROM input_identities WHERE input = old.id; END;\n"
    "DROP VIEW IF EXISTS used_inputs;\n"
    "CREATE VIEW used_inputs AS SELECT id, path FROM (\n"
    "  SELECT id, path, typeof(state) = 'blob' AS has_state, min(printf('%010d%d%d%s',\n"
    "    min(coalesce(preference, 0), 0) + (1 << 32), 9 - coalesce(hash_count, 0),\n"
    "    preference > 0, path))\n"
    "  FROM inputs LEFT JOIN input_identities ON input = id\n"
    "  WHERE left_out IS NULL AND (typeof(state) = 'blob' OR replaced)\n"
    "  GROUP BY coalesce(nullif(fingerprint, 0), 2 * id)) WHERE has_state;\n";

bool has_store_extension(const char *path) {
    const char *extension = path_get_extension(path);
    return string_equals_ignore_case(extension, "sqlite") ||
           string_equals_ignore_case(extension, "sqlite3") ||
           string_equals_ignore_case(extension, "db");
}

bool is_store_file(const char *path) {
    enum { APPLICATION_ID_OFFSET = 68 };
    char header[APPLICATION_ID_OFFSET + 4];
    FILE *file = fopen(path, "rb");
    bool has_header = file && fread(header, sizeof header, 1, file) == 1;
    if (file)
        fclose(file);
    /* A store with a zeroed first block must be reported as damaged, not skipped as an unknown
     * input. */
    if (has_header && has_store_extension(path) &&
        memcmp(header, (char[sizeof header]){}, sizeof header) == 0)
        return true;
    return has_header && memcmp(header, "SQLite format 3", 16) == 0 &&
           memcmp(header + APPLICATION_ID_OFFSET, "ioln", 4) == 0;
}

static const char *get_error_hint(const Store *store, int code) {
    switch (code == SQLITE_IOERR_LOCK || code == SQLITE_IOERR_RDLOCK ? SQLITE_NOLFS : code & 0xff) {
    case SQLITE_NOLFS:
        return "a store needs file locks (Lustre: the mount option flock; NFS: not nolock)";
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "check the disk space and quota, and run again; committed data is preserved";
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
        return store->is_writer
                   ? "the file is damaged or not a job store; restore it, or choose another -o"
                   : "the file is damaged; restore it, or ingest the logs into a new store";
    default:
        return store->is_writer || code == SQLITE_READONLY_ROLLBACK
                   ? "the file and its directory must be writable"
                   : "the file must be readable";
    }
}

static bool check_result(Store *store, int result) {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    if (result == SQLITE_NOMEM)
        exit_out_of_memory();
    int error = sqlite3_system_errno(store->database);
    bool has_cause = error && (result == SQLITE_IOERR || result == SQLITE_CANTOPEN);
    if (!store->failed && !is_interrupted())
        log_message("cannot %s the store %s: %s; %s", store->is_writer ? "update" : "read",
                    store->path, has_cause ? strerror(error) : sqlite3_errmsg(store->database),
                    get_error_hint(store, sqlite3_extended_errcode(store->database)));
    store->failed = true;
    return false;
}

static int wait_for_lock(void *context, int retry_count) {
    Store *store = context;
    if (retry_count == MAX_SILENT_RETRIES && !store->has_logged_wait) {
        log_message("note: waiting for another process to release its lock on %s", store->path);
        store->has_logged_wait = true;
    }
    usleep(RETRY_DELAY_MS * 1000);
    return !is_interrupted();
}

void store_execute(Store *store, const char *sql) {
    if (!store->failed)
        check_result(store, sqlite3_exec(store->database, sql, nullptr, nullptr, nullptr));
}

const char *quote_sql_identifier(Arena *arena, const char *name) {
    char *quoted = sqlite3_mprintf("\"%w\"", name);
    if (!quoted)
        exit_out_of_memory();
    name = arena_copy_string(arena, quoted, strlen(quoted));
    sqlite3_free(quoted);
    return name;
}

static sqlite3_stmt *get_prepared_statement(Store *store, const char *sql) {
    size_t index = name_index_find(&store->queries, sql);
    if (index == store->statements.count) {
        sqlite3_stmt *statement;
        if (!check_result(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, nullptr)))
            return nullptr;
        name_index_add(&store->arena, &store->queries,
                       arena_copy_string(&store->arena, sql, strlen(sql)));
        PUSH(&store->arena, store->statements, statement);
    }
    sqlite3_reset(store->statements.items[index]);
    return store->statements.items[index];
}

sqlite3_stmt *store_query(Store *store, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = store->failed ? nullptr : get_prepared_statement(store, sql);
    va_list values;
    va_start(values, types);
    for (int index = 1; statement && *types; index++, types++) {
        iolens_state bytes = *types == 'b' ? va_arg(values, iolens_state) : (iolens_state){};
        check_result(
            store,
            *types == 'i'   ? sqlite3_bind_int64(statement, index, va_arg(values, int64_t))
            : *types == 'r' ? sqlite3_bind_double(statement, index, va_arg(values, double))
            : *types == 't'
                ? sqlite3_bind_text(statement, index, va_arg(values, const char *), -1, nullptr)
                : sqlite3_bind_blob64(statement, index, bytes.bytes, bytes.length, nullptr));
    }
    va_end(values);
    return statement;
}

bool store_step(Store *store, sqlite3_stmt *statement) {
    int result = store->failed ? SQLITE_DONE : sqlite3_step(statement);
    return check_result(store, result) && result == SQLITE_ROW;
}

int64_t store_fetch_int64(Store *store, sqlite3_stmt *statement) {
    int64_t number = store_step(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

const char *copy_column_string(Arena *arena, sqlite3_stmt *statement, int column) {
    const char *string = (const char *)sqlite3_column_text(statement, column);
    return string ? arena_copy_string(arena, string, strlen(string)) : nullptr;
}

/* A writer locks immediately: two transactions that upgrade from reading would deadlock. */
void store_begin(Store *store, bool is_writer) {
    store_execute(store, is_writer ? "BEGIN IMMEDIATE" : "BEGIN");
}

static void reset_statements(Store *store) {
    for (size_t i = 0; i < store->statements.count; i++)
        sqlite3_reset(store->statements.items[i]);
}

/* Resets all statements first, because one with unread rows would keep its lock. */
static void end_transaction(Store *store, const char *sql) {
    reset_statements(store);
    store_execute(store, sql);
}

bool store_commit(Store *store) {
    end_transaction(store, "COMMIT");
    return !store->failed;
}

void store_roll_back(Store *store) {
    end_transaction(store, "ROLLBACK");
}

bool store_migrate(Store *store) {
    if (STORE_RUN(store, "PRAGMA user_version", "") != 1)
        return false;
    /* A schema change requires all statements to be reset. */
    reset_statements(store);
    store_execute(store, store->is_writer ? MIGRATION : "CREATE TEMP " IDENTITIES_TABLE);
    return true;
}

/* SQLite does not validate the pages that a query visits, so a zeroed page can hide rows without an
 * error. */
void store_check_structure(Store *store) {
    static const char *const READER_CHECKS[] = {
        "PRAGMA main.quick_check(readings)", "PRAGMA main.quick_check(files)",
        "PRAGMA main.quick_check(inputs)", "PRAGMA quick_check(input_identities)", nullptr};
    static const char *const WRITER_CHECKS[] = {"PRAGMA quick_check", nullptr};
    for (const char *const *sql = store->is_writer ? WRITER_CHECKS : READER_CHECKS; *sql; sql++) {
        sqlite3_stmt *row = store_query(store, *sql, "");
        const char *check_message =
            store_step(store, row) ? copy_column_string(&store->arena, row, 0) : nullptr;
        sqlite3_reset(row);
        if (!check_message || string_equals(check_message, "ok"))
            continue;
        const char *title_end = *check_message == '*' ? strchr(check_message, '\n') : nullptr;
        check_message = title_end ? title_end + 1 : check_message;
        log_message("the store %s is damaged (%.*s), and was not modified; restore it, or ingest "
                    "the logs into a new store",
                    store->path, (int)strcspn(check_message, "\n"), check_message);
        store->failed = true;
    }
}

static void check_format(Store *store) {
    int64_t application_id = STORE_RUN(store, "PRAGMA application_id", "");
    int64_t version = STORE_RUN(store, "PRAGMA user_version", "");
    bool is_empty = !application_id && !version && !STORE_RUN(store, "PRAGMA schema_version", "");
    if (store->failed ||
        (application_id == APPLICATION_ID && version >= 1 && version <= FORMAT_VERSION))
        return;
    if (is_empty && store->is_writer) {
        store_execute(store, arena_format(&store->arena, "PRAGMA application_id = %d; %s%s",
                                          APPLICATION_ID, SCHEMA, MIGRATION));
        return;
    }
    if (application_id == APPLICATION_ID)
        log_message("the store %s has format version %jd, but the maximum supported version is %d; "
                    "upgrade iolens",
                    store->path, (intmax_t)version, FORMAT_VERSION);
    else
        log_message("%s is not a job store, and was not modified; choose another path",
                    store->path);
    store->failed = true;
}

bool store_open(Store *store, const char *path, bool is_writer) {
    *store = (Store){path, .is_writer = is_writer};
    /* The "./" prefix prevents a name such as "file:x" from being parsed as a URI. A reader also
     * requests write access, only to roll back the journal of a killed writer. */
    const char *name = arena_format(&store->arena, "%s%s", *path == '/' ? "" : "./", path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (is_writer ? SQLITE_OPEN_CREATE : 0);
    if (!check_result(store, sqlite3_open_v2(name, &store->database, flags, nullptr)))
        return false;
    sqlite3_busy_handler(store->database, wait_for_lock, store);
    store_execute(store, "PRAGMA page_size = 16384; PRAGMA cache_size = -32768; "
                         "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
    store_begin(store, is_writer);
    check_format(store);
    /* WAL mode requires shared memory, which is not available across hosts. */
    if (store_commit(store) && is_writer)
        store_execute(store, "PRAGMA journal_mode = DELETE");
    return !store->failed;
}

void store_close(Store *store) {
    for (size_t i = 0; i < store->statements.count; i++)
        sqlite3_finalize(store->statements.items[i]);
    sqlite3_close(store->database);
    arena_free(&store->arena);
}
