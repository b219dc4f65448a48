#include "config/json.h"

#include "base/string_utils.h"

#include <math.h>

json_t *string_to_json(const char *text) {
    Arena arena = {};
    json_t *json = text ? json_string(string_escape_multiline(&arena, text)) : json_null();
    arena_free(&arena);
    return json;
}

json_t *number_to_json(double number) {
    if (!isfinite(number))
        return json_null();
    return number == trunc(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *count_to_json(size_t count) {
    return json_integer((json_int_t)count);
}

json_t *string_list_to_json(StringList list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, string_to_json(list.items[i]));
    return array;
}

static json_t *value_to_json(const iolens_option *option, const OptionValue *value) {
    if (value->list) {
        StringList list = {(const char **)value->list, 0};
        while (list.items[list.count])
            list.count++;
        return string_list_to_json(list);
    }
    if (!value->string || option->type == IOLENS_OPTION_TEXT)
        return string_to_json(value->string);
    return option->type == IOLENS_OPTION_FLAG ? json_boolean(value->number != 0)
                                              : number_to_json(value->number);
}

json_t *settings_to_json(const Settings *settings) {
    json_t *object = json_object();
    for (size_t i = 0; i < settings->options.count; i++)
        if (settings->values[i].string || settings->values[i].list)
            json_object_set_new(object, settings->options.items[i].name,
                                value_to_json(&settings->options.items[i], &settings->values[i]));
    return object;
}

static json_t *add_options(json_t *object, OptionTable options, const ParameterValues *parameters) {
    for (size_t i = 0; i < options.count; i++) {
        json_t *values = json_array();
        for (size_t j = 0; j < parameters[i].count; j++)
            json_array_append_new(values,
                                  value_to_json(&options.items[i], &parameters[i].items[j]));
        json_t *json = parameters[i].count == 1 ? json_array_get(values, 0) : values;
        if (!json_is_null(json))
            json_object_set(object, options.items[i].name, json);
        json_decref(values);
    }
    return object;
}

static json_t *stage_to_json(const StageConfig *config) {
    json_t *object = json_pack("{ss}", "plugin", config->plugin->descriptor.name);
    if (!string_equals(config->label, config->plugin->descriptor.name))
        json_object_set_new(object, "as", string_to_json(config->label));
    return add_options(object, config->variants.items[0].options, config->parameters);
}

static json_t *steps_to_json(StepConfigList steps) {
    json_t *array = json_array();
    for (size_t i = 0; i < steps.count; i++) {
        const Step *step = steps.items[i].step;
        json_t *options = add_options(json_object(), step->options, steps.items[i].parameters);
        json_array_append_new(array, json_pack("{so}", step->name, options));
    }
    return array;
}

static json_t *stages_to_json(StageConfigList configs) {
    json_t *array = json_array();
    for (size_t i = 0; i < configs.count; i++)
        json_array_append_new(array, configs.items[i].plugin ? stage_to_json(&configs.items[i])
                                                             : json_string("all"));
    return array;
}

json_t *source_to_json(const SourceConfig *source) {
    json_t *object = stage_to_json(&source->stage);
    json_object_set_new(object, "paths", string_list_to_json(source->paths));
    for (size_t i = 0; source->join_options && i < source->join_options->options.count; i++) {
        const iolens_option *option = &source->join_options->options.items[i];
        json_object_set_new(object, option->name,
                            value_to_json(option, &source->join_options->values[i]));
    }
    return object;
}

static json_t *pins_to_json(const Pipeline *pipeline) {
    if (pipeline->pinned_k_values.count == 1 && !pipeline->pinned_k_values.items[0].group)
        return count_to_json(pipeline->pinned_k_values.items[0].k);
    json_t *pins = json_object();
    for (size_t i = 0; i < pipeline->pinned_k_values.count; i++)
        json_object_set_new(pins, pipeline->pinned_k_values.items[i].group,
                            count_to_json(pipeline->pinned_k_values.items[i].k));
    return pins;
}

typedef struct {
    const char *key;
    json_t *value;
} JsonMember;

static void add_members(json_t *object, const JsonMember *members, size_t count) {
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, members[i].key, members[i].value);
}

static json_t *clusterers_to_json(const Pipeline *pipeline) {
    json_t *array = json_array();
    for (size_t i = 0; i < pipeline->clusterers.count; i++)
        json_array_append_new(array, stage_to_json(&pipeline->clusterers.items[i].stage));
    return array;
}

static void add_clustering_keys(json_t *object, const Pipeline *pipeline) {
    const JsonMember members[] = {
        {"target", string_to_json(pipeline->target.string)},
        {"group_by", string_to_json(pipeline->group_by.string)},
        {"preprocess", steps_to_json(pipeline->steps)},
        {"select", stages_to_json(pipeline->selectors)},
        {"cluster", clusterers_to_json(pipeline)},
        {"metrics", stages_to_json(pipeline->metric_configs)},
        {"rank_by", string_to_json(pipeline->rank_column->name)},
        {"elbow", string_to_json(pipeline->elbow_column ? pipeline->elbow_column->name : nullptr)},
        {"pin_k", pins_to_json(pipeline)},
        {"max_k", count_to_json(pipeline->max_k)},
        {"prefer_density", number_to_json(pipeline->preferred_noise_limit)},
        {"compare",
         !pipeline->compare.is_enabled
             ? json_false()
             : json_pack("{sb so so so}", "common_space", pipeline->compare.uses_common_space,
                         "shuffles", count_to_json(pipeline->compare.shuffle_count), "resamples",
                         count_to_json(pipeline->compare.resample_count), "strong",
                         number_to_json(pipeline->compare.strong_score))},
        {"sample", count_to_json(pipeline->sample_size)},
    };
    add_members(object, members, IOLENS_COUNT(members));
}

json_t *pipeline_to_json(const Pipeline *pipeline) {
    json_t *joins = json_array(), *object = json_object();
    for (size_t i = 0; i < pipeline->joins.count; i++)
        json_array_append_new(joins, source_to_json(&pipeline->joins.items[i]));
    const JsonMember members[] = {
        {"name", string_to_json(pipeline->name)},
        {"seed", count_to_json(pipeline->seed)},
        {"ingest", source_to_json(&pipeline->ingest)},
        {"join", joins},
    };
    add_members(object, members, IOLENS_COUNT(members));
    if (pipeline->clusterers.count)
        add_clustering_keys(object, pipeline);
    if (pipeline->has_analysis_key)
        json_object_set_new(object, "analysis", stages_to_json(pipeline->analyses));
    json_object_set_new(object, "output",
                        json_pack("{ss sb}", "labels", pipeline->writes_all_labels ? "all" : "best",
                                  "paths_in_report", pipeline->paths_in_report));
    return object;
}
