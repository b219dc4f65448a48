/* Plugins of the kind `analysis`, and the key `analysis`. */
#include "support/pipeline_runs.h"

#include <unistd.h>

#define LOGS "\"$SOURCE/examples/logs\""
#define BROKEN "--plugin-dir \"$BUILD/tests/broken\" --set 'analysis=[{plugin: broken, fault: %s}]'"

static const char FLOWERS[] =
    "petal,sepal\n1,1\n1.1,1.2\n0.9,1.1\n1.2,0.9\n8,9\n8.2,9.1\n7.9,8.8\n";

static bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

TEST(test_table_without_job_meanings_is_not_reported_as_jobs) {
    CommandResult result = run_test_pipeline(FLOWERS, "--set compare=true");
    assert_int_equal(result.exit_status, 0);
    assert_contains(result.stdout_text, "7 rows read");
    const char *report = read_file("out/report.html", nullptr);
    assert_contains(report, "7 rows are too few to test");
    const char *const outputs[] = {result.stdout_text, report};
    for (size_t i = 0; i < IOLENS_COUNT(outputs); i++) {
        assert_null(strcasestr(outputs[i], "job"));
        assert_null(strcasestr(outputs[i], "I/O"));
        assert_null(strcasestr(outputs[i], "workload"));
    }
}

TEST(test_empty_analysis_list_runs_none_and_keeps_the_labels) {
    run_checked("iolens run characterize " LOGS " -o default && iolens run characterize " LOGS
                " -o none --set 'analysis=[]' && cmp default/assignments.csv none/assignments.csv");
    static const char *const FILES[] = {"advice", "programs", "users", "slow_jobs"};
    for (size_t i = 0; i < IOLENS_COUNT(FILES); i++) {
        assert_true(file_exists(TEXT("default/%s.csv", FILES[i])));
        assert_false(file_exists(TEXT("none/%s.csv", FILES[i])));
    }
    assert_contains(join_column_cells(read_csv_rows("default/clusters.csv"), "name"), ", POSIX");
    assert_null(strstr(join_column_cells(read_csv_rows("none/clusters.csv"), "name"), ", POSIX"));
}

TEST(test_listing_the_default_analyses_gives_the_default_results) {
    run_checked("iolens run characterize " LOGS " -o default && iolens run characterize " LOGS
                " -o listed --set 'analysis=[class_names, workload, advice, slow_jobs]' && "
                "diff -r -x timings.csv -x run.json default listed");
}

TEST(test_template_adds_a_table_and_advice) {
    run_checked(
        "iolens plugin new analysis my_method && iolens run my_method/compare.yaml " LOGS
        " -o out --plugin-dir \"$BUILD/tests/templates\" --set analysis.my_method.min_share=0");
    CsvRows largest = read_csv_rows("out/my_method.csv"),
            jobs = read_csv_rows("out/assignments.csv");
    assert_true(largest.row_count > 1);
    for (size_t i = 0; i < largest.row_count; i++)
        assert_string_equal(
            join_column_cells(filter_csv_rows(jobs, "row", get_cell_string(largest, i, "row")),
                              "cluster"),
            get_cell_string(largest, i, "cluster"));
    assert_int_equal(
        filter_csv_rows(read_csv_rows("out/advice.csv"), "topic", "largest job").row_count,
        largest.row_count);
    assert_contains(read_file("out/report.html", nullptr),
                    TEXT("Tune the job in row %s first.", get_cell_string(largest, 0, "row")));
}

TEST(test_cluster_name_reaches_the_model_and_text_is_escaped) {
    CsvRows clusters = run_and_read_csv(FLOWERS, TEXT(BROKEN, "none"), "out/clusters.csv");
    assert_string_equal(get_cell_string(clusters, 0, "name"), "first class");
    assert_string_equal(read_file("out/counts.csv", nullptr), "rows\n7\n");
    assert_contains(read_file("out/report.html", nullptr), "&#60;b&#62;=1+1&#60;/b&#62;");
    run_checked("iolens assign out t.csv -o assigned");
    assert_string_equal(get_cell_string(read_csv_rows("assigned/assignments.csv"), 0, "name"),
                        "first class");
}

TEST(test_failed_analysis_loses_only_its_own_output) {
    static const struct {
        const char *fault, *message;
        int status;
    } CASES[] = {{"crash", "the results lack the analysis broken: it crashed", 1},
                 {"scope", "add_finding(kind=0): 'group' and 'cluster' give a scope", 1},
                 {"refuse", "note: the results lack the analysis broken: too few rows", 0}};
    run_checked("mkdir expected");
    run_and_read_csv(FLOWERS, "", "out/clusters.csv");
    run_checked("cp out/clusters.csv out/scores.csv expected");
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        CommandResult result = run_test_pipeline(FLOWERS, TEXT(BROKEN, CASES[i].fault));
        assert_int_equal(result.exit_status, CASES[i].status);
        assert_contains(result.stderr_text, CASES[i].message);
        assert_false(file_exists("out/counts.csv"));
        run_checked("cmp out/clusters.csv expected/clusters.csv");
    }
    assert_failure(run_test_pipeline(FLOWERS, TEXT(BROKEN, "reserved")), 1,
                   "get_result_table(name='scores')");
    run_checked("cmp out/scores.csv expected/scores.csv");
}

TEST(test_pipeline_without_cluster_runs_its_analyses) {
    write_text("t.csv", FLOWERS);
    write_text("p.yaml", "ingest: {plugin: csv, paths: t.csv}\nanalysis: [broken]\n");
    const char *arguments = "p.yaml --plugin-dir \"$BUILD/tests/broken\"";
    assert_contains(run_checked("iolens check %s", arguments), "p is valid");
    assert_contains(run_checked("iolens run %s -o out", arguments), "7 rows read");
    assert_string_equal(run_checked("ls out"),
                        "counts.csv\nreport.html\nrun.json\nskipped.csv\ntimings.csv\n");
    assert_failure(run_shell("iolens check %s --set metrics=silhouette", arguments), 2,
                   "key 'metrics' has no effect in a pipeline without 'cluster'");
    assert_failure(run_shell("iolens check %s --set 'analysis=[]'", arguments), 2, "'cluster'");
}

TEST(test_invalid_analysis_entries_are_usage_errors) {
    assert_failure(run_test_pipeline(FLOWERS, "--set analysis=advice"), 2,
                   "analysis 'advice' requires a column with the meaning 'behaviour.request_size'");
    assert_failure(run_test_pipeline(FLOWERS, TEXT(BROKEN, "[none, crash]")), 2, "cannot be swept");
}

TEST(test_plugin_test_detects_analysis_faults) {
    static const char *const CASES[][2] = {{"no_groups", "FAILED   outputs"},
                                           {"scope", "FAILED   outputs"},
                                           {"global", "FAILED   threads"}};
    const char *command = "iolens plugin test \"$BUILD/tests/broken/analysis.so\"";
    assert_contains(run_checked("%s", command), " 0 failed, 0 skipped");
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        CommandResult result = run_shell("%s --set fault=%s", command, CASES[i][0]);
        assert_int_equal(result.exit_status, 1);
        assert_contains(result.stdout_text, CASES[i][1]);
    }
}

TEST_MAIN(CASE(test_table_without_job_meanings_is_not_reported_as_jobs),
          CASE(test_empty_analysis_list_runs_none_and_keeps_the_labels),
          CASE(test_listing_the_default_analyses_gives_the_default_results),
          CASE(test_template_adds_a_table_and_advice),
          CASE(test_cluster_name_reaches_the_model_and_text_is_escaped),
          CASE(test_failed_analysis_loses_only_its_own_output),
          CASE(test_pipeline_without_cluster_runs_its_analyses),
          CASE(test_invalid_analysis_entries_are_usage_errors),
          CASE(test_plugin_test_detects_analysis_faults))
