#include "ingest/unrelated.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/column_name.h"

/* The rows and non-empty columns of one input. */
typedef struct {
    const RowSpan *span;
    bool *has_name; /* By name index: whether a cell of that name is filled. */
    size_t feature_count;
    bool is_accepted;
} InputSummary;

typedef struct {
    Arena arena;
    const Table *table;
    NameIndex names; /* A name may have a column of numbers and one of text. */
    size_t *name_by_column;
    bool *is_feature; /* This and is_in_accepted are indexed by name index. */
    bool *is_in_accepted;
    LIST(InputSummary) summaries;
    const InputSummary *largest;
} SchemaComparison;

static void index_column_names(SchemaComparison *comparison) {
    size_t count = comparison->table->columns.count;
    comparison->name_by_column = NEW(&comparison->arena, size_t, count);
    comparison->is_feature = NEW(&comparison->arena, bool, count);
    comparison->is_in_accepted = NEW(&comparison->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        const Column *column = &comparison->table->columns.items[i];
        size_t name = name_index_add(&comparison->arena, &comparison->names, column->name);
        comparison->name_by_column[i] = name;
        comparison->is_feature[name] |=
            column->role == IOLENS_ROLE_FEATURE && !is_id_name(column->name) &&
            !match_name_words(column->name, "*label* _class_ _cluster_");
    }
}

/* Sparse columns are 0 in every input, so they say nothing about one. */
static InputSummary summarize_input(SchemaComparison *comparison, const RowSpan *span) {
    InputSummary summary = {span, NEW(&comparison->arena, bool, comparison->names.names.count)};
    for (size_t i = 0; i < comparison->table->columns.count; i++) {
        const Column *column = &comparison->table->columns.items[i];
        size_t name = comparison->name_by_column[i];
        for (size_t row = span->first; column->type != IOLENS_CELL_SPARSE &&
                                       !summary.has_name[name] && row < span->first + span->count;
             row++) {
            summary.has_name[name] = is_cell_filled(column, row);
            summary.feature_count += summary.has_name[name] && comparison->is_feature[name];
        }
    }
    return summary;
}

static size_t count_shared_columns(const SchemaComparison *comparison, const InputSummary *summary,
                                   const bool *has_name, bool only_features) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->names.names.count; i++)
        count +=
            summary->has_name[i] && has_name[i] && (comparison->is_feature[i] || !only_features);
    return count;
}

static void accept_input(SchemaComparison *comparison, InputSummary *summary) {
    summary->is_accepted = true;
    for (size_t i = 0; i < comparison->names.names.count; i++)
        comparison->is_in_accepted[i] |= summary->has_name[i];
}

/* Returns whether most values of `summary` in `column` also occur in accepted inputs. */
static bool has_overlapping_values(const SchemaComparison *comparison, const InputSummary *summary,
                                   const Column *column) {
    Arena arena = {};
    NameIndex values = {};
    for (size_t i = 0; i < comparison->summaries.count; i++) {
        const RowSpan *span = comparison->summaries.items[i].span;
        for (size_t row = 0; comparison->summaries.items[i].is_accepted && row < span->count; row++)
            if (is_cell_filled(column, span->first + row))
                name_index_add(&arena, &values,
                               column_get_string(&arena, column, span->first + row));
    }
    size_t repeat_count = 0;
    for (size_t row = 0; row < summary->span->count; row++) {
        const char *value = column_get_string(&arena, column, summary->span->first + row);
        repeat_count += value && name_index_find(&values, value) < values.names.count;
    }
    arena_free(&arena);
    return 2 * repeat_count > summary->span->count;
}

/* Returns whether a key column shows that the jobs of `summary` are already in accepted inputs. */
static bool describes_same_jobs(const SchemaComparison *comparison, const InputSummary *summary) {
    bool shares_features =
        count_shared_columns(comparison, summary, comparison->is_in_accepted, true) > 0;
    for (size_t i = 0; i < comparison->table->columns.count; i++) {
        const Column *column = &comparison->table->columns.items[i];
        size_t name = comparison->name_by_column[i];
        bool is_key = is_job_id_name(column->name) ||
                      match_name_words(column->name, "_id_ _job_ _log_") ||
                      (!shares_features && match_name_words(column->name, "*name_ *file_ *path_"));
        if (is_key && summary->has_name[name] && comparison->is_in_accepted[name] &&
            has_overlapping_values(comparison, summary, column))
            return true;
    }
    return false;
}

/* Accepts inputs that have most features of the largest input. Then, until nothing changes, accepts
 * inputs that have features, share a column with the accepted inputs, and do not repeat their jobs.
 */
static void accept_related_inputs(SchemaComparison *comparison) {
    InputSummary *summaries = comparison->summaries.items;
    for (size_t i = 0; i < comparison->summaries.count; i++)
        if (2 * count_shared_columns(comparison, &summaries[i], comparison->largest->has_name,
                                     true) >
            comparison->largest->feature_count)
            accept_input(comparison, &summaries[i]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < comparison->summaries.count; i++) {
            if (!summaries[i].is_accepted && !summaries[i].span->input->skip_reason &&
                summaries[i].feature_count > 0 &&
                count_shared_columns(comparison, &summaries[i], comparison->is_in_accepted, false) >
                    0 &&
                !describes_same_jobs(comparison, &summaries[i])) {
                accept_input(comparison, &summaries[i]);
                has_changed = true;
            }
        }
    }
}

static bool is_larger(const InputSummary *summary, const InputSummary *other) {
    if (summary->feature_count != other->feature_count)
        return summary->feature_count > other->feature_count;
    return summary->span->count != other->span->count
               ? summary->span->count > other->span->count
               : summary->span->input->position < other->span->input->position;
}

/* Skips `input`, unless it has features and no shared column: that may be a table of jobs, so it is
 * accepted with a note. */
static void handle_unrelated_input(SchemaComparison *comparison, InputSummary *summary,
                                   Arena *arena, Input *input, bool prints_notes) {
    bool is_disjoint =
        count_shared_columns(comparison, summary, comparison->is_in_accepted, false) == 0;
    const char *cause = is_disjoint                   ? "it has no column in common with"
                        : summary->feature_count == 0 ? "it has labels but no features, unlike"
                                                      : "it has other columns for the jobs of";
    const char *message =
        arena_format(arena, "%s %s; to add its columns to the jobs, use --set 'join={paths: %s}'",
                     cause, comparison->largest->span->input->path, input->path);
    if (!is_disjoint || summary->feature_count == 0) {
        input->skip_reason = message;
        return;
    }
    accept_input(comparison, summary);
    accept_related_inputs(comparison);
    if (prints_notes)
        log_message("note: %s is read as more jobs, but %s", input->path, message);
}

static void remove_unused_columns(SchemaComparison *comparison, Table *table) {
    bool *is_removed = NEW(&comparison->arena, bool, table->columns.count);
    for (const InputSummary *summary = comparison->summaries.items;
         summary < comparison->summaries.items + comparison->summaries.count; summary++) {
        for (size_t i = 0; !summary->is_accepted && i < table->columns.count; i++) {
            size_t name = comparison->name_by_column[i];
            is_removed[i] |=
                !comparison->is_in_accepted[name] &&
                (summary->has_name[name] ||
                 string_equals(table->columns.items[i].source, summary->span->input->path));
        }
    }
    table_remove_columns(table, is_removed);
}

void skip_unrelated_tables(IngestContext *context, InputList inputs, bool prints_notes) {
    TableBuilder *builder = &context->builder;
    if (builder->spans.count < 2 ||
        !plugin_has_flag(context->entry->plugin, IOLENS_READS_ANY_COLUMNS))
        return;
    SchemaComparison comparison = {.table = &builder->table};
    index_column_names(&comparison);
    for (const RowSpan *span = builder->spans.items;
         span < builder->spans.items + builder->spans.count; span++)
        if (!span->input->skip_reason && !span->input->left_out_reason)
            PUSH(&comparison.arena, comparison.summaries, summarize_input(&comparison, span));
    for (size_t i = 0; i < comparison.summaries.count; i++)
        if (!comparison.largest || is_larger(&comparison.summaries.items[i], comparison.largest))
            comparison.largest = &comparison.summaries.items[i];
    if (comparison.largest && comparison.largest->feature_count > 0) {
        accept_related_inputs(&comparison);
        for (InputSummary *summary = comparison.summaries.items;
             summary < comparison.summaries.items + comparison.summaries.count; summary++)
            if (!summary->is_accepted)
                handle_unrelated_input(&comparison, summary, &context->arena,
                                       inputs.items[summary->span->input->position], prints_notes);
        remove_unused_columns(&comparison, &builder->table);
    }
    arena_free(&comparison.arena);
}
