#ifndef IOLENS_COMMON_UTF16_H
#define IOLENS_COMMON_UTF16_H

#include <string.h>

static inline bool has_utf16_bom(const void *head, size_t length) {
    return length >= 2 && (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0);
}

#endif
