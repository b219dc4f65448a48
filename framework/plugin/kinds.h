/* One descriptor for each kind of plugin. */
#ifndef IOLENS_PLUGIN_KINDS_H
#define IOLENS_PLUGIN_KINDS_H

#include "plugin/descriptor.h"

enum { FIRST_KIND = IOLENS_KIND_INGEST, KIND_COUNT = IOLENS_KIND_ANALYSIS + 1 };

typedef struct {
    const char *name, *title;
    const char *aliases; /* For `plugin new`, separated by spaces. */
    size_t vtable_size;
    /* Optional: an option that the host adds, if the plugin's flags have all of `required_flags`
     * and none of `excluded_flags`. */
    struct {
        const iolens_option *option;
        uint64_t required_flags, excluded_flags;
    } host_options[2];
    /* Returns the error in the copied vtable, or NULL. */
    const char *(*validate_vtable)(Arena *arena, Plugin *plugin);
} KindDescriptor;

extern const KindDescriptor KINDS[KIND_COUNT];

/* "ingest, featsel, ... and analysis". */
const char *list_kind_names(Arena *arena);

#endif
