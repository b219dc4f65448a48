#include "output/result_files.h"

#include "config/json.h"
#include "model/store.h"
#include "output/report.h"

#include <math.h>

static void write_row(CsvWriter *csv, const void *context, size_t row) {
    const ResultTable *table = context;
    size_t column_count = table->column_names.count;
    ResultCell narrow_row[64];
    ResultCell *cells = column_count <= IOLENS_COUNT(narrow_row)
                            ? narrow_row
                            : NEW(&csv->arena, ResultCell, column_count);
    if (result_table_read_row(table, row, cells)) {
        for (size_t i = 0; i < column_count; i++)
            cells[i].text ? csv_write_string(csv, cells[i].text)
                          : csv_write_number(csv, cells[i].number);
        csv_end_row(csv);
    }
    if (cells != narrow_row)
        arena_release(&csv->arena, cells);
}

static void write_csv(CsvWriter *csv, const void *context) {
    const ResultTable *table = context;
    for (size_t i = 0; i < table->column_names.count; i++)
        csv_write_string(csv, table->column_names.items[i]);
    csv_end_row(csv);
    csv_write_rows(csv, result_table_count_rows(table), write_row, table);
}

static bool write_table_file(Staging *staging, const ResultTable *table) {
    return staging_write_csv(staging, arena_format(staging->arena, "%s.csv", table->name),
                             write_csv, table);
}

static bool write_timings(Staging *staging, const TimingList *timings) {
    ResultTable table = result_table_create(staging->arena, "timings", "stage plugin seconds");
    for (size_t i = 0; i < timings->count; i++) {
        result_table_add_text(&table, timings->items[i].stage);
        result_table_add_text(&table, timings->items[i].plugin);
        result_table_add_number(&table, round(timings->items[i].seconds * 1e6) / 1e6);
    }
    return write_table_file(staging, &table);
}

static bool write_model(Staging *staging, const json_t *model) {
    FILE *file = staging_create_file(staging, MODEL_FILE);
    if (file)
        json_dumpf(model, file, JSON_COMPACT);
    return file && staging_close_file(staging, file);
}

/* It is last, since it lists all files. */
static bool write_manifest(Staging *staging, json_t *manifest) {
    FILE *file = staging_create_file(staging, RESULTS_MANIFEST);
    if (!file)
        return false;
    json_t *complete = json_copy(manifest);
    json_object_set_new(complete, "files", string_list_to_json(staging->file_names));
    json_dumpf(complete, file, JSON_INDENT(2));
    fputc('\n', file);
    json_decref(complete);
    return staging_close_file(staging, file);
}

static bool write_files(Staging *staging, const ResultSet *results) {
    bool is_written = true;
    progress_begin("results", "", 0);
    for (size_t i = 0; is_written && i < results->tables.count; i++)
        is_written = write_table_file(staging, &results->tables.items[i]);
    is_written = is_written && (!results->model || write_model(staging, results->model)) &&
                 (!results->has_report || write_report(staging, results));
    progress_end(staging->arena, results->timings ? results->timings : &(TimingList){});
    return is_written && (!results->timings || write_timings(staging, results->timings)) &&
           write_manifest(staging, results->manifest);
}

bool write_result_files(Arena *arena, const ResultSet *results, const char *directory) {
    Staging staging;
    bool is_written = staging_begin(arena, &staging, directory) && write_files(&staging, results) &&
                      staging_commit(&staging);
    staging_discard();
    return is_written;
}
