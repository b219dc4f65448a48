#include "plugin/dispatch.h"

#include "base/console.h"
#include "runtime/interrupt.h"

enum { MAX_REPORTED_CRASHES = 10, MAX_CONSECUTIVE_CRASHES = 200 };

static Executor remote_executor;

void set_executor(Executor executor) {
    remote_executor = executor;
    tasks_disable_fork();
}

size_t get_rank_count(void) {
    return remote_executor.worker_count + 1;
}

typedef struct {
    const DispatchCallbacks *callbacks;
    ItemRangeList ranges;
    size_t *consecutive_crashes; /* Since the last reply. */
} DispatchContext;

static void build_range_request(void *context, size_t index, Request *request) {
    const DispatchContext *dispatch = context;
    dispatch->callbacks->build_request(dispatch->callbacks->context, dispatch->ranges.items[index],
                                       request);
}

static void execute_range(void *context, size_t index, Message *reply) {
    Request request = {};
    build_range_request(context, index, &request);
    ((const DispatchContext *)context)->callbacks->handle_request(&request, reply);
    arena_merge(&reply->arena, &request.data.arena);
}

static void dispatch_ranges(DispatchContext dispatch);

static void handle_range_result(void *context, size_t index, TaskResult *result) {
    const DispatchContext *dispatch = context;
    const DispatchCallbacks *callbacks = dispatch->callbacks;
    ItemRange range = dispatch->ranges.items[index];
    *dispatch->consecutive_crashes = result->crash_reason ? *dispatch->consecutive_crashes + 1 : 0;
    if (!result->crash_reason) {
        callbacks->handle_reply(callbacks->context, range, &result->reply);
        return;
    }
    /* Without the limit, a plugin that always crashes would cost one fork for each item. */
    bool skip_retry = is_interrupted() || *dispatch->consecutive_crashes > MAX_CONSECUTIVE_CRASHES;
    ItemRangeList retry_ranges = {};
    for (size_t item_index = range.first; item_index < range.first + range.count; item_index++) {
        if (range.count == 1 || skip_retry)
            callbacks->handle_crash(callbacks->context, item_index, result->crash_reason);
        else
            PUSH(&result->reply.arena, retry_ranges, {item_index, 1});
    }
    dispatch_ranges((DispatchContext){callbacks, retry_ranges, dispatch->consecutive_crashes});
}

static void dispatch_ranges(DispatchContext dispatch) {
    TaskSet tasks = {dispatch.ranges.count, &dispatch, execute_range, handle_range_result,
                     .run_in_process =
                         plugin_has_flag(dispatch.callbacks->plugin, IOLENS_NEVER_CRASHES)};
    if (remote_executor.worker_count && tasks.count > 1)
        remote_executor.run_tasks(&tasks, build_range_request);
    else
        tasks_run_isolated(&tasks);
}

void dispatch_requests(const DispatchCallbacks *callbacks, ItemRangeList ranges) {
    dispatch_ranges((DispatchContext){callbacks, ranges, &(size_t){}});
}

void report_plugin_crash(const Plugin *plugin, const char *crash_reason, const char *location) {
    static size_t crash_count;
    if (!is_interrupted() && ++crash_count <= MAX_REPORTED_CRASHES)
        log_message("the plugin %s %s %s%s", plugin->descriptor.name, crash_reason, location,
                    crash_count == MAX_REPORTED_CRASHES
                        ? "; further crashes are listed only in the result files"
                        : "");
}
