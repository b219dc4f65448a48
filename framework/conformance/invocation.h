/* Invokes a plugin on one test case, through a host that checks its calls and injects faults. */
#ifndef IOLENS_CONFORMANCE_INVOCATION_H
#define IOLENS_CONFORMANCE_INVOCATION_H

#include "conformance/cases.h"
#include "runtime/call.h"
#include "table/table.h"

enum { MAX_RESULT_COUNT = 8, RESPONSE_MESSAGE_SIZE = 900 };

typedef struct {
    /* 1-based numbers of the allocation that fails and of the first poll that reports cancellation.
     * 0 disables the fault. */
    size_t failing_allocation, cancelling_poll;
    bool reverses_tasks;      /* Parallel tasks run in descending index order. */
    bool uses_separate_calls; /* One call for each k, labeling or batch of rows. */
    bool truncates_models;    /* `place` and `apply` also receive truncated models. */
    bool uses_restore;        /* Calls `summarise` and `restore` instead of `read`. */
} InvocationConditions;

typedef struct {
    iolens_status status; /* The most severe; IOLENS_REFUSED only if all results are. */
    char message[RESPONSE_MESSAGE_SIZE];
    char violation[RESPONSE_MESSAGE_SIZE]; /* The first contract violation, or "". */
    bool is_fault_injected; /* The failing allocation or the cancelling poll was reached. */
    bool has_content;       /* The plugin produced a row, a label or a defined score. */
    /* One hash for each k, `top` or labeling. */
    uint64_t hashes[MAX_RESULT_COUNT];
    double scores[MAX_RESULT_COUNT]; /* For a metric, the score of each labeling. */
    size_t result_count;
} InvocationResponse;

InvocationResponse invoke_plugin(const PluginUnderTest *subject, const TestCase *test_case,
                                 InvocationConditions conditions);

/* State of invoke_plugin, shared with the call_* function of each plugin kind. */
typedef struct {
    Call call; /* First member, so that a host pointer converts to its Invocation. */
    const Plugin *plugin;
    const TestCase *test_case;
    InvocationConditions conditions;
    iolens_host real_host;
    atomic_size_t allocation_count, poll_count;
    atomic_bool has_violation;
    Arena arena;
    InvocationResponse response;
} Invocation;

void call_ingest(Invocation *invocation);
void call_transform(Invocation *invocation);
void call_selector(Invocation *invocation);
void call_clusterer(Invocation *invocation);
void call_metric(Invocation *invocation);
void call_analysis(Invocation *invocation);

/* Records the first contract violation. Thread-safe. */
void record_violation(Invocation *invocation, const char *format, ...) IOLENS_PRINTF(2);
/* Pairs `status` with the message of the callback that just returned, and clears that message. */
CallResult take_call_result(Invocation *invocation, iolens_status status);
/* Starts the next result. Returns true if its status is IOLENS_OK; the caller then validates and
 * hashes its output. */
bool begin_result(Invocation *invocation, CallResult result);
void hash_result_bytes(Invocation *invocation, const void *bytes, size_t length);
void hash_table(Invocation *invocation, const Table *table);
/* Allocates `length` bytes followed by a PROT_NONE page, so that an overrun crashes. The memory is
 * never freed. */
void *alloc_with_guard_page(size_t length, size_t alignment);

#endif
