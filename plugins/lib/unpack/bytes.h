/* Growable byte buffer, allocated from the host. */
#ifndef IOLENS_UNPACK_BYTES_H
#define IOLENS_UNPACK_BYTES_H

#include "common/limit.h"

#include <iolens/plugin.h>

/* Zero-initialize before use. One extra writable byte follows `capacity`, for a terminator. */
typedef struct {
    unsigned char *data;
    size_t length, capacity;
} ByteBuffer;

/* Ensures capacity for `additional` more bytes. Fails if the total exceeds LIMIT_UNPACKED_MIB. */
iolens_status bytes_reserve(iolens_host *host, ByteBuffer *bytes, size_t additional);
iolens_status bytes_append(iolens_host *host, ByteBuffer *bytes, const void *source, size_t length);
/* Replaces the content with `length` bytes of `input`, starting at `offset`. */
iolens_status bytes_read(iolens_host *host, const iolens_input *input, uint64_t offset,
                         uint64_t length, ByteBuffer *bytes);
/* Removes the first `count` bytes. */
void bytes_remove_prefix(ByteBuffer *bytes, size_t count);

static inline iolens_status report_limit_exceeded(iolens_host *host, Limit limit) {
    host->fail(host, IOLENS_REFUSED, "too large: %s", get_limit_description(limit));
    return IOLENS_REFUSED;
}

#endif
