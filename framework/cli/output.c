#include "cli/output.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "output/staging.h"

#include <errno.h>

/* CSV, and extensions that name no format. */
static const char TABLE_EXTENSIONS[] = "csv txt dat out tmp";
/* A directory's name may have any other extension, as in results.v2. */
static const char FILE_EXTENSIONS[] =
    "csv tsv txt sqlite sqlite3 db json yaml yml html pdf png svg xlsx xls ods parquet feather h5 "
    "darshan tar tgz zip gz bz2 xz zst lz4";

static bool has_extension_among(Arena *arena, const char *path, const char *extensions) {
    StringList list = string_split(arena, extensions, ' ');
    return string_list_find(list, path_get_extension(path)) < list.count;
}

ExitCode validate_output_directory(CommandContext *context, const char *path) {
    Arena *arena = &context->arena;
    struct stat status;
    if (has_extension_among(arena, path, FILE_EXTENSIONS) && stat(path, &status) != 0) {
        log_message("invalid -o %s: this command writes a directory, not a .%s file; omit the "
                    "extension (`iolens ingest` writes CSV files and job stores)",
                    path, path_get_extension(path));
        return EXIT_CODE_USAGE;
    }
    return check_output_directory(arena, path) ? EXIT_CODE_SUCCESS : EXIT_CODE_FAILURE;
}

/* Dates, process ids and the suffixes of mktemp do not count as extensions. */
static bool has_table_extension(Arena *arena, const char *path) {
    enum { MAX_EXTENSION_LENGTH = 8 };
    const char *extension = path_get_extension(path);
    if (string_equals_ignore_case(extension, "gz"))
        return string_equals_ignore_case(
            path_get_extension(arena_copy_string(arena, path, (size_t)(extension - 1 - path))),
            "csv");
    return has_extension_among(arena, path, TABLE_EXTENSIONS) ||
           strlen(extension) > MAX_EXTENSION_LENGTH ||
           !extension[strspn(extension, "0123456789-_")];
}

static void report_unrecognized_file(const char *path) {
    log_message("cannot replace %s: it is neither empty nor recognised as an unchanged output of "
                "iolens ingest; remove it, or choose another -o",
                path);
}

bool validate_table_output(CommandContext *context, const char *path, const TableFile **existing) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    *existing = nullptr;
    if (exists && !S_ISREG(status.st_mode))
        return true;
    if (!has_table_extension(&context->arena, path)) {
        log_message("invalid -o %s: iolens ingest writes no .%s files; use .csv, .csv.gz or, for a "
                    "job store, .sqlite",
                    path, path_get_extension(path));
        return false;
    }
    if (!exists || status.st_size == 0)
        return true;
    TableFile *file = NEW(&context->arena, TableFile, 1);
    if (!table_file_inspect(path, file)) {
        log_message("cannot inspect the existing %s: %s; choose another -o", path, strerror(errno));
        return false;
    }
    *existing = file;
    if (file->mark != MARK_OUTDATED && !memchr(file->head, 0, file->head_length))
        return true;
    report_unrecognized_file(path);
    return false;
}

typedef struct {
    struct stat target;
    bool is_found;
} FileSearch;

static bool visit_file(void *context, const DirectoryEntry *dir_entry) {
    FileSearch *search = context;
    search->is_found = !dir_entry->error && dir_entry->status.st_dev == search->target.st_dev &&
                       dir_entry->status.st_ino == search->target.st_ino;
    return !search->is_found;
}

/* Compares inodes, so symbolic and hard links match too. */
static bool is_among_paths(StringList paths, const char *path) {
    FileSearch search = {};
    if (stat(path, &search.target) == 0)
        walk_paths(paths, nullptr, false, visit_file, &search);
    return search.is_found;
}

/* The plugin's input may be a table with the same header as its output. */
static bool may_read_file(const Plugin *plugin, const TableFile *file) {
    enum { RECOGNIZED_BYTES = 4096 };
    size_t length = min_size(file->head_length, RECOGNIZED_BYTES);
    return plugin->ingest.recognise
               ? plugin->ingest.recognise((const unsigned char *)file->head, length) > 0
               : plugin->ingest.column_count == 0;
}

/* True if the header has most dense columns of the table and none that a user has added. Sparse
 * columns depend on the inputs, so with those any may follow the dense ones. */
static bool has_matching_header(Arena *arena, const TableFile *file, const Table *table) {
    StringList names =
        string_split(arena, arena_copy_string(arena, file->head, strcspn(file->head, "\n")), ',');
    size_t dense_count = 0, known_count = 0;
    for (size_t i = 0; i < table->columns.count; i++)
        dense_count += table->columns.items[i].type != IOLENS_CELL_SPARSE;
    while (known_count < names.count && table_find_column(table, names.items[known_count]))
        known_count++;
    bool has_only_known =
        known_count == names.count ||
        (dense_count < table->columns.count && path_has_suffix(names.items[names.count - 1], "\""));
    return has_only_known && 4 * known_count > 3 * dense_count;
}

/* Logs an error and returns false unless `table` may replace the file `existing`. */
static bool may_replace(CommandContext *context, const char *path, const TableFile *existing,
                        const Table *table) {
    const Pipeline *pipeline = &context->pipeline;
    bool is_readable = may_read_file(pipeline->ingest.stage.plugin, existing);
    bool is_input = is_readable && existing->mark != MARK_OUTPUT_AMONG_INPUTS &&
                    is_among_paths(pipeline->ingest.paths, path);
    for (size_t i = 0; i < pipeline->joins.count; i++)
        is_input |= is_among_paths(pipeline->joins.items[i].paths, path);
    bool is_output = existing->mark != MARK_ABSENT ||
                     (!is_readable && has_matching_header(&context->arena, existing, table));
    if ((is_output && !is_input) || existing->digest == table_file_compute_digest(table))
        return true;
    if (is_input)
        log_message("writing %s would replace an input; choose another -o", path);
    else
        report_unrecognized_file(path);
    return false;
}

ExitCode write_table_output(CommandContext *context, const char *path, const TableFile *existing,
                            const Table *table) {
    if (existing && !may_replace(context, path, existing, table))
        return EXIT_CODE_USAGE;
    if (!table_file_write(&context->arena, path, table))
        return EXIT_CODE_FAILURE;
    const SourceConfig *source = &context->pipeline.ingest;
    struct stat status;
    TableFile *written = NEW(&context->arena, TableFile, 1);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && table_file_inspect(path, written))
        table_file_set_mark(path, written->digest,
                            may_read_file(source->stage.plugin, written) &&
                                    is_among_paths(source->paths, path)
                                ? MARK_OUTPUT_AMONG_INPUTS
                                : MARK_OUTPUT);
    return EXIT_CODE_SUCCESS;
}
