#include "cli/commands.h"

#include "base/string_utils.h"
#include "config/overrides.h"
#include "config/stage_config.h"
#include "conformance/checks.h"
#include "plugin/child.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"

#include <stdio.h>

enum { DEFAULT_TIMEOUT_SECONDS = 120 };

/* Logs an error and returns false if an option has neither a default nor a value in `option_map`.
 */
static bool require_option_values(const PluginUnderTest *subject, const Node *option_map) {
    OptionTable options = subject->plugin->options;
    for (size_t i = 0; i < options.count; i++) {
        if (!options.items[i].fallback && !node_get_value(option_map, options.items[i].name)) {
            log_message("plugin '%s' requires option '%s'; pass --set %s=VALUE",
                        subject->plugin->descriptor.name, options.items[i].name,
                        options.items[i].name);
            return false;
        }
    }
    return true;
}

static const char *check_options_in_child(void *stage_config) {
    Diagnostics diagnostics = {.arena = &(Arena){}};
    check_stage_options(&diagnostics, stage_config);
    return diagnostics.error_count ? "refused" : "";
}

/* Leaves subject->settings NULL if a required option has no value. Logs any error. */
static ExitCode read_settings(CommandContext *context, PluginUnderTest *subject,
                              unsigned timeout_seconds) {
    Diagnostics *diagnostics = &context->diagnostics;
    const Plugin *plugin = subject->plugin;
    const Node *option_map = node_create(diagnostics->arena, NODE_MAP, "", plugin->descriptor.name);
    if (plugin->descriptor.kind == IOLENS_KIND_METRIC &&
        plugin_has_flag(plugin, IOLENS_NEEDS_KNOWN_LABELS))
        option_map = apply_override(diagnostics, option_map, "column=known");
    for (size_t i = 0; i < context->arguments.overrides.count; i++)
        option_map = apply_override(diagnostics, option_map, context->arguments.overrides.items[i]);
    if (!diagnostics->error_count && !require_option_values(subject, option_map))
        return EXIT_CODE_SUCCESS;
    StageConfig entry = {.source_location = plugin->path, .plugin = plugin};
    entry.parameters =
        read_parameter_grid(diagnostics, plugin->options, option_map, plugin->descriptor.name, "");
    entry.variants = expand_parameter_grid(diagnostics, plugin->options, entry.parameters,
                                           entry.source_location);
    entry.variants.count = 1; /* Only the first variant of a sweep is tested. */
    ExitCode error_code = context->arguments.overrides.count ? EXIT_CODE_USAGE : EXIT_CODE_FAILURE;
    if (diagnostics->error_count)
        return error_code;
    ChildResult child =
        child_run(diagnostics->arena, check_options_in_child, &entry, timeout_seconds);
    if (!child.output) {
        log_message("plugin '%s': the `check` callback %s", plugin->descriptor.name,
                    child.exit_description);
        return EXIT_CODE_FAILURE;
    }
    subject->settings = entry.variants.items;
    return *child.output ? error_code : EXIT_CODE_SUCCESS;
}

static ExitCode run_checks(const PluginUnderTest *subject, unsigned timeout_seconds) {
    static const char *const STATUS_NAMES[] = {"ok", "FAILED", "skipped"};
    const iolens_plugin *descriptor = &subject->plugin->descriptor;
    size_t counts[IOLENS_COUNT(STATUS_NAMES)] = {};
    printf("%s %s (%s)\n", descriptor->name, string_escape(subject->arena, descriptor->version),
           get_kind_name(descriptor->kind));
    for (const Check *check = CHECKS; check < CHECKS + CHECK_COUNT; check++) {
        if (check->applies && !check->applies(subject->plugin))
            continue;
        CheckResult result = run_check(check, subject, timeout_seconds);
        if (is_interrupted())
            return EXIT_CODE_FAILURE;
        counts[result.status]++;
        printf("  %-7s  %-12s  %s\n", STATUS_NAMES[result.status], check->name,
               string_escape(subject->arena, result.reason ? result.reason : check->description));
    }
    printf("%zu passed, %zu failed, %zu skipped\n", counts[CHECK_PASSED], counts[CHECK_FAILED],
           counts[CHECK_SKIPPED]);
    return counts[CHECK_FAILED] ? EXIT_CODE_FAILURE : EXIT_CODE_SUCCESS;
}

ExitCode command_plugin_test(CommandContext *context) {
    Arena *arena = &context->arena;
    StringList positionals = context->arguments.positionals;
    unsigned timeout_seconds = context->arguments.time_limit_seconds
                                   ? (unsigned)context->arguments.time_limit_seconds
                                   : DEFAULT_TIMEOUT_SECONDS;
    pool_stop(); /* run_check forks; each child starts its own thread pool. */
    PluginUnderTest subject = {
        arena, .plugin = registry_open_file(arena, &context->registry, positionals.items[1])};
    if (!subject.plugin)
        return EXIT_CODE_FAILURE;
    if (positionals.count > 2 && subject.plugin->descriptor.kind != IOLENS_KIND_INGEST) {
        log_message("unexpected argument '%s': only an ingest plugin takes INPUT files, and each "
                    "command tests one module",
                    positionals.items[2]);
        return EXIT_CODE_USAGE;
    }
    InputList inputs =
        discover_inputs(arena, (StringList){positionals.items + 2, positionals.count - 2}, nullptr);
    for (size_t i = 0; i < inputs.count; i++) {
        if (inputs.items[i]->skip_reason || inputs.items[i]->content) {
            log_message("invalid INPUT '%s': %s", inputs.items[i]->path,
                        inputs.items[i]->skip_reason
                            ? inputs.items[i]->skip_reason
                            : "it is read repeatedly, so it must be a regular file");
            return EXIT_CODE_USAGE;
        }
        PUSH(arena, subject.sample_paths, inputs.items[i]->path);
    }
    ExitCode exit_code = read_settings(context, &subject, timeout_seconds);
    return exit_code == EXIT_CODE_SUCCESS ? run_checks(&subject, timeout_seconds) : exit_code;
}
