/* The columns of scores.csv that precede and follow the metric columns. */
#ifndef IOLENS_CONFIG_SCORE_COLUMNS_H
#define IOLENS_CONFIG_SCORE_COLUMNS_H

#define SCORE_COLUMNS_BEFORE "run group selector clusterer options k clusters status best"
#define SCORE_COLUMNS_AFTER "local_best largest_share objective note"

#endif
