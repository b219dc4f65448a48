/* Writes a Darshan log stream by stream, so that it may be larger than memory. */
#ifndef IOLENS_BENCH_GENERATE_FILE_H
#define IOLENS_BENCH_GENERATE_FILE_H

#include <stdint.h>
#include <stdio.h>

/* In file order. */
typedef enum { NAMES, POSIX, MPIIO, LUSTRE, STDIO, DXT_POSIX, REGION_COUNT } Region;

typedef struct {
    bool is_version_3_21; /* Otherwise 3.41. */
    int64_t user_id, id, start, run_time, process_count;
    const char *program;
} Job;

typedef union {
    int64_t integer;
    double real;
} Word;

/* Only one log can be open at a time. These functions exit on a write error. */
void log_begin(const char *path, const Job *job);
/* Appends `count` zeroed words to the current stream. The pointer is valid until the next call. */
Word *log_append_words(size_t count);
void log_append_name(int64_t id, const char *name);
/* Compresses the appended data and writes it as one rank's stream of `region`. */
void log_end_stream(Region region);
void log_end(void);

#endif
