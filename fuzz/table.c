/* Fuzzes the csv and sacct plugins, and join matching on their output. */
#include "target.h"

#include "ingest/allocations.h"
#include "ingest/detect_plugin.h"
#include "ingest/ingest.h"

#include <stdlib.h>

static const char *const INGEST_CONFIGS[] = {
    "{plugin: csv, behaviour: true, launches: true}",
    "{plugin: csv, skip_invalid_rows: true, encoding: latin1}",
    "{plugin: sacct}",
};

static void match_jobs(const Table *other) {
    const Column *row_keys = table_find_column_by_meaning(other, IOLENS_MEANS_JOB);
    if (!row_keys)
        return;
    Table jobs = {};
    table_find_or_add_column(&jobs, &(iolens_column){"jobID", IOLENS_CELL_TEXT}, "jobs");
    table_find_or_add_column(
        &jobs, &(iolens_column){"startTime", .meaning = IOLENS_MEANS_START_TIME}, "jobs");
    table_add_row(&jobs);
    table_set_string(&jobs, &jobs.columns.items[0], 0, "100");
    table_set_number(&jobs, &jobs.columns.items[1], 0, 1780000000);
    Matches matches = {&jobs.arena, NEW(&jobs.arena, size_t, jobs.row_count)};
    match_by_key(&jobs, &jobs.columns.items[0], other, row_keys, &matches);
    filter_allocations(&jobs, other, &matches);
    table_free(&jobs);
}

bool fuzz_run_input(const Registry *registry, const uint8_t *bytes, size_t length) {
    bool is_accepted = false;
    for (size_t i = 0; i < IOLENS_COUNT(INGEST_CONFIGS); i++) {
        const SourceConfig *entry = fuzz_parse_ingest_config(registry, INGEST_CONFIGS[i]);
        Input input = {"table", length ? (const char *)bytes : "", .content_length = length};
        IngestResult ingest_result = {.inputs = {(Input *[]){&input}, 1}};
        if (i == 0)
            detect_ingest_plugin(registry, entry, ingest_result.inputs);
        if (ingest_read(entry, 1, false, 0, &ingest_result) == EXIT_CODE_SUCCESS) {
            is_accepted = true;
            match_jobs(ingest_get_table(&ingest_result));
        }
        if (ingest_result.context.plugin_failed) /* Invalid content must be refused, not fail. */
            abort();
        ingest_free(&ingest_result);
    }
    return is_accepted;
}
