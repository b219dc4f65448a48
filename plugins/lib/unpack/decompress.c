#include "unpack/decompress.h"

#include "common/minmax.h"
#include "common/try.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

enum { MIN_CAPACITY = 4096, TYPICAL_RATIO = 12, MAX_DEFLATE_RATIO = 1032 };
enum { CHUNK_SIZE = 1 << 20, WINDOW_SIZE = 16 << 20, MAX_ONE_SHOT_SIZE = 32 << 20 };

typedef struct {
    iolens_host *host;
    CompressedRange remaining; /* The input not yet read into the window. */
    ByteBuffer buffer;
    const unsigned char *window;
    size_t available, consumed, produced;
    ByteBuffer *output;
    ChunkHandler handle_chunk;
    void *context;
} Decompressor;

Compression detect_compression(const unsigned char *head, size_t length) {
    if (length >= 2 && head[0] == 0x1f && head[1] == 0x8b)
        return COMPRESSION_GZIP;
    bool is_bzip2 = length >= 4 && memcmp(head, "BZh", 3) == 0 && head[3] >= '1' && head[3] <= '9';
    return is_bzip2 ? COMPRESSION_BZIP2 : COMPRESSION_NONE;
}

static iolens_status report_corrupt_stream(const Decompressor *decompressor) {
    return decompressor->host->fail(decompressor->host, IOLENS_REFUSED,
                                    "damaged or truncated: %s does not decompress",
                                    decompressor->remaining.description);
}

static iolens_status fill_window(Decompressor *decompressor) {
    CompressedRange *remaining = &decompressor->remaining;
    ByteBuffer *buffer = &decompressor->buffer;
    size_t window_size = min_size(WINDOW_SIZE, get_limit(LIMIT_UNPACKED_MIB) << 20);
    if (remaining->length == 0 || decompressor->available >= window_size / 2)
        return IOLENS_OK;
    size_t read_length = min_size(remaining->length, window_size - decompressor->available);
    bytes_remove_prefix(buffer, buffer->length - decompressor->available);
    TRY(bytes_reserve(decompressor->host, buffer, read_length));
    TRY(remaining->input->read(remaining->input, decompressor->host, remaining->offset,
                               buffer->data + buffer->length, read_length));
    remaining->offset += read_length;
    remaining->length -= read_length;
    decompressor->window = buffer->data;
    decompressor->available = buffer->length += read_length;
    return IOLENS_OK;
}

/* Advances the window by `consumed` bytes and the output by `produced`, checks the limits, and
 * calls the chunk handler. */
static iolens_status emit_chunk(Decompressor *decompressor, size_t consumed, size_t produced) {
    ByteBuffer *output = decompressor->output;
    decompressor->window += consumed;
    decompressor->available -= consumed;
    output->length += produced;
    output->data[output->length] = '\0';
    decompressor->consumed += consumed;
    decompressor->produced += produced;
    if (exceeds_expansion_limit(decompressor->consumed, decompressor->produced))
        return report_limit_exceeded(decompressor->host, LIMIT_EXPANSION);
    if (decompressor->host->cancelled(decompressor->host))
        return IOLENS_CANCELLED;
    if (decompressor->handle_chunk)
        TRY(decompressor->handle_chunk(decompressor->context, output));
    return fill_window(decompressor);
}

static iolens_status copy_chunk(Decompressor *decompressor) {
    ByteBuffer *output = decompressor->output;
    size_t length = min_size(CHUNK_SIZE, decompressor->available);
    TRY(bytes_reserve(decompressor->host, output, length));
    memcpy(output->data + output->length, decompressor->window, length);
    return emit_chunk(decompressor, length, length);
}

/* zlib allocates from the host, so that an early return needs no clean-up. */
static void *zlib_alloc(void *host, unsigned count, unsigned size) {
    return ((iolens_host *)host)->alloc(host, count, size);
}

static void zlib_free(void *host, void *memory) {
    ((iolens_host *)host)->release(host, memory);
}

static iolens_status inflate_incrementally(Decompressor *decompressor) {
    ByteBuffer *output = decompressor->output;
    z_stream stream = {.zalloc = zlib_alloc, .zfree = zlib_free, .opaque = decompressor->host};
    if (inflateInit2(
            &stream,
            MAX_WBITS + (decompressor->remaining.compression == COMPRESSION_GZIP ? 16 : 0)) != Z_OK)
        return IOLENS_NO_MEMORY;
    for (int result = Z_OK; result != Z_STREAM_END;) {
        TRY(bytes_reserve(decompressor->host, output, 1));
        stream.next_in = (unsigned char *)decompressor->window;
        stream.next_out = output->data + output->length;
        size_t input_length = stream.avail_in =
            (unsigned)min_size(WINDOW_SIZE, decompressor->available);
        size_t output_space = stream.avail_out =
            (unsigned)min_size(CHUNK_SIZE, output->capacity - output->length);
        result = inflate(&stream, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return result == Z_MEM_ERROR ? IOLENS_NO_MEMORY : report_corrupt_stream(decompressor);
        TRY(emit_chunk(decompressor, input_length - stream.avail_in,
                       output_space - stream.avail_out));
    }
    inflateEnd(&stream);
    return IOLENS_OK;
}

/* libdeflate is several times as fast as zlib but cannot resume, so it is retried with a larger
 * buffer if the output does not fit. Streams that are too long or corrupt fall back to zlib. */
static iolens_status inflate_stream(Decompressor *decompressor) {
    ByteBuffer *output = decompressor->output;
    for (;;) {
        struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
        if (!inflater)
            return IOLENS_NO_MEMORY;
        size_t consumed, produced, output_space = output->capacity - output->length;
        enum libdeflate_result result = (decompressor->remaining.compression == COMPRESSION_GZIP
                                             ? libdeflate_gzip_decompress_ex
                                             : libdeflate_zlib_decompress_ex)(
            inflater, decompressor->window, decompressor->available, output->data + output->length,
            output_space, &consumed, &produced);
        libdeflate_free_decompressor(inflater);
        if (result == LIBDEFLATE_SUCCESS)
            return emit_chunk(decompressor, consumed, produced);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE || output_space >= MAX_ONE_SHOT_SIZE ||
            output_space / MAX_DEFLATE_RATIO > decompressor->available ||
            output->capacity >> 20 >= get_limit(LIMIT_UNPACKED_MIB))
            return inflate_incrementally(decompressor);
        TRY(bytes_reserve(decompressor->host, output, output_space + 1));
    }
}

static iolens_status decompress_bzip2_chunks(Decompressor *decompressor, bz_stream *stream) {
    ByteBuffer *output = decompressor->output;
    for (int result = BZ_OK; result != BZ_STREAM_END;) {
        TRY(bytes_reserve(decompressor->host, output, 1));
        stream->next_in = (char *)decompressor->window;
        stream->next_out = (char *)output->data + output->length;
        size_t input_length = stream->avail_in =
            (unsigned)min_size(WINDOW_SIZE, decompressor->available);
        size_t output_space = stream->avail_out =
            (unsigned)min_size(CHUNK_SIZE, output->capacity - output->length);
        result = BZ2_bzDecompress(stream);
        if (result < 0 ||
            (result == BZ_OK && input_length == 0 && stream->avail_out == output_space))
            return result == BZ_MEM_ERROR ? IOLENS_NO_MEMORY : report_corrupt_stream(decompressor);
        TRY(emit_chunk(decompressor, input_length - stream->avail_in,
                       output_space - stream->avail_out));
    }
    return IOLENS_OK;
}

static iolens_status decompress_bzip2_stream(Decompressor *decompressor) {
    bz_stream stream = {};
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK)
        return IOLENS_NO_MEMORY;
    iolens_status status = decompress_bzip2_chunks(decompressor, &stream);
    BZ2_bzDecompressEnd(&stream);
    return status;
}

iolens_status decompress_streams(iolens_host *host, CompressedRange range, ByteBuffer *output,
                                 ChunkHandler handle_chunk, void *context) {
    Decompressor decompressor = {host, range, .output = output, .handle_chunk = handle_chunk,
                                 .context = context};
    if (range.memory) {
        decompressor.window = range.memory + range.offset;
        decompressor.available = range.length;
        decompressor.remaining.length = 0;
    }
    TRY(fill_window(&decompressor));
    TRY(bytes_reserve(host, output,
                      min_size(CHUNK_SIZE, MIN_CAPACITY + TYPICAL_RATIO * range.length)));
    output->data[output->length] = '\0';
    while (decompressor.available)
        TRY(range.compression == COMPRESSION_NONE    ? copy_chunk(&decompressor)
            : range.compression == COMPRESSION_BZIP2 ? decompress_bzip2_stream(&decompressor)
                                                     : inflate_stream(&decompressor));
    host->release(host, decompressor.buffer.data);
    return IOLENS_OK;
}

/* A gzip file ends with the length of its last member, which is usually its only one. */
static size_t estimate_gzip_length(const ByteBuffer *gzip) {
    size_t length = 0;
    for (size_t i = 1; i <= min_size(4, gzip->length); i++)
        length = length << 8 | gzip->data[gzip->length - i];
    return min_size(min_size(length, (size_t)4 * TYPICAL_RATIO * gzip->length),
                    get_limit(LIMIT_UNPACKED_MIB) << 20);
}

iolens_status decompress_input(iolens_host *host, const iolens_input *input, ByteBuffer *content) {
    ByteBuffer compressed = {};
    TRY(bytes_read(host, input, 0, input->length, &compressed));
    Compression compression = detect_compression(compressed.data, compressed.length);
    *content = compression == COMPRESSION_NONE ? compressed : (ByteBuffer){};
    if (compression == COMPRESSION_NONE)
        return IOLENS_OK;
    TRY(bytes_reserve(host, content,
                      compression == COMPRESSION_GZIP ? estimate_gzip_length(&compressed) : 0));
    TRY(decompress_streams(
        host,
        (CompressedRange){compression, input, compressed.data, 0, compressed.length, "the file"},
        content, nullptr, nullptr));
    host->release(host, compressed.data);
    return IOLENS_OK;
}
