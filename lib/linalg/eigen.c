#include "linalg/eigen.h"

#include "common/try.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

/* dsyevr needs 26 reals and 10 integers for each row; more reals enable its blocked algorithm. */
enum { WORK_PER_ROW = 64, INTEGER_WORK_PER_ROW = 10 };

#define LAPACKE_SONAME "liblapacke.so.3"

typedef typeof(&LAPACKE_dsyevr_work) SymmetricSolver;
static SymmetricSolver solve_symmetric;

/* Loaded on first use, because linking it would slow down the start of every command. A threaded
 * BLAS sizes its pool by the loading thread's CPU affinity. With one CPU it starts no threads, so
 * fork stays safe and the results do not depend on the CPU count. */
static void load_lapacke(void) {
    cpu_set_t allowed_cpus, current_cpu;
    CPU_ZERO(&current_cpu);
    CPU_SET((size_t)sched_getcpu(), &current_cpu);
    bool is_pinned = sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) == 0 &&
                     sched_setaffinity(0, sizeof current_cpu, &current_cpu) == 0;
    void *library = dlopen(LAPACKE_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        library = dlopen(LAPACKE_DIRECTORY "/" LAPACKE_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (is_pinned)
        sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
    if (library)
        solve_symmetric = (SymmetricSolver)dlsym(library, "LAPACKE_dsyevr_work");
}

iolens_status compute_top_eigenpairs(iolens_host *host, double *matrix, size_t order, size_t count,
                                     double *eigenvalues, double *eigenvectors) {
    static pthread_once_t load_once = PTHREAD_ONCE_INIT;
    pthread_once(&load_once, load_lapacke);
    if (!solve_symmetric)
        return host->fail(host, IOLENS_FAILED, "cannot load " LAPACKE_SONAME "; install LAPACKE");
    double *ascending_values, *ascending_vectors, *work;
    lapack_int *support, *integer_work, size = (lapack_int)order, found_count = 0;
    ALLOCATE(host, ascending_values, order);
    ALLOCATE(host, ascending_vectors, count * order);
    ALLOCATE(host, support, 2 * order);
    ALLOCATE(host, work, WORK_PER_ROW * order);
    ALLOCATE(host, integer_work, INTEGER_WORK_PER_ROW * order);
    lapack_int info = solve_symmetric(
        LAPACK_COL_MAJOR, 'V', 'I', 'U', size, matrix, size, 0, 0, size - (lapack_int)count + 1,
        size, 0, &found_count, ascending_values, ascending_vectors, size, support, work,
        WORK_PER_ROW * size, integer_work, INTEGER_WORK_PER_ROW * size);
    if (info != 0 || (size_t)found_count != count)
        return host->fail(host, IOLENS_FAILED, "dsyevr returned info=%d and %d of %zu eigenvalues",
                          (int)info, (int)found_count, count);
    for (size_t i = 0; i < count; i++) {
        eigenvalues[i] = ascending_values[count - 1 - i];
        memcpy(eigenvectors + i * order, ascending_vectors + (count - 1 - i) * order,
               order * sizeof(double));
    }
    return IOLENS_OK;
}
