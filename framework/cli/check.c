#include "cli/commands.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "base/text_table.h"
#include "cli/placeholders.h"

#include <errno.h>

static const char *format_k_values(Arena *arena, const ClustererConfig *config) {
    const size_t *k_values = config->k_values.items;
    StringList parts = {};
    for (size_t first = 0, last = 0; first < config->k_values.count; first = ++last) {
        while (last + 1 < config->k_values.count && k_values[last + 1] == k_values[last] + 1)
            last++;
        PUSH(arena, parts,
             last > first ? arena_format(arena, "%zu..%zu", k_values[first], k_values[last])
                          : arena_format(arena, "%zu", k_values[first]));
    }
    return k_values[0] ? string_join(arena, parts, ", ") : "its own";
}

static void add_sweep_rows(TextTable *table, const Pipeline *pipeline, const StageConfig *selector,
                           const char *options) {
    for (size_t i = 0; i < pipeline->clusterers.count; i++) {
        const ClustererConfig *clusterer = &pipeline->clusterers.items[i];
        for (size_t j = 0; j < clusterer->stage.variants.count; j++) {
            text_table_add_row(table);
            text_table_add_cell(table, "%s", selector->label);
            text_table_add_cell(table, "%s", clusterer->stage.label);
            text_table_add_cell(
                table, "%s",
                string_join_nonempty(table->arena, options,
                                     clusterer->stage.variants.items[j].explicit_options));
            text_table_add_cell(table, "%s", format_k_values(table->arena, clusterer));
            text_table_add_cell(table, "%zu", clusterer->k_values.count);
        }
    }
}

static void print_runs(Arena *arena, const Pipeline *pipeline) {
    TextTable table = {.arena = arena};
    PUSH(arena, table.rows, string_split(arena, "selector clusterer options k runs", ' '));
    for (size_t index = 0; index < (size_t)pipeline_count_variants(pipeline); index++) {
        const char *swept_options;
        pipeline_get_variant_steps(arena, pipeline, index, &swept_options);
        for (size_t i = 0; i < pipeline->selectors.count; i++) {
            const StageConfig *selector = &pipeline->selectors.items[i];
            for (size_t j = 0; j < selector->variants.count; j++)
                add_sweep_rows(&table, pipeline, selector,
                               string_join_nonempty(arena, swept_options,
                                                    selector->variants.items[j].explicit_options));
        }
    }
    text_table_print(&table, stdout);
}

static void print_item(Arena *arena, const char *name, const char *text) {
    if (text && *text)
        printf("%-12s%s\n", name, string_escape(arena, text));
}

static void print_command(Arena *arena, const char *label, const OptionValue *command) {
    StringList arguments = list_value_items(command), quoted_arguments = {};
    for (size_t i = 0; i < arguments.count; i++)
        PUSH(arena, quoted_arguments, quote_shell_argument(arena, arguments.items[i]));
    if (quoted_arguments.count)
        print_item(arena, "command",
                   arena_format(arena, "%s  (for %s, in %s)",
                                string_join(arena, quoted_arguments, " "), label, command->string));
}

static void print_command_options(Arena *arena, const char *label, const Settings *settings) {
    for (size_t i = 0; i < settings->options.count; i++)
        if (settings->options.items[i].type == IOLENS_OPTION_COMMAND)
            print_command(arena, label, &settings->values[i]);
}

/* `auto` may choose any ingest plugin. */
static void print_possible_commands(CommandContext *context, const SourceConfig *config) {
    for (size_t i = 0; i < context->registry.plugins.count; i++) {
        const Plugin *plugin = context->registry.plugins.items[i];
        for (size_t j = 0;
             plugin->descriptor.kind == IOLENS_KIND_INGEST && j < plugin->options.count; j++) {
            const iolens_option *option = &plugin->options.items[j];
            if (option->type == IOLENS_OPTION_COMMAND)
                print_command(&context->arena, plugin->descriptor.name,
                              read_parameter_values(&context->diagnostics, option,
                                                    node_get_value(config->options, option->name))
                                  .items);
        }
    }
}

static void print_stage_commands(Arena *arena, const StageConfig *config) {
    if (config->variants.count)
        print_command_options(arena, config->label, config->variants.items);
}

static void print_source_commands(CommandContext *context, const SourceConfig *source) {
    if (source->is_auto)
        print_possible_commands(context, source);
    else
        print_stage_commands(&context->arena, &source->stage);
}

static void print_commands(CommandContext *context) {
    const Pipeline *pipeline = &context->pipeline;
    print_source_commands(context, &pipeline->ingest);
    for (size_t i = 0; i < pipeline->joins.count; i++)
        print_source_commands(context, &pipeline->joins.items[i]);
    for (size_t i = 0; i < pipeline->selectors.count; i++)
        print_stage_commands(&context->arena, &pipeline->selectors.items[i]);
    for (size_t i = 0; i < pipeline->clusterers.count; i++)
        print_stage_commands(&context->arena, &pipeline->clusterers.items[i].stage);
    for (size_t i = 0; i < pipeline->analyses.count; i++)
        print_stage_commands(&context->arena, &pipeline->analyses.items[i]);
    for (size_t i = 0; i < pipeline->steps.count; i++)
        print_command_options(&context->arena, pipeline->steps.items[i].step->name,
                              pipeline->steps.items[i].variants.items);
    /* These include the metrics that others are derived from. */
    for (size_t i = 0; i < pipeline->metrics.count; i++)
        print_command_options(&context->arena, pipeline->metrics.items[i].name,
                              pipeline->metrics.items[i].settings);
}

/* An unknown plugin is an error unless a module that is not loaded could define it. */
static StringList register_unloaded_plugins(CommandContext *context, const Node *root) {
    StringList directories = context->pipeline.plugin_dirs, modules = {};
    for (size_t i = 0; i < directories.count; i++)
        if (!registry_list_unloaded(&context->arena, &context->registry, directories.items[i],
                                    &modules))
            report_config_error(
                &context->diagnostics, node_get_value(root, "plugin_dirs")->source_location,
                "cannot read the plugin directory %s: %s", directories.items[i], strerror(errno));
    return modules.count ? register_placeholders(&context->arena, &context->registry, root)
                         : (StringList){};
}

/* Loading a plugin runs its code, so plugin_dirs is printed first. Commands are never run, and are
 * printed even if the pipeline has errors. `unchecked` receives the plugins that were not loaded.
 */
static bool load_and_print_commands(CommandContext *context, StringList *unchecked) {
    Arena *arena = &context->arena;
    const Arguments *arguments = &context->arguments;
    const Node *root = load_document(context);
    if (!root)
        return false;
    bool loads_plugin_dirs = arguments->load_plugin_dirs && !arguments->no_plugin_dirs;
    StringList directories = context->pipeline.plugin_dirs;
    for (size_t i = 0; i < directories.count; i++) {
        const char *resolved = path_resolve(arena, directories.items[i]);
        print_item(arena, "plugin_dirs",
                   string_join_nonempty(arena, resolved ? resolved : directories.items[i],
                                        loads_plugin_dirs ? "" : " (not loaded)"));
    }
    fflush(stdout);
    if (!load_plugins(context, loads_plugin_dirs))
        return false;
    if (!arguments->no_plugin_dirs)
        *unchecked = register_unloaded_plugins(context, root);
    if (unchecked->count)
        log_message("note: not checked: %s. The pipeline's plugin_dirs are not loaded, since that "
                    "runs their code; if you trust it, add --load-plugin-dirs to check these "
                    "plugins' names, options and commands",
                    string_join(arena, *unchecked, ", "));
    bool is_valid = load_plan(context, root);
    print_commands(context);
    return is_valid && !context->diagnostics.error_count;
}

ExitCode command_check(CommandContext *context) {
    StringList unchecked = {};
    if (!load_and_print_commands(context, &unchecked))
        return EXIT_CODE_USAGE;
    Arena *arena = &context->arena;
    const Pipeline *pipeline = &context->pipeline;
    StringList steps = {}, metrics = {};
    for (size_t i = 0; i < pipeline->steps.count; i++) {
        const StepConfig *config = &pipeline->steps.items[i];
        PUSH(arena, steps,
             string_join_nonempty(arena, config->step->name,
                                  config->variants.count > 1
                                      ? "(swept)"
                                      : config->variants.items[0].explicit_options));
    }
    for (size_t i = 0; i < pipeline->score_columns.count; i++)
        PUSH(arena, metrics, pipeline->score_columns.items[i].name);
    print_item(arena, "ingest", pipeline->ingest.stage.label);
    print_item(arena, "paths", string_join(arena, pipeline->ingest.paths, ", "));
    for (size_t i = 0; i < pipeline->joins.count; i++)
        print_item(arena, "join",
                   string_join_nonempty(arena, pipeline->joins.items[i].stage.label,
                                        string_join(arena, pipeline->joins.items[i].paths, ", ")));
    print_item(arena, "target", pipeline->target.string);
    print_item(arena, "group_by", pipeline->group_by.string);
    print_item(arena, "preprocess", string_join(arena, steps, "; "));
    print_item(arena, "metrics", string_join(arena, metrics, ", "));
    print_item(arena, "rank_by", pipeline->rank_column ? pipeline->rank_column->name : nullptr);
    print_item(arena, "elbow", pipeline->elbow_column ? pipeline->elbow_column->name : nullptr);
    print_item(arena, "max_k",
               pipeline->max_k ? arena_format(arena, "%zu", pipeline->max_k) : nullptr);
    for (size_t i = 0; pipeline->has_analysis_key && i < pipeline->analyses.count; i++)
        print_item(
            arena, "analysis",
            string_join_nonempty(arena, pipeline->analyses.items[i].label,
                                 pipeline->analyses.items[i].variants.items[0].explicit_options));
    putchar('\n');
    if (unchecked.count) {
        printf("%s has no mistake outside the plugins that were not loaded\n", pipeline->name);
        return EXIT_CODE_SUCCESS;
    }
    if (pipeline->clusterers.count == 0) {
        printf("%s is valid\n", pipeline->name);
        return EXIT_CODE_SUCCESS;
    }
    print_runs(arena, pipeline);
    size_t run_count = (size_t)pipeline_count_runs(pipeline);
    printf("\n%s is valid: %zu run%s%s\n", pipeline->name, run_count, get_plural_suffix(run_count),
           pipeline->group_by.string ? " in each group" : "");
    return EXIT_CODE_SUCCESS;
}
