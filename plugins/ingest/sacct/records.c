#include "records.h"

#include "common/minmax.h"
#include "common/try.h"
#include "csv/encoding.h"

#include <math.h>
#include <strings.h>

/* These bound the search for the end of a record. */
enum { MAX_FIELD_COUNT = 512, MAX_SURPLUS_TOKENS = 1024, MAX_RECORD_LINES = 200 };

static const Token *get_tokens(const RecordReader *reader) {
    return (const Token *)reader->tokens.data;
}

/* After the closing quote, or `start` if no quoted text starts there. */
static const char *skip_quoted(const char *start, const char *end) {
    if (start == end || *start != '"')
        return start;
    for (const char *text = start + 1; text < end; text += *text == '"' ? 2 : 1)
        if (*text == '"' && (text + 1 == end || text[1] != '"'))
            return text + 1;
    return start;
}

/* Fills reader->tokens, and returns their count. */
static size_t split_tokens(RecordReader *reader, const char *start, const char *end) {
    const char *delimiter = reader->header.delimiter;
    size_t length = strlen(delimiter);
    reader->tokens.length = 0;
    for (Token token = {start, start}; reader->status == IOLENS_OK;
         token.start = token.end + length) {
        const char *from = reader->allows_quotes ? skip_quoted(token.start, end) : token.start;
        const char *found = memmem(from, (size_t)(end - from), delimiter, length);
        token.end = found ? found : end;
        reader->status = bytes_append(reader->host, &reader->tokens, &token, sizeof token);
        if (!found)
            break;
    }
    return reader->tokens.length / sizeof(Token);
}

/* Copies the token, trimmed and unquoted, and returns `destination`. */
static char *copy_cell(const RecordReader *reader, Token token, char *destination) {
    while (token.start < token.end && strchr(" \t", *token.start))
        token.start++;
    while (token.start < token.end && strchr(" \t", token.end[-1]))
        token.end--;
    bool is_quoted = reader->allows_quotes && token.end > token.start &&
                     skip_quoted(token.start, token.end) == token.end;
    char *end = destination;
    for (const char *text = token.start + is_quoted; text < token.end - is_quoted; text++) {
        *end++ = *text;
        text += is_quoted && *text == '"';
    }
    *end = '\0';
    return destination;
}

static bool is_valid_token(RecordReader *reader, size_t field_index, size_t token_index) {
    FieldFormat format = reader->fields[field_index].format;
    return format == FORMAT_FREE_TEXT ||
           is_valid_cell(format,
                         copy_cell(reader, get_tokens(reader)[token_index], reader->cell_buffer));
}

/* Sets is_reached[f * stride + s] if the first f fields can consume the first f + s tokens. */
static void align_forward(RecordReader *reader, size_t stride, bool *is_reached) {
    memset(is_reached, 0, (reader->field_count + 1) * stride);
    is_reached[0] = true;
    for (size_t field = 0; field < reader->field_count; field++, is_reached += stride) {
        bool is_open = false;
        for (size_t surplus = 0; surplus < stride; surplus++) {
            is_open &= reader->fields[field].may_contain_delimiter;
            is_open |= is_reached[surplus] && is_valid_token(reader, field, field + surplus);
            is_reached[stride + surplus] = is_open;
        }
    }
}

/* Follows the alignments that end each field first and last, from the last field to the first.
 * Where they differ, a field is ambiguous and gets no text. */
static void align_backward(RecordReader *reader, size_t stride, const bool *is_reached) {
    const Token *tokens = get_tokens(reader);
    size_t min_end = stride - 1, max_end = stride - 1;
    for (size_t index = reader->field_count; index-- > 0;) {
        Field *field = &reader->fields[index];
        size_t min_start = min_end, max_start = max_end;
        if (field->may_contain_delimiter) {
            const bool *row = is_reached + index * stride;
            for (min_start = 0;
                 !row[min_start] || !is_valid_token(reader, index, index + min_start);)
                min_start++;
            while (!row[max_start] || !is_valid_token(reader, index, index + max_start))
                max_start--;
        }
        bool is_certain = min_start == max_start && min_end == max_end;
        field->start = is_certain ? tokens[index + min_start].start : nullptr;
        field->end = is_certain ? tokens[index + max_end].end : nullptr;
        min_end = min_start;
        max_end = max_start;
    }
}

/* Sets the fields' ranges, if the text from `start` to `end` is one record of valid cells. */
static bool align_fields(RecordReader *reader, const char *start, const char *end) {
    size_t token_count = split_tokens(reader, start, end);
    if (token_count < reader->field_count || token_count > reader->field_count + MAX_SURPLUS_TOKENS)
        return false;
    size_t stride = token_count - reader->field_count + 1,
           size = (reader->field_count + 1) * stride;
    if (reader->status != IOLENS_OK ||
        (reader->status = bytes_reserve(reader->host, &reader->alignments, size)) != IOLENS_OK)
        return false;
    bool *is_reached = (bool *)reader->alignments.data;
    align_forward(reader, stride, is_reached);
    if (!is_reached[size - 1])
        return false;
    align_backward(reader, stride, is_reached);
    return reader->fields[reader->id_index].start != nullptr;
}

static bool has_job_id(RecordReader *reader, size_t token_count) {
    return token_count > reader->id_index &&
           is_valid_token(reader, reader->id_index, reader->id_index);
}

/* Sets the fields' ranges, if the line has a job id and a cell for each field, valid or not. */
static bool assign_cells_by_position(RecordReader *reader, Line line) {
    size_t token_count = split_tokens(reader, line.start, line.end);
    const Token *tokens = get_tokens(reader);
    if (!has_job_id(reader, token_count))
        return false;
    for (size_t i = 0; i < max_size(token_count, reader->field_count); i++) {
        bool is_named = i < reader->field_count && *reader->fields[i].name;
        if (is_named ? i >= token_count
                     : i > 0 && i < token_count && tokens[i].end > tokens[i].start)
            return false;
        if (i < reader->field_count) {
            reader->fields[i].start = is_named ? tokens[i].start : line.end;
            reader->fields[i].end = is_named ? tokens[i].end : line.end;
        }
    }
    return true;
}

/* Concatenated files repeat their header. */
static bool is_repeated_header(const RecordReader *reader, Line line) {
    size_t length = (size_t)(reader->header.line.end - reader->header.line.start);
    return (size_t)(line.end - line.start) == length &&
           memcmp(line.start, reader->header.line.start, length) == 0;
}

static bool is_complete_record(RecordReader *reader, Line line) {
    return is_repeated_header(reader, line) || align_fields(reader, line.start, line.end) ||
           assign_cells_by_position(reader, line);
}

static bool starts_with_job_id(RecordReader *reader, Line line) {
    size_t token_count = split_tokens(reader, line.start, line.end);
    return token_count > 1 && has_job_id(reader, token_count);
}

/* Finds the shortest valid record that starts at line `first` and contains no other complete
 * record. */
static bool find_last_line(RecordReader *reader, Line first, Line *last) {
    bool has_free_text = false, may_precede_id = false;
    for (size_t i = 0; i < reader->field_count; i++) {
        has_free_text |= reader->fields[i].format == FORMAT_FREE_TEXT;
        may_precede_id |= has_free_text && i < reader->id_index;
    }
    *last = first;
    if (align_fields(reader, first.start, first.end))
        return true;
    bool may_continue = may_precede_id || (has_free_text && starts_with_job_id(reader, first));
    while (may_continue && last->number - first.number < MAX_RECORD_LINES) {
        *last = get_next_line(*last);
        if (!*last->start || is_complete_record(reader, *last))
            break;
        if (align_fields(reader, first.start, last->end))
            return true;
    }
    *last = first;
    return assign_cells_by_position(reader, first);
}

/* Copies the current ranges into the cells. Free text at the end of the record also takes the
 * lines up to the next record. */
static void finish_record(RecordReader *reader, size_t line_number) {
    Field *last = &reader->fields[reader->field_count - 1];
    Token *ranges = reader->saved_ranges; /* Looking ahead overwrites those of the fields. */
    for (size_t i = 0; i < reader->field_count; i++)
        ranges[i] = (Token){reader->fields[i].start, reader->fields[i].end};
    for (; last->format == FORMAT_FREE_TEXT && *reader->line.start &&
           !starts_with_job_id(reader, reader->line) && !is_complete_record(reader, reader->line);
         reader->line = get_next_line(reader->line))
        if (reader->line.end > reader->line.start)
            ranges[reader->field_count - 1].end = reader->line.end;
    char *buffer = reader->cell_buffer;
    bool is_ambiguous = false, has_invalid_number = false;
    for (size_t i = 0; i < reader->field_count; i++) {
        is_ambiguous |= !ranges[i].start;
        reader->fields[i].cell = ranges[i].start ? copy_cell(reader, ranges[i], buffer) : "";
        buffer += strlen(reader->fields[i].cell) + 1;
        has_invalid_number |= is_numeric_format(reader->fields[i].format) &&
                              !is_valid_cell(reader->fields[i].format, reader->fields[i].cell) &&
                              isnan(parse_cell(reader->fields[i].format, reader->fields[i].cell));
    }
    if (is_ambiguous)
        record_invalid_row(&reader->incomplete, line_number,
                           "has the delimiter in one of several fields; choose another with "
                           "sacct's --delimiter");
    else if (has_invalid_number)
        record_invalid_row(&reader->incomplete, line_number, "has a word in a numeric field");
}

static bool is_blank(const RecordReader *reader, Line line) {
    const char *text = line.start;
    while (text < line.end && (strchr(" \t\"", *text) || strchr(reader->header.delimiter, *text)))
        text++;
    return text == line.end;
}

bool read_record(RecordReader *reader) {
    while (*reader->line.start && reader->status == IOLENS_OK) {
        Line first = reader->line, last = first;
        bool is_ignored = is_blank(reader, first) || is_repeated_header(reader, first);
        bool is_record = !is_ignored && find_last_line(reader, first, &last);
        reader->line = get_next_line(last);
        if (is_record) {
            finish_record(reader, first.number);
            return reader->status == IOLENS_OK;
        }
        if (!is_ignored && *first.start != '#')
            record_invalid_row(&reader->invalid, first.number,
                               "has no job id, or does not fit the header's fields");
    }
    return false;
}

static iolens_status read_fields(RecordReader *reader) {
    iolens_host *host = reader->host;
    Line line = reader->header.line;
    reader->field_count = reader->id_index = split_tokens(reader, line.start, line.end);
    TRY(reader->status);
    if (reader->field_count > MAX_FIELD_COUNT)
        return host->fail(host, IOLENS_REFUSED,
                          "line %zu has %zu fields, and sacct has fewer than %d", line.number,
                          reader->field_count, MAX_FIELD_COUNT);
    char *name;
    ALLOCATE(host, name, (size_t)(line.end - line.start) + 1);
    ALLOCATE(host, reader->fields, reader->field_count);
    ALLOCATE(host, reader->saved_ranges, reader->field_count);
    for (size_t i = 0; i < reader->field_count; i++, name += strlen(name) + 1) {
        FieldFormat format = get_field_format(copy_cell(reader, get_tokens(reader)[i], name));
        reader->fields[i] =
            (Field){name, format, may_contain_delimiter(format, reader->header.delimiter)};
        if (format == FORMAT_JOB_ID &&
            (reader->id_index == reader->field_count || strcasecmp(name, "JobIDRaw") == 0))
            reader->id_index = i;
    }
    return IOLENS_OK;
}

iolens_status open_records(iolens_host *host, const iolens_input *input, RecordReader *reader) {
    TextBuffer text;
    *reader = (RecordReader){host};
    TRY(read_utf8_text(host, input, host->text(host, "encoding"), true, &text));
    const char *delimiter = reader->header.delimiter;
    if (find_header(text.data, host->text(host, "delimiter"), &reader->header)) {
        reader->line = get_next_line(reader->header.line);
        if (*delimiter == ' ' && strncmp(reader->line.start, "---", 3) == 0)
            return host->fail(host, IOLENS_REFUSED,
                              "it has sacct's fixed-width format, which truncates values; add -P");
        reader->allows_quotes =
            *reader->header.line.start == '"' || (!delimiter[1] && strchr(",;\t", *delimiter));
        ALLOCATE(host, reader->cell_buffer, text.length + MAX_FIELD_COUNT);
        TRY(read_fields(reader));
    }
    return reader->id_index < reader->field_count
               ? IOLENS_OK
               : host->fail(host, IOLENS_REFUSED,
                            "it has no column JobIDRaw or JobID; make it with sacct -P -o "
                            "JobIDRaw,..., or set the option 'delimiter'");
}
