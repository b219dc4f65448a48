#include "cli/program.h"

#include "base/string_utils.h"
#include "cli/commands.h"
#include "runtime/crash_handler.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"
#include "runtime/simd.h"
#include "store/load.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

enum { USAGE_WIDTH = 26 };

/* Every command accepts these, besides its own `options`. */
enum { GLOBAL_OPTIONS = OPTION_JOBS | OPTION_PLUGIN_DIR };
/* For the commands that read inputs and write a result. */
enum { INPUT_OUTPUT_OPTIONS = OPTION_OUTPUT | OPTION_SET | OPTION_FILES_FROM | OPTION_STRICT };

typedef struct {
    const char *name, *operands, *summary;
    size_t min_operands, max_operands;
    ExitCode (*run)(CommandContext *context);
    unsigned options; /* OptionFlag bits. */
} Command;

static const Command COMMANDS[] = {
    {"run", "PIPELINE [INPUT...]", "Run a pipeline and write its output directory", 1, SIZE_MAX,
     command_run, INPUT_OUTPUT_OPTIONS | OPTION_NO_PLUGIN_DIRS},
    {"ingest", "PLUGIN INPUT...", "Write the table of jobs as CSV, or update a store", 1, SIZE_MAX,
     command_ingest, INPUT_OUTPUT_OPTIONS | OPTION_TABLE},
    {"assign", "RESULT_DIR INPUT...", "Assign new jobs to an earlier result's clusters", 1,
     SIZE_MAX, command_assign, INPUT_OUTPUT_OPTIONS | OPTION_RUN_COMMANDS},
    {"check", "PIPELINE [INPUT...]", "Validate a pipeline and print its planned runs", 1, SIZE_MAX,
     command_check,
     OPTION_SET | OPTION_FILES_FROM | OPTION_NO_PLUGIN_DIRS | OPTION_LOAD_PLUGIN_DIRS},
    {"plugins", "[NAME]", "List the plugins, or describe one with its options", 0, 1,
     command_plugins, OPTION_MARKDOWN},
    {"plugin new", "KIND NAME",
     "Start a plugin: ingest, transform, featsel, cluster, metrics or analysis", 2, 2,
     command_plugin_new, OPTION_OUTPUT},
    {"plugin test", "FILE [INPUT...]", "Check that a built plugin keeps the contract", 1, SIZE_MAX,
     command_plugin_test, OPTION_SET | OPTION_TIME_LIMIT},
    {"schema", "", "Print the JSON Schema of pipelines, for editors", 0, 0, command_schema, 0},
};

static const char OPTIONS_HELP[] =
    "\nPIPELINE is a YAML file or a shipped pipeline's name. INPUTs are files, directories,\n"
    "tar or zip archives, or - for standard input, and replace the pipeline's paths.\n\n"
    "Options:\n"
    "  -o, --output PATH     run, assign: the output directory (default NAME-results or\n"
    "                        NAME-assigned)\n"
    "                        ingest: NAME.csv, NAME.csv.gz or NAME.sqlite (default standard "
    "output)\n"
    "                        plugin new: the directory to create (default NAME)\n"
    "  -j, --jobs N          Threads (default: the CPUs that this process may use)\n"
    "  --set KEY=VALUE       run, check, assign: change the pipeline, as in cluster.PLUGIN.k=3..8\n"
    "                        ingest: set an option of the plugin, or a join\n"
    "                        plugin test: set an option of the plugin\n"
    "  --files-from LIST     run, check, assign, ingest: also read the inputs that this file "
    "lists\n"
    "                        (-: standard input)\n"
    "  --table NAME          ingest: write this extra table instead of the main one\n"
    "  --plugin-dir DIR      Look for plugins here first\n"
    "  --load-plugin-dirs    check: load the pipeline's plugin_dirs, which runs their code\n"
    "  --no-plugin-dirs      run, check: load nothing from the pipeline's plugin_dirs\n"
    "  --run-commands        assign: allow the commands that the model stores for its transforms\n"
    "  --time-limit SECONDS  plugin test: for each check (default 120)\n"
    "  --markdown            plugins: describe them all, as one page\n"
    "  --strict              run, assign, ingest: fail if any input has to be skipped\n"
    "  -h, --help            Print this help\n"
    "  --version             Print the version\n\n"
    "Exit status: 0 success, 1 failure, 2 invalid usage or pipeline.\n";

static void print_help(FILE *file) {
    fputs("iolens finds the kinds of I/O workload in a supercomputer's job logs.\n\nUsage:\n",
          file);
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++)
        fprintf(file, "  iolens %s %-*s  %s\n", COMMANDS[i].name,
                USAGE_WIDTH - (int)strlen(COMMANDS[i].name), COMMANDS[i].operands,
                COMMANDS[i].summary);
    fputs(OPTIONS_HELP, file);
}

/* Joins a two-word command into one item, so that operands always start at index 1. */
static StringList join_command_words(Arena *arena, StringList words) {
    if (words.count < 2 || !string_equals_ignore_case(words.items[0], "plugin"))
        return words;
    words.items[1] = string_join_nonempty(arena, words.items[0], words.items[1]);
    return (StringList){words.items + 1, words.count - 1};
}

/* Logs an error and returns NULL if the command is unknown, or its options or operands invalid. */
static const Command *resolve_command(Arena *arena, const Arguments *arguments) {
    StringList words = arguments->positionals;
    StringList names = {};
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++)
        PUSH(arena, names, COMMANDS[i].name);
    size_t index = string_list_find(names, words.items[0]);
    if (string_equals_ignore_case(words.items[0], "plugin")) {
        log_message("usage: iolens plugin new KIND NAME, or iolens plugin test FILE; `iolens "
                    "plugins` lists them");
        return nullptr;
    }
    if (index >= IOLENS_COUNT(COMMANDS)) {
        log_message("unknown command '%s'; %s", words.items[0],
                    format_suggestion(arena, words.items[0], names));
        return nullptr;
    }
    const Command *command = &COMMANDS[index];
    if (!validate_command_options(arena, arguments, command->name,
                                  GLOBAL_OPTIONS | command->options))
        return nullptr;
    if (words.count - 1 >= command->min_operands && words.count - 1 <= command->max_operands)
        return command;
    log_message("usage: iolens %s; see iolens --help",
                string_join_nonempty(arena, command->name, command->operands));
    return nullptr;
}

static ExitCode dispatch_command(CommandContext *context) {
    const Arguments *arguments = &context->arguments;
    if (arguments->version) {
        printf("iolens %s (plugin ABI %d, %s)\n", IOLENS_VERSION, IOLENS_ABI_VERSION,
               simd_get_name(simd_get_level()));
        return EXIT_CODE_SUCCESS;
    }
    bool is_help_requested =
        arguments->help || (arguments->positionals.count &&
                            string_equals_ignore_case(arguments->positionals.items[0], "help"));
    if (is_help_requested || arguments->positionals.count == 0) {
        print_help(is_help_requested ? stdout : stderr);
        return is_help_requested ? EXIT_CODE_SUCCESS : EXIT_CODE_USAGE;
    }
    context->arguments.positionals = join_command_words(&context->arena, arguments->positionals);
    const Command *command = resolve_command(&context->arena, arguments);
    if (!command)
        return EXIT_CODE_USAGE;
    install_signal_handlers();
    pool_start(arguments->thread_count ? arguments->thread_count : pool_count_allowed_cpus());
    ExitCode exit_code = command->run(context);
    pool_stop();
    return exit_code;
}

int run_program(const char *process_name, int argc, char **argv) {
    install_crash_handler(process_name);
    /* Only character classes: numbers and order must not depend on the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    CommandContext context = {.diagnostics = {.arena = &context.arena}};
    context.ingest_result.cache = &STORE_INGEST_CACHE;
    ExitCode exit_code = EXIT_CODE_USAGE;
    if (parse_arguments(&context.arena, argc, argv, &context.arguments) && simd_select_level())
        exit_code = dispatch_command(&context);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_message("cannot write to standard output: %s", strerror(errno));
        exit_code = EXIT_CODE_FAILURE;
    }
    if (is_interrupted() && exit_code != EXIT_CODE_SUCCESS)
        log_message("interrupted; earlier results are unchanged");
    ingest_free(&context.ingest_result);
    registry_close(&context.registry);
    arena_free(&context.arena);
    reraise_signal();
    return (int)exit_code;
}
