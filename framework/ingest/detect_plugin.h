/* Detects the ingest plugin for inputs from their first bytes. */
#ifndef IOLENS_INGEST_DETECT_PLUGIN_H
#define IOLENS_INGEST_DETECT_PLUGIN_H

#include "config/pipeline.h"
#include "ingest/discover.h"

/* Returns the plugin with the highest total score on an evenly spaced sample of `inputs`, or NULL
 * if all scores are 0. Ties go to the first plugin. */
const Plugin *detect_ingest_plugin(const Registry *registry, const SourceConfig *entry,
                                   InputList inputs);

/* Handles the inputs that are not for entry->plugin. A plugin for text tables would read them as
 * rows, so they are skipped, and a README is removed. Any other plugin refuses them itself, and a
 * table gets a note. */
void exclude_foreign_inputs(Arena *arena, const Registry *registry, const SourceConfig *entry,
                            InputList *inputs);

#endif
