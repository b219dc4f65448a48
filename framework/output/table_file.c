#include "output/table_file.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "common/distinct.h"

#include "output/staging.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

/* The mark is a hash of the content, stored twice: in an extended attribute, which Lustre supports,
 * and in the modification time modulo 10 ms, which NFS 3 and tmpfs preserve. */
static const char MARK_ATTRIBUTE[] = "user.iolens.output";
enum { MARK_NANOSECONDS = 10000000 };

static uint64_t hash_mark(uint64_t digest, OutputMark mark) {
    return hash_bytes((uint64_t[]){digest, mark}, 2 * sizeof digest);
}

/* Never 0, the value on a file system with 1 s timestamp resolution. */
static long get_mark_nanoseconds(uint64_t hash) {
    return (long)(1 + hash % (MARK_NANOSECONDS - 1));
}

void table_file_set_mark(const char *path, uint64_t digest, OutputMark mark) {
    uint64_t hash = hash_mark(digest, mark);
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    setxattr(path, MARK_ATTRIBUTE, &hash, sizeof hash, 0);
    status.st_mtim.tv_nsec +=
        get_mark_nanoseconds(hash) - status.st_mtim.tv_nsec % MARK_NANOSECONDS;
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, status.st_mtim}, 0);
}

static OutputMark read_mark(const char *path, uint64_t digest) {
    uint64_t attribute;
    struct stat status;
    bool has_attribute =
        getxattr(path, MARK_ATTRIBUTE, &attribute, sizeof attribute) == sizeof attribute;
    long nanoseconds = stat(path, &status) == 0 ? status.st_mtim.tv_nsec % MARK_NANOSECONDS : 0;
    for (int mark = MARK_OUTPUT; mark <= MARK_OUTPUT_AMONG_INPUTS; mark++) {
        uint64_t hash = hash_mark(digest, (OutputMark)mark);
        if ((has_attribute && attribute == hash) || nanoseconds == get_mark_nanoseconds(hash))
            return (OutputMark)mark;
    }
    return has_attribute ? MARK_OUTDATED : MARK_ABSENT;
}

/* The low half is a CRC-32, and the high half the length. */
static uint64_t extend_digest(uint64_t digest, const char *bytes, size_t length) {
    return ((digest >> 32) + length) << 32 |
           crc32_z((uint32_t)digest, (const unsigned char *)bytes, length);
}

bool table_file_inspect(const char *path, TableFile *file) {
    gzFile stream = gzopen(path, "rbe");
    if (!stream)
        return false;
    *file = (TableFile){};
    file->head_length = gzfread(file->head, 1, TABLE_FILE_HEAD_BYTES, stream);
    file->digest = extend_digest(0, file->head, file->head_length);
    char block[TABLE_FILE_HEAD_BYTES];
    for (size_t length; (length = gzfread(block, 1, sizeof block, stream)) > 0;)
        file->digest = extend_digest(file->digest, block, length);
    gzclose(stream);
    file->mark = read_mark(path, file->digest);
    return true;
}

typedef struct {
    const Table *table;
    bool is_compressed;
    gzFile destination; /* NULL to compute only the digest. */
    uint64_t digest;
} TableWriter;

static ssize_t write_block(void *context, const char *bytes, size_t length) {
    TableWriter *writer = context;
    writer->digest = extend_digest(writer->digest, bytes, length);
    return (ssize_t)(writer->destination ? gzfwrite(bytes, 1, length, writer->destination)
                                         : length);
}

static bool format_table(TableWriter *writer) {
    FILE *stream = fopencookie(writer, "w", (cookie_io_functions_t){.write = write_block});
    if (!stream)
        exit_out_of_memory();
    csv_write_table(stream, writer->table);
    bool has_failed = ferror(stream);
    return fclose(stream) == 0 && !has_failed;
}

uint64_t table_file_compute_digest(const Table *table) {
    TableWriter writer = {.table = table};
    format_table(&writer);
    return writer.digest;
}

static bool write_content(FILE *file, void *context) {
    TableWriter *writer = context;
    writer->destination = gzdopen(dup(fileno(file)), writer->is_compressed ? "wb" : "wbT");
    if (!writer->destination)
        return false;
    bool is_written = format_table(writer);
    return gzclose(writer->destination) == Z_OK && is_written;
}

bool table_file_write(Arena *arena, const char *path, const Table *table) {
    TableWriter writer = {table, .is_compressed =
                                     string_equals_ignore_case(path_get_extension(path), "gz")};
    return replace_file_atomically(arena, path, write_content, &writer);
}
