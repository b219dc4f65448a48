#include "ingest/detect_plugin.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/minmax.h"
#include "ingest/archive_reader.h"
#include "runtime/call.h"

#include <fnmatch.h>

enum { HEAD_BYTES = 4096, MAX_SAMPLE_SIZE = 64, MAX_ARCHIVE_DEPTH = 3 };
/* Minimum `recognise` scores for a table's separators and for a format's signature. */
enum { TABLE_SCORE = 10, FORMAT_SCORE = 50 };

/* Sums of score, by plugin index. A file votes only for the plugin that scores highest on it. */
typedef struct {
    long *sums;
    size_t file_count;
    bool starts_with_comment; /* Of the last file. */
} PluginVotes;

/* Documentation also contains commas, so only the file name distinguishes it from a table. */
static bool is_documentation(const Input *input) {
    const char *slash = strrchr(input->path, '/');
    return fnmatch("@(@(readme|license|licence|copying)?(.*)|*.@(md|rst))",
                   slash ? slash + 1 : input->path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static void add_file_vote(const Registry *registry, const InputFile *source, PluginVotes *votes) {
    int max_score = 0;
    size_t best_index = 0;
    for (size_t i = 0; i < registry->plugins.count; i++) {
        const Plugin *plugin = registry->plugins.items[i];
        int score =
            plugin->descriptor.kind == IOLENS_KIND_INGEST && plugin->ingest.recognise
                ? plugin->ingest.recognise(source->head, min_size(source->head_length, HEAD_BYTES))
                : 0;
        if (score > max_score) {
            max_score = score;
            best_index = i;
        }
    }
    votes->sums[best_index] += max_score;
    votes->file_count++;
    votes->starts_with_comment = source->head_length > 0 && source->head[0] == '#';
}

static void add_votes(const Registry *registry, Input *input, size_t depth, PluginVotes *votes) {
    if (input->skip_reason || is_documentation(input))
        return;
    Arena arena = {};
    Call call;
    InputFile source;
    ArchiveReader reader = {};
    iolens_host *host = call_begin(&call, "auto", nullptr, 0, 0);
    bool is_open = input_file_open(&source, host, input) == IOLENS_OK;
    bool is_archive = is_open && depth < MAX_ARCHIVE_DEPTH &&
                      archive_reader_open(&reader, &source, host, &arena, true);
    if (is_archive && reader.is_zip && !reader.entry && reader.error_message && depth == 0)
        input->skip_reason = reader.archive ? "a damaged zip archive" : reader.error_message;
    Input *member;
    for (size_t i = 0; is_archive && i < (size_t)MAX_SAMPLE_SIZE >> 3 * depth &&
                       (member = archive_reader_next(&reader, &arena));
         i++)
        add_votes(registry, member, depth + 1, votes);
    if (is_open && !is_archive)
        add_file_vote(registry, &source, votes);
    archive_reader_close(&reader);
    input_file_close(&source);
    call_end(&call, IOLENS_OK, nullptr);
    arena_free(&arena);
}

/* Among the plugins without `excluded_flags`; NULL if none has `min_sum`. */
static const Plugin *find_best_plugin(const Registry *registry, const PluginVotes *votes,
                                      uint64_t excluded_flags, long min_sum) {
    const Plugin *best = nullptr;
    for (size_t i = 0; i < registry->plugins.count; i++) {
        if (votes->sums[i] >= min_sum &&
            !plugin_has_flag(registry->plugins.items[i], excluded_flags)) {
            min_sum = votes->sums[i] + 1;
            best = registry->plugins.items[i];
        }
    }
    return best;
}

const Plugin *detect_ingest_plugin(const Registry *registry, const SourceConfig *entry,
                                   InputList inputs) {
    Arena arena = {};
    PluginVotes votes = {NEW(&arena, long, registry->plugins.count)};
    for (size_t i = 0; i < inputs.count; i += ceil_div(inputs.count, MAX_SAMPLE_SIZE))
        add_votes(registry, inputs.items[i], 0, &votes);
    const Plugin *best = entry->join_options
                             ? nullptr
                             : find_best_plugin(registry, &votes, IOLENS_PREFERS_JOIN, TABLE_SCORE);
    if (!best)
        best = find_best_plugin(registry, &votes, 0, 1);
    arena_free(&arena);
    return best;
}

/* NULL if no plugin has `min_score`, and for an archive of several files. Text that starts with
 * '#' may be a tool's output, so it counts as no table. */
static const Plugin *detect_file_plugin(const Registry *registry, Input *input, long min_score) {
    Arena arena = {};
    PluginVotes votes = {NEW(&arena, long, registry->plugins.count)};
    if (!input->is_cache)
        add_votes(registry, input, 0, &votes);
    if (votes.starts_with_comment)
        min_score = FORMAT_SCORE;
    const Plugin *best =
        votes.file_count == 1 ? find_best_plugin(registry, &votes, 0, min_score) : nullptr;
    arena_free(&arena);
    return best;
}

static bool reads_tables(const Plugin *plugin) {
    return plugin_has_flag(plugin, IOLENS_READS_ANY_COLUMNS) ||
           plugin_has_flag(plugin, IOLENS_PREFERS_JOIN);
}

static const char *format_advice(Arena *arena, const SourceConfig *entry, const Plugin *plugin,
                                 const Input *input) {
    const char *remedy =
        entry->join_options ? "give it a join of its own"
        : reads_tables(plugin)
            ? arena_format(arena,
                           "name it alone, or add its columns to the jobs with --set "
                           "'join={paths: %s}'",
                           input->path)
            : "give each kind of input a run of its own";
    return arena_format(arena, "an input for the plugin '%s', but the others are read by '%s'; %s",
                        plugin->descriptor.name, entry->stage.label, remedy);
}

static void skip_foreign_files(Arena *arena, const Registry *registry, const SourceConfig *entry,
                               InputList inputs) {
    const Plugin **plugins = NEW(arena, const Plugin *, inputs.count);
    bool has_matching_input = false;
    for (size_t i = 0; i < inputs.count; i++) {
        plugins[i] = detect_file_plugin(registry, inputs.items[i],
                                        entry->is_auto ? TABLE_SCORE : FORMAT_SCORE);
        if (plugins[i] == entry->stage.plugin)
            plugins[i] = nullptr;
        has_matching_input |= !plugins[i] && !is_documentation(inputs.items[i]);
    }
    for (size_t i = 0; has_matching_input && i < inputs.count; i++)
        if (plugins[i])
            inputs.items[i]->skip_reason = format_advice(arena, entry, plugins[i], inputs.items[i]);
}

/* Opening a million logs twice would take long, so only a sample is examined. */
static void report_foreign_table(Arena *arena, const Registry *registry, const SourceConfig *entry,
                                 InputList inputs) {
    for (size_t i = 0; i < inputs.count; i += ceil_div(inputs.count, MAX_SAMPLE_SIZE)) {
        const Plugin *plugin = detect_file_plugin(registry, inputs.items[i], TABLE_SCORE);
        if (plugin && plugin != entry->stage.plugin && reads_tables(plugin)) {
            log_message("note: %s is %s", inputs.items[i]->path,
                        format_advice(arena, entry, plugin, inputs.items[i]));
            return;
        }
    }
}

static void remove_documentation(InputList *inputs) {
    size_t kept_count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        kept_count += !is_documentation(inputs->items[i]);
    if (kept_count == 0)
        return;
    kept_count = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_documentation(inputs->items[i]))
            log_message("note: %s is documentation, and is not read", inputs->items[i]->path);
        else
            inputs->items[kept_count++] = inputs->items[i];
    }
    inputs->count = kept_count;
    sort_inputs(*inputs);
}

void exclude_foreign_inputs(Arena *arena, const Registry *registry, const SourceConfig *entry,
                            InputList *inputs) {
    if (reads_tables(entry->stage.plugin))
        remove_documentation(inputs);
    if (inputs->count < 2 || !entry->stage.plugin->ingest.read)
        return;
    if (reads_tables(entry->stage.plugin))
        skip_foreign_files(arena, registry, entry, *inputs);
    else if (entry->is_auto)
        report_foreign_table(arena, registry, entry, *inputs);
}
