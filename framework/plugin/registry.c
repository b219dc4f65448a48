#include "plugin/registry.h"

#include "base/console.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "plugin/child.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { LOAD_TIMEOUT_SECONDS = 60 };

static const char *describe_loader_error(Arena *arena, const char *path) {
    const char *error_message = arena_format(arena, "%s", dlerror());
    const char *path_prefix = arena_format(arena, "%s: ", path);
    if (strncmp(error_message, path_prefix, strlen(path_prefix)) == 0)
        error_message += strlen(path_prefix);
    else if (strstr(error_message, "cannot open shared object"))
        return arena_format(arena, "a required library is missing: %s", error_message);
    if (strstr(error_message, "ELF") || strstr(error_message, "too short"))
        return arena_format(arena, "not a shared object for this architecture: %s", error_message);
    return error_message;
}

/* Returns an error message, or NULL on success. */
static const char *open_module(Arena *arena, const char *path, lt_dlhandle *module) {
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return "not a regular file";
    /* libltdl binds lazily and reports every failure as "file not found". dlopen with RTLD_NOW
     * detects missing symbols and libraries, and names them. */
    void *probe = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!probe)
        return describe_loader_error(arena, path);
    lt_dladvise advice;
    if (lt_dladvise_init(&advice) != 0 || lt_dladvise_local(&advice) != 0)
        exit_out_of_memory();
    *module = lt_dlopenadvise(path, advice);
    lt_dladvise_destroy(&advice);
    dlclose(probe);
    return *module ? nullptr : lt_dlerror();
}

static const char *read_module(Arena *arena, Registry *registry, const char *path, Plugin *plugin) {
    lt_dlhandle module = nullptr;
    const char *error_message = open_module(arena, path, &module);
    if (error_message)
        return error_message;
    PUSH(arena, registry->modules, module);
    const iolens_plugin *exported = lt_dlsym(module, "iolens_descriptor");
    if (!exported)
        return "it does not export the symbol iolens_descriptor";
    plugin->path = path;
    return descriptor_read(arena, exported, plugin);
}

static const char *probe_module(void *path) {
    static Arena arena;
    const char *error_message = read_module(&arena, &(Registry){}, path, NEW(&arena, Plugin, 1));
    return error_message ? error_message : "";
}

/* Loading runs the module's constructors, and dlopen crashes on a truncated file. */
static const char *probe_module_in_child(Arena *arena, const char *path) {
    ChildResult result = child_run(arena, probe_module, (void *)path, LOAD_TIMEOUT_SECONDS);
    if (result.output)
        return *result.output ? result.output : nullptr;
    return arena_format(arena, "loading it %s%s", result.exit_description,
                        result.signal_number == SIGBUS ? "; the file may be truncated" : "");
}

static const char *load_plugin(Arena *arena, Registry *registry, const char *path,
                               bool is_built_in) {
    Plugin *plugin = NEW(arena, Plugin, 1);
    const char *error_message = is_built_in ? nullptr : probe_module_in_child(arena, path);
    if (!error_message)
        error_message = read_module(arena, registry, path, plugin);
    if (error_message)
        return error_message;
    const Plugin *existing =
        registry_find(registry, plugin->descriptor.kind, plugin->descriptor.name);
    if (existing)
        log_message("note: plugin '%s' is loaded from %s, which shadows %s",
                    plugin->descriptor.name, existing->path, path);
    else
        PUSH(arena, registry->plugins, plugin);
    return nullptr;
}

static bool has_directory(const Registry *registry, const char *resolved) {
    for (size_t i = 0; i < registry->directories.count; i++)
        if (string_equals(registry->directories.items[i], resolved))
            return true;
    return false;
}

bool registry_list_unloaded(Arena *arena, const Registry *registry, const char *directory,
                            StringList *modules) {
    const char *resolved = path_resolve(arena, directory);
    StringList names;
    if (!resolved || !list_directory_names(arena, resolved, &names))
        return false;
    for (size_t i = 0; !has_directory(registry, resolved) && i < names.count; i++)
        if (path_has_suffix(names.items[i], ".so"))
            PUSH(arena, *modules, path_join(arena, resolved, names.items[i]));
    return true;
}

static bool load_directory(Arena *arena, Registry *registry, const char *directory,
                           bool is_built_in) {
    StringList modules = {};
    if (!registry_list_unloaded(arena, registry, directory, &modules))
        return false;
    const char *resolved = path_resolve(arena, directory);
    if (resolved && !has_directory(registry, resolved))
        PUSH(arena, registry->directories, resolved);
    for (size_t i = 0; i < modules.count; i++) {
        const char *error_message = load_plugin(arena, registry, modules.items[i], is_built_in);
        if (error_message)
            log_message("note: cannot use plugin %s: %s", modules.items[i], error_message);
    }
    return true;
}

static StringList get_default_plugin_directories(Arena *arena) {
    const char *search_path = getenv("IOLENS_PLUGIN_PATH");
    const char *data_home = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    /* An empty entry fails to resolve, so it never means the working directory. */
    StringList directories = string_split(arena, search_path ? search_path : "", ':');
    if (data_home && *data_home == '/')
        PUSH(arena, directories, path_join(arena, data_home, "iolens/plugins"));
    else if (home && *home == '/')
        PUSH(arena, directories, path_join(arena, home, ".local/share/iolens/plugins"));
    PUSH(arena, directories, path_join_install_prefix(arena, IOLENS_PLUGIN_DIRECTORY));
    return directories;
}

static bool init_loader(Registry *registry) {
    registry->is_open = lt_dlinit() == 0;
    if (!registry->is_open)
        log_message("cannot initialize the plugin loader: %s", lt_dlerror());
    return registry->is_open;
}

const Plugin *registry_open_file(Arena *arena, Registry *registry, const char *path) {
    if (!init_loader(registry))
        return nullptr;
    const char *resolved = path_resolve(arena, path);
    const char *error_message =
        resolved ? load_plugin(arena, registry, resolved, false) : strerror(errno);
    if (error_message)
        log_message("cannot use plugin %s: %s", path, error_message);
    return error_message ? nullptr : registry->plugins.items[0];
}

bool registry_open(Arena *arena, Registry *registry, StringList directories) {
    if (!init_loader(registry))
        return false;
    for (size_t i = 0; i < directories.count; i++) {
        if (!load_directory(arena, registry, directories.items[i], false)) {
            log_message("cannot read the plugin directory %s: %s", directories.items[i],
                        strerror(errno));
            return false;
        }
    }
    StringList defaults = get_default_plugin_directories(arena);
    for (size_t i = 0; i < defaults.count; i++) {
        bool is_built_in = i + 1 == defaults.count;
        if (!load_directory(arena, registry, defaults.items[i], is_built_in) &&
            (is_built_in || errno != ENOENT))
            log_message("note: cannot read the plugin directory %s: %s", defaults.items[i],
                        strerror(errno));
    }
    return true;
}

void registry_close(Registry *registry) {
    for (size_t i = 0; i < registry->modules.count; i++)
        lt_dlclose(registry->modules.items[i]);
    if (registry->is_open)
        lt_dlexit();
    *registry = (Registry){};
}

static bool matches_kind(const Plugin *plugin, iolens_kind kind) {
    return !kind || plugin->descriptor.kind == kind;
}

const Plugin *registry_find(const Registry *registry, iolens_kind kind, const char *name) {
    for (size_t i = 0; i < registry->plugins.count; i++) {
        const Plugin *plugin = registry->plugins.items[i];
        if (matches_kind(plugin, kind) && string_equals_ignore_case(plugin->descriptor.name, name))
            return plugin;
    }
    return nullptr;
}

StringList registry_list_names(Arena *arena, const Registry *registry, iolens_kind kind) {
    StringList names = {};
    for (size_t i = 0; i < registry->plugins.count; i++)
        if (matches_kind(registry->plugins.items[i], kind))
            PUSH(arena, names, registry->plugins.items[i]->descriptor.name);
    return names;
}
