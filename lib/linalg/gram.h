/* The dot products of all pairs of some vectors. */
#ifndef IOLENS_LINALG_GRAM_H
#define IOLENS_LINALG_GRAM_H

#include <iolens/plugin.h>

/* Neither version fuses multiplications and additions, so both give the same bytes. The resolver
 * that chooses one would run before ThreadSanitizer is initialized. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED [[gnu::target_clones("avx2", "default")]]
#else
#define VECTORIZED
#endif

/* Sets gram[i * vector_count + j], for j <= i, to the dot product of vectors[i] - offsets[i] and
 * vectors[j] - offsets[j]. `gram` starts zeroed. `offsets` may be NULL for all 0. */
iolens_status compute_gram_matrix(iolens_host *host, const double *const *vectors,
                                  const double *offsets, size_t vector_count, size_t length,
                                  double *gram);

#endif
