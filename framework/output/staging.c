#include "output/staging.h"

#include "analysis/result_set.h"
#include "base/console.h"
#include "base/paths.h"
#include "base/string_utils.h"
#include "runtime/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Static, so that the atexit handler can remove it after an out-of-memory exit. "" if there is no
 * staging directory. */
static char staging_path[PATH_MAX];

void staging_discard(void) {
    DIR *stream = *staging_path ? opendir(staging_path) : nullptr;
    if (stream) {
        for (const struct dirent *entry; (entry = readdir(stream));)
            /* NOLINTNEXTLINE(*.StdCLibraryFunctions): dirfd succeeds on an open stream. */
            unlinkat(dirfd(stream), entry->d_name, 0);
        closedir(stream);
        rmdir(staging_path);
    }
    *staging_path = '\0';
}

static bool report_write_error(const char *path) {
    if (!is_interrupted())
        log_message("cannot write %s: %s; existing output is unchanged", path, strerror(errno));
    return false;
}

/* Returns the file names in the directory's manifest, or an empty list if it has no valid manifest.
 */
static StringList read_manifest_files(Arena *arena, const char *directory) {
    StringList files = {};
    const char *format = "";
    json_t *names = nullptr;
    json_t *manifest = json_load_file(path_join(arena, directory, RESULTS_MANIFEST), 0, nullptr);
    if (manifest && json_unpack(manifest, "{ss so}", "format", &format, "files", &names) == 0 &&
        string_equals(format, RESULTS_FORMAT)) {
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (name)
                PUSH(arena, files, arena_copy_string(arena, name, strlen(name)));
        }
    }
    json_decref(manifest);
    return files;
}

static const char *validate_target(Arena *arena, const char *target_path) {
    struct stat target_status, parent_status;
    StringList names;
    if (lstat(target_path, &target_status) != 0)
        return errno == ENOENT ? nullptr : strerror(errno);
    if (!S_ISDIR(target_status.st_mode))
        return "it is not a directory";
    if (!list_directory_names(arena, target_path, &names) || access(target_path, W_OK) != 0)
        return strerror(errno);
    if (names.count && !read_manifest_files(arena, target_path).count)
        return "it is neither empty nor an iolens result";
    const char *working_directory = path_resolve(arena, ".");
    if (working_directory && string_equals(working_directory, target_path))
        return "it is the working directory, which cannot be replaced atomically";
    if (stat(path_get_directory(arena, target_path), &parent_status) == 0 &&
        parent_status.st_dev != target_status.st_dev)
        return "it is a mount point, which cannot be replaced atomically";
    return nullptr;
}

static const char *resolve_target(Arena *arena, const char *display_path) {
    const char *resolved = path_resolve(arena, display_path);
    return resolved ? resolved
                    : path_join(arena, path_get_directory(arena, display_path),
                                path_get_basename(arena, display_path));
}

static bool check_target(Arena *arena, const char *display_path, const char *target_path) {
    const char *error = validate_target(arena, target_path);
    if (error)
        log_message("invalid output directory '%s': %s; choose another with -o", display_path,
                    error);
    return !error;
}

bool check_output_directory(Arena *arena, const char *directory) {
    const char *target_path = resolve_target(arena, directory);
    if (!check_target(arena, directory, target_path))
        return false;
    const char *ancestor = path_get_directory(arena, target_path);
    while (access(ancestor, F_OK) != 0 &&
           !string_equals(ancestor, path_get_directory(arena, ancestor)))
        ancestor = path_get_directory(arena, ancestor);
    return access(ancestor, W_OK | X_OK) == 0 || report_write_error(directory);
}

/* Copies the group and mode of `source_path`, so that a replacement never has wider access. Clears
 * the group bits if chown fails. */
static void copy_permissions(const char *path, const char *source_path) {
    struct stat previous;
    if (stat(source_path, &previous) != 0)
        return;
    mode_t mode = previous.st_mode & 07777;
    if (chown(path, (uid_t)-1, previous.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    chmod(path, mode);
}

/* Unlike mkdtemp, this leaves the permissions to the umask and the parent's ACL. */
static bool create_staging_directory(Arena *arena, const char *target_path, mode_t mode) {
    static bool is_registered;
    is_registered = is_registered || atexit(staging_discard) == 0;
    const char *parent = path_get_directory(arena, target_path);
    for (unsigned attempt = 0; create_directories(arena, parent); attempt++) {
        const char *path = path_join(
            arena, parent, arena_format(arena, ".iolens-partial-%d-%u", (int)getpid(), attempt));
        if (mkdir(path, mode) == 0) {
            snprintf(staging_path, sizeof staging_path, "%s", path);
            return true;
        }
        if (errno != EEXIST)
            break;
    }
    return false;
}

bool staging_begin(Arena *arena, Staging *staging, const char *directory) {
    *staging = (Staging){arena, directory, .target_path = resolve_target(arena, directory)};
    if (!create_staging_directory(arena, staging->target_path, 0777))
        return report_write_error(directory);
    copy_permissions(staging_path, staging->target_path);
    return true;
}

FILE *staging_create_file(Staging *staging, const char *name) {
    FILE *file = fopen(path_join(staging->arena, staging_path, name), "wx");
    if (!file)
        report_write_error(staging->display_path);
    PUSH(staging->arena, staging->file_names, name);
    return file;
}

static bool sync_and_close(FILE *file) {
    bool is_written =
        fflush(file) == 0 && !ferror(file) && (fsync(fileno(file)) == 0 || errno == EINVAL);
    int error = errno;
    bool is_closed = fclose(file) == 0;
    errno = is_written ? errno : error;
    return is_written && is_closed && !is_interrupted();
}

bool staging_close_file(Staging *staging, FILE *file) {
    return sync_and_close(file) || report_write_error(staging->display_path);
}

bool staging_write_csv(Staging *staging, const char *name, void (*write)(CsvWriter *, const void *),
                       const void *context) {
    FILE *file = staging_create_file(staging, name);
    if (!file)
        return false;
    CsvWriter writer = {.file = file};
    write(&writer, context);
    csv_finish(&writer);
    return staging_close_file(staging, file);
}

/* Swaps the staging and target directories, and returns the previous output's new path, or NULL.
 * Falls back to two renames, as Lustre and NFS lack RENAME_EXCHANGE. */
static const char *exchange_directories(Arena *arena, const char *target_path) {
    if (renameat2(AT_FDCWD, staging_path, AT_FDCWD, target_path, RENAME_EXCHANGE) == 0)
        return arena_copy_string(arena, staging_path, strlen(staging_path));
    const char *backup_path = arena_format(arena, "%s-previous", staging_path);
    if (rename(target_path, backup_path) != 0)
        return nullptr;
    if (rename(staging_path, target_path) == 0)
        return backup_path;
    int error = errno;
    if (rename(backup_path, target_path) != 0)
        log_message("the previous result was moved to %s", backup_path);
    errno = error;
    return nullptr;
}

static bool contains_exact_string(StringList list, const char *string) {
    size_t index = string_list_find(list, string);
    return index < list.count && string_equals(list.items[index], string);
}

static void remove_previous_output(const Staging *staging, const char *previous,
                                   StringList manifest_files) {
    StringList names;
    list_directory_names(staging->arena, previous, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(staging->arena, previous, names.items[i]);
        if (contains_exact_string(manifest_files, names.items[i]))
            unlink(path);
        else if (!contains_exact_string(staging->file_names, names.items[i]))
            rename(path, path_join(staging->arena, staging->target_path, names.items[i]));
    }
    if (rmdir(previous) != 0)
        log_message("note: some files of the previous %s remain in %s", staging->display_path,
                    previous);
}

bool staging_commit(Staging *staging) {
    Arena *arena = staging->arena;
    if (!check_target(arena, staging->display_path, staging->target_path))
        return false;
    StringList manifest_files = read_manifest_files(arena, staging->target_path);
    for (size_t i = 0; i < staging->file_names.count; i++) {
        const char *name = staging->file_names.items[i];
        if (!contains_exact_string(manifest_files, name) &&
            access(path_join(arena, staging->target_path, name), F_OK) == 0) {
            log_message("output directory '%s' contains '%s', which iolens did not write; move it, "
                        "or choose another -o",
                        staging->display_path, name);
            return false;
        }
    }
    const char *previous = nullptr;
    if (manifest_files.count ? !(previous = exchange_directories(arena, staging->target_path))
                             : rename(staging_path, staging->target_path) != 0)
        return report_write_error(staging->display_path);
    *staging_path = '\0';
    if (previous)
        remove_previous_output(staging, previous, manifest_files);
    return true;
}

bool replace_file_atomically(Arena *arena, const char *path, bool (*write)(FILE *, void *context),
                             void *context) {
    const char *target_path = resolve_target(arena, path);
    struct stat previous;
    bool exists = stat(path, &previous) == 0;
    bool is_direct = exists && !S_ISREG(previous.st_mode);
    if ((exists && access(path, W_OK) != 0) ||
        (!is_direct && !create_staging_directory(arena, target_path, 0700)))
        return report_write_error(path);
    const char *write_path = is_direct ? path : path_join(arena, staging_path, "table");
    FILE *file = fopen(write_path, "w");
    bool is_written = file && write(file, context);
    is_written &= file && sync_and_close(file);
    if (is_written && !is_direct) {
        copy_permissions(write_path, target_path);
        is_written = rename(write_path, target_path) == 0;
    }
    if (!is_written)
        report_write_error(path);
    staging_discard();
    return is_written;
}
