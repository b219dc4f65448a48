/* Lays out a chart, as the data for assets/plot.svg. */
#ifndef IOLENS_OUTPUT_PLOT_H
#define IOLENS_OUTPUT_PLOT_H

#include "analysis/finding.h"

#include <jansson.h>

/* The styles are eight colors, filled and then hollow. */
const char *get_style_color(size_t style);
json_t *encode_chart(Arena *arena, const Chart *chart);

#endif
