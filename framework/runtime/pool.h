/* The process-wide thread pool. */
#ifndef IOLENS_RUNTIME_POOL_H
#define IOLENS_RUNTIME_POOL_H

#include <stddef.h>

enum { POOL_MAX_THREADS = 4096 };

/* Returns the number of CPUs in the affinity mask, as set by Slurm or taskset, limited by the
 * cgroup CPU quota rounded up. */
size_t pool_count_allowed_cpus(void);
/* Sets the number of processes that share the affinity mask and the CPU quota.
 * pool_count_allowed_cpus divides by them. */
void pool_divide_cpus(size_t affinity_process_count, size_t quota_process_count);

/* `thread_count` includes the caller. Before this call, all tasks run on the calling thread. */
void pool_start(size_t thread_count);
/* Recreates the worker threads in a forked child. */
void pool_reinit_after_fork(void);
void pool_stop(void);
size_t pool_get_thread_count(void);

/* Runs task(context, 0) .. task(context, count - 1), started in that order, and waits for them.
 * Tasks may call pool_run recursively. */
void pool_run(size_t count, void (*task)(void *context, size_t index), void *context);

#endif
