/* Reads the parts of a pipeline that name plugins. */
#ifndef IOLENS_CONFIG_STAGE_CONFIG_H
#define IOLENS_CONFIG_STAGE_CONFIG_H

#include "config/pipeline.h"

/* Reports an error and returns NULL unless a plugin of this `kind` and `name` exists. */
const Plugin *resolve_plugin(Diagnostics *diagnostics, const Registry *registry, iolens_kind kind,
                             const Node *name);
/* Expands `NAME` to `{plugin: NAME}`. Reports an error and returns NULL if no plugin is named. */
const Node *expand_stage_shorthand(Diagnostics *diagnostics, const Node *node);

/* Reports and omits invalid items. `list` may be NULL. */
StageConfigList read_stage_configs(Diagnostics *diagnostics, const Registry *registry,
                                   iolens_kind kind, const Node *list);
/* The same for `cluster`, with the values of k. */
ClustererConfigList read_clusterer_configs(Diagnostics *diagnostics, const Registry *registry,
                                           const Node *list);

/* Fills in the pipeline's metrics from `metric_configs`, adding the inputs of derived metrics. */
void resolve_metrics(Diagnostics *diagnostics, const Registry *registry, Pipeline *pipeline);

/* Reads the keys that select the best run, once the clusterers and metrics are known. */
void read_ranking_config(Diagnostics *diagnostics, const Node *root, Pipeline *pipeline);

/* Reads `compare` and `sample`, once the metrics are known. */
void read_comparison_config(Diagnostics *diagnostics, const Node *root, Pipeline *pipeline);

/* Reads `analysis`, which may be NULL. */
void read_analyses(Diagnostics *diagnostics, const Registry *registry, const Node *list,
                   Pipeline *pipeline);

/* Both call the plugin's `check` callback for each option combination. */
void check_plugin_options(Diagnostics *diagnostics, const Plugin *plugin, SettingsList variants,
                          const char *location);
void check_stage_options(Diagnostics *diagnostics, const StageConfig *config);

#endif
