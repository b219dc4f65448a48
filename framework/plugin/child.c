#include "plugin/child.h"

#include "base/string_utils.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BUFFER_SIZE = 2048 };

/* In shared memory. The parent reads it after the child has terminated. */
typedef struct {
    char stage[BUFFER_SIZE], output[BUFFER_SIZE];
    bool has_returned;
} SharedStatus;

static SharedStatus *current_status;

void child_set_stage(const char *stage) {
    snprintf(current_status->stage, BUFFER_SIZE, "%s", stage);
}

[[noreturn]] static void run_child_main(const char *(*function)(void *), void *context,
                                        unsigned timeout_seconds) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    alarm(timeout_seconds);
    snprintf(current_status->output, BUFFER_SIZE, "%s", function(context));
    current_status->has_returned = true;
    _exit(EXIT_SUCCESS);
}

static ChildResult make_child_result(Arena *arena, const SharedStatus *shared_status,
                                     int wait_status, unsigned timeout_seconds) {
    ChildResult result = {.stage = arena_copy_string(arena, shared_status->stage, BUFFER_SIZE)};
    if (shared_status->has_returned) {
        result.output = arena_copy_string(arena, shared_status->output, BUFFER_SIZE);
    } else if (WIFEXITED(wait_status)) {
        result.exit_description =
            arena_format(arena, "exited with status %d", WEXITSTATUS(wait_status));
    } else if (WTERMSIG(wait_status) == SIGALRM && timeout_seconds) {
        result.exit_description = arena_format(arena, "did not finish in %u s", timeout_seconds);
    } else {
        result.signal_number = WTERMSIG(wait_status);
        result.exit_description =
            arena_format(arena, "crashed (%s)", strsignal(result.signal_number));
    }
    return result;
}

ChildResult child_run(Arena *arena, const char *(*function)(void *context), void *context,
                      unsigned timeout_seconds) {
    SharedStatus *shared_status = mmap(nullptr, sizeof *shared_status, PROT_READ | PROT_WRITE,
                                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared_status == MAP_FAILED)
        exit_out_of_memory();
    /* Otherwise a plugin that calls exit would flush the inherited buffers again. */
    fflush(nullptr);
    pid_t pid = fork();
    if (pid == 0) {
        current_status = shared_status;
        run_child_main(function, context, timeout_seconds);
    }
    ChildResult result = {.stage = ""};
    int wait_status = 0;
    if (pid < 0) {
        result.exit_description = arena_format(arena, "could not start (%s)", strerror(errno));
    } else {
        while (waitpid(pid, &wait_status, 0) < 0 && errno == EINTR)
            continue;
        result = make_child_result(arena, shared_status, wait_status, timeout_seconds);
    }
    munmap(shared_status, sizeof *shared_status);
    return result;
}
