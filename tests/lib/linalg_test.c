#include "linalg/pca.h"
#include "support/testing.h"

/* The points are (10, 20) + a (0.6, 0.8) + b (0.8, -0.6), with uncorrelated a and b. */
TEST(test_principal_scores_recover_rotated_coordinates) {
    static const double EXPECTED[][3] = {{-10, 1}, {-10, -1}, {10, 1}, {10, -1}, {0, 0}};
    constexpr size_t ROW_COUNT = IOLENS_COUNT(EXPECTED);
    /* Constant columns make it wider than long, which takes the other code path. */
    for (size_t column_count = 2; column_count <= 9; column_count += 7) {
        double *points = NEW(&scratch, double, ROW_COUNT *column_count), scores[ROW_COUNT * 3];
        for (size_t row = 0; row < ROW_COUNT; row++) {
            points[row * column_count] = 10 + 0.6 * EXPECTED[row][0] + 0.8 * EXPECTED[row][1];
            points[row * column_count + 1] = 20 + 0.8 * EXPECTED[row][0] - 0.6 * EXPECTED[row][1];
        }
        assert_true(compute_principal_scores(points, ROW_COUNT, column_count, 3, scores));
        for (size_t i = 0; i < IOLENS_COUNT(scores); i++)
            assert_near(scores[i], EXPECTED[i / 3][i % 3], 1e-12);
    }
}

TEST(test_principal_scores_are_uncorrelated_and_keep_the_variance) {
    constexpr size_t ROW_COUNT = 5003;
    constexpr size_t COLUMN_COUNT = 7;
    double *points = NEW(&scratch, double, ROW_COUNT *COLUMN_COUNT);
    double *scores = NEW(&scratch, double, ROW_COUNT *COLUMN_COUNT);
    iolens_random random = {1};
    for (size_t i = 0; i < ROW_COUNT * COLUMN_COUNT; i++)
        points[i] = iolens_random_unit(&random) + (i % COLUMN_COUNT ? points[i - 1] : 1e6);
    assert_true(compute_principal_scores(points, ROW_COUNT, COLUMN_COUNT, COLUMN_COUNT, scores));
    double point_distance = 0, score_distance = 0, previous_variance = INFINITY;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        point_distance += pow(points[i] - points[COLUMN_COUNT + i], 2);
        score_distance += pow(scores[i] - scores[COLUMN_COUNT + i], 2);
        double variance = 0, covariance = 0;
        for (const double *row = scores; row < scores + ROW_COUNT * COLUMN_COUNT;
             row += COLUMN_COUNT) {
            variance += row[i] * row[i];
            covariance += row[i] * row[(i + 1) % COLUMN_COUNT];
        }
        assert_near(covariance, 0, 1e-8);
        assert_true(variance < previous_variance);
        previous_variance = variance;
    }
    assert_close(score_distance, point_distance, 1e-9);
}

TEST(test_principal_scores_are_zero_without_variance) {
    static const double POINTS[] = {0.1, 7, 0.1, 7, 0.1, 7};
    for (size_t row_count = 1; row_count <= 3; row_count++) {
        double scores[] = {1, 1, 1, 1, 1, 1};
        assert_true(compute_principal_scores(POINTS, row_count, 2, 2, scores));
        for (size_t i = 0; i < 2 * row_count; i++)
            assert_near(scores[i], 0, 0);
    }
}

TEST_MAIN(CASE(test_principal_scores_recover_rotated_coordinates),
          CASE(test_principal_scores_are_uncorrelated_and_keep_the_variance),
          CASE(test_principal_scores_are_zero_without_variance))
