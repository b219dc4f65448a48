/* Detects a log's format from its content and opens it. */
#include "darshan/reader.h"

#include "common/minmax.h"
#include "common/try.h"
#include "darshan/semantics.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MAGIC = 6567223, HEAD_SIZE = 4096 };
static const char TEXT_SIGNATURE[] = "# darshan log version:";

static bool has_magic(const unsigned char *head, size_t length, bool is_byte_swapped) {
    return length >= SIGNATURE_SIZE && load_uint64(head + WORD_SIZE, is_byte_swapped) == MAGIC;
}

static bool is_binary(const unsigned char *head, size_t length) {
    /* 1.x logs have no magic number. */
    return has_magic(head, length, false) || has_magic(head, length, true) ||
           (length >= SIGNATURE_SIZE && memcmp(head, "1.", 2) == 0 && isdigit(head[2]) &&
            isdigit(head[3]) && head[4] == '\0');
}

static bool is_text(const unsigned char *head, size_t length) {
    length = min_size(length, HEAD_SIZE);
    return length && !memchr(head, 0, length) &&
           memmem(head, length, TEXT_SIGNATURE, sizeof TEXT_SIGNATURE - 1);
}

int darshan_detect_format(const unsigned char *head, size_t length) {
    return is_binary(head, length) || is_text(head, length) ? 100 : 0;
}

void set_version(DarshanJob *job, const char *version_string, size_t length) {
    snprintf(job->version, sizeof job->version, "%.*s", (int)min_size(length, WORD_SIZE),
             version_string);
    const unsigned char *digits = (const unsigned char *)job->version;
    bool is_valid = isdigit(digits[0]) && digits[1] == '.' && isdigit(digits[2]) &&
                    isdigit(digits[3]) && !digits[4];
    job->version_number =
        is_valid ? (digits[0] - '0') * 100 + (digits[2] - '0') * 10 + digits[3] - '0' : 0;
}

static const char *describe_invalid_header(const unsigned char *head, size_t length) {
    static const unsigned char ZEROS[SIGNATURE_SIZE];
    if (length == 0)
        return "the file is empty";
    if (length >= sizeof ZEROS && memcmp(head, ZEROS, sizeof ZEROS) == 0)
        return "an unfinished log: its header, which Darshan writes last, is blank";
    if (length < SIGNATURE_SIZE && length >= 2 && isdigit(head[0]) && head[1] == '.')
        return "truncated: the file ends within the header";
    return "not a Darshan log, nor darshan-parser's text of one";
}

static bool has_partial_suffix(const char *name) {
    const char *suffix = strstr(name, ".darshan_partial");
    return suffix && !strchr(suffix, '/');
}

static iolens_status open_by_format(DarshanLog *log) {
    TRY(bytes_read(log->host, log->input, 0, min_size(log->input->length, HEAD_SIZE), &log->head));
    if (detect_compression(log->head.data, log->head.length) != COMPRESSION_NONE) {
        TRY(decompress_input(log->host, log->input, &log->content));
        log->head = log->content;
    }
    ByteBuffer head = log->head;
    bool is_binary_log = is_binary(head.data, head.length);
    if (!is_binary_log && !is_text(head.data, head.length))
        return REFUSE(log, "%s", describe_invalid_header(head.data, head.length));
    if (is_binary_log) {
        set_version(&log->job, (const char *)head.data, WORD_SIZE);
        log->is_byte_swapped = has_magic(head.data, head.length, true);
    }
    if (is_binary_log &&
        (log->job.version_number >= DARSHAN_FIRST_3X || log->job.version_number == 0))
        return open_container(log);
    if (!log->content.data)
        TRY(decompress_input(log->host, log->input, &log->content));
    TRY(is_binary_log ? open_legacy(log) : open_text(log));
    normalize_legacy_records(log);
    return IOLENS_OK;
}

typedef struct {
    DarshanModule module;
    double end;
} LastCallSearch;

static iolens_status find_last_call(void *context, const DarshanRecord *record) {
    LastCallSearch *search = context;
    search->end = max_real(search->end, record_get_time_span(search->module, record).end);
    return IOLENS_OK;
}

/* The runtime sets the end time at shutdown, which a killed job does not reach. */
static iolens_status estimate_killed_run_time(DarshanLog *log) {
    LastCallSearch search = {};
    for (; search.module <= DARSHAN_MPIIO; search.module++)
        TRY(darshan_visit_records(log, search.module, find_last_call, &search));
    log->job.run_time = search.end;
    log->job.was_killed = log->job.is_partial = true;
    return IOLENS_OK;
}

iolens_status darshan_open(DarshanLog *log, iolens_host *host, const iolens_input *input) {
    *log = (DarshanLog){.host = host, .input = input, .job = {.command = ""}};
    for (size_t module = 0; module < DARSHAN_MODULE_COUNT; module++)
        log->summaries[module] = (DarshanSummary){NAN, NAN};
    if (has_partial_suffix(input->name))
        return REFUSE(log,
                      "an unfinished log: Darshan names it .darshan_partial until it is complete");
    TRY(open_by_format(log));
    if (log->job.process_count < 1 || log->job.process_count > INT32_MAX)
        return REFUSE(log, "damaged: the job has %" PRId64 " processes", log->job.process_count);
    return log->job.run_time < 0 ? estimate_killed_run_time(log) : IOLENS_OK;
}
