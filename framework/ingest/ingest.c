#include "ingest/ingest.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "ingest/copies.h"
#include "ingest/derive.h"
#include "ingest/detect_plugin.h"
#include "ingest/roles.h"
#include "ingest/unrelated.h"
#include "runtime/interrupt.h"

enum { MAX_LOGGED_UNRECOGNIZED = 5 };

static void log_unused_inputs(IngestResult *result, size_t max_logged) {
    size_t count = result->inputs.count;
    for (size_t i = 0; i < count; i++) {
        const Input *input = result->inputs.items[i];
        if (input->skip_reason && result->skipped_count++ < max_logged)
            log_message("skipped %s: %s", input->path, input->skip_reason);
        if (!input->skip_reason && input->left_out_reason && result->left_out_count++ < max_logged)
            log_message("left out %s: %s", input->path, input->left_out_reason);
        result->empty_count +=
            !input->skip_reason && !input->left_out_reason && input->row_count == 0;
    }
    if (result->skipped_count)
        log_message(
            "skipped %zu of %zu input%s%s", result->skipped_count, count, get_plural_suffix(count),
            result->skipped_count > max_logged ? "; only the first ones are listed above" : "");
    if (result->left_out_count > max_logged)
        log_message("left out %zu of %zu inputs; only the first ones are listed above",
                    result->left_out_count, count);
}

bool output_overwrites_input(Arena *arena, StringList paths, const char *output_path) {
    const char *resolved_output = output_path ? path_resolve(arena, output_path) : nullptr;
    for (size_t i = 0; resolved_output && i < paths.count; i++) {
        const char *resolved_input = path_resolve(arena, paths.items[i]);
        size_t length = strlen(resolved_output);
        if (resolved_input && strncmp(resolved_input, resolved_output, length) == 0 &&
            strchr("/", resolved_input[length])) {
            log_message("writing %s would replace the input %s; choose another -o", output_path,
                        paths.items[i]);
            return true;
        }
    }
    return false;
}

/* Sets Input.is_cache. Returns the first cache file, or NULL. */
static const Input *mark_cache_files(const IngestCache *cache, InputList inputs) {
    const Input *first = nullptr;
    for (size_t i = 0; cache && i < inputs.count; i++) {
        Input *input = inputs.items[i];
        input->is_cache = input->is_cache_candidate && cache->is_cache_file(input->path);
        if (input->is_cache && !first)
            first = input;
    }
    return first;
}

static ExitCode choose_plugin(Diagnostics *diagnostics, const Registry *registry,
                              SourceConfig *entry, const Input *cache_file, IngestResult *result) {
    const Plugin *plugin = cache_file ? result->cache->find_plugin(registry, cache_file->path)
                                      : detect_ingest_plugin(registry, entry, result->inputs);
    if (cache_file && !plugin)
        return EXIT_CODE_FAILURE;
    if (plugin)
        return source_set_plugin(diagnostics, registry, entry, plugin) ? EXIT_CODE_SUCCESS
                                                                       : EXIT_CODE_USAGE;
    log_unused_inputs(result, MAX_LOGGED_UNRECOGNIZED);
    log_message("no ingest plugin recognises %s; set the key 'plugin' to an ingest plugin",
                entry->paths.items[0]);
    return EXIT_CODE_FAILURE;
}

ExitCode ingest_discover(Diagnostics *diagnostics, const Registry *registry, SourceConfig *entry,
                         const char *output_path, IngestResult *result) {
    Arena *arena = diagnostics->arena;
    if (entry->paths.count == 0) {
        log_message("no input: pass files or directories on the command line");
        return EXIT_CODE_USAGE;
    }
    result->inputs = discover_inputs(arena, entry->paths, output_path);
    if (result->inputs.count == 0) {
        log_message("no files in %s", string_join(arena, entry->paths, ", "));
        return EXIT_CODE_FAILURE;
    }
    const Input *cache_file = mark_cache_files(result->cache, result->inputs);
    ExitCode exit_code = entry->stage.plugin
                             ? EXIT_CODE_SUCCESS
                             : choose_plugin(diagnostics, registry, entry, cache_file, result);
    if (exit_code == EXIT_CODE_SUCCESS)
        exclude_foreign_inputs(arena, registry, entry, &result->inputs);
    return exit_code;
}

/* Loads the cache files and removes them from `inputs`. Logs an error and returns false on failure.
 */
static bool load_cache_files(const IngestCache *cache, IngestContext *context, InputList *inputs) {
    size_t kept_count = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (!inputs->items[i]->is_cache)
            inputs->items[kept_count++] = inputs->items[i];
        else if (!cache->load(inputs->items[i]->path, context))
            return false;
    }
    inputs->count = kept_count;
    return true;
}

/* Returns the inputs and all archive members, sorted by path. An archive itself is kept only if it
 * has a skip reason. */
static InputList expand_archives(IngestContext *context, InputList top_level) {
    InputList expanded = {};
    for (size_t i = 0; i < top_level.count + context->members.count; i++) {
        Input *input =
            i < top_level.count ? top_level.items[i] : context->members.items[i - top_level.count];
        if (!input->is_archive || input->skip_reason)
            PUSH(&context->arena, expanded, input);
    }
    sort_inputs(expanded);
    return expanded;
}

static bool validate_row_count(const StageConfig *entry, IngestResult *result) {
    size_t row_count = ingest_get_table(result)->row_count;
    if (row_count > INT32_MAX)
        log_message("%s read %zu jobs, but a table holds at most %d; read fewer inputs",
                    entry->label, row_count, INT32_MAX);
    else if (row_count == 0 && result->skipped_count == result->inputs.count)
        log_message("no readable input for %s", entry->label);
    else if (row_count == 0)
        log_message("no jobs: %s selected none from its inputs", entry->label);
    return row_count > 0 && row_count <= INT32_MAX;
}

ExitCode ingest_read(const SourceConfig *entry, uint64_t seed, bool strict, size_t max_logged,
                     IngestResult *result) {
    IngestContext *context = &result->context;
    *context = (IngestContext){.entry = &entry->stage, .seed = seed};
    table_builder_init(&context->builder, entry->stage.plugin);
    size_t given_count = result->inputs.count;
    if (!load_cache_files(result->cache, context, &result->inputs))
        return EXIT_CODE_FAILURE;
    bool has_cache_files = result->inputs.count < given_count;
    ingest_read_inputs(context, result->inputs);
    if (is_interrupted())
        return EXIT_CODE_FAILURE;
    result->inputs = expand_archives(context, result->inputs);
    if (result->cache)
        result->cache->prepare_deduplication(context, result->inputs);
    exclude_copies(&context->arena, result->inputs);
    if (result->cache)
        result->cache->finish_deduplication(context, &result->inputs);
    merge_deferred_inputs(context, result->inputs);
    if (!entry->join_options)
        skip_unrelated_tables(context, result->inputs, !has_cache_files);
    log_unused_inputs(result, strict ? SIZE_MAX : max_logged);
    if (strict && result->skipped_count) {
        log_message(
            "%s allows no skipped input (skipped: %zu); fix or remove the inputs listed above",
            entry->join_options ? "a join" : "--strict", result->skipped_count);
        return EXIT_CODE_FAILURE;
    }
    if (result->empty_count)
        log_message("note: %zu of %zu inputs had no job that was selected", result->empty_count,
                    result->inputs.count);
    bool is_usable = table_builder_finalize(&context->builder) &&
                     validate_row_count(&entry->stage, result) &&
                     derive_columns(&entry->stage, seed, ingest_get_table(result));
    if (entry->join_options)
        table_remove_auxiliary_columns(ingest_get_table(result));
    else if (is_usable)
        infer_column_roles(entry, ingest_get_table(result), 0);
    return is_usable ? EXIT_CODE_SUCCESS : EXIT_CODE_FAILURE;
}

void ingest_free(IngestResult *result) {
    ingest_context_free(&result->context);
}
