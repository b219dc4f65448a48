/* The requests to selectors, clusterers and metrics, and their replies. Encoding does not copy the
 * arrays, and decoded ones point into the message unless an arena is given. */
#ifndef IOLENS_EXPERIMENT_REQUEST_CODEC_H
#define IOLENS_EXPERIMENT_REQUEST_CODEC_H

#include "runtime/call.h"
#include "runtime/message.h"

typedef struct {
    const iolens_matrix *features;
    const double *target; /* May be NULL. */
    size_t top;
} SelectionRequest;

typedef struct {
    CallResult result;
    const double *scores;
    const size_t *order;
} SelectionReply;

void encode_selection_request(Message *message, SelectionRequest request);
SelectionRequest decode_selection_request(Message *message);
void encode_selection_reply(Message *message, SelectionReply reply, size_t feature_count);
SelectionReply decode_selection_reply(Message *message);

typedef struct {
    const iolens_points *points;
    const size_t *k_values;
    size_t k_count;
} FitRequest;

typedef struct {
    size_t cluster_count;
    double objective, largest_share, noise_share;
} FitSummary;

/* One for each k. Only `result` is set unless its status is IOLENS_OK. */
typedef struct {
    CallResult result;
    FitSummary summary;
    int32_t *labels; /* By descending cluster size. */
    iolens_state model;
    int32_t *label_map; /* From the plugin's labels to those. */
    size_t label_map_length;
} FitReply;

void encode_fit_request(Message *message, FitRequest request);
FitRequest decode_fit_request(Message *message);
void encode_fit_reply(Message *message, FitReply reply, size_t row_count);
FitReply decode_fit_reply(Message *message, Arena *arena);

/* A derived metric gets `inputs`; any other gets the labels. */
typedef struct {
    const double *inputs;
    const int32_t *labels;
    size_t cluster_count;
} ScoreInput;

typedef struct {
    const iolens_points *points; /* NULL for a derived metric. */
    const int32_t *known_labels; /* May be NULL. */
    size_t known_class_count;
    ScoreInput *labelings;
    size_t labeling_count, input_count;
} ScoreRequest;

/* One for each labeling. */
typedef struct {
    CallResult result;
    double score;
} ScoreReply;

void encode_score_request(Message *message, ScoreRequest request);
ScoreRequest decode_score_request(Message *message);
void encode_score_reply(Message *message, ScoreReply reply);
ScoreReply decode_score_reply(Message *message);

#endif
