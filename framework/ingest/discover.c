#include "ingest/discover.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/limit.h"
#include "common/minmax.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { INITIAL_PIPE_CAPACITY = 1 << 16 };

static const char *format_read_error(Arena *arena, int error) {
    return arena_format(arena, "cannot be read: %s", strerror(error));
}

/* Uses `stdin` directly, because a socket cannot be opened by name. The content is NUL-terminated.
 */
static void read_pipe(Arena *arena, Input *input) {
    bool is_stdin = string_equals(input->path, "/dev/stdin");
    FILE *pipe = is_stdin ? stdin : fopen(input->path, "rb");
    char *content = nullptr;
    for (size_t capacity = INITIAL_PIPE_CAPACITY; pipe && !feof(pipe) && !ferror(pipe);
         capacity *= 2) {
        if (input->content_length > get_limit(LIMIT_UNPACKED_MIB) << 20) {
            input->skip_reason =
                arena_format(arena, "too large: %s", get_limit_description(LIMIT_UNPACKED_MIB));
            break;
        }
        capacity = min_size(capacity, (get_limit(LIMIT_UNPACKED_MIB) << 20) + 1);
        content = arena_resize(arena, content, capacity + 1, 1);
        input->content_length +=
            fread(content + input->content_length, 1, capacity - input->content_length, pipe);
    }
    input->content = content;
    if (!pipe || ferror(pipe))
        input->skip_reason = format_read_error(arena, errno);
    if (pipe && !is_stdin)
        fclose(pipe);
}

Input *input_create(Arena *arena, const DirectoryEntry *dir_entry) {
    mode_t mode = dir_entry->status.st_mode;
    Input *input = NEW(arena, Input, 1);
    input->path = arena_copy_string(arena, dir_entry->path, strlen(dir_entry->path));
    if (dir_entry->error)
        input->skip_reason = format_read_error(arena, dir_entry->error);
    else if ((S_ISFIFO(mode) || S_ISSOCK(mode)) && dir_entry->named_by_user)
        read_pipe(arena, input);
    else if (!S_ISREG(mode))
        input->skip_reason = "not a regular file";
    input->is_retryable = input->skip_reason != nullptr;
    return input;
}

typedef struct {
    Arena *arena;
    InputList inputs;
} DiscoveryContext;

/* Only an explicitly named file can be a cache: one found in a log directory would duplicate the
 * logs. A cache consists of whole pages, so the size check avoids opening most other files. */
static bool add_discovered_input(void *context, const DirectoryEntry *dir_entry) {
    enum { MIN_PAGE_SIZE = 512 };
    DiscoveryContext *discovery = context;
    Input *input = input_create(discovery->arena, dir_entry);
    input->is_cache_candidate = dir_entry->named_by_user && !input->skip_reason &&
                                !input->content && dir_entry->status.st_size % MIN_PAGE_SIZE == 0;
    PUSH(discovery->arena, discovery->inputs, input);
    return true;
}

static int compare_input_paths(const void *a, const void *b) {
    const Input *left = *(Input *const *)a, *right = *(Input *const *)b;
    int order = strcmp(left->path, right->path);
    return order ? order : left->position < right->position ? -1 : 1;
}

static void assign_positions(InputList inputs) {
    for (size_t i = 0; i < inputs.count; i++)
        inputs.items[i]->position = i;
}

void sort_inputs(InputList inputs) {
    assign_positions(inputs);
    if (inputs.count)
        qsort(inputs.items, inputs.count, sizeof(Input *), compare_input_paths);
    assign_positions(inputs);
}

InputList discover_inputs(Arena *arena, StringList paths, const char *output_path) {
    DiscoveryContext discovery = {.arena = arena};
    walk_paths(paths, output_path, true, add_discovered_input, &discovery);
    sort_inputs(discovery.inputs);
    return discovery.inputs;
}

bool read_path_list(Arena *arena, const char *list_path, StringList *paths) {
    Input input = {.path = string_equals(list_path, "-") ? "/dev/stdin" : list_path};
    read_pipe(arena, &input);
    if (input.skip_reason || !input.content) {
        log_message("--files-from %s: %s", list_path,
                    input.skip_reason ? input.skip_reason
                                      : "the stream has already been read to its end");
        return false;
    }
    const char *cursor = input.content, *end = cursor + input.content_length;
    const char *separators = memchr(cursor, 0, input.content_length) ? "" : "\r\n";
    cursor += strncmp(cursor, "\ufeff", 3) == 0 ? 3 : 0;
    for (size_t length; cursor < end; cursor += length + 1) {
        length = strcspn(cursor, separators);
        size_t trimmed_length = length;
        /* NOLINTNEXTLINE(*.ArrayBound): the content is NUL-terminated. */
        while (*separators && trimmed_length > 0 && strchr(" \t", cursor[trimmed_length - 1]))
            trimmed_length--;
        if (trimmed_length)
            PUSH(arena, *paths, arena_copy_string(arena, cursor, trimmed_length));
    }
    return true;
}
