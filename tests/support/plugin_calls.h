/* Calls built-in plugins in the test process, for cases that a pipeline cannot produce. */
#ifndef IOLENS_TESTS_PLUGIN_CALLS_H
#define IOLENS_TESTS_PLUGIN_CALLS_H

#include "plugin/descriptor.h"
#include "runtime/call.h"
#include "support/testing.h"

const Plugin *load_plugin(const char *name);

/* `options` is a YAML map. The caller must finish `call` with call_end. */
iolens_host *begin_plugin_call(Call *call, const Plugin *plugin, const char *options);

/* `values` is in row-major order. */
const iolens_points *create_dense_points(const double *values, size_t row_count,
                                         size_t column_count);

const iolens_points *convert_to_sparse_points(const iolens_points *dense);

/* Returns a dense matrix with at most 3 non-zero cells per row, and empty and duplicate rows. */
const iolens_points *generate_mostly_zero_points(iolens_random *random, size_t row_count,
                                                 size_t column_count);

/* Returns log-uniform values. About a quarter of the rows duplicate an earlier row. */
const iolens_points *generate_random_points(iolens_random *random, size_t row_count,
                                            size_t column_count);

typedef struct {
    iolens_fit fit;
    iolens_status status;
    void *model;
    size_t model_length;
} TestFit;

TestFit *create_test_fit(const iolens_points *points, size_t k);
/* Fails the test unless the call succeeds. */
TestFit *run_test_fit(const Plugin *plugin, const char *options, const iolens_points *points,
                      size_t k);

double compute_row_distance(const iolens_matrix *matrix, size_t first_row, size_t second_row);

/* Calls `body` once for each instruction set that the CPU supports. */
void run_for_each_simd_level(void (*body)(void));

#endif
