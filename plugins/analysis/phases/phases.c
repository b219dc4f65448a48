/* For a dataset whose features are phases: each cluster's main one, and letters for all groups. */
#include "phases.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Phase **items;
    size_t count;
} Phases;

static iolens_status list_phases(Scope scope, Phases *phases) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    Phase *storage;
    ALLOCATE(scope.host, storage, dataset->column_count);
    ALLOCATE(scope.host, phases->items, dataset->column_count);
    for (size_t i = 0; i < dataset->column_count; i++) {
        const iolens_column *column = dataset->get_column(dataset, i);
        storage[i] = (Phase){i, column->name};
        if (column->meaning && strcmp(column->meaning, IOLENS_MEANS_PHASE) == 0)
            phases->items[phases->count++] = &storage[i];
    }
    return IOLENS_OK;
}

static void count_phase(Scope scope, Phase *phase, GroupPhases *group) {
    const iolens_dataset *dataset = scope.analysis->dataset;
    bool is_sparse = dataset->get_column(dataset, phase->column)->type == IOLENS_CELL_SPARSE;
    size_t previous_job_count = phase->job_count;
    for (size_t i = 0; i < scope.group->cluster_count; i++) {
        const iolens_cluster *cluster = scope.group->clusters[i];
        iolens_statistics statistics = cluster->get_statistics(cluster, phase->column);
        if (is_sparse && statistics.count == 0) /* The column does not occur in this group. */
            break;
        if (statistics.nonzero_count == 0)
            continue;
        ClusterPhases *phases = &group->clusters[i];
        phase->job_count += statistics.nonzero_count;
        if (phases->phase_count++ == 0 || statistics.mean > phases->percent) {
            phases->main_phase = cluster->label == IOLENS_NOISE ? nullptr : phase;
            phases->percent = statistics.mean;
        }
    }
    group->phase_count += phase->job_count > previous_job_count;
}

static iolens_status find_main_phases(Scope scope, Phases phases, GroupPhases *group) {
    ALLOCATE(scope.host, group->clusters, scope.group->cluster_count);
    for (size_t i = 0; i < phases.count; i++)
        count_phase(scope, phases.items[i], group);
    for (size_t i = 0; i < scope.group->cluster_count; i++) {
        ClusterPhases *cluster = &group->clusters[i];
        Phase *phase = cluster->main_phase;
        cluster->name = scope.group->clusters[i]->name;
        if (!phase)
            continue;
        cluster->name = FORMAT(scope, "%s%s", is_mixed(cluster) ? "mixed: " : "", phase->name);
        if (phase->cluster_count++ == 0)
            ALLOCATE(scope.host, phase->groups, scope.analysis->group_count);
        if (phase->group_count == 0 || phase->groups[phase->group_count - 1] != scope.group->name)
            phase->groups[phase->group_count++] = scope.group->name;
    }
    return IOLENS_OK;
}

/* Those that are a main phase in the most groups first, then those that the most jobs have. */
static int compare_phases(const void *a, const void *b) {
    const Phase *left = *(Phase *const *)a, *right = *(Phase *const *)b;
    if (left->group_count != right->group_count)
        return left->group_count > right->group_count ? -1 : 1;
    if (left->job_count != right->job_count)
        return left->job_count > right->job_count ? -1 : 1;
    return strcmp(left->name, right->name);
}

/* A to Z, then AA and so on. NA is skipped, since pandas and R read it as missing. */
static const char *format_letter(Scope scope, size_t index) {
    enum { LETTER_COUNT = 26, INDEX_OF_NA = 14 * LETTER_COUNT };
    char letters[16] = "", *first = letters + sizeof letters - 1;
    for (size_t rest = index + 1 + (index >= INDEX_OF_NA); rest > 0;
         rest = (rest - 1) / LETTER_COUNT)
        *--first = (char)('A' + (rest - 1) % LETTER_COUNT);
    return FORMAT(scope, "%s", first);
}

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    Scope scope = {host, analysis};
    Phases phases = {};
    GroupPhases *groups;
    TRY(list_phases(scope, &phases));
    ALLOCATE(host, groups, analysis->group_count);
    for (size_t i = 0; i < analysis->group_count; i++)
        TRY(find_main_phases(get_group_scope(scope, i), phases, &groups[i]));
    qsort(phases.items, phases.count, sizeof(Phase *), compare_phases);
    size_t count = 0;
    for (; count < phases.count && phases.items[count]->job_count; count++)
        phases.items[count]->letter = format_letter(scope, count);
    if (count == 0)
        return IOLENS_OK;
    for (size_t i = 0; i < analysis->group_count; i++)
        report_group_phases(get_group_scope(scope, i), &groups[i]);
    return report_phases(scope, phases.items, count);
}

static const char *const MEANINGS[] = {IOLENS_MEANS_PHASE, nullptr};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE, analyse, MEANINGS,
                                              .default_order = 20};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "phases",
    .version = "1.0",
    .summary = "Names classes after their main I/O phase, and lists the phases in phases.csv",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
