/* Finds and loads plugins. For the main thread only: libltdl is not thread-safe. */
#ifndef IOLENS_PLUGIN_REGISTRY_H
#define IOLENS_PLUGIN_REGISTRY_H

#include "plugin/descriptor.h"

#include <ltdl.h>

/* Zero-initialize before use. */
typedef struct {
    bool is_open;
    LIST(const Plugin *) plugins; /* In search order. */
    LIST(lt_dlhandle) modules;
    StringList directories;
} Registry;

/* Loads the modules in `directories`, IOLENS_PLUGIN_PATH, the user's data directory and the
 * built-in directory. A module that fails to load is skipped with a note. Logs an error and returns
 * false if one of `directories` is unreadable. */
bool registry_open(Arena *arena, Registry *registry, StringList directories);
/* Alternative to registry_open: loads only the module at `path`. Logs an error and returns NULL on
 * failure. */
const Plugin *registry_open_file(Arena *arena, Registry *registry, const char *path);
/* Appends the module paths in `directory` to `modules`, unless that directory is already loaded.
 * Runs no plugin code. Returns false with errno set on failure. */
bool registry_list_unloaded(Arena *arena, const Registry *registry, const char *directory,
                            StringList *modules);
void registry_close(Registry *registry);

/* For both, kind 0 means any kind. Plugins of different kinds may share a name. */
const Plugin *registry_find(const Registry *registry, iolens_kind kind, const char *name);
StringList registry_list_names(Arena *arena, const Registry *registry, iolens_kind kind);

#endif
