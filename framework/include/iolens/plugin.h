/* The interface between a plugin and iolens (the host). Plugins of the kinds ingest, featsel,
 * cluster and metrics need only this header. A transform includes <iolens/transform.h> and an
 * analysis <iolens/analysis.h>; each of those includes this header.
 *
 * A plugin is a shared module that exports one constant, `iolens_descriptor`, and does not link to
 * iolens. Rules for every callback:
 *   - It may run on any thread, in any process, and concurrently with other calls to itself, so it
 *     must not use mutable globals.
 *   - Pointers passed to it belong to the host and are valid until it returns. The host copies all
 *     data that the plugin passes to it.
 *   - Its result must depend only on its arguments, its options and host->random_stream, never on
 *     the order in which parallel tasks run.
 *
 * Structs grow only at their end. The host reads the fields that an older plugin lacks as zero; a
 * plugin that must run on an older host checks `size` before it reads a newer field.
 */
#ifndef IOLENS_PLUGIN_H
#define IOLENS_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IOLENS_ABI_VERSION 1

#ifdef __cplusplus
#define IOLENS_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define IOLENS_EXPORT __attribute__((visibility("default")))
#endif

#define IOLENS_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define IOLENS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef enum iolens_status {
    IOLENS_OK,
    IOLENS_REFUSED,   /* Unusable data, such as a damaged log or a singular covariance. */
    IOLENS_FAILED,    /* An error. Other work continues, and iolens exits with status 1. */
    IOLENS_NO_MEMORY, /* host->alloc returned NULL. */
    IOLENS_CANCELLED  /* host->cancelled returned true. */
} iolens_status;

/* ---- Options ---- */

typedef enum iolens_option_type {
    IOLENS_OPTION_INTEGER,
    IOLENS_OPTION_REAL,
    IOLENS_OPTION_FLAG,
    IOLENS_OPTION_TEXT,
    IOLENS_OPTION_TEXT_LIST,
    /* A program and its arguments, which `iolens check` shows. `text_list` returns them as written,
     * and `text` returns the working directory: the directory of the pipeline file. */
    IOLENS_OPTION_COMMAND
} iolens_option_type;

/* The host uses this to validate pipelines, fill in defaults, run sweeps and print help. */
typedef struct iolens_option {
    const char *name;
    iolens_option_type type;
    const char *fallback; /* The default, as YAML. NULL: required option. "": no default. */
    const char *help;
    double min, max;     /* Inclusive bounds of a number. Both 0: no bounds. */
    const char *choices; /* For text: the allowed words, as "one|two". NULL: any text. */
    bool selects_jobs;   /* Ingest: it filters jobs, so `iolens assign` does not apply it. */
    /* Ingest: only `derive` reads it, so a job store can be read with any value of it. */
    bool applied_by_derive;
} iolens_option;

/* An ingest plugin's flag option of this name is true under `join`, unless the user sets it. */
#define IOLENS_SKIP_INVALID_ROWS "skip_invalid_rows"

/* ---- Host services ---- */

typedef enum iolens_simd { IOLENS_SIMD_BASELINE, IOLENS_SIMD_AVX2, IOLENS_SIMD_AVX512 } iolens_simd;

/* Generator state for iolens_random_next and iolens_random_unit. */
typedef struct iolens_random {
    uint64_t state;
} iolens_random;

typedef struct iolens_host iolens_host;
typedef iolens_status (*iolens_task)(iolens_host *host, void *shared, size_t index);

/* Every callback and every task gets its own host, for use on its thread only. */
struct iolens_host {
    size_t size;
    iolens_simd simd; /* The widest vector instructions that the plugin may use. */

    /* Zeroed memory, aligned to 64 bytes, or NULL. It is freed when the callback or task that got
     * this host returns; `release` frees it sooner. */
    void *(*alloc)(iolens_host *host, size_t count, size_t item_size);
    void (*release)(iolens_host *host, void *memory);

    /* Runs task(0) .. task(count - 1) on the host's threads and waits for them. Calls may nest.
     * Returns the status of the failed task with the lowest index, and records its message. */
    iolens_status (*parallel_for)(iolens_host *host, size_t count, iolens_task task, void *shared);

    /* Records why the call did not succeed, and returns `status`. */
    iolens_status (*fail)(iolens_host *host, iolens_status status, const char *format, ...)
        IOLENS_PRINTF(3);
    /* Prints a message for the user on standard error. */
    void (*note)(iolens_host *host, const char *format, ...) IOLENS_PRINTF(2);
    /* Optional: adds `share`, a fraction (0 to 1) of the callback's work, to its progress. */
    void (*advance)(iolens_host *host, double share);
    /* Poll this in long loops, and return IOLENS_CANCELLED if it returns true. */
    bool (*cancelled)(iolens_host *host);

    /* The same pipeline seed, plugin name and `stream` always give the same numbers. */
    iolens_random (*random_stream)(iolens_host *host, uint64_t stream);

    /* Validated option values. For an option without a value: 0, NaN, false or NULL. */
    int64_t (*integer)(iolens_host *host, const char *option);
    double (*real)(iolens_host *host, const char *option);
    bool (*flag)(iolens_host *host, const char *option);
    const char *(*text)(iolens_host *host, const char *option);
    const char *const *(*text_list)(iolens_host *host, const char *option); /* Ends with NULL. */
};

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t iolens_random_next(iolens_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [0, 1). */
static inline double iolens_random_unit(iolens_random *random) {
    return (double)(int64_t)(iolens_random_next(random) >> 11) / 9007199254740992.0;
}

/* ---- Ingest: inputs become rows of a table ---- */

typedef enum iolens_role {
    IOLENS_ROLE_FEATURE,  /* Numbers to select from and cluster on. */
    IOLENS_ROLE_IDENTITY, /* Describes a row. A text column is never a feature. */
    /* Written by `iolens ingest` and visible to `derive`; removed before joins and analysis. */
    IOLENS_ROLE_AUXILIARY
} iolens_role;

typedef enum iolens_cell_type {
    IOLENS_CELL_NUMBER, /* A cell that is not set is missing. */
    IOLENS_CELL_TEXT,
    IOLENS_CELL_SPARSE /* A number; a cell that is not set is 0, in other inputs' rows too. */
} iolens_cell_type;

/* Values for iolens_column.meaning. The host and analyses find columns by meaning, not by name.
 * The host ignores meanings that are not listed here. */
#define IOLENS_MEANS_PROGRAM "program"
#define IOLENS_MEANS_START_TIME "start_time" /* Seconds since 1970, or a date as text. */
#define IOLENS_MEANS_BYTES "bytes"           /* All bytes that the job moved. */
#define IOLENS_MEANS_IO_TIME "io_time"
#define IOLENS_MEANS_METADATA_CALLS "metadata_calls"
#define IOLENS_MEANS_RUN_TIME "run_time" /* Seconds. */
#define IOLENS_MEANS_OSTS "osts"         /* Text: the job's storage targets, as "0-3 9". */
#define IOLENS_MEANS_PHASE "phase"       /* Percent of the I/O time spent in the column's phase. */
#define IOLENS_MEANS_JOB "job"
#define IOLENS_MEANS_PATH "path" /* Omitted from reports by default. */
#define IOLENS_MEANS_USER "user"
#define IOLENS_MEANS_FILE_SYSTEM "file_system"
#define IOLENS_MEANS_PROCESSES "processes"
#define IOLENS_MEANS_OST_COUNT "ost_count"
#define IOLENS_MEANS_RATE "rate" /* Throughput. */
/* Without such a column, core-hours are computed from the processes and the run time. */
#define IOLENS_MEANS_CORE_HOURS "core_hours"
/* Calls that reach a metadata server. It takes precedence over IOLENS_MEANS_METADATA_CALLS. */
#define IOLENS_MEANS_METADATA_OPERATIONS "metadata_operations"
#define IOLENS_MEANS_STRIPE_COUNT "stripe_count" /* Of the files that hold the bytes. */
#define IOLENS_MEANS_LOG_COUNT "log_count"       /* Logs merged into the row. */
#define IOLENS_MEANS_PARTIAL "partial"           /* 1 if the row's log is incomplete. */

/* In a table that is joined by job id: when and for whom the scheduler ran the job. A job matches
 * only rows that agree with it. Times are dates as text in any one zone, or seconds since 1970. */
#define IOLENS_MEANS_ALLOCATION_SUBMIT "allocation.submit"
#define IOLENS_MEANS_ALLOCATION_START "allocation.start"
#define IOLENS_MEANS_ALLOCATION_END "allocation.end"
#define IOLENS_MEANS_ALLOCATION_ELAPSED "allocation.elapsed" /* Seconds. */
#define IOLENS_MEANS_ALLOCATION_USER_ID "allocation.user_id"
#define IOLENS_MEANS_ALLOCATION_USER_NAME "allocation.user_name"

/* How a job does its I/O, for the step `behaviour` and for names and advice. Shares range from 0
 * to 1. A job with a missing request size did no I/O; a job with request size 0 made only metadata
 * calls. */
#define IOLENS_MEANS_BEHAVIOUR "behaviour." /* A plugin may add meanings with this prefix. */
#define IOLENS_MEANS_REQUEST_SIZE "behaviour.request_size"
#define IOLENS_MEANS_FILES_A_PROCESS "behaviour.files"
#define IOLENS_MEANS_READ_SHARE "behaviour.read"
#define IOLENS_MEANS_STREAM_SHARE "behaviour.stream"
#define IOLENS_MEANS_MPIIO_SHARE "behaviour.mpiio"
#define IOLENS_MEANS_SEQUENTIAL_SHARE "behaviour.sequential"
#define IOLENS_MEANS_CONSECUTIVE_SHARE "behaviour.consecutive"
#define IOLENS_MEANS_METADATA_SHARE "behaviour.metadata"
#define IOLENS_MEANS_SHARED_SHARE "behaviour.shared"
#define IOLENS_MEANS_COLLECTIVE_SHARE "behaviour.collective"
#define IOLENS_MEANS_DAOS_SHARE "behaviour.daos"
#define IOLENS_MEANS_BUSIEST_SHARE "behaviour.busiest" /* Bytes moved by the busiest process. */

typedef struct iolens_column {
    const char *name;
    iolens_cell_type type;
    iolens_role role;
    const char *unit; /* `unit`, `meaning` and `help` may be NULL. */
    const char *meaning;
    const char *help;
} iolens_column;

/* A file, an archive member or a pipe. Plugins do not open inputs themselves. */
typedef struct iolens_input iolens_input;
struct iolens_input {
    size_t size;
    const char *name; /* For messages and the `log` column. */
    uint64_t length;
    /* Copies exactly `count` bytes, or records the reason and returns IOLENS_REFUSED. */
    iolens_status (*read)(const iolens_input *input, iolens_host *host, uint64_t offset,
                          void *bytes, size_t count);
    const char *path; /* For a library that needs one. NULL for a pipe or an archive's member. */
};

/* Bytes without pointers, aligned for any type. */
typedef struct {
    const void *bytes;
    size_t length;
} iolens_state;

#define IOLENS_MAX_IDENTITY_HASHES 6

/* The table that a callback adds rows to. Use it on the callback's own thread. */
typedef struct iolens_table iolens_table;
struct iolens_table {
    size_t size;
    /* Returns the index of the column with this name, and adds it if it is new. Inputs' columns are
     * matched by name. The vtable's `columns` exist already, at their indexes in that array. */
    size_t (*column)(iolens_table *table, const iolens_column *column);
    void (*add_row)(iolens_table *table);
    /* These set a cell of the last added row. A number that is not finite is missing. */
    void (*set_number)(iolens_table *table, size_t column, double value);
    void (*set_text)(iolens_table *table, size_t column, const char *text);
    /* Returns an additional table, which is not clustered and is written as extra-NAME.csv. Returns
     * NULL unless `name` consists of letters, digits, '-' and '_'. */
    iolens_table *(*extra)(iolens_table *table, const char *name);
    /* Lists the input as valid but not used, with `reason`, and discards its rows. An input that
     * adds no rows without calling this is counted but not listed. */
    void (*leave_out)(iolens_table *table, const char *reason);
    /* For a plugin with `merge`: stores `state` instead of adding rows. States with the same `key`
     * whose intervals from `start` to `end` overlap, directly or transitively, are passed to one
     * call of `merge`. A state whose `key` is NULL is not merged with others. */
    void (*defer)(iolens_table *table, const char *key, double start, double end,
                  iolens_state state);
    /* Optional: announces that `count` rows will be added, which saves time and memory. */
    void (*expect_rows)(iolens_table *table, size_t count);
    /* Optional: identifies the input's content by up to IOLENS_MAX_IDENTITY_HASHES hashes, so that
     * copies count once. A hash is 0 where this form of the input does not determine it; the first
     * is never 0. Two inputs are copies if all hashes that both have are equal, and the one with
     * more hashes is used. Job stores keep the hashes, so they must not change between versions. */
    void (*identify)(iolens_table *table, const uint64_t *hashes, size_t count);
};

/* The complete table of all inputs, for `derive`. Use it on the callback's own thread. */
typedef struct iolens_rows iolens_rows;
struct iolens_rows {
    size_t size;
    size_t count;
    /* The index of the column of this name, in any letter case, or SIZE_MAX. */
    size_t (*find_column)(const iolens_rows *rows, const char *name);
    /* As iolens_table.column, but it also sets the role and meaning of an existing column. */
    size_t (*add_column)(iolens_rows *rows, const iolens_column *column);
    /* NaN or NULL if the cell is missing or has the other type, or if `column` is SIZE_MAX. */
    double (*get_number)(const iolens_rows *rows, size_t row, size_t column);
    const char *(*get_text)(const iolens_rows *rows, size_t row, size_t column);
    /* Not for sparse columns. They ignore a column of the other type. */
    void (*set_number)(iolens_rows *rows, size_t row, size_t column, double value);
    void (*set_text)(iolens_rows *rows, size_t row, size_t column, const char *text);
    /* Takes effect when `derive` returns, so row indexes stay valid. */
    void (*remove_row)(iolens_rows *rows, size_t row);
};

/* The jobs that a join describes. A column is found by its meaning; NULL if there is none. */
typedef struct iolens_jobs iolens_jobs;
struct iolens_jobs {
    size_t size;
    size_t rows;
    const double *(*numbers)(const iolens_jobs *jobs, const char *meaning); /* NaN is missing. */
    const char *const *(*texts)(const iolens_jobs *jobs,
                                const char *meaning); /* NULL is missing. */
};

typedef struct iolens_ingest_vtable {
    size_t size;
    /* Required unless `describe` is set. Adds one input's rows. If it does not return IOLENS_OK,
     * they are discarded and the input is listed as skipped, with the message as the reason. */
    iolens_status (*read)(iolens_host *host, const iolens_input *input, iolens_table *table);
    /* Optional. Declaring columns guarantees that any other column of the main table is auxiliary,
     * which lets the host check a pipeline's column names before it reads anything. */
    const iolens_column *columns;
    size_t column_count;
    /* Optional, for `plugin: auto`: gets an input's first bytes (up to 4096, decompressed), and
     * returns the confidence that this plugin reads it, from 0 (none) to 100 (signature found). */
    int (*recognise)(const unsigned char *head, size_t length);
    /* Optional: whether, with these options, there may be more columns than those declared. */
    bool (*adds_columns)(iolens_host *host);
    const char *default_target; /* Optional: the target column if the pipeline names none. */
    /* Replaces `read` in a plugin that works only under `join` and does not match rows by a key.
     * Adds one row for each job, in order. No other callback runs concurrently with it. */
    iolens_status (*describe)(iolens_host *host, const iolens_input *const *inputs, size_t count,
                              const iolens_jobs *jobs, iolens_table *table);
    /* Optional: adds the rows for deferred states, which come in the order of their paths. */
    iolens_status (*merge)(iolens_host *host, const iolens_state *states, size_t count,
                           iolens_table *table);
    /* Optional, all three or none. Without them a job store keeps each input's rows, which are
     * valid only for the options and plugin version that produced them. `summarise` sets `summary`
     * to the bytes that the store keeps of an input. They must not depend on the options, and may
     * be in memory from host->alloc. */
    iolens_status (*summarise)(iolens_host *host, const iolens_input *input, iolens_state *summary);
    /* Whether, with these options, `restore` gives the same output as `read`. */
    bool (*can_restore)(iolens_host *host);
    /* Called instead of `read` for a stored input. `summary` may come from another machine or
     * plugin version; refuse it if its rows would differ from those of `read`. */
    iolens_status (*restore)(iolens_host *host, iolens_state summary, iolens_table *table);
    /* Optional: modifies the complete table, whether its rows come from inputs or a job store. */
    iolens_status (*derive)(iolens_host *host, iolens_rows *rows);
} iolens_ingest_vtable;

/* ---- Data for selectors, clusterers and metrics ---- */

/* Preprocessed values, all finite, in at least one row and one column. */
typedef struct iolens_matrix {
    size_t size;
    size_t rows, columns;
    const char *const *names; /* Of the columns. */
    const double *values;     /* Row-major. NULL when the matrix is sparse. */
    /* Compressed sparse rows, given in place of `values` only to a plugin with
     * IOLENS_TAKES_SPARSE, when nearly all cells are 0. Row r has the cells row_starts[r] up to
     * row_starts[r + 1], in column order. */
    const size_t *row_starts;
    const uint32_t *cell_columns;
    const double *cell_values;
} iolens_matrix;

/* The rows to cluster. Duplicates are common, so a method may work on the distinct rows only. */
typedef struct iolens_points {
    size_t size;
    const iolens_matrix *all;
    const iolens_matrix *distinct; /* In order of first appearance. */
    const double *weights;         /* For each distinct row: how often it occurs. */
    const uint32_t *distinct_of;   /* For each row of `all`: its row in `distinct`. */
} iolens_points;

/* ---- Feature selection ---- */

typedef struct iolens_selection {
    size_t size;
    const iolens_matrix *features;
    const double *target; /* One per row. NULL with IOLENS_IGNORES_TARGET. */
    size_t top;           /* The host's `top` option, at most the number of features. */
    double *scores;       /* Out: one per feature; higher is better. Initially NaN, ranked last. */
    /* Out, optional: a method that does not rank by score writes the indexes of its `top` features
     * here, best first, and sets `ordered`. */
    size_t *order;
    bool ordered;
} iolens_selection;

typedef struct iolens_featsel_vtable {
    size_t size;
    iolens_status (*select)(iolens_host *host, iolens_selection *selection); /* Required. */
} iolens_featsel_vtable;

/* ---- Clustering ---- */

#define IOLENS_NOISE (-1)

/* Different fits may be filled in from different threads. */
typedef struct iolens_fit iolens_fit;
struct iolens_fit {
    size_t size;
    size_t k;         /* From 1 to the number of distinct rows; 0 with IOLENS_CHOOSES_K. */
    int32_t *labels;  /* Out: for each row of `all`, IOLENS_NOISE or from 0 to rows - 1. */
    double objective; /* Out, optional: what the method optimised. Starts as NaN. */
    /* Sets the status and note of this fit only. With IOLENS_OK its labels are still used. */
    void (*report)(iolens_fit *fit, iolens_status status, const char *note);
    /* Optional: stores the bytes that `place` needs. They must not contain pointers. */
    void (*keep_model)(iolens_fit *fit, const void *model, size_t length);
};

/* One of `fit` and `sweep` is required. */
typedef struct iolens_cluster_vtable {
    size_t size;
    iolens_status (*fit)(iolens_host *host, const iolens_points *points, iolens_fit *fit);
    /* Fits every k in one call; `fits` is in ascending order of k. The result for one k must not
     * depend on which other values of k are requested. */
    iolens_status (*sweep)(iolens_host *host, const iolens_points *points, iolens_fit *const *fits,
                           size_t count);
    /* Optional: labels new rows using a model from `keep_model`, with the fit's label numbers. The
     * model is aligned for any type. It may come from a file, so validate it before use. */
    iolens_status (*place)(iolens_host *host, const void *model, size_t length,
                           const iolens_matrix *rows, int32_t *labels);
} iolens_cluster_vtable;

/* ---- Validity metrics ---- */

typedef struct iolens_labeling {
    size_t size;
    const int32_t *labels; /* One per row: IOLENS_NOISE, or from 0 to clusters - 1. */
    size_t clusters;       /* The number of clusters. No cluster is empty. */
    /* With IOLENS_NEEDS_KNOWN_LABELS, one per row: its class from 0, or -1 where it has none. */
    const int32_t *known;
    size_t known_classes;
    double score; /* Out. Starts as NaN, which means undefined. */
} iolens_labeling;

/* One of `score`, `score_many` and `derive` is required. */
typedef struct iolens_metric_vtable {
    size_t size;
    bool lower_is_better;
    iolens_status (*score)(iolens_host *host, const iolens_points *points,
                           iolens_labeling *labeling);
    /* Scores many labelings of the same points, for a metric that can share work among them. */
    iolens_status (*score_many)(iolens_host *host, const iolens_points *points,
                                iolens_labeling *const *labelings, size_t count);
    /* For a metric computed from other metrics: their names, terminated by NULL. `derive` gets
     * their scores in that order. If one is undefined, the score is too, without a call. */
    const char *const *inputs;
    double (*derive)(iolens_host *host, const double *inputs);
} iolens_metric_vtable;

/* ---- The descriptor ---- */

typedef enum iolens_kind {
    IOLENS_KIND_INGEST = 1,
    IOLENS_KIND_FEATSEL, /* The host adds the option `top`. */
    IOLENS_KIND_CLUSTER, /* The host adds the option `k`, unless IOLENS_CHOOSES_K. */
    IOLENS_KIND_METRIC,
    IOLENS_KIND_TRANSFORM, /* See transform.h. */
    IOLENS_KIND_ANALYSIS   /* See analysis.h. */
} iolens_kind;

enum {
    IOLENS_TAKES_SPARSE = 1 << 0,       /* Accepts both dense and sparse data. */
    IOLENS_SEES_CORRELATED = 1 << 1,    /* Selector, transform: gets correlated features too. */
    IOLENS_IGNORES_TARGET = 1 << 2,     /* Selector: works without a target. */
    IOLENS_CHOOSES_K = 1 << 3,          /* Clusterer: finds the number of clusters itself. */
    IOLENS_NEEDS_KNOWN_LABELS = 1 << 4, /* Metric: the host adds the option `column`. */
    /* Ingest: inputs with the same file name, length, and first and last 64 KiB count once. */
    IOLENS_IGNORES_COPIES = 1 << 5,
    IOLENS_BASELINE = 1 << 6,       /* Selector: its runs are best only if no other run exists. */
    IOLENS_ASKS_DIRECTION = 1 << 7, /* Metric: the host adds the option `better`. */
    /* Runs in the main process, which saves a fork. If the plugin crashes, the command ends. */
    IOLENS_NEVER_CRASHES = 1 << 8,
    /* Ingest: reads tables with arbitrary columns. The host infers which columns are ids and
     * timestamps, and skips inputs whose columns show that they are not tables of jobs. */
    IOLENS_READS_ANY_COLUMNS = 1 << 9,
    /* Ingest: outside `join`, `plugin: auto` chooses it only if no other plugin has an input. */
    IOLENS_PREFERS_JOIN = 1 << 10,
    IOLENS_TAKES_MISSING = 1 << 11 /* Transform: gets missing values, as NaN. */
};

typedef struct iolens_plugin {
    uint32_t abi_version; /* IOLENS_DESCRIPTOR sets the first four fields. */
    size_t size, option_size, column_size;
    iolens_kind kind;
    const char *name; /* Lower-case letters, digits and '_'. */
    const char *version;
    const char *summary;
    uint64_t flags;
    const iolens_option *options;
    size_t option_count;
    const void *vtable; /* The vtable type that belongs to `kind`. */
    /* Optional: validates the option values before any work. Its message is shown to the user. */
    iolens_status (*check)(iolens_host *host);
} iolens_plugin;

#define IOLENS_DESCRIPTOR                                                                          \
    .abi_version = IOLENS_ABI_VERSION, .size = sizeof(iolens_plugin),                              \
    .option_size = sizeof(iolens_option), .column_size = sizeof(iolens_column)

/* A plugin ends with:
 *
 *     IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
 *         IOLENS_DESCRIPTOR, .kind = IOLENS_KIND_CLUSTER, .name = "mine", .version = "1.0",
 *         .summary = "What it does", .vtable = &vtable};
 */

#endif
