/* Splits sacct's output into records. sacct never quotes, so a field may hold the delimiter or a
 * line break; the formats of the other fields show where it ends. */
#ifndef IOLENS_SACCT_RECORDS_H
#define IOLENS_SACCT_RECORDS_H

#include "csv/rows.h"
#include "fields.h"
#include "header.h"

/* The text between two delimiters. */
typedef struct {
    const char *start, *end;
} Token;

typedef struct {
    const char *name;
    FieldFormat format;
    bool may_contain_delimiter;
    /* In the current record; `cell` is "" if it is ambiguous where the field starts or ends. */
    const char *start, *end, *cell;
} Field;

typedef struct {
    iolens_host *host;
    iolens_status status;
    Header header;
    Field *fields;
    size_t field_count, id_index;
    bool allows_quotes; /* A spreadsheet may have saved the file. */
    Line line;          /* The next one to read. */
    ByteBuffer tokens, alignments;
    Token *saved_ranges; /* One for each field. */
    char *cell_buffer;
    InvalidRows invalid;    /* Skipped. */
    InvalidRows incomplete; /* Used, without some cells. */
} RecordReader;

/* Reads the header. */
iolens_status open_records(iolens_host *host, const iolens_input *input, RecordReader *reader);

/* Sets the fields' cells, and skips invalid lines. False at the end, or if reader->status is set.
 */
bool read_record(RecordReader *reader);

#endif
