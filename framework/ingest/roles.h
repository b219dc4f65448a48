/* Infers which columns of a user's table are ids or timestamps rather than features. */
#ifndef IOLENS_INGEST_ROLES_H
#define IOLENS_INGEST_ROLES_H

#include "config/pipeline.h"
#include "table/table.h"

/* For the columns from `first_column` on, which `entry` read. It prints a note, and gives the table
 * a job id and a start time where it has none. Does nothing without IOLENS_READS_ANY_COLUMNS. */
void infer_column_roles(const SourceConfig *entry, Table *table, size_t first_column);

/* By its meaning, or else by its name. NULL if there is none. */
const Column *find_job_id_column(const Table *table);

#endif
