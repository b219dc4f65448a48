/* Calls selectors, clusterers and metrics as an experiment does, and validates their output. */
#include "conformance/invocation.h"

#include "common/minmax.h"
#include "runtime/labels.h"

#include <math.h>
#include <string.h>

enum { SMALL_ROW_COUNT = 12 };

static void hash_number(Invocation *invocation, double number) {
    hash_result_bytes(invocation, &(double){isnan(number) ? NAN : number}, sizeof number);
}

static void check_selection(Invocation *invocation, const iolens_selection *selection) {
    size_t count = selection->features->columns;
    bool *is_selected = NEW(&invocation->arena, bool, count);
    for (size_t i = 0; selection->ordered && i < selection->top; i++) {
        if (selection->order[i] >= count || is_selected[selection->order[i]])
            record_violation(invocation, "`order` does not list `top` distinct features");
        else
            is_selected[selection->order[i]] = true;
        hash_result_bytes(invocation, &selection->order[i], sizeof(size_t));
    }
    invocation->response.has_content |= selection->ordered;
    for (size_t i = 0; i < count; i++) {
        invocation->response.has_content |= !isnan(selection->scores[i]);
        hash_number(invocation, selection->scores[i]);
    }
}

void call_selector(Invocation *invocation) {
    const iolens_matrix *features = invocation->test_case->points->all;
    const size_t tops[] = {min_size(2, features->columns), features->columns};
    for (size_t i = 0; i < IOLENS_COUNT(tops); i++) {
        iolens_selection selection = {
            sizeof selection,
            features,
            plugin_has_flag(invocation->plugin, IOLENS_IGNORES_TARGET)
                ? nullptr
                : invocation->test_case->target,
            tops[i],
            alloc_with_guard_page(features->columns * sizeof(double), sizeof(double)),
            .order = alloc_with_guard_page(features->columns * sizeof(size_t), sizeof(size_t))};
        for (size_t j = 0; j < features->columns; j++) {
            selection.scores[j] = NAN;
            selection.order[j] = SIZE_MAX;
        }
        iolens_status status =
            invocation->plugin->featsel.select(&invocation->call.host, &selection);
        if (begin_result(invocation, take_call_result(invocation, status)))
            check_selection(invocation, &selection);
    }
}

typedef struct {
    iolens_fit api; /* First member, so that an iolens_fit pointer converts to its RecordedFit. */
    Arena arena;
    CallResult result;
    iolens_state model;
} RecordedFit;

static void record_fit_status(iolens_fit *api, iolens_status status, const char *message) {
    RecordedFit *fit = (RecordedFit *)api;
    fit->result =
        (CallResult){status, message ? arena_format(&fit->arena, "%s", message) : nullptr};
}

static void store_model(iolens_fit *api, const void *model, size_t length) {
    RecordedFit *fit = (RecordedFit *)api;
    fit->model = (iolens_state){arena_copy(&fit->arena, model, length, 1), length};
}

static int32_t *allocate_labels(size_t row_count) {
    int32_t *labels = alloc_with_guard_page(row_count * sizeof *labels, sizeof *labels);
    clear_labels(labels, row_count);
    return labels;
}

static void check_labels(Invocation *invocation, const int32_t *labels, size_t k,
                         const char *producer) {
    size_t row_count = invocation->test_case->points->all->rows;
    const char *k_suffix = k ? arena_format(&invocation->arena, " with k = %zu", k) : "";
    const char *error = validate_labels(&invocation->arena, labels, row_count);
    if (error)
        record_violation(invocation, "%s%s %s", producer, k_suffix, error);
    hash_result_bytes(invocation, labels, row_count * sizeof *labels);
}

static CallResult call_place(Invocation *invocation, const RecordedFit *fit, size_t length,
                             int32_t *labels) {
    void *model =
        memcpy(alloc_with_guard_page(length, _Alignof(max_align_t)), fit->model.bytes, length);
    return take_call_result(
        invocation, invocation->plugin->cluster.place(&invocation->call.host, model, length,
                                                      invocation->test_case->points->all, labels));
}

static void check_fit(Invocation *invocation, const RecordedFit *fit) {
    const iolens_matrix *matrix = invocation->test_case->points->all;
    CallResult result = fit->result;
    int32_t *predicted = nullptr;
    if (result.status == IOLENS_OK && fit->model.bytes && invocation->plugin->cluster.place &&
        matrix->values) {
        for (size_t half = 0; invocation->conditions.truncates_models && half < 2; half++)
            call_place(invocation, fit, half * fit->model.length / 2,
                       allocate_labels(matrix->rows));
        predicted = allocate_labels(matrix->rows);
        result = call_place(invocation, fit, fit->model.length, predicted);
        if (result.status == IOLENS_REFUSED)
            record_violation(invocation, "`place` refused the fit's own model: %s",
                             result.message ? result.message : "");
    }
    if (!begin_result(invocation, result))
        return;
    invocation->response.has_content = true;
    check_labels(invocation, fit->api.labels, fit->api.k, "the fit");
    if (predicted)
        check_labels(invocation, predicted, fit->api.k, "`place`");
    hash_number(invocation, fit->api.objective);
    hash_result_bytes(invocation, fit->model.bytes, fit->model.length);
}

/* The host refuses k above the number of distinct rows, so that is the largest k tested. */
static size_t choose_k_values(const Invocation *invocation, size_t k_values[MAX_RESULT_COUNT]) {
    size_t distinct_count = invocation->test_case->points->distinct->rows, count = 0;
    if (plugin_has_flag(invocation->plugin, IOLENS_CHOOSES_K))
        k_values[count++] = 0;
    else
        for (size_t k = 1; k <= min_size(distinct_count, SMALL_ROW_COUNT); k++)
            if (k <= CASE_GROUP_COUNT || k == distinct_count ||
                (k == 7 && distinct_count > SMALL_ROW_COUNT))
                k_values[count++] = k;
    return count;
}

void call_clusterer(Invocation *invocation) {
    const iolens_cluster_vtable *vtable = &invocation->plugin->cluster;
    const iolens_points *points = invocation->test_case->points;
    size_t k_values[MAX_RESULT_COUNT], count = choose_k_values(invocation, k_values);
    RecordedFit fits[MAX_RESULT_COUNT];
    iolens_fit *apis[MAX_RESULT_COUNT];
    for (size_t i = 0; i < count; i++) {
        fits[i] =
            (RecordedFit){{sizeof(iolens_fit), k_values[i], allocate_labels(points->all->rows), NAN,
                           record_fit_status, store_model}};
        apis[i] = &fits[i].api;
    }
    bool uses_separate_calls = invocation->conditions.uses_separate_calls,
         uses_sweep = vtable->sweep && !(uses_separate_calls && vtable->fit);
    for (size_t first = 0, step = uses_sweep && !uses_separate_calls ? count : 1; first < count;
         first += step) {
        CallResult result = take_call_result(
            invocation, uses_sweep
                            ? vtable->sweep(&invocation->call.host, points, apis + first, step)
                            : vtable->fit(&invocation->call.host, points, apis[first]));
        for (size_t i = first; result.status != IOLENS_OK && i < first + step; i++)
            fits[i].result = result;
    }
    for (size_t i = 0; i < count; i++) {
        check_fit(invocation, &fits[i]);
        arena_free(&fits[i].arena);
    }
}

/* Assigns labels 0 to cluster_count - 1 cyclically. With `has_noise`, every fifth row after the
 * first cycle is noise. */
static iolens_labeling create_labeling(Invocation *invocation, size_t cluster_count,
                                       bool has_noise) {
    size_t row_count = invocation->test_case->points->all->rows;
    int32_t *labels = allocate_labels(row_count), *known = allocate_labels(row_count);
    cluster_count = min_size(cluster_count, row_count);
    for (size_t row = 0; row < row_count; row++) {
        bool is_noise = cluster_count == 0 || (has_noise && row >= cluster_count && row % 5 == 0);
        labels[row] = is_noise ? IOLENS_NOISE : (int32_t)(row % cluster_count);
        known[row] = row % 11 == 10 ? -1 : (int32_t)(row % CASE_GROUP_COUNT);
    }
    bool needs_known_labels = plugin_has_flag(invocation->plugin, IOLENS_NEEDS_KNOWN_LABELS);
    return (iolens_labeling){sizeof(iolens_labeling),
                             labels,
                             cluster_count,
                             needs_known_labels ? known : nullptr,
                             needs_known_labels ? min_size(row_count, CASE_GROUP_COUNT) : 0,
                             NAN};
}

static void check_score(Invocation *invocation, CallResult result, double score) {
    if (!begin_result(invocation, result))
        return;
    if (isinf(score))
        record_violation(invocation, "the score is infinite; leave an undefined score as NaN");
    invocation->response.has_content |= !isnan(score);
    invocation->response.scores[invocation->response.result_count - 1] = score;
    hash_number(invocation, score);
}

static void call_derived(Invocation *invocation) {
    static const double SCORES[] = {0.5, 0, -1, 1000};
    size_t count = 0;
    while (invocation->plugin->metric.inputs[count])
        count++;
    double *inputs = alloc_with_guard_page(count * sizeof *inputs, sizeof *inputs);
    for (size_t i = 0; i < IOLENS_COUNT(SCORES); i++) {
        for (size_t j = 0; j < count; j++)
            inputs[j] = SCORES[(i + j * 3) % IOLENS_COUNT(SCORES)];
        check_score(invocation, (CallResult){IOLENS_OK},
                    invocation->plugin->metric.derive(&invocation->call.host, inputs));
    }
}

void call_metric(Invocation *invocation) {
    const iolens_metric_vtable *vtable = &invocation->plugin->metric;
    const iolens_points *points = invocation->test_case->points;
    if (vtable->derive) {
        call_derived(invocation);
        return;
    }
    iolens_labeling labelings[] = {
        create_labeling(invocation, CASE_GROUP_COUNT, false), create_labeling(invocation, 2, true),
        create_labeling(invocation, SMALL_ROW_COUNT, false), create_labeling(invocation, 1, false),
        create_labeling(invocation, 0, true)};
    iolens_labeling *labeling_pointers[IOLENS_COUNT(labelings)];
    size_t count = IOLENS_COUNT(labelings);
    for (size_t i = 0; i < count; i++)
        labeling_pointers[i] = &labelings[i];
    bool uses_separate_calls = invocation->conditions.uses_separate_calls,
         uses_score_many = vtable->score_many && !(uses_separate_calls && vtable->score);
    for (size_t first = 0, step = uses_score_many && !uses_separate_calls ? count : 1;
         first < count; first += step) {
        CallResult result = take_call_result(
            invocation, uses_score_many ? vtable->score_many(&invocation->call.host, points,
                                                             labeling_pointers + first, step)
                                        : vtable->score(&invocation->call.host, points,
                                                        labeling_pointers[first]));
        for (size_t i = first; i < first + step; i++)
            check_score(invocation, result, labelings[i].score);
    }
}
