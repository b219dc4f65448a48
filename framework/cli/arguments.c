#include "cli/arguments.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/number.h"
#include "runtime/pool.h"

#include <getopt.h>
#include <math.h>

enum { MAX_TIME_LIMIT_SECONDS = 1000000 };
/* getopt_long returns GETOPT_OPERAND, a short option, or GETOPT_LONG_BASE + an index of OPTIONS. */
enum { GETOPT_OPERAND = 1, GETOPT_LONG_BASE = 256 };

typedef struct {
    OptionFlag flag;
    const char *name;
    bool takes_value;
    char short_name; /* 0 if there is none. */
} OptionDescriptor;

static const OptionDescriptor OPTIONS[] = {
    {OPTION_OUTPUT, "output", true, 'o'},
    {OPTION_JOBS, "jobs", true, 'j'},
    {OPTION_SET, "set", .takes_value = true},
    {OPTION_PLUGIN_DIR, "plugin-dir", .takes_value = true},
    {OPTION_STRICT, "strict", .takes_value = false},
    {OPTION_HELP, "help", false, 'h'},
    {OPTION_VERSION, "version", .takes_value = false},
    {OPTION_FILES_FROM, "files-from", .takes_value = true},
    {OPTION_TABLE, "table", .takes_value = true},
    {OPTION_TIME_LIMIT, "time-limit", .takes_value = true},
    {OPTION_NO_PLUGIN_DIRS, "no-plugin-dirs", .takes_value = false},
    {OPTION_LOAD_PLUGIN_DIRS, "load-plugin-dirs", .takes_value = false},
    {OPTION_RUN_COMMANDS, "run-commands", .takes_value = false},
    {OPTION_MARKDOWN, "markdown", .takes_value = false},
};

static int get_getopt_key(size_t index) {
    return OPTIONS[index].short_name ? OPTIONS[index].short_name : GETOPT_LONG_BASE + (int)index;
}

static bool parse_count(const char *text, const char *option, const char *unit, int maximum,
                        size_t *count) {
    double number;
    if (parse_number(text, &number) && number == trunc(number) && number >= 1 &&
        number <= maximum) {
        *count = (size_t)number;
        return true;
    }
    log_message("%s needs a number of %s from 1 to %d, not '%s'", option, unit, maximum, text);
    return false;
}

static StringList list_long_options(Arena *arena, unsigned flags) {
    StringList names = {};
    for (size_t i = 0; i < IOLENS_COUNT(OPTIONS); i++)
        if (flags & OPTIONS[i].flag)
            PUSH(arena, names, arena_format(arena, "--%s", OPTIONS[i].name));
    return names;
}

static void report_unknown_option(Arena *arena, const char *argument) {
    if (optopt > GETOPT_OPERAND && optopt < GETOPT_LONG_BASE)
        argument = arena_format(arena, "-%c", optopt);
    log_message("unknown option '%s'; %s", argument,
                format_suggestion(arena, argument, list_long_options(arena, ~0U)));
}

/* Logs an error and returns false if `value` is invalid. */
static bool apply_option(Arena *arena, OptionFlag flag, const char *value, Arguments *arguments) {
    arguments->given_options |= flag;
    if (flag == OPTION_JOBS)
        return parse_count(value, "-j", "threads", POOL_MAX_THREADS, &arguments->thread_count);
    if (flag == OPTION_TIME_LIMIT)
        return parse_count(value, "--time-limit", "seconds", MAX_TIME_LIMIT_SECONDS,
                           &arguments->time_limit_seconds);
    if (flag == OPTION_SET)
        PUSH(arena, arguments->overrides, value);
    if (flag == OPTION_PLUGIN_DIR)
        PUSH(arena, arguments->plugin_dirs, value);
    if (flag == OPTION_FILES_FROM)
        PUSH(arena, arguments->input_lists, value);
    if (flag == OPTION_OUTPUT)
        arguments->output_path = value;
    if (flag == OPTION_TABLE)
        arguments->table_name = value;
    arguments->strict |= flag == OPTION_STRICT;
    arguments->no_plugin_dirs |= flag == OPTION_NO_PLUGIN_DIRS;
    arguments->run_commands |= flag == OPTION_RUN_COMMANDS;
    arguments->load_plugin_dirs |= flag == OPTION_LOAD_PLUGIN_DIRS;
    arguments->markdown |= flag == OPTION_MARKDOWN;
    arguments->help |= flag == OPTION_HELP;
    arguments->version |= flag == OPTION_VERSION;
    return true;
}

bool parse_arguments(Arena *arena, int argc, char **argv, Arguments *arguments) {
    struct option long_options[IOLENS_COUNT(OPTIONS) + 1] = {};
    for (size_t i = 0; i < IOLENS_COUNT(OPTIONS); i++)
        long_options[i] = (struct option){OPTIONS[i].name,
                                          OPTIONS[i].takes_value ? required_argument : no_argument,
                                          nullptr, get_getopt_key(i)};
    *arguments = (Arguments){};
    for (int key; (key = getopt_long(argc, argv, "-:o:j:h", long_options, nullptr)) != -1;) {
        if (key == '?') {
            report_unknown_option(arena, argv[optind - 1]);
            return false;
        }
        if (key == ':' || (key == 'o' && !*optarg)) {
            log_message("the option '%s' needs a value", key == 'o' ? "-o" : argv[optind - 1]);
            return false;
        }
        if (key == GETOPT_OPERAND)
            PUSH(arena, arguments->positionals, optarg);
        for (size_t i = 0; i < IOLENS_COUNT(OPTIONS); i++)
            if (key == get_getopt_key(i) &&
                !apply_option(arena, OPTIONS[i].flag, optarg, arguments))
                return false;
    }
    for (; optind < argc; optind++)
        PUSH(arena, arguments->positionals, argv[optind]);
    return true;
}

bool validate_command_options(Arena *arena, const Arguments *arguments, const char *command_name,
                              unsigned accepted_options) {
    StringList rejected = list_long_options(arena, arguments->given_options & ~accepted_options);
    for (size_t i = 0; i < rejected.count; i++)
        log_message("the option '%s' does not apply to the command '%s', which accepts: %s",
                    rejected.items[i], command_name,
                    string_join(arena, list_long_options(arena, accepted_options), ", "));
    return rejected.count == 0;
}

const char *quote_shell_argument(Arena *arena, const char *argument) {
    static const char SAFE_CHARACTERS[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*argument && !argument[strspn(argument, SAFE_CHARACTERS)])
        return argument;
    return arena_format(arena, "'%s'",
                        string_join(arena, string_split(arena, argument, '\''), "'\\''"));
}
