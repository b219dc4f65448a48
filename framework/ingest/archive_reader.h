/* Streams the members of a tar or zip archive. A file in a compression format that plugins need not
 * support (xz, zstd, lz4) is treated as an archive with one member. */
#ifndef IOLENS_INGEST_ARCHIVE_READER_H
#define IOLENS_INGEST_ARCHIVE_READER_H

#include "ingest/input_file.h"

#include <zlib.h>

enum { ARCHIVE_BLOCK_SIZE = 1 << 16 };

typedef struct {
    const InputFile *file;
    iolens_host *host;
    bool header_only;
    struct archive *archive;
    struct archive_entry *entry; /* The next member's header, or NULL. */
    const char *error_message;   /* Why reading failed, or NULL. */
    bool is_damaged;             /* Members before the error may be corrupt too. */
    Arena *arena;

    uint64_t offset;                  /* Total bytes read from `file`. */
    uint64_t position;                /* File position; differs from `offset` after a seek. */
    uint64_t entry_compressed_offset; /* Byte counts at the last member header. */
    int64_t entry_decompressed_offset;
    bool is_gzip, is_zip, gzip_member_ended, is_aborted;
    z_stream inflater;
    unsigned char *compressed, *decompressed;
} ArchiveReader;

/* Returns false if `file` is not an archive. With `header_only`, gzip and bzip2 files count as
 * archives too, and only the first bytes of each member are read. Paths and messages are allocated
 * in `arena`. Call archive_reader_close regardless of the return value. */
bool archive_reader_open(ArchiveReader *reader, const InputFile *file, iolens_host *host,
                         Arena *arena, bool header_only);

/* Returns the next member, with its content allocated in `content_arena`, or NULL at the end. */
Input *archive_reader_next(ArchiveReader *reader, Arena *content_arena);

/* Returns the next members, up to a count and size limit. The list is empty at the end. */
InputList archive_reader_next_batch(ArchiveReader *reader, Arena *content_arena);

/* Marks the text members of a damaged archive as skipped. Call it after they have been read. */
void reject_unchecksummed_members(InputList members);

void archive_reader_close(ArchiveReader *reader);

/* Returns the length of the compression suffix of `path`, such as ".gz", or 0 if it has none. */
size_t get_compression_suffix_length(const char *path);

#endif
