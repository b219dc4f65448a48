#include "cli/results.h"

#include "base/string_utils.h"
#include "output/result_files.h"
#include "output/summary.h"
#include "runtime/interrupt.h"

ExitCode write_results(CommandContext *context, ResultSet *results, const char *output_directory) {
    bool is_written =
        !is_interrupted() && write_result_files(&context->arena, results, output_directory);
    result_set_free(results);
    if (!is_written)
        return EXIT_CODE_FAILURE;
    print_summary(stdout, results);
    printf("\nResults are in %s\n", string_escape(&context->arena, output_directory));
    bool ingest_failed = context->ingest_result.context.plugin_failed;
    if (!ingest_failed && !results->plugin_failed)
        return EXIT_CODE_SUCCESS;
    log_message("a plugin failed, so the results are incomplete%s",
                ingest_failed ? "; see the notes in skipped.csv" : "");
    return EXIT_CODE_FAILURE;
}
