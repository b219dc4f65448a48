#include "support/log_writer.h"

#include "common/minmax.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <stdlib.h>

void log_add_words(TestLog *log, unsigned slot, unsigned version, const int64_t *words,
                   size_t count) {
    if (log->modules.count == 0 || log->modules.items[log->modules.count - 1].slot != slot)
        PUSH(&scratch, log->modules, {slot, version, {0}});
    for (size_t i = 0; i < count; i++)
        PUSH(&scratch, log->modules.items[log->modules.count - 1].words, words[i]);
}

static int64_t *parse_word_values(size_t length, size_t first, const char *values) {
    int64_t *words = NEW(&scratch, int64_t, length);
    StringList assignments = string_split(&scratch, values, ' ');
    for (size_t i = 0; *values && i < assignments.count; i++) {
        char *value;
        size_t offset = first + strtoul(assignments.items[i], &value, 10);
        double real = strtod(++value, nullptr);
        assert_true(offset < length);
        if (strchr(value, '.'))
            memcpy(&words[offset], &real, sizeof real);
        else
            words[offset] = strtoll(value, nullptr, 10);
    }
    return words;
}

void log_add_record(TestLog *log, unsigned slot, unsigned version, size_t length, uint64_t id,
                    int64_t rank, const char *values) {
    int64_t *words = parse_word_values(length, 2, values);
    words[0] = (int64_t)id;
    words[1] = rank;
    log_add_words(log, slot, version, words, length);
}

static void put_number(LogBuffer *buffer, size_t offset, uint64_t value, size_t size,
                       bool big_endian) {
    while (buffer->count < offset + size)
        PUSH(&scratch, *buffer, 0);
    for (size_t i = 0; i < size; i++)
        buffer->items[offset + (big_endian ? size - 1 - i : i)] = (unsigned char)(value >> 8 * i);
}

static void put_string(LogBuffer *buffer, size_t offset, const char *string) {
    for (size_t i = 0; i <= strlen(string); i++)
        put_number(buffer, offset + i, (unsigned char)string[i], 1, false);
}

static void append_stream(LogBuffer *file, int compression, LogBuffer data) {
    unsigned length = (unsigned)(2 * data.count + 1000);
    char *compressed = NEW(&scratch, char, length);
    if (compression == LOG_ZLIB) {
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
        length = (unsigned)libdeflate_zlib_compress(compressor, data.items, data.count, compressed,
                                                    length);
        libdeflate_free_compressor(compressor);
    } else if (compression == LOG_BZIP2) {
        BZ2_bzBuffToBuffCompress(compressed, &length, (char *)data.items, (unsigned)data.count, 1,
                                 0, 0);
    } else {
        compressed = (char *)data.items;
        length = (unsigned)data.count;
    }
    for (size_t i = 0; i < length; i++)
        PUSH(&scratch, *file, (unsigned char)compressed[i]);
}

static LogBuffer encode_job(const TestLog *log, bool is_extended) {
    int64_t processes = log->process_count ? log->process_count : 4;
    const int64_t basic_fields[] = {1001, 1700000000, 1700000009, processes, 77};
    const int64_t extended_fields[] = {1001,      1700000000, 250000000, 1700000010,
                                       250000000, processes,  77};
    size_t count = is_extended ? 7 : 5;
    LogBuffer job = {};
    for (size_t i = 0; i < count; i++)
        put_number(&job, 8 * i, (uint64_t)(is_extended ? extended_fields : basic_fields)[i], 8,
                   log->big_endian);
    put_string(&job, 8 * count + 1024, "/opt/sim/solver -n 4\nlustre\t/scratch\next4\t/");
    return job;
}

static LogBuffer encode_names(const TestLog *log) {
    bool has_length_prefix = string_equals(log->version, "3.00");
    LogBuffer names = {};
    put_number(&names, 0, 1, 8, log->big_endian);
    if (has_length_prefix)
        put_number(&names, 8, strlen(log->file_name), 4, log->big_endian);
    put_string(&names, names.count, log->file_name);
    names.count -= has_length_prefix;
    return names;
}

static void append_module(LogBuffer *file, const TestLog *log, WordList words) {
    size_t step = log->words_per_stream ? log->words_per_stream : words.count;
    for (size_t first = 0; first < words.count; first += step) {
        LogBuffer data = {};
        for (size_t i = first; i < min_size(first + step, words.count); i++)
            put_number(&data, data.count, (uint64_t)words.items[i], 8, log->big_endian);
        append_stream(file, log->compression, data);
    }
}

LogBuffer log_serialize(const TestLog *log) {
    bool is_extended = string_equals(log->version, "3.41"), is_big_endian = log->big_endian;
    size_t maps_offset = is_extended ? 48 : 40, versions_offset = is_extended ? 1072 : 296;
    LogBuffer file = {};
    put_string(&file, 0, log->version);
    put_number(&file, 8, 6567223, 8, is_big_endian);
    put_number(&file, 16, (uint64_t)log->compression, 1, is_big_endian);
    put_number(&file, is_extended ? 24 : 20, log->is_partial ? 2 : 0, is_extended ? 8 : 4,
               is_big_endian);
    put_number(&file, is_extended ? 1327 : 359, 0, 1, is_big_endian);
    append_stream(&file, log->compression, encode_job(log, is_extended));
    put_number(&file, maps_offset - 16, file.count, 8, is_big_endian);
    size_t names_offset = file.count;
    if (log->file_name)
        append_stream(&file, log->compression, encode_names(log));
    put_number(&file, maps_offset - 8, file.count - names_offset, 8, is_big_endian);
    for (size_t i = 0; i < log->modules.count; i++) {
        const TestModule *module = &log->modules.items[i];
        size_t start = file.count, slot = module->slot;
        append_module(&file, log, module->words);
        put_number(&file, maps_offset + 16 * slot, start, 8, is_big_endian);
        put_number(&file, maps_offset + 16 * slot + 8, file.count - start, 8, is_big_endian);
        put_number(&file, versions_offset + 4 * slot, module->version, 4, is_big_endian);
    }
    return file;
}

void log_write(const TestLog *log, const char *path) {
    LogBuffer file = log_serialize(log);
    write_bytes(path, file.items, file.count);
}

LogBuffer legacy_log_create(const char *version, bool big_endian, const char *metadata) {
    static const uint64_t FIELDS[] = {1001, 1700000000, 1700000009, 4, 77};
    bool is_1x = *version == '1', has_large_header = strcmp(version, "2.04") >= 0;
    LogBuffer file = {};
    put_string(&file, 0, version);
    put_number(&file, 8, is_1x ? 0 : 6567223, 8, big_endian);
    for (size_t i = 0; i < (is_1x ? 4U : 5U); i++)
        put_number(&file, is_1x ? 12 + 4 * i : 16 + 8 * i, FIELDS[i], is_1x ? 4 : 8, big_endian);
    put_string(&file, 56, metadata);
    put_string(&file,
               is_1x                            ? 28
               : has_large_header               ? 1080
               : string_equals(version, "2.00") ? 56
                                                : 120,
               "/opt/sim/solver -n 4\n5\tlustre\t/scratch\n6\text4\t/");
    put_number(&file, has_large_header ? 4095 : 1023, 0, 1, big_endian);
    return file;
}

void legacy_log_add_record(LogBuffer *log, bool big_endian, size_t length, uint64_t id,
                           int64_t rank, const char *values) {
    bool is_1x = log->items[0] == '1';
    const int64_t *words = parse_word_values(length, 0, values);
    size_t start = log->count;
    put_number(log, start, id, 8, big_endian);
    put_number(log, start + 8, (uint64_t)rank, is_1x ? 4 : 8, big_endian);
    for (size_t i = 0; i < length; i++)
        put_number(log, start + (is_1x ? 16 : 32) + 8 * i, (uint64_t)words[i], 8, big_endian);
    put_string(log, start + (is_1x ? 16 + 8 * length : 16), "   name/of/file");
}
