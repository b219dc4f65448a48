/* Compares the clusterers with naive implementations of their definitions. */
#include "support/plugin_calls.h"

typedef struct {
    iolens_matrix matrix; /* One row per label with its mean, followed by a copy of the points. */
    double *sizes;
} ClusterMeans;

static ClusterMeans compute_cluster_means(const iolens_matrix *points, const int32_t *labels) {
    size_t row_count = points->rows, column_count = points->columns;
    double *values = NEW(&scratch, double, 2 * row_count * column_count),
           *sizes = NEW(&scratch, double, row_count);
    memcpy(values + row_count * column_count, points->values,
           row_count * column_count * sizeof *values);
    for (size_t row = 0; row < row_count; row++) {
        double *mean = values + (size_t)labels[row] * column_count;
        sizes[labels[row]]++;
        for (size_t i = 0; i < column_count; i++)
            mean[i] += (points->values[row * column_count + i] - mean[i]) / sizes[labels[row]];
    }
    return (ClusterMeans){{.rows = 2 * row_count, .columns = column_count, .values = values},
                          sizes};
}

static void merge_lowest_cost_pair(const iolens_matrix *points, int32_t *labels) {
    ClusterMeans means = compute_cluster_means(points, labels);
    double min_cost = INFINITY;
    size_t kept = 0, removed = 0;
    for (size_t a = 0; a < points->rows; a++) {
        for (size_t b = 0; means.sizes[a] > 0 && b < a; b++) {
            if (means.sizes[b] == 0)
                continue;
            double cost = pow(compute_row_distance(&means.matrix, a, b), 2) /
                          (1 / means.sizes[a] + 1 / means.sizes[b]);
            kept = cost < min_cost ? b : kept;
            removed = cost < min_cost ? a : removed;
            min_cost = fmin(min_cost, cost);
        }
    }
    for (size_t row = 0; row < points->rows; row++)
        labels[row] = labels[row] == (int32_t)removed ? (int32_t)kept : labels[row];
}

static void assert_ward_matches_naive(const iolens_points *points) {
    size_t row_count = points->all->rows;
    int32_t *expected_labels =
        arena_copy(&scratch, points->distinct_of, row_count, sizeof *expected_labels);
    for (size_t k = points->distinct->rows; k > 0;
         merge_lowest_cost_pair(points->all, expected_labels), k--) {
        if (k > 10 && k % 25 != 0)
            continue;
        const int32_t *labels = run_test_fit(load_plugin("ward"), "{}", points, k)->fit.labels;
        for (size_t a = 0; a < row_count; a++)
            for (size_t b = 0; b < a; b++)
                assert_true((labels[a] == labels[b]) == (expected_labels[a] == expected_labels[b]));
    }
}

TEST(test_ward_matches_naive_agglomeration) {
    iolens_random random = {7};
    const size_t SHAPES[][2] = {{2, 1}, {45, 1}, {90, 9}, {400, 3}};
    for (size_t shape = 0; shape < IOLENS_COUNT(SHAPES); shape++)
        assert_ward_matches_naive(
            generate_random_points(&random, SHAPES[shape][0], SHAPES[shape][1]));
}

/* Both data sets start with only one pair of reciprocal nearest neighbors. */
static void check_ward_on_chain_and_star(void) {
    enum { CHAIN_LENGTH = 150, STAR_POINT_COUNT = 70 };
    double *chain = NEW(&scratch, double, CHAIN_LENGTH),
           *star = NEW(&scratch, double, (size_t)(STAR_POINT_COUNT + 1) * STAR_POINT_COUNT);
    for (size_t i = 0; i < CHAIN_LENGTH; i++)
        chain[i] = pow(1.3, (double)i);
    for (size_t i = 0; i < STAR_POINT_COUNT; i++)
        star[i * STAR_POINT_COUNT + i] = 1 + (double)(i * 37 % STAR_POINT_COUNT) / 1e4;
    assert_ward_matches_naive(create_dense_points(chain, CHAIN_LENGTH, 1));
    assert_ward_matches_naive(create_dense_points(star, STAR_POINT_COUNT + 1, STAR_POINT_COUNT));
}

TEST(test_ward_is_exact_on_chain_and_star) {
    run_for_each_simd_level(check_ward_on_chain_and_star);
}

TEST(test_ward_terminates_on_lattice_with_ties) {
    double values[2 * 1024];
    for (size_t i = 0; i < 1024; i++) {
        values[2 * i] = (double)(i % 32);
        values[2 * i + 1] = (double)(i >> 5);
    }
    const iolens_points *points = create_dense_points(values, 1024, 2);
    assert_close(run_test_fit(load_plugin("ward"), "{}", points, 1)->fit.objective,
                 2 * 1024 * 1023 / 12.0, 1e-12);
}

static void check_kmeans_fixed_points(void) {
    iolens_random random = {8};
    const size_t SHAPES[][3] = {{1, 1, 1},    {33, 2, 20},   {700, 1, 9}, {1500, 4, 40},
                                {300, 19, 5}, {500, 30, 11}, {70, 50, 3}};
    for (size_t shape = 0; shape < IOLENS_COUNT(SHAPES); shape++) {
        size_t row_count = SHAPES[shape][0], k = SHAPES[shape][2];
        bool is_sparse = SHAPES[shape][1] >= 30;
        const iolens_points *points =
            (is_sparse ? generate_mostly_zero_points : generate_random_points)(&random, row_count,
                                                                               SHAPES[shape][1]);
        const iolens_fit *fit =
            &run_test_fit(load_plugin("kmeans"), "{tolerance: 0, starts: 2}",
                          is_sparse ? convert_to_sparse_points(points) : points, k)
                 ->fit;
        ClusterMeans means = compute_cluster_means(points->all, fit->labels);
        double inertia = 0;
        for (size_t row = 0; row < row_count; row++) {
            double assigned_distance =
                compute_row_distance(&means.matrix, row_count + row, (size_t)fit->labels[row]);
            inertia += assigned_distance * assigned_distance;
            for (size_t c = 0; c < k; c++)
                assert_true(means.sizes[c] > 0 &&
                            assigned_distance <=
                                compute_row_distance(&means.matrix, row_count + row, c) + 1e-12);
        }
        assert_near(fit->objective, inertia, 1e-10 * inertia + 1e-20);
    }
}

TEST(test_kmeans_assigns_rows_to_nearest_mean) {
    run_for_each_simd_level(check_kmeans_fixed_points);
}

/* The outlier stretches the leaf's bounding box, so the other centers are almost equidistant from
 * its midpoint. */
static void check_kmeans_with_outlier(void) {
    for (int exponent = 6; exponent < 24; exponent++) {
        double values[] = {0, 0.1, 1, 1.1, 2, 2.1, pow(10, exponent)};
        const iolens_fit *fit = &run_test_fit(load_plugin("kmeans"), "{tolerance: 0}",
                                              create_dense_points(values, 7, 1), 4)
                                     ->fit;
        assert_close(fit->objective, 0.015, 1e-9);
    }
}

TEST(test_kmeans_separates_close_centers_despite_outlier) {
    run_for_each_simd_level(check_kmeans_with_outlier);
}

/* Component layout: log of the weighted density at the mean, mean, inverse Cholesky factor. */
static double compute_component_density(const double *component, const double *point,
                                        size_t column_count, double *weight) {
    const double *mean = component + 1, *inverse_cholesky = mean + column_count;
    double squared_distance = 0;
    *weight = exp(component[0]);
    for (size_t i = 0; i < column_count; i++) {
        double whitened = 0;
        for (size_t j = 0; j <= i; j++)
            whitened += *inverse_cholesky++ * (point[j] - mean[j]);
        squared_distance += whitened * whitened;
        *weight *= sqrt(2 * M_PI) / inverse_cholesky[-1];
    }
    return exp(component[0] - squared_distance / 2);
}

/* The clusters are so far apart that most component densities are negligible. */
static const iolens_points *generate_four_clusters(size_t row_count, size_t nonzero_column_count,
                                                   size_t column_count) {
    iolens_random random = {9};
    double *values = NEW(&scratch, double, row_count *column_count);
    for (size_t row = 0; row < row_count; row++)
        for (size_t i = 0; i < nonzero_column_count; i++)
            values[row * column_count + i] =
                (double)(row % 4) + exp(6 * iolens_random_unit(&random) - 6);
    return create_dense_points(values, row_count, column_count);
}

static void check_mixture_likelihood(void) {
    for (size_t column_count = 1; column_count <= 13; column_count += 6) {
        const iolens_points *points = generate_four_clusters(500, column_count, column_count);
        TestFit *fit = run_test_fit(load_plugin("gmm"), "{}", points, 6);
        const double *components = (const double *)fit->model + 1;
        double log_likelihood = 0, total_weight = 0, weight;
        for (size_t row = 0; row < 500; row++) {
            double densities[6], sum = 0;
            for (size_t c = 0; c < 6; c++) {
                sum += densities[c] = compute_component_density(
                    components + c * (column_count + 1) * (column_count + 2) / 2,
                    points->all->values + row * column_count, column_count, &weight);
                total_weight += row ? 0 : weight;
            }
            for (size_t c = 0; c < 6; c++)
                assert_true(densities[c] <= densities[fit->fit.labels[row]]);
            log_likelihood += log(sum) / 500;
        }
        assert_near(total_weight, 1, 1e-12);
        assert_near(fit->fit.objective, log_likelihood, 1e-12);
    }
}

TEST(test_gmm_objective_is_model_log_likelihood) {
    run_for_each_simd_level(check_mixture_likelihood);
}

/* High-dimensional data uses the batched tree search. With min_samples=2 no merge distances are
 * tied. */
static void check_hdbscan_with_zero_columns(void) {
    const char *options = "{min_cluster_size: 10, min_samples: 2}";
    const int32_t *labels_2d =
        run_test_fit(load_plugin("hdbscan"), options, generate_four_clusters(3000, 2, 2), 0)
            ->fit.labels;
    const int32_t *labels_20d =
        run_test_fit(load_plugin("hdbscan"), options, generate_four_clusters(3000, 2, 20), 0)
            ->fit.labels;
    size_t same_cluster_pairs = 0, mismatched_pairs = 0;
    for (size_t a = 0; a < 3000; a++) {
        for (size_t b = 0; b < a; b++) {
            same_cluster_pairs += labels_2d[a] == labels_2d[b];
            mismatched_pairs += (labels_2d[a] == labels_2d[b]) != (labels_20d[a] == labels_20d[b]);
        }
    }
    assert_in_range(same_cluster_pairs, 3000, 3000 * 3000 / 4);
    assert_int_equal(mismatched_pairs, 0);
}

TEST(test_hdbscan_ignores_zero_columns) {
    run_for_each_simd_level(check_hdbscan_with_zero_columns);
}

static iolens_status predict_labels(const Plugin *plugin, const TestFit *fit, size_t length,
                                    const iolens_matrix *matrix, int32_t *labels) {
    Call call;
    iolens_host *host = begin_plugin_call(&call, plugin, "{}");
    return call_end(&call, plugin->cluster.place(host, fit->model, length, matrix, labels),
                    &scratch)
        .status;
}

TEST(test_model_reproduces_labels_and_rejects_invalid_input) {
    iolens_random random = {10};
    const iolens_points *points = generate_random_points(&random, 300, 3);
    for (int use_gmm = 0; use_gmm < 2; use_gmm++) {
        const Plugin *plugin = load_plugin(use_gmm ? "gmm" : "kmeans");
        const TestFit *fit = run_test_fit(plugin, "{}", points, 6);
        int32_t labels[300];
        assert_int_equal(predict_labels(plugin, fit, fit->model_length, points->all, labels),
                         IOLENS_OK);
        assert_memory_equal(labels, fit->fit.labels, sizeof labels);
        assert_int_equal(predict_labels(plugin, fit, fit->model_length - 8, points->all, labels),
                         IOLENS_REFUSED);
        assert_int_equal(predict_labels(plugin, fit, 0, points->all, labels), IOLENS_REFUSED);
        assert_int_equal(predict_labels(plugin, fit, fit->model_length,
                                        generate_random_points(&random, 9, 2)->all, labels),
                         IOLENS_REFUSED);
    }
}

TEST_MAIN(CASE(test_ward_matches_naive_agglomeration), CASE(test_ward_is_exact_on_chain_and_star),
          CASE(test_ward_terminates_on_lattice_with_ties),
          CASE(test_kmeans_assigns_rows_to_nearest_mean),
          CASE(test_kmeans_separates_close_centers_despite_outlier),
          CASE(test_gmm_objective_is_model_log_likelihood), CASE(test_hdbscan_ignores_zero_columns),
          CASE(test_model_reproduces_labels_and_rejects_invalid_input))
