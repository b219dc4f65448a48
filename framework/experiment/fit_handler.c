/* Handles a fit request: calls the clusterer, validates its labels and sorts its clusters by size.
 */
#include "experiment/handlers.h"

#include "common/sort.h"
#include "runtime/interrupt.h"
#include "runtime/labels.h"
#include "runtime/pool.h"

#include <math.h>

typedef struct {
    iolens_fit api; /* Must be first: callbacks cast it to FitState. */
    Arena arena;
    CallResult result;
    FitSummary summary;
    iolens_state model;
    LIST(int32_t) label_map;
} FitState;

typedef struct {
    const Request *request;
    const iolens_points *points;
    iolens_fit **fits;
    size_t fit_count;
} FitContext;

static void set_fit_status(iolens_fit *api, iolens_status status, const char *message) {
    FitState *fit = (FitState *)api;
    fit->result = make_call_result(&fit->arena, status, message);
}

static void store_model(iolens_fit *api, const void *model, size_t length) {
    FitState *fit = (FitState *)api;
    fit->model = (iolens_state){arena_copy(&fit->arena, model, length, 1), length};
}

/* Relabels the clusters by descending size, breaking ties by first row, and fills in the summary.
 */
static void relabel_by_size(FitState *fit, size_t row_count) {
    Arena *arena = &fit->arena;
    int32_t *labels = fit->api.labels;
    size_t label_count = 0, cluster_count = 0, clustered_row_count = 0;
    for (size_t row = 0; row < row_count; row++)
        label_count = labels[row] >= (int64_t)label_count ? (size_t)labels[row] + 1 : label_count;
    uint32_t *cluster_sizes = NEW(arena, uint32_t, label_count);
    SortItem *cluster_order = NEW(arena, SortItem, 2 * label_count);
    for (size_t row = 0; row < row_count; row++)
        if (labels[row] != IOLENS_NOISE && cluster_sizes[labels[row]]++ == 0)
            cluster_order[cluster_count++].index = (uint32_t)labels[row];
    for (size_t i = 0; i < cluster_count; i++)
        cluster_order[i].key = row_count - cluster_sizes[cluster_order[i].index];
    sort_items(cluster_order, cluster_count);
    int32_t *label_map = fit->label_map.items = NEW(arena, int32_t, label_count);
    fit->label_map.count = fit->model.bytes ? label_count : 0;
    for (size_t label = 0; label < label_count; label++) {
        label_map[label] = -1;
        clustered_row_count += cluster_sizes[label];
    }
    for (size_t i = 0; i < cluster_count; i++)
        label_map[cluster_order[i].index] = (int32_t)i;
    for (size_t row = 0; row < row_count; row++)
        if (labels[row] != IOLENS_NOISE)
            labels[row] = label_map[labels[row]];
    fit->summary = (FitSummary){
        cluster_count, isfinite(fit->api.objective) ? fit->api.objective : NAN,
        cluster_count ? (double)cluster_sizes[cluster_order[0].index] / (double)row_count : 0,
        (double)(row_count - clustered_row_count) / (double)row_count};
}

/* Runs all fits if the plugin has `sweep`, otherwise one. Index 0 is the largest k, which is the
 * slowest. */
static void call_clusterer(void *context, size_t index) {
    const FitContext *fit_context = context;
    const Request *request = fit_context->request;
    const iolens_cluster_vtable *vtable = &request->plugin->cluster;
    size_t fit_count = vtable->sweep ? fit_context->fit_count : 1,
           row_count = fit_context->points->all->rows;
    iolens_fit **fits = fit_context->fits + fit_context->fit_count - fit_count - index;
    for (size_t i = 0; i < fit_count; i++) {
        fits[i]->labels = NEW(&((FitState *)fits[i])->arena, int32_t, row_count);
        clear_labels(fits[i]->labels, row_count);
    }
    Call call;
    iolens_host *host = call_begin(&call, request->plugin->descriptor.name, request->settings,
                                   request->seed, (double)fit_count);
    iolens_status status = is_interrupted() ? IOLENS_CANCELLED
                           : vtable->sweep
                               ? vtable->sweep(host, fit_context->points, fits, fit_count)
                               : vtable->fit(host, fit_context->points, fits[0]);
    CallResult result = call_end(&call, status, &((FitState *)fits[0])->arena);
    for (size_t i = 0; i < fit_count; i++) {
        FitState *fit = (FitState *)fits[i];
        fit->result = result.status == IOLENS_OK ? fit->result : result;
        if (fit->result.status != IOLENS_OK)
            continue;
        const char *error = validate_labels(&fit->arena, fit->api.labels, row_count);
        if (error)
            fit->result =
                (CallResult){IOLENS_FAILED, arena_format(&fit->arena, "the plugin %s", error)};
        else
            relabel_by_size(fit, row_count);
    }
}

void handle_cluster_request(Request *request, Message *reply) {
    FitRequest decoded = decode_fit_request(&request->data);
    FitContext fit_context = {request, decoded.points, .fit_count = decoded.k_count};
    fit_context.fits = NEW(&reply->arena, iolens_fit *, fit_context.fit_count);
    FitState *fits = NEW(&reply->arena, FitState, fit_context.fit_count);
    for (size_t i = 0; i < fit_context.fit_count; i++) {
        fits[i].api = (iolens_fit){sizeof(iolens_fit), decoded.k_values[i], nullptr, NAN,
                                   set_fit_status,     store_model};
        fit_context.fits[i] = &fits[i].api;
    }
    pool_run(request->plugin->cluster.sweep ? 1 : fit_context.fit_count, call_clusterer,
             &fit_context);
    for (FitState *fit = fits; fit < fits + fit_context.fit_count; fit++) {
        arena_merge(&reply->arena, &fit->arena);
        encode_fit_reply(reply,
                         (FitReply){fit->result, fit->summary, fit->api.labels, fit->model,
                                    fit->label_map.items, fit->label_map.count},
                         decoded.points->all->rows);
    }
}
