/* Merges launches in a table that was saved from Darshan logs without `launches`. */
#include "derive.h"

#include "common/hex.h"
#include "common/overlap.h"
#include "common/try.h"
#include "counters/launch.h"
#include "counters/summary.h"

#include <math.h>
#include <string.h>

/* An iolens_table adapter through which run_add_row overwrites one row, except its identity
 * strings. */
typedef struct {
    iolens_table api; /* Must be first: callbacks cast it to RowWriter. */
    iolens_rows *rows;
    size_t row;
    size_t column_indexes[DARSHAN_COLUMN_COUNT]; /* The table's index of each of DARSHAN_COLUMNS. */
} RowWriter;

static size_t find_written_column(iolens_table *table, const iolens_column *column) {
    const iolens_rows *rows = ((RowWriter *)table)->rows;
    size_t index = rows->find_column(rows, column->name);
    return index == SIZE_MAX ? index : DARSHAN_COLUMN_COUNT + index;
}

static size_t map_column(const RowWriter *writer, size_t column) {
    return column < DARSHAN_COLUMN_COUNT ? writer->column_indexes[column]
           : column == SIZE_MAX          ? column
                                         : column - DARSHAN_COLUMN_COUNT;
}

static void ignore_add_row(iolens_table *) {}

static void write_number(iolens_table *table, size_t column, double value) {
    const RowWriter *writer = (RowWriter *)table;
    writer->rows->set_number(writer->rows, writer->row, map_column(writer, column), value);
}

static void write_text(iolens_table *table, size_t column, const char *text) {
    const RowWriter *writer = (RowWriter *)table;
    if (column >= IDENTITY_COLUMN_COUNT)
        writer->rows->set_text(writer->rows, writer->row, map_column(writer, column), text);
}

static size_t find_declared_column(const iolens_rows *rows, size_t column) {
    return rows->find_column(rows, DARSHAN_COLUMNS[column].name);
}

void derive_launch_columns(iolens_rows *rows) {
    size_t processes = find_declared_column(rows, COLUMN_PROCESSES);
    size_t run_time = find_declared_column(rows, COLUMN_RUN_TIME);
    if (find_declared_column(rows, COLUMN_LOG) == SIZE_MAX || processes == SIZE_MAX ||
        run_time == SIZE_MAX)
        return;
    size_t logs = rows->add_column(rows, &DARSHAN_LOGS_COLUMN);
    size_t core_hours = rows->add_column(rows, &DARSHAN_CORE_HOURS_COLUMN);
    for (size_t row = 0; row < rows->count; row++) {
        if (isnan(rows->get_number(rows, row, logs)))
            rows->set_number(rows, row, logs, 1);
        if (isnan(rows->get_number(rows, row, core_hours)))
            rows->set_number(rows, row, core_hours,
                             rows->get_number(rows, row, processes) *
                                 rows->get_number(rows, row, run_time) / 3600);
    }
}

static const char *get_identity(const RowWriter *writer, size_t row, size_t column) {
    const char *text = writer->rows->get_text(writer->rows, row, writer->column_indexes[column]);
    return text ? text : "";
}

static iolens_status read_member(iolens_host *host, const RowWriter *writer, size_t row,
                                 const char *hex, iolens_state *summary, KeyedInterval *interval) {
    unsigned char *bytes;
    Run run;
    ALLOCATE(host, bytes, strlen(hex) / 2);
    *summary = (iolens_state){bytes, strlen(hex) / 2};
    iolens_status status =
        hex_decode(hex, bytes) ? summary_decode(host, *summary, &run) : IOLENS_REFUSED;
    if (status == IOLENS_REFUSED)
        host->fail(host, status,
                   "job %zu: the cell in column '%s' was changed; save the table again, or delete "
                   "that column to leave the launches unmerged",
                   row + 1, DARSHAN_SUMMARY_COLUMN.name);
    TRY(status);
    host->release(host, run.files);
    host->release(host, run.osts.entries);
    LaunchMember member = get_launch_member(&run, get_identity(writer, row, COLUMN_JOB),
                                            get_identity(writer, row, COLUMN_USER),
                                            get_identity(writer, row, COLUMN_PROGRAM));
    char *key;
    size_t key_size = strlen(member.key) + 1;
    ALLOCATE(host, key, key_size);
    *interval = (KeyedInterval){memcpy(key, member.key, key_size), member.start, member.end, row};
    return IOLENS_OK;
}

typedef struct {
    RowWriter *writer;
    const iolens_state *summaries;
    size_t count, summary_column;
} LaunchRows;

static iolens_status write_launch(iolens_host *host, void *context, size_t) {
    const LaunchRows *launch_rows = context;
    RowWriter *writer = launch_rows->writer;
    Run launch;
    TRY(merge_launch(host, launch_rows->summaries, launch_rows->count, &launch));
    writer->rows->set_text(writer->rows, writer->row, launch_rows->summary_column, nullptr);
    /* The table may have the behaviour columns, their auxiliary form, or both. */
    int64_t version = host->integer(host, "behaviour_version");
    TRY(run_add_row(host, &launch, (RowOptions){false, true, version}, &writer->api));
    return run_add_row(host, &launch, (RowOptions){true, true, version}, &writer->api);
}

iolens_status merge_launch_rows(iolens_host *host, iolens_rows *rows) {
    size_t column = rows->find_column(rows, DARSHAN_SUMMARY_COLUMN.name), member_count = 0;
    if (column == SIZE_MAX)
        return IOLENS_OK;
    RowWriter writer = {
        {sizeof(iolens_table), find_written_column, ignore_add_row, write_number, write_text},
        rows};
    for (size_t i = 0; i < DARSHAN_COLUMN_COUNT; i++)
        writer.column_indexes[i] = find_declared_column(rows, i);
    KeyedInterval *members;
    iolens_state *summaries, *group;
    ALLOCATE(host, members, rows->count);
    ALLOCATE(host, summaries, rows->count);
    ALLOCATE(host, group, rows->count);
    for (size_t row = 0; row < rows->count; row++) {
        const char *hex = rows->get_text(rows, row, column);
        if (hex)
            TRY(read_member(host, &writer, row, hex, &summaries[row], &members[member_count++]));
    }
    sort_keyed_intervals(members, member_count);
    for (size_t first = 0, count; first < member_count; first += count) {
        count = take_overlapping_group(members + first, member_count - first);
        writer.row = members[first].index;
        for (size_t i = 0; i < count; i++) {
            group[i] = summaries[members[first + i].index];
            if (i > 0)
                rows->remove_row(rows, members[first + i].index);
        }
        /* As a task, so that its memory is freed when it returns. One task runs on this thread. */
        if (count > 1)
            TRY(host->parallel_for(host, 1, write_launch,
                                   &(LaunchRows){&writer, group, count, column}));
    }
    return IOLENS_OK;
}
