/* Compares with scikit-learn results, which scripts/reference_methods.py generated. */
#include "support/csv_assertions.h"
#include "support/plugin_calls.h"

static void run_reference_pipeline(const char *extra_yaml) {
    write_text("p.yaml", TEXT("ingest: csv\ntarget: rate\npreprocess: [log, scale]\n"
                              "metrics: [silhouette, davies_bouldin]\noutput: {labels: all}\n%s",
                              extra_yaml));
    run_checked("iolens run p.yaml \"$SOURCE/tests/data/jobs.csv\" -o out");
}

static void compare_selectors(void) {
    static const struct {
        const char *name;
        double relative_tolerance, absolute_tolerance;
    } SELECTORS[] = {{"f_regression", 1e-9, 0},
                     {"mutual_info", 0, 0.04},
                     {"decision_tree", 0, 5e-4},
                     {"extra_trees", 0.15, 2e-4}};
    run_reference_pipeline(
        "select: [{plugin: f_regression, top: 8}, {plugin: mutual_info, top: 8},\n"
        "  {plugin: decision_tree, top: 8}, {plugin: extra_trees, top: 8, trees: 1000}]\n"
        "cluster: {plugin: ward, k: 2}\n");
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/jobs-features.csv");
    for (size_t i = 0; i < IOLENS_COUNT(SELECTORS); i++) {
        CsvRows actual =
            filter_csv_rows(read_csv_rows("out/features.csv"), "selector", SELECTORS[i].name);
        assert_int_equal(actual.row_count, expected.row_count);
        for (size_t row = 0; row < actual.row_count; row++) {
            double expected_score = get_cell_number(
                filter_csv_rows(expected, "feature", get_cell_string(actual, row, "feature")), 0,
                SELECTORS[i].name);
            assert_near(get_cell_number(actual, row, "score"), expected_score,
                        SELECTORS[i].absolute_tolerance +
                            SELECTORS[i].relative_tolerance * expected_score);
            assert_true(row == 0 || get_cell_number(actual, row, "score") <=
                                        get_cell_number(actual, row - 1, "score"));
        }
    }
}

static double compute_mean_objective_ratio(CsvRows scores, CsvRows expected,
                                           const char *clusterer) {
    double sum = 0;
    for (size_t row = 0; row < expected.row_count; row++)
        sum += get_cell_number(filter_csv_rows(scores, "clusterer", clusterer), row, "objective") /
               get_cell_number(expected, row, clusterer);
    return sum / (double)expected.row_count;
}

static void compare_clusterers(void) {
    run_reference_pipeline("cluster: [{plugin: ward, k: 3..12}, {plugin: kmeans, k: 3..12},\n"
                           "  {plugin: gmm, k: 3..12}, {plugin: gmm, k: 1, as: one}]\n");
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/jobs-runs.csv");
    CsvRows expected_labels = read_csv_rows(SOURCE_DIR "/tests/data/jobs-ward.csv");
    CsvRows scores = read_csv_rows("out/scores.csv"), labels = read_csv_rows("out/labels.csv");
    for (size_t row = 0; row < expected.row_count; row++) {
        assert_true(is_same_partition(labels, get_cell_string(scores, row, "run"), expected_labels,
                                      expected_labels.column_names.items[row]));
        assert_close(get_cell_number(scores, row, "silhouette"),
                     get_cell_number(expected, row, "ward_silhouette"), 1e-8);
        assert_close(get_cell_number(scores, row, "davies_bouldin"),
                     get_cell_number(expected, row, "ward_davies_bouldin"), 1e-8);
    }
    assert_near(compute_mean_objective_ratio(scores, expected, "kmeans"), 1, 0.01);
    assert_near(compute_mean_objective_ratio(scores, expected, "gmm"), 1.04, 0.05);
    assert_near(get_cell_number(filter_csv_rows(scores, "clusterer", "one"), 0, "objective"),
                get_cell_number(expected, 0, "gmm_of_one"), 1e-10);
}

static void compare_hdbscan(void) {
    run_reference_pipeline(
        "cluster: [{plugin: hdbscan, min_cluster_size: [15, 40]},\n"
        "  {plugin: hdbscan, min_cluster_size: 8, min_samples: 1, as: linked}]\n");
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/jobs-hdbscan.csv");
    CsvRows labels = read_csv_rows("out/labels.csv");
    for (size_t i = 0; i < expected.column_names.count; i++) {
        const char *actual_column = labels.column_names.items[i + 1],
                   *expected_column = expected.column_names.items[i];
        assert_true(is_same_partition(labels, actual_column, expected, expected_column));
        assert_int_equal(filter_csv_rows(labels, actual_column, "-1").row_count,
                         filter_csv_rows(expected, expected_column, "-1").row_count);
    }
}

TEST(test_hdbscan_matches_scikit_learn) {
    run_for_each_simd_level(compare_hdbscan);
}

TEST(test_ground_truth_metrics_match_scikit_learn) {
    run_checked("awk -F, '{print $0 \",\" (NR > 1 ? \"r\" $6 : \"known\")}' "
                "\"$SOURCE/tests/data/jobs.csv\" >t.csv");
    write_text(
        "p.yaml",
        "ingest: csv\ntarget: rate\npreprocess: [log, scale]\ncluster: {plugin: ward, k: 3..12}\n"
        "metrics: [calinski_harabasz, {plugin: adjusted_rand, column: known},\n  {plugin: "
        "adjusted_mutual_info, column: known}]\n");
    run_checked("iolens run p.yaml t.csv -o out");
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/jobs-runs.csv"),
            scores = read_csv_rows("out/scores.csv");
    StringList metrics =
        string_split(&scratch, "calinski_harabasz adjusted_rand adjusted_mutual_info", ' ');
    for (size_t row = 0; row < expected.row_count; row++)
        for (size_t i = 0; i < metrics.count; i++)
            assert_close(get_cell_number(scores, row, metrics.items[i]),
                         get_cell_number(expected, row, TEXT("ward_%s", metrics.items[i])), 1e-8);
}

TEST(test_selectors_match_scikit_learn) {
    run_for_each_simd_level(compare_selectors);
}

TEST(test_clusterers_and_metrics_match_scikit_learn) {
    run_for_each_simd_level(compare_clusterers);
}

TEST_MAIN(CASE(test_hdbscan_matches_scikit_learn),
          CASE(test_ground_truth_metrics_match_scikit_learn),
          CASE(test_selectors_match_scikit_learn),
          CASE(test_clusterers_and_metrics_match_scikit_learn))
