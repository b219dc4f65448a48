/* The plugin kind `analysis`: from the table and its clusters to names, result tables and findings.
 * The rules of plugin.h apply here too. */
#ifndef IOLENS_ANALYSIS_H
#define IOLENS_ANALYSIS_H

#include "plugin.h"

/* ---- Input ---- */

#define IOLENS_NOT_FOUND SIZE_MAX

/* An ingested table, in its original units. Use it on the callback's own thread. */
typedef struct iolens_dataset iolens_dataset;
struct iolens_dataset {
    size_t size;
    size_t row_count, column_count;
    const iolens_column *(*get_column)(const iolens_dataset *dataset, size_t column);
    /* The first column with this name, in any letter case, or with this meaning. Otherwise
     * IOLENS_NOT_FOUND, which the two functions below accept as a column of missing cells. */
    size_t (*find_column)(const iolens_dataset *dataset, const char *name);
    size_t (*find_meaning)(const iolens_dataset *dataset, const char *meaning);
    /* Both convert a cell of the other type. They return NaN or NULL if it is missing. */
    double (*get_number)(const iolens_dataset *dataset, size_t row, size_t column);
    const char *(*get_text)(const iolens_dataset *dataset, size_t row, size_t column);
};

/* One column within one cluster, without its missing values. */
typedef struct iolens_statistics {
    size_t count, nonzero_count;
    double mean, lower_quartile, median, upper_quartile;
} iolens_statistics;

typedef struct iolens_cluster iolens_cluster;
struct iolens_cluster {
    size_t size;
    int32_t label;    /* From 0, or IOLENS_NOISE. */
    const char *name; /* From the host, or from an earlier analysis. */
    size_t row_count;
    const uint32_t *rows; /* In the dataset, rising. */
    size_t typical_row;   /* The nearest to the cluster's mean. */
    double stability;     /* From 0 to 1; NaN without resamples. */
    bool is_set_aside;    /* A transform excluded these rows from clustering, and named them. */
    /* For a feature or the target. For another column, `count` is 0. */
    iolens_statistics (*get_statistics)(const iolens_cluster *cluster, size_t column);
};

/* The best run of one value of `group_by`, with a label for each of its rows. */
typedef struct iolens_group {
    size_t size;
    const char *name; /* "" without `group_by`. */
    size_t row_count;
    size_t cluster_count; /* By label; noise, if any, is last. None is empty. */
    const iolens_cluster *const *clusters;
    /* The model: preprocessed rows that represent the clusters, and the label of each. */
    const iolens_matrix *exemplars;
    const int32_t *exemplar_labels;
} iolens_group;

/* ---- Output ---- */

typedef enum iolens_chart_kind {
    IOLENS_CHART_LINES,
    IOLENS_CHART_POINTS,
    IOLENS_CHART_RECTANGLES
} iolens_chart_kind;

/* A point, or a rectangle from (x, y) to (x_end, y_end). One with NaN is not drawn. */
typedef struct iolens_mark {
    double x, y, x_end, y_end;
} iolens_mark;

#define IOLENS_STYLE_COUNT 16
#define IOLENS_STYLE_GREY IOLENS_STYLE_COUNT

/* These two structs and iolens_mark never grow. */
typedef struct iolens_series {
    const char *name; /* NULL: not in the legend. */
    size_t style; /* Up to IOLENS_STYLE_GREY. The report draws a cluster in that of its label. */
    const iolens_mark *marks;
    size_t mark_count;
} iolens_series;

typedef struct iolens_axis {
    const char *label;
    /* Optional. Category i extends from i to i + 1; on the y axis, from the top. */
    const char *const *categories;
    size_t category_count;
    bool is_integer;
} iolens_axis;

/* Bar `slot` of the `slot_count` horizontal bars in a category of the y axis. */
static inline iolens_mark iolens_make_bar(size_t category, size_t slot, size_t slot_count,
                                          double length) {
    double height = 0.76 / (double)slot_count;
    double top = (double)category + 0.12 + height * (double)slot;
    iolens_mark bar = {0, top, length, top + height};
    return bar;
}

/* A finding's scope is its cluster if it has one, else its group, else the whole result. */
typedef enum iolens_finding_kind {
    IOLENS_FINDING_CLUSTER_NAME, /* `text` names the cluster. */
    /* `text`, or else `number`, in the column `name` of clusters.csv or groups.csv. For the whole
     * result: under `inputs` in run.json. It cannot replace one of the host's values. */
    IOLENS_FINDING_VALUE,
    /* `text` under the heading `name`, in the displayed table of clusters or of groups. */
    IOLENS_FINDING_CELL,
    /* `name` and `text` in a cluster's description, a group's heading or the report's totals. */
    IOLENS_FINDING_FACT,
    IOLENS_FINDING_ADVICE,  /* For a cluster: what to do in `text`, and why in `evidence`. */
    IOLENS_FINDING_NOTE,    /* For the whole result: `text` at the top, about the data. */
    IOLENS_FINDING_WARNING, /* The same, highlighted, and also in run.json. */
    /* The rest are for a group or the whole result. Each replaces an earlier one of its scope and
     * outputs that has its `name`: the host's are "clusters", "shares" and "means". */
    IOLENS_FINDING_POINT, /* `text`, as an item of a list. */
    IOLENS_FINDING_TABLE, /* `cells`, with the caption `text`. Without rows it is not shown. */
    IOLENS_FINDING_CHART  /* The title `text`; also saved as plot-NAME.svg. */
} iolens_finding_kind;

enum { IOLENS_OUTPUT_SUMMARY = 1 << 0, IOLENS_OUTPUT_REPORT = 1 << 1 };

typedef struct iolens_finding {
    size_t size;
    iolens_finding_kind kind;
    const iolens_group *group;
    const iolens_cluster *cluster; /* One of `group`'s. */
    unsigned outputs;              /* 0: all that can show its kind. */
    /* Findings of one scope are shown in rising order, and equal ones as they were added. The
     * host's have multiples of 100 up to 900; 0 means 1000. */
    int position;
    const char *name, *text, *evidence;
    double number;
    const char *const *cells; /* Row after row; the first is the header. */
    size_t row_count, column_count;
    iolens_chart_kind chart_kind;
    iolens_axis x, y;
    const iolens_series *series;
    size_t series_count;
} iolens_finding;

/* Use it on the callback's own thread. Unless the callback returns IOLENS_OK, all that it added is
 * discarded. */
typedef struct iolens_analysis iolens_analysis;
struct iolens_analysis {
    size_t size;
    const iolens_dataset *dataset;
    size_t group_count; /* 0 in a pipeline without `cluster`. */
    const iolens_group *const *groups;
    bool may_show_paths; /* In the report; see IOLENS_MEANS_PATH. */
    /* An extra table of the ingest plugin, or NULL. */
    const iolens_dataset *(*find_extra_table)(iolens_analysis *analysis, const char *name);
    /* The table that becomes the result file NAME.csv. Only `column`, `add_row`, `set_number` and
     * `set_text` apply to it. NULL unless NAME consists of letters, digits, '-' and '_'. */
    iolens_table *(*get_result_table)(iolens_analysis *analysis, const char *name);
    void (*add_finding)(iolens_analysis *analysis, const iolens_finding *finding);
    /* As sprintf. The string lasts until the callback returns. */
    const char *(*format)(iolens_analysis *analysis, const char *format, ...)IOLENS_PRINTF(2);
};

typedef struct iolens_analysis_vtable {
    size_t size;
    iolens_status (*analyse)(iolens_host *host, iolens_analysis *analysis); /* Required. */
    /* Optional, ending with NULL: the dataset must have a column of each of these meanings.
     * "a|b" requires one of the two. */
    const char *const *required_meanings;
    /* If not 0, it runs in each pipeline without the key `analysis` whose dataset has those
     * meanings. Such analyses run in rising order of this number. */
    int default_order;
    /* Optional: what a row is called, as "job" and "jobs", and what the classes are kinds of, as
     * "I/O workload". The first analysis that sets them decides. */
    const char *row_noun, *row_plural, *subject;
} iolens_analysis_vtable;

#endif
