/* Rank 0 runs the command and assigns each task to an idle rank, including itself. */
#include "mpi/transport.h"

#include "runtime/interrupt.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    TaskSet *tasks;
    void (*build_request)(void *context, size_t index, Request *request);
    atomic_size_t next_index;
    size_t *task_by_rank;           /* The index of the task last assigned to each rank. */
    atomic_bool *completed_locally; /* By task index. */
} Coordinator;

/* Runs on a separate thread, so that the main thread can receive replies. */
static void *run_local_tasks(void *context) {
    Coordinator *coordinator = context;
    TaskSet *tasks = coordinator->tasks;
    for (size_t index; !is_interrupted() &&
                       (index = atomic_fetch_add(&coordinator->next_index, 1)) < tasks->count;) {
        tasks->execute_task(tasks->context, index, &tasks->results[index].reply);
        coordinator->completed_locally[index] = true;
    }
    return nullptr;
}

static void assign_next_task(Coordinator *coordinator, int rank) {
    size_t index = coordinator->task_by_rank[rank] = atomic_fetch_add(&coordinator->next_index, 1);
    if (index >= coordinator->tasks->count)
        return;
    Request request = {};
    coordinator->build_request(coordinator->tasks->context, index, &request);
    transport_send_request(rank, &request);
    arena_free(&request.data.arena);
}

void coordinate_tasks(TaskSet *tasks,
                      void (*build_request)(void *context, size_t index, Request *request)) {
    Arena arena = {};
    Coordinator coordinator = {tasks, build_request, 0, NEW(&arena, size_t, get_rank_count()),
                               NEW(&arena, atomic_bool, tasks->count)};
    tasks->results = NEW(&arena, TaskResult, tasks->count);
    for (size_t rank = 1; rank < get_rank_count() && rank < tasks->count && !is_interrupted();
         rank++)
        assign_next_task(&coordinator, (int)rank);
    pthread_t thread;
    bool has_thread = pthread_create(&thread, nullptr, run_local_tasks, &coordinator) == 0;
    for (size_t idle_count = 0; tasks->handled_count < tasks->count && !is_interrupted();
         idle_count++) {
        Message reply = {};
        int rank = transport_poll_message(&reply);
        if (rank != NO_RANK) {
            tasks->results[coordinator.task_by_rank[rank]] =
                (TaskResult){reply, .is_complete = true};
            assign_next_task(&coordinator, rank);
        }
        size_t awaited_index = tasks->handled_count;
        tasks->results[awaited_index].is_complete |= coordinator.completed_locally[awaited_index];
        tasks_handle_results(tasks);
        if (rank == NO_RANK && tasks->handled_count == awaited_index)
            transport_back_off(idle_count);
        else
            idle_count = 0;
    }
    if (has_thread)
        pthread_join(thread, nullptr);
    for (size_t i = tasks->handled_count; i < tasks->count; i++) {
        tasks->results[i].crash_reason = "was interrupted";
        tasks->results[i].is_complete = true;
    }
    tasks_handle_results(tasks);
    arena_free(&arena);
}
