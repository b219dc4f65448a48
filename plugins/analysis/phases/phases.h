#ifndef IOLENS_PHASES_PHASES_H
#define IOLENS_PHASES_PHASES_H

#include "findings/scope.h"

/* A column that means IOLENS_MEANS_PHASE. */
typedef struct {
    size_t column;
    const char *name, *letter;
    size_t job_count;     /* That have it, among those clustered. */
    size_t cluster_count; /* Whose main phase it is. */
    size_t group_count;   /* Of those clusters. */
    const char **groups;  /* Their names; NULL while `cluster_count` is 0. */
} Phase;

typedef struct {
    Phase *main_phase; /* The one with the highest mean percent; NULL for noise. */
    double percent;
    size_t phase_count;
    const char *name;
} ClusterPhases;

typedef struct {
    ClusterPhases *clusters;
    size_t phase_count;
} GroupPhases;

/* Its main phase describes less than half of its time. */
static inline bool is_mixed(const ClusterPhases *cluster) {
    return cluster->main_phase && cluster->percent < 50;
}

void report_group_phases(Scope scope, const GroupPhases *group);
/* `phases` are those that occur, by letter. */
iolens_status report_phases(Scope scope, Phase *const *phases, size_t count);

#endif
