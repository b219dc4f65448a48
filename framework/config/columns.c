/* Checks the column names in a pipeline against a table. */
#include "config/pipeline.h"

#include "base/replace.h"
#include "base/string_utils.h"

#include <fnmatch.h>

bool column_matches(const char *pattern, const char *name) {
    return string_equals_ignore_case(pattern, name) || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

bool column_matches_any(const char *const *patterns, const char *name) {
    while (*patterns && !column_matches(*patterns, name))
        patterns++;
    return *patterns != nullptr;
}

const Period *pipeline_get_period(const Pipeline *pipeline, const Table *table) {
    const char *name = pipeline->group_by.string;
    for (size_t i = 0; name && i < PERIOD_COUNT; i++)
        if (PERIODS[i].name_format && string_equals_ignore_case(name, PERIODS[i].name) &&
            !table_find_column(table, name))
            return &PERIODS[i];
    return nullptr;
}

const char *find_missing_meaning(const Plugin *analysis, const Table *table) {
    Arena arena = {};
    const char *const *meanings = analysis->analysis.required_meanings;
    for (; meanings && *meanings; meanings++) {
        StringList alternatives = string_split(&arena, *meanings, '|');
        bool is_present = false;
        for (size_t i = 0; i < alternatives.count && !is_present; i++)
            is_present = table_find_column_by_meaning(table, alternatives.items[i]);
        if (!is_present)
            break;
    }
    arena_free(&arena);
    return meanings ? *meanings : nullptr;
}

/* A default analysis is skipped instead. */
static void check_analyses(Diagnostics *diagnostics, const Pipeline *pipeline, const Table *table) {
    for (size_t i = 0; pipeline->has_analysis_key && i < pipeline->analyses.count; i++) {
        const StageConfig *config = &pipeline->analyses.items[i];
        const char *meaning = find_missing_meaning(config->plugin, table);
        if (meaning)
            report_config_error(
                diagnostics, config->source_location,
                "analysis '%s' requires a column with the meaning '%s', and the table has "
                "none; remove the entry, or read inputs that have such a column",
                config->label, replace_substrings(diagnostics->arena, meaning, "|", "' or '"));
    }
}

static const Column *require_column(Diagnostics *diagnostics, const Table *table, const char *name,
                                    const char *location) {
    const Column *column = table_find_column(table, name);
    if (!column)
        report_config_error(diagnostics, location, "the table has no column '%s'; %s", name,
                            format_suggestion(diagnostics->arena, name,
                                              table_list_column_names(diagnostics->arena, table)));
    return column;
}

void require_matching_column(Diagnostics *diagnostics, const Table *table, const char *pattern,
                             const char *location) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (column_matches(pattern, table->columns.items[i].name))
            return;
    require_column(diagnostics, table, pattern, location);
}

/* By convention, the options `column` and `columns` name columns. */
static void check_column_options(Diagnostics *diagnostics, const Table *table, OptionTable options,
                                 const ParameterValues *parameters, bool checks_patterns) {
    for (size_t i = 0; i < options.count; i++) {
        for (size_t j = 0; j < parameters[i].count; j++) {
            const OptionValue *value = &parameters[i].items[j];
            if (string_equals(options.items[i].name, "column"))
                require_column(diagnostics, table, value->string, value->source_location);
            if (checks_patterns && string_equals(options.items[i].name, "columns") &&
                value->source_location)
                for (const char *const *pattern = value->list; *pattern; pattern++)
                    require_matching_column(diagnostics, table, *pattern, value->source_location);
        }
    }
}

/* After a transform that may add columns, patterns can be checked only when the step runs. */
static void check_steps(Diagnostics *diagnostics, const Table *table, StepConfigList steps) {
    bool knows_all_columns = true;
    for (size_t i = 0; i < steps.count; i++) {
        const Step *step = steps.items[i].step;
        if (step->plugin)
            knows_all_columns &= !step->plugin->transform.apply;
        else
            check_column_options(diagnostics, table, step->options, steps.items[i].parameters,
                                 knows_all_columns);
    }
}

bool pipeline_check_columns(Diagnostics *diagnostics, const Pipeline *pipeline,
                            const Table *table) {
    const OptionValue *target = &pipeline->target, *group_by = &pipeline->group_by;
    const Column *column =
        target->string ? require_column(diagnostics, table, target->string, target->source_location)
                       : nullptr;
    if (column && column->type == IOLENS_CELL_TEXT)
        report_config_error(diagnostics, target->source_location,
                            "the target must hold numbers, and '%s' holds text", column->name);

    if (pipeline_get_period(pipeline, table)) {
        if (!table_find_column_by_meaning(table, IOLENS_MEANS_START_TIME))
            report_config_error(
                diagnostics, group_by->source_location,
                "grouping by %s needs the jobs' start times, and the table has none",
                group_by->string);
    } else if (group_by->string && !table_find_column(table, group_by->string)) {
        StringList known_names = string_split(diagnostics->arena, "day week month", ' ');
        for (size_t i = 0; i < table->columns.count; i++)
            PUSH(diagnostics->arena, known_names, table->columns.items[i].name);
        report_config_error(diagnostics, group_by->source_location,
                            "'%s' is neither a period nor a column; %s", group_by->string,
                            format_suggestion(diagnostics->arena, group_by->string, known_names));
    }

    check_steps(diagnostics, table, pipeline->steps);
    check_analyses(diagnostics, pipeline, table);
    for (size_t i = 0; i < pipeline->metric_configs.count; i++) {
        const StageConfig *metric = &pipeline->metric_configs.items[i];
        if (plugin_has_flag(metric->plugin, IOLENS_NEEDS_KNOWN_LABELS))
            check_column_options(diagnostics, table, metric->plugin->options, metric->parameters,
                                 false);
    }
    return !diagnostics->error_count;
}
