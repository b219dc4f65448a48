/* The table `files`: which files a store has read, and the inputs that each one yielded. */
#ifndef IOLENS_STORE_FILES_H
#define IOLENS_STORE_FILES_H

#include "store/entries.h"

/* How a file has changed since the store last read it. */
typedef enum {
    FILE_CHANGED,
    FILE_SHORTENED,          /* Smaller, with the same first bytes. */
    FILE_PROBABLY_UNCHANGED, /* Renamed or compressed, or only its ctime differs. */
    FILE_UNCHANGED
} FileChange;

typedef struct {
    const char *location; /* The canonical path; for a pipe, a key with no leading '/'. */
    Input *input;
    int64_t config_id; /* See StoredConfig. */
    int64_t size, mtime_ns, ctime_ns, inode;
    dev_t device;
    int64_t input_count, skipped_count;
    int64_t id;
    FileChange change;
    bool was_stored, needs_reread;
} StoredFile;

int64_t convert_to_nanoseconds(struct timespec time);

/* Returns whether the store has the unchanged file under file->config_id. If so, sets `input_count`
 * and `skipped_count`. */
bool file_is_current(Store *store, StoredFile *file);

/* The functions below require a write transaction, and file->input must have been opened.
 * file_begin returns false if there is nothing to add, for example because another writer has
 * stored the file. */
bool file_begin(Store *store, StoredFile *file);
/* Sets input->position to the entry id if its rows must be added, else to 0. An entry that `input`
 * replaces keeps the rows that are not in `input`. */
void file_add_input(EntryReplayer *replayer, StoredFile *file, Input *input);
void file_end(Store *store, const StoredFile *file);

/* Deletes the skip reasons of files that no longer exist. Never deletes job rows. */
void purge_missing_files(Store *store);

#endif
