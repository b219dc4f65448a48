#include "store/update.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "common/distinct.h"
#include "ingest/archive_reader.h"
#include "ingest/read_inputs.h"
#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "store/files.h"
#include "store/identities.h"
#include "store/outdated.h"
#include "store/row_hashes.h"
#include "store/tables.h"

enum { MAX_BATCH_FILES = 4096, MAX_BATCH_BYTES = 256 << 20, MIN_STREAMED_ARCHIVE_BYTES = 4 << 20 };

typedef struct {
    Arena arena;
    LIST(StoredFile) files;
    int64_t byte_count;
} FileBatch;

typedef struct {
    Store store;
    CacheProxy proxy;
    EntryReplayer replayer;
    size_t damaged_count; /* Damaged entries before the update. */
    bool needs_row_keys;
    uint64_t seed;
    int64_t config_id;
    const char *journal_path;
    Arena directory_arena;
    const char *directory, *resolved_directory; /* Caches the last resolved directory. */
    FileBatch discovered, stale;
    size_t file_count, read_file_count;
    int64_t input_count, skipped_count;
    bool plugin_failed;
} StoreUpdate;

static void free_batch(FileBatch *batch) {
    arena_free(&batch->arena);
    *batch = (FileBatch){};
}

static bool should_continue(const StoreUpdate *update) {
    return !update->store.failed && !is_interrupted();
}

static void count_file(StoreUpdate *update, const StoredFile *file, bool was_read) {
    update->file_count++;
    update->read_file_count += was_read;
    update->input_count += file->input_count;
    update->skipped_count += file->skipped_count;
}

static void read_inputs(StoreUpdate *update, InputList inputs, size_t depth,
                        IngestContext *context) {
    *context = (IngestContext){&update->proxy.entry, update->seed, .depth = depth};
    table_builder_init(&context->builder, &update->proxy.plugin);
    ingest_read_inputs(context, inputs);
    update->plugin_failed |= context->plugin_failed;
    if (update->needs_row_keys)
        compute_row_keys(&context->builder);
}

static void add_input(StoreUpdate *update, StoredFile *file, Input *input) {
    if (!input->is_archive || input->skip_reason)
        file_add_input(&update->replayer, file, input);
    if (input->skip_reason)
        log_message("skipped %s: %s", input->path, input->skip_reason);
    file->needs_reread |= input->is_retryable;
}

/* Adds `input` and its members, which start at `*member_index`. If `file` is NULL, only advances
 * `*member_index`. */
static void add_with_members(StoreUpdate *update, StoredFile *file, Input *input, InputList members,
                             size_t *member_index) {
    if (file)
        add_input(update, file, input);
    for (; *member_index < members.count && members.items[*member_index]->archive == input;
         ++*member_index)
        if (file)
            add_input(update, file, members.items[*member_index]);
}

/* Reads the stale files, then locks the store only to write them. */
static void store_stale_files(StoreUpdate *update) {
    FileBatch *batch = &update->stale;
    InputList inputs = {};
    IngestContext context;
    for (size_t i = 0; i < batch->files.count; i++)
        PUSH(&batch->arena, inputs, batch->files.items[i].input);
    read_inputs(update, inputs, 0, &context);
    if (inputs.count && should_continue(update)) {
        store_begin(&update->store, true);
        for (size_t i = 0, member_index = 0; i < inputs.count && !update->store.failed; i++) {
            StoredFile *file = &batch->files.items[i];
            bool needs_update = file_begin(&update->store, file);
            add_with_members(update, needs_update ? file : nullptr, file->input, context.members,
                             &member_index);
            if (needs_update)
                file_end(&update->store, file);
            count_file(update, file, needs_update);
        }
        tables_add(&update->store, &context.builder);
        store_commit(&update->store);
    }
    ingest_context_free(&context);
    free_batch(batch);
}

static void add_members(StoreUpdate *update, StoredFile *file, ArchiveReader *reader,
                        bool accept_text_members) {
    Arena *outer_arena = reader->arena;
    for (bool has_more = true; has_more && should_continue(update);) {
        Arena arena = {};
        IngestContext context;
        reader->arena = &arena;
        const char *previous_error = reader->error_message;
        InputList members = archive_reader_next_batch(reader, &arena);
        if (reader->error_message && reader->error_message != previous_error)
            reader->error_message = arena_copy_string(outer_arena, reader->error_message,
                                                      strlen(reader->error_message));
        read_inputs(update, members, 1, &context);
        if (!accept_text_members) {
            reject_unchecksummed_members(members);
            reject_unchecksummed_members(context.members);
        }
        for (size_t i = 0, nested_index = 0; i < members.count && should_continue(update); i++)
            add_with_members(update, file, members.items[i], context.members, &nested_index);
        tables_add(&update->store, &context.builder);
        has_more = members.count > 0;
        reader->arena = outer_arena;
        ingest_context_free(&context);
        arena_free(&arena);
    }
}

/* Streams the rows of a large archive into the store in one transaction. Damage is detected only at
 * the end; the transaction is then rolled back and the archive is read again without its text
 * members. Returns false if `file` is not an archive. */
static bool store_archive(StoreUpdate *update, StoredFile file, bool accept_text_members) {
    Call call;
    InputFile input_file;
    ArchiveReader reader = {};
    Input archive = *file.input;
    iolens_host *host = call_begin(&call, update->proxy.entry.label, nullptr, 0, 0);
    bool is_archive = input_file_open(&input_file, host, &archive) == IOLENS_OK &&
                      archive_reader_open(&reader, &input_file, host, &call.arena, false);
    StoredFile archive_file = file;
    archive_file.input = &archive;
    bool needs_second_pass = false;
    if (is_archive) {
        archive.head_hash = input_file_hash_head(&input_file);
        store_begin(&update->store, true);
        bool needs_update = file_begin(&update->store, &archive_file);
        if (needs_update)
            add_members(update, &archive_file, &reader, accept_text_members);
        needs_second_pass = needs_update && accept_text_members && reader.is_damaged;
        if (needs_second_pass || !should_continue(update)) {
            store_roll_back(&update->store);
        } else {
            archive =
                (Input){archive.path, .skip_reason = reader.error_message, .is_archive = true,
                        .is_retryable = input_file.read_failed, .head_hash = archive.head_hash};
            if (needs_update) {
                add_input(update, &archive_file, &archive);
                file_end(&update->store, &archive_file);
            }
            store_commit(&update->store);
            count_file(update, &archive_file, needs_update);
        }
    }
    archive_reader_close(&reader);
    input_file_close(&input_file);
    call_end(&call, IOLENS_OK, nullptr);
    return needs_second_pass ? store_archive(update, file, false) : is_archive;
}

static void add_stale_file(StoreUpdate *update, StoredFile file) {
    FileBatch *stale = &update->stale;
    if (file.size >= MIN_STREAMED_ARCHIVE_BYTES && !file.input->skip_reason &&
        store_archive(update, file, true))
        return;
    Input *input = arena_copy(&stale->arena, file.input, 1, sizeof(Input));
    input->path = arena_format(&stale->arena, "%s", input->path);
    if (input->skip_reason)
        input->skip_reason = arena_format(&stale->arena, "%s", input->skip_reason);
    if (input->content)
        input->content = arena_copy(&stale->arena, input->content, input->content_length, 1);
    file.location = arena_format(&stale->arena, "%s", file.location);
    file.input = input;
    PUSH(&stale->arena, stale->files, file);
    stale->byte_count += file.size;
    if (stale->files.count == MAX_BATCH_FILES || stale->byte_count >= MAX_BATCH_BYTES)
        store_stale_files(update);
}

static void check_discovered_files(StoreUpdate *update) {
    FileBatch *batch = &update->discovered;
    size_t stale_count = 0;
    store_begin(&update->store, false);
    for (size_t i = 0; i < batch->files.count; i++) {
        StoredFile *file = &batch->files.items[i];
        if (file_is_current(&update->store, file))
            count_file(update, file, false);
        else
            batch->files.items[stale_count++] = *file;
    }
    store_commit(&update->store);
    for (size_t i = 0; i < stale_count && should_continue(update); i++)
        add_stale_file(update, batch->files.items[i]);
    free_batch(batch);
}

/* Returns a key for the file that does not depend on the form of its path or on the working
 * directory. */
static const char *resolve_location(StoreUpdate *update, const DirectoryEntry *dir_entry,
                                    const Input *input) {
    Arena *arena = &update->discovered.arena;
    if (input->content)
        return arena_format(arena, "pipe:%016jx",
                            (uintmax_t)hash_bytes(input->content, input->content_length));
    const char *target =
        dir_entry->is_link || dir_entry->error ? path_resolve(arena, dir_entry->path) : nullptr;
    if (target)
        return target;
    const char *directory = path_get_directory(arena, dir_entry->path);
    if (!update->directory || !string_equals(directory, update->directory)) {
        arena_free(&update->directory_arena);
        update->directory =
            arena_copy_string(&update->directory_arena, directory, strlen(directory));
        const char *resolved = path_resolve(&update->directory_arena, directory);
        const char *working_directory = resolved ? nullptr : path_resolve(arena, ".");
        update->resolved_directory =
            resolved ? resolved
                     : path_join(&update->directory_arena,
                                 working_directory ? working_directory : "/", directory);
    }
    return path_join(arena, update->resolved_directory, path_get_basename(arena, dir_entry->path));
}

static void set_file_status(StoredFile *file, const struct stat *status) {
    file->size = status->st_size;
    file->mtime_ns = convert_to_nanoseconds(status->st_mtim);
    file->ctime_ns = convert_to_nanoseconds(status->st_ctim);
    file->inode = (int64_t)status->st_ino;
    file->device = status->st_dev;
}

static bool visit_file(void *context, const DirectoryEntry *dir_entry) {
    StoreUpdate *update = context;
    Input *input = input_create(&update->discovered.arena, dir_entry);
    StoredFile file = {resolve_location(update, dir_entry, input), input, update->config_id,
                       .size = (int64_t)input->content_length};
    if (!input->content && !input->skip_reason)
        set_file_status(&file, &dir_entry->status);
    if (!string_equals(file.location, update->journal_path))
        PUSH(&update->discovered.arena, update->discovered.files, file);
    if (update->discovered.files.count == MAX_BATCH_FILES)
        check_discovered_files(update);
    return should_continue(update);
}

/* Rereads the unchanged files of older plugin versions with their stored options. The user did not
 * name them, so the counters are restored afterwards. */
static void refresh_outdated_files(StoreUpdate *update) {
    Store *store = &update->store;
    StoreUpdate saved = *update;
    for (size_t i = 0; i < update->replayer.configs.count && should_continue(update); i++) {
        const StoredConfig *config = &update->replayer.configs.items[i];
        if (!config->is_outdated || !config->entry)
            continue;
        Arena arena = {};
        store_begin(store, false);
        InputList inputs = find_unchanged_files(store, &arena, config->id);
        store_commit(store);
        cache_proxy_init_writer(&store->arena, &update->proxy, config->entry);
        int64_t config_id = inputs.count ? configs_find_or_add(store, &update->proxy) : 0;
        for (size_t j = 0; j < inputs.count && should_continue(update); j++) {
            StoredFile file = {inputs.items[j]->location, inputs.items[j], .config_id = config_id};
            struct stat status;
            if (stat(file.location, &status) != 0)
                continue;
            set_file_status(&file, &status);
            add_stale_file(update, file);
        }
        store_stale_files(update);
        arena_free(&arena);
    }
    if (update->read_file_count > saved.read_file_count)
        log_message("%s: %zu more file%s of an older plugin version read again", store->path,
                    update->read_file_count - saved.read_file_count,
                    get_plural_suffix(update->read_file_count - saved.read_file_count));
    update->file_count = saved.file_count;
    update->read_file_count = saved.read_file_count;
    update->input_count = saved.input_count;
    update->skipped_count = saved.skipped_count;
}

/* Checks the structure of the store before anything is written to it. */
static void prepare_store(StoreUpdate *update, const StageConfig *entry) {
    Store *store = &update->store;
    update->journal_path = sqlite3_filename_journal(sqlite3_db_filename(store->database, "main"));
    store_begin(store, false);
    store_check_structure(store);
    store_commit(store);
    cache_proxy_init_writer(&store->arena, &update->proxy, entry);
    update->config_id = configs_find_or_add(store, &update->proxy);
    store_begin(store, true);
    replayer_init(&update->replayer, store, entry);
    update->damaged_count = replayer_find_damaged(&update->replayer, false);
    store_commit(store);
    if (update->damaged_count)
        log_message("note: %s has damaged entries (%zu); their files are read again if they are "
                    "passed as inputs",
                    store->path, update->damaged_count);
    identities_add_missing(&update->replayer);
    update->needs_row_keys = identities_need_keys(store);
}

static ExitCode finish_update(StoreUpdate *update, const SourceConfig *entry, bool strict) {
    Store *store = &update->store;
    store_begin(store, true);
    purge_missing_files(store);
    identities_update_fingerprints(store);
    size_t damaged_count =
        update->damaged_count ? replayer_find_damaged(&update->replayer, true) : 0;
    if (!store_commit(store))
        return EXIT_CODE_FAILURE;
    log_message("%s: %zu new or changed file%s read, %zu unchanged", store->path,
                update->read_file_count, get_plural_suffix(update->read_file_count),
                update->file_count - update->read_file_count);
    if (update->skipped_count)
        log_message("skipped %jd of %jd input%s; the store's table 'inputs' has the reasons",
                    (intmax_t)update->skipped_count, (intmax_t)update->input_count,
                    get_plural_suffix((size_t)update->input_count));
    if (damaged_count)
        log_message("%s still has damaged entries (%zu), although the inputs were stored; restore "
                    "it, or delete those rows from its table 'inputs'",
                    store->path, damaged_count);
    else if (update->file_count == 0)
        log_message("no files in %s", string_join(&store->arena, entry->paths, ", "));
    else if (update->skipped_count == update->input_count)
        log_message("no readable input for %s", update->proxy.entry.label);
    else if (strict && update->skipped_count)
        log_message("--strict allows no skipped input (skipped: %jd); the other inputs were stored",
                    (intmax_t)update->skipped_count);
    else if (!update->plugin_failed)
        return EXIT_CODE_SUCCESS;
    return EXIT_CODE_FAILURE;
}

ExitCode store_update(const char *path, const SourceConfig *entry, uint64_t seed, bool strict) {
    StoreUpdate update = {.seed = seed};
    if (store_open(&update.store, path, true))
        prepare_store(&update, &entry->stage);
    if (should_continue(&update))
        walk_paths(entry->paths, path, false, visit_file, &update);
    if (should_continue(&update))
        check_discovered_files(&update);
    if (should_continue(&update))
        store_stale_files(&update);
    refresh_outdated_files(&update);
    ExitCode exit_code =
        should_continue(&update) ? finish_update(&update, entry, strict) : EXIT_CODE_FAILURE;
    free_batch(&update.discovered);
    free_batch(&update.stale);
    arena_free(&update.directory_arena);
    store_close(&update.store);
    return exit_code;
}
