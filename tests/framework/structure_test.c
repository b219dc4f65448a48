/* Tests the density-valley test behind `structure` and `separation`. */
#include "experiment/separation.h"
#include "support/pipeline_runs.h"

#include <stdlib.h>
#include <unistd.h>

typedef enum {
    GAUSSIAN,
    HEAVY_TAILED,
    SKEWED,
    UNIFORM_LINE,
    UNIFORM_SLAB,
    DISCRETE,
    CENSORED,
    REPEATED,
    DISTRIBUTION_COUNT
} Distribution;

static double draw_normal(iolens_random *random) {
    double radius = sqrt(-2 * log(1 - iolens_random_unit(random)));
    return radius * cos(2 * M_PI * iolens_random_unit(random));
}

static void draw_point(Distribution distribution, iolens_random *random, double *point,
                       size_t column_count) {
    double factor = draw_normal(random), position = iolens_random_unit(random);
    double exponential = -log(1 - iolens_random_unit(random));
    for (size_t i = 0; i < column_count; i++) {
        double normal = 0.8 * factor + 0.6 * draw_normal(random);
        double uniform = iolens_random_unit(random);
        const double values[] = {[GAUSSIAN] = normal,
                                 [HEAVY_TAILED] = normal / sqrt(exponential),
                                 [SKEWED] = exp(normal),
                                 [UNIFORM_LINE] = position + 0.01 * uniform,
                                 [UNIFORM_SLAB] = i < 2 ? uniform : 0.05 * uniform,
                                 [DISCRETE] = round(normal),
                                 [CENSORED] = fmin(1, fmax(0, 0.5 + 0.6 * normal)),
                                 [REPEATED] = normal};
        point[i] = values[distribution];
    }
}

static LabeledPoints generate_points(Distribution distribution, size_t row_count,
                                     size_t column_count, iolens_random *random) {
    LabeledPoints points = {NEW(&scratch, double, row_count *column_count),
                            NEW(&scratch, int32_t, row_count), row_count, column_count};
    for (size_t row = 0; row < row_count; row++) {
        if (distribution == REPEATED && row >= 60 && row % 10)
            memcpy(get_point(&points, row), get_point(&points, iolens_random_next(random) % row),
                   column_count * sizeof(double));
        else
            draw_point(distribution, random, get_point(&points, row), column_count);
    }
    return points;
}

/* Sets the labels by Lloyd's algorithm, starting from the first k rows. */
static void fit_kmeans(const LabeledPoints *points, size_t k) {
    size_t count = points->column_count;
    double *means = arena_copy(&scratch, points->values, k * count, sizeof(double));
    for (size_t iteration = 0; iteration < 15; iteration++) {
        double sums[16][16] = {}, sizes[16] = {};
        for (size_t row = 0; row < points->row_count; row++) {
            size_t label = 0;
            double min_distance = INFINITY;
            for (size_t i = 0; i < k; i++) {
                double distance =
                    compute_squared_distance(get_point(points, row), means + i * count, count);
                label = distance < min_distance ? i : label;
                min_distance = fmin(distance, min_distance);
            }
            points->labels[row] = (int32_t)label;
            sizes[label]++;
            for (size_t i = 0; i < count; i++)
                sums[label][i] += get_point(points, row)[i];
        }
        for (size_t i = 0; i < k * count; i++)
            means[i] = sums[i / count][i % count] / fmax(sizes[i / count], 1);
    }
}

/* The false-positive trials cover each combination of these sizes once. */
static const size_t ROW_COUNTS[] = {60, 200, 600, 2000}, COLUMN_COUNTS[] = {1, 2, 3, 5, 10},
                    CLUSTER_COUNTS[] = {2, 3, 4, 8, 16};
enum { TRIAL_COUNT = 100 };

static iolens_random create_random(void) {
    const char *seed = getenv("STRUCTURE_TEST_SEED");
    return (iolens_random){seed ? strtoull(seed, nullptr, 10) : 1};
}

TEST(test_separation_false_positive_rate_is_at_most_five_percent) {
    iolens_random random = create_random();
    size_t max_positive_count = 0;
    for (Distribution distribution = 0; distribution < DISTRIBUTION_COUNT; distribution++) {
        size_t positive_count = 0;
        for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
            size_t k = CLUSTER_COUNTS[trial / 20];
            LabeledPoints points = generate_points(distribution, ROW_COUNTS[trial % 4],
                                                   COLUMN_COUNTS[trial % 5], &random);
            fit_kmeans(&points, k);
            positive_count += find_separation(&scratch, &points, k).component_count > 1;
        }
        printf("distribution %d: %zu false positives\n", (int)distribution, positive_count);
        max_positive_count =
            positive_count > max_positive_count ? positive_count : max_positive_count;
    }
    assert_true(max_positive_count <= 5);
}

/* Two standard normal groups, with means `distance` apart in the first column. */
static LabeledPoints generate_two_groups(size_t row_count, size_t column_count, double distance,
                                         iolens_random *random) {
    LabeledPoints points = generate_points(GAUSSIAN, row_count, column_count, random);
    for (size_t row = 0; row < row_count; row++)
        for (size_t i = 0; i < column_count; i++)
            get_point(&points, row)[i] = draw_normal(random) + (i == 0 && row % 2 ? distance : 0);
    return points;
}

TEST(test_separation_detects_groups_five_deviations_apart) {
    iolens_random random = create_random();
    for (size_t distance = 4; distance <= 6; distance++) {
        for (size_t i = 0; i < IOLENS_COUNT(ROW_COUNTS); i++) {
            size_t positive_count = 0;
            for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
                LabeledPoints points = generate_two_groups(ROW_COUNTS[i], COLUMN_COUNTS[trial % 5],
                                                           (double)distance, &random);
                fit_kmeans(&points, 2);
                positive_count += find_separation(&scratch, &points, 2).component_count == 2;
            }
            printf("distance %zu, %zu rows: %zu detected\n", distance, ROW_COUNTS[i],
                   positive_count);
            assert_true(distance < 5 || ROW_COUNTS[i] < 200 || positive_count >= 90);
        }
    }
}

TEST(test_separation_detects_groups_that_are_cut_into_several_clusters) {
    iolens_random random = create_random();
    for (size_t k = 6; k <= 16; k += 10) {
        size_t positive_count = 0;
        for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
            LabeledPoints points = generate_two_groups(300, 2, 5, &random);
            fit_kmeans(&points, k);
            positive_count += find_separation(&scratch, &points, k).component_count > 1;
        }
        printf("distance 5, 300 rows, k = %zu: %zu detected\n", k, positive_count);
        assert_true(positive_count >= 90);
    }
}

TEST(test_separation_detects_concentric_rings) {
    iolens_random random = {2};
    LabeledPoints points = generate_two_groups(800, 2, 0, &random);
    for (size_t row = 0; row < points.row_count; row++) {
        double *point = get_point(&points, row), angle = atan2(point[0], point[1]);
        double radius = (row % 2 ? 2 : 1) + 0.05 * draw_normal(&random);
        point[0] = radius * cos(angle);
        point[1] = radius * sin(angle);
        points.labels[row] = (int32_t)(row % 2);
    }
    assert_int_equal(find_separation(&scratch, &points, 2).component_count, 2);
}

TEST(test_verdict_distinguishes_separated_groups_from_cuts) {
    iolens_random random = {3};
    StringList rows = {};
    for (size_t i = 0; i < 400; i++)
        PUSH(&scratch, rows,
             TEXT("%g",
                  i < 340 ? 10 * iolens_random_unit(&random) : 30 + iolens_random_unit(&random)));
    CsvRows clusters =
        run_and_read_csv(TEXT("x\n%s\n90\n", string_join(&scratch, rows, "\n")),
                         "--set compare=true --set cluster.ward.k=4", "out/clusters.csv");
    assert_string_equal(join_column_cells(clusters, "separation"), "cut cut separated untested");
    assert_contains(get_cell_string(read_csv_rows("out/groups.csv"), 0, "verdict"),
                    "The structure is real: class 2 is a separated group; classes 0 and 1 are "
                    "only cuts through one group; class 3 could not be tested.");
}

TEST(test_structure_requires_thirty_rows) {
    StringList rows = {};
    for (size_t count = 1; count <= 30; count++) {
        PUSH(&scratch, rows, TEXT("%zu", count % 2));
        if (count == 4 || count == 13 || count >= 29)
            assert_row(run_and_read_csv(TEXT("x\n%s\n", string_join(&scratch, rows, "\n")),
                                        "--set compare=true", "out/groups.csv"),
                       0, count < 30 ? "structure=none" : "structure=clear");
    }
}

TEST(test_structure_matches_shared_data) {
    if (access(SHARED_DIR "/cases/no-structure", R_OK) != 0)
        skip();
    static const char *const NAMES[] = {"counters", "elongated", "gaussian", "line"};
    for (size_t i = 0; i < IOLENS_COUNT(NAMES); i++) {
        run_checked("iolens run characterize \"$SHARED\"/cases/no-structure/%s.csv.gz -o out",
                    NAMES[i]);
        assert_row(read_csv_rows("out/groups.csv"), 0, "structure=none");
    }
    run_checked("iolens run characterize \"$SHARED\"/logs/production -o out");
    assert_row(read_csv_rows("out/groups.csv"), 0, "structure=clear");
}

TEST_MAIN(CASE(test_separation_false_positive_rate_is_at_most_five_percent),
          CASE(test_separation_detects_groups_five_deviations_apart),
          CASE(test_separation_detects_groups_that_are_cut_into_several_clusters),
          CASE(test_separation_detects_concentric_rings),
          CASE(test_verdict_distinguishes_separated_groups_from_cuts),
          CASE(test_structure_requires_thirty_rows), CASE(test_structure_matches_shared_data))
