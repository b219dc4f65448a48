/* Reading and decompressing inputs, into host memory. */
#ifndef IOLENS_UNPACK_DECOMPRESS_H
#define IOLENS_UNPACK_DECOMPRESS_H

#include "unpack/bytes.h"

typedef enum {
    COMPRESSION_ZLIB,
    COMPRESSION_BZIP2,
    COMPRESSION_NONE,
    COMPRESSION_GZIP
} Compression;

/* A range of an input that contains concatenated compressed streams. */
typedef struct {
    Compression compression;
    const iolens_input *input;
    const unsigned char *memory; /* If not NULL, read instead of `input`. */
    uint64_t offset, length;
    const char *description; /* Names the data in messages. */
} CompressedRange;

/* Detects whole-file gzip or bzip2 compression from the first bytes. */
Compression detect_compression(const unsigned char *head, size_t length);

/* Appends to `output` in chunks and calls `handle_chunk`, if not NULL, after each. The handler may
 * remove consumed bytes, which bounds memory. A checksum error can be reported after chunks were
 * handled. The output is NUL-terminated. */
typedef iolens_status (*ChunkHandler)(void *context, ByteBuffer *output);
iolens_status decompress_streams(iolens_host *host, CompressedRange range, ByteBuffer *output,
                                 ChunkHandler handle_chunk, void *context);

/* Reads all of `input`, decompressing gzip or bzip2. `content` is NUL-terminated. */
iolens_status decompress_input(iolens_host *host, const iolens_input *input, ByteBuffer *content);

#endif
