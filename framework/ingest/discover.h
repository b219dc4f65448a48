/* Expands the user's paths into a list of inputs. */
#ifndef IOLENS_INGEST_DISCOVER_H
#define IOLENS_INGEST_DISCOVER_H

#include "ingest/walk.h"

/* The state that a plugin passed to iolens_table.defer, to be merged with those of other inputs. */
typedef struct {
    const char *key; /* If NULL, the state is merged with no other. */
    double start, end;
    iolens_state state;
} DeferredState;

/* See iolens_table.identify. All hashes are 0 if the plugin did not call it. */
typedef struct {
    uint64_t hashes[IOLENS_MAX_IDENTITY_HASHES];
} ContentIdentity;

/* Among inputs with the same identity, the one with the lowest preference is used. A stored table
 * with rows superseded by a later version has PREFERENCE_SUPERSEDED plus its remaining row count.
 */
enum : int64_t { PREFERENCE_SUPERSEDED = -(1LL << 32), PREFERENCE_OUTDATED = 1 };

typedef struct Input {
    const char *path;
    const char *content; /* The buffered content of a pipe or archive member, or NULL. */
    size_t content_length;
    /* Why the input is unreadable (skip_reason) or valid but unused (left_out_reason), or NULL. */
    const char *skip_reason, *left_out_reason;
    size_t row_count;
    DeferredState *deferred;
    const struct Input *archive; /* The outermost containing archive, or NULL. */
    iolens_state cached_state;   /* The serialized state for the job store. */
    bool is_archive, is_text;
    bool is_cache_candidate, is_cache; /* IngestCache.is_cache_file checks each candidate. */
    bool is_retryable;                 /* Reading failed for a reason other than the content. */
    uint64_t head_hash;                /* Hash of the first bytes; 0 if the input was not opened. */
    uint64_t fingerprint; /* Hash of name and content for IOLENS_IGNORES_COPIES, or 0. */
    ContentIdentity identity;
    const struct Input *original; /* Set by exclude_copies for a duplicate, else NULL. */
    /* The next five fields are set for inputs from a job store. */
    const char *location;         /* The file to open instead of `path`, or NULL. */
    const char *outdated_version; /* The older plugin version that stored it, or NULL. */
    int64_t preference;
    uint64_t name_key, value_key; /* Hashes of job ids plus file name, and of cells; or 0. */
    int prefetched_fd;            /* Positive if input_prefetch opened the file. */
    size_t position;              /* Index among all inputs, sorted by path. */
} Input;

typedef LIST(Input *) InputList;

/* Creates the input for `dir_entry`. A pipe is read into memory immediately. */
Input *input_create(Arena *arena, const DirectoryEntry *dir_entry);

/* Returns every file in or below `paths`, sorted by path and deduplicated by inode. "-" is standard
 * input. Excludes the file or directory `output_path`, which may be NULL. */
InputList discover_inputs(Arena *arena, StringList paths, const char *output_path);

/* Sorts by path and sets `position`. The sort is stable, because an archive can repeat a path. */
void sort_inputs(InputList inputs);

/* Appends the newline- or NUL-separated paths in the file `list_path` to `paths`. Logs an error and
 * returns false on failure. */
bool read_path_list(Arena *arena, const char *list_path, StringList *paths);

#endif
