#include "common/hex.h"

#include <string.h>

static const char DIGITS[] = "0123456789abcdef";

void hex_encode(const void *bytes, size_t length, char *hex) {
    for (const unsigned char *byte = bytes; length > 0; length--, byte++) {
        *hex++ = DIGITS[*byte >> 4];
        *hex++ = DIGITS[*byte & 15];
    }
    *hex = '\0';
}

static int get_digit_value(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

bool hex_decode(const char *hex, void *bytes) {
    size_t length = strspn(hex, DIGITS);
    for (size_t i = 0; i < length / 2; i++)
        ((unsigned char *)bytes)[i] =
            (unsigned char)(16 * get_digit_value(hex[2 * i]) + get_digit_value(hex[2 * i + 1]));
    return length % 2 == 0 && !hex[length];
}
