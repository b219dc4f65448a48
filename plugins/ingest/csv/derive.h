/* The options `behaviour` and `launches`, applied to the rows of all tables. */
#ifndef IOLENS_CSV_DERIVE_H
#define IOLENS_CSV_DERIVE_H

#include <iolens/plugin.h>

/* Adds the behaviour columns that the table has saved, or that its counters determine. */
void derive_behavior(iolens_rows *rows, int64_t version);

/* For a table saved from Darshan logs: adds `logs` and `coreHours`. */
void derive_launch_columns(iolens_rows *rows);

/* Replaces the rows of each launch's per-process logs with one row. */
iolens_status merge_launch_rows(iolens_host *host, iolens_rows *rows);

#endif
