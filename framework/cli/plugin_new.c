/* `iolens plugin new`: instantiates a plugin template in a new directory. */
#include "cli/commands.h"

#include "base/paths.h"
#include "base/replace.h"
#include "base/string_utils.h"
#include "config/score_columns.h"
#include "plugin/kinds.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAME_LENGTH = 64 };

static const char TEMPLATE_DIRECTORY[] = "share/iolens/templates";
static const char NAME_PLACEHOLDER[] = "my_method", PREFIX_PLACEHOLDER[] = "@IOLENS_PREFIX@";

/* Logs an error and returns 0 if `name` is neither a kind nor an alias. */
static iolens_kind parse_plugin_kind(Arena *arena, const char *name) {
    for (iolens_kind kind = IOLENS_KIND_INGEST; (int)kind < KIND_COUNT; kind++) {
        StringList names = string_split(
            arena, string_join_nonempty(arena, KINDS[kind].name, KINDS[kind].aliases), ' ');
        if (string_list_find(names, name) < names.count)
            return kind;
    }
    log_message("unknown plugin kind '%s'; the kinds are %s", name, list_kind_names(arena));
    return 0;
}

static bool validate_plugin_name(Arena *arena, const Registry *registry, iolens_kind kind,
                                 const char *name) {
    StringList reserved = string_split(
        arena,
        kind == IOLENS_KIND_METRIC ? SCORE_COLUMNS_BEFORE " " SCORE_COLUMNS_AFTER : "all auto",
        ' ');
    const Plugin *existing = registry_find(registry, kind, name);
    if (!is_valid_identifier(name) || !islower((unsigned char)*name) ||
        strlen(name) > MAX_NAME_LENGTH)
        log_message("invalid plugin name '%s': use up to %d lower-case letters, digits and '_', "
                    "starting with a letter; -o sets the output directory",
                    name, MAX_NAME_LENGTH);
    else if (string_list_find(reserved, name) < reserved.count ||
             (kind == IOLENS_KIND_TRANSFORM && find_builtin_step(name)))
        log_message("plugin name '%s' is reserved in pipelines or results; choose another name",
                    name);
    else if (existing)
        log_message("a plugin named '%s' would shadow %s; choose another name", name,
                    existing->path);
    else
        return true;
    return false;
}

/* Escapes `string` for a quoted CMake argument. */
static const char *escape_cmake_string(Arena *arena, const char *string) {
    for (const char *special = "\\\"$;"; *special; special++)
        string = replace_substrings(arena, string, arena_copy_string(arena, special, 1),
                                    arena_format(arena, "\\%c", *special));
    return string;
}

/* Returns the template with its placeholders replaced. Logs an error and returns NULL on failure.
 */
static const char *expand_template(Arena *arena, const char *file, const char *name) {
    const char *path = path_join(arena, path_join_install_prefix(arena, TEMPLATE_DIRECTORY), file),
               *string = nullptr;
    FILE *stream = fopen(path, "r");
    char *content = nullptr;
    if (stream && getdelim(&content, &(size_t){}, '\0', stream) > 0)
        string = replace_substrings(
            arena, replace_substrings(arena, content, NAME_PLACEHOLDER, name), PREFIX_PLACEHOLDER,
            escape_cmake_string(arena,
                                path_get_directory(arena, path_join_install_prefix(arena, "bin"))));
    else
        log_message("cannot read the template %s: %s; reinstall iolens", path, strerror(errno));
    free(content);
    if (stream)
        fclose(stream);
    return string;
}

static bool write_new_file(const char *path, const char *string) {
    FILE *file = fopen(path, "wx");
    bool is_written = file && fputs(string, file) != EOF;
    if (file && fclose(file) == 0 && is_written)
        return true;
    log_message("cannot write %s: %s", path, strerror(errno));
    return false;
}

static bool write_project(Arena *arena, const char *directory, iolens_kind kind, const char *name) {
    const struct {
        const char *template, *path;
    } files[] = {
        {"CMakeLists.txt", path_join(arena, directory, "CMakeLists.txt")},
        {arena_format(arena, "%s.c", get_kind_name(kind)),
         path_join(arena, directory, arena_format(arena, "%s.c", name))},
        {arena_format(arena, "%s.yaml", get_kind_name(kind)),
         path_join(arena, directory, "compare.yaml")},
    };
    if (!create_directories(arena, path_get_directory(arena, directory)) ||
        mkdir(directory, 0777) != 0) {
        log_message("cannot create the directory %s: %s; choose another name, or pass a new "
                    "directory with -o",
                    directory, strerror(errno));
        return false;
    }
    bool is_written = true;
    for (size_t i = 0; is_written && i < IOLENS_COUNT(files); i++) {
        const char *string = expand_template(arena, files[i].template, name);
        is_written = string && write_new_file(files[i].path, string);
    }
    for (size_t i = 0; !is_written && i < IOLENS_COUNT(files); i++)
        unlink(files[i].path);
    if (!is_written)
        rmdir(directory);
    return is_written;
}

ExitCode command_plugin_new(CommandContext *context) {
    Arena *arena = &context->arena;
    const Arguments *arguments = &context->arguments;
    const char *name = arguments->positionals.items[2];
    iolens_kind kind = parse_plugin_kind(arena, arguments->positionals.items[1]);
    if (!kind || !registry_open(arena, &context->registry, arguments->plugin_dirs) ||
        !validate_plugin_name(arena, &context->registry, kind, name))
        return EXIT_CODE_USAGE;
    const char *directory = arguments->output_path ? arguments->output_path : name;
    if (!write_project(arena, directory, kind, name))
        return EXIT_CODE_FAILURE;
    const char *quoted_directory = string_escape(arena, quote_shell_argument(arena, directory));
    printf("Wrote %s.c, CMakeLists.txt and compare.yaml in %s. Next:\n\n", name, quoted_directory);
    printf("  cmake -S %s -B %s/build && cmake --build %s/build\n", quoted_directory,
           quoted_directory, quoted_directory);
    printf("  iolens plugin test %s/build/%s.so\n", quoted_directory, name);
    printf("  iolens run %s/compare.yaml LOGS --plugin-dir %s/build\n", quoted_directory,
           quoted_directory);
    return EXIT_CODE_SUCCESS;
}
