#include "runtime/crash_handler.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction previous_actions[NSIG];
static const char *_Atomic current_process_name;
static thread_local const char *current_plugin;

const char *set_current_plugin(const char *plugin_name) {
    const char *previous = current_plugin;
    current_plugin = plugin_name;
    return previous;
}

/* Writes the crash message, restores the previous action and raises the signal again. */
static void handle_fatal_signal(int signal_number) {
    const char *name = atomic_exchange(&current_process_name, nullptr);
    const char *parts[] = {"iolens: ",
                           name,
                           " crashed",
                           current_plugin ? " in the plugin " : "",
                           current_plugin ? current_plugin : "",
                           "; existing results are unchanged\n"};
    char line[400], *end = line;
    for (size_t i = 0; name && i < sizeof parts / sizeof *parts; i++)
        end = stpncpy(end, parts[i], strnlen(parts[i], sizeof line / 6));
    if (write(STDERR_FILENO, line, (size_t)(end - line)) < 0)
        current_process_name = nullptr;
    sigaction(signal_number, &previous_actions[signal_number], nullptr);
    raise(signal_number);
}

void install_crash_handler(const char *process_name) {
    static bool is_installed;
    current_process_name = process_name;
    for (size_t i = 0; !is_installed && i < sizeof SIGNALS / sizeof *SIGNALS; i++)
        sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = handle_fatal_signal},
                  &previous_actions[SIGNALS[i]]);
    is_installed = true;
}
