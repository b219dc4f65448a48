/* Internal declarations of the log reader. */
#ifndef IOLENS_DARSHAN_READER_H
#define IOLENS_DARSHAN_READER_H

#include "darshan/log.h"

#include <string.h>

enum { WORD_SIZE = 8, SIGNATURE_SIZE = 16 };

/* Word indexes in a version 2 LUSTRE record, and in each of its components. */
enum { LUSTRE_COMPONENTS = 2, LUSTRE_STRIPES, LUSTRE_HEADER_WORDS };
enum { LUSTRE_STRIPE_SIZE, LUSTRE_STRIPE_COUNT, LUSTRE_EXTENT_START = 4, LUSTRE_EXTENT_END };
enum { LUSTRE_COMPONENT_WORDS = 9 };

#define REFUSE(log, ...)                                                                           \
    ((log)->host->fail((log)->host, IOLENS_REFUSED, __VA_ARGS__), IOLENS_REFUSED)

static inline uint64_t load_uint64(const unsigned char *bytes, bool is_byte_swapped) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return is_byte_swapped ? __builtin_bswap64(word) : word;
}

static inline uint32_t load_uint32(const unsigned char *bytes, bool is_byte_swapped) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return is_byte_swapped ? __builtin_bswap32(word) : word;
}

/* One function per log format. The binary formats require the job's version to be set; open_legacy
 * and open_text require `log->content`. */
iolens_status open_container(DarshanLog *log);
iolens_status open_legacy(DarshanLog *log);
iolens_status open_text(DarshanLog *log);

void set_version(DarshanJob *job, const char *version_string, size_t length);

/* Returns a range of the file, for decompress_streams. */
static inline CompressedRange get_file_range(const DarshanLog *log, uint64_t offset,
                                             uint64_t length, const char *description) {
    return (CompressedRange){log->compression, log->input, log->content.data,
                             offset,           length,     description};
}

static inline uint64_t get_file_length(const DarshanLog *log) {
    return log->content.data ? log->content.length : log->input->length;
}

/* Parses the record at `words` (aligned, in native byte order) and sets `consumed_count` to its
 * length in words. Leaves it 0 if the record is longer than `word_count`. */
typedef iolens_status (*RecordParser)(void *context, const void *words, size_t word_count,
                                      size_t *consumed_count);

/* Calls `parse` for each record of `module`. Decompresses at most one rank's stream at a time, to
 * bound memory and stay in the cache. */
iolens_status parse_region(DarshanLog *log, DarshanModule module, RecordParser parse,
                           void *context);

/* Appends a zeroed record to the module's buffer. `*words` is valid until the next append. */
iolens_status append_buffered_record(DarshanLog *log, DarshanModule module, uint64_t id,
                                     int64_t rank, int64_t **words);

/* Returns the word offset of a record's first counter in the newest layout. */
static inline size_t get_counter_offset(DarshanModule module) {
    return DARSHAN_MODULES[module].has_file_id ? 3 : 2;
}

iolens_status check_rank(const DarshanLog *log, DarshanModule module, int64_t rank);

/* A range of counters: its index in the source and in the destination layout. */
typedef struct {
    unsigned char from, to, count;
} CounterMapping;

/* `mappings` is terminated by an item whose `count` is 0. */
static inline void copy_counters(const CounterMapping *mappings, const void *from, void *to) {
    /* NOLINTNEXTLINE(*.ArrayBound): the analyzer does not see the terminator. */
    for (; mappings->count; mappings++)
        memcpy((char *)to + (size_t)mappings->to * WORD_SIZE,
               (const char *)from + (size_t)mappings->from * WORD_SIZE,
               (size_t)mappings->count * WORD_SIZE);
}

/* Storage for one record in its newest layout. reset_counters sets every counter to -1. */
typedef struct {
    int64_t integers[DARSHAN_MAX_INTEGERS];
    double reals[DARSHAN_MAX_REALS];
} CounterArrays;

void reset_counters(CounterArrays *counters);

/* Converts the buffered DARSHAN_CP records to the semantics of the last 2.x version. */
void normalize_legacy_records(DarshanLog *log);
iolens_status visit_legacy_records(DarshanLog *log, DarshanModule module,
                                   DarshanRecordVisitor visit, void *context);

#endif
