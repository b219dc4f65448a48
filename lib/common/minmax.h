/* Minimum and maximum. Unlike fmin and fmax, these compile to one instruction. */
#ifndef IOLENS_COMMON_MINMAX_H
#define IOLENS_COMMON_MINMAX_H

#include <stddef.h>

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline double min_real(double a, double b) {
    return a < b ? a : b;
}

static inline double max_real(double a, double b) {
    return a > b ? a : b;
}

/* Integer division, rounded up. */
static inline size_t ceil_div(size_t dividend, size_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

#endif
