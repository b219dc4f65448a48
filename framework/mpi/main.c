/* iolens-mpi: the iolens commands, with plugin calls distributed over MPI ranks. */
#include "mpi/transport.h"

#include "base/console.h"
#include "cli/arguments.h"
#include "cli/program.h"
#include "common/limit.h"
#include "runtime/crash_handler.h"
#include "runtime/pool.h"
#include "runtime/simd.h"

#include <locale.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

static char process_name[MPI_MAX_PROCESSOR_NAME + 32];
static bool is_finished;

/* An atexit handler: after an early exit, the other ranks would wait for this one forever. */
static void abort_mpi_job(void) {
    if (is_finished)
        return;
    log_message("%s failed, so the MPI job is aborted; existing results are unchanged",
                process_name);
    MPI_Abort(MPI_COMM_WORLD, EXIT_CODE_FAILURE);
}

/* Ranks that may use the same CPUs divide them, and the ranks of a host divide a CPU quota. */
static void divide_cpus(void) {
    cpu_set_t allowed;
    int first_cpu = 0, affinity_rank_count, host_rank_count;
    bool has_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    while (has_affinity && !CPU_ISSET((size_t)first_cpu, &allowed))
        first_cpu++;
    MPI_Comm host, cpus;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(host, first_cpu, 0, &cpus);
    MPI_Comm_size(cpus, &affinity_rank_count);
    MPI_Comm_size(host, &host_rank_count);
    pool_divide_cpus((size_t)affinity_rank_count, (size_t)host_rank_count);
    MPI_Comm_free(&cpus);
    MPI_Comm_free(&host);
}

/* Results must not depend on task assignment, so all ranks use the coordinator's limits and the
 * highest SIMD level that all support. */
static bool synchronize_settings(void) {
    char limits[1024] = "";
    snprintf(limits, sizeof limits, "%s", getenv(LIMITS_VARIABLE) ? getenv(LIMITS_VARIABLE) : "");
    MPI_Bcast(limits, sizeof limits, MPI_CHAR, COORDINATOR_RANK, MPI_COMM_WORLD);
    setenv(LIMITS_VARIABLE, limits, 1);
    int local_level = simd_select_level() ? (int)simd_get_level() : -1, common_level;
    MPI_Allreduce(&local_level, &common_level, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return common_level >= 0 &&
           setenv("IOLENS_SIMD", simd_get_name((iolens_simd)common_level), 1) == 0 &&
           simd_select_level();
}

/* Only the main thread calls MPI, but every rank is multithreaded. */
static bool check_thread_level(int provided_level, int rank) {
    int min_level;
    MPI_Allreduce(&provided_level, &min_level, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (min_level < MPI_THREAD_FUNNELED && rank == COORDINATOR_RANK)
        log_message("the MPI library grants only MPI_THREAD_SINGLE, and iolens-mpi needs "
                    "MPI_THREAD_FUNNELED; use an MPI build with thread support, or run iolens");
    return min_level >= MPI_THREAD_FUNNELED;
}

static int run_coordinator(int rank_count, int argc, char **argv) {
    set_executor((Executor){(size_t)rank_count - 1, coordinate_tasks});
    int status = run_program(process_name, argc, argv);
    for (int rank = 1; rank < rank_count; rank++)
        transport_send_message(rank, &(Message){});
    return status;
}

static int run_worker(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8");
    install_crash_handler(process_name);
    Arena arena = {};
    Arguments arguments;
    console_set_muted(true); /* The coordinator reports usage errors. */
    bool is_valid = parse_arguments(&arena, argc, argv, &arguments);
    console_set_muted(false);
    pool_start(is_valid && arguments.thread_count ? arguments.thread_count
                                                  : pool_count_allowed_cpus());
    arena_free(&arena);
    if (!run_worker_loop())
        exit(EXIT_CODE_FAILURE);
    pool_stop();
    return EXIT_CODE_SUCCESS;
}

int main(int argc, char **argv) {
    int thread_level, rank, rank_count, length;
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    MPI_Get_processor_name(host, &length);
    snprintf(process_name, sizeof process_name, "rank %d on %s", rank, host);
    atexit(abort_mpi_job);
    divide_cpus();
    int status = !check_thread_level(thread_level, rank) ? EXIT_CODE_FAILURE
                 : !synchronize_settings()               ? EXIT_CODE_USAGE
                 : rank == COORDINATOR_RANK              ? run_coordinator(rank_count, argc, argv)
                                                         : run_worker(argc, argv);
    is_finished = true;
    MPI_Finalize();
    return status;
}
