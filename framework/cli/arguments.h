/* The command line. */
#ifndef IOLENS_CLI_ARGUMENTS_H
#define IOLENS_CLI_ARGUMENTS_H

#include "base/arena.h"

typedef enum {
    OPTION_OUTPUT = 1 << 0,
    OPTION_JOBS = 1 << 1,
    OPTION_SET = 1 << 2,
    OPTION_PLUGIN_DIR = 1 << 3,
    OPTION_STRICT = 1 << 4,
    OPTION_HELP = 1 << 5,
    OPTION_VERSION = 1 << 6,
    OPTION_FILES_FROM = 1 << 7,
    OPTION_TABLE = 1 << 8,
    OPTION_TIME_LIMIT = 1 << 9,
    OPTION_NO_PLUGIN_DIRS = 1 << 10,
    OPTION_LOAD_PLUGIN_DIRS = 1 << 11,
    OPTION_RUN_COMMANDS = 1 << 13,
    OPTION_MARKDOWN = 1 << 12
} OptionFlag;

typedef struct {
    StringList positionals; /* The command, then its operands. */
    const char *output_path;
    size_t thread_count;       /* 0: as many as there are allowed CPUs. */
    const char *table_name;    /* An extra table, instead of the main one. */
    size_t time_limit_seconds; /* Seconds; 0 for the default. */
    StringList overrides, plugin_dirs, input_lists;
    bool strict, help, version, no_plugin_dirs, load_plugin_dirs, run_commands, markdown;
    unsigned given_options; /* OptionFlag bits. */
} Arguments;

/* Logs an error and returns false if an option is unknown or has an invalid value. */
bool parse_arguments(Arena *arena, int argc, char **argv, Arguments *arguments);

/* Logs each given option that `accepted_options` (OptionFlag bits) lacks, and then returns false.
 */
bool validate_command_options(Arena *arena, const Arguments *arguments, const char *command_name,
                              unsigned accepted_options);

/* Returns `argument`, quoted for a POSIX shell if necessary. */
const char *quote_shell_argument(Arena *arena, const char *argument);

#endif
