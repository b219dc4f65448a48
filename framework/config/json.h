/* Parts of a pipeline, as JSON that reads back as a pipeline. Each returns a new reference. */
#ifndef IOLENS_CONFIG_JSON_H
#define IOLENS_CONFIG_JSON_H

#include "config/pipeline.h"

#include <jansson.h>

/* NULL and NaN become JSON null. */
json_t *string_to_json(const char *text);
json_t *number_to_json(double number);
json_t *count_to_json(size_t count);
json_t *string_list_to_json(StringList list);

/* One option combination, omitting options that have no value. */
json_t *settings_to_json(const Settings *settings);
json_t *source_to_json(const SourceConfig *source);
json_t *pipeline_to_json(const Pipeline *pipeline);

#endif
