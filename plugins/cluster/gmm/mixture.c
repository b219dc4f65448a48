#include "mixture.h"

#include "common/minmax.h"
#include "common/try.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_CHUNKS = 16, MIN_BLOCKS_PER_CHUNK = 8, MAX_PARTIAL_MOMENTS = 1 << 22 };

/* Chunk boundaries depend only on the data size, and partial sums are added in chunk order, so the
 * result is independent of the thread count. */
typedef struct {
    const EmPass *pass;
    size_t leaves_per_chunk, moment_count;
    double *moments;
    double log_likelihoods[MAX_CHUNKS];
} ChunkedPass;

static void set_hard_responsibilities(const Mixture *mixture, const LeafBlock *block,
                                      const double *labels) {
    for (size_t offset = 0, position = block->first_leaf * LEAF_SIZE;
         offset < block->leaf_count * LEAF_SIZE; offset++, position++)
        block->responsibilities[get_leaf_offset(offset, mixture->k) +
                                (size_t)labels[position] * LEAF_SIZE] =
            mixture->tree->weights[position];
}

static iolens_status process_chunk(iolens_host *host, void *shared, size_t chunk) {
    ChunkedPass *chunks = shared;
    const EmPass *pass = chunks->pass;
    const Mixture *mixture = pass->mixture;
    const MixtureKernel *kernel = SELECT_KERNEL(host, mixture_kernel);
    size_t dimension_count = mixture->tree->dimension_count;
    size_t end_leaf = min_size(mixture->tree->leaf_count, (chunk + 1) * chunks->leaves_per_chunk);
    LeafBlock block = {.first_leaf = chunk * chunks->leaves_per_chunk};
    ALLOCATE(host, block.responsibilities,
             min_size(LEAVES_PER_BLOCK, end_leaf) * LEAF_SIZE * mixture->k);
    ALLOCATE(host, block.active_components, mixture->k);
    ALLOCATE(host, block.deviations, LEAF_SIZE * dimension_count);
    ALLOCATE(host, block.lane_moments, BRANCHING_FACTOR * get_component_size(dimension_count));
    for (; block.first_leaf < end_leaf; block.first_leaf += LEAVES_PER_BLOCK) {
        block.leaf_count = min_size(LEAVES_PER_BLOCK, end_leaf - block.first_leaf);
        memset(block.responsibilities, 0,
               block.leaf_count * LEAF_SIZE * mixture->k * sizeof(double));
        if (pass->initial_labels)
            set_hard_responsibilities(mixture, &block, pass->initial_labels);
        else
            chunks->log_likelihoods[chunk] += kernel->run_e_step(mixture, &block, pass->labels);
        if (pass->moments)
            kernel->accumulate_moments(mixture, &block,
                                       chunks->moments + chunk * chunks->moment_count);
    }
    return IOLENS_OK;
}

iolens_status mixture_run_pass(iolens_host *host, EmPass *pass) {
    const KdTree *tree = pass->mixture->tree;
    size_t moment_count = pass->mixture->k * get_component_size(tree->dimension_count);
    size_t chunk_count =
        min_size(ceil_div(tree->leaf_count, MIN_BLOCKS_PER_CHUNK * LEAVES_PER_BLOCK),
                 min_size(MAX_CHUNKS, ceil_div(MAX_PARTIAL_MOMENTS, moment_count)));
    ChunkedPass chunks = {pass, ceil_div(tree->leaf_count, chunk_count),
                          .moment_count = moment_count};
    ALLOCATE(host, chunks.moments, chunk_count * moment_count);
    TRY(host->parallel_for(host, chunk_count, process_chunk, &chunks));
    pass->log_likelihood = 0;
    for (size_t chunk = 0; chunk < chunk_count; chunk++) {
        pass->log_likelihood += chunks.log_likelihoods[chunk];
        for (size_t i = 0; pass->moments && i < moment_count; i++)
            pass->moments[i] =
                (chunk ? pass->moments[i] : 0) + chunks.moments[chunk * moment_count + i];
    }
    host->release(host, chunks.moments);
    return IOLENS_OK;
}

static size_t get_packed_row_offset(size_t row) {
    return row * (row + 1) / 2;
}

/* In place. Returns false unless the matrix is positive definite. */
static bool factorize_cholesky(double *triangle, size_t dimension_count) {
    for (size_t i = 0; i < dimension_count; i++) {
        double *row = triangle + get_packed_row_offset(i);
        for (size_t j = 0; j <= i; j++) {
            const double *pivot_row = triangle + get_packed_row_offset(j);
            double residual = row[j];
            for (size_t k = 0; k < j; k++)
                residual -= row[k] * pivot_row[k];
            if (j == i && !(residual > 0))
                return false;
            row[j] = j == i ? sqrt(residual) : residual / pivot_row[j];
        }
    }
    return true;
}

/* Returns the log of the inverse's determinant. */
static double invert_lower_triangle(const double *triangle, size_t dimension_count,
                                    double *inverse) {
    double log_determinant = 0;
    for (size_t i = 0; i < dimension_count; i++) {
        const double *row = triangle + get_packed_row_offset(i);
        double *inverse_row = inverse + get_packed_row_offset(i);
        memset(inverse_row, 0, i * sizeof *inverse_row);
        inverse_row[i] = 1 / row[i];
        for (size_t k = 0; k < i; k++)
            for (size_t j = 0; j <= k; j++)
                inverse_row[j] -= row[k] * inverse_row[i] * inverse[get_packed_row_offset(k) + j];
        log_determinant -= log(row[i]);
    }
    return log_determinant;
}

bool mixture_run_m_step(const Mixture *mixture, double *moments, double regularization) {
    size_t dimension_count = mixture->tree->dimension_count,
           component_size = get_component_size(dimension_count);
    double total_weight = 0;
    /* The epsilon prevents division by zero for an empty component. */
    for (size_t c = 0; c < mixture->k; c++)
        total_weight += moments[c * component_size] += 10 * DBL_EPSILON;
    for (size_t c = 0; c < mixture->k; c++, moments += component_size) {
        double *component = mixture->components + c * component_size;
        double weight = moments[0], *mean_shift = moments + 1,
               *covariance = mean_shift + dimension_count;
        for (size_t i = 0; i < dimension_count; i++) {
            component[1 + i] += mean_shift[i] /= weight;
            double *row = covariance + get_packed_row_offset(i);
            for (size_t j = 0; j <= i; j++)
                row[j] = row[j] / weight - mean_shift[i] * mean_shift[j];
            row[i] += regularization;
        }
        if (!factorize_cholesky(covariance, dimension_count))
            return false;
        component[0] =
            log(weight / total_weight) - 0.5 * (double)dimension_count * log(2 * M_PI) +
            invert_lower_triangle(covariance, dimension_count, component + 1 + dimension_count);
    }
    return true;
}
