#ifndef IOLENS_CONFIG_OVERRIDES_H
#define IOLENS_CONFIG_OVERRIDES_H

#include "config/document.h"

/* Returns a copy of `root` with one `--set PATH=VALUE` applied, or `root` after an error. In a
 * list, a path component is an item's label, plugin name, step name or zero-based index. */
const Node *apply_override(Diagnostics *diagnostics, const Node *root, const char *assignment);

/* Whether a value with this source location, which may be NULL, was given with --set. */
bool is_override_location(const char *location);

#endif
