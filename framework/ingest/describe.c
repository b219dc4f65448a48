/* Calls an ingest plugin's `describe` function with a read-only view of the job table. */
#include "ingest/join.h"

#include "base/string_utils.h"
#include "ingest/input_file.h"
#include "runtime/call.h"
#include "table/dates.h"

#include <sys/resource.h>

typedef struct {
    iolens_jobs api; /* Must be first: callbacks cast it to JobTableView. */
    const Table *table;
    Arena *arena;
} JobTableView;

static const double *get_numbers_by_meaning(const iolens_jobs *api, const char *meaning) {
    const JobTableView *jobs = (const JobTableView *)api;
    const Column *column = table_find_column_by_meaning(jobs->table, meaning);
    if (!column)
        return nullptr;
    double *numbers = NEW(jobs->arena, double, api->rows);
    if (string_equals(meaning, IOLENS_MEANS_START_TIME))
        return parse_date_column(column, api->rows, numbers) ? numbers : nullptr;
    for (size_t row = 0; row < api->rows; row++)
        numbers[row] = column_get_number(column, row);
    return numbers;
}

static const char *const *get_strings_by_meaning(const iolens_jobs *api, const char *meaning) {
    const JobTableView *jobs = (const JobTableView *)api;
    const Column *column = table_find_column_by_meaning(jobs->table, meaning);
    const char **texts = column ? NEW(jobs->arena, const char *, api->rows) : nullptr;
    for (size_t row = 0; texts && row < api->rows; row++)
        texts[row] = column_get_string(jobs->arena, column, row);
    return texts;
}

/* All inputs are open at once, and a year of daily files can exceed the default soft limit. */
static void raise_open_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

ExitCode join_describe(const StageConfig *entry, uint64_t seed, const Table *table,
                       IngestResult *ingest_result) {
    Arena *arena = &ingest_result->context.arena;
    TableBuilder *builder = &ingest_result->context.builder;
    InputList inputs = ingest_result->inputs;
    InputFile *files = NEW(arena, InputFile, inputs.count);
    const iolens_input **open_inputs = NEW(arena, const iolens_input *, inputs.count);
    Call call;
    iolens_host *host = call_begin(&call, entry->label, entry->variants.items, seed, 1);
    iolens_status status = IOLENS_OK;
    size_t open_count = 0;
    raise_open_file_limit();
    for (; open_count < inputs.count && status == IOLENS_OK; open_count++) {
        open_inputs[open_count] = &files[open_count].input;
        status = input_file_open(&files[open_count], host, inputs.items[open_count]);
        if (status != IOLENS_OK)
            host->fail(host, status, "%s: %s", inputs.items[open_count]->path, call.message);
    }
    JobTableView jobs = {
        {sizeof(iolens_jobs), table->row_count, get_numbers_by_meaning, get_strings_by_meaning},
        table,
        arena};
    table_builder_init(builder, entry->plugin);
    table_builder_begin_input(builder, inputs.items[0]);
    if (status == IOLENS_OK)
        status =
            entry->plugin->ingest.describe(host, open_inputs, open_count, &jobs.api, &builder->api);
    status = table_builder_end_input(builder, host, status, arena);
    if (status == IOLENS_OK && builder->table.row_count != table->row_count)
        status = host->fail(host, IOLENS_FAILED, "the plugin did not add one row for each job");
    while (open_count > 0)
        input_file_close(&files[--open_count]);
    CallResult result = call_end(&call, status, arena);
    if (result.status != IOLENS_OK)
        log_message("%s: %s", entry->label, result.message);
    return result.status == IOLENS_OK && table_finalize(&builder->table) ? EXIT_CODE_SUCCESS
                                                                         : EXIT_CODE_FAILURE;
}
