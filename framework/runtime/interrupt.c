#include "runtime/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int caught_signal;

static void record_signal(int signal_number) {
    if (atomic_exchange(&caught_signal, signal_number) == SIGINT && signal_number == SIGINT)
        reraise_signal();
}

void install_signal_handlers(void) {
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        struct sigaction action;
        sigaction(SIGNALS[i], nullptr, &action);
        if (action.sa_handler == SIG_IGN) /* As under nohup. */
            continue;
        action = (struct sigaction){.sa_handler = record_signal};
        sigaction(SIGNALS[i], &action, nullptr);
    }
    /* A file-size limit then fails the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    /* If SIGCHLD were inherited as ignored, waitpid could not return a child's status. */
    signal(SIGCHLD, SIG_DFL);
}

bool is_interrupted(void) {
    return atomic_load_explicit(&caught_signal, memory_order_relaxed) != 0;
}

void propagate_child_signal(int signal_number) {
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++)
        if (signal_number == SIGNALS[i])
            atomic_store(&caught_signal, signal_number);
}

void reraise_signal(void) {
    int signal_number = atomic_load(&caught_signal);
    if (signal_number) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}
