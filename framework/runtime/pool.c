#include "runtime/pool.h"

#include "base/console.h"
#include "common/minmax.h"
#include "runtime/cpu_quota.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

typedef struct ParallelLoop {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next_index;
    size_t active_worker_count; /* Threads running tasks of this loop, excluding its caller. */
    const struct ParallelLoop *parent; /* The loop whose task started this loop. */
    struct ParallelLoop *next;
} ParallelLoop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ParallelLoop *head;
    bool is_stopping;
    size_t worker_count;
    pthread_t workers[POOL_MAX_THREADS];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static thread_local const ParallelLoop *current_loop;

static size_t affinity_divisor = 1, quota_divisor = 1;

void pool_divide_cpus(size_t affinity_process_count, size_t quota_process_count) {
    affinity_divisor = affinity_process_count;
    quota_divisor = quota_process_count;
}

size_t pool_count_allowed_cpus(void) {
    cpu_set_t allowed[POOL_MAX_THREADS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    size_t cpu_count = (size_t)CPU_COUNT_S(sizeof allowed, allowed) / affinity_divisor;
    double quota = ceil(read_cpu_quota("/proc/self") / (double)quota_divisor);
    return max_size((size_t)fmin((double)cpu_count, quota), 1);
}

static void run_tasks(ParallelLoop *loop) {
    const ParallelLoop *outer_loop = current_loop;
    current_loop = loop;
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->task(loop->context, index);
    current_loop = outer_loop;
}

static bool is_descendant(const ParallelLoop *loop, const ParallelLoop *ancestor) {
    while (loop && loop != ancestor)
        loop = loop->parent;
    return loop == ancestor;
}

/* Requires pool.lock. Runs tasks of the oldest loop that has any left, or waits for pool.changed. A
 * thread that waits for `awaited_loop` runs only its descendants, which bounds stack depth and
 * memory. */
static void run_tasks_or_wait(const ParallelLoop *awaited_loop) {
    ParallelLoop *loop = pool.head;
    while (loop &&
           !(atomic_load(&loop->next_index) < loop->count && is_descendant(loop, awaited_loop)))
        loop = loop->next;
    if (!loop) {
        pthread_cond_wait(&pool.changed, &pool.lock);
        return;
    }
    loop->active_worker_count++;
    pthread_mutex_unlock(&pool.lock);
    run_tasks(loop);
    pthread_mutex_lock(&pool.lock);
    if (--loop->active_worker_count == 0)
        pthread_cond_broadcast(&pool.changed);
}

static void *run_worker_thread(void *unused) {
    pthread_mutex_lock(&pool.lock);
    while (!pool.is_stopping)
        run_tasks_or_wait(nullptr);
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

void pool_start(size_t thread_count) {
    pool.is_stopping = false;
    while (pool_get_thread_count() < thread_count) {
        int error =
            pthread_create(&pool.workers[pool.worker_count], nullptr, run_worker_thread, nullptr);
        if (error) {
            log_message("note: using %zu of %zu requested threads; pthread_create failed: %s",
                        pool_get_thread_count(), thread_count, strerror(error));
            return;
        }
        pool.worker_count++;
    }
}

void pool_reinit_after_fork(void) {
    size_t thread_count = pool_get_thread_count();
    pthread_mutex_init(&pool.lock, nullptr);
    pthread_cond_init(&pool.changed, nullptr);
    pool.worker_count = 0;
    pool_start(thread_count);
}

void pool_stop(void) {
    pthread_mutex_lock(&pool.lock);
    pool.is_stopping = true;
    pthread_cond_broadcast(&pool.changed);
    pthread_mutex_unlock(&pool.lock);
    while (pool.worker_count > 0)
        pthread_join(pool.workers[--pool.worker_count], nullptr);
}

size_t pool_get_thread_count(void) {
    return pool.worker_count + 1;
}

/* Returns the list link that points to `loop`; for NULL, the tail link. */
static ParallelLoop **find_link(const ParallelLoop *loop) {
    ParallelLoop **link = &pool.head;
    while (*link && *link != loop)
        link = &(*link)->next;
    return link;
}

void pool_run(size_t count, void (*task)(void *context, size_t index), void *context) {
    if (count <= 1 || pool.worker_count == 0) {
        for (size_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    ParallelLoop loop = {.task = task, .context = context, .count = count, .parent = current_loop};
    pthread_mutex_lock(&pool.lock);
    *find_link(nullptr) = &loop;
    pthread_cond_broadcast(&pool.changed);
    pthread_mutex_unlock(&pool.lock);

    run_tasks(&loop);

    pthread_mutex_lock(&pool.lock);
    while (loop.active_worker_count > 0)
        run_tasks_or_wait(&loop);
    *find_link(&loop) = loop.next;
    pthread_mutex_unlock(&pool.lock);
}
