/* Visits the files in and below a list of paths. Only the listings of the current directory and its
 * ancestors are held in memory. */
#ifndef IOLENS_INGEST_WALK_H
#define IOLENS_INGEST_WALK_H

#include "base/arena.h"

#include <sys/stat.h>

/* Valid until the visitor returns. */
typedef struct {
    const char *path;
    struct stat status; /* From stat(), so symbolic links are followed. */
    int error;          /* The errno of stat() or of listing the directory, or 0. */
    bool is_link, named_by_user;
} DirectoryEntry;

/* Returns false to stop the walk. */
typedef bool (*DirectoryVisitor)(void *context, const DirectoryEntry *dir_entry);

/* "-" is standard input. Directories are always deduplicated by inode; with `deduplicate`, files
 * are too, which costs memory for each file. Excludes the file or directory `output_path`, which
 * may be NULL. */
void walk_paths(StringList paths, const char *output_path, bool deduplicate, DirectoryVisitor visit,
                void *context);

#endif
