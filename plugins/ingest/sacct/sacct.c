/* Slurm's accounting, from `sacct -P`, with one row for each job under the id that Darshan records:
 * JobIDRaw. Steps add only their peaks. Durations become seconds, and 4G or 1.5K plain numbers. */
#include "common/job_id.h"
#include "common/try.h"
#include "csv/encoding.h"
#include "records.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_ID_SIZE = 64 };

static const iolens_option OPTIONS[] = {
    {"delimiter", IOLENS_OPTION_TEXT, "",
     .help = "sacct's --delimiter. It is found out unless it has letters or digits"},
    {ENCODING_OPTION},
};

/* The table column of one field. */
typedef struct {
    size_t index; /* In the table, or SIZE_MAX. */
    bool uses_step_maximum;
    double value; /* For the current job. */
} OutputColumn;

/* Without JobIDRaw, task 7 of array 100 is "100_7". One task of an array runs under the array's id,
 * so all get that, and the join keeps what they agree on. Part 2 of job 100, "100+2", has id 102.
 */
static void set_job_id(iolens_table *table, size_t column, const char *cell) {
    char *end, text[32];
    unsigned long long id = strtoull(cell, &end, 10);
    snprintf(text, sizeof text, "%llu", id + (*end == '+' ? strtoull(end + 1, nullptr, 10) : 0));
    table->set_text(table, column, find_pbs_server(cell) ? cell : text);
}

static void set_cells(const RecordReader *reader, bool is_step, OutputColumn *outputs,
                      iolens_table *table) {
    for (size_t i = 0; i < reader->field_count; i++) {
        const Field *field = &reader->fields[i];
        OutputColumn *output = &outputs[i];
        if (output->index == SIZE_MAX || (is_step && !output->uses_step_maximum))
            continue;
        if (!is_numeric_format(field->format)) {
            table->set_text(table, output->index, field->cell);
            continue;
        }
        double value = parse_cell(field->format, field->cell);
        output->value = is_step ? fmax(output->value, value) : value;
        table->set_number(table, output->index, output->value);
    }
}

static OutputColumn declare_field(const Field *field, iolens_table *table) {
    bool is_numeric = is_numeric_format(field->format);
    iolens_column column = {strcasecmp(field->name, "JobID") == 0 ? "slurmJobID" : field->name,
                            is_numeric ? IOLENS_CELL_NUMBER : IOLENS_CELL_TEXT,
                            .unit = field->format == FORMAT_DURATION ? "s" : nullptr,
                            .meaning = get_field_meaning(field->name)};
    return (OutputColumn){*field->name ? table->column(table, &column) : SIZE_MAX,
                          is_numeric && (strncasecmp(field->name, "Max", 3) == 0 ||
                                         strcasecmp(field->name, "NTasks") == 0),
                          NAN};
}

static void report_notes(const RecordReader *reader, const char *input_name, size_t task_count) {
    iolens_host *host = reader->host;
    report_invalid_rows(host, input_name, reader->invalid);
    InvalidRows incomplete = reader->incomplete;
    if (incomplete.count)
        host->note(host, "%s: cells are missing in %zu row%s; line %zu %s", input_name,
                   incomplete.count, incomplete.count == 1 ? "" : "s", incomplete.first_line,
                   incomplete.first_cause);
    if (task_count)
        host->note(
            host,
            "%s: %zu array tasks lack the id under which they ran; add JobIDRaw to sacct's format",
            input_name, task_count);
}

static iolens_status read_jobs(iolens_host *host, const iolens_input *input, iolens_table *table) {
    RecordReader reader;
    OutputColumn *outputs;
    TRY(open_records(host, input, &reader));
    ALLOCATE(host, outputs, reader.field_count);
    size_t key = table->column(
        table, &(iolens_column){"jobID", IOLENS_CELL_TEXT, .meaning = IOLENS_MEANS_JOB});
    for (size_t i = 0; i < reader.field_count; i++)
        outputs[i] = declare_field(&reader.fields[i], table);
    char job_id[MAX_ID_SIZE] = "";
    size_t task_count = 0, step_count = 0;
    while (read_record(&reader)) {
        const char *id = reader.fields[reader.id_index].cell;
        size_t length = strcspn(id, ".,["); /* Some spreadsheets write step 100.0 as 100,0. */
        bool is_step = id[length] && id[length] != '[' && !find_pbs_server(id);
        step_count += is_step;
        if (is_step && (strncmp(job_id, id, length) != 0 || job_id[length] != '\0'))
            continue;
        if (!is_step) {
            snprintf(job_id, sizeof job_id, "%s", id);
            task_count += strchr(id, '_') != nullptr;
            table->add_row(table);
            set_job_id(table, key, id);
        }
        set_cells(&reader, is_step, outputs, table);
    }
    TRY(reader.status);
    report_notes(&reader, input->name, task_count);
    if (*job_id)
        return IOLENS_OK;
    return step_count
               ? host->fail(host, IOLENS_REFUSED,
                            "all its ids are those of steps, as 100.0 is; it needs the "
                            "jobs' own rows")
               : host->fail(host, IOLENS_REFUSED, "no valid rows below the header on line %zu",
                            reader.header.line.number);
}

static const iolens_ingest_vtable VTABLE = {sizeof VTABLE, read_jobs, .recognise = recognize_sacct};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "sacct",
    .version = "1.1",
    .summary = "Slurm accounting, from sacct -P",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES | IOLENS_PREFERS_JOIN,
    .vtable = &VTABLE,
    .check = check_encoding_option,
};
