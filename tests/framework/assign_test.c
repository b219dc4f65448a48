#include "support/pipeline_runs.h"

#define TRAINING_TABLE                                                                             \
    "x,y\n1,10\n2,20\n3,10\n2,30\n1,20\n3,30\n100,9000\n110,9900\n120,9500\n115,9100\n"
#define ASSIGN_COMMAND "iolens assign out new.csv -o new --plugin-dir \"$BUILD/tests/examples\""

TEST(test_assign_gives_new_logs_the_clusters_of_their_programs) {
    run_checked("iolens run characterize \"$SOURCE\"/examples/logs/2026/[45] && "
                "iolens assign characterize-results \"$SOURCE\"/examples/logs/2026/[67]");
    CsvRows training = read_csv_rows("characterize-results/assignments.csv");
    CsvRows names = read_csv_rows("characterize-results/clusters.csv");
    CsvRows assignments = read_csv_rows("characterize-assigned/assignments.csv");
    assert_int_equal(assignments.row_count, 187);
    for (size_t row = 0; row < assignments.row_count; row++) {
        const char *cluster = get_cell_string(
            filter_csv_rows(training, "progName", get_cell_string(assignments, row, "progName")), 0,
            "cluster");
        assert_string_equal(get_cell_string(assignments, row, "cluster"), cluster);
        assert_string_equal(get_cell_string(assignments, row, "name"),
                            get_cell_string(filter_csv_rows(names, "cluster", cluster), 0, "name"));
    }
    assert_true(filter_csv_rows(assignments, "novel", "1").row_count <= 4);
}

TEST(test_assign_marks_an_unseen_program_as_novel) {
    run_checked("find \"$SOURCE/examples/logs\" -type f ! -name '*text_logger*' | iolens run "
                "characterize --files-from - -o out && "
                "iolens assign out \"$SOURCE/examples/logs\" -o new");
    CsvRows novel = filter_csv_rows(read_csv_rows("new/assignments.csv"), "novel", "1");
    assert_true(novel.row_count == 54 &&
                filter_csv_rows(novel, "progName", "text_logger").row_count == 54);
}

TEST(test_assign_replays_preprocessing_for_every_clusterer) {
    const char *clusterers[] = {"kmeans, k: 2", "gmm, k: 2", "ward, k: 2",
                                "hdbscan, min_cluster_size: 3", "bands, k: 2"};
    write_text("new.csv", "Y;X\n9400;105\n15;2\n;2\n25;0\n9600;118\n9000;9e9\n");
    for (size_t i = 0; i < IOLENS_COUNT(clusterers); i++) {
        run_and_read_csv(
            TRAINING_TABLE,
            TEXT("--plugin-dir \"$BUILD/tests/examples\" --set 'cluster={plugin: %s}' --set "
                 "'preprocess=[{filter: {column: x, "
                 "above: 0}}, log, {scale: standard}]'",
                 clusterers[i]),
            "out/clusters.csv");
        assert_contains(run_checked(ASSIGN_COMMAND), "5 of 6 rows assigned; 1 of them");
        CsvRows assignments = read_csv_rows("new/assignments.csv");
        assert_string_equal(join_column_cells(assignments, "row"), "0 1 2 4 5");
        assert_string_equal(
            join_column_cells(filter_csv_rows(assignments, "novel", "0"), "cluster"), "1 0 0 1");
        assert_close(get_cell_number(read_csv_rows("new/shares.csv"), 1, "share_before"), 0.4,
                     1e-12);
    }
    assert_close(get_cell_number(read_csv_rows("new/shares.csv"), 1, "change"), 0.2, 1e-12);
}

TEST(test_assign_reproduces_the_training_labels) {
    const char *pipelines[] = {"io-phases",
                               "feature-selection --set select=min_max_mi --set cluster=gmm"};
    for (size_t i = 0; i < IOLENS_COUNT(pipelines); i++) {
        run_checked("iolens run %s -o out && iolens assign out \"$SOURCE/examples/logs\" -o new",
                    pipelines[i]);
        CsvRows assignments = read_csv_rows("new/assignments.csv");
        assert_string_equal(join_column_cells(assignments, "cluster"),
                            join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"));
        assert_int_equal(filter_csv_rows(assignments, "novel", "1").row_count, 0);
    }
}

TEST(test_assign_prints_no_negative_zero) {
    run_and_read_csv("x\n0\n1\n", "--set cluster.ward.k=2", "out/clusters.csv");
    const char *summary = run_checked("{ echo x; seq 2001 | awk '{print $1 %% 2}'; } >new.csv && "
                                      "iolens assign out new.csv -o new");
    assert_contains(summary, " +0.0 ");
    assert_null(strstr(summary, " -0.0 "));
}

TEST(test_assign_reads_model_format_version_1) {
    CommandResult result =
        run_shell("iolens assign \"$SOURCE/tests/data/model-1\" \"$SOURCE/examples/logs\" -o new");
    assert_int_equal(result.exit_status, 0);
    assert_contains(result.stderr_text, "run the pipeline again to refit it");
    CsvRows assignments = read_csv_rows("new/assignments.csv");
    assert_true(is_same_partition(assignments, "name", assignments, "progName"));
    assert_string_equal(
        get_cell_string(filter_csv_rows(assignments, "progName", "scanner"), 0, "name"),
        "large shared-file reads, POSIX");
}

TEST(test_assign_rejects_an_invalid_model_or_table) {
    write_text("new.csv", "x\n1\n");
    assert_failure(run_shell(ASSIGN_COMMAND), 2,
                   "name the output directory of an earlier `iolens run`");
    run_and_read_csv(TRAINING_TABLE, "", "out/clusters.csv");
    assert_failure(run_shell(ASSIGN_COMMAND), 1, "needs numbers in a column 'y'");
    assert_failure(run_shell("iolens assign out t.csv -o out"), 2,
                   "writing out would replace the input out/model.json");
    assert_failure(run_shell("sed -i 's/\"exemplars\":\\[/&1,/' out/model.json; " ASSIGN_COMMAND),
                   2, "the model is damaged");
    assert_failure(run_shell("sed -i 's/\"format_version\":2/&0/' out/model.json; " ASSIGN_COMMAND),
                   2, "format version 20");
    run_checked("test ! -e new -a -e out/scores.csv");
}

TEST_MAIN(CASE(test_assign_gives_new_logs_the_clusters_of_their_programs),
          CASE(test_assign_marks_an_unseen_program_as_novel),
          CASE(test_assign_replays_preprocessing_for_every_clusterer),
          CASE(test_assign_reproduces_the_training_labels),
          CASE(test_assign_prints_no_negative_zero), CASE(test_assign_reads_model_format_version_1),
          CASE(test_assign_rejects_an_invalid_model_or_table))
