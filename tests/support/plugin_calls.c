#include "support/plugin_calls.h"

#include "config/options.h"
#include "experiment/matrices.h"
#include "runtime/simd.h"

#include <dlfcn.h>
#include <stdlib.h>

const Plugin *load_plugin(const char *name) {
    void *module = dlopen(TEXT("%s/%s/%s.so", BUILD_DIR, IOLENS_PLUGIN_DIRECTORY, name), RTLD_NOW);
    if (!module)
        FAIL("%s", dlerror());
    Plugin *plugin = NEW(&scratch, Plugin, 1);
    assert_null(descriptor_read(&scratch, dlsym(module, "iolens_descriptor"), plugin));
    return plugin;
}

iolens_host *begin_plugin_call(Call *call, const Plugin *plugin, const char *options) {
    Diagnostics diagnostics = {.arena = &scratch};
    const ParameterValues *axes = read_parameter_grid(&diagnostics, plugin->options,
                                                      document_parse(&diagnostics, options, "test"),
                                                      plugin->descriptor.name, "");
    SettingsList variants = expand_parameter_grid(&diagnostics, plugin->options, axes, "test");
    assert_int_equal(diagnostics.error_count, 0);
    return call_begin(call, plugin->descriptor.name, variants.items, 1, 0);
}

static const iolens_points *build_points(const double *values, size_t row_count,
                                         size_t column_count, bool is_sparse) {
    static const Column SOURCE_COLUMN = {.name = "x"};
    FeatureFrame frame = {.arena = &scratch, .rows = row_count};
    uint32_t *all_rows = NEW(&scratch, uint32_t, row_count);
    size_t *features = NEW(&scratch, size_t, column_count);
    for (size_t i = 0; i < column_count; i++) {
        double *column = NEW(&scratch, double, row_count);
        for (uint32_t row = 0; row < row_count; row++) {
            column[row] = values[row * column_count + i];
            all_rows[row] = row;
        }
        features[i] = i;
        PUSH(&scratch, frame.features, {&SOURCE_COLUMN, column, .length = row_count});
    }
    return slice_to_points(
        &scratch, (FrameSlice){&frame, all_rows, row_count, features, column_count}, is_sparse);
}

const iolens_points *create_dense_points(const double *values, size_t row_count,
                                         size_t column_count) {
    return build_points(values, row_count, column_count, false);
}

const iolens_points *convert_to_sparse_points(const iolens_points *dense) {
    return build_points(dense->all->values, dense->all->rows, dense->all->columns, true);
}

const iolens_points *generate_random_points(iolens_random *random, size_t row_count,
                                            size_t column_count) {
    double *values = NEW(&scratch, double, row_count *column_count);
    for (size_t row = 0; row < row_count; row++) {
        size_t source_row =
            draw_random_index(random, 4) == 0 ? draw_random_index(random, row + 1) : row;
        for (size_t i = 0; i < column_count; i++)
            values[row * column_count + i] = source_row < row
                                                 ? values[source_row * column_count + i]
                                                 : exp(6 * iolens_random_unit(random) - 6);
    }
    return create_dense_points(values, row_count, column_count);
}

const iolens_points *generate_mostly_zero_points(iolens_random *random, size_t row_count,
                                                 size_t column_count) {
    double *values = NEW(&scratch, double, row_count *column_count);
    for (size_t row = 0; row < row_count; row++)
        for (size_t remaining_cells = draw_random_index(random, 4); remaining_cells > 0;
             remaining_cells--)
            values[row * column_count +
                   draw_random_index(random, 1 + draw_random_index(random, column_count))] =
                remaining_cells == 1 && row % 2 ? 100 : 100 * iolens_random_unit(random) - 10;
    return create_dense_points(values, row_count, column_count);
}

static void record_fit_status(iolens_fit *fit, iolens_status status, const char *) {
    ((TestFit *)fit)->status = status;
}

static void copy_fit_model(iolens_fit *fit, const void *model, size_t length) {
    ((TestFit *)fit)->model = arena_copy(&scratch, model, length, 1);
    ((TestFit *)fit)->model_length = length;
}

TestFit *create_test_fit(const iolens_points *points, size_t k) {
    TestFit *fit = NEW(&scratch, TestFit, 1);
    fit->fit = (iolens_fit){
        sizeof(iolens_fit), k, NEW(&scratch, int32_t, points->all->rows), NAN, record_fit_status,
        copy_fit_model};
    return fit;
}

TestFit *run_test_fit(const Plugin *plugin, const char *options, const iolens_points *points,
                      size_t k) {
    TestFit *fit = create_test_fit(points, k);
    Call call;
    iolens_host *host = begin_plugin_call(&call, plugin, options);
    iolens_status status = plugin->cluster.sweep
                               ? plugin->cluster.sweep(host, points, &(iolens_fit *){&fit->fit}, 1)
                               : plugin->cluster.fit(host, points, &fit->fit);
    assert_int_equal(call_end(&call, status, &scratch).status, IOLENS_OK);
    return fit;
}

double compute_row_distance(const iolens_matrix *matrix, size_t first_row, size_t second_row) {
    double squared_distance = 0;
    for (size_t i = 0; i < matrix->columns; i++)
        squared_distance += pow(matrix->values[first_row * matrix->columns + i] -
                                    matrix->values[second_row * matrix->columns + i],
                                2);
    return sqrt(squared_distance);
}

void run_for_each_simd_level(void (*body)(void)) {
    unsetenv("IOLENS_SIMD");
    simd_select_level();
    for (int simd = (int)simd_get_level(); simd >= 0; simd--) {
        setenv("IOLENS_SIMD", simd_get_name((iolens_simd)simd), 1);
        assert_true(simd_select_level());
        assert_int_equal(simd_get_level(), simd);
        body();
    }
    unsetenv("IOLENS_SIMD");
}
