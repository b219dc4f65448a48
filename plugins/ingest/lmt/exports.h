#ifndef IOLENS_LMT_EXPORTS_H
#define IOLENS_LMT_EXPORTS_H

#include <iolens/plugin.h>
#include <sqlite3.h>

/* Loads a CSV file into the database, so that one query reads both forms. Files with the same
 * columns go into one table. */
iolens_status load_csv_export(iolens_host *host, const iolens_input *input, sqlite3 *database);

#endif
