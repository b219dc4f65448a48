#include "ingest/join.h"

#include "base/string_utils.h"
#include "common/column_name.h"
#include "ingest/allocations.h"
#include "ingest/roles.h"

#include <math.h>

/* If `option` has its default value, any job id column substitutes for jobID. */
static const Column *find_key_column(Diagnostics *diagnostics, const SourceConfig *entry,
                                     const Table *table, const char *name, const char *option) {
    const Column *column = table_find_column(table, name);
    bool may_infer =
        !settings_get_value(entry->join_options, option)->source_location && is_job_id_name(name);
    if (!column && may_infer)
        column = find_job_id_column(table);
    if (!column)
        report_config_error(diagnostics, entry->stage.source_location,
                            "the %s table has no column '%s' to join on; set '%s' (%s)",
                            string_equals(option, "on") ? "jobs'" : "joined", name, option,
                            format_suggestion(diagnostics->arena, name,
                                              table_list_column_names(diagnostics->arena, table)));
    return column;
}

/* Returns the key column of `other`, or NULL after reporting an error. */
static const Column *match_rows(Diagnostics *diagnostics, const SourceConfig *entry,
                                const Table *jobs, const Table *other, Matches *matches) {
    const char *on = settings_get_string(entry->join_options, "on"),
               *key = settings_get_string(entry->join_options, "key");
    const Column *job_keys = find_key_column(diagnostics, entry, jobs, on, "on");
    const Column *row_keys = find_key_column(diagnostics, entry, other, key ? key : on, "key");
    if (!job_keys || !row_keys)
        return nullptr;
    match_by_key(jobs, job_keys, other, row_keys, matches);
    if (is_job_id_name(row_keys->name))
        filter_allocations(jobs, other, matches);
    return row_keys;
}

static bool are_cells_equal(const Column *column, size_t a, size_t b) {
    return column->strings ? string_equals(column->strings[a], column->strings[b])
                           : column_get_number(column, a) == column_get_number(column, b);
}

/* If rows with the same key have conflicting values, the destination cell stays missing. */
static void copy_column(const Matches *matches, const Column *source_column, Table *jobs,
                        Column *destination_column, JoinReport *report) {
    const size_t CONFLICT = SIZE_MAX;
    size_t *source_rows =
        NEW(matches->arena, size_t, matches->groups.count); /* 1-based; 0 for none. */
    for (size_t group = 0; group < matches->groups.count; group++) {
        size_t *source = &source_rows[group];
        for (const RowLink *link = matches->groups.items[group]; link && *source != CONFLICT;
             link = link->next)
            if (is_cell_filled(source_column, link->row))
                *source = !*source || are_cells_equal(source_column, *source - 1, link->row)
                              ? link->row + 1
                              : CONFLICT;
    }
    for (size_t row = 0; row < jobs->row_count; row++) {
        size_t group = matches->group_by_job[row];
        size_t source = group == NO_GROUP ? 0 : source_rows[group];
        bool has_value = source && source != CONFLICT;
        report->conflicting_cell_count += source == CONFLICT;
        if (!source_column->strings)
            table_set_number(jobs, destination_column, row,
                             has_value ? column_get_number(source_column, source - 1) : NAN);
        else if (has_value)
            table_set_string(jobs, destination_column, row, source_column->strings[source - 1]);
    }
    arena_release(matches->arena, source_rows);
}

static void copy_columns(Diagnostics *diagnostics, const SourceConfig *entry,
                         const Matches *matches, const Table *other, const Column *key_column,
                         Table *jobs, JoinReport *report) {
    const char *const *column_patterns = settings_get_value(entry->join_options, "columns")->list;
    const char *prefix = settings_get_string(entry->join_options, "prefix");
    for (const char *const *pattern = column_patterns; pattern && *pattern; pattern++)
        require_matching_column(diagnostics, other, *pattern, entry->stage.source_location);
    for (size_t i = 0; i < other->columns.count && !diagnostics->error_count; i++) {
        Column source_column = other->columns.items[i];
        if (&other->columns.items[i] == key_column ||
            (column_patterns && !column_matches_any(column_patterns, source_column.name)))
            continue;
        const char *name =
            arena_format(matches->arena, "%s%s", prefix ? prefix : "", source_column.name);
        source_column.source = entry->stage.label;
        if (table_find_column(jobs, name))
            report_config_error(
                diagnostics, entry->stage.source_location,
                "both tables have a column '%s'; give the join a 'prefix', or list its 'columns'",
                name);
        else
            copy_column(matches, &source_column, jobs,
                        table_add_column_like(jobs, &source_column, name), report);
    }
}

static void count_matches(const Matches *matches, size_t job_count, size_t row_count,
                          JoinReport *report) {
    bool *is_group_used = NEW(matches->arena, bool, matches->groups.count);
    bool *is_row_used = NEW(matches->arena, bool, row_count);
    for (size_t job = 0; job < job_count; job++) {
        size_t group = matches->group_by_job[job];
        report->matched_job_count += group != NO_GROUP;
        if (group == NO_GROUP || is_group_used[group])
            continue;
        is_group_used[group] = true;
        for (const RowLink *link = get_job_rows(matches, job); link; link = link->next)
            is_row_used[link->row] = true;
    }
    report->unmatched_job_count = job_count - report->matched_job_count;
    for (size_t row = 0; row < row_count; row++)
        report->unmatched_row_count += !is_row_used[row];
}

static void log_join_report(Arena *arena, const JoinReport *report, size_t rejected_job_count) {
    const char *text = arena_format(
        arena, "%zu of %zu jobs matched, %zu unmatched", report->matched_job_count,
        report->matched_job_count + report->unmatched_job_count, report->unmatched_job_count);
    if (rejected_job_count)
        text = arena_format(arena, "%s (%zu with an id of another time or user)", text,
                            rejected_job_count);
    if (report->unmatched_row_count)
        text = arena_format(arena, "%s; %zu of its rows matched no job", text,
                            report->unmatched_row_count);
    if (report->conflicting_cell_count)
        text = arena_format(arena, "%s; %zu cell%s left empty where rows with one key disagree",
                            text, report->conflicting_cell_count,
                            get_plural_suffix(report->conflicting_cell_count));
    log_message("note: join %s: %s", report->plugin, text);
}

static void join_table(Diagnostics *diagnostics, const SourceConfig *entry, const Table *other,
                       Table *jobs, JoinReport *report) {
    Arena arena = {};
    Matches matches = {&arena, NEW(&arena, size_t, jobs->row_count)};
    *report = (JoinReport){.plugin = entry->stage.label};
    bool has_key = entry->stage.plugin->ingest.read != nullptr;
    const Column *key_column =
        has_key ? match_rows(diagnostics, entry, jobs, other, &matches) : nullptr;
    if (!has_key)
        match_by_position(other, &matches);
    size_t first_column = jobs->columns.count;
    if (!has_key || key_column) {
        count_matches(&matches, jobs->row_count, other->row_count, report);
        report->unmatched_row_count = has_key ? report->unmatched_row_count : 0;
        copy_columns(diagnostics, entry, &matches, other, key_column, jobs, report);
    }
    if (!diagnostics->error_count) {
        log_join_report(&arena, report, matches.rejected_job_count);
        infer_column_roles(entry, jobs, first_column);
    }
    arena_free(&arena);
}

/* Defaults skip_invalid_rows to true: in a join, an invalid row loses only its own values. */
static void enable_skipping_invalid_rows(Arena *arena, StageConfig *entry) {
    Settings *settings = entry->variants.items;
    OptionValue *values =
        arena_copy(arena, settings->values, settings->options.count, sizeof(OptionValue));
    for (size_t i = 0; i < settings->options.count; i++)
        if (string_equals(settings->options.items[i].name, IOLENS_SKIP_INVALID_ROWS) &&
            !values[i].source_location)
            values[i].number = 1;
    settings->values = values;
}

ExitCode join_apply(Diagnostics *diagnostics, const Registry *registry, SourceConfig *entry,
                    uint64_t seed, const IngestCache *cache, Table *jobs, JoinReport *report) {
    IngestResult other = {.cache = cache};
    ExitCode exit_code = ingest_discover(diagnostics, registry, entry, nullptr, &other);
    if (exit_code == EXIT_CODE_SUCCESS)
        enable_skipping_invalid_rows(diagnostics->arena, &entry->stage);
    if (exit_code == EXIT_CODE_SUCCESS)
        exit_code = entry->stage.plugin->ingest.read
                        ? ingest_read(entry, seed, true, SIZE_MAX, &other)
                        : join_describe(&entry->stage, seed, jobs, &other);
    if (exit_code == EXIT_CODE_SUCCESS)
        join_table(diagnostics, entry, ingest_get_table(&other), jobs, report);
    ingest_free(&other);
    return diagnostics->error_count ? EXIT_CODE_USAGE : exit_code;
}
