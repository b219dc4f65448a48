#include "cli/output.h"

#include "analysis/assignment_results.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "cli/results.h"
#include "config/overrides.h"
#include "config/stored.h"
#include "experiment/groups.h"
#include "model/novelty.h"
#include "model/steps.h"
#include "model/store.h"

enum { MAX_LOGGED_SKIPS = 5 };

/* Result directories are shared like data, so reading one must not run code by default. */
static bool check_stored_commands(CommandContext *context, const char *path,
                                  FittedTransforms transforms) {
    Arena *arena = &context->arena;
    for (size_t i = 0; i < transforms.count && !context->arguments.run_commands; i++) {
        const Settings *settings = transforms.items[i]->settings;
        for (size_t j = 0; j < settings->options.count; j++) {
            if (settings->options.items[j].type != IOLENS_OPTION_COMMAND ||
                !settings->values[j].string)
                continue;
            report_config_error(&context->diagnostics, path,
                                "the transform '%s' would run the command `%s` in %s; if you trust "
                                "it, add --run-commands",
                                transforms.items[i]->plugin->descriptor.name,
                                string_join(arena, list_value_items(&settings->values[j]), " "),
                                settings->values[j].string);
        }
    }
    return context->diagnostics.error_count == 0;
}

static bool load_stored_models(CommandContext *context, json_t *stored, const char *path,
                               Models *models) {
    Diagnostics *diagnostics = &context->diagnostics;
    const Node *root = get_stored_pipeline(diagnostics, stored, path);
    for (size_t i = 0; root && i < context->arguments.overrides.count; i++)
        root = apply_override(diagnostics, root, context->arguments.overrides.items[i]);
    return root &&
           registry_open(&context->arena, &context->registry, context->arguments.plugin_dirs) &&
           read_models(diagnostics, &context->registry, stored, path, models) &&
           check_stored_commands(context, path, models->transforms) &&
           read_stored_pipeline(diagnostics, &context->registry, root, &context->pipeline) &&
           apply_input_operands(context);
}

/* Returns the model of `group`. A period without one uses the latest model; other groups get NULL.
 */
static const Model *find_group_model(const Experiment *experiment, Models models,
                                     const char *group) {
    for (size_t i = 0; i < models.count; i++)
        if (string_equals(models.items[i].group, group))
            return &models.items[i];
    return pipeline_get_period(experiment->pipeline, experiment->table)
               ? &models.items[models.count - 1]
               : nullptr;
}

static void measure_drift(Arena *arena, const Table *table, AssignedGroup *group) {
    LabeledRows rows = {table, group->subset->table_rows, group->labels, group->subset->row_count,
                        group->model->clusters.count};
    find_novel_rows(group->model, table, rows.rows, rows.count, rows.labels, group->distances,
                    group->is_novel);
    group->shifts = describe_feature_shifts(arena, group->model, rows, group->is_novel);
}

static bool assign_groups(Experiment *experiment, Models models, AssignedGroups *groups) {
    Arena *arena = experiment->arena;
    const uint32_t *group_by_row = find_groups(experiment);
    if (!group_by_row)
        return false;
    FeatureFrame frame = apply_filters(arena, experiment->table, experiment->pipeline->steps);
    RowSubsetList subsets = split_frame_by_group(experiment, &frame, nullptr, group_by_row);
    progress_begin("assign", "", (double)frame.rows);
    bool succeeded = replay_transforms(arena, models.transforms, &frame);
    for (size_t i = 0; succeeded && i < subsets.count; i++) {
        const RowSubset *subset = subsets.items[i];
        const char *name = experiment->groups.items[subset->group_index].name;
        AssignedGroup group = {name,
                               subset,
                               find_group_model(experiment, models, name),
                               NEW(arena, int32_t, subset->row_count),
                               NEW(arena, double, subset->row_count),
                               NEW(arena, bool, subset->row_count)};
        succeeded =
            !group.model || predict_labels(group.model, experiment->table, subset->table_rows,
                                           subset->row_count, group.labels, group.distances);
        if (succeeded && group.model)
            measure_drift(arena, experiment->table, &group);
        PUSH(arena, *groups, group);
    }
    progress_end(arena, experiment->timings);
    return succeeded;
}

ExitCode command_assign(CommandContext *context) {
    Arena *arena = &context->arena;
    const char *path = path_join(arena, context->arguments.positionals.items[1], MODEL_FILE);
    Models models = {};
    json_t *stored = open_model_file(&context->diagnostics, path);
    bool is_usable = stored && load_stored_models(context, stored, path, &models);
    json_decref(stored);
    if (!is_usable)
        return EXIT_CODE_USAGE;
    const char *output_directory = context->arguments.output_path;
    if (!output_directory)
        output_directory = arena_format(
            arena, "%s-assigned",
            path_get_basename(arena, context->pipeline.name ? context->pipeline.name : "jobs"));
    if (output_overwrites_input(arena, (StringList){&path, 1}, output_directory))
        return EXIT_CODE_USAGE;
    ExitCode exit_code = validate_output_directory(context, output_directory);
    if (exit_code == EXIT_CODE_SUCCESS)
        exit_code = read_main_table(context, output_directory, MAX_LOGGED_SKIPS);
    if (exit_code != EXIT_CODE_SUCCESS)
        return exit_code;
    table_remove_auxiliary_columns(ingest_get_table(&context->ingest_result));
    Experiment experiment = {arena, &context->pipeline, ingest_get_table(&context->ingest_result),
                             .timings = &context->timings};
    if (!pipeline_check_columns(&context->diagnostics, experiment.pipeline, experiment.table))
        return EXIT_CODE_USAGE;
    AssignedGroups groups = {};
    if (!assign_groups(&experiment, models, &groups))
        return EXIT_CODE_FAILURE;
    ResultSet results =
        build_assignment_results(arena, experiment.pipeline, &context->ingest_result, groups, path);
    return write_results(context, &results, output_directory);
}
