/* Reconstructs records from the counter lines of darshan-parser's text. */
#include "darshan/text.h"

#include "common/number.h"
#include "common/try.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { HEATMAP_WIDTH = 2, HEATMAP_BINS = 3 };

static ByteBuffer *get_buffer(const RecordBuilder *builder) {
    return &builder->log->regions[builder->module].buffer;
}

static int64_t *get_record_words(const RecordBuilder *builder) {
    return (int64_t *)(get_buffer(builder)->data + builder->record_offset);
}

static bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static iolens_status report_invalid_number(const RecordBuilder *builder, const CounterLine *line) {
    return REFUSE(builder->log, "line %zu: the value '%s' of %s is not a number",
                  builder->line_number, line->value, line->counter);
}

static iolens_status parse_integer(const RecordBuilder *builder, const CounterLine *line,
                                   int64_t *word) {
    char *end;
    /* Ids fill all 64 bits. */
    errno = 0;
    *word = (int64_t)strtoull(line->value, &end, 10);
    return *end || end == line->value || errno ? report_invalid_number(builder, line) : IOLENS_OK;
}

static iolens_status parse_real(const RecordBuilder *builder, const CounterLine *line,
                                int64_t *word) {
    double real = NAN;
    if (!parse_number(line->value, &real) && !strstr(line->value, "nan") &&
        !strstr(line->value, "inf"))
        return report_invalid_number(builder, line);
    memcpy(word, &real, sizeof real);
    return IOLENS_OK;
}

iolens_status record_builder_finish(RecordBuilder *builder) {
    bool is_complete = builder->module == DARSHAN_MODULE_COUNT || builder->is_complete;
    if (builder->module == DARSHAN_HEATMAP)
        is_complete = builder->write_bin_count == (size_t)get_record_words(builder)[HEATMAP_BINS];
    if (!is_complete)
        return REFUSE(builder->log,
                      "truncated or edited: the %s record before line %zu lacks counters",
                      DARSHAN_MODULES[builder->module].name, builder->line_number);
    builder->module = DARSHAN_MODULE_COUNT;
    return IOLENS_OK;
}

static iolens_status start_record(RecordBuilder *builder, const CounterLine *line) {
    const DarshanModuleInfo *info = &DARSHAN_MODULES[line->module];
    DarshanLog *log = builder->log;
    TRY(record_builder_finish(builder));
    *builder = (RecordBuilder){log,
                               builder->line_number,
                               line->module,
                               line->file.id,
                               line->rank,
                               log->regions[line->module].buffer.length,
                               .is_complete = line->module > DARSHAN_CP ||
                                              info->layer.slowest_time == DARSHAN_NO_COUNTER};
    int64_t *words;
    TRY(append_buffered_record(log, line->module, line->file.id, line->rank, &words));
    if (line->module > DARSHAN_CP)
        return IOLENS_OK;
    CounterArrays unmeasured;
    reset_counters(&unmeasured);
    words += get_counter_offset(line->module);
    memcpy(words, unmeasured.integers, info->integers.count * WORD_SIZE);
    memcpy(words + info->integers.count, unmeasured.reals, info->reals.count * WORD_SIZE);
    return bytes_append(log->host, &log->names.buffer, &line->file, sizeof line->file);
}

static iolens_status append_integer(RecordBuilder *builder, const CounterLine *line) {
    int64_t word;
    TRY(parse_integer(builder, line, &word));
    return bytes_append(builder->log->host, get_buffer(builder), &word, sizeof word);
}

/* Each component becomes a record of its own. */
static iolens_status parse_lustre_counter(RecordBuilder *builder, const CounterLine *line) {
    bool starts_component = strstr(line->counter, "_STRIPE_SIZE");
    if (starts_component)
        TRY(start_record(builder, line));
    if (builder->module != DARSHAN_LUSTRE)
        return IOLENS_OK;
    int64_t *words = get_record_words(builder), *component = words + LUSTRE_HEADER_WORDS;
    if (starts_component) {
        words[LUSTRE_COMPONENTS] = 1;
        component[LUSTRE_EXTENT_END] = -1;
        return parse_integer(builder, line, component + LUSTRE_STRIPE_SIZE);
    }
    if (strstr(line->counter, "_EXT_START"))
        return parse_integer(builder, line, component + LUSTRE_EXTENT_START);
    if (strstr(line->counter, "_EXT_END"))
        return parse_integer(builder, line, component + LUSTRE_EXTENT_END);
    if (!strstr(line->counter, "_OST_ID_"))
        return IOLENS_OK;
    component[LUSTRE_STRIPE_COUNT] = ++words[LUSTRE_STRIPES];
    return append_integer(builder, line);
}

static iolens_status parse_heatmap_counter(RecordBuilder *builder, const CounterLine *line) {
    if (starts_with(line->counter, "HEATMAP_F_BIN_WIDTH")) {
        TRY(start_record(builder, line));
        return parse_real(builder, line, get_record_words(builder) + HEATMAP_WIDTH);
    }
    if (builder->module != DARSHAN_HEATMAP)
        return IOLENS_OK;
    if (starts_with(line->counter, "HEATMAP_READ_BIN"))
        get_record_words(builder)[HEATMAP_BINS]++;
    else
        builder->write_bin_count++;
    return append_integer(builder, line);
}

/* Handles counters that the newest layouts omit or rename. */
static iolens_status parse_unlisted_counter(RecordBuilder *builder, const CounterLine *line,
                                            const char *name) {
    int64_t *words = get_record_words(builder), value;
    if (strcmp(name, "FILE_REC_ID") == 0 && DARSHAN_MODULES[line->module].has_file_id)
        return parse_integer(builder, line, &words[2]);
    if (line->module == DARSHAN_PNETCDF_FILE && strstr(name, "_OPENS")) {
        TRY(parse_integer(builder, line, &value));
        words[3] = (int64_t)((uint64_t)value + (uint64_t)(words[3] > 0 ? words[3] : 0));
    }
    return IOLENS_OK;
}

static const char *strip_module_prefix(const CounterLine *line) {
    const char *prefix = DARSHAN_MODULES[line->module].prefix;
    const char *separator =
        strchrnul(line->counter + (starts_with(line->counter, prefix) ? strlen(prefix) : 0), '_');
    return separator + (*separator != '\0');
}

static const char *get_newest_real_name(DarshanModule module, const char *name) {
    if (module != DARSHAN_CP && strcmp(name, "OPEN_TIMESTAMP") == 0)
        return "OPEN_START_TIMESTAMP";
    return module != DARSHAN_CP && strcmp(name, "CLOSE_TIMESTAMP") == 0 ? "CLOSE_END_TIMESTAMP"
                                                                        : name;
}

iolens_status record_builder_add_counter(RecordBuilder *builder, const CounterLine *line) {
    if (line->module > DARSHAN_CP)
        return line->module == DARSHAN_LUSTRE    ? parse_lustre_counter(builder, line)
               : line->module == DARSHAN_HEATMAP ? parse_heatmap_counter(builder, line)
                                                 : IOLENS_OK;
    const DarshanModuleInfo *info = &DARSHAN_MODULES[line->module];
    const char *name = strip_module_prefix(line);
    bool is_real = starts_with(name, "F_");
    DarshanCounters counters = is_real ? info->reals : info->integers;
    size_t index = darshan_find_counter(
        counters, is_real ? get_newest_real_name(line->module, name + 2) : name,
        builder->next_index);
    if (builder->module != line->module || builder->id != line->file.id ||
        builder->rank != line->rank || (!is_real && index == 0))
        TRY(start_record(builder, line));
    if (index == counters.count)
        return parse_unlisted_counter(builder, line, name);
    builder->next_index = index + 1;
    int64_t *words = get_record_words(builder) + get_counter_offset(line->module);
    if (!is_real)
        return parse_integer(builder, line, words + index);
    /* The first counter and `slowest_time`, near the end, enclose all required counters. */
    builder->is_complete |= (int)index == info->layer.slowest_time && words[0] != -1;
    return parse_real(builder, line, words + info->integers.count + index);
}
