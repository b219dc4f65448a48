/* Run-time SIMD dispatch. A kernel source is compiled once per instruction set. Each build exports
 * a function table whose name ends in the instruction set, and the caller selects one. */
#ifndef IOLENS_NUMERIC_DISPATCH_H
#define IOLENS_NUMERIC_DISPATCH_H

#include <iolens/plugin.h>

#ifndef KERNEL_SET
#define KERNEL_SET baseline
#endif

#define KERNEL_CONCAT(name, instruction_set) name##_##instruction_set
#define KERNEL_NAME(name, instruction_set) KERNEL_CONCAT(name, instruction_set)
/* The name of the table that this build defines. */
#define KERNEL(name) KERNEL_NAME(name, KERNEL_SET)

#define DECLARE_KERNEL(Type, name) extern const Type name##_baseline, name##_avx2, name##_avx512

#ifdef __x86_64__
#define SELECT_KERNEL_BY_SIMD(simd, name)                                                          \
    ((simd) >= IOLENS_SIMD_AVX512 ? &name##_avx512                                                 \
     : (simd) == IOLENS_SIMD_AVX2 ? &name##_avx2                                                   \
                                  : &name##_baseline)
#else
#define SELECT_KERNEL_BY_SIMD(simd, name) ((void)(simd), &name##_baseline)
#endif
#define SELECT_KERNEL(host, name) SELECT_KERNEL_BY_SIMD((host)->simd, name)

#endif
