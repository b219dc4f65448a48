/* Linked into iolens in a ThreadSanitizer build. ThreadSanitizer cannot analyse threads that start
 * after a multithreaded process forks, so plugins must run in the main process. */
#include "runtime/tasks.h"

[[gnu::constructor]] static void disable_worker_processes(void) {
    tasks_disable_fork();
}
