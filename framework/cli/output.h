/* Decides whether -o may be written, so that no input and no file of the user is lost. */
#ifndef IOLENS_CLI_OUTPUT_H
#define IOLENS_CLI_OUTPUT_H

#include "cli/commands.h"
#include "output/table_file.h"

/* For `run` and `assign`, before any input is read. */
ExitCode validate_output_directory(CommandContext *context, const char *path);

/* For `ingest`, before any input is read. Sets `existing` to the file at `path`, or to NULL if it
 * has no content. Logs an error and returns false if `path` must not be written. */
bool validate_table_output(CommandContext *context, const char *path, const TableFile **existing);

/* Writes the table, unless `existing` is an input or is not a previous output. */
ExitCode write_table_output(CommandContext *context, const char *path, const TableFile *existing,
                            const Table *table);

#endif
