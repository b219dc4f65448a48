/* Reads the keys that select the best run: `rank_by`, `elbow`, `pin_k`, `max_k` and
 * `prefer_density`. */
#include "config/stage_config.h"

#include "base/string_utils.h"
#include "config/keys.h"
#include "config/overrides.h"

/* Returns the column that `key` names, or the first column if the key is absent. Returns NULL after
 * an error. */
static const ScoreColumn *read_score_column(Diagnostics *diagnostics, const Node *root,
                                            const char *key, const Pipeline *pipeline) {
    OptionValue requested = read_string_value(diagnostics, root, key);
    StringList names = {};
    for (size_t i = 0; i < pipeline->score_columns.count; i++)
        PUSH(diagnostics->arena, names, pipeline->score_columns.items[i].name);
    size_t index = requested.string ? string_list_find(names, requested.string) : 0;
    if (requested.string && index == names.count)
        report_config_error(diagnostics, requested.source_location,
                            "'%s' is not among the pipeline's metrics; %s", requested.string,
                            format_suggestion(diagnostics->arena, requested.string, names));
    return index < names.count ? &pipeline->score_columns.items[index] : nullptr;
}

static bool is_k_configured(const Pipeline *pipeline, size_t k) {
    for (size_t i = 0; i < pipeline->clusterers.count; i++)
        for (size_t j = 0; j < pipeline->clusterers.items[i].k_values.count; j++)
            if (pipeline->clusterers.items[i].k_values.items[j] == k)
                return true;
    return false;
}

static void add_pinned_k(Diagnostics *diagnostics, const char *group_name, const Node *node,
                         Pipeline *pipeline) {
    OptionValue k = read_key_value(diagnostics, node_create_pair(diagnostics->arena, "pin_k", node),
                                   PIPELINE_KEYS, "pin_k");
    if (!k.string)
        return;
    if (!is_k_configured(pipeline, (size_t)k.number) && !diagnostics->error_count)
        report_config_error(diagnostics, k.source_location,
                            "'pin_k' is %s, but no clusterer fits it; add it to a clusterer's 'k'",
                            k.string);
    PUSH(diagnostics->arena, pipeline->pinned_k_values,
         {group_name, (size_t)k.number, k.source_location});
}

void read_ranking_config(Diagnostics *diagnostics, const Node *root, Pipeline *pipeline) {
    const ScoreColumn *primary = pipeline->compare.primary_column;
    pipeline->rank_column = read_score_column(diagnostics, root, "rank_by", pipeline);
    if (primary && !node_get_value(root, "rank_by")) {
        const ScoreColumn *gain = find_score_column(pipeline, SCORE_GAIN, primary->metric_index);
        pipeline->rank_column = gain ? gain : primary;
    }
    if (node_get_value(root, "elbow"))
        pipeline->elbow_column = read_score_column(diagnostics, root, "elbow", pipeline);
    OptionValue max_k = read_key_value(diagnostics, root, PIPELINE_KEYS, "max_k");
    pipeline->max_k = max_k.string ? (size_t)max_k.number : 0;
    OptionValue noise_limit = read_key_value(diagnostics, root, PIPELINE_KEYS, "prefer_density");
    pipeline->preferred_noise_limit = noise_limit.string ? noise_limit.number : 0;
    /* A range or a metric from the command line takes precedence over these keys of the file. */
    const Node *rank_by_node = node_get_value(root, "rank_by");
    if (rank_by_node && is_override_location(rank_by_node->source_location) &&
        !is_override_location(noise_limit.source_location))
        pipeline->preferred_noise_limit = 0;
    for (size_t i = 0; i < pipeline->clusterers.count; i++) {
        ClustererConfig *clusterer = &pipeline->clusterers.items[i];
        clusterer->has_fixed_range =
            clusterer->k_values.count > 1 && !is_override_location(max_k.source_location) &&
            is_override_location(clusterer->stage.parameters[0].items[0].source_location);
    }
    const Node *pins = node_get_value(root, "pin_k");
    if (pins && pins->kind != NODE_MAP)
        add_pinned_k(diagnostics, nullptr, pins, pipeline);
    for (size_t i = 0; pins && pins->kind == NODE_MAP && i < pins->members.count; i++)
        add_pinned_k(diagnostics, pins->members.items[i].key->text, pins->members.items[i].value,
                     pipeline);
}
