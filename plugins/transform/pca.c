/* Replaces the features by their principal components. The state is the column means, then one
 * axis for each output, as doubles. */
#include "linalg/pca.h"
#include "common/try.h"

#include <iolens/transform.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DIGIT_COUNT = 20 };

static const iolens_option OPTIONS[] = {
    {"components", IOLENS_OPTION_INTEGER, "", "The most components to keep; by default all",
     .min = 1, .max = 1e6},
    {"variance", IOLENS_OPTION_REAL, "",
     "Keep the fewest components that explain more than this share of the variance", .min = 0,
     .max = 1},
    {"whiten", IOLENS_OPTION_FLAG, "false", .help = "Scale each component to variance 1"},
    {"prefix", IOLENS_OPTION_TEXT, "pc", .help = "The components' names are this and 1, 2, ..."},
};

static iolens_status view_columns(iolens_host *host, const iolens_features *features,
                                  ColumnMatrix *matrix) {
    const double **columns;
    ALLOCATE(host, columns, features->column_count);
    for (size_t i = 0; i < features->column_count; i++)
        columns[i] = features->columns[i]->values;
    *matrix = (ColumnMatrix){columns, features->row_count, features->column_count};
    return IOLENS_OK;
}

/* A `share` of NaN keeps all. */
static size_t count_components(const PrincipalAxes *axes, double share) {
    size_t count = 0;
    double explained_variance = 0;
    while (count < axes->component_count && !(explained_variance > share * axes->total_variance))
        explained_variance += axes->variances[count++];
    return count;
}

static iolens_status save_axes(iolens_host *host, iolens_transform_fit *fit,
                               const PrincipalAxes *axes) {
    size_t column_count = fit->features->column_count;
    size_t value_count = (1 + axes->component_count) * column_count;
    double *state;
    ALLOCATE(host, state, value_count);
    memcpy(state, axes->means, column_count * sizeof *state);
    for (size_t i = 0; i < axes->component_count; i++) {
        double divisor = host->flag(host, "whiten") ? sqrt(axes->variances[i]) : 1;
        for (size_t j = i * column_count; j < (i + 1) * column_count; j++)
            state[column_count + j] = axes->axes[j] / divisor;
    }
    fit->keep_state(fit, state, value_count * sizeof *state);
    return IOLENS_OK;
}

static iolens_status fit_transform(iolens_host *host, iolens_transform_fit *fit) {
    ColumnMatrix matrix;
    PrincipalAxes axes;
    size_t max_component_count = (size_t)host->integer(host, "components");
    TRY(view_columns(host, fit->features, &matrix));
    TRY(fit_principal_axes(host, matrix, max_component_count ? max_component_count : SIZE_MAX,
                           &axes));
    if (axes.component_count == 0)
        return host->fail(host, IOLENS_REFUSED, "no feature varies (row_count=%zu)",
                          matrix.row_count);
    axes.component_count = count_components(&axes, host->real(host, "variance"));
    for (size_t i = 0; i < matrix.column_count; i++)
        fit->drop_column(fit, i, "replaced by principal components");
    const char *prefix = host->text(host, "prefix");
    size_t name_size = strlen(prefix) + MAX_DIGIT_COUNT + 1;
    char *name;
    ALLOCATE(host, name, name_size);
    for (size_t i = 0; i < axes.component_count; i++) {
        snprintf(name, name_size, "%s%zu", prefix, i + 1);
        fit->add_output(fit, name, nullptr, nullptr);
    }
    return save_axes(host, fit, &axes);
}

static iolens_status apply_transform(iolens_host *host, iolens_state state,
                                     const iolens_features *features,
                                     iolens_transform_output *output) {
    size_t expected_length = (1 + output->column_count) * features->column_count * sizeof(double);
    if (state.length != expected_length)
        return host->fail(host, IOLENS_REFUSED, "the state has %zu bytes; expected %zu",
                          state.length, expected_length);
    double *means = (double *)state.bytes;
    ColumnMatrix matrix;
    TRY(view_columns(host, features, &matrix));
    PrincipalAxes axes = {output->column_count, means, .axes = means + features->column_count};
    return project_onto_axes(host, matrix, &axes, output->columns);
}

static const iolens_transform_vtable VTABLE = {sizeof VTABLE, fit_transform, apply_transform};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_TRANSFORM,
    .name = "pca",
    .version = "1.0",
    .summary = "Replaces the features by their principal components",
    .flags = IOLENS_NEVER_CRASHES,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
