/* Labels rows by a model. */
#include "model/model.h"

#include "base/console.h"
#include "common/minmax.h"
#include "model/nearest.h"
#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "runtime/labels.h"
#include "runtime/progress.h"
#include "runtime/tasks.h"

#include <string.h>

enum { ROWS_PER_TASK = 2048 };

typedef struct {
    Projection projection;
    const Column *required_column;
    NearestTree tree;
    const char **feature_names;
    const uint32_t *rows;
    size_t row_count;
    int32_t *labels;
    double *distances;
    bool has_failed;
} Prediction;

static CallResult call_clusterer(const Model *model, const iolens_matrix *points, int32_t *labels,
                                 Arena *arena) {
    Call call;
    iolens_host *host = call_begin(&call, model->plugin->descriptor.name, model->settings, 1, 0);
    return call_end(&call,
                    model->plugin->cluster.place(host, model->fitted.bytes, model->fitted.length,
                                                 points, labels),
                    arena);
}

static bool is_set_aside(const Prediction *prediction, size_t row) {
    FittedTransforms transforms = prediction->projection.model->transforms;
    for (size_t i = 0; i < transforms.count; i++)
        if (transforms.items[i]->has_row_mask && transforms.items[i]->is_set_aside[row])
            return true;
    return prediction->required_column &&
           isnan(column_get_number(prediction->required_column, row));
}

/* Maps the plugin's label to a cluster. Without a usable label, the nearest exemplar decides. */
static int32_t resolve_label(const Prediction *prediction, const double *point,
                             int32_t plugin_label, double *distance) {
    const Model *model = prediction->projection.model;
    bool is_valid = model->plugin && is_valid_label(plugin_label, model->numbers.count);
    bool is_noise = is_valid && plugin_label == IOLENS_NOISE;
    bool is_mapped = is_valid && !is_noise && model->numbers.items[plugin_label] >= 0;
    Neighbor nearest = {};
    if (prediction->distances || !(is_mapped || is_noise))
        nearest = find_nearest_point(&prediction->tree, point, SIZE_MAX);
    *distance = nearest.distance;
    return is_mapped  ? model->numbers.items[plugin_label]
           : is_noise ? IOLENS_NOISE
                      : model->exemplar_labels[nearest.index];
}

/* The reply is the error message or NULL, the labels and the distances. */
static void predict_batch(void *shared, size_t task, Message *reply) {
    const Prediction *prediction = shared;
    const Model *model = prediction->projection.model;
    const uint32_t *rows = prediction->rows + task * ROWS_PER_TASK;
    size_t count = min_size(ROWS_PER_TASK, prediction->row_count - task * ROWS_PER_TASK);
    size_t dimensions = model->features.count;
    Arena arena = {};
    double *points = NEW(&arena, double, count *dimensions);
    double *distances = NEW(&reply->arena, double, count);
    int32_t *labels = NEW(&reply->arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        project_row(&prediction->projection, rows[i], points + i * dimensions);
    iolens_matrix matrix = {sizeof matrix, count, dimensions, prediction->feature_names,
                            .values = points};
    message_append_string(reply, model->plugin
                                     ? call_clusterer(model, &matrix, labels, &reply->arena).message
                                     : nullptr);
    for (size_t i = 0; i < count && !is_interrupted(); i++)
        labels[i] = is_set_aside(prediction, rows[i])
                        ? model->set_aside_cluster
                        : find_region_label(model, points + i * dimensions,
                                            resolve_label(prediction, points + i * dimensions,
                                                          labels[i], &distances[i]));
    MESSAGE_APPEND_ARRAY(reply, labels, count);
    MESSAGE_APPEND_ARRAY(reply, distances, prediction->distances ? count : 0);
    progress_advance((double)count);
    arena_free(&arena);
}

static void handle_batch_result(void *shared, size_t task, TaskResult *result) {
    Prediction *prediction = shared;
    const Plugin *plugin = prediction->projection.model->plugin;
    const char *error =
        result->crash_reason ? result->crash_reason : message_read_pointer(&result->reply);
    if (error && !prediction->has_failed && !is_interrupted())
        log_message("%s cannot assign the rows: %s", plugin ? plugin->descriptor.name : "iolens",
                    error);
    prediction->has_failed |= error != nullptr;
    if (error)
        return;
    iolens_state labels = message_read_bytes(&result->reply),
                 distances = message_read_bytes(&result->reply);
    memcpy(prediction->labels + task * ROWS_PER_TASK, labels.bytes, labels.length);
    if (prediction->distances)
        memcpy(prediction->distances + task * ROWS_PER_TASK, distances.bytes, distances.length);
}

bool predict_labels(const Model *model, const Table *table, const uint32_t *rows, size_t count,
                    int32_t *labels, double *distances) {
    if (!check_feature_columns(model->features, table))
        return false;
    Arena arena = {};
    Prediction prediction = {
        create_projection(&arena, model, table),
        model->required_column_name ? table_find_column(table, model->required_column_name)
                                    : nullptr,
        build_nearest_tree(&arena, model->exemplars, model->exemplar_count, model->features.count),
        NEW(&arena, const char *, model->features.count),
        rows,
        count,
        labels,
        .distances = distances};
    for (size_t i = 0; i < model->features.count; i++)
        prediction.feature_names[i] = model->features.items[i].name;
    tasks_run_isolated(&(TaskSet){
        ceil_div(count, ROWS_PER_TASK), &prediction, predict_batch, handle_batch_result,
        .run_in_process = !model->plugin || plugin_has_flag(model->plugin, IOLENS_NEVER_CRASHES)});
    arena_free(&arena);
    return !prediction.has_failed && !is_interrupted();
}
