/* A phase is a set of patterns that are active together. */
#ifndef IOLENS_DARSHAN_PHASES_PHASES_H
#define IOLENS_DARSHAN_PHASES_PHASES_H

#include "accesses.h"

typedef struct {
    double duration;
    size_t name_offset; /* 1-based offset in PhaseList.names; 0 until the phase is named. */
    bool is_top;
} Phase;

/* A maximal run of adjacent segments with the same phase. */
typedef struct {
    double start, end;
    size_t phase_index;
} PhaseInterval;

typedef struct {
    Phase *phases; /* In order of first appearance. */
    size_t count;
    PhaseInterval *timeline;
    size_t timeline_length;
    double io_time; /* Total duration of all phases. */
    ByteBuffer names;
} PhaseList;

/* Sets is_top on the top_count longest phases. Ties go to the earlier phase. */
iolens_status compute_phases(iolens_host *host, const IdMap *patterns, const ByteBuffer *intervals,
                             size_t top_count, PhaseList *phases);

/* Returns the phase's pattern names in alphabetical order, joined by " + ". */
static inline const char *get_phase_name(const PhaseList *phases, const Phase *phase) {
    return (const char *)phases->names.data + phase->name_offset - 1;
}

#endif
