/* A plugin crash fails only the run or input that caused it. */
#include "support/pipeline_runs.h"

#define JOBS_CSV "x,y\n1,1\n2,4\n3,9\n4,16\n5,25\n6,36\n"
#define BROKEN_PLUGINS "--plugin-dir \"$BUILD/tests/broken\" "

TEST(test_clusterer_crash_keeps_other_runs) {
    for (int thread_count = 1; thread_count <= 4; thread_count += 3) {
        CommandResult result = run_test_pipeline(
            JOBS_CSV, TEXT(BROKEN_PLUGINS "-j %d --set 'cluster=[{plugin: broken, fault: three, k: "
                                          "2..4, size: 1..3}, {plugin: ward, k: 3}]'",
                           thread_count));
        assert_failure(result, 1,
                       "the plugin broken crashed (Aborted) in run r05: broken (size=2), k = 3");
        CsvRows scores = read_csv_rows("out/scores.csv");
        assert_string_equal(join_column_cells(filter_csv_rows(scores, "status", "failed"), "run"),
                            "r02 r05 r08");
        assert_string_equal(get_cell_string(scores, 1, "note"),
                            "the plugin broken crashed (Aborted)");
        assert_true(filter_csv_rows(scores, "status", "ok").row_count == 7 &&
                    get_cell_number(scores, 9, "silhouette") > 0);
    }
}

TEST(test_plugin_exit_is_reported_as_crash) {
    assert_failure(
        run_test_pipeline(
            JOBS_CSV, BROKEN_PLUGINS
            "--set 'cluster=[{plugin: broken, fault: exit, k: 2}, {plugin: ward, k: 2}]'"),
        1, "broken crashed (it called exit with status 0) in run r1");
    assert_row(read_csv_rows("out/scores.csv"), 1, "status=ok best=1");
}

TEST(test_selector_and_metric_crashes_are_isolated) {
    assert_failure(
        run_test_pipeline(JOBS_CSV, BROKEN_PLUGINS
                          "--set target=y --set 'select=[{plugin: broken, fault: crash}, all]'"),
        1, "the first is r1, broken with ward at k = 2: broken: the plugin crashed (Aborted)");
    assert_string_equal(join_column_cells(read_csv_rows("out/scores.csv"), "status"), "failed ok");
    assert_failure(run_test_pipeline(JOBS_CSV, BROKEN_PLUGINS
                                     "--set cluster.ward.k=2..4 --set 'metrics=[{plugin: broken, "
                                     "fault: three}, silhouette]'"),
                   1, "the plugin broken crashed (Aborted) in run r2: ward, k = 3");
    CsvRows scores = read_csv_rows("out/scores.csv");
    assert_string_equal(join_column_cells(scores, "broken"), "1  1");
    assert_true(get_cell_number(scores, 1, "silhouette") > 0);
}

TEST(test_selector_without_scores_fails) {
    assert_failure(
        run_test_pipeline(JOBS_CSV, BROKEN_PLUGINS
                          "--set target=y --set 'select=[{plugin: broken, fault: nan}, all]'"),
        1, "it gave no feature a score");
}

TEST(test_place_crash_falls_back_to_exemplars) {
    assert_failure(
        run_test_pipeline(
            JOBS_CSV, BROKEN_PLUGINS
            "--set sample=4 --set 'cluster={plugin: broken, fault: predict_crash, k: 2}'"),
        1, "broken cannot assign the rows: crashed (Aborted)");
    assert_int_equal(read_csv_rows("out/assignments.csv").row_count, 6);
}

TEST(test_ingest_crash_skips_the_input) {
    run_checked(
        "mkdir in && for i in $(seq 100 399); do echo $i >in/$i; done; : >in/150; : >in/151; "
        "tar cf in.tar in");
    const char *inputs[] = {"in", "in.tar"};
    for (size_t i = 0; i < IOLENS_COUNT(inputs); i++) {
        CommandResult result =
            run_shell("iolens ingest broken %s --set fault=cut " BROKEN_PLUGINS, inputs[i]);
        assert_failure(result, 1, "in/151: the plugin broken crashed (Aborted)");
        assert_int_equal(parse_csv_rows(result.stdout_text).row_count, 298);
    }
    CommandResult single_input =
        run_shell("iolens ingest broken in/150 --set fault=cut " BROKEN_PLUGINS);
    assert_true(single_input.exit_status != 0);
    assert_contains(single_input.stderr_text, "crashed in the plugin broken");
}

TEST(test_sigterm_terminates_a_hung_plugin) {
    write_text("t.csv", "x\n1\n2\n");
    write_text("p.yaml",
               "ingest: csv\ncluster: {plugin: broken, fault: hang, k: 2}\nmetrics: silhouette\n");
    assert_failure(run_shell("iolens run p.yaml t.csv -o out " BROKEN_PLUGINS
                             "& until pgrep -P $! >child; do sleep 0.01; done; "
                             "kill $!; wait $!"),
                   143, "");
    run_checked("test ! -e out");
}

TEST_MAIN(CASE(test_selector_without_scores_fails), CASE(test_clusterer_crash_keeps_other_runs),
          CASE(test_plugin_exit_is_reported_as_crash),
          CASE(test_selector_and_metric_crashes_are_isolated),
          CASE(test_place_crash_falls_back_to_exemplars), CASE(test_ingest_crash_skips_the_input),
          CASE(test_sigterm_terminates_a_hung_plugin))
