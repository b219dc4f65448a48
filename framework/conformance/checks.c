#include "conformance/checks.h"

#include "base/string_utils.h"
#include "plugin/child.h"
#include "runtime/pool.h"

#include <math.h>
#include <time.h>

constexpr int CONCURRENT_CALL_COUNT = 4;
constexpr int MAX_CANCELLATION_SECONDS = 2;

static const InvocationConditions DEFAULT_CONDITIONS = {};

/* Formats the case name and `variant`, and sets them as the child's stage for crash reports. */
static const char *begin_scenario(const PluginUnderTest *subject, const TestCase *test_case,
                                  const char *variant) {
    const char *scenario =
        arena_format(subject->arena, "on %s%s%s", test_case->name, *variant ? ", " : "", variant);
    child_set_stage(scenario);
    return scenario;
}

static const char *format_failure(const PluginUnderTest *subject, const char *scenario,
                                  const char *error, const char *detail) {
    return arena_format(subject->arena, "%s: %s%s", scenario, error, detail);
}

static const char *check_case(const PluginUnderTest *subject, const TestCase *test_case,
                              const char *variant, InvocationConditions conditions) {
    const char *scenario = begin_scenario(subject, test_case, variant);
    InvocationResponse response = invoke_plugin(subject, test_case, conditions);
    if (*response.violation)
        return format_failure(subject, scenario, response.violation, "");
    if (response.status > IOLENS_REFUSED)
        return format_failure(
            subject, scenario,
            "the status is neither IOLENS_OK nor IOLENS_REFUSED: ", response.message);
    if (test_case->is_required && response.status == IOLENS_REFUSED)
        return format_failure(subject, scenario,
                              "the plugin refused a required case: ", response.message);
    if (test_case->is_required && !response.has_content)
        return format_failure(subject, scenario,
                              test_case->points ? "every score is NaN" : "the plugin added no row",
                              "");
    return nullptr;
}

static const char *check_cases(const PluginUnderTest *subject, TestCaseList cases) {
    const char *error = nullptr;
    for (size_t i = 0; !error && i < cases.count; i++)
        error = check_case(subject, &cases.items[i], "", DEFAULT_CONDITIONS);
    return error;
}

static const char *check_outputs(const PluginUnderTest *subject, const TestCase *) {
    return check_cases(subject, create_typical_cases(subject));
}

static const char *check_edge_cases(const PluginUnderTest *subject, const TestCase *base_case) {
    return check_cases(subject, create_edge_cases(subject, base_case));
}

static const char *check_truncated_models(const PluginUnderTest *subject,
                                          const TestCase *base_case) {
    return check_case(subject, base_case, "with a truncated model",
                      (InvocationConditions){.truncates_models = true});
}

static const char *check_option_value(const PluginUnderTest *subject, const TestCase *base_case,
                                      size_t option_index, OptionValue value) {
    Settings settings = *subject->settings;
    OptionValue *values =
        arena_copy(subject->arena, settings.values, settings.options.count, sizeof value);
    values[option_index] = value;
    settings.values = values;
    PluginUnderTest modified = *subject;
    modified.settings = &settings;
    TestCase optional_case = *base_case;
    optional_case.is_required = false;
    const char *variant = arena_format(subject->arena, "with %s = %s",
                                       settings.options.items[option_index].name, value.string);
    begin_scenario(subject, base_case, variant);
    const iolens_plugin *descriptor = &subject->plugin->descriptor;
    Call call;
    iolens_host *host = call_begin(&call, descriptor->name, &settings, 1, 0);
    bool is_accepted = !descriptor->check || descriptor->check(host) == IOLENS_OK;
    call_end(&call, IOLENS_OK, nullptr);
    return is_accepted ? check_case(&modified, &optional_case, variant, DEFAULT_CONDITIONS)
                       : nullptr;
}

/* Tests each option's minimum and choices. The maximum is omitted: it may take hours. */
static const char *check_option_values(const PluginUnderTest *subject, const TestCase *base_case) {
    Arena *arena = subject->arena;
    OptionTable options = subject->plugin->options;
    const char *error = nullptr;
    for (size_t i = options.count - subject->plugin->descriptor.option_count; i < options.count;
         i++) {
        const iolens_option *option = &options.items[i];
        LIST(OptionValue) values = {};
        if (option->type <= IOLENS_OPTION_REAL && option->min < option->max &&
            isfinite(option->min))
            PUSH(arena, values, {number_to_string(arena, option->min), .number = option->min});
        for (int flag_value = 0; option->type == IOLENS_OPTION_FLAG && flag_value < 2; flag_value++)
            PUSH(arena, values, {flag_value ? "true" : "false", .number = flag_value});
        StringList choices =
            option->choices ? string_split(arena, option->choices, '|') : (StringList){};
        for (size_t j = 0; option->type == IOLENS_OPTION_TEXT && j < choices.count; j++)
            PUSH(arena, values, {choices.items[j], .number = NAN});
        for (size_t j = 0; !error && j < values.count; j++)
            error = check_option_value(subject, base_case, i, values.items[j]);
    }
    return error;
}

static bool responses_equal(const InvocationResponse *a, const InvocationResponse *b) {
    return a->status == b->status && memcmp(a->hashes, b->hashes, sizeof a->hashes) == 0;
}

InvocationResponse invoke_without_faults(const PluginUnderTest *subject,
                                         const TestCase *test_case) {
    begin_scenario(subject, test_case, "");
    return invoke_plugin(subject, test_case, DEFAULT_CONDITIONS);
}

static const char *compare_with_expected(const PluginUnderTest *subject, const TestCase *test_case,
                                         const InvocationResponse *expected, const char *variant,
                                         InvocationConditions conditions) {
    const char *scenario = begin_scenario(subject, test_case, variant);
    InvocationResponse response = invoke_plugin(subject, test_case, conditions);
    return responses_equal(&response, expected)
               ? nullptr
               : format_failure(subject, scenario, "the results differ", "");
}

typedef struct {
    const PluginUnderTest *subject;
    const TestCase *test_case;
    InvocationResponse responses[CONCURRENT_CALL_COUNT];
} ConcurrentCalls;

static void run_concurrent_call(void *context, size_t index) {
    ConcurrentCalls *calls = context;
    calls->responses[index] = invoke_plugin(calls->subject, calls->test_case, DEFAULT_CONDITIONS);
}

static const char *check_determinism(const PluginUnderTest *subject, const TestCase *base_case) {
    InvocationResponse expected = invoke_without_faults(subject, base_case);
    const char *error = compare_with_expected(subject, base_case, &expected, "in a second call",
                                              DEFAULT_CONDITIONS);
    if (!error)
        error = compare_with_expected(subject, base_case, &expected, "with tasks in reverse order",
                                      (InvocationConditions){.reverses_tasks = true});
    for (size_t count = 2; !error && count <= 8; count += 3) {
        pool_start(count);
        error = compare_with_expected(subject, base_case, &expected,
                                      arena_format(subject->arena, "with %zu threads", count),
                                      DEFAULT_CONDITIONS);
    }
    if (error)
        return error;
    const char *scenario = begin_scenario(subject, base_case, "in concurrent calls");
    ConcurrentCalls calls = {subject, .test_case = base_case};
    pool_run(CONCURRENT_CALL_COUNT, run_concurrent_call, &calls);
    for (size_t i = 0; i < CONCURRENT_CALL_COUNT; i++)
        if (!responses_equal(&calls.responses[i], &expected))
            return format_failure(subject, scenario, "the results differ; keep no mutable globals",
                                  "");
    return nullptr;
}

static const char *check_summaries(const PluginUnderTest *subject, const TestCase *base_case) {
    InvocationResponse expected = invoke_without_faults(subject, base_case);
    return compare_with_expected(subject, base_case, &expected, "restored from its summary",
                                 (InvocationConditions){.uses_restore = true});
}

static const char *check_batches(const PluginUnderTest *subject, const TestCase *base_case) {
    InvocationResponse expected = invoke_without_faults(subject, base_case);
    return compare_with_expected(subject, base_case, &expected, "applied in two batches",
                                 (InvocationConditions){.uses_separate_calls = true});
}

/* Batched scoring may change the summation order. */
static bool responses_nearly_equal(const InvocationResponse *a, const InvocationResponse *b) {
    bool is_equal = a->status == b->status;
    for (size_t i = 0; i < MAX_RESULT_COUNT; i++)
        is_equal &= a->hashes[i] == b->hashes[i] ||
                    fabs(a->scores[i] - b->scores[i]) <= 1e-9 * fmax(1, fabs(a->scores[i]));
    return is_equal;
}

static const char *check_sweeps(const PluginUnderTest *subject, const TestCase *) {
    TestCaseList cases = create_typical_cases(subject);
    bool is_metric = subject->plugin->descriptor.kind == IOLENS_KIND_METRIC;
    for (size_t i = 0; i < cases.count; i++) {
        InvocationResponse batched = invoke_without_faults(subject, &cases.items[i]);
        const char *scenario =
            begin_scenario(subject, &cases.items[i], "with one call for each k or labeling");
        InvocationResponse separate = invoke_plugin(
            subject, &cases.items[i], (InvocationConditions){.uses_separate_calls = true});
        if (!(is_metric ? responses_nearly_equal : responses_equal)(&batched, &separate))
            return format_failure(subject, scenario, "the results differ", "");
    }
    return nullptr;
}

/* Injects a fault at increasing allocation or poll numbers, until a call finishes before reaching
 * it. Each call must return `expected_status` or the complete result. */
static const char *check_fault_injection(const PluginUnderTest *subject, const TestCase *test_case,
                                         iolens_status expected_status) {
    bool fails_allocation = expected_status == IOLENS_NO_MEMORY;
    InvocationResponse expected = invoke_without_faults(subject, test_case);
    for (size_t fault_number = 1;; fault_number += 1 + fault_number / (fails_allocation ? 32 : 2)) {
        const char *scenario = begin_scenario(
            subject, test_case,
            arena_format(subject->arena,
                         fails_allocation ? "when allocation %zu fails" : "cancelled at poll %zu",
                         fault_number));
        InvocationResponse response = invoke_plugin(
            subject, test_case,
            (InvocationConditions){fails_allocation ? fault_number : 0,
                                   .cancelling_poll = fails_allocation ? 0 : fault_number});
        if (!response.is_fault_injected)
            return nullptr;
        if (response.status != expected_status && !responses_equal(&response, &expected))
            return format_failure(subject, scenario,
                                  "the plugin returned neither its complete results nor ",
                                  fails_allocation ? "IOLENS_NO_MEMORY" : "IOLENS_CANCELLED");
    }
}

static const char *check_allocations(const PluginUnderTest *subject, const TestCase *base_case) {
    TestCaseList cases = create_typical_cases(subject);
    const char *error = check_fault_injection(subject, base_case, IOLENS_NO_MEMORY);
    for (size_t i = 1; !error && base_case->points && i < cases.count; i++)
        error = check_fault_injection(subject, &cases.items[i], IOLENS_NO_MEMORY);
    return error;
}

static bool has_batch_callback(const Plugin *plugin) {
    return (plugin->descriptor.kind == IOLENS_KIND_CLUSTER && plugin->cluster.sweep) ||
           (plugin->descriptor.kind == IOLENS_KIND_METRIC && plugin->metric.score_many);
}

/* Short calls need not poll. Measures CPU time, which is independent of the machine's load. */
static const char *check_cancellation(const PluginUnderTest *subject, const TestCase *base_case) {
    const char *error = check_fault_injection(subject, base_case, IOLENS_CANCELLED);
    if (error)
        return error;
    TestCase large_input = base_case->points ? create_large_case(subject) : *base_case;
    const char *scenario = begin_scenario(subject, &large_input, "cancelled from the start");
    clock_t start = clock();
    size_t call_count =
        invoke_plugin(subject, &large_input, (InvocationConditions){.cancelling_poll = 1})
            .result_count;
    call_count = has_batch_callback(subject->plugin) ? 1 : call_count;
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    return seconds <= MAX_CANCELLATION_SECONDS * (double)call_count
               ? nullptr
               : arena_format(subject->arena,
                              "%s: the plugin ran for %.0f s of CPU time; poll host->cancelled in "
                              "long loops",
                              scenario, seconds);
}

static bool has_apply(const Plugin *plugin) {
    return plugin->descriptor.kind == IOLENS_KIND_TRANSFORM && plugin->transform.apply;
}

static bool has_model(const Plugin *plugin) {
    return (plugin->descriptor.kind == IOLENS_KIND_CLUSTER && plugin->cluster.place) ||
           has_apply(plugin);
}

static bool has_restore(const Plugin *plugin) {
    const iolens_ingest_vtable *ingest = &plugin->ingest;
    return plugin->descriptor.kind == IOLENS_KIND_INGEST && ingest->summarise &&
           ingest->can_restore && ingest->restore;
}

static bool has_options(const Plugin *plugin) {
    return plugin->descriptor.option_count > 0;
}

const Check CHECKS[] = {
    {"descriptor", "flags and columns are valid", nullptr, check_descriptor, NEEDS_NOTHING},
    {"options", "each option has help and a valid default", has_options, check_option_table,
     NEEDS_NOTHING},
    {"outputs", "typical input gives valid results", nullptr, check_outputs, NEEDS_BASE_CASE},
    {"edges", "edge cases are handled or refused", nullptr, check_edge_cases, NEEDS_OPTIONS},
    {"values", "each option's minimum and choices work", has_options, check_option_values,
     NEEDS_RESULTS},
    {"threads", "results do not depend on threads or earlier calls", nullptr, check_determinism,
     NEEDS_RESULTS},
    {"sweep", "a batched call equals separate calls", has_batch_callback, check_sweeps,
     NEEDS_RESULTS},
    {"batches", "a row's output does not depend on other rows", has_apply, check_batches,
     NEEDS_RESULTS},
    {"models", "a truncated model causes no crash", has_model, check_truncated_models,
     NEEDS_RESULTS},
    {"summaries", "restoring equals reading", has_restore, check_summaries, NEEDS_RESULTS},
    {"cancellation", "a cancelled call returns promptly", nullptr, check_cancellation,
     NEEDS_RESULTS},
    {"allocations", "each allocation failure is reported", nullptr, check_allocations,
     NEEDS_RESULTS},
};
const size_t CHECK_COUNT = IOLENS_COUNT(CHECKS);
