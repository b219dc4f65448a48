#include "header.h"

#include "csv/encoding.h"
#include "fields.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_TITLE_LINES = 100, MAX_NAME_SIZE = 32 };

Line get_first_line(const char *text) {
    return (Line){text, text + strcspn(text, "\r\n"), 1};
}

Line get_next_line(Line line) {
    size_t break_length = line.end[0] == '\r' && line.end[1] == '\n' ? 2 : line.end[0] != '\0';
    Line next = get_first_line(line.end + break_length);
    next.number = line.number + 1;
    return next;
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character);
}

static const char *skip_name(const char *text) {
    while (is_name_character(*text))
        text++;
    return text;
}

/* NULL if the line has neither JobID nor JobIDRaw. */
static const char *find_job_id(Line line) {
    for (const char *name = line.start; name < line.end; name++)
        if (strncasecmp(name, "JobID", strlen("JobID")) == 0)
            return name;
    return nullptr;
}

/* The punctuation after the name that starts at `name`; if that is the last, after the first. */
static void infer_delimiter(Line line, const char *name, char delimiter[MAX_DELIMITER_SIZE]) {
    const char *start = skip_name(name);
    if (start + strspn(start, "\" ") == line.end)
        start = skip_name(line.start + strspn(line.start, "\" "));
    const char *end = start;
    while (end < line.end && !is_name_character(*end))
        end++;
    end += end > start && end < line.end && end[-1] == '\\'; /* --delimiter='\t' is no tab. */
    bool is_blank = end > start && start + strspn(start, " ") >= end;
    while (!is_blank && start < end && strchr("\" ", *start))
        start++;
    while (!is_blank && start < end && strchr("\" ", end[-1]))
        end--;
    snprintf(delimiter, MAX_DELIMITER_SIZE, "%.*s", (int)(end - start), start < end ? start : "");
    if (!*delimiter)
        snprintf(delimiter, MAX_DELIMITER_SIZE, "|");
}

/* A title may name JobID too, as in "# sacct -o JobID,NNodes". */
static bool is_title(Header header) {
    const char *start = header.line.start + strspn(header.line.start, "\" ");
    const char *delimiter = strstr(start, header.delimiter);
    const char *first_end = delimiter && delimiter < header.line.end ? delimiter : header.line.end;
    const char *name_end = skip_name(start);
    if (name_end + strspn(name_end, "\" ") < first_end)
        return true;
    for (const char *text = start; *header.delimiter == ' ' && text < header.line.end; text++)
        if (text[0] == ' ' && islower((unsigned char)text[1]))
            return true;
    return false;
}

bool find_header(const char *text, const char *delimiter, Header *header) {
    for (Line line = get_first_line(text); *line.start && line.number <= MAX_TITLE_LINES;
         line = get_next_line(line)) {
        const char *name = find_job_id(line);
        if (!name)
            continue;
        header->line = line;
        if (delimiter && *delimiter)
            snprintf(header->delimiter, MAX_DELIMITER_SIZE, "%s", delimiter);
        else
            infer_delimiter(line, name, header->delimiter);
        if (!is_title(*header))
            return true;
    }
    return false;
}

static bool has_only_sacct_fields(const Header *header) {
    for (const char *name = header->line.start; name < header->line.end;) {
        const char *end = strstr(name, header->delimiter);
        end = end && end < header->line.end ? end : header->line.end;
        char copy[MAX_NAME_SIZE];
        snprintf(copy, sizeof copy, "%.*s", (int)(end - name), name);
        if (!isupper((unsigned char)*copy) || get_field_format(copy) == FORMAT_UNKNOWN)
            return false;
        name = end < header->line.end ? end + strlen(header->delimiter) : end;
    }
    return true;
}

int recognize_sacct(const unsigned char *start, size_t length) {
    enum { MATCH_SCORE = 50 };
    char head[MAX_HEAD_SIZE + 1];
    head[copy_head_as_ascii(start, length, head)] = '\0';
    const char *text = head;
    while ((unsigned char)*text > 0x7f) /* A byte-order mark. */
        text++;
    Header header;
    if (!find_header(text, nullptr, &header))
        return 0;
    size_t header_length = (size_t)(header.line.end - header.line.start);
    if (!memmem(header.line.start, header_length, "JobID", strlen("JobID")))
        return 0;
    if (*header.delimiter == '|' && memchr(header.line.start, '|', header_length))
        return MATCH_SCORE;
    /* Tables of jobs have a JobID too, so a separator of CSV needs more evidence. */
    bool may_be_csv = strpbrk(header.delimiter, ",;\t|") && !header.delimiter[1];
    bool has_sacct_ids =
        strstr(text, "JobIDRaw") || strstr(text, ".batch") || strstr(text, ".extern");
    bool is_fixed_width = strncmp(get_next_line(header.line).start, "---", 3) == 0;
    return (is_fixed_width && *header.delimiter == ' ') ||
                   (has_only_sacct_fields(&header) && (has_sacct_ids || !may_be_csv))
               ? MATCH_SCORE
               : 0;
}
