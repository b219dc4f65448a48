/* Serializes and replays a plugin's output for one input. */
#ifndef IOLENS_STORE_ROWS_H
#define IOLENS_STORE_ROWS_H

#include "common/wire.h"
#include "ingest/table_builder.h"

/* `builder` must hold exactly one input. Its first `declared_count` columns are written without
 * their names. */
void rows_write(WireWriter *out, const TableBuilder *builder, size_t declared_count);

bool rows_are_deferred(WireReader in);

/* The columns that were written without names. */
typedef struct {
    size_t count;
    const char *const *names; /* NULL if they are the first columns of the table. */
} DeclaredColumns;

/* Repeats the plugin's recorded calls on `table`. */
iolens_status rows_replay(iolens_host *host, WireReader *in, DeclaredColumns declared,
                          iolens_table *table);

#endif
