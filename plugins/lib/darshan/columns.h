/* Columns of a table of Darshan jobs. The csv plugin uses them to restore the roles of a saved
 * table's columns. */
#ifndef IOLENS_DARSHAN_COLUMNS_H
#define IOLENS_DARSHAN_COLUMNS_H

#include "darshan/log.h"

typedef enum {
    INTERFACE_POSIX,
    INTERFACE_MPIIO,
    INTERFACE_STDIO,
    INTERFACE_HDF5,
    INTERFACE_PNETCDF,
    INTERFACE_DFS,
    INTERFACE_DAOS,
    INTERFACE_COUNT
} Interface;

/* Offsets within one interface's columns. In both enums, each write column follows its read column.
 */
enum {
    OFFSET_FILES,
    OFFSET_BYTES,
    OFFSET_CALLS = OFFSET_BYTES + 2,
    OFFSET_OPENS = OFFSET_CALLS + 2,
    OFFSET_TIME,
    OFFSET_META_TIME = OFFSET_TIME + 2,
    OFFSET_SLOWEST_TIME,
    COLUMNS_PER_INTERFACE
};

enum {
    COLUMN_LOG,
    COLUMN_JOB,
    COLUMN_USER,
    COLUMN_PROGRAM,
    COLUMN_START,
    COLUMN_VERSION,
    COLUMN_PARTIAL,
    IDENTITY_COLUMN_COUNT,

    COLUMN_RATE = IDENTITY_COLUMN_COUNT,
    COLUMN_PROCESSES,
    COLUMN_RUN_TIME,
    COLUMN_OSTS,
    COLUMN_STRIPE_SIZE,
    COLUMN_FILES,
    COLUMN_ALL_BYTES,
    COLUMN_BYTES,
    COLUMN_ALL_CALLS = COLUMN_BYTES + 2,
    COLUMN_METADATA_CALLS,
    COLUMN_CALLS,
    COLUMN_OPENS = COLUMN_CALLS + 2,
    COLUMN_SEEKS,
    COLUMN_STATS,
    COLUMN_SEQUENTIAL_PERCENT,
    COLUMN_CONSECUTIVE_PERCENT = COLUMN_SEQUENTIAL_PERCENT + 2,
    COLUMN_UP_TO_1K = COLUMN_CONSECUTIVE_PERCENT + 2,
    COLUMN_ABOVE_1K = COLUMN_UP_TO_1K + 2,
    COLUMN_UP_TO_1M = COLUMN_ABOVE_1K + 2,
    COLUMN_ABOVE_1M = COLUMN_UP_TO_1M + 2,
    COLUMN_PAPER_META_TIME = COLUMN_ABOVE_1M + 2,
    COLUMN_INTERFACES,
    COLUMN_POSIX_SEEKS = COLUMN_INTERFACES + INTERFACE_COUNT * COLUMNS_PER_INTERFACE,
    COLUMN_POSIX_STATS,
    COLUMN_SEQUENTIAL,
    COLUMN_CONSECUTIVE = COLUMN_SEQUENTIAL + 2,
    COLUMN_SLOWEST_TIME = COLUMN_CONSECUTIVE + 2,
    COLUMN_OST_LIST,
    DARSHAN_COLUMN_COUNT
};

/* In a phase table these follow the identity columns, and precede one column per phase. */
enum {
    PHASE_COLUMN_RUN_TIME = IDENTITY_COLUMN_COUNT,
    PHASE_COLUMN_IO_TIME,
    PHASE_COLUMN_BYTES,
    PHASE_COLUMN_COUNT
};

extern const iolens_column DARSHAN_COLUMNS[DARSHAN_COLUMN_COUNT];
extern const iolens_column DARSHAN_PHASE_COLUMNS[PHASE_COLUMN_COUNT];

/* Written if the option `launches` or `behaviour` is set. */
extern const iolens_column DARSHAN_LOGS_COLUMN, DARSHAN_CORE_HOURS_COLUMN,
    DARSHAN_FILE_SYSTEM_COLUMN;
/* Written otherwise, so that the csv plugin can apply these options to a saved table. */
extern const iolens_column DARSHAN_SUMMARY_COLUMN, DARSHAN_AUXILIARY_FILE_SYSTEM_COLUMN;

iolens_column darshan_make_phase_column(const char *name);
bool darshan_is_phase_name(const char *name);

void darshan_set_job_id(iolens_table *table, size_t column, const DarshanJob *job);

/* Adds a row and sets its identity columns, which must have the indexes COLUMN_LOG to
 * COLUMN_PARTIAL. */
void darshan_add_job(iolens_table *table, const char *path, const DarshanJob *job);

#endif
