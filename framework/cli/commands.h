#ifndef IOLENS_CLI_COMMANDS_H
#define IOLENS_CLI_COMMANDS_H

#include "cli/arguments.h"
#include "ingest/join.h"

/* The state of a command. run_program frees it, whether or not the command succeeds. */
typedef struct {
    Arena arena;
    Arguments arguments;
    Diagnostics diagnostics;
    Registry registry;
    Pipeline pipeline;
    IngestResult ingest_result;
    JoinReportList join_reports;
    TimingList timings;
} CommandContext;

ExitCode command_run(CommandContext *context);
ExitCode command_ingest(CommandContext *context);
ExitCode command_assign(CommandContext *context);
ExitCode command_check(CommandContext *context);
ExitCode command_plugins(CommandContext *context);
ExitCode command_plugin_new(CommandContext *context);
ExitCode command_plugin_test(CommandContext *context);
ExitCode command_schema(CommandContext *context);

/* Reads the pipeline that the first operand names, with --set applied and later operands as its
 * inputs, and loads the plugins. Logs an error and returns false on failure. */
bool load_pipeline(CommandContext *context);
/* The steps of load_pipeline. load_document runs no plugin code, and returns NULL on failure. */
const Node *load_document(CommandContext *context);
bool load_plugins(CommandContext *context, bool with_plugin_dirs);
bool load_plan(CommandContext *context, const Node *root);

/* Replaces the pipeline's paths by the inputs on the command line, if there are any. Logs an error
 * and returns false if a --files-from list is unreadable. */
bool apply_input_operands(CommandContext *context);

/* Reads the pipeline's inputs into one table, and applies its joins. At most `max_logged_skips`
 * skipped inputs are logged. */
ExitCode read_main_table(CommandContext *context, const char *output_path, size_t max_logged_skips);

#endif
