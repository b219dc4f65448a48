/* The rows as SQL tables, for users' queries. iolens itself reads the states, not these. */
#ifndef IOLENS_STORE_TABLES_H
#define IOLENS_STORE_TABLES_H

#include "ingest/table_builder.h"
#include "store/database.h"

/* Inserts the rows of `builder`. Input.position must be the entry id, or 0 to omit the input's
 * rows. */
void tables_add(Store *store, const TableBuilder *builder);

/* Returns the names of the plugin's columns in all_jobs, in order. */
StringList tables_list_job_columns(Store *store, Arena *arena);

#endif
