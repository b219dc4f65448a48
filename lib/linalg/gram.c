#include "linalg/gram.h"

#include "common/minmax.h"
#include "common/try.h"

#include <string.h>

constexpr size_t LANE_COUNT = 4;
constexpr size_t TILE_SIZE = 3;      /* 3 x 3 sums and their operands fit 16 registers. */
constexpr size_t BLOCK_LENGTH = 256; /* Of each vector, packed at a time. */
constexpr size_t MAX_TASK_COUNT = 16;
constexpr size_t MAX_PARTIAL_VALUES = 1 << 23;

typedef double Lanes __attribute__((vector_size(LANE_COUNT * sizeof(double)), may_alias));

typedef struct {
    const double *const *vectors;
    const double *offsets;
    size_t vector_count, length, task_length;
    double *partial_sums; /* One matrix for each task. */
} GramContext;

[[gnu::always_inline]] static inline void
add_tile(const double *block, size_t first_row, size_t first_column, size_t order, double *gram) {
    constexpr size_t STRIDE = BLOCK_LENGTH / LANE_COUNT;
    const Lanes *rows = (const Lanes *)block + first_row * STRIDE;
    const Lanes *columns = (const Lanes *)block + first_column * STRIDE;
    Lanes sums[TILE_SIZE][TILE_SIZE] = {};
    for (size_t k = 0; k < STRIDE; k++)
        for (size_t i = 0; i < TILE_SIZE; i++)
            for (size_t j = 0; j < TILE_SIZE; j++)
                sums[i][j] += rows[i * STRIDE + k] * columns[j * STRIDE + k];
    for (size_t i = 0; i < TILE_SIZE && first_row + i < order; i++)
        for (size_t j = 0; j < TILE_SIZE && first_column + j < order; j++)
            gram[(first_row + i) * order + first_column + j] +=
                (sums[i][j][0] + sums[i][j][1]) + (sums[i][j][2] + sums[i][j][3]);
}

VECTORIZED static void add_block(const GramContext *context, size_t start, size_t length,
                                 double *block, double *gram) {
    for (size_t i = 0; i < context->vector_count; i++) {
        double *packed = block + i * BLOCK_LENGTH;
        double offset = context->offsets ? context->offsets[i] : 0;
        for (size_t k = 0; k < length; k++)
            packed[k] = context->vectors[i][start + k] - offset;
        memset(packed + length, 0, (BLOCK_LENGTH - length) * sizeof *packed);
    }
    for (size_t row = 0; row < context->vector_count; row += TILE_SIZE)
        for (size_t column = 0; column <= row; column += TILE_SIZE)
            add_tile(block, row, column, context->vector_count, gram);
}

static iolens_status sum_range(iolens_host *host, void *shared, size_t task) {
    const GramContext *context = shared;
    size_t order = context->vector_count;
    size_t end = min_size((task + 1) * context->task_length, context->length);
    double *block;
    ALLOCATE(host, block, (order + TILE_SIZE) * BLOCK_LENGTH);
    for (size_t start = task * context->task_length; start < end; start += BLOCK_LENGTH) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        add_block(context, start, min_size(BLOCK_LENGTH, end - start), block,
                  context->partial_sums + task * order * order);
    }
    return IOLENS_OK;
}

iolens_status compute_gram_matrix(iolens_host *host, const double *const *vectors,
                                  const double *offsets, size_t vector_count, size_t length,
                                  double *gram) {
    size_t cell_count = vector_count * vector_count;
    size_t max_task_count = min_size(MAX_TASK_COUNT, ceil_div(MAX_PARTIAL_VALUES, cell_count));
    GramContext context = {vectors, offsets, vector_count, length,
                           .task_length =
                               ceil_div(length, max_task_count * BLOCK_LENGTH) * BLOCK_LENGTH};
    size_t task_count = ceil_div(length, context.task_length);
    ALLOCATE(host, context.partial_sums, task_count * cell_count);
    TRY(host->parallel_for(host, task_count, sum_range, &context));
    for (size_t task = 0; task < task_count; task++)
        for (size_t i = 0; i < cell_count; i++)
            gram[i] += context.partial_sums[task * cell_count + i];
    host->release(host, context.partial_sums);
    return IOLENS_OK;
}
