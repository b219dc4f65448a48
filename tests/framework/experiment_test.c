#include "support/pipeline_runs.h"

/* Two clusters, each of two pairs of rows. */
static const char NESTED_CLUSTERS_CSV[] = "x\n0\n1\n10\n11\n100\n101\n110\n111\n";

TEST(test_ranking_marks_and_profiles_best_run_and_local_optima) {
    CsvRows scores = run_and_read_csv("x\n0\n6\n13\n21\n100\n100.1\n110\n110.1\n",
                                      "--set cluster.ward.k=2..6", "out/scores.csv");
    assert_string_equal(join_column_cells(scores, "best"), "1 0 0 0 0");
    assert_string_equal(join_column_cells(scores, "local_best"), "1 0 1 0 0");
    assert_string_equal(join_column_cells(read_csv_rows("out/profile.csv"), "run"),
                        "r1 r1 r3 r3 r3 r3");
}

TEST(test_ranking_minimizes_metric_and_breaks_ties_by_smaller_k) {
    CsvRows scores = run_and_read_csv(NESTED_CLUSTERS_CSV,
                                      "--set cluster.ward.k=[2,4] --set metrics=davies_bouldin",
                                      "out/scores.csv");
    assert_row(scores, 0, "davies_bouldin=0.1 best=1");
    assert_row(scores, 1, "davies_bouldin=0.1 best=0");
    scores = run_and_read_csv(NESTED_CLUSTERS_CSV,
                              "--set cluster.ward.k=2..4 --set metrics=davies_bouldin",
                              "out/scores.csv");
    assert_true(get_cell_number(filter_csv_rows(scores, "best", "1"), 0, "davies_bouldin") < 0.09);
}

TEST(test_fit_marks_only_excessive_k_infeasible) {
    const char *table = "x\n1\n1\n2\n2\n9\n9\n";
    CsvRows scores = run_and_read_csv(table, "--set cluster.ward.k=2..4 --set metrics=combined",
                                      "out/scores.csv");
    assert_row(scores, 0, "status=ok best=1 clusters=2");
    assert_row(scores, 1, "status=ok davies_bouldin=0 combined= silhouette=1");
    assert_row(scores, 2, "status=infeasible clusters= silhouette= best=0");
    assert_contains(get_cell_string(scores, 2, "note"), "k is above the 3 distinct rows");
    assert_contains(
        run_test_pipeline(table, "--set cluster.ward.k=3 --set metrics=combined").stdout_text,
        "undefined for every run");
    assert_failure(run_test_pipeline(table, "--set cluster.ward.k=4"), 1,
                   "no run gave a clustering");
}

TEST(test_fit_marks_collapsed_covariance_infeasible) {
    CsvRows scores = run_and_read_csv("x\n1\n1\n1\n5\n6\n7\n",
                                      "--set 'cluster={plugin: gmm, k: [1, 2], regularization: 0}'",
                                      "out/scores.csv");
    assert_string_equal(join_column_cells(scores, "status"), "ok infeasible");
    assert_contains(get_cell_string(scores, 1, "note"), "a covariance collapsed");
}

TEST(test_fit_failure_sets_exit_status_and_keeps_other_runs) {
    assert_failure(
        run_test_pipeline(
            NESTED_CLUSTERS_CSV,
            "--set 'cluster={plugin: probe, act: [print, refuse, fail, forget, overflow]}'"),
        1, "a plugin failed");
    CsvRows scores = read_csv_rows("out/scores.csv");
    assert_string_equal(join_column_cells(scores, "status"), "ok infeasible failed failed failed");
    assert_contains(get_cell_string(scores, 3, "note"), "the plugin gave row 0 no label");
    assert_contains(get_cell_string(scores, 4, "note"),
                    "the plugin gave row 7 the label 2147483647, which is not from -1 to 7");
}

TEST(test_fit_accepts_plugin_chosen_k_and_noise) {
    CsvRows scores = run_and_read_csv(
        NESTED_CLUSTERS_CSV, "--set 'cluster={plugin: probe, act: noise}'", "out/scores.csv");
    assert_row(scores, 0, "k= clusters=2 largest_share=0.625");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "1 1 0 0 0 0 0 -1");
    assert_row(read_csv_rows("out/clusters.csv"), 2, "cluster=-1 name=noise jobs=1");
}

TEST(test_groups_are_clustered_and_ranked_independently) {
    const char *table = "ranks,x\n16,1\n2,1\n16,2\n2,8\n16,9\n2,9\n128,1\n";
    CsvRows scores =
        run_and_read_csv(table, "--set group_by=ranks --set output.labels=all", "out/scores.csv");
    assert_string_equal(join_column_cells(scores, "group"), "2 16 128");
    assert_string_equal(join_column_cells(scores, "best"), "1 1 0");
    assert_string_equal(join_column_cells(read_csv_rows("out/features.csv"), "feature"), "x x x");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "0 1 0 0 1 0");
    assert_string_equal(join_column_cells(read_csv_rows("out/labels.csv"), "r1"), " 1  0  0 ");
}

TEST(test_groups_parse_periods_from_timestamps_and_dates) {
    static const char *const DATE_PAIRS[][2] = {
        {"1777593599", "1777593600"},
        {"2026-04-30", "2026-05-01T00:00:00Z"},
        {"2026-05-01 01:00+02:00", "2026/05/01"},
        {"30.04.2026", "1 May 2026"},
        {"4/30/2026 11:59 PM", "5/1/2026"},
        {"30/04/2026", "01/05/2026"},
    };
    const char *arguments = "--set group_by=month --set cluster.ward.k=1";
    for (size_t i = 0; i < IOLENS_COUNT(DATE_PAIRS); i++) {
        const char *table = TEXT("startTime,x\n%s,1\n%s,2\n", DATE_PAIRS[i][0], DATE_PAIRS[i][1]);
        assert_string_equal(
            join_column_cells(run_and_read_csv(table, arguments, "out/scores.csv"), "group"),
            "2026-04 2026-05");
    }
    assert_failure(run_test_pipeline("startTime,x\n01/02/2026,1\n", arguments), 1,
                   "day or the month first");
    assert_failure(run_test_pipeline("startTime,x\n46142.5,1\n", arguments), 1,
                   "looks like a spreadsheet's day number");
    assert_failure(run_test_pipeline("startTime,x\n2026-02-30,1\n", arguments), 1, "not a date");
}

TEST(test_ranking_compares_preprocess_variants) {
    CsvRows scores = run_and_read_csv(NESTED_CLUSTERS_CSV,
                                      "--set 'preprocess=[filter: {column: x, below: [50, 500]}]' "
                                      "--set output.labels=all",
                                      "out/scores.csv");
    assert_string_equal(join_column_cells(scores, "options"), "filter.below=50 filter.below=500");
    assert_string_equal(join_column_cells(scores, "best"), "0 1");
    assert_string_equal(join_column_cells(read_csv_rows("out/labels.csv"), "r1"), "0 0 1 1    ");
}

TEST(test_selection_duplicates_have_equal_runs) {
    CsvRows scores =
        run_and_read_csv("a,b,y\n1,5,1\n2,1,2\n3,4,3\n9,2,9\n",
                         "--set target=y --set 'select=[{plugin: f_regression, top: 1}, "
                         "{plugin: decision_tree, top: 1, as: tree}]' --set output.labels=all",
                         "out/scores.csv");
    assert_string_equal(join_column_cells(scores, "selector"), "f_regression tree");
    assert_string_equal(get_cell_string(scores, 0, "silhouette"),
                        get_cell_string(scores, 1, "silhouette"));
    assert_string_equal(join_column_cells(read_csv_rows("out/labels.csv"), "r2"), "0 0 0 1");
}

TEST(test_known_labels_are_passed_to_metric_and_excluded_from_features) {
    CsvRows scores =
        run_and_read_csv("x,kind\n1,7\n2,7\n3,7\n9,8\n",
                         "--set 'metrics={plugin: known_share, column: kind}'", "out/scores.csv");
    assert_row(scores, 0, "known_share=0.75");
    assert_string_equal(join_column_cells(read_csv_rows("out/features.csv"), "feature"), "x");
}

TEST(test_profile_uses_original_units_and_dominance_threshold) {
    const char *table =
        "progName,totalBytes,twice,incomplete\nb,10,1,1\na,20,1,\nb,60,1,3\nc,910,2,50\n";
    CsvRows profile =
        run_and_read_csv(table, "--set 'preprocess=[keep: totalBytes, scale]'", "out/profile.csv");
    assert_row(profile, 0,
               "cluster=0 feature=totalBytes mean=30 median=20 q1=15 q3=40 dominant=0 unit=B");
    assert_row(profile, 2, "feature=incomplete mean=2 jobs=2");
    assert_string_equal(join_column_cells(filter_csv_rows(profile, "dominant", "1"), "feature"),
                        "totalBytes incomplete");
    CsvRows clusters = read_csv_rows("out/clusters.csv");
    assert_row(clusters, 1, "jobs=1 job_share=0.25 bytes_share=0.91 io_time_share=");
    assert_string_equal(get_cell_string(clusters, 1, "name"), "high totalBytes and incomplete");
    assert_string_equal(join_column_cells(read_csv_rows("out/programs.csv"), "program"), "b a c");
}

/* Each group's feature space counts as 2 x 3000 x 24 doubles, which exceeds 1 MiB. */
static void write_three_group_csv(void) {
    enum { ROW_COUNT = 3 * 3000, FEATURE_COUNT = 24 };
    iolens_random random = {1};
    FILE *file = fopen("t.csv", "w");
    if (!file)
        FAIL("cannot create t.csv");
    fputs("site", file);
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
        fprintf(file, ",x%zu", feature);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        fprintf(file, "\nsite%zu", row % 3);
        for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
            fprintf(file, ",%zu", 10 * (row % 2) + draw_random_index(&random, 8));
    }
    assert_int_equal(fclose(file), 0);
}

/* Returns the order of the calls to fit.sh and score.sh, with repeats collapsed. A batch fits all
 * its runs before it scores any, so a fit after a score shows a new batch or a resampling trial. */
static const char *run_with_batch_limit(size_t batch_mib, const char *arguments) {
    write_text("p.yaml", "ingest: {plugin: csv, paths: t.csv}\n"
                         "group_by: site\n"
                         "cluster:\n"
                         "  - {plugin: kmeans, k: 2..3, starts: 1}\n"
                         "  - {plugin: external, command: [sh, fit.sh], k: 2}\n"
                         "metrics: [davies_bouldin, {plugin: external, command: [sh, score.sh]}]\n"
                         "output: {labels: all}\n");
    write_text("fit.sh", "echo fit >>calls.log; awk 'NR > 1 { print NR % 2 }'\n");
    write_text("score.sh", "echo score >>calls.log; wc -l\n");
    write_text("calls.log", "");
    run_checked("IOLENS_LIMITS=batch_mib=%zu iolens run p.yaml -o out%zu %s", batch_mib, batch_mib,
                arguments);
    return run_checked("uniq calls.log | xargs");
}

static void assert_batch_results_equal(void) {
    run_checked("diff -r -x manifest.json -x timings.csv -x report.html out1 out256");
}

TEST(test_batches_give_same_results_as_single_batch) {
    write_three_group_csv();
    assert_string_equal(run_with_batch_limit(256, ""), "fit score\n");
    /* Each sweep is a batch. Those of kmeans log only "score". */
    assert_string_equal(run_with_batch_limit(1, ""), "score fit score fit score fit score\n");
    assert_batch_results_equal();
}

TEST(test_batches_keep_subset_together_when_shuffling) {
    const char *arguments = "--set 'compare={shuffles: 1, resamples: 1, common_space: false}'";
    write_three_group_csv();
    /* The trials call fit.sh again, but compute only the primary metric. */
    assert_string_equal(run_with_batch_limit(256, arguments), "fit score fit\n");
    assert_string_equal(run_with_batch_limit(1, arguments), "fit score fit score fit score fit\n");
    assert_batch_results_equal();
}

TEST_MAIN(CASE(test_batches_give_same_results_as_single_batch),
          CASE(test_batches_keep_subset_together_when_shuffling),
          CASE(test_ranking_marks_and_profiles_best_run_and_local_optima),
          CASE(test_ranking_minimizes_metric_and_breaks_ties_by_smaller_k),
          CASE(test_fit_marks_only_excessive_k_infeasible),
          CASE(test_fit_marks_collapsed_covariance_infeasible),
          CASE(test_fit_failure_sets_exit_status_and_keeps_other_runs),
          CASE(test_fit_accepts_plugin_chosen_k_and_noise),
          CASE(test_groups_are_clustered_and_ranked_independently),
          CASE(test_groups_parse_periods_from_timestamps_and_dates),
          CASE(test_ranking_compares_preprocess_variants),
          CASE(test_selection_duplicates_have_equal_runs),
          CASE(test_known_labels_are_passed_to_metric_and_excluded_from_features),
          CASE(test_profile_uses_original_units_and_dominance_threshold))
