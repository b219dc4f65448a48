/* Builds records from the counter lines of darshan-parser's text. Internal to the reader. */
#ifndef IOLENS_DARSHAN_TEXT_H
#define IOLENS_DARSHAN_TEXT_H

#include "darshan/reader.h"

typedef struct {
    DarshanLog *log;
    size_t line_number;
    /* The current record. `module` is DARSHAN_MODULE_COUNT if there is none. */
    DarshanModule module;
    uint64_t id;
    int64_t rank;
    size_t record_offset; /* In bytes, in the module's buffer. */
    size_t next_index;    /* The index after the last counter. */
    bool is_complete;
    size_t write_bin_count;
} RecordBuilder;

/* One counter of one record. `counter` still has its module's prefix. */
typedef struct {
    DarshanModule module;
    int64_t rank;
    DarshanFile file;
    const char *counter, *value;
} CounterLine;

iolens_status record_builder_add_counter(RecordBuilder *builder, const CounterLine *line);
/* Ends the current record. Fails if it is incomplete. */
iolens_status record_builder_finish(RecordBuilder *builder);

#endif
