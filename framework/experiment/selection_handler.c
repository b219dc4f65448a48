/* Handles a feature selection request: calls the selector and orders the features. */
#include "experiment/handlers.h"

#include "common/sort.h"

#include <math.h>

static void sort_features_by_score(Arena *arena, iolens_selection *selection) {
    size_t feature_count = selection->features->columns;
    SortItem *items = NEW(arena, SortItem, 2 * feature_count);
    for (size_t i = 0; i < feature_count; i++) {
        double score = selection->scores[i];
        items[i] = (SortItem){isnan(score) ? UINT64_MAX : encode_sort_key(-score), (uint32_t)i};
    }
    sort_items(items, feature_count);
    for (size_t i = 0; i < selection->top; i++)
        selection->order[i] = items[i].index;
}

void handle_selection_request(Request *request, Message *reply) {
    SelectionRequest decoded = decode_selection_request(&request->data);
    iolens_selection selection = {sizeof selection, decoded.features, decoded.target,
                                  .top = decoded.top};
    size_t feature_count = selection.features->columns;
    double *scores = selection.scores = NEW(&reply->arena, double, feature_count);
    size_t *order = selection.order = NEW(&reply->arena, size_t, feature_count);
    for (size_t i = 0; i < feature_count; i++) {
        scores[i] = NAN;
        order[i] = SIZE_MAX;
    }
    Call call;
    iolens_host *host =
        call_begin(&call, request->plugin->descriptor.name, request->settings, request->seed, 1);
    CallResult result =
        call_end(&call, request->plugin->featsel.select(host, &selection), &reply->arena);
    if (result.status == IOLENS_OK && !selection.ordered) {
        sort_features_by_score(&reply->arena, &selection);
        if (isnan(scores[order[0]]))
            result = (CallResult){IOLENS_FAILED, "it gave no feature a score"};
    }
    encode_selection_reply(reply, (SelectionReply){result, scores, order}, feature_count);
}
