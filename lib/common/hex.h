/* Bytes as lower-case hexadecimal digits. */
#ifndef IOLENS_COMMON_HEX_H
#define IOLENS_COMMON_HEX_H

#include <stddef.h>

/* Writes 2 x `length` digits and a NUL. */
void hex_encode(const void *bytes, size_t length, char *hex);

/* Writes strlen(hex) / 2 bytes. Returns false if `hex` has an odd length or an invalid digit. */
bool hex_decode(const char *hex, void *bytes);

#endif
