/* Parses the header and the job record of a 3.x log. */
#include "darshan/reader.h"

#include "common/minmax.h"
#include "common/try.h"

#include <inttypes.h>

enum { COMPRESSION_OFFSET = 16, MAX_SLOTS = 64, METADATA_SIZE = 1024 };

typedef struct {
    int version;
    size_t slot_table; /* Index into DarshanModuleInfo.slots. */
    size_t slot_count, names_offset;
} HeaderFormat;

static const HeaderFormat FORMATS[] = {{300, 0, 16, 24},
                                       {310, 0, 16, 24},
                                       {320, 1, 16, 24},
                                       {321, 1, 16, 24},
                                       {341, 2, MAX_SLOTS, 32}};

static bool is_extended_format(const HeaderFormat *format) {
    return format->slot_count == MAX_SLOTS;
}

/* The header has the offset and length of the name region, then those of each slot, then each
 * slot's version. */
static size_t get_map_offset(const HeaderFormat *format, size_t slot) {
    return format->names_offset + (slot + 1) * 2 * WORD_SIZE;
}

static size_t get_header_size(const HeaderFormat *format) {
    return get_map_offset(format, format->slot_count) + format->slot_count * sizeof(uint32_t);
}

static DarshanRegion load_region(const DarshanLog *log, const unsigned char *map_entry) {
    return (DarshanRegion){load_uint64(map_entry, log->is_byte_swapped),
                           .length = load_uint64(map_entry + WORD_SIZE, log->is_byte_swapped)};
}

/* The header has no checksum, but regions must be contiguous up to the end of the file. A gap
 * indicates a corrupt map, which could omit a module. Only uncompressed logs may have gaps. */
static iolens_status validate_region_map(const DarshanLog *log, const HeaderFormat *format,
                                         const unsigned char *header, uint64_t *job_end) {
    uint64_t end = 0, length = get_file_length(log);
    bool is_contiguous = true;
    *job_end = length;
    for (size_t offset = format->names_offset; offset < get_map_offset(format, format->slot_count);
         offset += (size_t)2 * WORD_SIZE) {
        DarshanRegion region = load_region(log, header + offset);
        if (region.length == 0 && (offset != format->names_offset || region.offset == 0))
            continue;
        if (region.offset > length || region.length > length - region.offset)
            return REFUSE(log,
                          "truncated or damaged: a region in the header extends past the file's "
                          "%" PRIu64 " bytes",
                          length);
        is_contiguous &= end == 0 || region.offset == end;
        *job_end = min_size(*job_end, region.offset);
        end = region.offset + region.length;
    }
    is_contiguous &= end == 0 || end == length;
    if (*job_end <= get_header_size(format) ||
        (!is_contiguous && log->compression != COMPRESSION_NONE))
        return REFUSE(log, "damaged: the regions in the header do not cover the file contiguously");
    return IOLENS_OK;
}

static iolens_status read_job(DarshanLog *log, const HeaderFormat *format, uint64_t end) {
    ByteBuffer job = {};
    TRY(decompress_streams(log->host,
                           get_file_range(log, get_header_size(format),
                                          end - get_header_size(format), "the job record"),
                           &job, nullptr, nullptr));
    /* From 3.41, nanoseconds follow the start and the end. */
    size_t words_per_timestamp = is_extended_format(format) ? 2 : 1,
           word_count = 3 + 2 * words_per_timestamp;
    size_t strings_offset = word_count * WORD_SIZE + METADATA_SIZE;
    if (job.length < strings_offset)
        return REFUSE(log, "damaged: the job record is too short");
    int64_t words[7] = {};
    for (size_t i = 0; i < word_count; i++)
        words[i] = (int64_t)load_uint64(job.data + i * WORD_SIZE, log->is_byte_swapped);
    log->job.user_id = words[0];
    log->job.start = words[1];
    log->job.start_fraction = is_extended_format(format) ? (double)words[2] / 1e9 : 0;
    log->job.run_time =
        (double)words[1 + words_per_timestamp] - (double)words[1] +
        (is_extended_format(format) ? ((double)words[4] - (double)words[2]) / 1e9 : 1);
    log->job.process_count = words[1 + 2 * words_per_timestamp];
    log->job.id = words[2 + 2 * words_per_timestamp];
    char *strings = (char *)job.data + strings_offset;
    log->job.command = strsep(&strings, "\n");
    log->mounts = strings ? strings : "";
    return IOLENS_OK;
}

iolens_status open_container(DarshanLog *log) {
    const HeaderFormat *format = FORMATS;
    while (format->version != log->job.version_number)
        if (++format == FORMATS + IOLENS_COUNT(FORMATS))
            return REFUSE(log,
                          "unknown log version '%s'; the newest that this iolens reads is 3.41",
                          log->job.version);
    if (get_file_length(log) < get_header_size(format))
        return REFUSE(log, "truncated: the file ends within the header");
    const unsigned char *header = log->head.data;
    if (header[COMPRESSION_OFFSET] > COMPRESSION_NONE)
        return REFUSE(log, "damaged: unknown compression type %d", header[COMPRESSION_OFFSET]);
    log->compression = (Compression)header[COMPRESSION_OFFSET];
    uint64_t job_end;
    TRY(validate_region_map(log, format, header, &job_end));
    log->job.is_partial = is_extended_format(format)
                              ? load_uint64(header + format->names_offset - WORD_SIZE, false) != 0
                              : load_uint32(header + COMPRESSION_OFFSET + 4, false) != 0;
    log->names = load_region(log, header + format->names_offset);
    for (size_t module = 0; module < DARSHAN_MODULE_COUNT; module++) {
        size_t slot = DARSHAN_MODULES[module].slots[format->slot_table];
        if (slot == 0)
            continue;
        log->regions[module] = load_region(log, header + get_map_offset(format, slot));
        log->regions[module].version = load_uint32(
            header + get_map_offset(format, format->slot_count) + slot * sizeof(uint32_t),
            log->is_byte_swapped);
    }
    return read_job(log, format, job_end);
}
