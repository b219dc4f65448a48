#include "conformance/invocation.h"

#include "base/string_utils.h"
#include "common/distinct.h"
#include "common/minmax.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static Invocation *get_invocation(iolens_host *host) {
    return (Invocation *)((Call *)host)->root;
}

void record_violation(Invocation *invocation, const char *format, ...) {
    if (atomic_exchange(&invocation->has_violation, true))
        return;
    Arena arena = {};
    va_list arguments;
    va_start(arguments, format);
    snprintf(invocation->response.violation, RESPONSE_MESSAGE_SIZE, "%s",
             arena_vformat(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
}

static void *intercept_alloc(iolens_host *host, size_t count, size_t item_size) {
    Invocation *invocation = get_invocation(host);
    return ++invocation->allocation_count == invocation->conditions.failing_allocation
               ? nullptr
               : invocation->real_host.alloc(host, count, item_size);
}

static bool intercept_cancelled(iolens_host *host) {
    Invocation *invocation = get_invocation(host);
    return invocation->conditions.cancelling_poll &&
           ++invocation->poll_count >= invocation->conditions.cancelling_poll;
}

typedef struct {
    iolens_task task;
    void *context;
    size_t count;
} InterceptedLoop;

/* Like the real host, starts no task after cancellation. */
static iolens_status intercept_task(iolens_host *host, void *context, size_t index) {
    const InterceptedLoop *loop = context;
    if (intercept_cancelled(host))
        return IOLENS_CANCELLED;
    return loop->task(host, loop->context,
                      get_invocation(host)->conditions.reverses_tasks ? loop->count - 1 - index
                                                                      : index);
}

static iolens_status intercept_parallel_for(iolens_host *host, size_t count, iolens_task task,
                                            void *context) {
    return get_invocation(host)->real_host.parallel_for(host, count, intercept_task,
                                                        &(InterceptedLoop){task, context, count});
}

static void discard_note(iolens_host *, const char *, ...) {}

/* Records a violation if `option` is undeclared, for which the real host would return an empty
 * value. Returns the real host. */
static const iolens_host *check_option_declared(iolens_host *host, const char *option) {
    Invocation *invocation = get_invocation(host);
    OptionTable options = invocation->plugin->options;
    size_t index = 0;
    while (index < options.count && !string_equals(options.items[index].name, option))
        index++;
    if (index == options.count)
        record_violation(invocation, "the plugin reads the undeclared option '%s'", option);
    return &invocation->real_host;
}

static int64_t intercept_integer(iolens_host *host, const char *option) {
    return check_option_declared(host, option)->integer(host, option);
}

static double intercept_real(iolens_host *host, const char *option) {
    return check_option_declared(host, option)->real(host, option);
}

static bool intercept_flag(iolens_host *host, const char *option) {
    return check_option_declared(host, option)->flag(host, option);
}

static const char *intercept_text(iolens_host *host, const char *option) {
    return check_option_declared(host, option)->text(host, option);
}

static const char *const *intercept_text_list(iolens_host *host, const char *option) {
    return check_option_declared(host, option)->text_list(host, option);
}

static void install_interceptors(iolens_host *host) {
    host->alloc = intercept_alloc;
    host->cancelled = intercept_cancelled;
    host->parallel_for = intercept_parallel_for;
    host->note = discard_note;
    host->integer = intercept_integer;
    host->real = intercept_real;
    host->flag = intercept_flag;
    host->text = intercept_text;
    host->text_list = intercept_text_list;
}

CallResult take_call_result(Invocation *invocation, iolens_status status) {
    CallResult result = {status, invocation->call.message};
    invocation->call.message = nullptr;
    return result;
}

bool begin_result(Invocation *invocation, CallResult result) {
    InvocationResponse *response = &invocation->response;
    if ((unsigned)result.status > IOLENS_CANCELLED)
        record_violation(invocation, "the plugin returned %d, which is not an iolens_status",
                         (int)result.status);
    if (result.status == IOLENS_REFUSED && !result.message)
        record_violation(invocation,
                         "the plugin returned IOLENS_REFUSED without a message; use host->fail");
    bool has_failed = response->status > IOLENS_REFUSED;
    if (!has_failed && (response->result_count == 0 || result.status != IOLENS_REFUSED)) {
        result = make_call_result(&invocation->arena, result.status, result.message);
        response->status = result.status;
        snprintf(response->message, RESPONSE_MESSAGE_SIZE, "%s",
                 result.message ? result.message : "");
    }
    response->hashes[response->result_count++] = result.status;
    return result.status == IOLENS_OK;
}

void hash_result_bytes(Invocation *invocation, const void *bytes, size_t length) {
    uint64_t *hash = &invocation->response.hashes[invocation->response.result_count - 1];
    uint64_t hashes[] = {*hash, length ? hash_bytes(bytes, length) : 0};
    *hash = hash_bytes(hashes, sizeof hashes);
}

void hash_table(Invocation *invocation, const Table *table) {
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        hash_result_bytes(invocation, column->name, strlen(column->name));
        for (size_t row = 0; row < table->row_count; row++) {
            const char *string = column_get_string(&invocation->arena, column, row);
            hash_result_bytes(invocation, string, string ? strlen(string) : 0);
        }
    }
}

void *alloc_with_guard_page(size_t length, size_t alignment) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), mapped_length = ceil_div(length, page) * page;
    char *memory = mmap(nullptr, mapped_length + page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + mapped_length, page, PROT_NONE) != 0)
        exit_out_of_memory();
    return memory + mapped_length - ceil_div(length, alignment) * alignment;
}

InvocationResponse invoke_plugin(const PluginUnderTest *subject, const TestCase *test_case,
                                 InvocationConditions conditions) {
    static void (*const CALLERS[])(Invocation *) = {nullptr,        call_ingest, call_selector,
                                                    call_clusterer, call_metric, call_transform,
                                                    call_analysis};
    const iolens_plugin *descriptor = &subject->plugin->descriptor;
    Invocation invocation = {
        .plugin = subject->plugin, .test_case = test_case, .conditions = conditions};
    invocation.real_host = *call_begin(&invocation.call, descriptor->name, subject->settings, 1, 0);
    install_interceptors(&invocation.call.host);
    uint64_t input_hash = hash_test_case(test_case);
    CALLERS[descriptor->kind](&invocation);
    if (hash_test_case(test_case) != input_hash)
        record_violation(&invocation, "the plugin modified its input data");
    invocation.response.is_fault_injected =
        (conditions.failing_allocation &&
         invocation.allocation_count >= conditions.failing_allocation) ||
        (conditions.cancelling_poll && invocation.poll_count >= conditions.cancelling_poll);
    call_end(&invocation.call, IOLENS_OK, nullptr);
    arena_free(&invocation.arena);
    return invocation.response;
}
