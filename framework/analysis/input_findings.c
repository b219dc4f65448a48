/* The host's findings about the inputs, rows and features that were not used. */
#include "analysis/builder.h"

#include "base/replace.h"
#include "base/string_utils.h"
#include "common/format.h"
#include "common/minmax.h"

enum { MAX_REASONS = 20, MAX_NAMED_INPUTS = 200, MAX_PREPROCESS_VARIANTS = 8 };

/* Large archives always have a few damaged files, which skipped.csv lists. */
constexpr double MIN_SKIPPED_SHARE = 0.05;

static const char HIDDEN_PATH[] = "(a path)";

static void add_warning(ResultBuilder *builder, const char *text) {
    findings_add(builder->arena, &builder->results->findings,
                 (Finding){IOLENS_FINDING_WARNING, IOLENS_OUTPUT_SUMMARY | IOLENS_OUTPUT_REPORT,
                           .position = 200, .text = text});
}

void add_input_warnings(ResultBuilder *builder) {
    const IngestResult *ingest_result = builder->ingest_result;
    double share = (double)ingest_result->skipped_count / (double)ingest_result->inputs.count;
    if (share >= MIN_SKIPPED_SHARE)
        add_warning(builder,
                    arena_format(builder->arena,
                                 "%zu of %zu inputs (%.0f%%) were skipped and are in no figure; "
                                 "skipped.csv has the reasons.",
                                 ingest_result->skipped_count, ingest_result->inputs.count,
                                 100 * share));
    if (ingest_result->context.outdated_job_count)
        add_warning(
            builder,
            arena_format(builder->arena,
                         "%zu of %zu %s were stored by %s %s and keep its values; `iolens ingest` "
                         "updates those whose inputs still exist.",
                         ingest_result->context.outdated_job_count, builder->table->row_count,
                         builder->row_plural, ingest_result->context.entry->plugin->descriptor.name,
                         ingest_result->context.outdated_versions));
}

/* Reports get shared, and a path can name a person or a project. A reason can have the paths that
 * its input has in its fields. */
static const char *format_shareable_reason(const ResultBuilder *builder, const Input *input) {
    const char *reason = input->skip_reason ? input->skip_reason : input->left_out_reason;
    if (builder->pipeline->paths_in_report)
        return reason;
    if (input->original)
        return "a copy of another input";
    /* A short name without a directory could be a word of the reason. */
    return strchr(input->path, '/')
               ? replace_substrings(builder->arena, reason, input->path, HIDDEN_PATH)
               : reason;
}

/* The user may have written a path as the value of any option, as in a filter. */
static const char *format_shareable_options(const ResultBuilder *builder, const char *options) {
    StringList words = string_split(builder->arena, options, ' ');
    for (size_t i = 0; !builder->pipeline->paths_in_report && i < words.count; i++)
        words.items[i] = strchr(words.items[i], '/') ? HIDDEN_PATH : words.items[i];
    return string_join(builder->arena, words, " ");
}

static void write_unused_inputs(const ResultBuilder *builder, const FindingWriter *writer) {
    Arena *arena = builder->arena;
    const InputList *inputs = &builder->ingest_result->inputs;
    TextTable reasons = text_table_create(arena, "inputs,reason"),
              named = text_table_create(arena, "input,reason");
    NameIndex distinct = {};
    size_t counts[MAX_REASONS + 1] = {};
    for (size_t i = 0; i < inputs->count; i++) {
        const Input *input = inputs->items[i];
        if (!input->skip_reason && !input->left_out_reason)
            continue;
        const char *reason = format_shareable_reason(builder, input);
        counts[min_size(name_index_add(arena, &distinct, reason), MAX_REASONS)]++;
        if (builder->pipeline->paths_in_report && named.rows.count <= MAX_NAMED_INPUTS) {
            text_table_add_row(&named);
            text_table_add_cell(&named, "%s", input->path);
            text_table_add_cell(&named, "%s", reason);
        }
    }
    for (size_t i = 0; i < min_size(distinct.names.count, MAX_REASONS + 1); i++) {
        text_table_add_row(&reasons);
        text_table_add_cell(&reasons, "%s", format_count(counts[i]).chars);
        text_table_add_cell(&reasons, "%s",
                            i < MAX_REASONS ? distinct.names.items[i] : "other reasons");
    }
    write_table(writer, nullptr, reasons, "Inputs that were not used; skipped.csv names them");
    write_table(writer, nullptr, named, "The first of them");
}

static void write_steps(const ResultBuilder *builder, const FindingWriter *writer,
                        const PreprocessVariant *variant) {
    Arena *arena = builder->arena;
    TextTable table = text_table_create(arena, "step");
    text_table_add_cell(&table, "%s removed", builder->row_plural);
    text_table_add_cell(&table, "cells changed");
    text_table_add_cell(&table, "features dropped");
    text_table_add_cell(&table, "which");
    for (size_t index = 0; index < variant->reports.count; index++) {
        const StepReport *report = &variant->reports.items[index];
        StringList dropped = {};
        for (size_t i = 0; i < report->dropped.count; i++)
            PUSH(arena, dropped, report->dropped.items[i].column);
        text_table_add_row(&table);
        text_table_add_cell(
            &table, "%s",
            string_join_nonempty(arena, report->step,
                                 format_shareable_options(builder, report->options)));
        text_table_add_cell(&table, "%s", format_count(report->rows_removed).chars);
        text_table_add_cell(&table, "%s", format_count(report->cells_changed).chars);
        text_table_add_cell(&table, "%zu", dropped.count);
        text_table_add_cell(&table, "%s", string_join(arena, dropped, ", "));
    }
    const char *set_aside = variant->set_aside_rows.count
                                ? arena_format(arena, "; %s are a class of their own",
                                               variant->traits.set_aside_description)
                                : "";
    write_table(writer, nullptr, table,
                arena_format(
                    arena, "%s left %s %s and %zu feature%s to cluster%s",
                    string_join_nonempty(arena, "Preprocessing",
                                         format_shareable_options(builder, variant->swept_options)),
                    format_count(variant->row_count).chars,
                    get_row_noun(builder, variant->row_count), variant->feature_names.count,
                    get_plural_suffix(variant->feature_names.count), set_aside));
}

void add_input_findings(ResultBuilder *builder, JoinReportList joins) {
    const IngestResult *ingest_result = builder->ingest_result;
    const Experiment *experiment = builder->experiment;
    FindingWriter writer = {builder->arena, &builder->results->findings, IOLENS_OUTPUT_REPORT,
                            SECTION_INPUTS};
    write_statement(
        &writer, IOLENS_FINDING_POINT,
        "%s input%s gave %s %s. Unreadable: %s. Readable but not used: %s. Not selected: %s.",
        format_count(ingest_result->inputs.count).chars,
        get_plural_suffix(ingest_result->inputs.count),
        format_count(builder->table->row_count).chars,
        get_row_noun(builder, builder->table->row_count),
        format_count(ingest_result->skipped_count).chars,
        format_count(ingest_result->left_out_count).chars,
        format_count(ingest_result->empty_count).chars);
    for (size_t i = 0; i < joins.count; i++) {
        const JoinReport *join = &joins.items[i];
        write_statement(&writer, IOLENS_FINDING_POINT,
                        "The join of %s matched %s %s. Unmatched: %s %s, and %s of its rows.",
                        join->plugin, format_count(join->matched_job_count).chars,
                        builder->row_plural, format_count(join->unmatched_job_count).chars,
                        builder->row_plural, format_count(join->unmatched_row_count).chars);
    }
    size_t unusable_count = 0;
    for (size_t i = 0; experiment && i < experiment->runs.count; i++)
        unusable_count += experiment->runs.items[i]->result.status != IOLENS_OK;
    if (unusable_count)
        write_statement(&writer, IOLENS_FINDING_POINT,
                        "%zu of the %zu runs gave no clustering%s; scores.csv says why.",
                        unusable_count, experiment->runs.count,
                        experiment->has_plugin_failure ? ", and a plugin failed" : "");
    write_unused_inputs(builder, &writer);
    for (size_t i = 0;
         experiment && i < min_size(experiment->variants.count, MAX_PREPROCESS_VARIANTS); i++)
        write_steps(builder, &writer, experiment->variants.items[i]);
}
