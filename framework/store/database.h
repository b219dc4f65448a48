/* A job store's SQLite file: its schema, its transactions and its queries. See docs/store.md. */
#ifndef IOLENS_STORE_DATABASE_H
#define IOLENS_STORE_DATABASE_H

#include "base/name_index.h"

#include <sqlite3.h>

/* The first failure logs its cause and sets `failed`; all later calls are no-ops. */
typedef struct {
    const char *path;
    sqlite3 *database;
    bool is_writer, failed, has_logged_wait;
    Arena arena;
    NameIndex queries;
    LIST(sqlite3_stmt *) statements; /* Prepared statements, parallel to `queries`. */
} Store;

bool has_store_extension(const char *path);
/* Returns whether the file is a job store of any format version. Must not be called while this
 * process has the store open, because closing a descriptor releases its POSIX locks. */
bool is_store_file(const char *path);

/* With `is_writer`, a missing or empty file is initialized as a store. Call store_close regardless
 * of the return value. */
bool store_open(Store *store, const char *path, bool is_writer);
/* Rolls back any open transaction. */
void store_close(Store *store);

/* Both require a transaction. store_migrate returns true if the store had format 1: a writer
 * converts it, and a reader gets empty temporary tables for the missing ones. store_check_structure
 * sets `failed` if the store is damaged: a reader checks the tables that it needs, and a writer the
 * whole file. */
bool store_migrate(Store *store);
void store_check_structure(Store *store);

/* Blocks until other processes release their locks or a signal arrives. */
void store_begin(Store *store, bool is_writer);
/* Returns true if the commit and all earlier calls succeeded. */
bool store_commit(Store *store);
void store_roll_back(Store *store);

/* Returns a cached prepared statement with one parameter bound for each letter of `types`: 'i'
 * int64_t, 'r' double, 't' string or NULL, 'b' iolens_state. The arguments must stay valid until
 * the statement has been stepped. */
sqlite3_stmt *store_query(Store *store, const char *sql, const char *types, ...);
/* Returns false if there are no more rows. */
bool store_step(Store *store, sqlite3_stmt *statement);
/* Returns the first column of the first row, or 0, and resets `statement`. */
int64_t store_fetch_int64(Store *store, sqlite3_stmt *statement);
/* Executes statements without parameters or caching. Quote names with quote_sql_identifier. */
void store_execute(Store *store, const char *sql);
const char *quote_sql_identifier(Arena *arena, const char *name);

#define STORE_RUN(store, ...) store_fetch_int64((store), store_query((store), __VA_ARGS__))

/* Returns a copy of the string in `column`, or NULL. */
const char *copy_column_string(Arena *arena, sqlite3_stmt *statement, int column);

#endif
