/* Parses 1.x and 2.x logs: a job block, then fixed-size records up to the end of the file. */
#include "darshan/reader.h"

#include "common/try.h"

#include <stdlib.h>

constexpr int RECORD_HEADER_SIZE = 16;
constexpr int NAME_SUFFIX_SIZE = 16;
constexpr int DEVICE_INDEX = 138;
constexpr int MAX_RUN_TIME = 1 << 25;

typedef struct {
    int first_version, last_version;
    size_t strings_offset, records_offset;
    size_t integer_count, real_count;
    CounterMapping integer_mappings[5], real_mappings[2];
} LegacyLayout;

static const LegacyLayout LAYOUTS[] = {
    {121, 121, 28, 1024, 133, 12, {{0, 0, 23}, {23, 26, 34}, {57, 62, 76}}, {{0, 0, 12}}},
    {122, 122, 28, 1024, 138, 14, {{0, 0, 138}}, {{0, 0, 14}}},
    {123, 124, 28, 1024, 140, 14, {{0, 0, 140}}, {{0, 0, 14}}},
    {200, 200, 56, 1024, 144, 18, {{0, 0, 144}}, {{0, 0, 18}}},
    {201, 203, 120, 1024, 144, 18, {{0, 0, 144}}, {{0, 0, 18}}},
    {204, 206, 1080, 4096, 144, 18, {{0, 0, 144}}, {{0, 0, 18}}},
};

static bool read_1x_job(DarshanLog *log, bool big_endian) {
    log->is_byte_swapped = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    int64_t fields[4];
    for (size_t i = 0; i < IOLENS_COUNT(fields); i++)
        fields[i] = load_uint32(log->content.data + 12 + 4 * i, log->is_byte_swapped);
    log->job.user_id = fields[0];
    log->job.start = fields[1];
    log->job.run_time = (double)(fields[2] - fields[1] + 1);
    log->job.process_count = fields[3];
    return log->job.run_time >= 1 && log->job.run_time < MAX_RUN_TIME && fields[3] < 1 << 24;
}

static void read_2x_job(DarshanLog *log, const LegacyLayout *layout) {
    enum { FIELDS_OFFSET = 16, METADATA_OFFSET = 56 };
    static const char PREVIOUS_VERSION_KEY[] = "prev_ver=";
    int64_t fields[5];
    for (size_t i = 0; i < IOLENS_COUNT(fields); i++)
        fields[i] = (int64_t)load_uint64(log->content.data + FIELDS_OFFSET + WORD_SIZE * i,
                                         log->is_byte_swapped);
    log->job.user_id = fields[0];
    log->job.start = fields[1];
    log->job.run_time = (double)fields[2] - (double)fields[1] + 1;
    log->job.process_count = fields[3];
    log->job.id = fields[4];
    /* darshan-convert changes the layout, but not what the counters mean. */
    const char *metadata = (const char *)log->content.data + METADATA_OFFSET;
    const char *previous_version =
        memmem(metadata, strnlen(metadata, layout->strings_offset - METADATA_OFFSET),
               PREVIOUS_VERSION_KEY, sizeof PREVIOUS_VERSION_KEY - 1);
    DarshanJob converted = log->job;
    if (previous_version)
        set_version(&converted, previous_version + sizeof PREVIOUS_VERSION_KEY - 1, 4);
    if (converted.version_number > 0 && converted.version_number < DARSHAN_FIRST_3X)
        log->job = converted;
}

typedef struct {
    int64_t device;
    DarshanFile file;
} Mount;

static iolens_status read_mounts(DarshanLog *log, char *cursor, ByteBuffer *mounts) {
    for (char *line; (line = strsep(&cursor, "\n"));) {
        Mount mount = {.device = strtoll(strsep(&line, "\t"), nullptr, 10), .file = {.name = ""}};
        mount.file.type = strsep(&line, "\t");
        mount.file.mount = line;
        if (line)
            TRY(bytes_append(log->host, mounts, &mount, sizeof mount));
    }
    return IOLENS_OK;
}

static iolens_status read_record(DarshanLog *log, const LegacyLayout *layout,
                                 const unsigned char *record_bytes, const ByteBuffer *mounts) {
    bool is_1x = layout->last_version < DARSHAN_FIRST_2X;
    const unsigned char *counters =
        record_bytes + RECORD_HEADER_SIZE + (is_1x ? 0 : NAME_SUFFIX_SIZE);
    uint64_t id = load_uint64(record_bytes, log->is_byte_swapped),
             values[DARSHAN_MAX_INTEGERS + DARSHAN_MAX_REALS];
    int64_t *words,
        rank = is_1x ? (int32_t)load_uint32(record_bytes + WORD_SIZE, log->is_byte_swapped)
                     : (int64_t)load_uint64(record_bytes + WORD_SIZE, log->is_byte_swapped);
    TRY(append_buffered_record(log, DARSHAN_CP, id, rank, &words));
    for (size_t i = 0; i < layout->integer_count + layout->real_count; i++)
        values[i] = load_uint64(counters + i * WORD_SIZE, log->is_byte_swapped);
    words += get_counter_offset(DARSHAN_CP);
    copy_counters(layout->integer_mappings, values, words);
    copy_counters(layout->real_mappings, values + layout->integer_count,
                  words + DARSHAN_MAX_INTEGERS);

    DarshanFile file = {.name = "", .mount = "", .type = ""};
    const Mount *mount = (const Mount *)mounts->data;
    for (size_t i = 0; i < mounts->length / sizeof *mount; i++)
        file = mount[i].device == words[DEVICE_INDEX] ? mount[i].file : file;
    file.id = id;
    return bytes_append(log->host, &log->names.buffer, &file, sizeof file);
}

iolens_status open_legacy(DarshanLog *log) {
    const LegacyLayout *layout = LAYOUTS;
    while (log->job.version_number < layout->first_version ||
           log->job.version_number > layout->last_version)
        if (++layout == LAYOUTS + IOLENS_COUNT(LAYOUTS))
            return REFUSE(log,
                          "unknown log version '%s'; before 3.00, iolens reads 1.21 to 1.24 and "
                          "2.00 to 2.06",
                          log->job.version);
    const ByteBuffer *content = &log->content;
    size_t record_size = RECORD_HEADER_SIZE + NAME_SUFFIX_SIZE +
                         (layout->integer_count + layout->real_count) * WORD_SIZE;
    if (content->length < layout->records_offset ||
        (content->length - layout->records_offset) % record_size)
        return REFUSE(log, "truncated: the file ends within %s",
                      content->length < layout->records_offset ? "the job record"
                                                               : "a file record");
    /* A 1.x log has no byte order mark. Big-endian is tried first, as nearly all are from Blue
     * Genes. */
    if (layout->last_version >= DARSHAN_FIRST_2X)
        read_2x_job(log, layout);
    else if (!read_1x_job(log, true) && !read_1x_job(log, false))
        return REFUSE(log, "damaged: the job's run time or process count is out of range");

    char *cursor = (char *)content->data + layout->strings_offset;
    ByteBuffer mounts = {};
    content->data[layout->records_offset - 1] = '\0';
    log->job.command = strsep(&cursor, "\n");
    TRY(read_mounts(log, cursor, &mounts));
    for (size_t offset = layout->records_offset; offset < content->length; offset += record_size)
        TRY(read_record(log, layout, content->data + offset, &mounts));
    return IOLENS_OK;
}
