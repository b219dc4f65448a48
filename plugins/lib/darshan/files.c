/* Parses a log's file names and resolves their mount points. */
#include "darshan/reader.h"

#include "common/try.h"

/* Each line is a type, a tab and a mount point. */
static iolens_status read_mounts(DarshanLog *log, ByteBuffer *mounts) {
    ByteBuffer copy = {};
    TRY(bytes_append(log->host, &copy, log->mounts, strlen(log->mounts) + 1));
    for (char *cursor = (char *)copy.data, *line; (line = strsep(&cursor, "\n"));) {
        DarshanFile mount = {.type = strsep(&line, "\t")};
        mount.mount = line;
        if (line)
            TRY(bytes_append(log->host, mounts, &mount, sizeof mount));
    }
    return IOLENS_OK;
}

static DarshanFile resolve_mount(const ByteBuffer *mounts, uint64_t id, const char *name) {
    DarshanFile file = {id, name, "", ""};
    const DarshanFile *mount = (const DarshanFile *)mounts->data;
    for (size_t i = 0, max_length = 0; i < mounts->length / sizeof *mount; i++) {
        size_t length = strlen(mount[i].mount);
        if (length > max_length && strncmp(name, mount[i].mount, length) == 0) {
            max_length = length;
            file = (DarshanFile){id, name, mount[i].mount, mount[i].type};
        }
    }
    return file;
}

typedef struct {
    DarshanLog *log;
    DarshanFileVisitor visit;
    void *context;
    ByteBuffer mounts;
} NameParser;

static iolens_status report_truncated_entry(const DarshanLog *log) {
    return REFUSE(log, "damaged: the list of file names ends within an entry");
}

/* An entry is an id and a name. The name is length-prefixed in version 3.00 and NUL-terminated
 * later. */
static iolens_status parse_names(void *context, ByteBuffer *names) {
    enum { MAX_ENTRY_SIZE = 1 << 16 }; /* Darshan truncates names to 4096 bytes. */
    const NameParser *parser = context;
    const DarshanLog *log = parser->log;
    size_t header_size =
        log->job.version_number == DARSHAN_FIRST_3X ? WORD_SIZE + sizeof(uint32_t) : WORD_SIZE;
    size_t offset = 0;
    while (names->length - offset >= header_size) {
        char *name = (char *)names->data + offset + header_size;
        uint64_t id = load_uint64(names->data + offset, log->is_byte_swapped);
        size_t length = header_size > WORD_SIZE
                            ? load_uint32(names->data + offset + WORD_SIZE, log->is_byte_swapped)
                            : strlen(name) + 1;
        if (length > names->length - offset - header_size)
            break;
        name = memmove(name - 1, name, length);
        name[length] = '\0';
        DarshanFile file = resolve_mount(&parser->mounts, id, name);
        TRY(parser->visit(parser->context, &file));
        offset += header_size + length;
    }
    bytes_remove_prefix(names, offset);
    return names->length > MAX_ENTRY_SIZE ? report_truncated_entry(log) : IOLENS_OK;
}

static iolens_status visit_name_region(DarshanLog *log, DarshanFileVisitor visit, void *context) {
    NameParser parser = {log, visit, context, {0}};
    ByteBuffer names = {};
    TRY(read_mounts(log, &parser.mounts));
    TRY(decompress_streams(
        log->host,
        get_file_range(log, log->names.offset, log->names.length, "the list of file names"), &names,
        parse_names, &parser));
    return names.length ? report_truncated_entry(log) : IOLENS_OK;
}

iolens_status darshan_visit_files(DarshanLog *log, DarshanFileVisitor visit, void *context) {
    const DarshanFile *files = (const DarshanFile *)log->names.buffer.data;
    for (size_t i = 0; i < log->names.buffer.length / sizeof *files; i++)
        TRY(visit(context, &files[i]));
    return log->names.length ? visit_name_region(log, visit, context) : IOLENS_OK;
}
