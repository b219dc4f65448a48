#include "unpack/bytes.h"

#include "common/minmax.h"
#include "common/try.h"

#include <string.h>

iolens_status bytes_reserve(iolens_host *host, ByteBuffer *bytes, size_t additional) {
    if (bytes->data && additional <= bytes->capacity - bytes->length)
        return IOLENS_OK;
    size_t max_capacity = get_limit(LIMIT_UNPACKED_MIB) << 20;
    if (additional > max_capacity - bytes->length)
        return report_limit_exceeded(host, LIMIT_UNPACKED_MIB);
    size_t capacity =
        min_size(max_capacity, max_size(bytes->length + additional, 2 * bytes->capacity));
    unsigned char *data;
    ALLOCATE(host, data, capacity + 1);
    if (bytes->data)
        memcpy(data, bytes->data, bytes->length);
    host->release(host, bytes->data);
    *bytes = (ByteBuffer){data, bytes->length, capacity};
    return IOLENS_OK;
}

iolens_status bytes_append(iolens_host *host, ByteBuffer *bytes, const void *source,
                           size_t length) {
    TRY(bytes_reserve(host, bytes, length));
    if (length)
        memcpy(bytes->data + bytes->length, source, length);
    bytes->length += length;
    return IOLENS_OK;
}

iolens_status bytes_read(iolens_host *host, const iolens_input *input, uint64_t offset,
                         uint64_t length, ByteBuffer *bytes) {
    bytes->length = 0;
    TRY(bytes_reserve(host, bytes, length));
    bytes->length = length;
    return input->read(input, host, offset, bytes->data, length);
}

void bytes_remove_prefix(ByteBuffer *bytes, size_t count) {
    bytes->length -= count;
    if (count)
        memmove(bytes->data, bytes->data + count, bytes->length);
}
