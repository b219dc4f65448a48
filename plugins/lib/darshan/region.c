#include "darshan/reader.h"

#include "common/try.h"

#include <inttypes.h>
#include <stdio.h>

bool darshan_can_read(const DarshanLog *log, DarshanModule module) {
    const DarshanRegion *region = &log->regions[module];
    return region->length == 0 ||
           (region->version >= 1 && region->version <= DARSHAN_MODULES[module].newest_version);
}

iolens_status check_rank(const DarshanLog *log, DarshanModule module, int64_t rank) {
    if (rank >= DARSHAN_ALL_RANKS && rank < log->job.process_count)
        return IOLENS_OK;
    return REFUSE(log,
                  "damaged: a %s record has rank %" PRId64 ", in a job of %" PRId64 " processes",
                  DARSHAN_MODULES[module].name, rank, log->job.process_count);
}

iolens_status append_buffered_record(DarshanLog *log, DarshanModule module, uint64_t id,
                                     int64_t rank, int64_t **words) {
    enum {
        LUSTRE_FIXED_WORDS = LUSTRE_HEADER_WORDS + LUSTRE_COMPONENT_WORDS,
        HEATMAP_HEADER_WORDS = 6
    };
    const DarshanModuleInfo *info = &DARSHAN_MODULES[module];
    DarshanRegion *region = &log->regions[module];
    size_t word_count = get_counter_offset(module) + info->integers.count + info->reals.count +
                        info->trailing_word_count;
    if (module > DARSHAN_CP)
        word_count = module == DARSHAN_LUSTRE ? LUSTRE_FIXED_WORDS : HEATMAP_HEADER_WORDS;
    TRY(bytes_reserve(log->host, &region->buffer, word_count * WORD_SIZE));
    *words = (int64_t *)(region->buffer.data + region->buffer.length);
    (*words)[0] = (int64_t)id;
    (*words)[1] = rank;
    region->length = region->buffer.length += word_count * WORD_SIZE;
    region->version = info->newest_version;
    return IOLENS_OK;
}

static void swap_words(unsigned char *bytes, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        uint64_t word = load_uint64(bytes + i * WORD_SIZE, true);
        memcpy(bytes + i * WORD_SIZE, &word, WORD_SIZE);
    }
}

typedef struct {
    DarshanLog *log;
    RecordParser parse;
    void *context;
    size_t record_count, native_word_count;
} RegionParser;

/* Parses and removes all complete records in `bytes`; a trailing partial record remains. */
static iolens_status parse_records_in_buffer(void *context, ByteBuffer *bytes) {
    RegionParser *parser = context;
    size_t offset = 0, word_count = bytes->length / WORD_SIZE;
    if (parser->log->is_byte_swapped && parser->native_word_count < word_count)
        swap_words(bytes->data, parser->native_word_count, word_count);
    for (size_t consumed_count = 1; consumed_count && offset < word_count;
         offset += consumed_count) {
        consumed_count = 0;
        TRY(parser->parse(parser->context, bytes->data + offset * WORD_SIZE, word_count - offset,
                          &consumed_count));
        parser->record_count += consumed_count > 0;
    }
    bytes_remove_prefix(bytes, offset * WORD_SIZE);
    parser->native_word_count = word_count - offset;
    return parser->record_count > get_limit(LIMIT_RECORDS)
               ? report_limit_exceeded(parser->log->host, LIMIT_RECORDS)
               : IOLENS_OK;
}

iolens_status parse_region(DarshanLog *log, DarshanModule module, RecordParser parse,
                           void *context) {
    const DarshanRegion *region = &log->regions[module];
    const char *name = DARSHAN_MODULES[module].name;
    if (region->length == 0)
        return IOLENS_OK;
    if (!darshan_can_read(log, module))
        return REFUSE(log, "its %s records have version %u, and this iolens reads 1 to %u", name,
                      region->version, DARSHAN_MODULES[module].newest_version);
    RegionParser parser = {log, parse, context,
                           .native_word_count = region->buffer.length / WORD_SIZE};
    if (region->buffer.data)
        return parse_records_in_buffer(
            &parser, &(ByteBuffer){region->buffer.data, .length = region->buffer.length});
    char description[32];
    snprintf(description, sizeof description, "the %s data", name);
    ByteBuffer *bytes = &log->decompressed;
    bytes->length = 0;
    TRY(decompress_streams(log->host,
                           get_file_range(log, region->offset, region->length, description), bytes,
                           parse_records_in_buffer, &parser));
    return bytes->length ? REFUSE(log, "damaged: %s ends within a record", description) : IOLENS_OK;
}
