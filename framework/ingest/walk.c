#include "ingest/walk.h"

#include "base/name_index.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "runtime/interrupt.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    bool deduplicate;
    DirectoryVisitor visit;
    void *context;
    struct stat output_status;
    Arena arena;
    NameIndex visited;
} DirectoryWalkContext;

static bool should_visit(DirectoryWalkContext *walk, const struct stat *status) {
    if (status->st_ino == walk->output_status.st_ino &&
        status->st_dev == walk->output_status.st_dev)
        return false;
    if (!walk->deduplicate && !S_ISDIR(status->st_mode))
        return true;
    size_t count = walk->visited.names.count;
    const char *key =
        arena_format(&walk->arena, "%jx %jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    return name_index_add(&walk->arena, &walk->visited, key) == count;
}

static bool walk_path(DirectoryWalkContext *walk, const char *path, bool named_by_user) {
    DirectoryEntry dir_entry = {path, .named_by_user = named_by_user};
    bool exists = lstat(path, &dir_entry.status) == 0;
    dir_entry.is_link = exists && S_ISLNK(dir_entry.status.st_mode);
    if (!exists || (dir_entry.is_link && stat(path, &dir_entry.status) != 0))
        dir_entry.error = errno;
    else if (!should_visit(walk, &dir_entry.status))
        return true;
    if (dir_entry.error || !S_ISDIR(dir_entry.status.st_mode))
        return walk->visit(walk->context, &dir_entry) && !is_interrupted();
    Arena arena = {};
    StringList names;
    dir_entry.error = list_directory_names(&arena, path, &names) ? 0 : errno;
    bool should_continue = !dir_entry.error || walk->visit(walk->context, &dir_entry);
    for (size_t i = 0; !dir_entry.error && should_continue && i < names.count; i++)
        should_continue = walk_path(walk, path_join(&arena, path, names.items[i]), false);
    arena_free(&arena);
    return should_continue;
}

void walk_paths(StringList paths, const char *output_path, bool deduplicate, DirectoryVisitor visit,
                void *context) {
    DirectoryWalkContext walk = {deduplicate, visit, .context = context};
    if (output_path && stat(output_path, &walk.output_status) != 0)
        walk.output_status = (struct stat){};
    /* Sorted, so that the path reported for a file does not depend on the order of `paths`. */
    const char **sorted = arena_copy(&walk.arena, paths.items, paths.count, sizeof(char *));
    qsort(sorted, paths.count, sizeof *sorted, compare_string_pointers);
    for (size_t i = 0; i < paths.count; i++)
        if (!walk_path(&walk, string_equals(sorted[i], "-") ? "/dev/stdin" : sorted[i], true))
            break;
    arena_free(&walk.arena);
}
