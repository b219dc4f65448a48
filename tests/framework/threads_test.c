/* Short multithreaded runs of ingest and the shipped pipelines, for ThreadSanitizer to analyse. */
#include "support/testing.h"

#define EXAMPLE_LOGS "\"$SOURCE/examples/logs\""

TEST(test_threads_ingest_matches_single_thread) {
    run_checked("cp -r " EXAMPLE_LOGS " logs && tar -czf logs.tar.gz logs");
    static const char *const INPUTS[] = {"logs", "logs.tar.gz"};
    for (size_t i = 0; i < IOLENS_COUNT(INPUTS); i++) {
        const char *expected = run_checked("iolens ingest darshan_counters %s -j 1", INPUTS[i]);
        assert_string_equal(run_checked("iolens ingest darshan_counters %s -j 4", INPUTS[i]),
                            expected);
    }
}

TEST(test_threads_write_and_read_store) {
    run_checked("iolens ingest darshan_counters " EXAMPLE_LOGS " -j 4 -o jobs.sqlite");
    assert_string_equal(run_checked("iolens ingest darshan_counters jobs.sqlite -j 4"),
                        run_checked("iolens ingest darshan_counters " EXAMPLE_LOGS " -j 4"));
}

TEST(test_threads_run_shipped_pipelines) {
    static const char *const PIPELINES[] = {"characterize", "feature-selection", "io-phases"};
    for (size_t i = 0; i < IOLENS_COUNT(PIPELINES); i++) {
        run_checked("iolens run %s -j 4 --set sample=100 -o out", PIPELINES[i]);
        assert_true(read_csv_rows("out/assignments.csv").row_count > 0);
    }
}

TEST_MAIN(CASE(test_threads_ingest_matches_single_thread), CASE(test_threads_write_and_read_store),
          CASE(test_threads_run_shipped_pipelines))
