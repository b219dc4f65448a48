#include "model/transform_call.h"

#include "base/string_utils.h"
#include "common/try.h"

#include <float.h>

typedef struct {
    iolens_transform_fit api; /* First, so that its functions find the rest from it. */
    Arena *arena;
    TransformPlan *plan;
    NameIndex output_names;
    const char *error;
} PlanBuilder;

static bool check_column_index(PlanBuilder *builder, const char *function, size_t column) {
    size_t column_count = builder->api.features->column_count;
    if (column >= column_count)
        builder->error =
            arena_format(builder->arena, "%s(column=%zu) is out of range (column_count=%zu)",
                         function, column, column_count);
    return column < column_count;
}

static void drop_column(iolens_transform_fit *fit, size_t column, const char *reason) {
    PlanBuilder *builder = (PlanBuilder *)fit;
    if (check_column_index(builder, "drop_column", column))
        builder->plan->drop_reasons[column] = copy_string(builder->arena, reason ? reason : "");
}

static void add_operation(iolens_transform_fit *fit, size_t column, iolens_operation operation) {
    PlanBuilder *builder = (PlanBuilder *)fit;
    if ((size_t)operation.kind >= OPERATION_KIND_COUNT || !isfinite(operation.value) ||
        !isfinite(operation.divisor) ||
        (operation.kind == IOLENS_OPERATION_SCALE && operation.divisor == 0))
        builder->error =
            arena_format(builder->arena, "add_operation(kind=%d, value=%g, divisor=%g) is invalid",
                         (int)operation.kind, operation.value, operation.divisor);
    else if (check_column_index(builder, "add_operation", column))
        PUSH(builder->arena, builder->plan->operations, {column, operation});
}

static void add_output(iolens_transform_fit *fit, const char *name, const char *unit,
                       const char *meaning) {
    PlanBuilder *builder = (PlanBuilder *)fit;
    Arena *arena = builder->arena;
    name = copy_string(arena, name ? name : "");
    if (!*name ||
        name_index_add(arena, &builder->output_names, name) < builder->plan->outputs.count)
        builder->error = arena_format(arena, "add_output(name='%s') is empty or repeated", name);
    else
        PUSH(arena, builder->plan->outputs,
             {name, .unit = copy_string(arena, unit ? unit : ""),
              .meaning = copy_string(arena, meaning ? meaning : "")});
}

static void keep_state(iolens_transform_fit *fit, const void *state, size_t length) {
    PlanBuilder *builder = (PlanBuilder *)fit;
    builder->plan->state = (iolens_state){arena_copy(builder->arena, state, length, 1), length};
}

iolens_status call_transform_fit(const Plugin *plugin, iolens_host *host,
                                 const iolens_features *features, Arena *arena,
                                 TransformPlan *plan) {
    *plan = (TransformPlan){.drop_reasons = NEW(arena, const char *, features->column_count)};
    PlanBuilder builder = {{sizeof(iolens_transform_fit), features, drop_column, add_operation,
                            add_output, .keep_state = keep_state},
                           arena,
                           .plan = plan};
    iolens_transform_fit *fit = &builder.api;
    TRY(plugin->transform.fit(host, fit));
    if (plan->outputs.count && !plan->state.bytes)
        keep_state(fit, "", 0);
    if (plan->state.bytes && !plugin->transform.apply)
        builder.error = "`fit` added an output or kept a state, but the vtable has no `apply`";
    if (fit->required_meaning && !fit->set_aside_name)
        builder.error = "`fit` set `required_meaning` without `set_aside_name`";
    if (fit->weight_meaning && !(fit->class_radius > 0 && isfinite(fit->class_radius)))
        builder.error = arena_format(
            arena, "`fit` set `weight_meaning`, so class_radius=%g must be positive and finite",
            fit->class_radius);
    if (builder.error)
        return host->fail(host, IOLENS_FAILED, "%s", builder.error);
    plan->required_meaning = copy_string(arena, fit->required_meaning);
    plan->traits = (TransformTraits){copy_string(arena, fit->set_aside_name),
                                     copy_string(arena, fit->set_aside_description),
                                     copy_string(arena, fit->uniform_reason), fit->min_spread};
    plan->row_policy =
        (RowPolicy){fit->sorts_rows, copy_string(arena, fit->weight_meaning), fit->class_radius};
    return IOLENS_OK;
}

iolens_status call_transform_apply(const Plugin *plugin, iolens_host *host, iolens_state state,
                                   const iolens_features *features,
                                   iolens_transform_output *output) {
    TRY(plugin->transform.apply(host, state, features, output));
    for (size_t i = 0; i < output->column_count; i++) {
        const double *values = output->columns[i];
        if (are_all_bounded(values, features->row_count, DBL_MAX))
            continue;
        for (size_t row = 0; row < features->row_count; row++) {
            if (isfinite(values[row]) ||
                (isnan(values[row]) && (plugin_has_flag(plugin, IOLENS_TAKES_MISSING) ||
                                        (output->is_set_aside && output->is_set_aside[row]))))
                continue;
            return host->fail(host, IOLENS_FAILED,
                              "`apply` left output %zu at %g in row %zu; it must be finite", i,
                              values[row], row);
        }
    }
    return IOLENS_OK;
}

iolens_features wrap_features(Arena *arena, const iolens_feature *columns, size_t column_count,
                              size_t row_count) {
    const iolens_feature **pointers = NEW(arena, const iolens_feature *, column_count);
    for (size_t i = 0; i < column_count; i++)
        pointers[i] = &columns[i];
    return (iolens_features){sizeof(iolens_features), row_count, column_count, pointers};
}

iolens_features slice_features(Arena *arena, const iolens_features *features, size_t first_row,
                               size_t row_count) {
    iolens_feature *columns = NEW(arena, iolens_feature, features->column_count);
    for (size_t i = 0; i < features->column_count; i++) {
        columns[i] = *features->columns[i];
        columns[i].values += first_row;
        columns[i].value_count = row_count;
    }
    return wrap_features(arena, columns, features->column_count, row_count);
}
