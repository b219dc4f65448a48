/* The statements, tables and charts that the summary and the report show. */
#ifndef IOLENS_ANALYSIS_FINDING_H
#define IOLENS_ANALYSIS_FINDING_H

#include "base/text_table.h"

#include <iolens/analysis.h>

typedef struct {
    const char *name; /* NULL: not in the legend. */
    size_t style;
    LIST(iolens_mark) marks;
} Series;

typedef struct {
    const char *label;
    StringList categories;
    bool is_integer;
} ChartAxis;

typedef struct {
    iolens_chart_kind kind;
    const char *title;
    ChartAxis x, y;
    LIST(Series) series;
} Chart;

/* The pointer is valid until the next series is added. */
Series *chart_add_series(Arena *arena, Chart *chart, const char *name, size_t style);

/* Kinds beyond iolens_finding_kind, which only the host adds. */
enum { FINDING_LEAD = 100, FINDING_PARAGRAPH, FINDING_SORTABLE_TABLE };

typedef enum {
    SECTION_FINDINGS,
    SECTION_HEADER,
    SECTION_CLASSES,
    SECTION_METHODS,
    SECTION_INPUTS
} Section;

typedef struct {
    int kind;
    unsigned outputs; /* Once added, exactly one. */
    Section section;
    int position;
    const char *name, *text, *evidence;
    double number;
    TextTable table;
    Chart chart;
} Finding;

/* By position. */
typedef LIST(Finding) Findings;

/* Adds a copy for each of its outputs. A point, table or chart takes the section and position of
 * an earlier one of its name, which it replaces. */
void findings_add(Arena *arena, Findings *findings, Finding finding);

/* Adds the host's findings to one section of one output. */
typedef struct {
    Arena *arena;
    Findings *findings;
    unsigned output;
    Section section;
    int position;
} FindingWriter;

/* `kind` is one that has only `text`. */
void write_statement(const FindingWriter *writer, int kind, const char *format, ...)
    IOLENS_PRINTF(3);
void write_fact(const FindingWriter *writer, const char *name, const char *text);
/* `name` and `caption` may be NULL. */
void write_table(const FindingWriter *writer, const char *name, TextTable table,
                 const char *caption);
void write_chart(const FindingWriter *writer, const char *name, Chart chart);

#endif
