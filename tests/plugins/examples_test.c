/* Tests the example plugins, built with the frozen header. scripts/reference_examples.py generated
 * the expected values. */
#include "support/csv_assertions.h"

#define EXAMPLES "\"$BUILD/tests/examples\""

static const char TRACE[] = "; Version: 2.2\n; UnixStartTime: 1000000000\n;\n\n"
                            "  1   0  10 3600.5 64 3000 2048 128 7200 4096 1 3 2 9 0 1 -1 -1\r\n"
                            "2\t50 -1 -1 -1 -1 -1 8 60 -1 5 4 2 -1 1 1 1 30";

static void run_example_pipeline(const char *extra_yaml) {
    write_text("p.yaml", TEXT("ingest: csv\ntarget: rate\npreprocess: [log, scale]\nmetrics: dunn\n"
                              "output: {labels: all}\n%s",
                              extra_yaml));
    run_checked("iolens run p.yaml \"$SOURCE/tests/data/jobs.csv\" -o out --plugin-dir " EXAMPLES);
}

TEST(test_dbscan_and_dunn_match_scikit_learn_and_scipy) {
    run_example_pipeline("cluster: {plugin: dbscan, eps: [0.2, 0.3, 0.4], min_samples: 6}");
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/jobs-dbscan.csv");
    CsvRows expected_dunn = read_csv_rows(SOURCE_DIR "/tests/data/jobs-dunn.csv");
    CsvRows scores = read_csv_rows("out/scores.csv"), labels = read_csv_rows("out/labels.csv");
    assert_int_equal(scores.row_count, 3);
    for (size_t row = 0; row < scores.row_count; row++) {
        const char *run = get_cell_string(scores, row, "run"),
                   *column = expected.column_names.items[row];
        assert_true(is_same_partition(labels, run, expected, column));
        assert_int_equal(filter_csv_rows(labels, run, "-1").row_count,
                         filter_csv_rows(expected, column, "-1").row_count);
        assert_close(get_cell_number(scores, row, "dunn"),
                     get_cell_number(expected_dunn, row, "dunn"), 1e-12);
    }
}

TEST(test_mrmr_matches_scikit_learn_and_numpy) {
    run_example_pipeline("select: {plugin: mrmr, top: 8}\ncluster: {plugin: bands, k: 2}");
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/jobs-mrmr.csv");
    CsvRows actual = read_csv_rows("out/features.csv");
    assert_string_equal(join_column_cells(actual, "feature"),
                        join_column_cells(expected, "feature"));
    for (size_t row = 0; row < expected.row_count; row++)
        assert_close(get_cell_number(actual, row, "score"), get_cell_number(expected, row, "score"),
                     1e-9);
}

TEST(test_swf_parses_fields_and_skips_invalid_files) {
    write_text("t.swf", TRACE);
    CsvRows jobs = parse_csv_rows(run_checked("iolens ingest auto t.swf --plugin-dir " EXAMPLES));
    assert_int_equal(jobs.row_count, 2);
    assert_row(
        jobs, 0,
        "jobID=1 submitTime=0 waitTime=10 runTime=3600.5 processors=64 cpuTime=3000 "
        "memory=2048 requestedProcessors=128 requestedTime=7200 requestedMemory=4096 status=1 "
        "userID=3 groupID=2 executable=9 queue=0 partition=1 precedingJob= thinkTime= "
        "startTime=1000000010 log=t.swf");
    assert_row(jobs, 1, "runTime= status=5 precedingJob=1 thinkTime=30 startTime=");
    run_checked(
        "sed 's/ 30$//' t.swf >short.swf; sed 's/ 30$/ 3 0/' t.swf >long.swf; gzip -k t.swf");
    CommandResult result = run_shell("iolens ingest swf . --plugin-dir " EXAMPLES);
    assert_int_equal(result.exit_status, 0);
    assert_contains(result.stderr_text, "short.swf: line 6 is not an SWF job: expected 18 numbers");
    assert_contains(result.stderr_text, "long.swf: line 6 is not an SWF job: expected 18 numbers");
    assert_contains(result.stderr_text, "t.swf.gz: the input contains NUL bytes");
    assert_int_equal(parse_csv_rows(result.stdout_text).row_count, 2);
}

TEST(test_examples_conform_and_run_with_builtin_plugins) {
    write_text("t.swf", TRACE);
    static const char *const MODULES[] = {"bands.so", "dbscan.so", "dunn.so", "mrmr.so",
                                          "swf.so t.swf"};
    for (size_t i = 0; i < IOLENS_COUNT(MODULES); i++) {
        const char *report = run_checked("iolens plugin test " EXAMPLES "/%s", MODULES[i]);
        assert_contains(report, " 0 failed, 0 skipped");
    }
    run_checked(
        "iolens run \"$SOURCE/examples/plugins/compare.yaml\" -o out --plugin-dir " EXAMPLES);
    assert_int_equal(filter_csv_rows(read_csv_rows("out/scores.csv"), "status", "ok").row_count,
                     22);
}

TEST_MAIN(CASE(test_dbscan_and_dunn_match_scikit_learn_and_scipy),
          CASE(test_mrmr_matches_scikit_learn_and_numpy),
          CASE(test_swf_parses_fields_and_skips_invalid_files),
          CASE(test_examples_conform_and_run_with_builtin_plugins))
