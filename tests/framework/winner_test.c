/* Tests `max_k`, `prefer_density` and the robust score, which select the best run. */
#include "support/pipeline_runs.h"

#include <math.h>

/* Compact classes of 12 rows on a grid with 5 columns. */
static const char *generate_grid_csv(size_t class_count) {
    iolens_random random = {1};
    StringList rows = {};
    for (size_t i = 0; i < 12 * class_count; i++) {
        size_t grid_column = i % class_count % 5, grid_row = i % class_count / 5;
        double x = (double)grid_column + 0.1 * iolens_random_unit(&random);
        PUSH(&scratch, rows,
             TEXT("%g,%g", x, (double)grid_row + 0.1 * iolens_random_unit(&random)));
    }
    return TEXT("x,y\n%s\n", string_join(&scratch, rows, "\n"));
}

/* Two concentric rings of 100 rows each, and isolated rows outside them. */
static const char *generate_ring_csv(size_t outlier_count) {
    StringList rows = {};
    for (size_t i = 0; i < 200; i++) {
        double radius = i % 2 ? 1 : 2, angle = (double)i * M_PI / 100;
        PUSH(&scratch, rows, TEXT("%g,%g", radius * cos(angle), radius * sin(angle)));
    }
    for (size_t i = 0; i < outlier_count; i++) {
        double angle = 2 * M_PI * (double)i / (double)outlier_count;
        PUSH(&scratch, rows, TEXT("%g,%g", 4 * cos(angle), 4 * sin(angle)));
    }
    return TEXT("x,y\n%s\n", string_join(&scratch, rows, "\n"));
}

static CsvRows find_best_run(const char *table, const char *arguments) {
    return filter_csv_rows(run_and_read_csv(table, arguments, "out/scores.csv"), "best", "1");
}

TEST(test_max_k_extends_range_to_class_count) {
    const char *arguments = "--set cluster.ward.k=2..6 --set max_k=40 --set compare=true";
    assert_row(find_best_run(generate_grid_csv(20), TEXT("%s --set rank_by=silhouette", arguments)),
               0, "k=20 stability=1");
    assert_row(find_best_run(generate_grid_csv(20), TEXT("%s --set pin_k=3", arguments)), 0, "k=3");
    assert_int_equal(read_csv_rows("out/scores.csv").row_count, 5);
}

TEST(test_max_k_of_the_file_keeps_a_range_from_the_command_line) {
    write_text("t.csv", generate_grid_csv(20));
    write_text("p.yaml", "ingest: {plugin: csv, paths: t.csv}\ncluster: {plugin: ward, k: "
                         "2..6}\nmetrics: silhouette\nmax_k: 40\n");
    run_checked(
        "iolens run p.yaml -o grown && iolens run p.yaml -o fixed --set cluster.ward.k=2..6");
    assert_row(read_csv_rows("grown/groups.csv"), 0, "k=20");
    assert_string_equal(join_column_cells(read_csv_rows("fixed/scores.csv"), "k"), "2 3 4 5 6");
}

TEST(test_max_k_keeps_sufficient_range) {
    CommandResult result =
        run_test_pipeline(generate_grid_csv(10), "--set cluster.ward.k=2..10 --set max_k=40");
    assert_success(result);
    assert_int_equal(read_csv_rows("out/scores.csv").row_count, 9);
}

TEST(test_summary_reports_best_k_at_end_of_range) {
    assert_row(find_best_run(generate_grid_csv(20), "--set cluster.ward.k=16..17"), 0, "k=17");
    assert_contains(
        run_checked("iolens run p.yaml -o out --set cluster.ward.k=16..17 --set max_k=19"),
        "k = 19 is the end of the range");
    assert_null(strstr(run_checked("iolens run p.yaml -o out --set cluster.ward.k=19..21"),
                       "end of the range"));
}

#define DENSITY_METHODS "--set 'cluster=[{plugin: ward, k: 2..12}, hdbscan]' "

TEST(test_prefer_density_requires_noise_share_below_limit) {
    assert_row(find_best_run(generate_ring_csv(0), DENSITY_METHODS), 0, "clusterer=ward");
    const char *arguments = DENSITY_METHODS "--set prefer_density=0.03";
    assert_row(find_best_run(generate_ring_csv(4), arguments), 0, "clusterer=hdbscan clusters=2");
    assert_row(find_best_run(generate_ring_csv(8), arguments), 0, "clusterer=ward");
}

TEST(test_prefer_density_yields_to_strong_score) {
    const char *arguments = DENSITY_METHODS "--set prefer_density=0.03 --set rank_by=silhouette";
    assert_row(find_best_run(generate_ring_csv(0), TEXT("%s --set compare.strong=0.9", arguments)),
               0, "clusterer=hdbscan");
    assert_row(find_best_run(generate_ring_csv(0), TEXT("%s --set compare.strong=0.2", arguments)),
               0, "clusterer=ward");
}

TEST(test_robust_score_prefers_a_much_simpler_run_with_nearly_its_score) {
    /* The metric is 0.5 for 8 clusters, the given score for the given k, and otherwise 0.1. */
    static const struct {
        const char *k, *score, *strong, *expected;
    } CASES[] = {{"4", "0.495", "0.7", "k=4"},
                 {"4", "0.48", "0.7", "k=8"},
                 {"7", "0.495", "0.7", "k=8"},
                 {"4", "0.495", "0.4", "k=8"}};
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        write_text("score.awk", TEXT("BEGIN {FS = \",\"} NR > 1 && !seen[$NF]++ {k++}\n"
                                     "END {print (k == 8 ? 0.5 : k == %s ? %s : 0.1)}\n",
                                     CASES[i].k, CASES[i].score));
        const char *arguments =
            TEXT("--set cluster.ward.k=2..9 --set rank_by=external_robust "
                 "--set 'metrics={plugin: external, command: [awk, -f, score.awk]}' "
                 "--set 'compare={common_space: false, shuffles: 0, resamples: 0, strong: %s}'",
                 CASES[i].strong);
        assert_row(find_best_run(generate_grid_csv(10), arguments), 0, CASES[i].expected);
    }
}

TEST(test_robust_score_penalizes_noise_and_seed_dependence) {
    CsvRows scores =
        run_and_read_csv(generate_ring_csv(8),
                         "--set 'cluster=[{plugin: kmeans, k: 7, starts: 1}, hdbscan]' "
                         "--set compare=true --set rank_by=silhouette_robust",
                         "out/scores.csv");
    double weights[] = {get_cell_number(scores, 0, "seed_stability"), 200.0 / 208};
    assert_true(weights[0] < 0.95);
    for (size_t row = 0; row < IOLENS_COUNT(weights); row++)
        assert_close(get_cell_number(scores, row, "silhouette_robust"),
                     weights[row] * get_cell_number(scores, row, "silhouette_common"), 1e-12);
}

TEST(test_characterize_finds_rings) {
    write_text("rings.csv", generate_ring_csv(0));
    run_checked("iolens run characterize rings.csv -o out");
    assert_row(filter_csv_rows(read_csv_rows("out/scores.csv"), "best", "1"), 0,
               "clusterer=hdbscan clusters=2 largest_share=0.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(test_max_k_extends_range_to_class_count),
        CASE(test_max_k_keeps_sufficient_range),
        CASE(test_max_k_of_the_file_keeps_a_range_from_the_command_line),
        CASE(test_summary_reports_best_k_at_end_of_range),
        CASE(test_prefer_density_requires_noise_share_below_limit),
        CASE(test_prefer_density_yields_to_strong_score),
        CASE(test_robust_score_penalizes_noise_and_seed_dependence),
        CASE(test_robust_score_prefers_a_much_simpler_run_with_nearly_its_score),
        CASE(test_characterize_finds_rings)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
