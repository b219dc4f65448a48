/* The Kraskov estimator assumes distinct values, and counter data has many ties. As its authors
 * advise, seeded noise far below the scale of the data breaks ties without adding information. */
#include "numeric/association.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/statistics.h"
#include "common/try.h"
#include "numeric/neighbors_kernel.h"

#include <math.h>

static const double JITTER_SCALE = 1e-10; /* In standard deviations. */

typedef struct {
    double *values, *sorted;
    bool is_constant;
} JitteredVariable;

typedef struct {
    const iolens_matrix *matrix;
    JitteredVariable variable;
    size_t neighbor_count;
    double *harmonic_numbers; /* digamma(n + 1), up to a constant that cancels. */
    double *scores;
} MutualInformationContext;

static iolens_status prepare_variable(iolens_host *host, const double *values, size_t stride,
                                      size_t row_count, uint64_t stream,
                                      JitteredVariable *variable) {
    SortItem *items;
    ALLOCATE(host, variable->values, row_count);
    ALLOCATE(host, variable->sorted, row_count);
    ALLOCATE(host, items, 2 * row_count);
    for (size_t row = 0; row < row_count; row++)
        variable->values[row] = values[row * stride];
    variable->is_constant =
        standardize_values(variable->values, 1, row_count, variable->values) == 0;
    iolens_random random = host->random_stream(host, stream);
    for (size_t row = 0; row < row_count; row++) {
        /* The sum of three uniform variates is roughly normal, with variance 1/4. */
        double jitter = iolens_random_unit(&random) + iolens_random_unit(&random) +
                        iolens_random_unit(&random) - 1.5;
        variable->values[row] =
            variable->values[row] * sqrt((double)row_count) + 2 * JITTER_SCALE * jitter;
    }
    sort_values(variable->values, 1, row_count, items);
    for (size_t i = 0; i < row_count; i++)
        variable->sorted[i] = decode_sort_key(items[i].key);
    host->release(host, items);
    return IOLENS_OK;
}

/* Returns the sum, over a leaf's points, of digamma(number of values strictly within the point's
 * radius). The binary searches are interleaved so that their memory loads overlap. */
static double sum_leaf_digammas(const MutualInformationContext *context, const double *sorted,
                                const double *coordinates, const double *radii,
                                size_t point_count) {
    uint32_t lower_bounds[LEAF_SIZE] = {}, upper_bounds[LEAF_SIZE] = {};
    for (size_t length = context->matrix->rows + 1; length > 1; length -= length / 2) {
        uint32_t half = (uint32_t)(length / 2);
        for (size_t i = 0; i < LEAF_SIZE; i++) {
            lower_bounds[i] +=
                half * (coordinates[i] - sorted[lower_bounds[i] + half - 1] >= radii[i]);
            upper_bounds[i] +=
                half * (sorted[upper_bounds[i] + half - 1] - coordinates[i] < radii[i]);
        }
    }
    double digamma_sum = 0;
    for (size_t i = 0; i < point_count; i++)
        digamma_sum += context->harmonic_numbers[upper_bounds[i] > lower_bounds[i]
                                                     ? upper_bounds[i] - lower_bounds[i] - 1
                                                     : 0];
    return digamma_sum;
}

static iolens_status estimate_column_information(iolens_host *host, void *shared, size_t column) {
    const MutualInformationContext *context = shared;
    size_t row_count = context->matrix->rows;
    JitteredVariable feature;
    TRY(prepare_variable(host, context->matrix->values + column, context->matrix->columns,
                         row_count, column + 1, &feature));
    context->scores[column] = 0;
    if (feature.is_constant || context->variable.is_constant)
        return IOLENS_OK;
    double *pairs, *radii;
    ALLOCATE(host, pairs, 2 * row_count);
    for (size_t row = 0; row < row_count; row++) {
        pairs[2 * row] = feature.values[row];
        pairs[2 * row + 1] = context->variable.values[row];
    }
    KdTree tree;
    TRY(kd_tree_build(host, &(iolens_matrix){.rows = row_count, .columns = 2, .values = pairs},
                      nullptr, &tree));
    ALLOCATE(host, radii, tree.leaf_count * LEAF_SIZE);
    SELECT_KERNEL(host, neighbors_kernel)->find_radii(&tree, context->neighbor_count, radii);

    double digamma_sum = 0;
    for (size_t leaf_start = 0; leaf_start < row_count; leaf_start += LEAF_SIZE) {
        const double *leaf = kd_tree_get_coordinates(&tree, leaf_start);
        size_t point_count = min_size(LEAF_SIZE, row_count - leaf_start);
        digamma_sum +=
            sum_leaf_digammas(context, feature.sorted, leaf, radii + leaf_start, point_count) +
            sum_leaf_digammas(context, context->variable.sorted, leaf + LEAF_SIZE,
                              radii + leaf_start, point_count);
    }
    context->scores[column] =
        max_real(0, context->harmonic_numbers[row_count - 1] +
                        context->harmonic_numbers[context->neighbor_count - 1] -
                        digamma_sum / (double)row_count);
    host->advance(host, 1 / (double)context->matrix->columns);
    return IOLENS_OK;
}

iolens_status estimate_mutual_information(iolens_host *host, const iolens_matrix *matrix,
                                          const double *variable, size_t neighbor_count,
                                          double *scores) {
    if (matrix->rows <= neighbor_count)
        return host->fail(host, IOLENS_REFUSED,
                          "neighbors=%zu must be less than the number of rows with a target (%zu)",
                          neighbor_count, matrix->rows);
    MutualInformationContext context = {
        .matrix = matrix, .neighbor_count = neighbor_count, .scores = scores};
    TRY(prepare_variable(host, variable, 1, matrix->rows, 0, &context.variable));
    ALLOCATE(host, context.harmonic_numbers, matrix->rows);
    for (size_t n = 1; n < matrix->rows; n++)
        context.harmonic_numbers[n] = context.harmonic_numbers[n - 1] + 1 / (double)n;
    return host->parallel_for(host, matrix->columns, estimate_column_information, &context);
}
