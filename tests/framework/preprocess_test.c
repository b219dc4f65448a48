#include "support/pipeline_runs.h"

static CsvRows preprocess_table(const char *table, const char *steps) {
    return run_and_read_csv(table, TEXT("--set cluster=probe --set 'preprocess=[%s]'", steps),
                            "matrix.csv");
}

static const char *list_features(const char *table, const char *steps) {
    return string_join(&scratch, preprocess_table(table, steps).column_names, " ");
}

TEST(test_filter_selects_rows) {
    const char *table = "n,app\n1,a\n2,b\n3,a\n4,c\n,a\n";
    assert_string_equal(
        join_column_cells(preprocess_table(table, "filter: {column: n, above: 2}"), "n"), "3 4");
    assert_string_equal(
        join_column_cells(preprocess_table(table, "filter: {column: N, at_least: 2, below: 4}"),
                          "n"),
        "2 3");
    assert_string_equal(
        join_column_cells(preprocess_table(table, "filter: {column: app, equals: [b, c]}"), "n"),
        "2 4");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "row"), "1 3");
    assert_failure(run_test_pipeline(table, "--set 'preprocess=[filter: {column: n, above: 9}]'"),
                   1, "no rows are left");
    assert_failure(run_test_pipeline(table, "--set 'preprocess=[filter: {column: m, above: 9}]'"),
                   2, "no column 'm'");
}

TEST(test_value_steps_match_hand_computed_values) {
    const char *table = "x\n-2\n0\n2\n4\n16\n";
    assert_string_equal(join_column_cells(preprocess_table(table, "clamp_negative"), "x"),
                        "0 0 2 4 16");
    assert_string_equal(join_column_cells(preprocess_table(table, "clamp_negative, scale"), "x"),
                        "0 0 0.125 0.25 1");
    assert_string_equal(join_column_cells(preprocess_table(table, "scale: robust"), "x"),
                        "-1 -0.5 0 0.5 3.5");
    CsvRows standard = preprocess_table(table, "scale: standard"),
            logs = preprocess_table(table, "log");
    assert_near(get_cell_number(standard, 4, "x"), 12 / sqrt(40), 1e-15);
    assert_near(get_cell_number(logs, 3, "x"), log(5), 1e-15);
    assert_near(get_cell_number(logs, 0, "x"), -log(3), 1e-15);
}

TEST(test_drop_steps_remove_columns_left_to_right) {
    /* |r| is 0.9 for a and b, 0.9 for b and c, and 0.8 for a and c. */
    const char *table =
        "a,same,b,c,POSIX_X\n1,7,-2,2,1\n2,7,-1,1,0\n3,7,-3,3,1\n4,7,-4,5,0\n5,7,-5,4,1\n";
    assert_string_equal(list_features(table, "drop_constant, drop_correlated: 0.85"),
                        "a c POSIX_X");
    assert_contains(read_file("out/run.json", nullptr), "correlation -0.900 with a");
    assert_string_equal(list_features(table, "keep: [c, \"posix_*\"]"), "c POSIX_X");
    assert_string_equal(list_features(table, "drop: [a, b]"), "same c POSIX_X");
}

TEST(test_missing_step_fills_drops_and_reports) {
    const char *table = "mostly,half,full\n1,1,1\n,,2\n,9,3\n,,4\n";
    CsvRows matrix = preprocess_table(table, "");
    assert_string_equal(string_join(&scratch, matrix.column_names, " "), "half full");
    assert_string_equal(join_column_cells(matrix, "half"), "1 5 9 5");
    assert_contains(read_file("out/run.json", nullptr), "missing in 3 of 4 jobs");
    assert_contains(run_test_pipeline(table, "").stderr_text, "dropped 1 feature, filled 2 cells");
    assert_string_equal(join_column_cells(preprocess_table(table, "missing: zero"), "half"),
                        "1 0 9 0");
    assert_string_equal(join_column_cells(preprocess_table(table, "missing: drop_rows"), "full"),
                        "1 3");
}

TEST(test_selection_ignores_rows_without_a_target) {
    const char *table = "a,b,y\n1,5,1\n2,1,2\n3,4,3\n4,2,5\n900,3,\n";
    CsvRows features = run_and_read_csv(
        table, "--set target=y --set 'select={plugin: f_regression, top: 9}'", "out/features.csv");
    assert_string_equal(join_column_cells(features, "feature"), "a b");
    assert_close(get_cell_number(features, 0, "score"), 2 * 42.25 / 1.5, 1e-12);
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "0 0 0 0 1");
}

TEST(test_preprocess_rejects_values_too_large_to_square) {
    assert_failure(run_test_pipeline("x\n1\n2\n1e300\n", ""), 1, "too large");
}

TEST(test_preprocess_treats_rounding_errors_as_one_value) {
    const char *table = "x,noise,large,tiny\n1,0.30000000000000004,1000000000000001,1e-20\n"
                        "2,0.3,1000000000000000,3e-20\n3,0.3,1000000000000000,2e-20\n"
                        "1,0.30000000000000004,1000000000000000,2e-20\n";
    assert_string_equal(list_features(table, "drop_constant"), "x large tiny");
    assert_contains(list_features(table, "keep: [x, noise], drop_correlated"), "noise");
    static const char *const STEPS[] = {"scale: minmax", "scale: standard", "scale: robust",
                                        "behaviour", "scale: robust, scale: standard"};
    for (size_t i = 0; i < IOLENS_COUNT(STEPS); i++) {
        CsvRows scaled = preprocess_table(table, STEPS[i]);
        assert_string_equal(join_column_cells(scaled, "noise"), "0 0 0 0");
        assert_true(get_cell_number(scaled, 0, "large") - get_cell_number(scaled, 1, "large") >= 1);
    }
    /* The quartiles differ by rounding alone, though the column is not constant. */
    CsvRows robust = preprocess_table(
        "x\n0.3\n0.3\n0.30000000000000004\n0.30000000000000004\n2.3\n", "scale: robust");
    assert_near(get_cell_number(robust, 4, "x"), 2, 1e-12);
}

TEST_MAIN(CASE(test_preprocess_treats_rounding_errors_as_one_value), CASE(test_filter_selects_rows),
          CASE(test_value_steps_match_hand_computed_values),
          CASE(test_drop_steps_remove_columns_left_to_right),
          CASE(test_missing_step_fills_drops_and_reports),
          CASE(test_selection_ignores_rows_without_a_target),
          CASE(test_preprocess_rejects_values_too_large_to_square))
