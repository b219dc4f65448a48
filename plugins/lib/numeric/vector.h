/* SIMD vectors of doubles, as wide as the target instruction set. For kernels only. */
#ifndef IOLENS_NUMERIC_VECTOR_H
#define IOLENS_NUMERIC_VECTOR_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANE_COUNT ((size_t)8)
#define X86_INTRINSIC(operation) _mm512_##operation##_pd
#elif defined(__AVX2__)
#define LANE_COUNT ((size_t)4)
#define X86_INTRINSIC(operation) _mm256_##operation##_pd
#elif defined(__SSE2__)
#define LANE_COUNT ((size_t)2)
#define X86_INTRINSIC(operation) _mm_##operation##_pd
#else
#define LANE_COUNT ((size_t)2)
#endif

/* Vectors per tile: enough independent operations to hide arithmetic latency. A kernel may override
 * it. */
#ifndef TILE_VECTORS
#define TILE_VECTORS ((size_t)(LANE_COUNT == 4 ? 8 : 4))
#endif
#define TILE_POINTS (TILE_VECTORS * LANE_COUNT)
#define UNROLLED _Pragma("GCC unroll 8")
#define ALWAYS_INLINE [[gnu::always_inline]] static inline

typedef double Vec __attribute__((vector_size(LANE_COUNT * sizeof(double)), may_alias));
typedef uint64_t VecBits __attribute__((vector_size(LANE_COUNT * sizeof(double))));

/* vec_load and vec_store require an address aligned to sizeof(Vec). */
ALWAYS_INLINE Vec vec_load(const double *source) {
    return *(const Vec *)source;
}

ALWAYS_INLINE void vec_store(double *destination, Vec value) {
    *(Vec *)destination = value;
}

ALWAYS_INLINE Vec vec_broadcast(double value) {
    return value - (Vec){};
}

#ifdef __AVX512F__
typedef __mmask8 Mask;

ALWAYS_INLINE Mask vec_less(Vec a, Vec b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

ALWAYS_INLINE Mask vec_equal(Vec a, Vec b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
}

ALWAYS_INLINE Vec vec_select(Mask mask, Vec if_true, Vec if_false) {
    return _mm512_mask_blend_pd(mask, if_false, if_true);
}

ALWAYS_INLINE unsigned mask_to_bits(Mask mask) {
    return mask;
}
#else
typedef VecBits Mask;

ALWAYS_INLINE Mask vec_less(Vec a, Vec b) {
    return (Mask)(a < b);
}

ALWAYS_INLINE Mask vec_equal(Vec a, Vec b) {
    return (Mask)(a == b);
}

ALWAYS_INLINE Vec vec_select(Mask mask, Vec if_true, Vec if_false) {
    return (Vec)((mask & (VecBits)if_true) | (~mask & (VecBits)if_false));
}

ALWAYS_INLINE unsigned mask_to_bits(Mask mask) {
#ifdef X86_INTRINSIC
    return (unsigned)X86_INTRINSIC(movemask)((Vec)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}
#endif

#ifdef X86_INTRINSIC
#define vec_min X86_INTRINSIC(min)
#define vec_max X86_INTRINSIC(max)
#define vec_sqrt X86_INTRINSIC(sqrt)
#else
ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return vec_select(vec_less(a, b), a, b);
}

ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return vec_select(vec_less(b, a), a, b);
}

ALWAYS_INLINE Vec vec_sqrt(Vec a) {
    return (Vec){sqrt(a[0]), sqrt(a[1])};
}
#endif

ALWAYS_INLINE Vec vec_abs(Vec a) {
    return (Vec)((VecBits)a & (UINT64_MAX >> 1));
}

ALWAYS_INLINE Vec vec_select_or_zero(Mask mask, Vec value) {
    return vec_select(mask, value, vec_broadcast(0));
}

ALWAYS_INLINE Vec sum_tile_vectors(const Vec terms[TILE_VECTORS]) {
    Vec partial_sums[2] = {terms[0], terms[1]};
    UNROLLED
    for (size_t t = 2; t < TILE_VECTORS; t++)
        partial_sums[t % 2] += terms[t];
    return partial_sums[0] + partial_sums[1];
}

ALWAYS_INLINE double vec_reduce_add(Vec a) {
#ifdef __AVX512F__
    return _mm512_reduce_add_pd(a);
#else
    double sum = a[0];
    for (size_t lane = 1; lane < LANE_COUNT; lane++)
        sum += a[lane];
    return sum;
#endif
}

ALWAYS_INLINE double vec_reduce_max(Vec a) {
#ifdef __AVX512F__
    return _mm512_reduce_max_pd(a);
#else
    double maximum = a[0];
    for (size_t lane = 1; lane < LANE_COUNT; lane++)
        maximum = a[lane] > maximum ? a[lane] : maximum;
    return maximum;
#endif
}

/* Adding this to a double leaves its nearest integer in the low mantissa bits. */
constexpr double ROUNDING_BIAS = 0x1.8p52;

/* For -700 <= x <= 0. Range reduction by ln 2, then a Taylor series accurate to rounding error. */
ALWAYS_INLINE Vec vec_exp(Vec x) {
    static const double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;
    static const double COEFFICIENTS[] = {1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
                                          1. / 5040,     1. / 720,     1. / 120,    1. / 24,
                                          1. / 6,        1. / 2,       1,           1};
    Vec rounded = x * M_LOG2E + ROUNDING_BIAS, exponent = rounded - ROUNDING_BIAS;
    Vec reduced = x - exponent * LN2_HIGH - exponent * LN2_LOW,
        series = vec_broadcast(1. / 479001600);
    for (size_t i = 0; i < sizeof COEFFICIENTS / sizeof *COEFFICIENTS; i++)
        series = series * reduced + COEFFICIENTS[i];
    return (Vec)((VecBits)series + ((VecBits)rounded << 52));
}

/* For finite x >= 1. Splits off the exponent, then sums the series of 2 artanh((m - 1) / (m + 1))
 * for the mantissa m. */
ALWAYS_INLINE Vec vec_log(Vec x) {
    VecBits exponent = ((VecBits)x - (VecBits)vec_broadcast(M_SQRT1_2)) >> 52;
    Vec mantissa = (Vec)((VecBits)x - (exponent << 52));
    Vec ratio = (mantissa - 1) / (mantissa + 1), series = vec_broadcast(0);
    for (int degree = 21; degree > 0; degree -= 2)
        series = series * (ratio * ratio) + 2. / degree;
    return ((Vec)(exponent + (VecBits)vec_broadcast(ROUNDING_BIAS)) - ROUNDING_BIAS) * M_LN2 +
           ratio * series;
}

#endif
