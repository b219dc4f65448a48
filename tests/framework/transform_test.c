/* Transform plugins as steps, and their replay by `assign`. */
#include "support/pipeline_runs.h"

#define EXAMPLE_LOGS "\"$SOURCE/examples/logs\""
#define BROKEN_PLUGINS "--plugin-dir \"$BUILD/tests/broken\""

/* (10, 20) + a (0.6, 0.8) + b (0.8, -0.6), with a = -10, -10, 10, 10, 0 and b = 1, -1, 1, -1, 0. */
static const char ROTATED_TABLE[] = "x,y\n4.8,11.4\n3.2,12.6\n16.8,27.4\n15.2,28.6\n10,20\n";

static CsvRows preprocess_table(const char *table, const char *steps) {
    return run_and_read_csv(table, TEXT("--set cluster=probe --set 'preprocess=[%s]'", steps),
                            "matrix.csv");
}

static const char *list_features(const char *table, const char *steps) {
    return string_join(&scratch, preprocess_table(table, steps).column_names, " ");
}

static void assert_column_near(CsvRows matrix, const char *column, const double *expected) {
    for (size_t row = 0; row < matrix.row_count; row++)
        assert_near(get_cell_number(matrix, row, column), expected[row], 1e-9);
}

static void assert_same_assignments(const char *directory, const char *other_directory) {
    assert_string_equal(
        join_column_cells(read_csv_rows(TEXT("%s/assignments.csv", directory)), "cluster"),
        join_column_cells(read_csv_rows(TEXT("%s/assignments.csv", other_directory)), "cluster"));
}

TEST(test_pca_recovers_rotated_coordinates) {
    CsvRows matrix = preprocess_table(ROTATED_TABLE, "pca");
    assert_column_near(matrix, "pc1", (double[]){-10, -10, 10, 10, 0});
    assert_column_near(matrix, "pc2", (double[]){1, -1, 1, -1, 0});
    assert_column_near(preprocess_table(ROTATED_TABLE, "pca: {whiten: true}"), "pc1",
                       (double[]){-1, -1, 1, 1, 0});
}

TEST(test_pca_options_choose_the_components) {
    assert_string_equal(list_features(ROTATED_TABLE, "pca: 1"), "pc1");
    assert_string_equal(list_features(ROTATED_TABLE, "pca: {components: 9, prefix: z}"), "z1 z2");
    /* The first explains 100/101. */
    assert_string_equal(list_features(ROTATED_TABLE, "pca: {variance: 0.99}"), "pc1");
    assert_string_equal(list_features(ROTATED_TABLE, "pca: {variance: 0.991}"), "pc1 pc2");
    assert_string_equal(list_features("x,y\n1,2\n2,4\n4,8\n", "pca"), "pc1");
    assert_string_equal(list_features(ROTATED_TABLE, "pca, drop: pc1"), "pc2");
    assert_string_equal(list_features(ROTATED_TABLE, "drop_correlated, pca"), "pc1");
}

TEST(test_quantile_averages_tied_ranks_and_interpolates) {
    const char *table = "x,constant\n1,7\n5,7\n5,7\n6,7\n100,7\n";
    CsvRows matrix = preprocess_table(table, "quantile");
    assert_string_equal(join_column_cells(matrix, "x"), "0 0.375 0.375 0.75 1");
    assert_string_equal(join_column_cells(matrix, "constant"), "0 0 0 0 0");
    assert_column_near(preprocess_table(table, "quantile: {quantiles: 3}"), "x",
                       (double[]){0, 0.5, 0.5, 0.5 + 0.5 / 95, 1});
    assert_column_near(
        preprocess_table(table, "quantile: normal"), "x",
        (double[]){-5.1993375822, -0.3186393640, -0.3186393640, 0.6744897502, 5.1993375822});
}

TEST(test_behaviour_standardises_a_table_without_behaviour_features) {
    CsvRows matrix = preprocess_table("even,heavy\n1,0\n1,0\n3,0\n3,1000\n", "behaviour");
    /* `behaviour` sets sorts_rows, so the matrix is not in table order. */
    assert_int_equal(matrix.row_count, 4);
    double low = -1 / sqrt(3);
    const double expected[][3] = {{-1, low, 2}, {1, low, 1}, {1, sqrt(3), 1}}; /* With the count. */
    for (size_t i = 0; i < IOLENS_COUNT(expected); i++) {
        size_t match_count = 0;
        for (size_t row = 0; row < matrix.row_count; row++)
            match_count += hypot(get_cell_number(matrix, row, "even") - expected[i][0],
                                 get_cell_number(matrix, row, "heavy") - expected[i][1]) < 1e-9;
        assert_int_equal(match_count, (size_t)expected[i][2]);
    }
    assert_contains(read_file("out/model.json", nullptr),
                    "\"heavy\",\"sparse\":false,\"changes\":[[\"log\"");
}

TEST(test_transform_options_are_swept_and_overridden) {
    CsvRows scores = run_and_read_csv(
        ROTATED_TABLE, "--set 'preprocess=[pca: [1, 2]]' --set preprocess.pca.whiten=true",
        "out/scores.csv");
    assert_string_equal(join_column_cells(scores, "options"), "pca.components=1 pca.components=2");
    assert_contains(run_checked("iolens check p.yaml --set 'preprocess=[pca: 1, behaviour]' "
                                "--set preprocess.pca.components=2"),
                    "missing; pca components=2; behaviour\n");
    assert_contains(run_checked("iolens check p.yaml --set preprocess=behaviour"),
                    "behaviour; missing\n");
    assert_contains(run_checked("iolens schema"), "Scale each component to variance 1");
}

TEST(test_transform_errors_name_their_cause) {
    static const char *const CASES[][3] = {
        {"x,y\n1,2\n,3\n4,4\n", "pca, missing", "put the step 'missing' directly before pca"},
        {"x\n1\n1\n", "pca", "the transform 'pca' refused: no feature varies"},
        {"pc1\n1\n2\n", "pca", "adds a column 'pc1', but the table already has one"},
        {"x\n1\n2\n", "pca, keep: pc2", "nor an earlier transform has a column 'pc2'"},
        {"x\n1\n2\n", "broken: crash", "the transform 'broken' crashed (Aborted)"},
        {"x\n1\n2\n", "broken: apply_crash", "the transform 'broken' crashed (Aborted)"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(
            run_test_pipeline(CASES[i][0],
                              TEXT(BROKEN_PLUGINS " --set 'preprocess=[%s]'", CASES[i][1])),
            1, CASES[i][2]);
    assert_failure(run_test_pipeline("x\n1\n", "--set preprocess=broken"), 2,
                   "--plugin-dir adds your own");
    assert_failure(run_shell("iolens plugin new transform scale"), 2,
                   "plugin name 'scale' is reserved");
}

TEST(test_new_columns_reach_selectors_results_and_assign) {
    for (int thread_count = 1; thread_count <= 3; thread_count += 2)
        run_checked(
            "iolens run characterize -o j%d -j %d --set compare=false --set rank_by=silhouette "
            "--set sample=100 --set group_by=month --set 'cluster={plugin: kmeans, k: 4}' "
            "--set target=runTime --set 'select={plugin: f_regression, top: 3}' --set "
            "'preprocess=[behaviour, quantile, scale: standard, pca: 4, scale]'",
            thread_count, thread_count);
    run_checked("diff -r -x timings.csv j1 j3 && iolens assign j1 " EXAMPLE_LOGS " -o new");
    assert_contains(join_column_cells(read_csv_rows("j1/features.csv"), "feature"), "pc1");
    assert_contains(join_column_cells(read_csv_rows("j1/profile.csv"), "feature"), "pc4");
    assert_same_assignments("j1", "new");
}

TEST(test_assign_needs_the_transform_and_an_intact_model) {
    run_and_read_csv(ROTATED_TABLE, BROKEN_PLUGINS " --set preprocess=broken", "out/scores.csv");
    assert_failure(run_shell("iolens assign out t.csv -o new"), 2,
                   "needs version 1 of the transform plugin 'broken', which is not installed");
    write_text("gaps.csv", "x,y\n,28\n3,12\n");
    run_checked("iolens assign out t.csv -o new " BROKEN_PLUGINS
                " && iolens assign out gaps.csv -o filled " BROKEN_PLUGINS);
    assert_same_assignments("out", "new");
    assert_failure(
        run_shell("echo y >y.csv; echo 1 >>y.csv; iolens assign out y.csv " BROKEN_PLUGINS), 1,
        "needs numbers in a column 'x'");
    assert_failure(run_shell("sed -i 's/\"output\":0/\"output\":1/' out/model.json; "
                             "iolens assign out t.csv " BROKEN_PLUGINS),
                   2, "the model is damaged");
}

TEST(test_external_transform_sets_rows_aside_and_is_replayed_elsewhere) {
    write_text("shift.sh", "#!/bin/sh\nif [ $IOLENS_ACTION = fit ]; then\n"
                           "  echo 'x,\"a,b\"'; awk -F, 'NR == 2 {print $1}'\nelse\n"
                           "  awk -F, -v first=$(cat $IOLENS_STATE) "
                           "'NR > 1 {print $1 < 0 ? \"nan\" : $1 - first, $2}'\nfi\n");
    run_checked("chmod +x shift.sh");
    const char *table = "x,y\n5,1\n6,1\n-1,1\n7,1\n50,2\n60,2\n";
    CsvRows matrix =
        preprocess_table(table, "external: {command: ./shift.sh, set_aside: negative}, keep: x");
    assert_string_equal(join_column_cells(matrix, "x"), "0 1 2 45 55");
    const char *step = "--set 'preprocess=[external: {command: ./shift.sh, set_aside: negative}]'";
    assert_string_equal(
        join_column_cells(run_and_read_csv(table, step, "out/assignments.csv"), "cluster"),
        "0 0 2 0 1 1");
    assert_string_equal(join_column_cells(read_csv_rows("out/features.csv"), "feature"), "x a,b");
    assert_contains(run_checked("iolens check p.yaml %s", step), "./shift.sh  (for external, in /");
    write_text("new.csv", "x,y\n55,2\n-9,2\n4,1\n");
    run_checked("cp -r out edited && sed -i 's/\"command\":\\[/&\"touch\",\"executed\",/' "
                "edited/model.json");
    assert_failure(run_shell("iolens assign edited new.csv -o new"), 2,
                   "would run the command `touch executed");
    run_checked("test ! -e executed && test ! -e new");
    run_checked("mkdir other && cd other && iolens assign ../out ../new.csv -o new --run-commands");
    assert_string_equal(join_column_cells(read_csv_rows("other/new/assignments.csv"), "cluster"),
                        "1 2 0");
    assert_failure(run_test_pipeline(table, "--set 'preprocess=[external: ./shift.sh]'"), 1,
                   "left output 0 at nan in row 2");
}

/* More rows than one batch, some of which a filter removes. */
TEST(test_transform_batches_keep_their_rows) {
    run_checked("seq 0 70000 | sed 1ix >t.csv");
    CsvRows matrix =
        run_and_read_csv(read_file("t.csv", nullptr),
                         BROKEN_PLUGINS " --set cluster=probe --set metrics=davies_bouldin --set "
                                        "'preprocess=[filter: {column: x, above: 9}, broken]'",
                         "matrix.csv");
    assert_int_equal(matrix.row_count, 69991);
    for (size_t row = 0; row < matrix.row_count; row++)
        assert_near(get_cell_number(matrix, row, "doubled"), 2 * (double)(row + 10), 0);
}

TEST(test_transform_template_runs_its_comparison) {
    run_checked("iolens plugin new transform my_method && iolens plugin test "
                "\"$BUILD/tests/templates/transform.so\" && iolens run "
                "my_method/compare.yaml " EXAMPLE_LOGS
                " -o out --plugin-dir \"$BUILD/tests/templates\"");
    assert_int_equal(filter_csv_rows(read_csv_rows("out/scores.csv"), "status", "ok").row_count,
                     27);
}

TEST_MAIN(CASE(test_pca_recovers_rotated_coordinates), CASE(test_pca_options_choose_the_components),
          CASE(test_quantile_averages_tied_ranks_and_interpolates),
          CASE(test_behaviour_standardises_a_table_without_behaviour_features),
          CASE(test_transform_options_are_swept_and_overridden),
          CASE(test_transform_errors_name_their_cause),
          CASE(test_new_columns_reach_selectors_results_and_assign),
          CASE(test_assign_needs_the_transform_and_an_intact_model),
          CASE(test_external_transform_sets_rows_aside_and_is_replayed_elsewhere),
          CASE(test_transform_batches_keep_their_rows),
          CASE(test_transform_template_runs_its_comparison))
