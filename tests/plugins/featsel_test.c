#include "support/pipeline_runs.h"
#include "support/plugin_calls.h"

enum { ROW_COUNT = 4000, COLUMN_COUNT = 4 };

static double *compute_feature_scores(const char *name, const char *options,
                                      const iolens_matrix *features, const double *target) {
    const Plugin *plugin = load_plugin(name);
    iolens_selection selection = {
        sizeof selection,         features, target, 1, NEW(&scratch, double, features->columns),
        NEW(&scratch, size_t, 1), false};
    Call call;
    iolens_status status =
        plugin->featsel.select(begin_plugin_call(&call, plugin, options), &selection);
    assert_int_equal(call_end(&call, status, &scratch).status, IOLENS_OK);
    return selection.scores;
}

static void check_information_on_ties(void) {
    iolens_random random = {4};
    double *values = NEW(&scratch, double, (size_t)ROW_COUNT *COLUMN_COUNT),
           *target = NEW(&scratch, double, ROW_COUNT);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        size_t level = draw_random_index(&random, 4);
        target[row] = (double)level;
        double row_values[COLUMN_COUNT] = {1e12 * target[row], (double)(level % 2),
                                           (double)draw_random_index(&random, 3), 5};
        memcpy(values + row * COLUMN_COUNT, row_values, sizeof row_values);
    }
    for (int neighbor_count = 3; neighbor_count <= 9; neighbor_count += 6) {
        const double *scores = compute_feature_scores(
            "mutual_info", TEXT("{neighbors: %d}", neighbor_count),
            create_dense_points(values, ROW_COUNT, COLUMN_COUNT)->all, target);
        assert_near(scores[0], log(4), 0.03);
        assert_near(scores[1], log(2), 0.03);
        assert_near(scores[2], 0, 0.03);
        assert_true(scores[3] == 0);
    }
}

TEST(test_mutual_info_is_accurate_on_tied_values) {
    run_for_each_simd_level(check_information_on_ties);
}

/* Orthogonal u and v, and y = u + 2v: so R^2 is 1/5 for u, whatever its scale and offset. */
TEST(test_f_regression_ignores_scale_and_offset) {
    const double SCALES_AND_OFFSETS[][2] = {
        {1, 0}, {1e-200, 0}, {-1e99, 1e99}, {1, 1e12}, {0, 0.1}};
    const size_t column_count = IOLENS_COUNT(SCALES_AND_OFFSETS);
    double *values = NEW(&scratch, double, ROW_COUNT *column_count),
           *target = NEW(&scratch, double, ROW_COUNT);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        double u = row < ROW_COUNT / 2, v = (double)(row % 2);
        target[row] = u + 2 * v;
        for (size_t i = 0; i < column_count; i++)
            values[row * column_count + i] =
                u * SCALES_AND_OFFSETS[i][0] + SCALES_AND_OFFSETS[i][1];
    }
    const double *scores = compute_feature_scores(
        "f_regression", "{}", create_dense_points(values, ROW_COUNT, column_count)->all, target);
    for (size_t i = 0; i < column_count; i++)
        assert_near(scores[i], SCALES_AND_OFFSETS[i][0] != 0 ? (ROW_COUNT - 2) / 4.0 : 0, 1e-8);
}

static void check_tree_importance_ties(void) {
    iolens_random random = {5};
    for (size_t column_count = 2; column_count < 45; column_count += column_count < 11 ? 1 : 8) {
        double *values = NEW(&scratch, double, 200 * column_count), target[200];
        for (size_t i = 0; i < 200 * column_count; i++)
            values[i] = (double)draw_random_index(&random, 2);
        for (size_t row = 0; row < 200; row++)
            target[row] = values[row * column_count] =
                values[row * column_count + column_count - 1];
        for (int use_decision_tree = 0; use_decision_tree < 2; use_decision_tree++) {
            const double *scores =
                compute_feature_scores(use_decision_tree ? "decision_tree" : "extra_trees", "{}",
                                       create_dense_points(values, 200, column_count)->all, target);
            assert_near(scores[0], 0.5, 1e-12);
            assert_near(scores[column_count - 1], 0.5, 1e-12);
        }
    }
}

TEST(test_trees_divide_importance_among_equal_features) {
    run_for_each_simd_level(check_tree_importance_ties);
}

TEST(test_extra_trees_sparse_scores_match_dense) {
    iolens_random random = {16};
    const iolens_points *points = generate_mostly_zero_points(&random, 300, 12);
    double target[300];
    for (size_t row = 0; row < 300; row++) {
        const double *values = points->all->values + row * 12;
        target[row] =
            values[0] + 2 * values[3] + (values[1] < 0 ? 200 : 0) + 9 * iolens_random_unit(&random);
    }
    const double *dense_scores =
        compute_feature_scores("extra_trees", "{trees: 500}", points->all, target);
    const double *sparse_scores = compute_feature_scores(
        "extra_trees", "{trees: 500}", convert_to_sparse_points(points)->all, target);
    for (size_t i = 0; i < 12; i++)
        assert_near(sparse_scores[i], dense_scores[i], 0.005);
}

TEST(test_selectors_score_zero_for_constant_target) {
    const iolens_points *points = generate_random_points(&(iolens_random){6}, 50, 2);
    StringList names = string_split(
        &scratch, "mutual_info f_regression decision_tree extra_trees min_max_mi", ' ');
    for (size_t i = 0; i < names.count; i++) {
        const double *scores =
            compute_feature_scores(names.items[i], "{}", points->all, (double[50]){0});
        assert_true(scores[0] == 0 && scores[1] == 0);
    }
}

/* From orthogonal u, v and w: y = 4u + 2v + w, a = u, near_a = u + 0.1w, b = v, c = w + 0.1v. */
static const char *run_min_max_mi(const char *options) {
    const char *table =
        "a,near_a,b,c,y\n1,1.1,1,1.1,7\n1,0.9,-1,-1.1,1\n-1,-1.1,1,-0.9,-3\n-1,-0.9,-1,0.9,-5\n";
    return join_column_cells(
        run_and_read_csv(table,
                         TEXT("--set target=y --set 'preprocess=[drop_correlated]' --set "
                              "'select={plugin: min_max_mi, top: 3, %s}'",
                              options),
                         "out/features.csv"),
        "feature");
}

TEST(test_min_max_mi_order_includes_correlated_features) {
    assert_string_equal(run_min_max_mi("pool: 10"), "near_a a b");
    assert_string_equal(run_min_max_mi("pool: 1"), "near_a b a");
    assert_string_equal(run_min_max_mi("pool: 1, against: all"), "near_a b c");
}

TEST(test_min_max_mi_detects_nonlinear_association) {
    const char *table = "line,curve,y\n";
    for (int i = -60; i <= 60; i++)
        table = TEXT("%s%d,%d,%d\n", table, i * i + (i * 7919 + 600000) % 4000, i, i * i);
    CsvRows features = run_and_read_csv(table,
                                        "--set target=y --set 'select={plugin: min_max_mi, top: 1, "
                                        "measure: [pearson, mutual_info]}'",
                                        "out/features.csv");
    assert_string_equal(join_column_cells(features, "feature"), "line curve");
}

TEST_MAIN(CASE(test_mutual_info_is_accurate_on_tied_values),
          CASE(test_f_regression_ignores_scale_and_offset),
          CASE(test_trees_divide_importance_among_equal_features),
          CASE(test_extra_trees_sparse_scores_match_dense),
          CASE(test_selectors_score_zero_for_constant_target),
          CASE(test_min_max_mi_order_includes_correlated_features),
          CASE(test_min_max_mi_detects_nonlinear_association))
