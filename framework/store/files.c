#include "store/files.h"

#include "base/string_utils.h"
#include "common/limit.h"
#include "ingest/archive_reader.h"
#include "ingest/copies.h"
#include "store/identities.h"
#include "store/versions.h"

#include <errno.h>
#include <unistd.h>

int64_t convert_to_nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

bool file_is_current(Store *store, StoredFile *file) {
    sqlite3_stmt *row = store_query(store,
                                    "SELECT id, inputs, skipped, reading = ? AND size = ? AND "
                                    "modified = ? AND changed = ? FROM files WHERE location = ?",
                                    "iiiit", file->config_id, file->size, file->mtime_ns,
                                    file->ctime_ns, file->location);
    file->id = store_step(store, row) ? sqlite3_column_int64(row, 0) : 0;
    bool is_current = file->id && sqlite3_column_int(row, 3);
    file->input_count = is_current ? sqlite3_column_int64(row, 1) : 0;
    file->skipped_count = is_current ? sqlite3_column_int64(row, 2) : 0;
    sqlite3_reset(row);
    return is_current;
}

static bool is_missing(const char *location) {
    struct stat status;
    return *location == '/' && lstat(location, &status) != 0 &&
           (errno == ENOENT || errno == ENOTDIR);
}

enum { STORED_UNDER_ALIAS = -1 };

/* `rows` yields (id, location). Returns the id of the first file that no longer exists,
 * STORED_UNDER_ALIAS if a location is another path to `file`, or 0. */
static int64_t match_candidate_files(Store *store, const StoredFile *file, sqlite3_stmt *rows) {
    int64_t match_id = 0;
    while (!match_id && store_step(store, rows)) {
        const char *location = (const char *)sqlite3_column_text(rows, 1);
        struct stat status;
        if (location && is_missing(location))
            match_id = sqlite3_column_int64(rows, 0);
        else if (location && stat(location, &status) == 0 && status.st_dev == file->device &&
                 (int64_t)status.st_ino == file->inode)
            match_id = STORED_UNDER_ALIAS;
    }
    sqlite3_reset(rows);
    return match_id;
}

/* Finds the previous record of a renamed, moved, linked or compressed file, so that it is not
 * counted twice. */
static int64_t find_renamed_file(Store *store, const StoredFile *file) {
    static const char *const CANDIDATE_QUERIES[] = {
        "SELECT id, location FROM files WHERE (modified, size, head, inode) = (?, ?, ?, ?)",
        "SELECT id, location FROM files WHERE (modified, size, head) = (?, ?, ?) AND inode != ? "
        "LIMIT 4"};
    int64_t match_id = 0;
    for (size_t i = 0; !match_id && file->input->head_hash && i < IOLENS_COUNT(CANDIDATE_QUERIES);
         i++)
        match_id = match_candidate_files(store, file,
                                         store_query(store, CANDIDATE_QUERIES[i], "iiii",
                                                     file->mtime_ns, file->size,
                                                     (int64_t)file->input->head_hash, file->inode));
    size_t suffix_length = get_compression_suffix_length(file->location);
    if (!match_id && suffix_length) {
        /* Compression tools preserve the mtime, some only to the second. */
        iolens_state stem = {file->location, strlen(file->location) - suffix_length};
        match_id = match_candidate_files(
            store, file,
            store_query(store,
                        "SELECT id, location FROM files WHERE location = CAST(? AS "
                        "TEXT) AND modified / 1000000000 = ? / 1000000000",
                        "bi", stem, file->mtime_ns));
    }
    return match_id;
}

static FileChange classify_change(Store *store, const StoredFile *file, bool is_renamed) {
    enum { SIZE, HEAD, MODIFIED, CHANGED };
    sqlite3_stmt *row = store_query(store,
                                    "SELECT size, head, modified, CASE WHEN reading NOT NULL THEN "
                                    "changed END FROM files WHERE id = ?",
                                    "i", file->id);
    if (is_renamed || !store_step(store, row))
        return FILE_PROBABLY_UNCHANGED;
    int64_t size = sqlite3_column_int64(row, SIZE);
    bool has_same_head = (uint64_t)sqlite3_column_int64(row, HEAD) == file->input->head_hash;
    bool has_same_mtime = sqlite3_column_int64(row, MODIFIED) == file->mtime_ns;
    bool has_same_ctime = sqlite3_column_int64(row, CHANGED) == file->ctime_ns;
    sqlite3_reset(row);
    if (!has_same_head || file->size > size)
        return FILE_CHANGED;
    if (file->size < size)
        return FILE_SHORTENED;
    return !has_same_mtime  ? FILE_CHANGED
           : has_same_ctime ? FILE_UNCHANGED
                            : FILE_PROBABLY_UNCHANGED;
}

/* Clears the positions of the file's inputs; file_add_input sets those that are still present. */
bool file_begin(Store *store, StoredFile *file) {
    if (file_is_current(store, file))
        return false;
    bool is_new_location = !file->id;
    if (is_new_location)
        file->id = find_renamed_file(store, file);
    if (file->id == STORED_UNDER_ALIAS)
        return false;
    file->was_stored = file->id != 0;
    file->needs_reread = file->input->is_retryable;
    file->change = file->was_stored ? classify_change(store, file, is_new_location) : FILE_CHANGED;
    if (file->was_stored)
        STORE_RUN(store, "UPDATE inputs SET position = NULL WHERE file = ?", "i", file->id);
    else
        file->id = 1 + STORE_RUN(store, "SELECT max(id) FROM files", "");
    return true;
}

/* The entry of an archive member or file from the previous read. */
typedef struct {
    int64_t id; /* 0 if there is none. */
    bool has_state, is_skipped;
    int64_t checksum;
    ContentIdentity identity;
} PreviousEntry;

static PreviousEntry find_previous_entry(Store *store, const StoredFile *file, const char *member) {
    enum { ID, HAS_STATE, IS_SKIPPED, CHECKSUM, HASHES };
    if (!file->was_stored)
        return (PreviousEntry){};
    sqlite3_stmt *row = store_query(
        store,
        "SELECT id, typeof(state) = 'blob', skipped NOT NULL, checksum, hashes FROM inputs LEFT "
        "JOIN input_identities ON input = id WHERE file = ? AND member = ? AND position IS NULL "
        "AND "
        "replaced IS NOT 1 ORDER BY id",
        "it", file->id, member);
    PreviousEntry previous = {};
    if (store_step(store, row))
        previous =
            (PreviousEntry){sqlite3_column_int64(row, ID), sqlite3_column_int(row, HAS_STATE),
                            sqlite3_column_int(row, IS_SKIPPED),
                            sqlite3_column_int64(row, CHECKSUM), decode_identity(row, HASHES)};
    sqlite3_reset(row);
    return previous;
}

static bool are_both_identified(const PreviousEntry *previous, const Input *input) {
    return previous->identity.hashes[0] && input->identity.hashes[0];
}

/* Returns whether `input` contains all the data of `previous`. */
static bool has_same_content(const StoredFile *file, const PreviousEntry *previous,
                             const Input *input) {
    if (file->change == FILE_UNCHANGED && !previous->is_skipped)
        return true;
    if (are_both_identified(previous, input))
        return identities_match(&previous->identity, &input->identity) &&
               identity_count_hashes(&input->identity) >=
                   identity_count_hashes(&previous->identity);
    return (file->change == FILE_PROBABLY_UNCHANGED && !previous->is_skipped) ||
           previous->checksum == state_compute_checksum(input->cached_state);
}

/* Detects a log that has no length field and is truncated at a record boundary, which still parses.
 */
static bool is_truncated_log(const StoredFile *file, const PreviousEntry *previous,
                             const Input *input) {
    return input == file->input && are_both_identified(previous, input) &&
           !identities_match(&previous->identity, &input->identity) &&
           (file->change == FILE_SHORTENED ||
            (file->change == FILE_UNCHANGED && previous->is_skipped));
}

/* Marks entry `id` as an earlier version, and deletes earlier versions that are identical to
 * `input`. */
static void mark_entry_replaced(Store *store, const StoredFile *file, const char *member,
                                int64_t id, const Input *input) {
    ContentIdentity hashes = convert_identity_byte_order(input->identity);
    STORE_RUN(store, "UPDATE input_identities SET replaced = 1 WHERE input = ?", "i", id);
    STORE_RUN(store, "UPDATE inputs SET skipped = NULL WHERE id = ?", "i", id);
    STORE_RUN(store,
              "DELETE FROM inputs WHERE file = ? AND member = ? AND EXISTS (SELECT 1 FROM "
              "input_identities WHERE input = id AND replaced AND key NOT NULL AND hashes = ?)",
              "itb", file->id, member, (iolens_state){&hashes, sizeof hashes});
}

/* `id` is 0 for a new entry. Returns the entry's id. */
static int64_t write_entry(Store *store, const StoredFile *file, const char *member, int64_t id,
                           const Input *input) {
    iolens_state state = input->skip_reason ? (iolens_state){} : input->cached_state;
    STORE_RUN(store,
              id ? "UPDATE inputs SET (file, member, position, path, skipped, left_out, "
                   "fingerprint, reading, checksum, state) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                   "WHERE id = ?"
                 : "INSERT INTO inputs VALUES (nullif(?11, 0), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, "
                   "?9, ?10)",
              "ititttiiibi", file->id, member, file->input_count, input->path, input->skip_reason,
              input->left_out_reason, get_stored_fingerprint(input), file->config_id,
              state_compute_checksum(state), state, id);
    id = id ? id : sqlite3_last_insert_rowid(store->database);
    if (!input->skip_reason)
        identities_put(store, id, input);
    return id;
}

void file_add_input(EntryReplayer *replayer, StoredFile *file, Input *input) {
    Store *store = replayer->store;
    const char *member = input->path + strlen(file->input->path);
    member += *member == '/';
    PreviousEntry previous = find_previous_entry(store, file, member);
    /* A log is replaced as a whole, by identity; a table is replaced row by row. */
    bool is_log =
        replayer->proxy.target->ingest.column_count > 0 && are_both_identified(&previous, input);
    if (is_log && !input->skip_reason && is_truncated_log(file, &previous, input))
        input->skip_reason = "truncated: it is only the start of the log that the store has";
    input->position = 0;
    if (previous.id && input->skip_reason) {
        STORE_RUN(store,
                  "UPDATE inputs SET position = ?, path = ?, skipped = CASE WHEN ? AND state NOT "
                  "NULL THEN skipped ELSE ? END WHERE id = ?",
                  "ititi", file->input_count, input->path, (int64_t)input->is_retryable,
                  input->skip_reason, previous.id);
    } else {
        bool is_new_version = previous.has_state && !has_same_content(file, &previous, input);
        if (is_new_version)
            mark_entry_replaced(store, file, member, previous.id, input);
        int64_t id = write_entry(store, file, member, is_new_version ? 0 : previous.id, input);
        if (is_new_version && !is_log)
            versions_remove_superseded_rows(replayer, id);
        input->position = input->skip_reason ? 0 : (size_t)id;
    }
    file->input_count++;
    file->skipped_count += input->skip_reason != nullptr;
    file->needs_reread |=
        input->is_retryable || (input->skip_reason && strstr(input->skip_reason, LIMITS_VARIABLE));
}

/* For inputs that are no longer in the file: deletes those that were never read successfully, and
 * clears the skip reason of the others. */
static void clean_up_removed_inputs(Store *store, int64_t file_id) {
    STORE_RUN(store,
              "DELETE FROM inputs WHERE file = ? AND position IS NULL AND state IS NULL AND "
              "skipped NOT NULL",
              "i", file_id);
    STORE_RUN(store,
              "UPDATE inputs SET skipped = NULL WHERE file = ? AND position IS NULL AND skipped "
              "NOT NULL",
              "i", file_id);
}

void file_end(Store *store, const StoredFile *file) {
    STORE_RUN(store, "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?)",
              "ittiiiiiiii", file->id, file->location, file->input->path, file->size,
              file->mtime_ns, file->ctime_ns, file->inode, (int64_t)file->input->head_hash,
              file->needs_reread ? 0 : file->config_id, file->input_count, file->skipped_count);
    if (file->was_stored)
        clean_up_removed_inputs(store, file->id);
}

/* A directory is stored only while it is unreadable, and a symbolic link only while it is dangling.
 */
static bool has_become_readable(const char *location) {
    struct stat status;
    return lstat(location, &status) == 0 && (S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode)) &&
           access(location, R_OK) == 0;
}

void purge_missing_files(Store *store) {
    Arena arena = {};
    LIST(int64_t) missing_ids = {};
    sqlite3_stmt *rows = store_query(store,
                                     "SELECT id, location FROM files WHERE id IN "
                                     "(SELECT file FROM inputs WHERE skipped NOT NULL)",
                                     "");
    while (store_step(store, rows)) {
        const char *location = (const char *)sqlite3_column_text(rows, 1);
        if (location && (is_missing(location) || has_become_readable(location)))
            PUSH(&arena, missing_ids, sqlite3_column_int64(rows, 0));
    }
    for (size_t i = 0; i < missing_ids.count; i++) {
        int64_t id = missing_ids.items[i];
        STORE_RUN(store, "UPDATE inputs SET position = NULL WHERE file = ? AND skipped NOT NULL",
                  "i", id);
        clean_up_removed_inputs(store, id);
        STORE_RUN(store, "UPDATE files SET reading = NULL WHERE id = ?", "i", id);
        STORE_RUN(store,
                  "DELETE FROM files WHERE id = ?1 AND NOT EXISTS "
                  "(SELECT 1 FROM inputs WHERE file = ?1)",
                  "i", id);
    }
    arena_free(&arena);
}
