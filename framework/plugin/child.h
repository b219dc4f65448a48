/* Runs plugin code in a child process, so that a crash can be reported. */
#ifndef IOLENS_PLUGIN_CHILD_H
#define IOLENS_PLUGIN_CHILD_H

#include "base/arena.h"

typedef struct {
    const char *output;           /* The return value of `function`; NULL if it did not return. */
    const char *exit_description; /* If `output` is NULL: "crashed (Aborted)", "exited with status
                                     3", ... */
    const char *stage;            /* The last argument of child_set_stage, or "". */
    int signal_number;            /* The signal that terminated the child, or 0. */
} ChildResult;

/* The child has only the calling thread. `function` must not return NULL. A `timeout_seconds` of 0
 * disables the timeout. */
ChildResult child_run(Arena *arena, const char *(*function)(void *context), void *context,
                      unsigned timeout_seconds);

/* Call in the child: records the operation that is about to start. */
void child_set_stage(const char *stage);

#endif
