/* Reads the inputs on the command line into the main table. */
#include "cli/commands.h"

bool apply_input_operands(CommandContext *context) {
    const Arguments *arguments = &context->arguments;
    StringList paths = {};
    for (size_t i = 2; i < arguments->positionals.count; i++)
        PUSH(&context->arena, paths, arguments->positionals.items[i]);
    for (size_t i = 0; i < arguments->input_lists.count; i++)
        if (!read_path_list(&context->arena, arguments->input_lists.items[i], &paths))
            return false;
    if (paths.count || arguments->input_lists.count)
        context->pipeline.ingest.paths = paths;
    return true;
}

static ExitCode apply_joins(CommandContext *context) {
    ExitCode exit_code = EXIT_CODE_SUCCESS;
    for (size_t i = 0; i < context->pipeline.joins.count && exit_code == EXIT_CODE_SUCCESS; i++) {
        SourceConfig *join = &context->pipeline.joins.items[i];
        JoinReport report = {};
        progress_begin("join", join->stage.label, 1);
        exit_code = join_apply(&context->diagnostics, &context->registry, join,
                               context->pipeline.seed, context->ingest_result.cache,
                               ingest_get_table(&context->ingest_result), &report);
        progress_end(&context->arena, &context->timings);
        PUSH(&context->arena, context->join_reports, report);
    }
    return exit_code;
}

ExitCode read_main_table(CommandContext *context, const char *output_path,
                         size_t max_logged_skips) {
    Pipeline *pipeline = &context->pipeline;
    IngestResult *ingest_result = &context->ingest_result;
    bool overwrites_input =
        output_overwrites_input(&context->arena, pipeline->ingest.paths, output_path);
    for (size_t i = 0; i < pipeline->joins.count; i++)
        overwrites_input |=
            output_overwrites_input(&context->arena, pipeline->joins.items[i].paths, output_path);
    if (overwrites_input)
        return EXIT_CODE_USAGE;
    ExitCode exit_code = ingest_discover(&context->diagnostics, &context->registry,
                                         &pipeline->ingest, output_path, ingest_result);
    if (exit_code != EXIT_CODE_SUCCESS)
        return exit_code;
    progress_begin("ingest", pipeline->ingest.stage.label, (double)ingest_result->inputs.count);
    exit_code = ingest_read(&pipeline->ingest, pipeline->seed, context->arguments.strict,
                            max_logged_skips, ingest_result);
    progress_end(&context->arena, &context->timings);
    return exit_code == EXIT_CODE_SUCCESS ? apply_joins(context) : exit_code;
}
