/* Scores features by their mean impurity importance in extremely randomized trees (Geurts, Ernst
 * and Wehenkel 2006). Each tree is unpruned and uses all rows. Each node draws one uniform
 * threshold per feature, and splits on the best. */
#include "tree_builder.h"

#include "common/minmax.h"
#include "common/try.h"
#include "numeric/importance.h"

#include <string.h>

static const iolens_option OPTIONS[] = {
    {"trees", IOLENS_OPTION_INTEGER, "100", "Number of trees", .min = 1, .max = 100000},
};

typedef struct {
    iolens_matrix features;
    WeightedSample *samples;
    size_t tree_count;
    double *importances; /* Per tree and feature. */
} Ensemble;

/* A SIMD vector must not be wider than a padded row. */
static SplitFunction select_split_function(const iolens_host *host, const iolens_matrix *features) {
    iolens_simd max_simd = features->columns == 2   ? IOLENS_SIMD_BASELINE
                           : features->columns == 4 ? IOLENS_SIMD_AVX2
                                                    : IOLENS_SIMD_AVX512;
    return features->values
               ? SELECT_KERNEL_BY_SIMD(host->simd < max_simd ? host->simd : max_simd, split_kernel)
                     ->find_split
               : find_sparse_split;
}

static iolens_status fit_tree(iolens_host *host, void *shared, size_t tree_index) {
    const Ensemble *ensemble = shared;
    size_t sample_count = ensemble->features.rows, column_count = ensemble->features.columns;
    TreeBuilder builder = {&ensemble->features, .random = host->random_stream(host, tree_index)};
    WeightedSample *samples;
    ALLOCATE(host, samples, sample_count);
    ALLOCATE(host, builder.scratch, sample_count);
    ALLOCATE(host, builder.thresholds, column_count);
    ALLOCATE(host, builder.gains, column_count);
    ALLOCATE(host, builder.importances, column_count);
    ALLOCATE(host, builder.feature_stats, column_count);
    ALLOCATE(host, builder.present_features, column_count);
    ALLOCATE(host, builder.node_importances, column_count);
    memcpy(samples, ensemble->samples, sample_count * sizeof *samples);
    build_tree(&builder, select_split_function(host, &ensemble->features), samples, sample_count);
    normalize_importances(builder.importances, column_count);
    memcpy(ensemble->importances + tree_index * column_count, builder.importances,
           column_count * sizeof(double));
    host->advance(host, 1 / (double)ensemble->tree_count);
    return IOLENS_OK;
}

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    size_t column_count = selection->features->columns;
    Ensemble ensemble = {.tree_count = (size_t)host->integer(host, "trees")};
    size_t column_multiple = column_count <= 2 ? 2 : column_count <= 4 ? 4 : MAX_LANE_COUNT;
    TRY(build_weighted_samples(host, selection, column_multiple, &ensemble.features,
                               &ensemble.samples));
    ALLOCATE(host, ensemble.importances, ensemble.tree_count * ensemble.features.columns);
    TRY(host->parallel_for(host, ensemble.tree_count, fit_tree, &ensemble));
    for (size_t i = 0; i < column_count; i++) {
        selection->scores[i] = 0;
        for (size_t tree_index = 0; tree_index < ensemble.tree_count; tree_index++)
            selection->scores[i] +=
                ensemble.importances[tree_index * ensemble.features.columns + i];
    }
    normalize_importances(selection->scores, column_count);
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "extra_trees",
    .version = "1.1",
    .summary = "Impurity importance in extremely randomised trees",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_TAKES_SPARSE,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
