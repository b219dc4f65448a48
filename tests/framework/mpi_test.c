/* iolens-mpi, with all ranks on this host. */
#include "support/csv_assertions.h"

#include <unistd.h>

#define LOGS "\"$SOURCE/examples/logs\""

static const char *format_mpirun_command(int rank_count) {
    return TEXT(
        "OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 mpirun %s --oversubscribe -n %d iolens-mpi",
        geteuid() == 0 ? "--allow-run-as-root" : "", rank_count);
}

TEST(test_mpi_results_match_single_process) {
    run_checked("tar czf a.tgz -C " LOGS " 2026/4 && tar cf b.tar -C " LOGS
                " 2026/5 && echo junk >bad");
    const char *commands[] = {"run characterize a.tgz b.tar bad " LOGS
                              "/2026/6 --set compare.shuffles=1 --set compare.resamples=1",
                              "run feature-selection --set cluster.gmm.k=3..5",
                              "run io-phases --set 'ingest.programs=[restart, \"s*\"]'"};
    for (size_t i = 0; i < IOLENS_COUNT(commands); i++) {
        const char *expected_summary =
            run_checked("iolens %s -o out && rm -rf one && mv out one", commands[i]);
        for (int rank_count = i ? 4 : 1; rank_count <= 4; rank_count *= 2)
            assert_string_equal(run_checked("%s %s -o out && diff -r -x timings.csv one out",
                                            format_mpirun_command(rank_count), commands[i]),
                                expected_summary);
    }
}

TEST(test_mpi_transform_batches_give_the_bytes_of_one_process) {
    run_checked(
        "seq 140000 | awk 'NR == 1 {print \"x,y\"} {print $1 %% 1009 \",\" $1 %% 13}' >t.csv");
    write_text("p.yaml", "ingest: {plugin: csv, paths: t.csv}\npreprocess: [quantile, pca]\n"
                         "sample: 500\ncluster: {plugin: kmeans, k: 3}\nmetrics: silhouette\n");
    run_checked(
        "iolens run p.yaml -o one && %s run p.yaml -o out && diff -r -x timings.csv one out",
        format_mpirun_command(3));
}

TEST(test_mpi_analysis_plugins_give_the_bytes_of_one_process) {
    const char *arguments =
        "run characterize --plugin-dir \"$BUILD/tests/broken\" --set 'analysis=[workload, broken]'";
    run_checked("iolens %s -o one && %s %s -o out && diff -r -x timings.csv one out", arguments,
                format_mpirun_command(2), arguments);
    assert_string_equal(get_cell_string(read_csv_rows("out/clusters.csv"), 0, "name"),
                        "first class");
}

TEST(test_mpi_writes_and_reads_store) {
    run_checked("%s ingest darshan_counters " LOGS
                " -o jobs.sqlite && %s ingest darshan_counters jobs.sqlite -o ranks.csv && "
                "iolens ingest darshan_counters " LOGS " | cmp - ranks.csv",
                format_mpirun_command(2), format_mpirun_command(2));
}

TEST(test_mpi_rank_crash_keeps_previous_output) {
    run_checked("iolens run io-phases -o out && cp -r out before");
    const char *faults[][2] = {{"three", "crashed in the plugin broken"}, {"exit", ""}};
    for (size_t i = 0; i < IOLENS_COUNT(faults); i++) {
        CommandResult result =
            run_shell("%s run io-phases -o out --plugin-dir \"$BUILD/tests/broken\" --set "
                      "'cluster={plugin: broken, fault: %s, k: 2..3}'",
                      format_mpirun_command(2), faults[i][0]);
        assert_true(result.exit_status != 0);
        assert_contains(result.stderr_text, faults[i][1]);
        assert_string_equal(
            run_checked("diff -r before out && ls -A -I '*.*' | xargs && ! ls -d .iolens*"),
            "before out\n");
    }
}

TEST(test_mpi_reports_usage_error_once) {
    CommandResult result = run_shell("%s run --nonsense", format_mpirun_command(2));
    assert_failure(result, 2, "unknown option");
    assert_null(strstr(strstr(result.stderr_text, "unknown option") + 1, "unknown option"));
    run_checked("! ldd \"$BUILD/bin/iolens\" | grep mpi");
}

TEST(test_mpi_refuses_a_library_without_threads) {
    write_text("single.c", "int PMPI_Init_thread(int *, char ***, int, int *);\n"
                           "int MPI_Init_thread(int *count, char ***values, int, int *granted) {\n"
                           "    return PMPI_Init_thread(count, values, 0, granted);\n}\n");
    run_checked(C_COMPILER " -shared -fPIC single.c -o single.so");
    assert_failure(run_shell("OMPI_MCA_mca_base_env_list=\"LD_PRELOAD=$PWD/single.so;ASAN_OPTIONS="
                             "verify_asan_link_order=0:detect_leaks=0\" %s plugins",
                             format_mpirun_command(2)),
                   1, "needs MPI_THREAD_FUNNELED");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(test_mpi_results_match_single_process),
        CASE(test_mpi_writes_and_reads_store),
        CASE(test_mpi_transform_batches_give_the_bytes_of_one_process),
        CASE(test_mpi_analysis_plugins_give_the_bytes_of_one_process),
        CASE(test_mpi_rank_crash_keeps_previous_output),
        CASE(test_mpi_refuses_a_library_without_threads),
        CASE(test_mpi_reports_usage_error_once)};
    if (access(BUILD_DIR "/bin/iolens-mpi", X_OK) == 0)
        return cmocka_run_group_tests(tests, nullptr, nullptr);
    puts("skipped: built without MPI");
    return 0;
}
