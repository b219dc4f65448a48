#include "base/paths.h"

#include "base/string_utils.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *path_join(Arena *arena, const char *directory, const char *name) {
    if (*name == '/' || string_equals(directory, "."))
        return arena_copy_string(arena, name, strlen(name));
    return arena_format(arena, "%s%s%s", directory, path_has_suffix(directory, "/") ? "" : "/",
                        name);
}

const char *path_get_directory(Arena *arena, const char *path) {
    return dirname(arena_copy_string(arena, path, strlen(path)));
}

const char *path_get_basename(Arena *arena, const char *path) {
    return basename(arena_copy_string(arena, path, strlen(path)));
}

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_copy_string(arena, resolved, strlen(resolved))
                                    : nullptr;
}

const char *path_join_install_prefix(Arena *arena, const char *relative_path) {
    const char *executable = path_resolve(arena, "/proc/self/exe");
    const char *prefix = executable
                             ? path_get_directory(arena, path_get_directory(arena, executable))
                             : IOLENS_PREFIX;
    return path_join(arena, prefix, relative_path);
}

const char *path_get_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && dot > path && dot[-1] != '/' && !strchr(dot, '/') ? dot + 1 : "";
}

bool path_has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path);
    return length >= strlen(suffix) && string_equals(path + length - strlen(suffix), suffix);
}

bool list_directory_names(Arena *arena, const char *directory, StringList *names) {
    *names = (StringList){};
    DIR *stream = opendir(directory);
    if (!stream)
        return false;
    for (const struct dirent *entry; (errno = 0, entry = readdir(stream));)
        if (!string_equals(entry->d_name, ".") && !string_equals(entry->d_name, ".."))
            PUSH(arena, *names, arena_copy_string(arena, entry->d_name, strlen(entry->d_name)));
    int error = errno;
    closedir(stream);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_string_pointers);
    errno = error;
    return error == 0;
}

bool create_directories(Arena *arena, const char *directory) {
    if (mkdir(directory, 0777) == 0 || errno == EEXIST)
        return true;
    const char *parent = path_get_directory(arena, directory);
    return errno == ENOENT && !string_equals(parent, directory) &&
           create_directories(arena, parent) && (mkdir(directory, 0777) == 0 || errno == EEXIST);
}
