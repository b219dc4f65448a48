/* One plugin call: the host services, their state and the call's result. */
#ifndef IOLENS_RUNTIME_CALL_H
#define IOLENS_RUNTIME_CALL_H

#include "base/arena.h"
#include "runtime/message.h"
#include "runtime/settings.h"

#include <stdatomic.h>

typedef struct Call {
    iolens_host host; /* First member, so that a host pointer converts to its Call. */
    const char *plugin_name;
    const Settings *settings;
    uint64_t seed;
    double progress_weight; /* The call's contribution to the current step's progress. */
    struct Call *root;      /* For a parallel task, the top-level call; otherwise this call. */
    atomic_uint_fast64_t reported_progress; /* In billionths of `progress_weight`. */
    Arena arena;
    const char *message;
    const char *previous_plugin_name; /* Restored as the thread's current plugin by call_end. */
} Call;

typedef struct {
    iolens_status status;
    const char *message; /* Never NULL unless the status is IOLENS_OK. */
} CallResult;

iolens_host *call_begin(Call *call, const char *plugin_name, const Settings *settings,
                        uint64_t seed, double progress_weight);
/* Frees the call's memory. `status` is the callback's return value; the message is copied into
 * `arena`. */
CallResult call_end(Call *call, iolens_status status, Arena *arena);

/* Maps an invalid `status` to IOLENS_FAILED, and copies `message` into `arena`. A NULL `message`
 * selects the status's default message. */
CallResult make_call_result(Arena *arena, iolens_status status, const char *message);

void message_append_call_result(Message *message, CallResult result);
CallResult message_read_call_result(Message *message);

#endif
