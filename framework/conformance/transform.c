/* Calls a transform as `run` and `assign` would. */
#include "conformance/invocation.h"

#include "common/distinct.h"
#include "model/transform_message.h"

#include <string.h>

constexpr size_t MISSING_VALUE_PERIOD = 13;

static double get_cell(const iolens_matrix *matrix, size_t row, size_t column) {
    if (matrix->values)
        return matrix->values[row * matrix->columns + column];
    for (size_t i = matrix->row_starts[row]; i < matrix->row_starts[row + 1]; i++)
        if (matrix->cell_columns[i] == column)
            return matrix->cell_values[i];
    return 0;
}

static iolens_features convert_to_features(Invocation *invocation, bool allows_sparse) {
    const iolens_matrix *matrix = invocation->test_case->points->all;
    bool is_sparse = allows_sparse && !matrix->values;
    bool has_missing = matrix->values && plugin_has_flag(invocation->plugin, IOLENS_TAKES_MISSING);
    iolens_feature *columns = NEW(&invocation->arena, iolens_feature, matrix->columns);
    for (size_t i = 0; i < matrix->columns; i++) {
        double *values = alloc_with_guard_page(matrix->rows * sizeof *values, sizeof *values);
        uint32_t *rows = NEW(&invocation->arena, uint32_t, matrix->rows);
        size_t count = 0;
        for (uint32_t row = 0; row < matrix->rows; row++) {
            bool is_missing = has_missing && (row + i + 1) % MISSING_VALUE_PERIOD == 0;
            values[count] = is_missing ? NAN : get_cell(matrix, row, i);
            rows[count] = row;
            count += !is_sparse || values[count] != 0;
        }
        columns[i] =
            (iolens_feature){matrix->names[i], "", "", values, count, is_sparse ? rows : nullptr};
    }
    return wrap_features(&invocation->arena, columns, matrix->columns, matrix->rows);
}

static uint64_t hash_features(const iolens_features *features) {
    uint64_t hash = 0;
    for (size_t i = 0; i < features->column_count; i++)
        hash = 31 * hash + hash_bytes(features->columns[i]->values,
                                      features->columns[i]->value_count * sizeof(double));
    return hash;
}

/* The values start infinite, so that one which the plugin does not set is invalid. */
static iolens_transform_output allocate_output(Invocation *invocation, const TransformPlan *plan,
                                               size_t row_count) {
    double **columns = NEW(&invocation->arena, double *, plan->outputs.count);
    for (size_t i = 0; i < plan->outputs.count; i++) {
        columns[i] = alloc_with_guard_page(row_count * sizeof(double), sizeof(double));
        for (size_t row = 0; row < row_count; row++)
            columns[i][row] = INFINITY;
    }
    return (iolens_transform_output){
        sizeof(iolens_transform_output), plan->outputs.count, columns,
        plan->traits.set_aside_name ? alloc_with_guard_page(row_count, 1) : nullptr};
}

/* With `uses_separate_calls`, applies the state to two separate batches of rows. */
static iolens_status apply_state(Invocation *invocation, const TransformPlan *plan,
                                 size_t state_length, const iolens_features *features,
                                 iolens_transform_output output) {
    iolens_state state = {memcpy(alloc_with_guard_page(state_length, _Alignof(max_align_t)),
                                 plan->state.bytes, state_length),
                          state_length};
    size_t row_count = features->row_count;
    iolens_status status = IOLENS_OK;
    for (size_t first = 0,
                end = invocation->conditions.uses_separate_calls ? row_count / 3 + 1 : row_count;
         status == IOLENS_OK && first < row_count; first = end, end = row_count) {
        iolens_features batch = slice_features(&invocation->arena, features, first, end - first);
        double **columns = NEW(&invocation->arena, double *, output.column_count);
        for (size_t i = 0; i < output.column_count; i++)
            columns[i] = output.columns[i] + first;
        iolens_transform_output batch_output = {output.size, output.column_count, columns,
                                                output.is_set_aside ? output.is_set_aside + first
                                                                    : nullptr};
        status = call_transform_apply(invocation->plugin, &invocation->call.host, state, &batch,
                                      &batch_output);
    }
    return status;
}

static void add_results(Invocation *invocation, TransformPlan plan, const iolens_features *features,
                        iolens_transform_output output) {
    invocation->response.has_content = true;
    for (size_t i = 0; i < plan.operations.count; i++) { /* By field: the struct has padding. */
        ColumnOperation planned = plan.operations.items[i];
        double fields[] = {(double)planned.column, planned.operation.kind, planned.operation.value,
                           planned.operation.divisor};
        hash_result_bytes(invocation, fields, sizeof fields);
    }
    plan.operations.count = 0;
    Message message = {};
    encode_plan(&message, &plan, features->column_count);
    for (size_t i = 0; i < output.column_count; i++)
        MESSAGE_APPEND_ARRAY(&message, output.columns[i], features->row_count);
    MESSAGE_APPEND_ARRAY(&message, output.is_set_aside, features->row_count);
    for (size_t i = 0; i < message.parts.count; i++)
        hash_result_bytes(invocation, message.parts.items[i].bytes, message.parts.items[i].length);
    arena_free(&message.arena);
}

void call_transform(Invocation *invocation) {
    iolens_features fit_features = convert_to_features(invocation, true);
    iolens_features features = convert_to_features(invocation, false);
    uint64_t input_hash = hash_features(&fit_features) + hash_features(&features);
    TransformPlan plan;
    iolens_transform_output output = {};
    iolens_status status = call_transform_fit(invocation->plugin, &invocation->call.host,
                                              &fit_features, &invocation->arena, &plan);
    if (status == IOLENS_OK && plan.state.bytes) {
        for (size_t half = 0; invocation->conditions.truncates_models && half < 2; half++)
            apply_state(invocation, &plan, half * plan.state.length / 2, &features,
                        allocate_output(invocation, &plan, features.row_count));
        output = allocate_output(invocation, &plan, features.row_count);
        status = apply_state(invocation, &plan, plan.state.length, &features, output);
    }
    if (hash_features(&fit_features) + hash_features(&features) != input_hash)
        record_violation(invocation, "the plugin modified its input data");
    if (begin_result(invocation, take_call_result(invocation, status)))
        add_results(invocation, plan, &features, output);
}
