#include "csv/encoding.h"

#include "common/minmax.h"
#include "common/try.h"
#include "common/utf16.h"
#include "unpack/decompress.h"

#include <iconv.h>
#include <stdio.h>

static iolens_status open_converter(iolens_host *host, const char *encoding, iconv_t *converter) {
    *converter = iconv_open("UTF-8", encoding);
    return (intptr_t)*converter != -1
               ? IOLENS_OK
               : host->fail(host, IOLENS_REFUSED,
                            "unknown encoding '%s'; `iconv -l` lists those of this system",
                            encoding);
}

iolens_status check_encoding_option(iolens_host *host) {
    const char *encoding = host->text(host, "encoding");
    iconv_t converter;
    if (encoding) {
        TRY(open_converter(host, encoding, &converter));
        iconv_close(converter);
    }
    return IOLENS_OK;
}

static iolens_status convert_to_utf8(iolens_host *host, const char *encoding, ByteBuffer *content) {
    enum { MAX_EXPANSION = 3 };
    ByteBuffer converted = {};
    iconv_t converter;
    TRY(bytes_reserve(host, &converted, MAX_EXPANSION * content->length));
    TRY(open_converter(host, encoding, &converter));
    char *source = (char *)content->data, *destination = (char *)converted.data;
    size_t remaining = content->length, capacity = converted.capacity;
    iconv(converter, &source, &remaining, &destination, &capacity);
    iconv_close(converter);
    if (remaining)
        return host->fail(host, IOLENS_REFUSED,
                          "byte %zu: the %s text is damaged or cut short; save the table again, or "
                          "correct the option 'encoding'",
                          content->length - remaining, encoding);
    converted.length = converted.capacity - capacity;
    host->release(host, content->data);
    *content = converted;
    return IOLENS_OK;
}

/* The offset of the first byte that is not valid UTF-8, or text.length. Blocks of ASCII bypass
 * iconv, which would double the time to read a table. */
static size_t find_invalid_utf8(iconv_t converter, TextBuffer text) {
    enum { BLOCK_SIZE = 256 };
    size_t offset = 0;
    while (offset < text.length) {
        size_t length = min_size(BLOCK_SIZE, text.length - offset), remaining = 0;
        char scratch[BLOCK_SIZE], *source = text.data + offset, *destination = scratch;
        unsigned char combined_bits = 0;
        for (size_t i = 0; i < length; i++)
            combined_bits |= (unsigned char)source[i];
        if (combined_bits > 0x7f) {
            remaining = length;
            iconv(converter, &source, &remaining, &destination, &(size_t){sizeof scratch});
        }
        if (remaining == length)
            break;
        offset += length - remaining;
    }
    return offset;
}

static iolens_status validate_utf8(iolens_host *host, const char *input_name, TextBuffer text,
                                   bool is_lenient) {
    iconv_t converter;
    TRY(open_converter(host, "UTF-8", &converter));
    size_t offset = find_invalid_utf8(converter, text), line = 1, line_offset = 0;
    iconv_close(converter);
    if (offset == text.length)
        return IOLENS_OK;
    for (size_t i = 0; i < offset; i++) {
        if (text.data[i] == '\n' || (text.data[i] == '\r' && text.data[i + 1] != '\n')) {
            line++;
            line_offset = i + 1;
        }
    }
    char message[192];
    snprintf(message, sizeof message,
             "line %zu, byte %zu (0x%02x): the file is not UTF-8; set the option 'encoding' to its "
             "encoding, such as latin1 or cp1252",
             line, offset - line_offset + 1, (unsigned char)text.data[offset]);
    if (!is_lenient)
        return host->fail(host, IOLENS_REFUSED, "%s", message);
    host->note(host, "%s: %s", input_name, message);
    return IOLENS_OK;
}

static iolens_status check_is_text(iolens_host *host, const ByteBuffer *content) {
    const char *cause = nullptr;
    if (content->length == 0)
        cause = "the file is empty";
    else if (content->length >= 4 && memcmp(content->data, "PK\3\4", 4) == 0)
        cause = "a workbook or zip file; save the table as CSV";
    else if (memchr(content->data, 0, content->length))
        cause = "not UTF-8 text: it has NUL bytes, as binary files and UTF-16 without a byte-order "
                "mark do; save the table as CSV in UTF-8, or set the option 'encoding'";
    return cause ? host->fail(host, IOLENS_REFUSED, "%s", cause) : IOLENS_OK;
}

iolens_status read_utf8_text(iolens_host *host, const iolens_input *input, const char *encoding,
                             bool is_lenient, TextBuffer *text) {
    static const char BYTE_ORDER_MARK[] = "\ufeff";
    ByteBuffer content;
    TRY(decompress_input(host, input, &content));
    if (!encoding && has_utf16_bom(content.data, content.length))
        encoding = "UTF-16";
    if (encoding)
        TRY(convert_to_utf8(host, encoding, &content));
    TRY(check_is_text(host, &content));
    size_t bom_length = strncmp((char *)content.data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    *text = (TextBuffer){(char *)content.data + bom_length, content.length - bom_length};
    return encoding ? IOLENS_OK : validate_utf8(host, input->name, *text, is_lenient);
}

size_t copy_head_as_ascii(const unsigned char *head, size_t length, char text[MAX_HEAD_SIZE]) {
    bool is_utf16 = has_utf16_bom(head, length);
    size_t output_length = 0;
    for (size_t i = 0; i < length && output_length < MAX_HEAD_SIZE; i++)
        if (head[i] || !is_utf16)
            text[output_length++] = (char)head[i];
    return output_length;
}
