#include "runtime/tasks.h"

#include "base/console.h"
#include "runtime/crash_handler.h"
#include "runtime/interrupt.h"
#include "runtime/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_CAPACITY = 1 << 20, POLL_TIMEOUT_MS = 100, POLLS_BEFORE_SIGKILL = 20 };

static bool is_fork_disabled;

void tasks_disable_fork(void) {
    is_fork_disabled = true;
}

void tasks_handle_results(TaskSet *tasks) {
    for (; tasks->handled_count < tasks->count && tasks->results[tasks->handled_count].is_complete;
         tasks->handled_count++) {
        tasks->handle_result(tasks->context, tasks->handled_count,
                             &tasks->results[tasks->handled_count]);
        arena_free(&tasks->results[tasks->handled_count].reply.arena);
    }
}

/* One worker process, which runs the incomplete tasks in [first, end). */
typedef struct {
    TaskSet *tasks;
    size_t first, end;
    bool *started; /* By task index, in shared memory. */
    FILE *pipe;    /* The write end in the child; NULL if the tasks run in-process. */
    int pipe_fd, poll_count;
    pid_t pid;
} WorkerProcess;

static void run_task(void *context, size_t offset) {
    const WorkerProcess *worker = context;
    size_t index = worker->first + offset;
    TaskResult *result = &worker->tasks->results[index];
    if (result->is_complete || is_interrupted())
        return;
    if (worker->pipe)
        worker->started[index] = true;
    worker->tasks->execute_task(worker->tasks->context, index, &result->reply);
    result->is_complete = true;
    if (!worker->pipe)
        return;
    flockfile(worker->pipe);
    fwrite(&index, sizeof index, 1, worker->pipe);
    message_serialize(worker->pipe, &result->reply);
    fflush(worker->pipe);
    funlockfile(worker->pipe);
    arena_free(&result->reply.arena);
}

[[noreturn]] static void run_child_main(WorkerProcess *worker, pid_t parent_pid, int pipe_fd) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    worker->pipe = fdopen(pipe_fd, "w");
    if (getppid() != parent_pid || !worker->pipe)
        _exit(1);
    is_fork_disabled = true;
    install_crash_handler(nullptr);
    pool_reinit_after_fork();
    pool_run(worker->end - worker->first, run_task, worker);
    fflush(nullptr);
    reraise_signal();
    _exit(0);
}

/* On interruption, sends SIGTERM to the child, then SIGKILL after POLLS_BEFORE_SIGKILL polls. */
static ssize_t read_worker_pipe(void *cookie, char *bytes, size_t capacity) {
    WorkerProcess *worker = cookie;
    for (;;) {
        if (is_interrupted() && (!worker->poll_count || worker->poll_count >= POLLS_BEFORE_SIGKILL))
            kill(worker->pid, worker->poll_count++ ? SIGKILL : SIGTERM);
        if (poll(&(struct pollfd){worker->pipe_fd, .events = POLLIN}, 1, POLL_TIMEOUT_MS) > 0)
            return read(worker->pipe_fd, bytes, capacity);
        worker->poll_count += worker->poll_count > 0;
    }
}

static void collect_results(WorkerProcess *worker) {
    FILE *pipe = fopencookie(worker, "r", (cookie_io_functions_t){.read = read_worker_pipe});
    if (!pipe)
        exit_out_of_memory();
    for (size_t index; fread(&index, sizeof index, 1, pipe) == 1 && index < worker->end;) {
        TaskResult *result = &worker->tasks->results[index];
        result->is_complete = message_deserialize(pipe, &result->reply);
        if (!result->is_complete) {
            arena_free(&result->reply.arena);
            *result = (TaskResult){};
        }
        tasks_handle_results(worker->tasks);
    }
    fclose(pipe);
}

/* Returns the child's wait status. If forking is disabled or fails, runs the tasks in-process. */
static int run_worker(WorkerProcess *worker) {
    int pipe_fds[2] = {-1, -1}, status = 0;
    pid_t parent_pid = getpid();
    fflush(nullptr);
    worker->pid = !is_fork_disabled && !worker->tasks->run_in_process &&
                          worker->started != MAP_FAILED && pipe2(pipe_fds, O_CLOEXEC) == 0
                      ? fork()
                      : -1;
    if (worker->pid == 0)
        run_child_main(worker, parent_pid, pipe_fds[1]);
    if (pipe_fds[1] >= 0)
        close(pipe_fds[1]);
    worker->pipe_fd = pipe_fds[0];
    if (worker->pid > 0) {
        fcntl(pipe_fds[0], F_SETPIPE_SZ, PIPE_CAPACITY);
        collect_results(worker);
    } else {
        pool_run(worker->end - worker->first, run_task, worker);
    }
    if (pipe_fds[0] >= 0)
        close(pipe_fds[0]);
    while (worker->pid > 0 && waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status) && !is_interrupted())
        propagate_child_signal(WTERMSIG(status));
    return status;
}

static void record_crash(TaskResult *result, int status) {
    Arena *arena = &result->reply.arena;
    result->is_complete = true;
    if (is_interrupted())
        result->crash_reason = "was interrupted";
    else if (!WIFSIGNALED(status))
        result->crash_reason =
            arena_format(arena, "crashed (it called exit with status %d)", WEXITSTATUS(status));
    else
        result->crash_reason =
            arena_format(arena, "crashed (%s%s)", strsignal(WTERMSIG(status)),
                         WTERMSIG(status) == SIGKILL ? ", possibly out of memory" : "");
}

/* If several tasks were in flight when the child crashed, retries each in its own child. */
static void run_range(TaskSet *tasks, size_t first, size_t end, bool *started) {
    int status = run_worker(&(WorkerProcess){tasks, first, end, started});
    size_t in_flight_count = 0, recovered_count = 0;
    for (size_t i = first; started != MAP_FAILED && i < end; i++)
        in_flight_count += started[i] && !tasks->results[i].is_complete;
    for (size_t i = first; i < end; i++) {
        if (tasks->results[i].is_complete || (in_flight_count && !started[i] && !is_interrupted()))
            continue;
        if (in_flight_count == 1 || end - first == 1 || is_interrupted()) {
            record_crash(&tasks->results[i], status);
            continue;
        }
        run_range(tasks, i, i + 1, started);
        recovered_count += !tasks->results[i].crash_reason;
    }
    if (in_flight_count && recovered_count == in_flight_count)
        log_message("note: a plugin crashed during concurrent tasks; each task succeeded when "
                    "retried separately");
    tasks_handle_results(tasks);
}

void tasks_run_isolated(TaskSet *tasks) {
    if (tasks->count == 0)
        return;
    Arena arena = {};
    tasks->results = NEW(&arena, TaskResult, tasks->count);
    bool *started =
        mmap(nullptr, tasks->count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    while (tasks->handled_count < tasks->count)
        run_range(tasks, tasks->handled_count, tasks->count, started);
    if (started != MAP_FAILED)
        munmap(started, tasks->count);
    arena_free(&arena);
}
