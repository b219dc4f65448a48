/* The checks of `iolens plugin test`. */
#ifndef IOLENS_CONFORMANCE_CHECKS_H
#define IOLENS_CONFORMANCE_CHECKS_H

#include "conformance/invocation.h"

typedef struct {
    const char *name, *description;
    /* Optional: returns whether the check applies to `plugin`. */
    bool (*applies)(const Plugin *plugin);
    /* Returns an error message, or NULL. Runs in a single-threaded child process. `base_case` is a
     * typical case that the plugin accepts, or NULL. */
    const char *(*run)(const PluginUnderTest *subject, const TestCase *base_case);
    enum { NEEDS_NOTHING, NEEDS_OPTIONS, NEEDS_BASE_CASE, NEEDS_RESULTS } prerequisite;
} Check;

extern const Check CHECKS[];
extern const size_t CHECK_COUNT;

typedef struct {
    enum { CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED } status;
    const char *reason; /* NULL for CHECK_PASSED. */
} CheckResult;

/* Runs `check` in a child process. The caller must be single-threaded. `subject->settings` is NULL
 * if a required option has no value. */
CheckResult run_check(const Check *check, const PluginUnderTest *subject, unsigned timeout_seconds);

/* Invokes the plugin without injected faults. Call only in the child process. */
InvocationResponse invoke_without_faults(const PluginUnderTest *subject, const TestCase *test_case);

/* The checks that invoke no plugin callback. */
const char *check_descriptor(const PluginUnderTest *subject, const TestCase *base_case);
const char *check_option_table(const PluginUnderTest *subject, const TestCase *base_case);

#endif
