/* Formats a result set as report.html, and each of its charts as an SVG file. */
#ifndef IOLENS_OUTPUT_REPORT_H
#define IOLENS_OUTPUT_REPORT_H

#include "analysis/result_set.h"
#include "output/staging.h"

/* False after a message. */
bool write_report(Staging *staging, const ResultSet *results);

#endif
