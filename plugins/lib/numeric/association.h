/* Measures of association between each column of `matrix` and `variable`. Both run in parallel, and
 * write one score per column. */
#ifndef IOLENS_NUMERIC_ASSOCIATION_H
#define IOLENS_NUMERIC_ASSOCIATION_H

#include <iolens/plugin.h>

/* The absolute Pearson correlation; 0 if the column or the variable is constant. */
iolens_status compute_abs_correlations(iolens_host *host, const iolens_matrix *matrix,
                                       const double *variable, double *scores);

enum { MAX_NEIGHBORS = 64 };

/* Mutual information in nats, by the first estimator of Kraskov, Stögbauer and Grassberger (2004).
 * Returns IOLENS_REFUSED unless matrix->rows > neighbor_count. */
iolens_status estimate_mutual_information(iolens_host *host, const iolens_matrix *matrix,
                                          const double *variable, size_t neighbor_count,
                                          double *scores);

#endif
