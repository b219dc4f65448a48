/* run.json: what was run, on what, and what preprocessing did. */
#include "analysis/builder.h"

#include "base/string_utils.h"
#include "config/json.h"
#include "runtime/simd.h"

static void add_version(json_t *versions, const Plugin *plugin) {
    if (plugin)
        json_object_set_new(versions, plugin->descriptor.name,
                            string_to_json(plugin->descriptor.version));
}

static json_t *encode_versions(const ResultBuilder *builder) {
    const Pipeline *pipeline = builder->pipeline;
    json_t *versions = json_object();
    add_version(versions, pipeline->ingest.stage.plugin);
    for (size_t i = 0; i < pipeline->joins.count; i++)
        add_version(versions, pipeline->joins.items[i].stage.plugin);
    for (size_t i = 0; i < pipeline->steps.count; i++)
        add_version(versions, pipeline->steps.items[i].step->plugin);
    for (size_t i = 0; i < pipeline->selectors.count; i++)
        add_version(versions, pipeline->selectors.items[i].plugin);
    for (size_t i = 0; i < pipeline->clusterers.count; i++)
        add_version(versions, pipeline->clusterers.items[i].stage.plugin);
    for (size_t i = 0; i < pipeline->metrics.count; i++)
        add_version(versions, pipeline->metrics.items[i].plugin);
    for (size_t i = 0; i < builder->analyses.count; i++)
        add_version(versions, builder->analyses.items[i]->plugin);
    return versions;
}

static json_t *encode_step_report(const StepReport *report) {
    json_t *dropped = json_array(), *filled = json_array();
    for (size_t i = 0; i < report->dropped.count; i++)
        json_array_append_new(
            dropped, json_pack("{so so}", "column", string_to_json(report->dropped.items[i].column),
                               "reason", string_to_json(report->dropped.items[i].reason)));
    for (size_t i = 0; i < report->filled.count; i++) {
        const FilledColumn *fill = &report->filled.items[i];
        json_array_append_new(
            filled, json_pack("{so so so}", "column", string_to_json(fill->column), "cells",
                              count_to_json(fill->cells), "value", number_to_json(fill->value)));
    }
    return json_pack("{ss so so so so so}", "step", report->step, "options",
                     string_to_json(report->options), "rows_removed",
                     count_to_json(report->rows_removed), "cells_changed",
                     count_to_json(report->cells_changed), "dropped", dropped, "filled", filled);
}

static json_t *encode_preprocess_variants(const Experiment *experiment) {
    json_t *array = json_array();
    for (size_t i = 0; experiment && i < experiment->variants.count; i++) {
        const PreprocessVariant *variant = experiment->variants.items[i];
        json_t *steps = json_array();
        for (size_t j = 0; j < variant->reports.count; j++)
            json_array_append_new(steps, encode_step_report(&variant->reports.items[j]));
        json_array_append_new(
            array, json_pack("{so so so so}", "options", string_to_json(variant->swept_options),
                             "steps", steps, "jobs", count_to_json(variant->row_count), "features",
                             string_list_to_json(variant->feature_names)));
    }
    return array;
}

static json_t *encode_joins(JoinReportList joins) {
    json_t *array = json_array();
    for (size_t i = 0; i < joins.count; i++) {
        const JoinReport *join = &joins.items[i];
        json_array_append_new(
            array, json_pack("{ss so so so so}", "plugin", join->plugin, "matched_jobs",
                             count_to_json(join->matched_job_count), "unmatched_jobs",
                             count_to_json(join->unmatched_job_count), "unmatched_rows",
                             count_to_json(join->unmatched_row_count), "conflicting_cells",
                             count_to_json(join->conflicting_cell_count)));
    }
    return array;
}

static json_t *encode_inputs(const ResultBuilder *builder) {
    const IngestResult *ingest_result = builder->ingest_result;
    json_t *inputs =
        json_pack("{so so so so so}", "found", count_to_json(ingest_result->inputs.count),
                  "skipped", count_to_json(ingest_result->skipped_count), "left_out",
                  count_to_json(ingest_result->left_out_count), "not_selected",
                  count_to_json(ingest_result->empty_count), "jobs",
                  count_to_json(builder->table->row_count));
    for (size_t i = 0; i < builder->values.count; i++) {
        const Finding *value = &builder->values.items[i];
        if (!json_object_get(inputs, value->name))
            json_object_set_new(inputs, value->name,
                                value->text ? string_to_json(value->text)
                                            : number_to_json(value->number));
    }
    return inputs;
}

StringList list_warnings(Arena *arena, const ResultSet *results) {
    StringList warnings = {};
    for (size_t i = 0; i < results->findings.count; i++) {
        const Finding *finding = &results->findings.items[i];
        /* There is a copy for each output. */
        if (finding->kind == IOLENS_FINDING_WARNING &&
            string_list_find(warnings, finding->text) == warnings.count)
            PUSH(arena, warnings, finding->text);
    }
    return warnings;
}

json_t *build_manifest(const ResultBuilder *builder, JoinReportList joins) {
    json_t *manifest = json_pack(
        "{ss si ss ss so so so so so so so}", "format", RESULTS_FORMAT, "format_version",
        RESULTS_FORMAT_VERSION, "iolens_version", IOLENS_VERSION, "simd",
        simd_get_name(simd_get_level()), "seed", count_to_json(builder->pipeline->seed), "pipeline",
        pipeline_to_json(builder->pipeline), "plugins", encode_versions(builder), "inputs",
        encode_inputs(builder), "warnings",
        string_list_to_json(list_warnings(builder->arena, builder->results)), "joins",
        encode_joins(joins), "preprocessing", encode_preprocess_variants(builder->experiment));
    if (!manifest)
        exit_out_of_memory();
    return manifest;
}
