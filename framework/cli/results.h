#ifndef IOLENS_CLI_RESULTS_H
#define IOLENS_CLI_RESULTS_H

#include "analysis/result_set.h"
#include "cli/commands.h"

/* Writes the result files, prints the summary and frees `results`. */
ExitCode write_results(CommandContext *context, ResultSet *results, const char *output_directory);

#endif
