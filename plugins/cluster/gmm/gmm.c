/* A Gaussian mixture with full covariances, fitted by expectation-maximization (Dempster, Laird and
 * Rubin 1977) from a k-means partition. An iteration takes O(distinct rows x k x features^2). Each
 * row is assigned to its most probable component, so some of the k clusters may be empty. */
#include "mixture.h"

#include "common/try.h"
#include "numeric/kmeans.h"
#include "numeric/model.h"

#include <math.h>
#include <string.h>

enum { MAX_FEATURES = 2000 };

static const iolens_option OPTIONS[] = {
    {"starts", IOLENS_OPTION_INTEGER, "3", "Starting partitions to try", .min = 1, .max = 10000},
    {"max_iterations", IOLENS_OPTION_INTEGER, "100", "Most iterations of one start", .min = 1,
     .max = 1e6},
    {"tolerance", IOLENS_OPTION_REAL, "1e-3",
     "Stop when the mean log-likelihood changes by less than this", .min = 0, .max = 1e6},
    {"regularization", IOLENS_OPTION_REAL, "1e-6", "Added to each variance", .min = 0,
     .max = 1e100},
};

typedef struct {
    const KmeansData *data;
    Mixture mixture;
    iolens_random random;
    double log_likelihood; /* Mean per row; -infinity if a covariance matrix is singular. */
    bool converged;
} EmStart;

static iolens_status init_from_kmeans(iolens_host *host, const EmStart *start, double **labels) {
    const Mixture *mixture = &start->mixture;
    size_t dimension_count = mixture->tree->dimension_count;
    KmeansFit fit = {mixture->k, KMEANS_DEFAULT_MAX_ITERATIONS, KMEANS_DEFAULT_TOLERANCE,
                     .random = start->random};
    ALLOCATE(host, fit.centers, fit.k * dimension_count);
    TRY(kmeans_fit(host, start->data, &fit));
    for (size_t c = 0; c < fit.k; c++)
        memcpy(mixture->components + c * get_component_size(dimension_count) + 1,
               fit.centers + c * dimension_count, dimension_count * sizeof(double));
    return kmeans_assign_labels(host, mixture->tree, fit.centers, fit.k, labels);
}

static iolens_status run_start(iolens_host *host, void *shared, size_t start_index) {
    EmStart *start = (EmStart *)shared + start_index;
    const Mixture *mixture = &start->mixture;
    double *labels;
    TRY(init_from_kmeans(host, start, &labels));
    EmPass pass = {mixture, .initial_labels = labels};
    ALLOCATE(host, pass.moments, mixture->k * get_component_size(mixture->tree->dimension_count));
    start->log_likelihood = -INFINITY;
    for (int64_t iteration = 0;
         iteration <= host->integer(host, "max_iterations") && !start->converged; iteration++) {
        TRY(mixture_run_pass(host, &pass));
        double log_likelihood =
            pass.initial_labels ? -INFINITY : pass.log_likelihood / start->data->total_weight;
        start->converged =
            fabs(log_likelihood - start->log_likelihood) < host->real(host, "tolerance");
        start->log_likelihood = log_likelihood;
        pass.initial_labels = nullptr;
        if (!mixture_run_m_step(mixture, pass.moments, host->real(host, "regularization"))) {
            start->log_likelihood = -INFINITY;
            break;
        }
    }
    return IOLENS_OK;
}

static iolens_status label_points(iolens_host *host, const Mixture *mixture,
                                  const iolens_points *points, int32_t *labels,
                                  double *log_likelihood) {
    EmPass pass = {.mixture = mixture};
    ALLOCATE(host, pass.labels, mixture->tree->leaf_count * LEAF_SIZE);
    TRY(mixture_run_pass(host, &pass));
    *log_likelihood = pass.log_likelihood;
    return kd_tree_scatter_labels(host, mixture->tree, points, pass.labels, labels);
}

static iolens_status fit_single_k(iolens_host *host, void *shared, size_t task_index) {
    const KmeansSweep *sweep = shared;
    iolens_fit *fit = kmeans_sweep_get_fit(sweep, task_index);
    size_t start_count = (size_t)host->integer(host, "starts");
    size_t component_size = get_component_size(sweep->data.tree.dimension_count);
    EmStart *starts;
    ALLOCATE(host, starts, start_count);
    for (size_t i = 0; i < start_count; i++) {
        starts[i] = (EmStart){&sweep->data,
                              {&sweep->data.tree, .k = fit->k},
                              .random = host->random_stream(host, fit->k << 32 | i)};
        ALLOCATE(host, starts[i].mixture.components, fit->k * component_size);
    }
    TRY(host->parallel_for(host, start_count, run_start, starts));
    host->advance(host, 1 / (double)sweep->fit_count);

    const EmStart *best = nullptr;
    for (size_t i = 0; i < start_count; i++)
        if (isfinite(starts[i].log_likelihood) &&
            (!best || starts[i].log_likelihood > best->log_likelihood))
            best = &starts[i];
    if (!best) {
        fit->report(fit, IOLENS_REFUSED,
                    "a covariance collapsed; scale the features, or raise 'regularization'");
        return IOLENS_OK;
    }
    if (!best->converged)
        fit->report(fit, IOLENS_OK, "not converged; raise max_iterations");
    TRY(label_points(host, &best->mixture, sweep->points, fit->labels, &fit->objective));
    fit->objective /= sweep->data.total_weight;
    return save_model(host, fit, best->mixture.components, component_size);
}

static iolens_status fit_all_k(iolens_host *host, const iolens_points *points,
                               iolens_fit *const *fits, size_t fit_count) {
    if (points->all->columns > MAX_FEATURES)
        return host->fail(host, IOLENS_REFUSED,
                          "the feature count (%zu) exceeds the maximum of %d for full "
                          "covariances; add a selector",
                          points->all->columns, MAX_FEATURES);
    return kmeans_run_sweep(host, points, fits, fit_count, fit_single_k);
}

static iolens_status predict_labels(iolens_host *host, const void *model, size_t length,
                                    const iolens_matrix *matrix, int32_t *labels) {
    const double *components;
    size_t k;
    KdTree tree;
    TRY(load_model(host, model, length, get_component_size(matrix->columns), &components, &k));
    TRY(kd_tree_build(host, matrix, nullptr, &tree));
    return label_points(host, &(Mixture){&tree, k, (double *)components}, nullptr, labels,
                        &(double){});
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .sweep = fit_all_k,
                                             .place = predict_labels};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "gmm",
    .version = "1.0",
    .summary = "Gaussian mixture with full covariances",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
