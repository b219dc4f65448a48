/* Worker-side request handlers that call selectors, clusterers and metrics. They use only the
 * request, so they can run in another process. */
#ifndef IOLENS_EXPERIMENT_HANDLERS_H
#define IOLENS_EXPERIMENT_HANDLERS_H

#include "experiment/request_codec.h"
#include "plugin/dispatch.h"

void handle_selection_request(Request *request, Message *reply);
void handle_cluster_request(Request *request, Message *reply);
void handle_score_request(Request *request, Message *reply);

#endif
