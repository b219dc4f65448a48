#include "ingest/input_file.h"

#include "common/distinct.h"
#include "common/minmax.h"
#include "common/try.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 1 << 16, HASHED_BYTES = 2048 };

static iolens_status fail_with_errno(iolens_host *host) {
    return host->fail(host, IOLENS_REFUSED, "cannot be read: %s", strerror(errno));
}

/* Uses pread, not mmap: a mapped file that shrinks or whose server fails raises SIGBUS. */
static iolens_status read_bytes(const iolens_input *input, iolens_host *host, uint64_t offset,
                                void *bytes, size_t count) {
    InputFile *file = (InputFile *)input;
    if (offset > input->length || count > input->length - offset)
        return host->fail(host, IOLENS_REFUSED, "truncated: it ends after %ju bytes",
                          (uintmax_t)input->length);
    if (file->head && offset + count <= file->head_length) {
        memcpy(bytes, file->head + offset, count);
        return IOLENS_OK;
    }
    for (size_t total_read = 0; total_read < count;) {
        ssize_t read_count = pread(file->fd, (char *)bytes + total_read, count - total_read,
                                   (off_t)(offset + total_read));
        file->read_failed |= read_count <= 0;
        if (read_count < 0)
            return fail_with_errno(host);
        if (read_count == 0)
            return host->fail(host, IOLENS_REFUSED, "it shrank while it was read");
        total_read += (size_t)read_count;
    }
    return IOLENS_OK;
}

static const char *get_file_path(const Input *input) {
    return input->location ? input->location : input->path;
}

static int open_file(Input *input) {
    int fd = input->prefetched_fd;
    input->prefetched_fd = 0;
    return fd > 0 ? fd : open(get_file_path(input), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

void input_prefetch(Input *input) {
    if (input->content || input->skip_reason)
        return;
    input->prefetched_fd = open_file(input);
    posix_fadvise(input->prefetched_fd, 0, HEAD_BYTES, POSIX_FADV_WILLNEED);
}

void input_cancel_prefetch(Input *input) {
    if (input->prefetched_fd > 0)
        close(open_file(input));
}

iolens_status input_file_open(InputFile *file, iolens_host *host, Input *input) {
    *file =
        (InputFile){{sizeof(iolens_input), input->path, input->content_length, read_bytes, nullptr},
                    -1,
                    (const unsigned char *)input->content,
                    .head_length = input->content_length};
    if (input->content)
        return IOLENS_OK;
    struct stat status;
    file->fd = open_file(input);
    file->read_failed = file->fd < 0 || fstat(file->fd, &status) != 0;
    if (file->read_failed)
        return fail_with_errno(host);
    file->input.path = get_file_path(input);
    file->input.length = (uint64_t)status.st_size;
    unsigned char *head;
    size_t length = min_size(file->input.length, HEAD_BYTES);
    ALLOCATE(host, head, length);
    TRY(read_bytes(&file->input, host, 0, head, length));
    file->head = head;
    file->head_length = length;
    return IOLENS_OK;
}

uint64_t input_file_hash_head(const InputFile *file) {
    return hash_bytes(file->head, min_size(file->head_length, HASHED_BYTES)) | 1;
}

iolens_status input_file_compute_fingerprint(const InputFile *file, iolens_host *host,
                                             uint64_t *fingerprint) {
    uint64_t length = file->input.length;
    size_t head_size = min_size(length, HEAD_BYTES),
           tail_size = min_size(length - head_size, HEAD_BYTES);
    unsigned char *tail;
    ALLOCATE(host, tail, tail_size);
    TRY(read_bytes(&file->input, host, length - tail_size, tail, tail_size));
    const char *slash = strrchr(file->input.name, '/');
    const char *name = slash ? slash + 1 : file->input.name;
    uint64_t parts[] = {hash_bytes(name, strlen(name)), length, hash_bytes(file->head, head_size),
                        hash_bytes(tail, tail_size)};
    *fingerprint = hash_bytes(parts, sizeof parts) | 1;
    return IOLENS_OK;
}

void input_file_close(InputFile *file) {
    if (file->fd >= 0)
        close(file->fd);
}
