/* Parses darshan-parser's text output, from any release and with any options. */
#include "darshan/text.h"

#include "common/number.h"
#include "common/try.h"

#include <math.h>
#include <stdlib.h>

enum { JOB_FIELD_COUNT = 5, MAX_FIELDS = 8 };

typedef struct {
    RecordBuilder builder;
    DarshanLog *log;
    bool has_records;      /* If true, the totals are redundant. */
    DarshanModule section; /* DARSHAN_MODULE_COUNT in an unsupported module. */
    bool is_listed[DARSHAN_MODULE_COUNT], has_section[DARSHAN_MODULE_COUNT], is_declared_empty;
    double unique_time;
    unsigned job_field_mask;
} TextParser;

static const char *skip_prefix(const char *string, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(string, prefix, length) == 0 ? string + length + strspn(string + length, " ")
                                                : nullptr;
}

static DarshanModule find_module(const char *name, size_t length) {
    static const char *const OLD_NAMES[DARSHAN_MODULE_COUNT] = {[DARSHAN_H5F] = "HDF5",
                                                                [DARSHAN_PNETCDF_FILE] = "PNETCDF"};
    DarshanModule module = 0;
    for (; module < DARSHAN_MODULE_COUNT; module++) {
        const char *names[] = {DARSHAN_MODULES[module].name, OLD_NAMES[module]};
        for (size_t i = 0; i < IOLENS_COUNT(names); i++)
            if (names[i] && strncmp(names[i], name, length) == 0 && !names[i][length])
                return module;
    }
    return module;
}

static bool is_legacy(const TextParser *parser) {
    return parser->log->job.version_number < DARSHAN_FIRST_3X;
}

static iolens_status parse_job_field(TextParser *parser, const char *comment) {
    static const char *const KEYS[JOB_FIELD_COUNT] = {
        "uid:", "start_time:", "nprocs:", "run time:", "jobid:"};
    DarshanJob *job = &parser->log->job;
    int64_t *const fields[JOB_FIELD_COUNT] = {&job->user_id, &job->start, &job->process_count,
                                              nullptr, &job->id};
    for (size_t i = 0; i < JOB_FIELD_COUNT; i++) {
        const char *value = skip_prefix(comment, KEYS[i]);
        if (value && !parse_number(value, fields[i] ? &(double){} : &job->run_time))
            return REFUSE(parser->log, "line %zu: '%s' is not a number",
                          parser->builder.line_number, value);
        if (value && fields[i])
            *fields[i] = strtoll(value, nullptr, 10);
        parser->job_field_mask |= value ? 1U << i : 0;
    }
    return IOLENS_OK;
}

static void parse_summary(TextParser *parser, const char *comment) {
    DarshanSummary *summary = &parser->log->summaries[parser->section];
    const char *value;
    if ((value = skip_prefix(comment, "total:")))
        summary->files = strtod(value, nullptr);
    if ((value = skip_prefix(comment, "unique files: slowest_rank_io_time:")) ||
        (value = skip_prefix(comment, "unique files: slowest_rank_time:")))
        parser->unique_time = strtod(value, nullptr);
    if ((value = skip_prefix(comment, "shared files: time_by_slowest:")))
        summary->slowest_time = parser->unique_time + strtod(value, nullptr);
}

static iolens_status parse_comment(TextParser *parser, const char *comment) {
    DarshanLog *log = parser->log;
    const char *value, *word_end = strchrnul(comment, ' ');
    if ((value = skip_prefix(comment, "darshan log version:"))) {
        if (*log->job.version)
            return REFUSE(log, "line %zu starts a second log; save each log's text in its own file",
                          parser->builder.line_number);
        set_version(&log->job, value, strlen(value));
        parser->section = is_legacy(parser) ? DARSHAN_CP : DARSHAN_MODULE_COUNT;
    } else if ((value = skip_prefix(comment, "exe:"))) {
        log->job.command = value;
    } else if (skip_prefix(comment, "*ERROR*")) {
        return REFUSE(log, "line %zu: darshan-parser stopped early; run it with --show-incomplete",
                      parser->builder.line_number);
    } else if (skip_prefix(comment, "DXT, ")) {
        return REFUSE(log, "darshan-dxt-parser's text, which has traces and no counters; use the "
                           "log, or darshan-parser's text of it");
    } else if (skip_prefix(word_end, " module data")) {
        parser->section = find_module(comment, (size_t)(word_end - comment));
        parser->unique_time = NAN;
        if (parser->section < DARSHAN_MODULE_COUNT)
            parser->has_section[parser->section] = true;
    } else if (skip_prefix(word_end, " module:")) {
        DarshanModule module = find_module(comment, (size_t)(word_end - comment));
        if (module < DARSHAN_MODULE_COUNT)
            parser->is_listed[module] = true;
    } else if (parser->section < DARSHAN_MODULE_COUNT) {
        parse_summary(parser, comment);
    }
    log->job.is_partial |= skip_prefix(comment, "*WARNING*") && strstr(comment, "incomplete data");
    parser->is_declared_empty |=
        skip_prefix(comment, "no files opened") || skip_prefix(comment, "no module data");
    return parse_job_field(parser, comment);
}

static iolens_status parse_total(TextParser *parser, char *line) {
    char *value = strchr(line, ':');
    if (parser->has_records || parser->section > DARSHAN_CP || !value)
        return IOLENS_OK;
    *value++ = '\0';
    parser->log->totals_only = true;
    /* STDIO gets its own file id; the other layers share one, as they record the same I/O. */
    DarshanFile file = {parser->section == DARSHAN_STDIO ? 2 : 1, "", "", ""};
    return record_builder_add_counter(
        &parser->builder,
        &(CounterLine){parser->section, 0, file, line, value + strspn(value, " ")});
}

/* Before 3.0 a line has no module field. Lines of unsupported modules and file lists are skipped.
 */
static iolens_status parse_record_line(TextParser *parser, char *line) {
    const char *fields[MAX_FIELDS] = {"CP"};
    for (size_t i = is_legacy(parser); i < MAX_FIELDS; i++)
        fields[i] = line ? strsep(&line, "\t") : "";
    DarshanModule module = find_module(fields[0], strlen(fields[0]));
    if (module == DARSHAN_MODULE_COUNT || (module == DARSHAN_CP && !skip_prefix(fields[3], "CP_")))
        return IOLENS_OK;
    char *rank_end, *id_end;
    CounterLine parsed = {module,
                          strtoll(fields[1], &rank_end, 10),
                          {strtoull(fields[2], &id_end, 10), module == DARSHAN_CP ? "" : fields[5],
                           fields[6], fields[7]},
                          fields[3],
                          fields[4]};
    if (*rank_end || *id_end || !*fields[4] || parser->log->totals_only)
        return REFUSE(parser->log, "line %zu is not a counter line of darshan-parser",
                      parser->builder.line_number);
    parser->has_records = parser->has_section[module] = true;
    return record_builder_add_counter(&parser->builder, &parsed);
}

static iolens_status check_modules(const TextParser *parser) {
    DarshanLog *log = parser->log;
    bool has_counters = false;
    for (DarshanModule module = 0; module < DARSHAN_MODULE_COUNT; module++) {
        /* Traces are never printed, and only the lower layers have totals. */
        bool is_printed =
            module < DARSHAN_DXT_POSIX && (!log->totals_only || module <= DARSHAN_MPIIO);
        has_counters |= log->regions[module].buffer.data != nullptr;
        bool is_section_empty = module == parser->section && module < DARSHAN_LAYER_COUNT &&
                                has_counters && !log->regions[module].buffer.data;
        if (parser->is_listed[module] && is_printed &&
            (!parser->has_section[module] || is_section_empty))
            return REFUSE(log, "truncated: the text lists a %s module, and ends before its data",
                          DARSHAN_MODULES[module].name);
        if (parser->is_listed[module] && !is_printed && !log->regions[module].buffer.data)
            log->regions[module].length = 1; /* Present, in no readable version. */
    }
    if (!has_counters && !parser->is_declared_empty)
        return REFUSE(
            log,
            "the text has no counters; it is cut short, or darshan-parser needs --base or --total");
    return IOLENS_OK;
}

/* Checks a last line that has no newline. Each parsed value is followed by a tab or has six
 * decimals. */
static bool is_complete_line(const TextParser *parser, const char *line) {
    const char *decimal_point = strrchr(line, '.');
    if (skip_prefix(line, "total_") || strstr(line, "slowest_rank_") ||
        strstr(line, " time_by_slowest"))
        return decimal_point && strspn(decimal_point + 1, "0123456789") == 6;
    if (*line == '#')
        return !skip_prefix(line, "# total:");
    size_t field_count = 1 + is_legacy(parser);
    for (const char *tab = line; (tab = strchr(tab, '\t')) && tab[1]; tab++)
        field_count++;
    return field_count >= MAX_FIELDS || !line[strspn(line, " \t")];
}

iolens_status open_text(DarshanLog *log) {
    TextParser parser = {{log, .module = DARSHAN_MODULE_COUNT},
                         log,
                         .section = DARSHAN_MODULE_COUNT,
                         .unique_time = NAN};
    char *line = strchr((char *)log->content.data, '#'),
         *end = (char *)log->content.data + log->content.length;
    log->is_text = true;
    for (char *next; line < end; line = next) {
        char *line_end = memchr(line, '\n', (size_t)(end - line));
        bool has_newline = line_end;
        line_end = has_newline ? line_end : end;
        next = line_end + has_newline;
        line_end -= line_end > line && line_end[-1] == '\r';
        *line_end = '\0';
        parser.builder.line_number++;
        if (!has_newline && !is_complete_line(&parser, line))
            return REFUSE(log, "truncated: the text ends within line %zu",
                          parser.builder.line_number);
        if (*line == '#')
            TRY(parse_comment(&parser, line + 1 + strspn(line + 1, " ")));
        else if (skip_prefix(line, "total_"))
            TRY(parse_total(&parser, line + strlen("total_")));
        else
            TRY(parse_record_line(&parser, line));
    }
    TRY(record_builder_finish(&parser.builder));
    unsigned required_mask =
        (1U << (log->job.version_number < DARSHAN_FIRST_2X ? JOB_FIELD_COUNT - 1
                                                           : JOB_FIELD_COUNT)) -
        1;
    if (log->job.version_number == 0 || (parser.job_field_mask & required_mask) != required_mask)
        return REFUSE(log, "truncated or edited: the text lacks the log version or a job field "
                           "(uid, jobid, start_time, nprocs, run time)");
    return check_modules(&parser);
}
