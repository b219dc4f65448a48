/* Handles a score request: calls one metric on a list of labelings. */
#include "experiment/handlers.h"

#include "runtime/interrupt.h"
#include "runtime/pool.h"

#include <math.h>

typedef struct {
    iolens_labeling api; /* Must be first: call_metric casts it to LabelingState. */
    const double *inputs;
    CallResult result;
    Arena arena;
} LabelingState;

typedef struct {
    const Request *request;
    const iolens_points *points;
    iolens_labeling **labelings;
    size_t labelings_per_call;
} MetricContext;

static void call_metric(void *context, size_t index) {
    const MetricContext *metric_context = context;
    const Request *request = metric_context->request;
    const iolens_metric_vtable *vtable = &request->plugin->metric;
    iolens_labeling **labelings = metric_context->labelings + index;
    LabelingState *first = (LabelingState *)labelings[0];
    Call call;
    iolens_host *host = call_begin(&call, request->plugin->descriptor.name, request->settings,
                                   request->seed, (double)metric_context->labelings_per_call);
    iolens_status status = IOLENS_OK;
    if (is_interrupted())
        status = IOLENS_CANCELLED;
    else if (vtable->derive)
        first->api.score = vtable->derive(host, first->inputs);
    else if (vtable->score_many)
        status = vtable->score_many(host, metric_context->points, labelings,
                                    metric_context->labelings_per_call);
    else
        status = vtable->score(host, metric_context->points, &first->api);
    CallResult result = call_end(&call, status, &first->arena);
    for (size_t i = 0; i < metric_context->labelings_per_call; i++)
        ((LabelingState *)labelings[i])->result = result;
}

void handle_score_request(Request *request, Message *reply) {
    const iolens_metric_vtable *vtable = &request->plugin->metric;
    ScoreRequest decoded = decode_score_request(&request->data);
    size_t labeling_count = decoded.labeling_count;
    bool is_single_call = vtable->score_many && !vtable->derive;
    MetricContext metric_context = {request, decoded.points,
                                    NEW(&reply->arena, iolens_labeling *, labeling_count),
                                    is_single_call ? labeling_count : 1};
    LabelingState *labelings = NEW(&reply->arena, LabelingState, labeling_count);
    for (size_t i = 0; i < labeling_count; i++) {
        const ScoreInput *input = &decoded.labelings[i];
        labelings[i] =
            (LabelingState){{sizeof(iolens_labeling), input->labels, input->cluster_count,
                             decoded.known_labels, decoded.known_class_count, NAN},
                            input->inputs};
        metric_context.labelings[i] = &labelings[i].api;
    }
    pool_run(is_single_call ? 1 : labeling_count, call_metric, &metric_context);
    for (LabelingState *labeling = labelings; labeling < labelings + labeling_count; labeling++) {
        arena_merge(&reply->arena, &labeling->arena);
        encode_score_reply(reply, (ScoreReply){labeling->result, labeling->api.score});
    }
}
