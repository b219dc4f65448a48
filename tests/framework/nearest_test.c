#include "model/nearest.h"
#include "support/testing.h"

static Neighbor search_exhaustively(const NearestTree *tree, const double *query,
                                    size_t excluded_index) {
    Neighbor best = {0, INFINITY};
    for (size_t index = 0; index < tree->point_count; index++) {
        double sum = 0;
        for (size_t i = 0; i < tree->dimension_count; i++)
            sum += pow(tree->points[index * tree->dimension_count + i] - query[i], 2);
        if (index != excluded_index && sum < best.distance)
            best = (Neighbor){index, sum};
    }
    return (Neighbor){best.index, sqrt(best.distance)};
}

static void assert_same_neighbor(const NearestTree *tree, const double *query,
                                 size_t excluded_index) {
    Neighbor actual = find_nearest_point(tree, query, excluded_index);
    Neighbor expected = search_exhaustively(tree, query, excluded_index);
    assert_int_equal(actual.index, expected.index);
    assert_true(actual.distance == expected.distance);
}

/* Few levels give many duplicates and ties. */
static void compare_searches(size_t point_count, size_t dimension_count, size_t level_count) {
    iolens_random random = {point_count};
    double *values = NEW(&scratch, double, 2 * point_count * dimension_count);
    for (size_t i = 0; i < 2 * point_count * dimension_count; i++)
        values[i] = (double)draw_random_index(&random, level_count) - 1;
    NearestTree tree = build_nearest_tree(&scratch, values, point_count, dimension_count);
    for (size_t i = 0; i < point_count; i++) {
        assert_same_neighbor(&tree, values + i * dimension_count, i);
        assert_same_neighbor(&tree, values + (point_count + i) * dimension_count, SIZE_MAX);
    }
}

TEST(test_nearest_search_matches_brute_force) {
    static const size_t POINT_COUNTS[] = {1, 2, 8, 9, 17, 64, 1000};
    for (size_t i = 0; i < IOLENS_COUNT(POINT_COUNTS); i++) {
        for (size_t dimension_count = 1; dimension_count <= 27; dimension_count *= 3) {
            compare_searches(POINT_COUNTS[i], dimension_count, 3);
            compare_searches(POINT_COUNTS[i], dimension_count, 100000);
        }
    }
}

TEST_MAIN(CASE(test_nearest_search_matches_brute_force))
