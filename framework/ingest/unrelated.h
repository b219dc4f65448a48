/* Detects inputs, such as a labels file, whose rows are not additional jobs. */
#ifndef IOLENS_INGEST_UNRELATED_H
#define IOLENS_INGEST_UNRELATED_H

#include "ingest/read_inputs.h"

/* Marks unrelated inputs as skipped, and removes the columns that only they have. Call it before
 * table_builder_finalize. Not for a join. Does nothing without IOLENS_READS_ANY_COLUMNS. With
 * `prints_notes`, it also reports the ambiguous inputs that it keeps. */
void skip_unrelated_tables(IngestContext *context, InputList inputs, bool prints_notes);

#endif
