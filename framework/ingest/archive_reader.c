#include "ingest/archive_reader.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "common/limit.h"
#include "common/minmax.h"
#include "runtime/interrupt.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>

enum {
    TAR_BLOCK_SIZE = 512,
    TAR_MAGIC_OFFSET = 257,
    HEADER_ONLY_BYTES = 1 << 16,
    MAX_INITIAL_CAPACITY = 1 << 24
};
enum {
    FIRST_BLOCK_SIZE = 128,
    MAX_READ_SIZE = 1 << 24,
    MAX_BATCH_MEMBERS = 2048,
    MAX_BATCH_BYTES = 16 << 20
};

static bool has_magic_at(const InputFile *file, size_t offset, const char *magic) {
    return file->head_length >= offset + strlen(magic) &&
           memcmp(file->head + offset, magic, strlen(magic)) == 0;
}

/* A volume label and a v7 header have no magic, only the checksum that every tar header has. */
static bool has_tar_header(const InputFile *file) {
    enum { CHECKSUM_OFFSET = 148, CHECKSUM_LENGTH = 8 };
    if (file->head_length < TAR_BLOCK_SIZE)
        return has_magic_at(file, TAR_MAGIC_OFFSET, "ustar");
    char field[CHECKSUM_LENGTH + 1] = "";
    memcpy(field, file->head + CHECKSUM_OFFSET, CHECKSUM_LENGTH);
    unsigned long sum = 0;
    for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
        sum += i - CHECKSUM_OFFSET < CHECKSUM_LENGTH ? ' ' : file->head[i];
    return has_magic_at(file, TAR_MAGIC_OFFSET, "ustar") ||
           (strtoul(field, nullptr, 8) == sum && memchr(file->head, 0, TAR_BLOCK_SIZE));
}

/* Office Open XML and OpenDocument files are zip archives that start with one of these members. */
static bool is_office_document(const InputFile *file) {
    enum { FIRST_NAME_OFFSET = 30 };
    static const char *const NAMES[] = {"[Content_Types].xml", "_rels/", "docProps/", "xl/",
                                        "mimetype"};
    bool is_found = false;
    for (size_t i = 0; i < IOLENS_COUNT(NAMES); i++)
        is_found |= has_magic_at(file, FIRST_NAME_OFFSET, NAMES[i]);
    return is_found;
}

/* The block size starts small, because a few bytes of bzip2 data can decompress to gigabytes
 * between two checks of the expansion limit. */
static la_ssize_t read_compressed(ArchiveReader *reader) {
    const iolens_input *input = &reader->file->input;
    size_t length = min_size(min_size(ARCHIVE_BLOCK_SIZE, FIRST_BLOCK_SIZE + reader->offset / 4),
                             input->length - reader->position);
    if (input->read(input, reader->host, reader->position, reader->compressed, length) !=
        IOLENS_OK) {
        archive_set_error(reader->archive, EIO, "a read failed");
        return -1;
    }
    reader->offset += length;
    reader->position += length;
    return (la_ssize_t)length;
}

/* The seek callback, needed because the central directory is at the end of a zip archive. */
static la_int64_t seek_compressed(struct archive *, void *context, la_int64_t offset, int whence) {
    ArchiveReader *reader = context;
    la_int64_t length = (la_int64_t)reader->file->input.length;
    offset += whence == SEEK_END ? length : whence == SEEK_CUR ? (la_int64_t)reader->position : 0;
    if (offset < 0 || offset > length)
        return ARCHIVE_FATAL;
    reader->position = (uint64_t)offset;
    return offset;
}

/* Uses zlib, because libarchive's gzip filter does not verify checksums. The first block is small,
 * because most gzip files are not archives. */
static la_ssize_t read_gzip(ArchiveReader *reader) {
    z_stream *stream = &reader->inflater;
    stream->next_out = reader->decompressed;
    stream->avail_out = reader->offset ? ARCHIVE_BLOCK_SIZE : TAR_BLOCK_SIZE;
    while (stream->next_out == reader->decompressed) {
        if (stream->avail_in == 0) {
            la_ssize_t length = read_compressed(reader);
            if (length < 0 || (length == 0 && reader->gzip_member_ended))
                return length;
            stream->next_in = reader->compressed;
            stream->avail_in = (unsigned)length;
        }
        if (reader->gzip_member_ended && *stream->next_in == 0) /* Zero padding. */
            return 0;
        if (reader->gzip_member_ended)
            inflateReset(stream);
        int result = inflate(stream, Z_NO_FLUSH);
        reader->gzip_member_ended = result == Z_STREAM_END;
        if (result < 0 && stream->next_out == reader->decompressed) {
            reader->is_damaged |= result != Z_BUF_ERROR;
            archive_set_error(reader->archive, EILSEQ, "gzip data is %s",
                              result == Z_BUF_ERROR ? "truncated" : "damaged");
            return -1;
        }
    }
    return stream->next_out - reader->decompressed;
}

/* Checks the expansion ratio since the last member header. If it is exceeded, aborts the whole
 * archive, because skipping the member would also decompress it. */
static bool abort_on_expansion_limit(ArchiveReader *reader, size_t decompressed_size) {
    if (!exceeds_expansion_limit(reader->offset - reader->entry_compressed_offset +
                                     ARCHIVE_BLOCK_SIZE,
                                 decompressed_size))
        return reader->is_aborted;
    reader->error_message =
        arena_format(reader->arena, "too large: %s", get_limit_description(LIMIT_EXPANSION));
    return reader->is_aborted = true;
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block) {
    ArchiveReader *reader = context;
    if (reader->offset && !reader->is_zip &&
        abort_on_expansion_limit(
            reader, (size_t)(archive_filter_bytes(archive, 0) - reader->entry_decompressed_offset)))
        return -1;
    *block = reader->is_gzip ? reader->decompressed : reader->compressed;
    return reader->is_gzip ? read_gzip(reader) : read_compressed(reader);
}

static void record_archive_error(ArchiveReader *reader) {
    const char *cause = archive_error_string(reader->archive);
    cause = cause ? cause : "unknown cause";
    /* libarchive reports truncated xz data as "no progress". */
    bool is_damaged =
        !reader->is_aborted && !strcasestr(cause, "truncated") && !strcasestr(cause, "no progress");
    reader->is_damaged |= is_damaged && !reader->is_zip; /* Each zip member has a checksum. */
    if (!reader->error_message)
        reader->error_message =
            arena_format(reader->arena, "%s: not all of it could be unpacked (%s)",
                         is_damaged || reader->is_damaged ? "damaged" : "truncated", cause);
}

bool archive_reader_open(ArchiveReader *reader, const InputFile *file, iolens_host *host,
                         Arena *arena, bool header_only) {
    *reader = (ArchiveReader){file, host, header_only, .arena = arena,
                              .is_gzip = has_magic_at(file, 0, "\x1f\x8b")};
    bool needs_decompression = has_magic_at(file, 0,
                                            "\xfd"
                                            "7zXZ") ||
                               has_magic_at(file, 0, "\x28\xb5\x2f\xfd") ||
                               has_magic_at(file, 0, "\x04\x22\x4d\x18");
    reader->is_zip = has_magic_at(file, 0, "PK\3\4");
    if (reader->is_zip && is_office_document(file)) {
        reader->error_message = "a workbook or other office document; save the table as CSV";
        return true;
    }
    bool is_archive = reader->is_zip || has_tar_header(file);
    if (!reader->is_gzip && !needs_decompression && !has_magic_at(file, 0, "BZh") && !is_archive)
        return false;
    reader->compressed = host->alloc(host, 2, ARCHIVE_BLOCK_SIZE);
    reader->archive = archive_read_new();
    if (!reader->compressed || !reader->archive ||
        (reader->is_gzip && inflateInit2(&reader->inflater, MAX_WBITS + 16) != Z_OK))
        exit_out_of_memory();
    reader->decompressed = reader->compressed + ARCHIVE_BLOCK_SIZE;
    archive_read_support_filter_bzip2(reader->archive);
    archive_read_support_filter_xz(reader->archive);
    archive_read_support_filter_zstd(reader->archive);
    archive_read_support_filter_lz4(reader->archive);
    archive_read_support_format_tar(reader->archive);
    /* This option also makes libarchive read to the end of the stream, where the checksums are. */
    archive_read_set_options(reader->archive, "tar:read_concatenated_archives");
    if (reader->is_zip) {
        archive_read_support_format_zip(reader->archive);
        archive_read_set_seek_callback(reader->archive, seek_compressed);
    } else if (needs_decompression || header_only) {
        archive_read_support_format_raw(reader->archive);
    }
    int result = archive_read_open(reader->archive, reader, nullptr, read_block, nullptr);
    if (result == ARCHIVE_OK)
        result = archive_read_next_header(reader->archive, &reader->entry);
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN)
        return true;
    reader->entry = nullptr;
    record_archive_error(reader);
    return needs_decompression || is_archive;
}

static bool read_next_header(ArchiveReader *reader) {
    for (int result = ARCHIVE_RETRY;
         result == ARCHIVE_RETRY && !reader->is_aborted && !is_interrupted();) {
        result = archive_read_next_header(reader->archive, &reader->entry);
        reader->entry_compressed_offset = reader->offset;
        reader->entry_decompressed_offset = archive_filter_bytes(reader->archive, 0);
        if (result == ARCHIVE_OK || result == ARCHIVE_WARN)
            return true;
        if (result != ARCHIVE_EOF)
            record_archive_error(reader);
    }
    reader->entry = nullptr;
    return false;
}

/* The buffer grows with the data read, because the size declared in the header is untrusted. */
static void read_content(ArchiveReader *reader, Arena *content_arena, Input *member) {
    size_t declared_size = (size_t)archive_entry_size(reader->entry);
    size_t capacity =
        reader->header_only ? HEADER_ONLY_BYTES : min_size(declared_size, MAX_INITIAL_CAPACITY) + 1;
    char *content = NEW(content_arena, char, capacity);
    for (la_ssize_t read_count = 1;
         read_count > 0 && !(reader->header_only && member->content_length == capacity);) {
        if (max_size(declared_size, member->content_length) > get_limit(LIMIT_UNPACKED_MIB) << 20) {
            member->skip_reason = arena_format(reader->arena, "too large: %s",
                                               get_limit_description(LIMIT_UNPACKED_MIB));
            return;
        }
        if (member->content_length == capacity)
            content = arena_resize(content_arena, content,
                                   capacity = 2 * capacity + ARCHIVE_BLOCK_SIZE, 1);
        read_count = archive_read_data(reader->archive, content + member->content_length,
                                       min_size(MAX_READ_SIZE, capacity - member->content_length));
        if (read_count < 0 || abort_on_expansion_limit(reader, member->content_length)) {
            record_archive_error(reader);
            member->skip_reason = reader->is_aborted ? reader->error_message
                                  : archive_entry_is_encrypted(reader->entry)
                                      ? "it is encrypted; unpack the archive first"
                                      : "the archive is truncated or damaged here";
            return;
        }
        member->content_length += (size_t)read_count;
    }
    member->content = content;
}

/* Returns false for links, whose targets are separate members, and for macOS resource forks. */
static bool has_content(struct archive_entry *entry) {
    const char *name = archive_entry_pathname(entry);
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
           !(name && strncmp(name, "__MACOSX/", strlen("__MACOSX/")) == 0);
}

Input *archive_reader_next(ArchiveReader *reader, Arena *content_arena) {
    while (reader->entry && !has_content(reader->entry))
        read_next_header(reader);
    if (!reader->entry)
        return nullptr;
    const char *name = archive_entry_pathname(reader->entry),
               *archive_path = reader->file->input.name;
    name = name ? name + (strncmp(name, "./", 2) == 0 ? 2 : 0) : "(unnamed)";
    bool is_raw_stream = archive_format(reader->archive) == ARCHIVE_FORMAT_RAW;
    Input *member = NEW(reader->arena, Input, 1);
    member->path =
        is_raw_stream ? archive_path : arena_format(reader->arena, "%s/%s", archive_path, name);
    read_content(reader, content_arena, member);
    if (is_raw_stream) {
        member->skip_reason = reader->error_message ? reader->error_message : member->skip_reason;
        reader->error_message = nullptr;
        reader->entry = nullptr;
    } else {
        read_next_header(reader);
    }
    return member;
}

InputList archive_reader_next_batch(ArchiveReader *reader, Arena *content_arena) {
    InputList members = {};
    Input *member;
    for (size_t byte_count = 0; members.count < MAX_BATCH_MEMBERS && byte_count < MAX_BATCH_BYTES &&
                                (member = archive_reader_next(reader, content_arena));
         byte_count += member->content_length)
        PUSH(content_arena, members, member);
    return members;
}

/* The checksum at the end of an archive does not identify the corrupt member. Binary logs have
 * their own checksums; text files do not. */
void reject_unchecksummed_members(InputList members) {
    for (size_t i = 0; i < members.count; i++)
        if (members.items[i]->is_text && !members.items[i]->skip_reason)
            members.items[i]->skip_reason =
                "it lies in a damaged archive, and has no checksum of its own";
}

size_t get_compression_suffix_length(const char *path) {
    static const char *const SUFFIXES[] = {".gz", ".bz2", ".xz", ".zst", ".lz4"};
    for (size_t i = 0; i < IOLENS_COUNT(SUFFIXES); i++)
        if (path_has_suffix(path, SUFFIXES[i]))
            return strlen(SUFFIXES[i]);
    return 0;
}

void archive_reader_close(ArchiveReader *reader) {
    archive_read_free(reader->archive);
    if (reader->is_gzip)
        inflateEnd(&reader->inflater);
}
