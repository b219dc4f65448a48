/* Formats a result set for the terminal. */
#ifndef IOLENS_OUTPUT_SUMMARY_H
#define IOLENS_OUTPUT_SUMMARY_H

#include "analysis/result_set.h"

void print_summary(FILE *file, const ResultSet *results);

#endif
