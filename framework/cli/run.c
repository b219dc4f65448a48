#include "cli/output.h"

#include "analysis/run_results.h"
#include "base/string_utils.h"
#include "cli/results.h"

enum { MAX_LOGGED_SKIPS = 5 };

static void report_missing_values(const PreprocessVariant *variant) {
    size_t dropped_count = 0, filled_count = 0, cell_count = 0;
    for (size_t i = 0; i < variant->reports.count; i++) {
        const StepReport *report = &variant->reports.items[i];
        if (!string_equals(report->step, MISSING_STEP.name))
            continue;
        dropped_count += report->dropped.count;
        filled_count += report->filled.count;
        cell_count += report->cells_changed;
    }
    if (dropped_count || filled_count)
        log_message("note: missing values: dropped %zu feature%s, filled %zu cell%s in %zu; "
                    "run.json lists them",
                    dropped_count, get_plural_suffix(dropped_count), cell_count,
                    get_plural_suffix(cell_count), filled_count);
}

ExitCode command_run(CommandContext *context) {
    Arena *arena = &context->arena;
    Pipeline *pipeline = &context->pipeline;
    IngestResult *ingest_result = &context->ingest_result;
    if (!load_pipeline(context))
        return EXIT_CODE_USAGE;
    const char *output_directory = context->arguments.output_path;
    if (!output_directory)
        output_directory = arena_format(arena, "%s-results", pipeline->name);
    ExitCode exit_code = validate_output_directory(context, output_directory);
    if (exit_code == EXIT_CODE_SUCCESS)
        exit_code = read_main_table(context, output_directory, MAX_LOGGED_SKIPS);
    if (exit_code != EXIT_CODE_SUCCESS)
        return exit_code;
    table_remove_auxiliary_columns(ingest_get_table(ingest_result));
    if (!pipeline_check_columns(&context->diagnostics, pipeline, ingest_get_table(ingest_result)))
        return EXIT_CODE_USAGE;

    Experiment experiment = {arena, pipeline, ingest_get_table(ingest_result),
                             .timings = &context->timings};
    bool has_clusterers = pipeline->clusterers.count > 0;
    if (has_clusterers && !experiment_run(&experiment))
        return EXIT_CODE_FAILURE;
    ResultSet results =
        build_run_results(arena, pipeline, ingest_result, context->join_reports,
                          has_clusterers ? &experiment : nullptr, &context->timings);
    if (has_clusterers)
        report_missing_values(experiment.variants.items[0]);
    exit_code = write_results(context, &results, output_directory);
    if (exit_code == EXIT_CODE_SUCCESS && experiment.has_plugin_failure) {
        log_message("a plugin failed, so the results are incomplete; see the notes in scores.csv");
        return EXIT_CODE_FAILURE;
    }
    return exit_code;
}
