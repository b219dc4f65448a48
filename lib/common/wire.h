/* A compact, machine-independent encoding of numbers and strings. Job stores contain it, so the
 * format must not change. Errors are sticky: check `failed` once at the end. */
#ifndef IOLENS_COMMON_WIRE_H
#define IOLENS_COMMON_WIRE_H

#include <iolens/plugin.h>

/* Set `host`, which allocates the buffer, and zero-initialize the rest. */
typedef struct {
    iolens_host *host;
    unsigned char *bytes;
    size_t length, capacity;
    bool failed; /* Out of memory. */
} WireWriter;

void wire_put_varint(WireWriter *writer, uint64_t number);
void wire_put_real(WireWriter *writer, double number);
/* `size` bytes of doubles: an array, or a struct with no other members. */
void wire_put_reals(WireWriter *writer, const void *reals, size_t size);
void wire_put_bytes(WireWriter *writer, iolens_state bytes);
/* `string` may be NULL. */
void wire_put_string(WireWriter *writer, const char *string);

typedef struct {
    const unsigned char *cursor;
    size_t remaining;
    bool failed; /* The input is truncated or corrupt; all further reads return 0 or NULL. */
} WireReader;

uint64_t wire_get_varint(WireReader *reader);
/* Reads an item count, and fails if it exceeds the number of remaining bytes. */
size_t wire_get_count(WireReader *reader);
double wire_get_real(WireReader *reader);
void wire_get_reals(WireReader *reader, void *reals, size_t size);
/* Both return unaligned pointers into the input. */
iolens_state wire_get_bytes(WireReader *reader);
const char *wire_get_string(WireReader *reader);

#endif
