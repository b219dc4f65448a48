/* Finds the header of sacct's output, and the delimiter in it. */
#ifndef IOLENS_SACCT_HEADER_H
#define IOLENS_SACCT_HEADER_H

#include <stddef.h>

enum { MAX_DELIMITER_SIZE = 32 };

typedef struct {
    const char *start, *end; /* Without the line break. */
    size_t number;
} Line;

typedef struct {
    Line line;
    char delimiter[MAX_DELIMITER_SIZE];
} Header;

/* Lines end at LF, CRLF or CR. After the last, they are empty and start at the text's NUL. */
Line get_first_line(const char *text);
Line get_next_line(Line line);

/* `delimiter` is NULL to infer it. False if none of the first lines names JobID or JobIDRaw. */
bool find_header(const char *text, const char *delimiter, Header *header);

/* The plugin's `recognise`. */
int recognize_sacct(const unsigned char *start, size_t length);

#endif
