/* Runs one check in a child process. */
#include "conformance/checks.h"

#include "plugin/child.h"

enum { SKIP_PREFIX = '?', FAILURE_PREFIX = '!' }; /* The first byte of the child's output. */

/* Returns NULL if an ingest plugin has no samples and reads none of the fallback inputs. */
static const TestCase *find_base_case(const PluginUnderTest *subject) {
    TestCaseList cases = create_typical_cases(subject);
    for (size_t i = 0; i < cases.count; i++) {
        if (cases.items[i].is_required)
            return &cases.items[i];
        InvocationResponse response = invoke_without_faults(subject, &cases.items[i]);
        if (response.has_content || response.status > IOLENS_REFUSED)
            return &cases.items[i];
    }
    return nullptr;
}

typedef struct {
    const Check *check;
    const PluginUnderTest *subject;
} CheckContext;

static const char *run_check_in_child(void *context) {
    const Check *check = ((const CheckContext *)context)->check;
    const PluginUnderTest *subject = ((const CheckContext *)context)->subject;
    const TestCase *base_case =
        check->prerequisite == NEEDS_NOTHING ? nullptr : find_base_case(subject);
    if (!base_case && check->prerequisite >= NEEDS_BASE_CASE)
        return arena_format(subject->arena,
                            "%cno readable sample; pass an INPUT file after the module",
                            SKIP_PREFIX);
    if (check->prerequisite == NEEDS_RESULTS &&
        !invoke_without_faults(subject, base_case).has_content)
        return arena_format(subject->arena, "%cthere are no results to compare", SKIP_PREFIX);
    const char *error = check->run(subject, base_case);
    return error ? arena_format(subject->arena, "%c%s", FAILURE_PREFIX, error) : "";
}

CheckResult run_check(const Check *check, const PluginUnderTest *subject,
                      unsigned timeout_seconds) {
    if (!subject->settings && check->prerequisite != NEEDS_NOTHING)
        return (CheckResult){CHECK_SKIPPED, "a required option has no value"};
    ChildResult child = child_run(subject->arena, run_check_in_child,
                                  &(CheckContext){check, subject}, timeout_seconds);
    if (!child.output)
        return (CheckResult){CHECK_FAILED,
                             arena_format(subject->arena, "%s%sthe plugin %s", child.stage,
                                          *child.stage ? ": " : "", child.exit_description)};
    if (!*child.output)
        return (CheckResult){CHECK_PASSED, nullptr};
    return (CheckResult){*child.output == SKIP_PREFIX ? CHECK_SKIPPED : CHECK_FAILED,
                         child.output + 1};
}
