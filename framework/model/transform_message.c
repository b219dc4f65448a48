#include "model/transform_message.h"

#include "base/string_utils.h"

void encode_features(Message *message, const iolens_features *features) {
    MESSAGE_APPEND_VALUE(message, size_t, features->row_count);
    MESSAGE_APPEND_VALUE(message, size_t, features->column_count);
    for (size_t i = 0; i < features->column_count; i++) {
        const iolens_feature *column = features->columns[i];
        message_append_string(message, column->name);
        message_append_string(message, column->unit);
        message_append_string(message, column->meaning);
        MESSAGE_APPEND_ARRAY(message, column->values, column->value_count);
        MESSAGE_APPEND_ARRAY(message, column->row_indexes, column->value_count);
    }
}

iolens_features decode_features(Message *message) {
    size_t row_count = MESSAGE_READ_VALUE(message, size_t);
    size_t column_count = MESSAGE_READ_VALUE(message, size_t);
    iolens_feature *columns = NEW(&message->arena, iolens_feature, column_count);
    for (size_t i = 0; i < column_count; i++) {
        columns[i].name = message_read_pointer(message);
        columns[i].unit = message_read_pointer(message);
        columns[i].meaning = message_read_pointer(message);
        iolens_state values = message_read_bytes(message);
        columns[i].values = values.bytes;
        columns[i].value_count = values.length / sizeof(double);
        columns[i].row_indexes = message_read_pointer(message);
    }
    return wrap_features(&message->arena, columns, column_count, row_count);
}

void encode_plan(Message *message, const TransformPlan *plan, size_t column_count) {
    for (size_t i = 0; i < column_count; i++)
        message_append_string(message, plan->drop_reasons[i]);
    MESSAGE_APPEND_ARRAY(message, plan->operations.items, plan->operations.count);
    MESSAGE_APPEND_VALUE(message, size_t, plan->outputs.count);
    for (size_t i = 0; i < plan->outputs.count; i++) {
        message_append_string(message, plan->outputs.items[i].name);
        message_append_string(message, plan->outputs.items[i].unit);
        message_append_string(message, plan->outputs.items[i].meaning);
    }
    message_append(message, plan->state.bytes, plan->state.length);
    message_append_string(message, plan->required_meaning);
    message_append_string(message, plan->traits.set_aside_name);
    message_append_string(message, plan->traits.set_aside_description);
    message_append_string(message, plan->traits.uniform_reason);
    MESSAGE_APPEND_ARRAY(message, &plan->traits.min_spread, 1);
    MESSAGE_APPEND_VALUE(message, size_t, plan->row_policy.sorts_rows);
    message_append_string(message, plan->row_policy.weight_meaning);
    MESSAGE_APPEND_ARRAY(message, &plan->row_policy.class_radius, 1);
}

static const char *decode_string(Message *message, Arena *arena) {
    return copy_string(arena, message_read_pointer(message));
}

TransformPlan decode_plan(Message *message, size_t column_count, Arena *arena) {
    TransformPlan plan = {.drop_reasons = NEW(arena, const char *, column_count)};
    for (size_t i = 0; i < column_count; i++)
        plan.drop_reasons[i] = decode_string(message, arena);
    iolens_state operations = message_read_copy(message, arena);
    plan.operations.items = (ColumnOperation *)operations.bytes;
    plan.operations.count = operations.length / sizeof(ColumnOperation);
    plan.outputs.count = MESSAGE_READ_VALUE(message, size_t);
    plan.outputs.items = NEW(arena, iolens_column, plan.outputs.count);
    for (size_t i = 0; i < plan.outputs.count; i++) {
        plan.outputs.items[i].name = decode_string(message, arena);
        plan.outputs.items[i].unit = decode_string(message, arena);
        plan.outputs.items[i].meaning = decode_string(message, arena);
    }
    plan.state = message_read_copy(message, arena);
    plan.required_meaning = decode_string(message, arena);
    plan.traits.set_aside_name = decode_string(message, arena);
    plan.traits.set_aside_description = decode_string(message, arena);
    plan.traits.uniform_reason = decode_string(message, arena);
    plan.traits.min_spread = MESSAGE_READ_VALUE(message, double);
    plan.row_policy.sorts_rows = MESSAGE_READ_VALUE(message, size_t) != 0;
    plan.row_policy.weight_meaning = decode_string(message, arena);
    plan.row_policy.class_radius = MESSAGE_READ_VALUE(message, double);
    return plan;
}
