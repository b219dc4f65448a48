/* Finds, parses and validates the pipeline that the command line names. */
#include "cli/commands.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "config/overrides.h"
#include "runtime/call.h"

#include <errno.h>
#include <sys/stat.h>

static const char *get_path_stem(Arena *arena, const char *path) {
    const char *name = path_get_basename(arena, path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? arena_copy_string(arena, name, (size_t)(dot - name)) : name;
}

/* Returns the path of the file or shipped pipeline `operand`, or logs an error and returns NULL. */
static const char *find_pipeline(Arena *arena, const char *operand) {
    struct stat file;
    bool exists = stat(operand, &file) == 0;
    if ((exists && !S_ISDIR(file.st_mode)) || (!exists && errno != ENOENT))
        return operand;
    const char *directory =
        path_resolve(arena, path_join_install_prefix(arena, IOLENS_PIPELINE_DIRECTORY));
    StringList files = {}, names = {};
    if (directory)
        list_directory_names(arena, directory, &files);
    for (size_t i = 0; i < files.count; i++) {
        PUSH(arena, names, get_path_stem(arena, files.items[i]));
        if (string_equals_ignore_case(operand, files.items[i]) ||
            string_equals_ignore_case(operand, names.items[i]))
            return path_join(arena, directory, files.items[i]);
    }
    log_message("'%s' is neither a pipeline file nor a shipped pipeline; %s", operand,
                format_suggestion(arena, get_path_stem(arena, operand), names));
    return nullptr;
}

static bool adds_columns(const StageConfig *source) {
    Call call;
    iolens_host *host = call_begin(&call, source->label, source->variants.items, 0, 0);
    bool adds = source->plugin->ingest.adds_columns && source->plugin->ingest.adds_columns(host);
    call_end(&call, IOLENS_OK, nullptr);
    return adds;
}

/* If the ingest plugin declares its columns, validates column names before any input is read. */
static bool check_declared_columns(CommandContext *context) {
    const Plugin *plugin = context->pipeline.ingest.stage.plugin;
    if (!plugin || plugin->ingest.column_count == 0 || context->pipeline.joins.count ||
        adds_columns(&context->pipeline.ingest.stage))
        return true;
    TableBuilder declared;
    table_builder_init(&declared, plugin);
    bool is_valid =
        pipeline_check_columns(&context->diagnostics, &context->pipeline, &declared.table);
    table_builder_free(&declared);
    return is_valid;
}

const Node *load_document(CommandContext *context) {
    Arena *arena = &context->arena;
    Diagnostics *diagnostics = &context->diagnostics;
    const Arguments *arguments = &context->arguments;
    const char *path = find_pipeline(arena, arguments->positionals.items[1]);
    const Node *root = path ? document_load(diagnostics, path) : nullptr;
    if (!root)
        return nullptr;
    for (size_t i = 0; i < arguments->overrides.count; i++)
        root = apply_override(diagnostics, root, arguments->overrides.items[i]);
    context->pipeline.name = string_escape(arena, get_path_stem(arena, path));
    context->pipeline.plugin_dirs = pipeline_read_plugin_dirs(diagnostics, root);
    return root;
}

bool load_plugins(CommandContext *context, bool with_plugin_dirs) {
    StringList directories = context->arguments.plugin_dirs,
               pipeline_directories = context->pipeline.plugin_dirs;
    for (size_t i = 0; with_plugin_dirs && i < pipeline_directories.count; i++)
        PUSH(&context->arena, directories, pipeline_directories.items[i]);
    return registry_open(&context->arena, &context->registry, directories);
}

bool load_plan(CommandContext *context, const Node *root) {
    return pipeline_read(&context->diagnostics, &context->registry, root, &context->pipeline) &&
           check_declared_columns(context) && apply_input_operands(context);
}

bool load_pipeline(CommandContext *context) {
    const Node *root = load_document(context);
    return root && load_plugins(context, !context->arguments.no_plugin_dirs) &&
           load_plan(context, root);
}
