#include "runtime/call.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/distinct.h"
#include "common/minmax.h"
#include "runtime/crash_handler.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"
#include "runtime/progress.h"
#include "runtime/simd.h"

#include <pthread.h>

static const double PROGRESS_SCALE = 1e9;

static Call *get_call(iolens_host *host) {
    return (Call *)host;
}

static void *host_alloc(iolens_host *host, size_t count, size_t item_size) {
    return arena_try_alloc(&get_call(host)->arena, count, item_size);
}

static void host_release(iolens_host *host, void *memory) {
    arena_release(&get_call(host)->arena, memory);
}

typedef struct {
    Call *caller;
    iolens_task task;
    void *context;
    pthread_mutex_t lock;
    atomic_size_t first_failed_index;
    iolens_status status;
} TaskLoop;

static void run_task(void *context, size_t index) {
    TaskLoop *loop = context;
    if (index > atomic_load(&loop->first_failed_index))
        return;
    Call *caller = loop->caller;
    Call call = {.host = caller->host, .root = caller->root};
    const char *previous_plugin_name = set_current_plugin(call.root->plugin_name);
    iolens_status status =
        is_interrupted() ? IOLENS_CANCELLED : loop->task(&call.host, loop->context, index);
    set_current_plugin(previous_plugin_name);
    if (status != IOLENS_OK) {
        pthread_mutex_lock(&loop->lock);
        if (index < atomic_load(&loop->first_failed_index)) {
            atomic_store(&loop->first_failed_index, index);
            loop->status = status;
            caller->message = make_call_result(&caller->arena, status, call.message).message;
        }
        pthread_mutex_unlock(&loop->lock);
    }
    arena_free(&call.arena);
}

static iolens_status host_parallel_for(iolens_host *host, size_t count, iolens_task task,
                                       void *context) {
    TaskLoop loop = {get_call(host), task, context, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, IOLENS_OK};
    pool_run(count, run_task, &loop);
    return loop.status;
}

static iolens_status host_fail(iolens_host *host, iolens_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    get_call(host)->message = arena_vformat(&get_call(host)->arena, format, arguments);
    va_end(arguments);
    return status;
}

static void host_note(iolens_host *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_message("note: %s: %s", get_call(host)->root->plugin_name,
                arena_vformat(&get_call(host)->arena, format, arguments));
    va_end(arguments);
}

static void host_advance(iolens_host *host, double fraction) {
    Call *root = get_call(host)->root;
    double units = min_real(max_real(fraction, 0), 1) * PROGRESS_SCALE;
    double previous_units = (double)atomic_fetch_add(&root->reported_progress, (uint64_t)units);
    if (previous_units < PROGRESS_SCALE)
        progress_advance(root->progress_weight * min_real(units, PROGRESS_SCALE - previous_units) /
                         PROGRESS_SCALE);
}

static bool host_cancelled(iolens_host *) {
    return is_interrupted();
}

static iolens_random host_random_stream(iolens_host *host, uint64_t stream) {
    const Call *root = get_call(host)->root;
    uint64_t parts[] = {root->seed, hash_bytes(root->plugin_name, strlen(root->plugin_name)),
                        stream};
    return (iolens_random){hash_bytes(parts, sizeof parts)};
}

static const Settings *get_settings(iolens_host *host) {
    return get_call(host)->root->settings;
}

static int64_t host_integer(iolens_host *host, const char *option) {
    return settings_get_integer(get_settings(host), option);
}

static double host_real(iolens_host *host, const char *option) {
    return settings_get_real(get_settings(host), option);
}

static bool host_flag(iolens_host *host, const char *option) {
    return settings_get_integer(get_settings(host), option) != 0;
}

static const char *host_text(iolens_host *host, const char *option) {
    return settings_get_string(get_settings(host), option);
}

static const char *const *host_text_list(iolens_host *host, const char *option) {
    return settings_get_string_list(get_settings(host), option);
}

iolens_host *call_begin(Call *call, const char *plugin_name, const Settings *settings,
                        uint64_t seed, double progress_weight) {
    *call = (Call){
        .host = {.size = sizeof(iolens_host),
                 .simd = simd_get_level(),
                 .alloc = host_alloc,
                 .release = host_release,
                 .parallel_for = host_parallel_for,
                 .fail = host_fail,
                 .note = host_note,
                 .advance = host_advance,
                 .cancelled = host_cancelled,
                 .random_stream = host_random_stream,
                 .integer = host_integer,
                 .real = host_real,
                 .flag = host_flag,
                 .text = host_text,
                 .text_list = host_text_list},
        .plugin_name = plugin_name,
        .settings = settings,
        .seed = seed,
        .progress_weight = progress_weight,
        .root = call,
        .previous_plugin_name = set_current_plugin(plugin_name),
    };
    return &call->host;
}

CallResult make_call_result(Arena *arena, iolens_status status, const char *message) {
    static const char *const DEFAULT_MESSAGES[] = {
        [IOLENS_REFUSED] = "the plugin refused, and gave no reason",
        [IOLENS_FAILED] = "the plugin failed, and gave no reason",
        [IOLENS_NO_MEMORY] = "out of memory",
        [IOLENS_CANCELLED] = "interrupted",
    };
    if ((size_t)status >= IOLENS_COUNT(DEFAULT_MESSAGES))
        status = IOLENS_FAILED;
    return (CallResult){status, message ? arena_copy_string(arena, message, strlen(message))
                                        : DEFAULT_MESSAGES[status]};
}

CallResult call_end(Call *call, iolens_status status, Arena *arena) {
    CallResult result =
        make_call_result(arena, status, status == IOLENS_OK ? nullptr : call->message);
    set_current_plugin(call->previous_plugin_name);
    host_advance(&call->host, 1);
    arena_free(&call->arena);
    return result;
}

void message_append_call_result(Message *message, CallResult result) {
    MESSAGE_APPEND_VALUE(message, iolens_status, result.status);
    message_append_string(message,
                          make_call_result(&message->arena, result.status, result.message).message);
}

CallResult message_read_call_result(Message *message) {
    iolens_status status = MESSAGE_READ_VALUE(message, iolens_status);
    return (CallResult){status, message_read_pointer(message)};
}
