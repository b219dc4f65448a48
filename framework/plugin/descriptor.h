/* The host's validated copy of a plugin descriptor. */
#ifndef IOLENS_PLUGIN_DESCRIPTOR_H
#define IOLENS_PLUGIN_DESCRIPTOR_H

#include "base/arena.h"
#include "runtime/settings.h"

#include <iolens/analysis.h>
#include <iolens/transform.h>

typedef struct {
    const char *path;
    iolens_plugin descriptor;
    OptionTable options; /* The options that the host adds, then those that the plugin declares. */
    union {
        iolens_ingest_vtable ingest;
        iolens_featsel_vtable featsel;
        iolens_cluster_vtable cluster;
        iolens_metric_vtable metric;
        iolens_transform_vtable transform;
        iolens_analysis_vtable analysis;
    };
} Plugin;

/* Validates `exported` and copies it to `plugin`. Returns an error message, or NULL. */
const char *descriptor_read(Arena *arena, const iolens_plugin *exported, Plugin *plugin);

/* Converts `column` from the plugin's struct layout to the host's. */
iolens_column descriptor_read_column(const Plugin *plugin, const void *column);

static inline bool plugin_has_flag(const Plugin *plugin, uint64_t flag) {
    return (plugin->descriptor.flags & flag) != 0;
}

/* KindDescriptor.host_options[index], such as `k`, or NULL if the flags of `plugin` exclude it. */
const iolens_option *get_host_option(const Plugin *plugin, size_t index);

/* Whether lower scores of the metric `plugin` rank higher with `settings`. */
bool is_lower_better(const Plugin *plugin, const Settings *settings);

/* Whether `name` matches [a-z0-9_]+. False for NULL. */
bool is_valid_identifier(const char *name);

const char *get_kind_name(iolens_kind kind);

#endif
