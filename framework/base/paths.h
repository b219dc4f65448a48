/* Path manipulation and directory listing. */
#ifndef IOLENS_BASE_PATHS_H
#define IOLENS_BASE_PATHS_H

#include "base/arena.h"

/* Returns a copy of `name` if it is absolute or `directory` is ".". */
const char *path_join(Arena *arena, const char *directory, const char *name);
const char *path_get_directory(Arena *arena, const char *path);
const char *path_get_basename(Arena *arena, const char *path);
/* Returns the canonical absolute path, or NULL with errno set. */
const char *path_resolve(Arena *arena, const char *path);
/* Joins the installation prefix of the running executable and `relative_path`. */
const char *path_join_install_prefix(Arena *arena, const char *relative_path);
bool path_has_suffix(const char *path, const char *suffix);
/* Returns the extension without its dot; "" if there is none. A leading dot starts no extension. */
const char *path_get_extension(const char *path);

/* Sets `names` to the sorted entry names of `directory`. Returns false with errno set on failure.
 */
bool list_directory_names(Arena *arena, const char *directory, StringList *names);
/* Creates `directory` and its missing parents. Returns false with errno set on failure. */
bool create_directories(Arena *arena, const char *directory);

#endif
