/* Maps each feature through its empirical distribution function, as scikit-learn's
 * QuantileTransformer does. The state is each column's evenly spaced quantiles, as doubles. */
#include "common/minmax.h"
#include "common/quartiles.h"
#include "common/try.h"

#include <iolens/transform.h>
#include <math.h>
#include <string.h>

constexpr size_t ROWS_PER_TASK = 16384;
constexpr size_t SEARCH_BATCH_SIZE = 8;
/* For normal output: the least tail probability, and the distance within which a value counts as
 * the column's minimum or maximum. */
constexpr double BOUNDS_THRESHOLD = 1e-7;

static const iolens_option OPTIONS[] = {
    {"distribution", IOLENS_OPTION_TEXT, "uniform",
     "Of the output: from 0 to 1, or standard normal", .choices = "uniform|normal"},
    {"quantiles", IOLENS_OPTION_INTEGER, "1000", "The most quantiles to store for each feature",
     .min = 2, .max = 1e6},
    {"subsample", IOLENS_OPTION_INTEGER, "10000",
     "The most rows, drawn at random, to estimate them from; 0 for all", .min = 0, .max = 2e9},
};

typedef struct {
    const iolens_features *features;
    uint32_t *sample_rows;
    size_t sample_size, quantile_count;
    double *quantiles;
} FitContext;

static iolens_status compute_column_quantiles(iolens_host *host, void *shared, size_t column) {
    const FitContext *context = shared;
    const double *values = context->features->columns[column]->values;
    SortItem *items;
    ALLOCATE(host, items, 2 * context->sample_size);
    for (size_t i = 0; i < context->sample_size; i++)
        items[i].key = encode_sort_key(values[context->sample_rows[i]]);
    sort_items(items, context->sample_size);
    for (size_t i = 0; i < context->quantile_count; i++)
        context->quantiles[column * context->quantile_count + i] = get_sorted_quantile(
            items, context->sample_size, (double)i / (double)(context->quantile_count - 1));
    return IOLENS_OK;
}

static iolens_status fit_transform(iolens_host *host, iolens_transform_fit *fit) {
    const iolens_features *features = fit->features;
    size_t row_count = features->row_count, subsample = (size_t)host->integer(host, "subsample");
    FitContext context = {features,
                          .sample_size = subsample ? min_size(subsample, row_count) : row_count};
    context.quantile_count =
        max_size(2, min_size((size_t)host->integer(host, "quantiles"), context.sample_size));
    size_t value_count = features->column_count * context.quantile_count;
    ALLOCATE(host, context.sample_rows, context.sample_size);
    ALLOCATE(host, context.quantiles, value_count);
    /* Selection sampling (Knuth's Algorithm S). */
    iolens_random random = host->random_stream(host, 0);
    for (size_t row = 0, count = 0; count < context.sample_size; row++)
        if ((iolens_random_next(&random) >> 32) * (row_count - row) >> 32 <
            context.sample_size - count)
            context.sample_rows[count++] = (uint32_t)row;
    TRY(host->parallel_for(host, features->column_count, compute_column_quantiles, &context));
    for (size_t i = 0; i < features->column_count; i++)
        fit->add_output(fit, features->columns[i]->name, nullptr, nullptr);
    fit->keep_state(fit, context.quantiles, value_count * sizeof(double));
    return IOLENS_OK;
}

/* For each value, finds the last quantile below it, or 0. The searches are interleaved and
 * branch-free, so that their loads overlap. */
static void find_intervals(const double *quantiles, size_t quantile_count, const double *values,
                           size_t indexes[SEARCH_BATCH_SIZE]) {
    memset(indexes, 0, SEARCH_BATCH_SIZE * sizeof *indexes);
    for (size_t length = quantile_count; length > 1; length -= length / 2)
        for (size_t i = 0; i < SEARCH_BATCH_SIZE; i++)
            indexes[i] += (length / 2) & -(size_t)(quantiles[indexes[i] + length / 2] < values[i]);
}

/* The position of `value` among the quantiles; the middle one if it equals several. It lies
 * strictly between the first and the last, and `index` is that of the last one below it. */
static double interpolate_rank(const double *quantiles, size_t count, size_t index, double value) {
    if (quantiles[index + 1] != value)
        return (double)index +
               (value - quantiles[index]) / (quantiles[index + 1] - quantiles[index]);
    size_t last_equal = index + 1;
    for (size_t length = count - last_equal; length > 1; length -= length / 2)
        last_equal += quantiles[last_equal + length / 2] <= value ? length / 2 : 0;
    return (double)(index + 1 + last_equal) / 2;
}

/* Abramowitz and Stegun's 26.2.23, refined to rounding error by the inverse's Taylor series. */
static double invert_normal_cdf(double probability) {
    double tail = max_real(min_real(probability, 1 - probability), BOUNDS_THRESHOLD);
    double t = sqrt(-2 * log(tail));
    double x = (2.515517 + t * (0.802853 + t * 0.010328)) /
                   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
               t;
    double step = (tail - erfc(-x * M_SQRT1_2) / 2) * sqrt(2 * M_PI) * exp(x * x / 2);
    x += step *
         (1 + step * (x / 2 + step * ((1 + 2 * x * x) / 6 + step * x * (7 + 6 * x * x) / 24)));
    return copysign(x, probability - 0.5);
}

typedef struct {
    const iolens_features *features;
    const double *quantiles;
    size_t quantile_count;
    bool is_normal;
    double *const *outputs;
} ApplyContext;

static iolens_status transform_block(iolens_host *, void *shared, size_t task) {
    const ApplyContext *context = shared;
    size_t column = task % context->features->column_count, count = context->quantile_count;
    size_t first_row = task / context->features->column_count * ROWS_PER_TASK;
    size_t end = min_size(first_row + ROWS_PER_TASK, context->features->row_count);
    const double *quantiles = context->quantiles + column * count;
    double *outputs = context->outputs[column], margin = context->is_normal ? BOUNDS_THRESHOLD : 0;
    for (size_t row = first_row; row < end; row += SEARCH_BATCH_SIZE) {
        double values[SEARCH_BATCH_SIZE];
        size_t indexes[SEARCH_BATCH_SIZE];
        for (size_t i = 0; i < SEARCH_BATCH_SIZE; i++)
            values[i] = context->features->columns[column]->values[min_size(row + i, end - 1)];
        find_intervals(quantiles, count, values, indexes);
        for (size_t i = 0; i < SEARCH_BATCH_SIZE && row + i < end; i++)
            outputs[row + i] = values[i] - margin <= quantiles[0] ? 0
                               : !(values[i] + margin < quantiles[count - 1])
                                   ? 1
                                   : interpolate_rank(quantiles, count, indexes[i], values[i]) /
                                         (double)(count - 1);
    }
    for (size_t row = first_row; context->is_normal && row < end; row++)
        outputs[row] = invert_normal_cdf(outputs[row]);
    return IOLENS_OK;
}

static iolens_status apply_transform(iolens_host *host, iolens_state state,
                                     const iolens_features *features,
                                     iolens_transform_output *output) {
    size_t column_count = features->column_count;
    ApplyContext context = {features, state.bytes, state.length / sizeof(double) / column_count,
                            strcmp(host->text(host, "distribution"), "normal") == 0,
                            output->columns};
    if (context.quantile_count < 2 || output->column_count != column_count ||
        state.length != context.quantile_count * column_count * sizeof(double))
        return host->fail(host, IOLENS_REFUSED, "a state of %zu bytes does not fit %zu columns",
                          state.length, column_count);
    return host->parallel_for(host, ceil_div(features->row_count, ROWS_PER_TASK) * column_count,
                              transform_block, &context);
}

static const iolens_transform_vtable VTABLE = {sizeof VTABLE, fit_transform, apply_transform};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_TRANSFORM,
    .name = "quantile",
    .version = "1.0",
    .summary = "Gives each feature a uniform or normal distribution, by its quantiles",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_SEES_CORRELATED,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
