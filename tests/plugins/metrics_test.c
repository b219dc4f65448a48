#include "support/plugin_calls.h"

static void score_labelings(const char *name, const iolens_points *points,
                            iolens_labeling **labelings, size_t labeling_count) {
    const Plugin *plugin = load_plugin(name);
    Call call;
    iolens_host *host = begin_plugin_call(&call, plugin, "{}");
    iolens_status status = plugin->metric.score
                               ? plugin->metric.score(host, points, *labelings)
                               : plugin->metric.score_many(host, points, labelings, labeling_count);
    assert_int_equal(call_end(&call, status, &scratch).status, IOLENS_OK);
}

static double score_1d_points(const char *name, const double *values, const int32_t *labels,
                              size_t row_count, size_t cluster_count) {
    iolens_labeling labeling = {sizeof labeling, labels, cluster_count, .score = NAN};
    score_labelings(name, create_dense_points(values, row_count, 1),
                    &(iolens_labeling *){&labeling}, 1);
    return labeling.score;
}

static double compute_naive_silhouette(const iolens_matrix *points,
                                       const iolens_labeling *labeling) {
    double total = 0, clustered_count = 0;
    for (size_t a = 0; a < points->rows; a++) {
        double sums[9] = {}, sizes[9] = {}, nearest_cluster_mean = INFINITY;
        size_t point_slot = (size_t)labeling->labels[a] + 1;
        for (size_t b = 0; b < points->rows; b++) {
            sums[labeling->labels[b] + 1] += compute_row_distance(points, a, b);
            sizes[labeling->labels[b] + 1]++;
        }
        for (size_t c = 1; c <= labeling->clusters; c++)
            nearest_cluster_mean = c == point_slot ? nearest_cluster_mean
                                                   : fmin(nearest_cluster_mean, sums[c] / sizes[c]);
        double intra_cluster_mean = sums[point_slot] / (sizes[point_slot] - 1);
        clustered_count += point_slot > 0;
        total +=
            point_slot > 0 && sizes[point_slot] > 1 && nearest_cluster_mean != intra_cluster_mean
                ? (nearest_cluster_mean - intra_cluster_mean) /
                      fmax(nearest_cluster_mean, intra_cluster_mean)
                : 0;
    }
    return total / clustered_count;
}

/* Random labels put equal rows in different clusters, and 300 labelings need two passes. */
static void check_silhouettes(void) {
    iolens_random random = {11};
    const size_t SHAPES[][3] = {{12, 1, 300}, {65, 11, 5}, {330, 3, 3}};
    for (size_t shape = 0; shape < IOLENS_COUNT(SHAPES); shape++) {
        size_t row_count = SHAPES[shape][0], labeling_count = SHAPES[shape][2];
        const iolens_points *points = generate_random_points(&random, row_count, SHAPES[shape][1]);
        iolens_labeling **labelings = NEW(&scratch, iolens_labeling *, labeling_count);
        for (size_t i = 0; i < labeling_count; i++) {
            size_t cluster_count = 2 + draw_random_index(&random, 7);
            int32_t *labels = NEW(&scratch, int32_t, row_count);
            for (size_t row = 0; row < row_count; row++)
                labels[row] = row <= cluster_count
                                  ? (int32_t)(row % cluster_count)
                                  : (int32_t)draw_random_index(&random, cluster_count + 1) - 1;
            labelings[i] = NEW(&scratch, iolens_labeling, 1);
            *labelings[i] =
                (iolens_labeling){sizeof(iolens_labeling), labels, cluster_count, .score = NAN};
        }
        score_labelings("silhouette", points, labelings, labeling_count);
        for (size_t i = 0; i < labeling_count; i++)
            assert_near(labelings[i]->score, compute_naive_silhouette(points->all, labelings[i]),
                        1e-13);
    }
}

TEST(test_silhouette_batch_matches_definition) {
    run_for_each_simd_level(check_silhouettes);
}

static void check_sparse_scores(void) {
    const iolens_points *dense = generate_mostly_zero_points(&(iolens_random){15}, 300, 35);
    const int32_t *labels = run_test_fit(load_plugin("kmeans"), "{}", dense, 7)->fit.labels;
    StringList names = string_split(&scratch, "silhouette davies_bouldin distortion", ' ');
    for (size_t i = 0; i < names.count; i++) {
        iolens_labeling dense_labeling = {sizeof dense_labeling, labels, 7, .score = NAN},
                        sparse_labeling = dense_labeling;
        score_labelings(names.items[i], dense, &(iolens_labeling *){&dense_labeling}, 1);
        score_labelings(names.items[i], convert_to_sparse_points(dense),
                        &(iolens_labeling *){&sparse_labeling}, 1);
        assert_close(sparse_labeling.score, dense_labeling.score, 1e-11);
    }
}

TEST(test_metrics_sparse_scores_match_dense) {
    run_for_each_simd_level(check_sparse_scores);
}

TEST(test_metrics_match_known_values_and_exclude_noise) {
    const double values[] = {0, 2, 10, 14, 500};
    const int32_t labels[] = {0, 0, 1, 1, IOLENS_NOISE};
    assert_near(score_1d_points("davies_bouldin", values, labels, 5, 2), 3 / 11.0, 1e-15);
    assert_near(score_1d_points("silhouette", values, labels, 5, 2),
                (10 / 12.0 + 8 / 10.0 + 5 / 9.0 + 9 / 13.0) / 4, 1e-15);
    assert_near(score_1d_points("distortion", values, labels, 5, 2), 1.5, 1e-15);
    /* The point at 10 is nearer to the other cluster's centroid. */
    assert_near(score_1d_points("distortion", values, (int32_t[]){0, 0, 0, 1}, 4, 2),
                (4 + 2 + 4) / 4.0, 1e-15);
    const double duplicate_values[] = {0.1, 0.1, 0.1, 0.7, 0.7, 0.7};
    assert_true(score_1d_points("davies_bouldin", duplicate_values, (int32_t[]){0, 0, 0, 1, 1, 1},
                                6, 2) == 0);
}

TEST(test_metrics_are_undefined_for_degenerate_labelings) {
    const double values[] = {0, 2, 10};
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "silhouette" : "davies_bouldin";
        assert_true(isnan(score_1d_points(name, values, (int32_t[]){0, 0, 0}, 3, 1)));
        assert_true(isnan(score_1d_points(name, values, (int32_t[]){0, 1, 2}, 3, 3)));
        assert_true(isnan(score_1d_points(name, values, (int32_t[]){-1, -1, -1}, 3, 0)));
    }
}

TEST_MAIN(CASE(test_silhouette_batch_matches_definition),
          CASE(test_metrics_sparse_scores_match_dense),
          CASE(test_metrics_match_known_values_and_exclude_noise),
          CASE(test_metrics_are_undefined_for_degenerate_labelings))
