/* Implements iolens_table: builds the tables that an ingest plugin writes. */
#ifndef IOLENS_INGEST_TABLE_BUILDER_H
#define IOLENS_INGEST_TABLE_BUILDER_H

#include "ingest/discover.h"
#include "plugin/descriptor.h"
#include "table/table.h"

/* The row range of one input. */
typedef struct {
    const Input *input;
    size_t first, count;
} RowSpan;

typedef struct TableBuilder TableBuilder;
struct TableBuilder {
    iolens_table api; /* Must be first: callbacks cast it to TableBuilder. */
    Table table;
    const char *name;                               /* NULL except for an extra table. */
    size_t initial_row_count, initial_column_count; /* Before the current input. */
    LIST(RowSpan) spans;
    TableBuilder *root;
    /* The remaining fields are used only in the root builder. */
    const Plugin *plugin;
    Input *input;
    const char *left_out_reason;
    const char *usage_error; /* The plugin's first invalid call for this input, or NULL. */
    Arena *state_arena;      /* Owns the deferred states. */
    Arena arena;
    LIST(TableBuilder *) extras;
};

/* Initializes a root builder with the plugin's declared columns. `builder` must not be moved
 * afterwards. */
void table_builder_init(TableBuilder *builder, const Plugin *plugin);
void table_builder_begin_input(TableBuilder *builder, Input *input);
/* Rolls back the input's rows and columns if `status` is not IOLENS_OK or the input is left out.
 * Returns the final status of the call. Messages are allocated in `arena`. */
iolens_status table_builder_end_input(TableBuilder *builder, iolens_host *host,
                                      iolens_status status, Arena *arena);
/* Sorts the rows by Input.position, drops those of unused inputs, and finalizes the tables. */
bool table_builder_finalize(TableBuilder *builder);
/* Moves the rows of `source` to the end of `builder`, and frees `source`. */
void table_builder_append(TableBuilder *builder, TableBuilder *source);
void table_builder_free(TableBuilder *builder);

#endif
