/* Atomic output: files are written to a staging directory next to the target, which is then
 * renamed. Only one staging directory exists at a time. Functions that return false or NULL have
 * logged the error. */
#ifndef IOLENS_OUTPUT_STAGING_H
#define IOLENS_OUTPUT_STAGING_H

#include "output/csv.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    const char *display_path; /* As given on the command line, for messages. */
    const char *target_path;  /* With symbolic links resolved. */
    StringList file_names;
} Staging;

/* Returns whether `directory` can receive a result. Called before a run, so that it fails early. */
bool check_output_directory(Arena *arena, const char *directory);

bool staging_begin(Arena *arena, Staging *staging, const char *directory);
FILE *staging_create_file(Staging *staging, const char *name);
bool staging_close_file(Staging *staging, FILE *file);
bool staging_write_csv(Staging *staging, const char *name, void (*write)(CsvWriter *, const void *),
                       const void *context);
/* Replaces the previous result. Files that the user added to it move to the new one. */
bool staging_commit(Staging *staging);
/* Removes the staging directory, if any. */
void staging_discard(void);

/* Replaces one file atomically. Pipes and devices are written directly. On failure, `write` returns
 * false and sets errno. */
bool replace_file_atomically(Arena *arena, const char *path, bool (*write)(FILE *, void *context),
                             void *context);

#endif
