/* Tables of phases, sparse tables, and choosing k. */
#include "support/log_writer.h"
#include "support/pipeline_runs.h"

TEST(test_io_phases_writes_consistent_tables) {
    log_write(&(TestLog){.version = "3.41"}, "idle");
    const char *summary =
        run_checked("iolens run io-phases \"$SOURCE/examples/logs\" idle --strict -o "
                    "out --set pin_k.2026-05=4");
    assert_contains(summary, "== 2026-04: 85 jobs, 16 distinct phases ==");
    assert_contains(summary, "Pinned: all features with kmeans, 4 clusters");
    assert_contains(summary, "Main phases that recur");
    CsvRows groups = read_csv_rows("out/groups.csv");
    assert_string_equal(join_column_cells(groups, "jobs"), "85 88 95 92");
    assert_row(groups, 1, "group=2026-05 k=4 pinned=1");
    assert_row(filter_csv_rows(filter_csv_rows(read_csv_rows("out/scores.csv"), "group", "2026-05"),
                               "best", "1"),
               0, "k=4");
    assert_row(read_csv_rows("out/skipped.csv"), 0, "input=idle readable=1");
    assert_int_equal(read_csv_rows("out/assignments.csv").row_count, 360);

    CsvRows clusters = read_csv_rows("out/clusters.csv"), phases = read_csv_rows("out/phases.csv");
    CsvRows jobs = read_csv_rows("out/assignments.csv"),
            timeline = read_csv_rows("out/extra-timeline.csv");
    double by_cluster = 0, by_job = 0, by_interval = 0;
    for (size_t row = 0; row < clusters.row_count; row++) {
        assert_contains(get_cell_string(clusters, row, "name"),
                        get_cell_string(filter_csv_rows(phases, "phase",
                                                        get_cell_string(clusters, row, "phase")),
                                        0, "name"));
        by_cluster += get_cell_number(clusters, row, "io_time_total");
    }
    for (size_t row = 0; row < jobs.row_count; row++)
        by_job += get_cell_number(jobs, row, "ioTime");
    for (size_t row = 0; row < timeline.row_count; row++)
        by_interval +=
            get_cell_number(timeline, row, "end") - get_cell_number(timeline, row, "start");
    assert_close(by_cluster, by_job, 1e-12);
    assert_close(by_interval, by_job, 1e-12);
}

TEST(test_io_phases_gives_equal_results_from_logs_and_csv) {
    const char *methods =
        "--set 'select=[mutual_info, f_regression, decision_tree, extra_trees, min_max_mi]' --set "
        "'cluster=[{plugin: gmm, k: 3}, {plugin: ward, k: 3}]' --set 'metrics=[silhouette, "
        "distortion, combined]'";
    run_checked(
        "iolens run io-phases \"$SOURCE/examples/logs\" -o logs %s && iolens ingest darshan_phases "
        "\"$SOURCE/examples/logs\" -o t.csv && "
        "iolens run io-phases t.csv --set ingest=csv --set target=ioTime -o table %s && "
        "cmp {logs,table}/scores.csv && cmp {logs,table}/clusters.csv",
        methods, methods);
    assert_int_equal(filter_csv_rows(read_csv_rows("logs/scores.csv"), "status", "ok").row_count,
                     40);
}

TEST(test_phase_clusters_are_named_by_main_phase_or_mixed) {
    const char *table =
        "month,ioTime,\"STDIO, READ, a\",\"STDIO, READ, b\",\"STDIO, READ, c\",\"STDIO, READ, d\"\n"
        "1,2,100,0,0,0\n1,4,90,0,0,0\n1,9,95,5,0,0\n1,1,0,30,20,0\n1,1,0,10,30,0\n2,7,100,0,0,0\n2,"
        "8,0,0,0,100\n";
    CsvRows clusters = run_and_read_csv(table, "--set group_by=month", "out/clusters.csv");
    assert_row(clusters, 0,
               "phase=A phase_percent=95 jobs=3 phases=2 mixed=0 io_time_total=15 io_time_mean=5");
    assert_row(clusters, 1, "phase=B phase_percent=25 mixed=1");
    assert_string_equal(get_cell_string(clusters, 1, "name"), "mixed: STDIO, READ, c");
    assert_string_equal(join_column_cells(clusters, "phase"), "A B A C");
    assert_string_equal(join_column_cells(read_csv_rows("out/groups.csv"), "phases"), "3 2");
    CsvRows phases = read_csv_rows("out/phases.csv");
    assert_row(phases, 0, "jobs=4 clusters=2 groups=1|2 recurring=1");
    assert_row(phases, 3, "phase=D jobs=3 clusters=0 recurring=0");
    assert_row(filter_csv_rows(read_csv_rows("out/profile.csv"), "feature", "STDIO, READ, b"), 0,
               "median=0 q3=2.5 jobs=3");
}

/* Three large families, and two outlying jobs that add little to the silhouette. */
static const char *create_family_csv(void) {
    const char *table = "x\n1010\n2020\n";
    for (int i = 0; i < 60; i++)
        table = TEXT("%s%d\n", table, 1000 * (i % 3));
    return table;
}

TEST(test_elbow_selects_smallest_near_optimal_k) {
    const char *arguments =
        "--set cluster.ward.k=1..5 --set 'metrics=[distortion, silhouette, davies_bouldin]'";
    assert_row(run_and_read_csv(create_family_csv(), TEXT("%s --set rank_by=distortion", arguments),
                                "out/groups.csv"),
               0, "k=5 elbow=");
    assert_row(
        run_and_read_csv(create_family_csv(),
                         TEXT("%s --set rank_by=silhouette --set elbow=distortion", arguments),
                         "out/groups.csv"),
        0, "k=3 elbow=3");
    /* Pairs of close points: after the elbow at k=2, the silhouette still rises slightly at k=4. */
    const char *close_pairs = "x\n0\n0\n1\n1\n1000\n1000\n1001\n1001\n";
    arguments = "--set cluster.ward.k=1..4 --set 'metrics=[silhouette, distortion]'";
    assert_row(run_and_read_csv(close_pairs, arguments, "out/groups.csv"), 0, "k=4");
    assert_row(run_and_read_csv(close_pairs, TEXT("%s --set elbow=distortion", arguments),
                                "out/groups.csv"),
               0, "k=2 elbow=2");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "0 0 0 0 1 1 1 1");
}

TEST(test_pin_k_reports_unusable_values) {
    assert_failure(run_test_pipeline(create_family_csv(), "--set pin_k=9"), 2,
                   "'pin_k' is 9, but no clusterer fits it");
    assert_success_with_message(
        run_test_pipeline(create_family_csv(), "--set cluster.ward.k=[3,9] --set pin_k=9"),
        "could not be fitted");
    assert_success_with_message(run_test_pipeline(create_family_csv(), "--set pin_k.April=2"),
                                "no group is called 'April'");
}

/* Mostly zeros, with negative values, repeated rows and empty ones. */
static const char *create_sparse_csv(size_t rows) {
    iolens_random random = {14};
    StringList lines = {};
    for (size_t row = 0; row <= rows; row++) {
        StringList cells = {};
        for (size_t i = 0; i < 40; i++) {
            bool is_nonzero = draw_random_index(&random, 2 * i + 3) == 0;
            PUSH(&scratch, cells,
                 row == 0     ? TEXT("c%zu", i)
                 : is_nonzero ? TEXT("%.3f", 60 * iolens_random_unit(&random) - (i == 9 ? 30 : 0))
                              : "0");
        }
        PUSH(&scratch, lines,
             row > 9 && row % 5 == 0 ? lines.items[row / 2] : string_join(&scratch, cells, ","));
    }
    return string_join(&scratch, lines, "\n");
}

TEST(test_preprocess_treats_sparse_and_dense_features_equally) {
    const char *table = create_sparse_csv(200);
    CsvRows input = parse_csv_rows(table);
    CommandResult result = run_test_pipeline(
        table, "--set cluster=probe --set 'preprocess=[filter: {column: c0, below: 30}, "
               "clamp_negative, log, drop_constant, scale]'");
    assert_success_with_message(result, "the matrix is sparse");
    CsvRows matrix = read_csv_rows("matrix.csv"), kept = read_csv_rows("out/assignments.csv");
    for (size_t i = 0; i < matrix.column_names.count; i++) {
        double *logs = NEW(&scratch, double, kept.row_count), largest = 0;
        for (size_t row = 0; row < kept.row_count; row++) {
            logs[row] = log1p(fmax(get_cell_number(input, (size_t)get_cell_number(kept, row, "row"),
                                                   matrix.column_names.items[i]),
                                   0));
            largest = fmax(largest, logs[row]);
        }
        for (size_t row = 0; row < kept.row_count; row++)
            assert_near(get_cell_number(matrix, row, matrix.column_names.items[i]),
                        logs[row] / largest, 1e-15);
    }
    matrix = run_and_read_csv(
        table, "--set cluster=probe --set 'preprocess=[keep: c9, scale: standard]'", "matrix.csv");
    double sum = 0, squares = 0;
    for (size_t row = 0; row < matrix.row_count; row++) {
        sum += get_cell_number(matrix, row, "c9");
        squares += pow(get_cell_number(matrix, row, "c9"), 2);
    }
    assert_near(sum, 0, 1e-10);
    assert_near(squares, 200, 1e-10);
}

TEST_MAIN(CASE(test_io_phases_writes_consistent_tables),
          CASE(test_io_phases_gives_equal_results_from_logs_and_csv),
          CASE(test_phase_clusters_are_named_by_main_phase_or_mixed),
          CASE(test_elbow_selects_smallest_near_optimal_k),
          CASE(test_pin_k_reports_unusable_values),
          CASE(test_preprocess_treats_sparse_and_dense_features_equally))
