/* Writes Darshan logs from the format specification, independently of the reader's tables. */
#ifndef IOLENS_TESTS_LOG_WRITER_H
#define IOLENS_TESTS_LOG_WRITER_H

#include "support/testing.h"

typedef LIST(unsigned char) LogBuffer;
typedef LIST(int64_t) WordList;

typedef struct {
    unsigned slot, version;
    WordList words;
} TestModule;

/* Module slots in version 3.41, and record lengths in words in the newest layouts. */
enum { POSIX = 1, MPIIO, H5F, H5D, LUSTRE = 8, STDIO, DXT_POSIX, HEATMAP = 15, DFS, DAOS };
enum { POSIX_WORDS = 88, MPIIO_WORDS = 70, STDIO_WORDS = 31, CP_WORDS = 162 };

enum { LOG_ZLIB, LOG_BZIP2, LOG_UNCOMPRESSED };

/* User 1001 runs job 77, "/opt/sim/solver -n 4", from second 1,700,000,000 for 10 s. */
typedef struct {
    const char *version;
    bool big_endian, is_partial;
    int compression;
    int64_t process_count;    /* 0 means 4. */
    const char *file_name;    /* Of the file with id 1; may be NULL. */
    size_t words_per_stream;  /* 0: one stream for each module. */
    LIST(TestModule) modules; /* In ascending slot order. */
} TestLog;

/* Appends words to the module in `slot`. Modules must be added in ascending slot order. */
void log_add_words(TestLog *log, unsigned slot, unsigned version, const int64_t *words,
                   size_t count);

/* Appends a record of `length` words. `values` lists INDEX=VALUE pairs, with index 0 after id and
 * rank: "3=7" sets an integer, "70=0.5" a real. */
void log_add_record(TestLog *log, unsigned slot, unsigned version, size_t length, uint64_t id,
                    int64_t rank, const char *values);

LogBuffer log_serialize(const TestLog *log);
void log_write(const TestLog *log, const char *path);

/* The same job before 3.0, uncompressed, with /scratch as device 5. `metadata` may be "". */
LogBuffer legacy_log_create(const char *version, bool big_endian, const char *metadata);
/* `length` counts this version's integers and reals, and `values` sets them. */
void legacy_log_add_record(LogBuffer *log, bool big_endian, size_t length, uint64_t id,
                           int64_t rank, const char *values);

#endif
