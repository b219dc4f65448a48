/* Progress display and timing of the current pipeline step. */
#ifndef IOLENS_RUNTIME_PROGRESS_H
#define IOLENS_RUNTIME_PROGRESS_H

#include "base/arena.h"

typedef struct {
    const char *stage, *plugin;
    double seconds;
} Timing;

typedef LIST(Timing) TimingList;

/* Steps do not nest. `work_units` is the total, in any unit. `stage` and `plugin` are not copied
 * and must outlive the timings. */
void progress_begin(const char *stage, const char *plugin, double work_units);
/* Thread-safe. */
void progress_advance(double work_units);
/* Adds the elapsed wall-clock time to the entry of `timings` for this stage and plugin. */
void progress_end(Arena *arena, TimingList *timings);

#endif
