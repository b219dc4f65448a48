/* Darshan's modules, and their counters in the newest layouts. */
#ifndef IOLENS_DARSHAN_MODULES_H
#define IOLENS_DARSHAN_MODULES_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    /* Layers of the I/O stack. Each is listed after all layers that it can call. */
    DARSHAN_POSIX,
    DARSHAN_STDIO,
    DARSHAN_DAOS,
    DARSHAN_DFS,
    DARSHAN_MPIIO,
    DARSHAN_H5F,
    DARSHAN_H5D,
    DARSHAN_PNETCDF_FILE,
    DARSHAN_PNETCDF_VAR,
    DARSHAN_LAYER_COUNT,
    /* Before 3.0, one record held all layers of a file. */
    DARSHAN_CP = DARSHAN_LAYER_COUNT,
    /* The remaining modules have variable-length records. */
    DARSHAN_LUSTRE,
    DARSHAN_HEATMAP,
    DARSHAN_DXT_POSIX,
    DARSHAN_DXT_MPIIO,
    DARSHAN_MODULE_COUNT
} DarshanModule;

typedef enum { DARSHAN_READ, DARSHAN_WRITE, DARSHAN_DIRECTION_COUNT } DarshanDirection;

enum { DARSHAN_SIZE_BIN_COUNT = 10, DARSHAN_BINS_TO_1K = 2, DARSHAN_BINS_TO_1M = 5 };
enum { DARSHAN_MAX_INTEGERS = 144, DARSHAN_MAX_REALS = 18 };

/* The counter for writes follows that for reads; their size bins follow those of reads. */
enum {
    POSIX_READS = 3,
    POSIX_SEEKS = 5,
    POSIX_STATS = 6,
    POSIX_CONSEC_READS = 18,
    POSIX_SEQ_READS = 20,
    POSIX_SIZE_READ = 29,
    STDIO_SEEKS = 4,
    MPIIO_COLL_READS = 4,
    MPIIO_SPLIT_READS = 6,
    MPIIO_SIZE_READ = 19,
    CP_FREADS = 17,
    CP_BYTES_READ = 47,
};

enum { DARSHAN_NO_COUNTER = -1 };

/* Indexes of the counters that most modules have in common. */
typedef struct {
    uint64_t opens, calls[DARSHAN_DIRECTION_COUNT]; /* Bit masks of the integer indexes to sum. */
    int bytes[DARSHAN_DIRECTION_COUNT];
    /* Reals. The timestamps are those of the first call's start and the last one's end. */
    int time[DARSHAN_DIRECTION_COUNT], meta_time, slowest_time;
    int start[DARSHAN_DIRECTION_COUNT], end[DARSHAN_DIRECTION_COUNT];
} DarshanLayer;

/* Counter names, as darshan-parser prints them after the module's prefix, and for reals "F_". */
typedef struct {
    const char *const *names;
    size_t count;
} DarshanCounters;

typedef struct {
    const char *name, *prefix;
    unsigned slots[3]; /* In logs up to 3.10, up to 3.21, and from 3.41. 0: none. */
    uint32_t newest_version;
    DarshanCounters integers, reals;
    DarshanLayer layer;
    bool has_file_id;           /* For a dataset or variable, the file id precedes the integers. */
    size_t trailing_word_count; /* Words after the reals. */
} DarshanModuleInfo;

extern const DarshanModuleInfo DARSHAN_MODULES[DARSHAN_MODULE_COUNT];

/* Returns the index of `name`, or `counters.count` if absent. The search begins at `start_index`.
 */
size_t darshan_find_counter(DarshanCounters counters, const char *name, size_t start_index);

#endif
