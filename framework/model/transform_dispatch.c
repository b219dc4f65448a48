#include "model/transform_dispatch.h"

#include "base/console.h"
#include "common/minmax.h"
#include "model/transform_message.h"
#include "runtime/call.h"
#include "runtime/interrupt.h"

/* Large, because a plugin may start a process for each batch. */
constexpr size_t ROWS_PER_BATCH = 65536;
/* A model stores no seed, and `assign` must reproduce the run. */
constexpr uint64_t APPLY_SEED = 1;

typedef struct {
    bool is_fit, has_row_mask;
    size_t output_count;
} RequestHeader;

typedef struct {
    Arena *arena;
    const Plugin *plugin;
    const Settings *settings;
    uint64_t seed;
    const iolens_features *features;
    TransformPlan *plan;        /* For `fit`. */
    FittedTransform *transform; /* For `apply`, as is `table_rows`. */
    const uint32_t *table_rows;
    bool has_failed;
} TransformDispatch;

static void handle_fit_request(Request *request, const iolens_features *features, Message *reply) {
    TransformPlan *plan = NEW(&reply->arena, TransformPlan, 1);
    Call call;
    iolens_host *host =
        call_begin(&call, request->plugin->descriptor.name, request->settings, request->seed, 0);
    iolens_status status = call_transform_fit(request->plugin, host, features, &reply->arena, plan);
    message_append_call_result(reply, call_end(&call, status, &reply->arena));
    encode_plan(reply, plan, features->column_count);
}

static iolens_transform_output allocate_output(Arena *arena, RequestHeader header,
                                               size_t row_count) {
    double **columns = NEW(arena, double *, header.output_count);
    for (size_t i = 0; i < header.output_count; i++)
        columns[i] = NEW(arena, double, row_count);
    return (iolens_transform_output){sizeof(iolens_transform_output), header.output_count, columns,
                                     header.has_row_mask ? NEW(arena, bool, row_count) : nullptr};
}

static CallResult run_apply(Arena *arena, const Plugin *plugin, const Settings *settings,
                            iolens_state state, const iolens_features *features,
                            iolens_transform_output *output) {
    Call call;
    iolens_host *host = call_begin(&call, plugin->descriptor.name, settings, APPLY_SEED, 0);
    return call_end(&call, call_transform_apply(plugin, host, state, features, output), arena);
}

/* Request: the header, the features and, for `apply`, the state. Reply: the status, then the plan,
 * or each output column and the row mask. */
void handle_transform_request(Request *request, Message *reply) {
    RequestHeader header = MESSAGE_READ_VALUE(&request->data, RequestHeader);
    iolens_features features = decode_features(&request->data);
    if (header.is_fit) {
        handle_fit_request(request, &features, reply);
        return;
    }
    iolens_transform_output output = allocate_output(&reply->arena, header, features.row_count);
    message_append_call_result(reply,
                               run_apply(&reply->arena, request->plugin, request->settings,
                                         message_read_bytes(&request->data), &features, &output));
    for (size_t i = 0; i < output.column_count; i++)
        MESSAGE_APPEND_ARRAY(reply, output.columns[i], features.row_count);
    MESSAGE_APPEND_ARRAY(reply, output.is_set_aside, features.row_count);
}

static RequestHeader make_header(const FittedTransform *transform) {
    return transform ? (RequestHeader){false, transform->has_row_mask, transform->outputs.count}
                     : (RequestHeader){.is_fit = true};
}

static void build_request(void *shared, ItemRange batch, Request *request) {
    const TransformDispatch *dispatch = shared;
    *request = (Request){dispatch->plugin, dispatch->settings, .seed = dispatch->seed};
    Message *data = &request->data;
    RequestHeader header = make_header(dispatch->transform);
    MESSAGE_APPEND_VALUE(data, RequestHeader, header.is_fit, header.has_row_mask,
                         header.output_count);
    if (header.is_fit) {
        encode_features(data, dispatch->features);
        return;
    }
    size_t first_row = batch.first * ROWS_PER_BATCH;
    iolens_features features =
        slice_features(&data->arena, dispatch->features, first_row,
                       min_size(ROWS_PER_BATCH, dispatch->features->row_count - first_row));
    encode_features(data, &features);
    message_append(data, dispatch->transform->state.bytes, dispatch->transform->state.length);
}

/* Reports only the first failure. `description` follows the plugin's name. */
static void report_failure(TransformDispatch *dispatch, const char *description) {
    if (!dispatch->has_failed && !is_interrupted())
        log_message("the transform '%s' %s", dispatch->plugin->descriptor.name, description);
    dispatch->has_failed = true;
}

static void handle_crash(void *shared, size_t, const char *crash_reason) {
    report_failure(shared, crash_reason);
}

static bool check_status(TransformDispatch *dispatch, CallResult result) {
    if (result.status != IOLENS_OK)
        report_failure(dispatch,
                       arena_format(dispatch->arena, "%s: %s",
                                    result.status == IOLENS_REFUSED ? "refused" : "failed",
                                    result.message));
    return result.status == IOLENS_OK;
}

static void handle_reply(void *shared, ItemRange batch, Message *reply) {
    TransformDispatch *dispatch = shared;
    if (!check_status(dispatch, message_read_call_result(reply)))
        return;
    const FittedTransform *transform = dispatch->transform;
    if (!transform) {
        *dispatch->plan = decode_plan(reply, dispatch->features->column_count, dispatch->arena);
        return;
    }
    const uint32_t *table_rows = dispatch->table_rows + batch.first * ROWS_PER_BATCH;
    for (size_t i = 0; i < transform->outputs.count; i++) {
        iolens_state values = message_read_bytes(reply);
        for (size_t row = 0; row < values.length / sizeof(double); row++)
            transform->outputs.items[i].numbers[table_rows[row]] =
                ((const double *)values.bytes)[row];
    }
    iolens_state mask = message_read_bytes(reply);
    for (size_t row = 0; row < mask.length; row++)
        transform->is_set_aside[table_rows[row]] = ((const bool *)mask.bytes)[row];
}

static bool dispatch_batches(TransformDispatch *dispatch, size_t batch_count) {
    ItemRangeList batches = {};
    for (size_t i = 0; i < batch_count; i++)
        PUSH(dispatch->arena, batches, {i, 1});
    dispatch_requests(&(DispatchCallbacks){dispatch->plugin, dispatch, build_request,
                                           handle_transform_request, handle_reply, handle_crash},
                      batches);
    return !dispatch->has_failed && !is_interrupted();
}

bool dispatch_transform_fit(Arena *arena, const Plugin *plugin, const Settings *settings,
                            uint64_t seed, const iolens_features *features, TransformPlan *plan) {
    return dispatch_batches(
        &(TransformDispatch){arena, plugin, settings, seed, features, .plan = plan}, 1);
}

bool dispatch_transform_apply(Arena *arena, FittedTransform *transform, const FeatureFrame *frame,
                              const iolens_features *features) {
    size_t table_row_count = frame->table->row_count;
    bool has_all_rows = frame->rows == table_row_count;
    iolens_transform_output output =
        allocate_output(arena, make_header(transform), table_row_count);
    transform->is_set_aside = output.is_set_aside;
    for (size_t i = 0; i < output.column_count; i++) {
        transform->outputs.items[i].numbers = output.columns[i];
        for (size_t row = 0; !has_all_rows && row < table_row_count; row++)
            output.columns[i][row] = NAN;
    }
    TransformDispatch dispatch = {arena,
                                  transform->plugin,
                                  transform->settings,
                                  .features = features,
                                  .transform = transform,
                                  .table_rows = frame->table_rows};
    /* In this process the plugin can write the results in place, which saves a copy. */
    if (has_all_rows && frame->rows > 0 && get_rank_count() == 1 &&
        plugin_has_flag(transform->plugin, IOLENS_NEVER_CRASHES))
        return check_status(&dispatch, run_apply(arena, transform->plugin, transform->settings,
                                                 transform->state, features, &output));
    return dispatch_batches(&dispatch, ceil_div(frame->rows, ROWS_PER_BATCH));
}
