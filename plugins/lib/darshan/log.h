/* Streaming reader for Darshan logs 1.21 to 3.41 and darshan-parser's text, compressed or not.
 * Records are converted to native byte order and to their module's newest layout. All memory is
 * allocated from the host. */
#ifndef IOLENS_DARSHAN_LOG_H
#define IOLENS_DARSHAN_LOG_H

#include "darshan/modules.h"
#include "unpack/decompress.h"

enum { DARSHAN_ALL_RANKS = -1 };

/* Log versions, in hundredths. */
enum { DARSHAN_FIRST_2X = 200, DARSHAN_FIRST_3X = 300, DARSHAN_FIRST_EXACT_RUN_TIME = 341 };

typedef struct {
    char version[8];
    int version_number;
    int64_t user_id, id, process_count; /* 1.x logs have no id. */
    int64_t start;                      /* Seconds since 1970. */
    double start_fraction;
    double run_time;     /* Seconds. */
    bool is_partial;     /* A module reached its record limit, so records are missing. */
    const char *command; /* May be empty or truncated. */
    /* One rank's memory-mapped log, which has no end time: `run_time` ends with its last call. */
    bool was_killed;
} DarshanJob;

/* End time minus start time. Before 3.41, `run_time` is one second more. */
static inline double darshan_get_duration(const DarshanJob *job) {
    return job->run_time - (job->version_number < DARSHAN_FIRST_EXACT_RUN_TIME ? 1 : 0);
}

typedef struct {
    uint64_t offset, length; /* The module is present if the length is not 0. */
    uint32_t version;
    ByteBuffer buffer; /* Records parsed when the log is opened (text, 1.x and 2.x logs). */
} DarshanRegion;

/* A module's summary from `darshan-parser --file --perf`; NaN without those options. */
typedef struct {
    double files, slowest_time;
} DarshanSummary;

typedef struct {
    iolens_host *host;
    const iolens_input *input;
    DarshanJob job;
    /* The text of `darshan-parser --total`: each module is one record that sums all files. */
    bool totals_only;
    bool is_text;
    double clock_origin; /* Subtracted from the stored timestamps. */
    DarshanSummary summaries[DARSHAN_MODULE_COUNT];

    /* Private to the reader. */
    ByteBuffer content; /* The whole file, unless it is streamed. */
    bool is_byte_swapped;
    Compression compression;
    DarshanRegion regions[DARSHAN_MODULE_COUNT], names;
    const char *mounts;
    ByteBuffer head, decompressed;
} DarshanLog;

/* Valid until the visitor returns. A counter that the stored version lacks is -1. */
typedef struct DarshanRecord {
    uint64_t id;
    uint64_t
        file_id;  /* Of a dataset or variable: its file's id, or 0 if unknown. Otherwise `id`. */
    int64_t rank; /* DARSHAN_ALL_RANKS, or less than the job's process count. */
    const int64_t *integers;
    const double *reals;
    const struct DarshanRecord *legacy; /* The DARSHAN_CP record it was converted from, or NULL. */
} DarshanRecord;

/* Returns the confidence, 0 to 100, that a file starting with `head` is a log. */
int darshan_detect_format(const unsigned char *head, size_t length);

/* Validates the file's structure and reads the job record. This and the functions below return
 * IOLENS_REFUSED for an invalid log, and report the cause with host->fail. */
iolens_status darshan_open(DarshanLog *log, iolens_host *host, const iolens_input *input);

/* Returns false if `module` is present but has an unknown version or is omitted from the text. */
bool darshan_can_read(const DarshanLog *log, DarshanModule module);

/* `module` must not exceed DARSHAN_CP. Records of a log before 3.0 are also available as POSIX and
 * MPI-IO records: stream calls count as POSIX calls, and the slowest time is NaN in the layer that
 * did not measure it. */
typedef iolens_status (*DarshanRecordVisitor)(void *context, const DarshanRecord *record);
iolens_status darshan_visit_records(DarshanLog *log, DarshanModule module,
                                    DarshanRecordVisitor visit, void *context);

/* Returns the counter indexes of the highest layer that opened a DARSHAN_CP record's file. */
const DarshanLayer *darshan_get_legacy_layer(const DarshanRecord *record);

/* Hashes of <STDIN>, <STDOUT> and <STDERR>. Anonymizing a log does not change them. */
constexpr uint64_t DARSHAN_STDIN_ID = 14734109647742566553U;
static inline bool darshan_is_standard_stream(uint64_t id) {
    return id == DARSHAN_STDIN_ID || id == 15920181672442173319U || id == 7238257241479193519U;
}

/* A negative counter means "not measured", and counts as 0. */
static inline double darshan_get_counter(const DarshanRecord *record, int index) {
    return index != DARSHAN_NO_COUNTER && record->integers[index] > 0
               ? (double)record->integers[index]
               : 0;
}

static inline double darshan_sum_counters(const DarshanRecord *record, uint64_t indexes) {
    double sum = 0;
    for (; indexes; indexes &= indexes - 1)
        sum += darshan_get_counter(record, __builtin_ctzll(indexes));
    return sum;
}

/* One used component of a file's Lustre layout. */
typedef struct {
    uint64_t file_id;
    int64_t extent_start, extent_end; /* File offsets; the end is negative for the last. */
    int64_t stripe_size;
    const int64_t *osts;
    size_t ost_count;
} DarshanStripes;

typedef iolens_status (*DarshanStripeVisitor)(void *context, const DarshanStripes *stripes);
iolens_status darshan_visit_stripes(DarshanLog *log, DarshanStripeVisitor visit, void *context);

/* Bytes that one rank transferred through POSIX, MPI-IO or STDIO, in time bins of equal width. */
typedef struct {
    DarshanModule module;
    int64_t rank;
    double bin_width;
    size_t bin_count;
    const int64_t *bytes[DARSHAN_DIRECTION_COUNT];
} DarshanHeatmap;

typedef iolens_status (*DarshanHeatmapVisitor)(void *context, const DarshanHeatmap *heatmap);
iolens_status darshan_visit_heatmaps(DarshanLog *log, DarshanHeatmapVisitor visit, void *context);

/* One rank's calls on one file, in one direction. A long trace is split into chunks. */
typedef struct {
    uint64_t file_id;
    int64_t rank;
    DarshanDirection direction;
    size_t call_count, stride;
    const double *times;  /* Start and end time of call i, at index i * `stride`. */
    bool is_continuation; /* This chunk continues the previous one. */
} DarshanTrace;

/* For DARSHAN_DXT_POSIX and DARSHAN_DXT_MPIIO. */
typedef iolens_status (*DarshanTraceVisitor)(void *context, const DarshanTrace *trace);
iolens_status darshan_visit_traces(DarshanLog *log, DarshanModule module, DarshanTraceVisitor visit,
                                   void *context);

/* `mount` and `type` are "" if unknown, as is `name` before 3.0. An id may repeat. `name` is valid
 * until the visitor returns. */
typedef struct {
    uint64_t id;
    const char *name, *mount, *type;
} DarshanFile;

typedef iolens_status (*DarshanFileVisitor)(void *context, const DarshanFile *file);
iolens_status darshan_visit_files(DarshanLog *log, DarshanFileVisitor visit, void *context);

#endif
