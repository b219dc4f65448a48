/* Calls an ingest plugin on one input, and validates the resulting table. */
#include "conformance/invocation.h"

#include "base/string_utils.h"
#include "common/minmax.h"
#include "common/try.h"
#include "ingest/input_file.h"
#include "ingest/table_builder.h"

#include <math.h>

enum { HEAD_BYTES = 4096, MAX_CONFIDENCE = 100, JOB_COUNT = 3 };

static const double *get_job_numbers(const iolens_jobs *, const char *meaning) {
    static const double STARTS[JOB_COUNT] = {1.78e9, 0, NAN}, OTHERS[JOB_COUNT] = {600, NAN, 0};
    return string_equals(meaning, IOLENS_MEANS_START_TIME) ? STARTS : OTHERS;
}

static const char *const *get_job_strings(const iolens_jobs *, const char *) {
    static const char *const STRINGS[JOB_COUNT] = {"0-3 9", nullptr, "1"};
    return STRINGS;
}

static void check_confidence(Invocation *invocation, const InputFile *source) {
    size_t length = min_size(source->head_length, HEAD_BYTES);
    int confidence = invocation->plugin->ingest.recognise(
        memcpy(alloc_with_guard_page(length, 1), source->head, length), length);
    if (confidence < 0 || confidence > MAX_CONFIDENCE)
        record_violation(invocation, "`recognise` returned %d; expected 0 to %d", confidence,
                         MAX_CONFIDENCE);
}

/* A stored summary may be corrupt, so `restore` first receives truncated copies. */
static iolens_status restore_from_summary(Invocation *invocation, const iolens_input *opened,
                                          TableBuilder *builder, Input *input) {
    const iolens_ingest_vtable *vtable = &invocation->plugin->ingest;
    iolens_host *host = &invocation->call.host;
    iolens_state summary = {"", 0};
    TRY(vtable->summarise(host, opened, &summary));
    for (size_t half_count = 0;; half_count++) {
        size_t length = half_count * summary.length / 2;
        void *copy =
            memcpy(alloc_with_guard_page(length, _Alignof(max_align_t)), summary.bytes, length);
        iolens_status status = vtable->restore(host, (iolens_state){copy, length}, &builder->api);
        if (half_count == 2)
            return status;
        table_builder_end_input(builder, host, IOLENS_REFUSED, &invocation->arena);
        input->deferred = nullptr;
        table_builder_begin_input(builder, input);
    }
}

static iolens_status fill_table(Invocation *invocation, const InputFile *source,
                                TableBuilder *builder, Input *input) {
    const iolens_ingest_vtable *vtable = &invocation->plugin->ingest;
    iolens_host *host = &invocation->call.host;
    const iolens_input *opened = &source->input;
    iolens_jobs jobs = {sizeof jobs, JOB_COUNT, get_job_numbers, get_job_strings};
    table_builder_begin_input(builder, input);
    iolens_status status = invocation->conditions.uses_restore && vtable->can_restore(host)
                               ? restore_from_summary(invocation, opened, builder, input)
                           : vtable->read
                               ? vtable->read(host, opened, &builder->api)
                               : vtable->describe(host, &opened, 1, &jobs, &builder->api);
    status = table_builder_end_input(builder, host, status, &invocation->arena);
    if (status == IOLENS_OK && !vtable->read && builder->table.row_count != JOB_COUNT)
        record_violation(invocation, "`describe` did not add one row for each job");
    if (status != IOLENS_OK || !input->deferred)
        return status;
    table_builder_begin_input(builder, input);
    return table_builder_end_input(builder, host,
                                   vtable->merge(host, &input->deferred->state, 1, &builder->api),
                                   &invocation->arena);
}

static void check_tables(Invocation *invocation, const TableBuilder *builder) {
    const iolens_ingest_vtable *vtable = &invocation->plugin->ingest;
    size_t column_index = vtable->column_count;
    while (column_index < builder->table.columns.count &&
           builder->table.columns.items[column_index].role == IOLENS_ROLE_AUXILIARY)
        column_index++;
    if (vtable->column_count && column_index < builder->table.columns.count &&
        !(vtable->adds_columns && vtable->adds_columns(&invocation->call.host)))
        record_violation(invocation, "the plugin added the undeclared column '%s'",
                         builder->table.columns.items[column_index].name);
    invocation->response.has_content = builder->table.row_count > 0;
    hash_table(invocation, &builder->table);
    for (size_t i = 0; i < builder->extras.count; i++)
        hash_table(invocation, &builder->extras.items[i]->table);
}

void call_ingest(Invocation *invocation) {
    const TestCase *test_case = invocation->test_case;
    Input input = {.path = test_case->path ? test_case->path : "input",
                   .content = test_case->content,
                   .content_length = test_case->length};
    InputFile source;
    TableBuilder builder;
    table_builder_init(&builder, invocation->plugin);
    iolens_status status = input_file_open(&source, &invocation->call.host, &input);
    if (status == IOLENS_OK && invocation->plugin->ingest.recognise)
        check_confidence(invocation, &source);
    if (status == IOLENS_OK)
        status = fill_table(invocation, &source, &builder, &input);
    if (begin_result(invocation, take_call_result(invocation, status)))
        check_tables(invocation, &builder);
    input_file_close(&source);
    table_builder_free(&builder);
}
