/* Independence of row order, classes of heavy rows, and the class "other". */
#include "support/csv_assertions.h"

#include <unistd.h>

/* One class instead of the sweep: the adjustment by weight alone must find any other class. */
#define ONE_CLUSTER "--set 'cluster={plugin: kmeans, k: 1}' --set select=all"

typedef struct {
    const char *name;
    size_t job_count;
    double request_size, request_count, read_share, sequential_share;
    double size_spread; /* The ratio of the largest request size to the smallest. */
} JobFamily;

static const JobFamily READERS = {"readers", 150, 500, 1e4, 0.95, 0.9, 2};
static const JobFamily WRITERS = {"writers", 150, 4e3, 1e4, 0.05, 0.9, 2};
static const JobFamily HEAVY = {"heavy", 3, 16e6, 1e6, 0, 0.9, 2};

static double draw_uniform(iolens_random *random) {
    return (double)draw_random_index(random, 1000000) / 1e6;
}

/* The families are in order, so the first row is of families[0]. */
static void write_jobs(const char *path, uint64_t seed, const JobFamily *families, size_t count) {
    iolens_random random = {seed};
    StringList lines = {};
    PUSH(&scratch, lines,
         "nprocs,POSIX_BYTES_READ,POSIX_BYTES_WRITTEN,POSIX_READS,POSIX_WRITES,POSIX_SEQ_READS,"
         "POSIX_SEQ_WRITES,POSIX_OPENS,family\n");
    for (const JobFamily *family = families; family < families + count; family++) {
        for (size_t i = 0; i < family->job_count; i++) {
            double size = family->request_size * pow(family->size_spread, draw_uniform(&random));
            double read_count = floor(family->request_count * family->read_share);
            double write_count = family->request_count - read_count;
            double sequential_share = family->sequential_share + 0.1 * draw_uniform(&random);
            PUSH(&scratch, lines,
                 TEXT("32,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,32,%s\n", read_count * size,
                      write_count * size, read_count, write_count, read_count * sequential_share,
                      write_count * sequential_share, family->name));
        }
    }
    write_text(path, string_join(&scratch, lines, ""));
}

#define WRITE_JOBS(path, seed, ...)                                                                \
    write_jobs(path, seed, (JobFamily[]){__VA_ARGS__}, IOLENS_COUNT(((JobFamily[]){__VA_ARGS__})))

static void assert_order_independent(const char *arguments) {
    run_checked("(head -1 t.csv; tail -n +2 t.csv | tac) >reversed.csv && "
                "iolens run characterize t.csv -o a %s && "
                "iolens run characterize reversed.csv -o b %s && "
                "cmp a/scores.csv b/scores.csv && cmp a/model.json b/model.json && "
                "{ ! test -e a/advice.csv || cmp a/advice.csv b/advice.csv; }",
                arguments, arguments);
    CsvRows forward = read_csv_rows("a/assignments.csv"),
            reversed = read_csv_rows("b/assignments.csv");
    assert_int_equal(forward.row_count, reversed.row_count);
    for (size_t row = 0; row < forward.row_count; row++)
        assert_string_equal(get_cell_string(forward, row, "cluster"),
                            get_cell_string(reversed, forward.row_count - 1 - row, "cluster"));
}

/* Asserts that the `job_count` jobs of `family` in out/ are one class, and returns its row. */
static CsvRows get_family_class(const char *family, size_t job_count) {
    CsvRows jobs = filter_csv_rows(read_csv_rows("out/assignments.csv"), "family", family);
    const char *label = get_cell_string(jobs, 0, "cluster");
    assert_int_equal(filter_csv_rows(jobs, "cluster", label).row_count, job_count);
    assert_int_equal(
        filter_csv_rows(read_csv_rows("out/assignments.csv"), "cluster", label).row_count,
        job_count);
    return filter_csv_rows(read_csv_rows("out/clusters.csv"), "cluster", label);
}

TEST(test_row_order_does_not_affect_behaviour_classes) {
    WRITE_JOBS("t.csv", 1, {"continuum", 300, 100, 1e4, 0.5, 0.5, 1e4}, READERS, HEAVY);
    assert_order_independent("");
    assert_order_independent("--set sample=100");
}

TEST(test_row_order_does_not_affect_tied_rows) {
    iolens_random random = {2};
    StringList lines = {};
    for (size_t i = 0; i < 400; i++)
        PUSH(&scratch, lines,
             TEXT("0.%zu,0.%zu,0.%zu\n", draw_random_index(&random, 10),
                  draw_random_index(&random, 7), draw_random_index(&random, 2)));
    write_text("t.csv", TEXT("x,y,z\n%s", string_join(&scratch, lines, "")));
    assert_order_independent("--set sample=150");
    assert_order_independent("--set 'cluster={plugin: hdbscan}'");
    assert_order_independent("--set 'cluster={plugin: hdbscan}' --set sample=150");
}

TEST(test_heavy_jobs_get_own_class_in_run_and_assign) {
    JobFamily readers = READERS, writers = WRITERS;
    readers.job_count = writers.job_count = 2000;
    WRITE_JOBS("t.csv", 3, readers, HEAVY, writers);
    WRITE_JOBS("new.csv", 4, HEAVY, WRITERS);
    static const char *const CLUSTERERS[] = {"kmeans, k: 2", "ward, k: 2", "hdbscan"};
    for (size_t i = 0; i < 2 * IOLENS_COUNT(CLUSTERERS); i++) {
        run_checked("iolens run characterize t.csv -o out --set 'cluster={plugin: %s}' --set "
                    "select=all --set sample=%d && iolens assign out new.csv -o new",
                    CLUSTERERS[i / 2], i % 2 ? 100 : 5000);
        const char *name = get_cell_string(get_family_class("heavy", 3), 0, "name");
        assert_contains(name, "large");
        CsvRows assigned = filter_csv_rows(read_csv_rows("new/assignments.csv"), "name", name);
        assert_string_equal(join_column_cells(assigned, "family"), "heavy heavy heavy");
    }
}

TEST(test_heavy_class_needs_both_weight_and_distance) {
    JobFamily light = HEAVY, similar = WRITERS;
    light.request_count = 1;
    similar.job_count = 3;
    similar.request_count = 1e8;
    WRITE_JOBS("t.csv", 5, WRITERS, light, similar);
    run_checked("iolens run characterize t.csv -o out " ONE_CLUSTER);
    assert_int_equal(read_csv_rows("out/clusters.csv").row_count, 1);
}

TEST(test_different_heavy_jobs_get_different_classes) {
    WRITE_JOBS("t.csv", 6, WRITERS, HEAVY, {"heavy_readers", 2, 16e6, 1e6, 1, 0.1, 2});
    run_checked("iolens run characterize t.csv -o out " ONE_CLUSTER);
    get_family_class("heavy", 3);
    get_family_class("heavy_readers", 2);
}

TEST(test_assign_rejects_region_with_invalid_cluster) {
    WRITE_JOBS("t.csv", 7, WRITERS, HEAVY);
    run_checked("iolens run characterize t.csv -o out " ONE_CLUSTER
                " && sed -i -E 's/\"cluster\": ?1/\"cluster\":9/' out/model.json");
    assert_failure(run_shell("iolens assign out t.csv -o new"), 2, "the model is damaged");
}

TEST(test_light_singletons_are_merged_into_other) {
    WRITE_JOBS("t.csv", 8, READERS, WRITERS, {"light", 1, 1e6, 10, 1, 0, 1},
               {"light", 1, 10, 100, 0, 0, 1}, {"loaded", 1, 1e8, 10, 0, 0.9, 1});
    run_checked("iolens run characterize t.csv -o out --set 'cluster={plugin: kmeans, k: 5}' "
                "--set select=all && iolens assign out t.csv -o new");
    assert_int_equal(read_csv_rows("out/clusters.csv").row_count, 4);
    assert_row(get_family_class("light", 2), 0, "name=other");
    assert_contains(get_cell_string(get_family_class("loaded", 1), 0, "name"), "large");
    CsvRows assigned = filter_csv_rows(read_csv_rows("new/assignments.csv"), "name", "other");
    assert_string_equal(join_column_cells(assigned, "family"), "light light");
}

TEST(test_singleton_with_other_load_keeps_its_name) {
    WRITE_JOBS("t.csv", 8, READERS, WRITERS, {"loaded", 1, 1e6, 10, 1, 0, 1});
    const char *command =
        "iolens run characterize -o out --set 'cluster={plugin: kmeans, k: 3}' --set select=all";
    run_checked("%s t.csv", command);
    assert_row(get_family_class("loaded", 1), 0, "name=other");
    static const char *const EDITS[] = {"1s/$/,slowestTime/; /loaded/s/$/,1000/; /ers$/s/$/,1/",
                                        "s/,32,loaded/,500,loaded/"};
    for (size_t i = 0; i < IOLENS_COUNT(EDITS); i++) {
        run_checked("sed '%s' t.csv >load.csv", EDITS[i]);
        run_checked("%s load.csv", command);
        assert_contains(get_cell_string(get_family_class("loaded", 1), 0, "name"), "reads");
    }
}

TEST(test_public_case_has_heavy_class) {
    if (access(SHARED_DIR "/cases/rare-heavy-class", R_OK) != 0)
        skip();
    run_checked("iolens run characterize \"$SHARED\"/cases/rare-heavy-class/jobs.csv.gz -o out");
    CsvRows clusters = read_csv_rows("out/clusters.csv");
    size_t last_row = clusters.row_count - 1;
    assert_row(clusters, last_row, "jobs=5");
    assert_contains(get_cell_string(clusters, last_row, "name"), "large");
}

TEST_MAIN(CASE(test_row_order_does_not_affect_behaviour_classes),
          CASE(test_row_order_does_not_affect_tied_rows),
          CASE(test_heavy_jobs_get_own_class_in_run_and_assign),
          CASE(test_heavy_class_needs_both_weight_and_distance),
          CASE(test_different_heavy_jobs_get_different_classes),
          CASE(test_assign_rejects_region_with_invalid_cluster),
          CASE(test_light_singletons_are_merged_into_other),
          CASE(test_singleton_with_other_load_keeps_its_name),
          CASE(test_public_case_has_heavy_class))
