/* k-means with several starts. The start with the lowest inertia is kept; ties go to the first. The
 * algorithm is in numeric/kmeans.h. One start takes O(iterations x distinct rows x k) in the worst
 * case. */
#include "numeric/kmeans.h"
#include "common/try.h"
#include "numeric/model.h"

#define STRINGIFY(number) #number
#define EXPAND_AND_STRINGIFY(macro) STRINGIFY(macro)

static const iolens_option OPTIONS[] = {
    {"starts", IOLENS_OPTION_INTEGER, "10", "Seedings to try", .min = 1, .max = 10000},
    {"max_iterations", IOLENS_OPTION_INTEGER, EXPAND_AND_STRINGIFY(KMEANS_DEFAULT_MAX_ITERATIONS),
     "Most iterations of one start", .min = 1, .max = 1e6},
    {"tolerance", IOLENS_OPTION_REAL, EXPAND_AND_STRINGIFY(KMEANS_DEFAULT_TOLERANCE),
     "Stop when the centres' squared moves add up to this share of the mean variance", .min = 0,
     .max = 1},
};

typedef struct {
    const KmeansSweep *sweep;
    KmeansFit *starts;
} MultiStartContext;

static iolens_status run_start(iolens_host *host, void *shared, size_t start_index) {
    const MultiStartContext *context = shared;
    return kmeans_fit(host, &context->sweep->data, &context->starts[start_index]);
}

static iolens_status fit_single_k(iolens_host *host, void *shared, size_t task_index) {
    const KmeansSweep *sweep = shared;
    const KdTree *tree = &sweep->data.tree;
    iolens_fit *fit = kmeans_sweep_get_fit(sweep, task_index);
    size_t start_count = (size_t)host->integer(host, "starts");
    MultiStartContext context = {.sweep = sweep};
    ALLOCATE(host, context.starts, start_count);
    for (size_t i = 0; i < start_count; i++) {
        context.starts[i] = (KmeansFit){fit->k, (size_t)host->integer(host, "max_iterations"),
                                        host->real(host, "tolerance"),
                                        .random = host->random_stream(host, fit->k << 32 | i)};
        ALLOCATE(host, context.starts[i].centers, fit->k * tree->dimension_count);
    }
    TRY(host->parallel_for(host, start_count, run_start, &context));

    const KmeansFit *best = context.starts;
    for (size_t i = 1; i < start_count; i++)
        best = context.starts[i].inertia < best->inertia ? &context.starts[i] : best;
    fit->objective = best->inertia;
    if (!best->converged)
        fit->report(fit, IOLENS_OK, "not converged; raise max_iterations");
    double *labels;
    TRY(kmeans_assign_labels(host, tree, best->centers, fit->k, &labels));
    TRY(kd_tree_scatter_labels(host, tree, sweep->points, labels, fit->labels));
    host->advance(host, 1 / (double)sweep->fit_count);
    return save_model(host, fit, best->centers, tree->dimension_count);
}

static iolens_status fit_all_k(iolens_host *host, const iolens_points *points,
                               iolens_fit *const *fits, size_t fit_count) {
    return kmeans_run_sweep(host, points, fits, fit_count, fit_single_k);
}

static iolens_status predict_labels(iolens_host *host, const void *model, size_t length,
                                    const iolens_matrix *matrix, int32_t *labels) {
    const double *centers;
    double *labels_by_position;
    size_t k;
    KdTree tree;
    TRY(load_model(host, model, length, matrix->columns, &centers, &k));
    TRY(kd_tree_build(host, matrix, nullptr, &tree));
    TRY(kmeans_assign_labels(host, &tree, centers, k, &labels_by_position));
    return kd_tree_scatter_labels(host, &tree, nullptr, labels_by_position, labels);
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .sweep = fit_all_k,
                                             .place = predict_labels};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "kmeans",
    .version = "1.0",
    .summary = "k-means with k-means++ seeding",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
