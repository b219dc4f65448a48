/* Job traces in the Standard Workload Format 2.2 of the Parallel Workloads Archive. A line is
 * either a comment that starts with ';', or 18 numbers that become one row; -1 means unknown. A
 * trace may also list the parts of a preempted job, with status 2, 3 or 4; a `filter` on `status`
 * excludes them. Each input is read into memory whole. */
#include <iolens/plugin.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FEATURE IOLENS_CELL_NUMBER, IOLENS_ROLE_FEATURE
#define IDENTITY IOLENS_CELL_NUMBER, IOLENS_ROLE_IDENTITY

enum { SUBMIT_TIME = 1, WAIT_TIME = 2, FIELD_COUNT = 18, START_TIME = FIELD_COUNT, LOG };

/* The SWF fields in file order, then two columns that this plugin adds. */
static const iolens_column COLUMNS[] = {
    {"jobID", IDENTITY, .meaning = IOLENS_MEANS_JOB},
    {"submitTime", IDENTITY, "s", .help = "From the start of the trace"},
    {"waitTime", FEATURE, .unit = "s"},
    {"runTime", FEATURE, "s", .meaning = IOLENS_MEANS_RUN_TIME},
    {"processors", FEATURE, .meaning = IOLENS_MEANS_PROCESSES},
    {"cpuTime", FEATURE, "s", .help = "The mean of the processors"},
    {"memory", FEATURE, "kB", .help = "The mean of the processors"},
    {"requestedProcessors", FEATURE, .unit = nullptr},
    {"requestedTime", FEATURE, .unit = "s"},
    {"requestedMemory", FEATURE, "kB", .help = "For each processor"},
    {"status", IDENTITY, .help = "0 failed, 1 completed, 2 to 4 a part of a job, 5 cancelled"},
    {"userID", IDENTITY, .meaning = IOLENS_MEANS_USER},
    {"groupID", IDENTITY, .unit = nullptr},
    {"executable", IDENTITY, .meaning = IOLENS_MEANS_PROGRAM},
    {"queue", IDENTITY, .unit = nullptr},
    {"partition", IDENTITY, .unit = nullptr},
    {"precedingJob", IDENTITY, .unit = nullptr},
    {"thinkTime", IDENTITY, "s",
     .help = "From the end of the preceding job to this one's submission"},
    {"startTime", IDENTITY, "s", IOLENS_MEANS_START_TIME,
     "Since 1970, if the header has UnixStartTime"},
    {"log", IOLENS_CELL_TEXT, IOLENS_ROLE_IDENTITY, .meaning = IOLENS_MEANS_PATH},
};

static const char WHITESPACE[] = " \t\r";

static bool parse_fields(const char *line, double fields[FIELD_COUNT]) {
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        char *end;
        fields[i] = strtod(line, &end);
        if (end == line || !isfinite(fields[i]) || !strchr(WHITESPACE, *end))
            return false;
        fields[i] = fields[i] == -1 ? NAN : fields[i];
        line = end;
    }
    return !line[strspn(line, WHITESPACE)];
}

/* Returns the next line without leading whitespace, and advances *text, which becomes NULL after
 * the last line. */
static char *read_next_line(char **text) {
    char *line = *text, *end = strchr(line, '\n');
    if (end)
        *end = '\0';
    *text = end ? end + 1 : nullptr;
    return line + strspn(line, WHITESPACE);
}

static void parse_header_comment(const char *comment, double *trace_start_time) {
    static const char KEY[] = "UnixStartTime:";
    comment += strspn(comment, WHITESPACE);
    if (strncmp(comment, KEY, strlen(KEY)) != 0)
        return;
    char *end;
    double seconds = strtod(comment + strlen(KEY), &end);
    *trace_start_time = end > comment + strlen(KEY) ? seconds : NAN;
}

static iolens_status parse_lines(iolens_host *host, const char *name, char *text,
                                 iolens_table *table) {
    double trace_start_time = NAN, fields[FIELD_COUNT];
    for (size_t line_number = 1; text; line_number++) {
        const char *line = read_next_line(&text);
        if (*line == ';')
            parse_header_comment(line + 1, &trace_start_time);
        if (*line == ';' || !*line)
            continue;
        if (host->cancelled(host))
            return IOLENS_CANCELLED;
        if (!parse_fields(line, fields))
            return host->fail(host, IOLENS_REFUSED,
                              "line %zu is not an SWF job: expected %d numbers", line_number,
                              FIELD_COUNT);
        table->add_row(table);
        for (size_t i = 0; i < FIELD_COUNT; i++)
            table->set_number(table, i, fields[i]);
        table->set_number(table, START_TIME,
                          trace_start_time + fields[SUBMIT_TIME] + fields[WAIT_TIME]);
        table->set_text(table, LOG, name);
    }
    return IOLENS_OK;
}

static iolens_status read_trace(iolens_host *host, const iolens_input *input, iolens_table *table) {
    size_t length = (size_t)input->length;
    char *text = host->alloc(host, length + 1, 1);
    if (!text)
        return IOLENS_NO_MEMORY;
    iolens_status status = input->read(input, host, 0, text, length);
    if (status != IOLENS_OK)
        return status;
    if (memchr(text, '\0', length))
        return host->fail(
            host, IOLENS_REFUSED,
            "the input contains NUL bytes; decompress it if it is a .gz or .bz2 file");
    return parse_lines(host, input->name, text, table);
}

/* Detects SWF by its header, which may be longer than `head`, or else by its first job line. */
static int detect_format(const unsigned char *head, size_t length) {
    char copy[4097] = "",
         *text = memcpy(copy, head, length < sizeof copy ? length : sizeof copy - 1);
    bool has_header = strstr(text, "; Version: 2") || strstr(text, "; MaxJobs:");
    double fields[FIELD_COUNT];
    while (text && !has_header) {
        const char *line = read_next_line(&text);
        if (*line && *line != ';')
            return parse_fields(line, fields) ? 60 : 0;
    }
    return has_header ? 90 : 0;
}

static const iolens_ingest_vtable VTABLE = {sizeof VTABLE, read_trace, COLUMNS,
                                            IOLENS_COUNT(COLUMNS), .recognise = detect_format};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_INGEST,
    .name = "swf",
    .version = "1.0",
    .summary = "Job traces in the Standard Workload Format",
    .vtable = &VTABLE,
};
