/* Reads an input as UTF-8 text. */
#ifndef IOLENS_CSV_ENCODING_H
#define IOLENS_CSV_ENCODING_H

#include <iolens/plugin.h>

#define ENCODING_OPTION                                                                            \
    "encoding", IOLENS_OPTION_TEXT, "",                                                            \
        .help = "The character encoding, if not UTF-8, as `iconv -l` names it: latin1, cp1252"

/* Validates ENCODING_OPTION. Usable as a plugin's `check`. */
iolens_status check_encoding_option(iolens_host *host);

typedef struct {
    char *data; /* NUL-terminated, with no byte-order mark and no embedded NUL. */
    size_t length;
} TextBuffer;

/* Decompresses `input` and converts it from `encoding`. NULL selects UTF-8, or UTF-16 if the input
 * has that byte-order mark. Invalid UTF-8 returns IOLENS_REFUSED; with `is_lenient` it is reported
 * in a note and kept. */
iolens_status read_utf8_text(iolens_host *host, const iolens_input *input, const char *encoding,
                             bool is_lenient, TextBuffer *text);

/* For format detection: copies up to MAX_HEAD_SIZE bytes of `head` to `text`, dropping the NUL
 * bytes of UTF-16. Returns the number of bytes written. */
enum { MAX_HEAD_SIZE = 4096 };
size_t copy_head_as_ascii(const unsigned char *head, size_t length, char text[MAX_HEAD_SIZE]);

#endif
