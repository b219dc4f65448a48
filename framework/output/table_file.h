/* The CSV file of `iolens ingest -o`. It is plain CSV, so the mark by which iolens recognises its
 * own output is kept in the file's metadata. */
#ifndef IOLENS_OUTPUT_TABLE_FILE_H
#define IOLENS_OUTPUT_TABLE_FILE_H

#include "table/table.h"

enum { TABLE_FILE_HEAD_BYTES = 1 << 16 };

typedef enum {
    MARK_ABSENT,
    MARK_OUTDATED, /* The content has changed since it was marked. */
    MARK_OUTPUT,
    MARK_OUTPUT_AMONG_INPUTS /* The file was in an input directory of the command that wrote it. */
} OutputMark;

/* An existing file, after gzip decompression. */
typedef struct {
    char head[TABLE_FILE_HEAD_BYTES + 1];
    size_t head_length;
    uint64_t digest;
    OutputMark mark;
} TableFile;

/* Returns false and sets errno on failure. */
bool table_file_inspect(const char *path, TableFile *file);

/* Returns the digest of the table's CSV form. */
uint64_t table_file_compute_digest(const Table *table);

/* Replaces `path` atomically, with gzip compression if it ends in ".gz". Logs an error and returns
 * false on failure. */
bool table_file_write(Arena *arena, const char *path, const Table *table);

/* Best effort: a file system may keep neither form of the mark. */
void table_file_set_mark(const char *path, uint64_t digest, OutputMark mark);

#endif
