/* Dispatches plugin calls to a child process or to MPI ranks. */
#ifndef IOLENS_PLUGIN_DISPATCH_H
#define IOLENS_PLUGIN_DISPATCH_H

#include "plugin/descriptor.h"
#include "runtime/tasks.h"

/* The arguments of a batch of plugin calls, sufficient to run them in another process. */
typedef struct {
    const Plugin *plugin;
    const Settings *settings;
    uint64_t seed;
    Message data;
} Request;

/* `reply` may point into request->data. */
typedef void RequestHandler(Request *request, Message *reply);

/* The items, such as inputs or runs, of one request. */
typedef struct {
    size_t first, count;
} ItemRange;

typedef LIST(ItemRange) ItemRangeList;

typedef struct {
    const Plugin *plugin;
    void *context;
    void (*build_request)(void *context, ItemRange range,
                          Request *request); /* Called on any thread. */
    RequestHandler *handle_request;
    /* Both are called in item order. If a range crashes the plugin, each of its items is retried
     * separately. `crash_reason` completes the sentence "the plugin ...". */
    void (*handle_reply)(void *context, ItemRange range, Message *reply);
    void (*handle_crash)(void *context, size_t item_index, const char *crash_reason);
} DispatchCallbacks;

void dispatch_requests(const DispatchCallbacks *callbacks, ItemRangeList ranges);

/* Logs "the plugin NAME `crash_reason` `location`", for the first 10 crashes only. */
void report_plugin_crash(const Plugin *plugin, const char *crash_reason, const char *location);

/* Remote workers. `run_tasks` executes `tasks` by sending the requests from `build_request`. */
typedef struct {
    size_t worker_count;
    void (*run_tasks)(TaskSet *tasks,
                      void (*build_request)(void *context, size_t index, Request *request));
} Executor;

void set_executor(Executor executor);
/* Includes this process. */
size_t get_rank_count(void);

#endif
