/* The selector of Bang et al. 2020. It first selects the feature most strongly associated with the
 * target. Each further step considers the `pool` features least associated with the previous
 * selection, and selects the one most associated with the target. Ties go to the lowest column
 * index. A feature's score is its association with the target. */
#include "common/minmax.h"
#include "common/sort.h"
#include "common/try.h"
#include "numeric/association.h"

#include <string.h>

enum { NEIGHBOR_COUNT = 3 };

static const iolens_option OPTIONS[] = {
    {"pool", IOLENS_OPTION_INTEGER, "10", "How many of the least related features compete",
     .min = 1, .max = 1e6},
    {"measure", IOLENS_OPTION_TEXT, "pearson", "What 'related' means",
     .choices = "pearson|mutual_info"},
    {"against", IOLENS_OPTION_TEXT, "previous",
     "Compare with the previous choice, or with all so far", .choices = "previous|all"},
};

typedef struct {
    const iolens_selection *selection;
    bool *is_selected;
    /* Association with the last selected feature, or the maximum over all selected. */
    double *redundancies;
    double *associations, *column;
    SortItem *candidates;
} SelectionState;

static iolens_status compute_associations(iolens_host *host, const iolens_matrix *features,
                                          const double *variable, double *associations) {
    return strcmp(host->text(host, "measure"), "pearson") == 0
               ? compute_abs_correlations(host, features, variable, associations)
               : estimate_mutual_information(host, features, variable, NEIGHBOR_COUNT,
                                             associations);
}

static iolens_status update_redundancies(iolens_host *host, SelectionState *state,
                                         size_t last_selected) {
    const iolens_matrix *features = state->selection->features;
    bool against_all = strcmp(host->text(host, "against"), "all") == 0;
    for (size_t row = 0; row < features->rows; row++)
        state->column[row] = features->values[row * features->columns + last_selected];
    TRY(compute_associations(host, features, state->column, state->associations));
    for (size_t i = 0; i < features->columns; i++)
        state->redundancies[i] =
            max_real(state->associations[i], against_all ? state->redundancies[i] : 0);
    return IOLENS_OK;
}

static size_t select_next_feature(const SelectionState *state, size_t pool_size) {
    const double *scores = state->selection->scores;
    size_t candidate_count = 0;
    for (uint32_t i = 0; i < state->selection->features->columns; i++)
        if (!state->is_selected[i])
            state->candidates[candidate_count++] =
                (SortItem){encode_sort_key(state->redundancies[i]), i};
    sort_items(state->candidates, candidate_count);
    size_t best = state->candidates[0].index;
    for (size_t i = 1; i < min_size(pool_size, candidate_count); i++) {
        size_t candidate = state->candidates[i].index;
        if (scores[candidate] > scores[best] ||
            (scores[candidate] == scores[best] && candidate < best))
            best = candidate;
    }
    return best;
}

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    const iolens_matrix *features = selection->features;
    SelectionState state = {.selection = selection};
    ALLOCATE(host, state.is_selected, features->columns);
    ALLOCATE(host, state.redundancies, features->columns);
    ALLOCATE(host, state.associations, features->columns);
    ALLOCATE(host, state.candidates, 2 * features->columns);
    ALLOCATE(host, state.column, features->rows);
    TRY(compute_associations(host, features, selection->target, selection->scores));
    for (size_t rank = 0; rank < selection->top; rank++) {
        if (rank > 0)
            TRY(update_redundancies(host, &state, selection->order[rank - 1]));
        selection->order[rank] =
            select_next_feature(&state, rank ? (size_t)host->integer(host, "pool") : SIZE_MAX);
        state.is_selected[selection->order[rank]] = true;
    }
    selection->ordered = true;
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "min_max_mi",
    .version = "1.0",
    .summary = "Features related to the target but not to each other",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_SEES_CORRELATED,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
