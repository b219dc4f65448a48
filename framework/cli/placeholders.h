/* Lets `iolens check` validate a pipeline whose plugin_dirs are not loaded. */
#ifndef IOLENS_CLI_PLACEHOLDERS_H
#define IOLENS_CLI_PLACEHOLDERS_H

#include "config/document.h"
#include "plugin/registry.h"

/* For each unknown plugin that the document names, registers one that has no code and accepts the
 * options that it is given. Returns their names. */
StringList register_placeholders(Arena *arena, Registry *registry, const Node *root);

#endif
