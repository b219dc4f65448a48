#include "config/stored.h"

#include "base/string_utils.h"
#include "config/json.h"
#include "config/keys.h"
#include "config/stage_config.h"

static json_t *ingest_to_json(const SourceConfig *ingest) {
    json_t *json = source_to_json(ingest);
    json_object_del(json, "paths");
    OptionTable options = ingest->stage.plugin->options;
    for (size_t i = 0; i < options.count; i++)
        if (options.items[i].selects_jobs)
            json_object_del(json, options.items[i].name);
    if (ingest->is_auto)
        json_object_set_new(json, "plugin", json_string("auto"));
    return json;
}

json_t *stored_pipeline_to_json(const Pipeline *pipeline, StepCallList calls) {
    json_t *joins = json_array(), *filters = json_array();
    for (size_t i = 0; i < pipeline->joins.count; i++)
        json_array_append_new(joins, source_to_json(&pipeline->joins.items[i]));
    for (size_t i = 0; i < calls.count; i++)
        if (calls.items[i].step == &FILTER_STEP)
            json_array_append_new(filters, json_pack("{so}", FILTER_STEP.name,
                                                     settings_to_json(calls.items[i].settings)));
    return json_pack("{so so so so so}", "name", string_to_json(pipeline->name), "ingest",
                     ingest_to_json(&pipeline->ingest), "join", joins, "group_by",
                     string_to_json(pipeline->group_by.string), "preprocess", filters);
}

bool read_stored_pipeline(Diagnostics *diagnostics, const Registry *registry, const Node *root,
                          Pipeline *pipeline) {
    if (!validate_keys(diagnostics, root, list_pipeline_key_names(diagnostics->arena, true),
                       "a stored pipeline"))
        return false;
    const Node *ingest = node_get_value(root, "ingest");
    pipeline->name = read_string_value(diagnostics, root, "name").string;
    pipeline->group_by = read_string_value(diagnostics, root, "group_by");
    pipeline->steps = read_steps(diagnostics, registry, node_get_value(root, "preprocess"));
    read_analyses(diagnostics, registry, nullptr, pipeline);
    return pipeline_read_sources(diagnostics, registry, ingest ? ingest : root,
                                 node_get_value(root, "join"), pipeline);
}
