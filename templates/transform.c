/* A transform for iolens. As a starting point, it clips each feature to within some standard
 * deviations of its mean. Put your method in fit_transform and apply_transform. iolens/transform.h
 * explains every field, and how to add columns, drop them and set rows aside. */
#include <iolens/transform.h>

#include <math.h>

/* A pipeline sets these, or sweeps them with a list or a range. `my_method: 2` sets the first. */
static const iolens_option OPTIONS[] = {
    {"deviations", IOLENS_OPTION_REAL, "3", "The largest distance from the mean", .min = 0,
     .max = 100},
};

/* The state is one of these for each feature. It is stored in the model, so it has no pointers. */
typedef struct {
    double lower, upper;
} Bounds;

static Bounds compute_bounds(const double *values, size_t count, double deviations) {
    double mean = 0, variance = 0;
    for (size_t row = 0; row < count; row++)
        mean += values[row] / (double)count;
    for (size_t row = 0; row < count; row++)
        variance += (values[row] - mean) * (values[row] - mean) / (double)count;
    return (Bounds){mean - deviations * sqrt(variance), mean + deviations * sqrt(variance)};
}

/* Learns from all rows, and declares the outputs. */
static iolens_status fit_transform(iolens_host *host, iolens_transform_fit *fit) {
    const iolens_features *features = fit->features;
    Bounds *bounds = host->alloc(host, features->column_count, sizeof *bounds);
    if (!bounds)
        return IOLENS_NO_MEMORY;
    for (size_t i = 0; i < features->column_count; i++) {
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        bounds[i] = compute_bounds(features->columns[i]->values, features->row_count,
                                   host->real(host, "deviations"));
        /* An output replaces the feature of its name. Another name makes a new feature. */
        fit->add_output(fit, features->columns[i]->name, nullptr, nullptr);
    }
    fit->keep_state(fit, bounds, features->column_count * sizeof *bounds);
    return IOLENS_OK;
}

/* Computes the outputs for a batch of rows, in `iolens run` and in `iolens assign`. */
static iolens_status apply_transform(iolens_host *host, iolens_state state,
                                     const iolens_features *features,
                                     iolens_transform_output *output) {
    const Bounds *bounds = state.bytes;
    if (state.length != features->column_count * sizeof *bounds ||
        output->column_count != features->column_count)
        return host->fail(host, IOLENS_REFUSED, "a state of %zu bytes does not fit %zu columns",
                          state.length, features->column_count);
    for (size_t i = 0; i < features->column_count; i++)
        for (size_t row = 0; row < features->row_count; row++)
            output->columns[i][row] =
                fmin(fmax(features->columns[i]->values[row], bounds[i].lower), bounds[i].upper);
    return IOLENS_OK;
}

static const iolens_transform_vtable VTABLE = {sizeof VTABLE, .fit = fit_transform,
                                               .apply = apply_transform};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_TRANSFORM,
    .name = "my_method",
    .version = "0.1",
    .summary = "Clips outliers",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
