/* Indexed tasks whose results are messages, so that they can run in another process. */
#ifndef IOLENS_RUNTIME_TASKS_H
#define IOLENS_RUNTIME_TASKS_H

#include "runtime/message.h"

typedef struct {
    Message reply;
    const char
        *crash_reason; /* NULL on success; else, for example, "crashed (Segmentation fault)". */
    bool is_complete;
} TaskResult;

typedef struct {
    size_t count;
    void *context;
    /* Called on any thread, possibly in a forked child: only `reply` reaches the parent. */
    void (*execute_task)(void *context, size_t index, Message *reply);
    /* Called for each task in index order, on the calling thread. */
    void (*handle_result)(void *context, size_t index, TaskResult *result);
    bool run_in_process; /* Disables crash isolation. */
    TaskResult *results; /* Allocated by the function that runs the tasks. */
    size_t handled_count;
} TaskSet;

/* Calls tasks->handle_result for completed tasks in index order, stopping at the first incomplete
 * one. */
void tasks_handle_results(TaskSet *tasks);

/* Runs `tasks` on the thread pool of a child process. If the child crashes, the task that caused it
 * gets a `crash_reason` and the other incomplete tasks are retried. */
void tasks_run_isolated(TaskSet *tasks);
/* Makes tasks_run_isolated run tasks in this process. MPI transports may not be fork-safe. */
void tasks_disable_fork(void);

#endif
