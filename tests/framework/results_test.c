#include "support/pipeline_runs.h"

static const char TABLE[] = "x\n0\n1\n10\n11\n";

TEST(test_feature_selection_runs_on_example_logs) {
    const char *summary = run_checked("iolens run \"$SOURCE/pipelines/feature-selection.yaml\"");
    assert_contains(summary, "360 jobs read; 153 jobs");
    assert_contains(summary, "dominant features");
    assert_string_equal(
        run_checked("LC_ALL=C ls -I 'plot-*' feature-selection-results | xargs"),
        "assignments.csv clusters.csv features.csv groups.csv model.json profile.csv programs.csv "
        "report.html run.json scores.csv skipped.csv slow_jobs.csv timings.csv users.csv\n");
    CsvRows scores = read_csv_rows("feature-selection-results/scores.csv");
    CsvRows best = filter_csv_rows(scores, "best", "1");
    assert_int_equal(filter_csv_rows(scores, "status", "ok").row_count, 270);
    assert_int_equal(best.row_count, 1);
    for (size_t row = 0; row < scores.row_count; row++) {
        double combined = get_cell_number(scores, row, "combined");
        assert_true(combined <= get_cell_number(best, 0, "combined"));
        assert_true(combined == get_cell_number(scores, row, "silhouette") /
                                    get_cell_number(scores, row, "davies_bouldin"));
    }
    assert_int_equal(read_csv_rows("feature-selection-results/features.csv").row_count, 35);
    assert_int_equal(read_csv_rows("feature-selection-results/assignments.csv").row_count, 153);
}

TEST(test_results_are_independent_of_thread_count) {
    run_checked(
        "for j in 1 2 7; do iolens run feature-selection \"$SOURCE/examples/logs\" -j $j -o $j "
        "--set output.labels=all >$j.txt || exit 1; done; diff -r -x timings.csv 1 2 && "
        "diff -r -x timings.csv 1 7");
    /* Enough rows for every method to split its work into several tasks. */
    iolens_random random = {3};
    StringList lines = string_split(&scratch, "a,b,y", ' ');
    for (int row = 0; row < 9000; row++)
        PUSH(&scratch, lines,
             TEXT("%g,%g,%d", iolens_random_unit(&random), exp(5 * iolens_random_unit(&random)),
                  row % 50));
    for (int thread_count = 1; thread_count <= 3; thread_count += 2)
        assert_success(
            run_test_pipeline(string_join(&scratch, lines, "\n"),
                              TEXT("-j %d -o big%d --set target=y --set output.labels=all --set "
                                   "'select=[mutual_info, {plugin: extra_trees, trees: 4}]' --set "
                                   "'cluster=[{plugin: gmm, k: 3}, {plugin: kmeans, k: 4}]'",
                                   thread_count, thread_count)));
    run_checked("diff -r -x timings.csv big1 big3");
}

TEST(test_results_reproduce_from_saved_table_and_pipeline) {
    run_checked(
        "iolens run feature-selection \"$SOURCE/examples/logs\" -o logs --set cluster=ward && "
        "iolens ingest darshan_counters \"$SOURCE/examples/logs\" -o t.csv && "
        "{ echo '{'; sed -n '/^  \"pipeline\"/,/^  }/p' logs/run.json | sed '1d;$d'; echo '}'; "
        "} >p.yaml &&"
        "iolens run p.yaml t.csv --set ingest=auto -o table && "
        "cmp {logs,table}/assignments.csv && cmp {logs,table}/profile.csv");
}

TEST(test_results_escape_strings_and_rename_colliding_columns) {
    CsvRows jobs =
        run_and_read_csv("cluster,x\n\"=SUM(1,2)\",1\n\"say \"\"hi\"\"\",2\n@cmd,8\n\x1b[0m,9\n",
                         "", "out/assignments.csv");
    assert_string_equal(join_column_cells(jobs, "input_cluster"),
                        "'=SUM(1,2) say \"hi\" '@cmd \\x1b[0m");
    assert_string_equal(join_column_cells(jobs, "cluster"), "0 0 1 1");
}

TEST(test_staging_replaces_result_and_keeps_user_files) {
    run_and_read_csv(TABLE, "--set output.labels=all", "out/labels.csv");
    run_checked("echo mine >out/notes.txt; chmod 700 out; mv out real; ln -s real out");
    assert_row(run_and_read_csv(TABLE, "--set cluster.ward.k=3", "real/scores.csv"), 0, "k=3");
    assert_string_equal(
        run_checked("test ! -e out/labels.csv && cat out/notes.txt && stat -c %%a real"),
        "mine\n700\n");
    write_text("out/labels.csv", "mine");
    assert_failure(run_test_pipeline(TABLE, "--set output.labels=all"), 1,
                   "contains 'labels.csv', which iolens did not write");
    assert_string_equal(run_checked("cat out/labels.csv; LC_ALL=C ls -A | xargs"),
                        "mineout p.yaml real t.csv\n");
}

TEST(test_staging_rejects_unrelated_paths) {
    run_checked("mkdir other empty; echo '{}' >other/run.json; echo mine >file");
    assert_failure(run_test_pipeline(TABLE, "-o other"), 1, "neither empty nor an iolens result");
    assert_failure(run_test_pipeline(TABLE, "-o file"), 1,
                   "invalid output directory 'file': it is not a directory");
    assert_failure(run_shell("iolens ingest csv t.csv -o t.csv"), 2, "would replace the input");
    assert_string_equal(run_checked("cat other/* file"), "{}\nmine\n");
    run_and_read_csv(TABLE, "-o empty/", "empty/scores.csv");
    run_and_read_csv(TABLE, "-o new/deep", "new/deep/scores.csv");
}

TEST(test_staging_keeps_previous_result_on_interrupt_or_write_error) {
    run_and_read_csv(TABLE, "", "out/scores.csv");
    run_checked("cp -r out before; iolens ingest csv t.csv -o table.csv");
    assert_failure(run_test_pipeline(TABLE, "--set 'cluster={plugin: probe, act: interrupt}'"), 130,
                   "interrupted");
    assert_failure(run_shell("ulimit -f 2; iolens run feature-selection --set cluster=ward -o out"),
                   1, "cannot write out: File too large");
    assert_failure(
        run_shell("ulimit -f 2; iolens ingest auto \"$SOURCE/examples/logs\" -o table.csv"), 1,
        "cannot write table.csv");
    assert_string_equal(
        run_checked("diff -r before out && cat table.csv && LC_ALL=C ls -A | xargs"),
        "x\n0\n1\n10\n11\nbefore out p.yaml t.csv table.csv\n");
    assert_failure(run_shell("iolens ingest csv t.csv >/dev/full"), 1, "cannot write");
}

TEST_MAIN(CASE(test_feature_selection_runs_on_example_logs),
          CASE(test_results_are_independent_of_thread_count),
          CASE(test_results_reproduce_from_saved_table_and_pipeline),
          CASE(test_results_escape_strings_and_rename_colliding_columns),
          CASE(test_staging_replaces_result_and_keeps_user_files),
          CASE(test_staging_rejects_unrelated_paths),
          CASE(test_staging_keeps_previous_result_on_interrupt_or_write_error))
