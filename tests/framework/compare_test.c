/* Tests the `compare` key and the assessment of the best run. */
#include "support/pipeline_runs.h"

/* Columns a and b separate two compact classes; column c is uniform noise. */
static const char *generate_two_class_csv(void) {
    iolens_random random = {3};
    StringList rows = {};
    for (size_t i = 0; i < 80; i++)
        PUSH(&scratch, rows,
             TEXT("%g,%g,%g", (double)(i % 2) + 0.1 * iolens_random_unit(&random),
                  (double)(i % 2) + 0.1 * iolens_random_unit(&random),
                  0.5 * iolens_random_unit(&random)));
    return TEXT("a,b,c\n%s\n", string_join(&scratch, rows, "\n"));
}

TEST(test_compare_gain_is_positive_for_maximized_and_minimized_metrics) {
    const char *metrics[] = {"silhouette", "davies_bouldin"};
    for (size_t i = 0; i < IOLENS_COUNT(metrics); i++) {
        CsvRows scores = run_and_read_csv(generate_two_class_csv(),
                                          TEXT("--set compare=true --set cluster.ward.k=2..3 --set "
                                               "metrics=%s --set rank_by=%s_gain",
                                               metrics[i], metrics[i]),
                                          "out/scores.csv");
        double gain = get_cell_number(scores, 0, TEXT("%s_gain", metrics[i]));
        assert_row(scores, 0, "best=1 stability=1 seed_stability=1");
        assert_true(gain > 0.2);
        assert_close(gain,
                     fabs(get_cell_number(scores, 0, metrics[i]) -
                          get_cell_number(scores, 0, TEXT("%s_shuffled", metrics[i]))),
                     1e-12);
        assert_true(get_cell_number(scores, 1, "stability") < 1);
        assert_row(read_csv_rows("out/groups.csv"), 0, "structure=clear");
        assert_row(read_csv_rows("out/clusters.csv"), 1, "stability=1");
    }
}

TEST(test_compare_common_scores_are_independent_of_selected_features) {
    CsvRows scores = run_and_read_csv(
        generate_two_class_csv(),
        "--set compare=true --set target=a --set 'select=[all, {plugin: f_regression, "
        "top: 1}]' --set cluster='[{plugin: ward, k: 2}, {plugin: gmm, k: 2}]'",
        "out/scores.csv");
    assert_true(get_cell_number(scores, 2, "silhouette") >
                get_cell_number(scores, 0, "silhouette") + 0.05);
    for (size_t row = 0; row < 4; row++) {
        assert_close(get_cell_number(scores, row, "silhouette_common"),
                     get_cell_number(scores, 0, "silhouette"), 1e-12);
        assert_close(get_cell_number(scores, row, "silhouette_gain"),
                     get_cell_number(scores, 0, "silhouette_gain"), 1e-12);
    }
    assert_string_equal(join_column_cells(read_csv_rows("out/agreement.csv"), "adjusted_rand"),
                        "1 1 1 1 1 1");
}

TEST(test_assessment_ranks_baseline_last_and_compares_margin_with_noise) {
    CommandResult run = run_test_pipeline(
        generate_two_class_csv(),
        "--set compare=true --set 'select=[{plugin: random, top: 1, draw: 1..6}, all]' "
        "--set cluster='[{plugin: ward, k: 2}, {plugin: kmeans, k: 5}]'");
    assert_contains(run.stdout_text, "ward wins, ahead of kmeans by");
    assert_contains(run.stdout_text, "That lead exceeds the noise");
    assert_contains(run.stdout_text, "random features reach");
    assert_row(filter_csv_rows(read_csv_rows("out/scores.csv"), "best", "1"), 0, "selector=all");
    CsvRows random_features =
        filter_csv_rows(read_csv_rows("out/features.csv"), "selector", "random");
    assert_true(
        random_features.row_count == 6 &&
        filter_csv_rows(random_features, "feature", get_cell_string(random_features, 0, "feature"))
                .row_count < 6);
}

TEST(test_assessment_reports_dominant_cluster_without_compare) {
    assert_contains(
        run_test_pipeline("x\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n9000\n", "").stdout_text,
        "one giant cluster (91.7% of the rows) plus outliers");
    assert_row(read_csv_rows("out/groups.csv"), 0, "structure=lopsided");
}

TEST_MAIN(CASE(test_compare_gain_is_positive_for_maximized_and_minimized_metrics),
          CASE(test_compare_common_scores_are_independent_of_selected_features),
          CASE(test_assessment_ranks_baseline_last_and_compares_margin_with_noise),
          CASE(test_assessment_reports_dominant_cluster_without_compare))
