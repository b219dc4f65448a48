/* Eigenvalues and eigenvectors of a symmetric matrix, by LAPACK. */
#ifndef IOLENS_LINALG_EIGEN_H
#define IOLENS_LINALG_EIGEN_H

#include <iolens/plugin.h>

/* Computes the `count` largest eigenvalues in descending order, and one eigenvector of `order`
 * values for each. Reads matrix[i * order + j] for j <= i, and overwrites it. */
iolens_status compute_top_eigenpairs(iolens_host *host, double *matrix, size_t order, size_t count,
                                     double *eigenvalues, double *eigenvectors);

#endif
