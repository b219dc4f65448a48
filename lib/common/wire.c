#include "common/wire.h"

#include <string.h>

enum { INITIAL_CAPACITY = 1024, MAX_VARINT_SIZE = 10, CONTINUATION_BIT = 0x80 };

static bool reserve_bytes(WireWriter *writer, size_t count) {
    if (writer->failed || (writer->bytes && count <= writer->capacity - writer->length))
        return !writer->failed;
    size_t capacity = 2 * writer->capacity + count + INITIAL_CAPACITY;
    unsigned char *bytes = writer->host->alloc(writer->host, capacity, 1);
    if (bytes && writer->bytes)
        memcpy(bytes, writer->bytes, writer->length);
    writer->host->release(writer->host, writer->bytes);
    *writer = (WireWriter){writer->host, bytes, writer->length, capacity, !bytes};
    return bytes != nullptr;
}

/* Unsigned LEB128: seven bits for each byte, least significant first. */
void wire_put_varint(WireWriter *writer, uint64_t number) {
    if (!reserve_bytes(writer, MAX_VARINT_SIZE))
        return;
    for (; number >= CONTINUATION_BIT; number >>= 7)
        writer->bytes[writer->length++] = (unsigned char)(number | CONTINUATION_BIT);
    writer->bytes[writer->length++] = (unsigned char)number;
}

/* Byte-swapped, because the low mantissa bytes of an integer are zero: the varint is then short. */
void wire_put_real(WireWriter *writer, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    wire_put_varint(writer, __builtin_bswap64(bits));
}

void wire_put_reals(WireWriter *writer, const void *reals, size_t size) {
    for (size_t i = 0; i < size / sizeof(double); i++)
        wire_put_real(writer, ((const double *)reals)[i]);
}

void wire_put_bytes(WireWriter *writer, iolens_state bytes) {
    wire_put_varint(writer, bytes.length);
    if (bytes.length == 0 || !reserve_bytes(writer, bytes.length))
        return;
    memcpy(writer->bytes + writer->length, bytes.bytes, bytes.length);
    writer->length += bytes.length;
}

void wire_put_string(WireWriter *writer, const char *string) {
    wire_put_bytes(writer, (iolens_state){string, string ? strlen(string) + 1 : 0});
}

static uint64_t fail_read(WireReader *reader) {
    *reader = (WireReader){.failed = true};
    return 0;
}

uint64_t wire_get_varint(WireReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; reader->remaining && shift < 64; shift += 7) {
        unsigned char byte = *reader->cursor++;
        reader->remaining--;
        number |= (uint64_t)(byte % CONTINUATION_BIT) << shift;
        if (byte < CONTINUATION_BIT)
            return number;
    }
    return fail_read(reader);
}

size_t wire_get_count(WireReader *reader) {
    uint64_t count = wire_get_varint(reader);
    return count <= reader->remaining ? count : fail_read(reader);
}

double wire_get_real(WireReader *reader) {
    uint64_t bits = __builtin_bswap64(wire_get_varint(reader));
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

void wire_get_reals(WireReader *reader, void *reals, size_t size) {
    for (size_t i = 0; i < size / sizeof(double); i++)
        ((double *)reals)[i] = wire_get_real(reader);
}

iolens_state wire_get_bytes(WireReader *reader) {
    size_t length = wire_get_count(reader);
    if (length == 0)
        return (iolens_state){};
    reader->cursor += length;
    reader->remaining -= length;
    return (iolens_state){reader->cursor - length, length};
}

const char *wire_get_string(WireReader *reader) {
    iolens_state bytes = wire_get_bytes(reader);
    const char *string = bytes.bytes;
    if (!string || string[bytes.length - 1] == '\0')
        return string;
    fail_read(reader);
    return nullptr;
}
