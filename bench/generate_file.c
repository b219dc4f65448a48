#include "generate_file.h"

#include "base/arena.h"

#include <err.h>
#include <libdeflate.h>
#include <string.h>

enum { MAGIC = 6567223, METADATA_SIZE = 1024, HEADER_SIZE_3_21 = 360, HEADER_SIZE_3_41 = 1328 };

static struct {
    const char *path;
    FILE *file;
    bool is_version_3_21;
    uint64_t end, map[REGION_COUNT][2];
    Arena arena;
    char *stream, *compressed;
    size_t length, capacity;
    struct libdeflate_compressor *compressor;
} writer;

static char *append_bytes(size_t count) {
    if (writer.length + count > writer.capacity) {
        writer.capacity = 2 * writer.capacity + count + BUFSIZ;
        writer.stream = arena_resize(&writer.arena, writer.stream, writer.capacity, 1);
        arena_release(&writer.arena, writer.compressed);
        writer.compressed =
            NEW(&writer.arena, char, libdeflate_zlib_compress_bound(nullptr, writer.capacity));
    }
    writer.length += count;
    return memset(writer.stream + writer.length - count, 0, count);
}

Word *log_append_words(size_t count) {
    return (Word *)append_bytes(count * sizeof(Word));
}

static void append_string(const char *string, size_t size) {
    memcpy(append_bytes(size), string, strlen(string));
}

void log_append_name(int64_t id, const char *name) {
    memcpy(append_bytes(sizeof id), &id, sizeof id);
    append_string(name, strlen(name) + 1);
}

static size_t write_stream(void) {
    size_t length =
        libdeflate_zlib_compress(writer.compressor, writer.stream, writer.length, writer.compressed,
                                 libdeflate_zlib_compress_bound(nullptr, writer.capacity));
    if (fwrite(writer.compressed, length, 1, writer.file) != 1)
        err(1, "%s", writer.path);
    writer.length = 0;
    writer.end += length;
    return length;
}

void log_end_stream(Region region) {
    if (writer.length && writer.map[region][1] == 0)
        writer.map[region][0] = writer.end;
    if (writer.length)
        writer.map[region][1] += write_stream();
}

void log_begin(const char *path, const Job *job) {
    static const char MOUNTS[] = " input.dat\nlustre\t/scratch\nnfs\t/home\next4\t/";
    writer.compressor = writer.compressor ? writer.compressor : libdeflate_alloc_compressor(1);
    writer.path = path;
    writer.is_version_3_21 = job->is_version_3_21;
    writer.end = job->is_version_3_21 ? HEADER_SIZE_3_21 : HEADER_SIZE_3_41;
    memset(writer.map, 0, sizeof writer.map);
    writer.file = fopen(path, "wb");
    if (!writer.compressor || !writer.file || fseek(writer.file, (long)writer.end, SEEK_SET) != 0)
        err(1, "%s", path);
    const int64_t fields[] = {job->user_id,       job->start, 0, job->start + job->run_time, 0,
                              job->process_count, job->id};
    for (size_t i = 0; i < IOLENS_COUNT(fields); i++)
        if (!job->is_version_3_21 || (i != 2 && i != 4)) /* Nanoseconds were added in 3.41. */
            log_append_words(1)->integer = fields[i];
    append_string(job->is_version_3_21 ? "lib_ver=3.3.1\n" : "lib_ver=3.4.6\n", METADATA_SIZE);
    append_string(job->program, strlen(job->program));
    append_string(MOUNTS, sizeof MOUNTS);
    write_stream();
}

void log_end(void) {
    static const size_t SLOTS[2][REGION_COUNT] = {{0, 1, 2, 8, 9, 10}, {0, 1, 2, 7, 8, 9}};
    const uint32_t versions[REGION_COUNT] = {0, 4, 3, writer.is_version_3_21 ? 1 : 2, 2, 1};
    size_t maps_offset = writer.is_version_3_21 ? 40 : 48,
           versions_offset = writer.is_version_3_21 ? 296 : 1072;
    char header[HEADER_SIZE_3_41] = {};
    memcpy(header, writer.is_version_3_21 ? "3.21" : "3.41", sizeof "3.41");
    memcpy(header + 8, &(int64_t){MAGIC}, sizeof(int64_t));
    memcpy(header + maps_offset - sizeof *writer.map, writer.map[NAMES], sizeof *writer.map);
    for (Region region = POSIX; region < REGION_COUNT; region++) {
        size_t slot = SLOTS[writer.is_version_3_21][region];
        memcpy(header + maps_offset + slot * sizeof *writer.map, writer.map[region],
               sizeof *writer.map);
        memcpy(header + versions_offset + slot * sizeof *versions, &versions[region],
               sizeof *versions);
    }
    if (fseek(writer.file, 0, SEEK_SET) != 0 ||
        fwrite(header, writer.is_version_3_21 ? HEADER_SIZE_3_21 : HEADER_SIZE_3_41, 1,
               writer.file) != 1 ||
        fclose(writer.file) != 0)
        err(1, "%s", writer.path);
}
