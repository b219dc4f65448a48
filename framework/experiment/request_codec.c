#include "experiment/request_codec.h"

static void message_append_matrix(Message *message, const iolens_matrix *matrix) {
    size_t nonzero_count = matrix->row_starts ? matrix->row_starts[matrix->rows] : 0;
    MESSAGE_APPEND_VALUE(message, size_t, matrix->rows);
    MESSAGE_APPEND_VALUE(message, size_t, matrix->columns);
    for (size_t i = 0; i < matrix->columns; i++)
        message_append_string(message, matrix->names[i]);
    MESSAGE_APPEND_ARRAY(message, matrix->values, matrix->rows * matrix->columns);
    MESSAGE_APPEND_ARRAY(message, matrix->row_starts, matrix->rows + 1);
    MESSAGE_APPEND_ARRAY(message, matrix->cell_columns, nonzero_count);
    MESSAGE_APPEND_ARRAY(message, matrix->cell_values, nonzero_count);
}

static const iolens_matrix *message_read_matrix(Message *message) {
    iolens_matrix *matrix = NEW(&message->arena, iolens_matrix, 1);
    matrix->size = sizeof *matrix;
    matrix->rows = MESSAGE_READ_VALUE(message, size_t);
    matrix->columns = MESSAGE_READ_VALUE(message, size_t);
    const char **names = NEW(&message->arena, const char *, matrix->columns);
    for (size_t i = 0; i < matrix->columns; i++)
        names[i] = message_read_pointer(message);
    matrix->names = names;
    matrix->values = message_read_pointer(message);
    matrix->row_starts = message_read_pointer(message);
    matrix->cell_columns = message_read_pointer(message);
    matrix->cell_values = message_read_pointer(message);
    return matrix;
}

static void message_append_points(Message *message, const iolens_points *points) {
    message_append_matrix(message, points->all);
    message_append_matrix(message, points->distinct);
    MESSAGE_APPEND_ARRAY(message, points->weights, points->distinct->rows);
    MESSAGE_APPEND_ARRAY(message, points->distinct_of, points->all->rows);
}

static const iolens_points *message_read_points(Message *message) {
    iolens_points *points = NEW(&message->arena, iolens_points, 1);
    points->size = sizeof *points;
    points->all = message_read_matrix(message);
    points->distinct = message_read_matrix(message);
    points->weights = message_read_pointer(message);
    points->distinct_of = message_read_pointer(message);
    return points;
}

void encode_selection_request(Message *message, SelectionRequest request) {
    message_append_matrix(message, request.features);
    MESSAGE_APPEND_ARRAY(message, request.target, request.features->rows);
    MESSAGE_APPEND_VALUE(message, size_t, request.top);
}

SelectionRequest decode_selection_request(Message *message) {
    SelectionRequest request = {message_read_matrix(message)};
    request.target = message_read_pointer(message);
    request.top = MESSAGE_READ_VALUE(message, size_t);
    return request;
}

void encode_selection_reply(Message *message, SelectionReply reply, size_t feature_count) {
    message_append_call_result(message, reply.result);
    MESSAGE_APPEND_ARRAY(message, reply.scores, feature_count);
    MESSAGE_APPEND_ARRAY(message, reply.order, feature_count);
}

SelectionReply decode_selection_reply(Message *message) {
    SelectionReply reply = {message_read_call_result(message)};
    reply.scores = message_read_pointer(message);
    reply.order = message_read_pointer(message);
    return reply;
}

void encode_fit_request(Message *message, FitRequest request) {
    message_append_points(message, request.points);
    MESSAGE_APPEND_ARRAY(message, request.k_values, request.k_count);
}

FitRequest decode_fit_request(Message *message) {
    const iolens_points *points = message_read_points(message);
    iolens_state k_values = message_read_bytes(message);
    return (FitRequest){points, k_values.bytes, k_values.length / sizeof(size_t)};
}

void encode_fit_reply(Message *message, FitReply reply, size_t row_count) {
    message_append_call_result(message, reply.result);
    if (reply.result.status != IOLENS_OK)
        return;
    message_append(message, arena_copy(&message->arena, &reply.summary, 1, sizeof reply.summary),
                   sizeof reply.summary);
    MESSAGE_APPEND_ARRAY(message, reply.labels, row_count);
    message_append(message, reply.model.bytes, reply.model.length);
    MESSAGE_APPEND_ARRAY(message, reply.label_map, reply.label_map_length);
}

FitReply decode_fit_reply(Message *message, Arena *arena) {
    FitReply reply = {message_read_call_result(message)};
    if (reply.result.status != IOLENS_OK)
        return reply;
    reply.summary = MESSAGE_READ_VALUE(message, FitSummary);
    reply.labels = (int32_t *)message_read_copy(message, arena).bytes;
    reply.model = message_read_copy(message, arena);
    iolens_state label_map = message_read_copy(message, arena);
    reply.label_map = (int32_t *)label_map.bytes;
    reply.label_map_length = label_map.length / sizeof *reply.label_map;
    return reply;
}

void encode_score_request(Message *message, ScoreRequest request) {
    size_t row_count = request.points ? request.points->all->rows : 0;
    MESSAGE_APPEND_VALUE(message, bool, request.points != nullptr);
    if (request.points)
        message_append_points(message, request.points);
    MESSAGE_APPEND_ARRAY(message, request.known_labels, row_count);
    MESSAGE_APPEND_VALUE(message, size_t, request.known_class_count);
    MESSAGE_APPEND_VALUE(message, size_t, request.input_count);
    MESSAGE_APPEND_VALUE(message, size_t, request.labeling_count);
    for (size_t i = 0; i < request.labeling_count; i++) {
        MESSAGE_APPEND_ARRAY(message, request.labelings[i].inputs, request.input_count);
        MESSAGE_APPEND_ARRAY(message, request.labelings[i].labels, row_count);
        MESSAGE_APPEND_VALUE(message, size_t, request.labelings[i].cluster_count);
    }
}

ScoreRequest decode_score_request(Message *message) {
    ScoreRequest request = {MESSAGE_READ_VALUE(message, bool) ? message_read_points(message)
                                                              : nullptr};
    request.known_labels = message_read_pointer(message);
    request.known_class_count = MESSAGE_READ_VALUE(message, size_t);
    request.input_count = MESSAGE_READ_VALUE(message, size_t);
    request.labeling_count = MESSAGE_READ_VALUE(message, size_t);
    request.labelings = NEW(&message->arena, ScoreInput, request.labeling_count);
    for (size_t i = 0; i < request.labeling_count; i++) {
        request.labelings[i].inputs = message_read_pointer(message);
        request.labelings[i].labels = message_read_pointer(message);
        request.labelings[i].cluster_count = MESSAGE_READ_VALUE(message, size_t);
    }
    return request;
}

void encode_score_reply(Message *message, ScoreReply reply) {
    message_append_call_result(message, reply.result);
    MESSAGE_APPEND_VALUE(message, double, reply.score);
}

ScoreReply decode_score_reply(Message *message) {
    ScoreReply reply = {message_read_call_result(message)};
    reply.score = MESSAGE_READ_VALUE(message, double);
    return reply;
}
