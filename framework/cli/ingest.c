#include "cli/output.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "config/overrides.h"
#include "output/csv.h"
#include "store/database.h"
#include "store/load.h"
#include "store/update.h"

#include <sys/stat.h>
#include <unistd.h>

/* Each --set names an option of the plugin, or `join`. */
static bool read_options(CommandContext *context) {
    Arena *arena = &context->arena;
    const Arguments *arguments = &context->arguments;
    const Node *ingest_map = node_create_pair(
        arena, "plugin",
        node_create(arena, NODE_SCALAR, arguments->positionals.items[1], "ingest"));
    const Node *join_map = node_create(arena, NODE_MAP, "", "ingest");
    for (size_t i = 0; i < arguments->overrides.count; i++) {
        const char *assignment = arguments->overrides.items[i];
        const Node **target_map =
            string_equals_ignore_case(
                arena_copy_string(arena, assignment, strcspn(assignment, ".=")), "join")
                ? &join_map
                : &ingest_map;
        *target_map = apply_override(&context->diagnostics, *target_map, assignment);
    }
    context->pipeline.seed = 1;
    return registry_open(arena, &context->registry, arguments->plugin_dirs) &&
           pipeline_read_sources(&context->diagnostics, &context->registry, ingest_map,
                                 node_get_value(join_map, "join"), &context->pipeline) &&
           apply_input_operands(context);
}

/* Returns the table that --table selects. Logs an error and returns NULL if there is none. */
static const Table *select_output_table(CommandContext *context) {
    const TableBuilder *builder = &context->ingest_result.context.builder;
    const char *requested_name = context->arguments.table_name;
    if (!requested_name)
        return &builder->table;
    StringList names = {};
    for (size_t i = 0; i < builder->extras.count; i++)
        PUSH(&context->arena, names, builder->extras.items[i]->name);
    size_t index = string_list_find(names, requested_name);
    if (index < builder->extras.count)
        return &builder->extras.items[index]->table;
    log_message("%s wrote no extra table '%s'; %s", context->pipeline.ingest.stage.label,
                requested_name, format_suggestion(&context->arena, requested_name, names));
    return nullptr;
}

static bool is_existing_store(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && is_store_file(path);
}

static bool is_store_output(const char *output) {
    return has_store_extension(output) || is_existing_store(output);
}

/* With an existing store, `auto` resolves to the store's plugin. */
static ExitCode choose_plugin(CommandContext *context, const char *output) {
    SourceConfig *source = &context->pipeline.ingest;
    if (source->stage.plugin && source->paths.count)
        return EXIT_CODE_SUCCESS;
    if (source->paths.count == 0 || !is_existing_store(output))
        return ingest_discover(&context->diagnostics, &context->registry, source, output,
                               &context->ingest_result);
    const Plugin *plugin = store_find_plugin(&context->registry, output);
    if (!plugin)
        return EXIT_CODE_FAILURE;
    return source_set_plugin(&context->diagnostics, &context->registry, source, plugin)
               ? EXIT_CODE_SUCCESS
               : EXIT_CODE_USAGE;
}

static ExitCode update_store(CommandContext *context, const char *output) {
    const Pipeline *pipeline = &context->pipeline;
    if (pipeline->joins.count || context->arguments.table_name) {
        log_message("a store keeps all of a plugin's tables, and no joins; give %s to the command "
                    "that reads it",
                    pipeline->joins.count ? "the join" : "--table");
        return EXIT_CODE_USAGE;
    }
    if (output_overwrites_input(&context->arena, pipeline->ingest.paths, output))
        return EXIT_CODE_USAGE;
    ExitCode exit_code = choose_plugin(context, output);
    if (exit_code != EXIT_CODE_SUCCESS)
        return exit_code;
    progress_begin("ingest", pipeline->ingest.stage.label, 0);
    exit_code = store_update(output, &pipeline->ingest, pipeline->seed, context->arguments.strict);
    progress_end(&context->arena, &context->timings);
    return exit_code;
}

/* True for /dev/stdout, which must not be reopened: the shell may have opened it for appending. */
static bool is_standard_output(const char *path) {
    struct stat path_status, stdout_status;
    return strncmp(path, "/dev/", strlen("/dev/")) == 0 && stat(path, &path_status) == 0 &&
           fstat(STDOUT_FILENO, &stdout_status) == 0 &&
           path_status.st_dev == stdout_status.st_dev &&
           path_status.st_ino == stdout_status.st_ino &&
           !string_equals_ignore_case(path_get_extension(path), "gz");
}

ExitCode command_ingest(CommandContext *context) {
    const char *output = context->arguments.output_path;
    if (output && string_equals(output, "-"))
        output = nullptr;
    if (!read_options(context))
        return EXIT_CODE_USAGE;
    if (output && is_store_output(output))
        return update_store(context, output);
    bool writes_file = output && !is_standard_output(output);
    const TableFile *existing = nullptr;
    if (writes_file && !validate_table_output(context, output, &existing))
        return EXIT_CODE_USAGE;
    /* There is no skipped.csv here, so standard error names every input that is not used. */
    ExitCode exit_code = read_main_table(context, output, SIZE_MAX);
    if (exit_code != EXIT_CODE_SUCCESS)
        return exit_code;
    const Table *table = select_output_table(context);
    if (!table)
        return EXIT_CODE_USAGE;
    if (writes_file)
        exit_code = write_table_output(context, output, existing, table);
    else
        csv_write_table(stdout, table);
    return context->ingest_result.context.plugin_failed ? EXIT_CODE_FAILURE : exit_code;
}
