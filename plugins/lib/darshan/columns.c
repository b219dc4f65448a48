#include "darshan/columns.h"

#include "darshan/selection.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

/* clang-format off */
#define TEXT_COLUMN(name, meaning, help) {name, IOLENS_CELL_TEXT, IOLENS_ROLE_IDENTITY, nullptr, meaning, help}
#define TAGGED_FEATURE(name, unit, meaning, help) \
    {name, IOLENS_CELL_NUMBER, IOLENS_ROLE_FEATURE, unit, meaning, help}
#define FEATURE(name, unit, help) TAGGED_FEATURE(name, unit, nullptr, help)

#define INTERFACE_FEATURES(X) \
    FEATURE("totalFile" X, "files", "Distinct files used through " X), \
    FEATURE("readBytes" X, "B", "Bytes read through " X), \
    FEATURE("writeBytes" X, "B", "Bytes written through " X), \
    FEATURE("ReadReq" X, "calls", X " reads"), \
    FEATURE("WriteReq" X, "calls", X " writes"), \
    FEATURE("OpenReq" X, "calls", X " opens"), \
    FEATURE("readTime" X "only", "s", "Time in " X " reads, summed over ranks"), \
    FEATURE("writeTime" X "only", "s", "Time in " X " writes, summed over ranks"), \
    FEATURE("metaTime" X, "s", "Time in " X " metadata calls, summed over ranks"), \
    FEATURE("slowestTime" X, "s", X " time of the slowest rank")

#define SIZE_PERCENTS(suffix, sizes) \
    FEATURE("read" suffix, "%", "POSIX reads of " sizes), \
    FEATURE("write" suffix, "%", "POSIX writes of " sizes)

#define JOB_IDENTITY \
    TEXT_COLUMN("log", IOLENS_MEANS_PATH, "Path of the log"), \
    TEXT_COLUMN("jobID", IOLENS_MEANS_JOB, "The scheduler's job id; several logs may share one"), \
    TEXT_COLUMN("userID", IOLENS_MEANS_USER, "Numeric user id"), \
    TEXT_COLUMN("progName", IOLENS_MEANS_PROGRAM, "File name of the executable"), \
    {"startTime", IOLENS_CELL_NUMBER, IOLENS_ROLE_IDENTITY, "s", IOLENS_MEANS_START_TIME, \
     "Seconds since 1970"}, \
    TEXT_COLUMN("version", nullptr, "Log format version"), \
    {"partial", IOLENS_CELL_NUMBER, IOLENS_ROLE_IDENTITY, nullptr, IOLENS_MEANS_PARTIAL, \
     "1 if Darshan reached a record limit, or the job was killed"}

/* The first paper's features come first, since drop_correlated keeps the leftmost. */
const iolens_column DARSHAN_COLUMNS[DARSHAN_COLUMN_COUNT] = {
    JOB_IDENTITY,
    [COLUMN_RATE] = TAGGED_FEATURE("writeRateTotal", "MB/s", IOLENS_MEANS_RATE,
                            "totalBytes, reads too, over slowestTime"),
    TAGGED_FEATURE("numProc", "processes", IOLENS_MEANS_PROCESSES, "Processes"),
    TAGGED_FEATURE("runTime", "s", IOLENS_MEANS_RUN_TIME, "Wall-clock time"),
    TAGGED_FEATURE("numOST", "OSTs", IOLENS_MEANS_OST_COUNT, "Distinct Lustre OSTs under the job's files"),
    FEATURE("stripeSize", "B", "Largest Lustre stripe size"),
    FEATURE("totalFile", "files", "Distinct files"),
    TAGGED_FEATURE("totalBytes", "B", IOLENS_MEANS_BYTES, "Bytes moved, each counted once"),
    FEATURE("readBytesTotal", "B", "Bytes read, each counted once"),
    FEATURE("writeBytesTotal", "B", "Bytes written, each counted once"),
    FEATURE("totalIOReq", "calls", "POSIX and STDIO reads and writes"),
    TAGGED_FEATURE("totalMetaReq", "calls", IOLENS_MEANS_METADATA_CALLS,
            "POSIX and STDIO opens, seeks and stats"),
    FEATURE("totalReadReq", "calls", "POSIX and STDIO reads"),
    FEATURE("totalWriteReq", "calls", "POSIX and STDIO writes"),
    FEATURE("totalOpenReq", "calls", "POSIX and STDIO opens"),
    FEATURE("totalSeekReq", "calls", "POSIX and STDIO seeks"),
    FEATURE("totalStatReq", "calls", "POSIX stats"),
    [COLUMN_SEQUENTIAL_PERCENT] = FEATURE("seqReadPct", "%", "POSIX reads beyond the previous one"),
    FEATURE("seqWritePct", "%", "POSIX writes beyond the previous one"),
    FEATURE("consecReadPct", "%", "POSIX reads right after the previous one"),
    FEATURE("consecWritePct", "%", "POSIX writes right after the previous one"),
    SIZE_PERCENTS("Less1k", "up to 1 KiB"),
    SIZE_PERCENTS("More1k", "over 1 KiB"),
    SIZE_PERCENTS("Less1m", "up to 1 MiB"),
    SIZE_PERCENTS("More1m", "over 1 MiB"),
    FEATURE("metaTimePOSIXonly", "s", "The paper's name for metaTimePOSIX"),

    [COLUMN_INTERFACES] = INTERFACE_FEATURES("POSIX"), INTERFACE_FEATURES("MPIIO"), INTERFACE_FEATURES("STDIO"),
    INTERFACE_FEATURES("HDF5"), INTERFACE_FEATURES("PNETCDF"), INTERFACE_FEATURES("DFS"), INTERFACE_FEATURES("DAOS"),

    [COLUMN_POSIX_SEEKS] = FEATURE("SeekReqPOSIX", "calls", "POSIX seeks"),
    FEATURE("StatReqPOSIX", "calls", "POSIX stats"),
    FEATURE("seqReadReqPOSIX", "calls", "Sequential POSIX reads, consecutive ones included"),
    FEATURE("seqWriteReqPOSIX", "calls", "Sequential POSIX writes, consecutive ones included"),
    FEATURE("consecReadReqPOSIX", "calls", "Consecutive POSIX reads"),
    FEATURE("consecWriteReqPOSIX", "calls", "Consecutive POSIX writes"),
    TAGGED_FEATURE("slowestTime", "s", IOLENS_MEANS_IO_TIME, "I/O time of the busiest process"),
    TEXT_COLUMN("ostList", IOLENS_MEANS_OSTS, "The indexes of the job's OSTs, as 0-3 9"),
};

#define IDENTITY_NUMBER(name, unit, meaning, help) \
    {name, IOLENS_CELL_NUMBER, IOLENS_ROLE_IDENTITY, unit, meaning, help}

const iolens_column DARSHAN_LOGS_COLUMN =
    IDENTITY_NUMBER("logs", "logs", IOLENS_MEANS_LOG_COUNT, "Logs merged into the row");
const iolens_column DARSHAN_CORE_HOURS_COLUMN =
    IDENTITY_NUMBER("coreHours", "h", IOLENS_MEANS_CORE_HOURS, "Processes x run time, summed over logs");
const iolens_column DARSHAN_SUMMARY_COLUMN = {"launches.summary", IOLENS_CELL_TEXT, IOLENS_ROLE_AUXILIARY};
const iolens_column DARSHAN_AUXILIARY_FILE_SYSTEM_COLUMN =
    {"behaviour.fileSystem", IOLENS_CELL_TEXT, IOLENS_ROLE_AUXILIARY};
const iolens_column DARSHAN_FILE_SYSTEM_COLUMN =
    TEXT_COLUMN("fileSystem", IOLENS_MEANS_FILE_SYSTEM, "The mount point that got the most bytes");

const iolens_column DARSHAN_PHASE_COLUMNS[PHASE_COLUMN_COUNT] = {
    JOB_IDENTITY,
    IDENTITY_NUMBER("runTime", "s", IOLENS_MEANS_RUN_TIME, "Wall-clock time"),
    IDENTITY_NUMBER("ioTime", "s", IOLENS_MEANS_IO_TIME, "The length of all of the job's phases"),
    IDENTITY_NUMBER("ioBytes", "B", IOLENS_MEANS_BYTES, "Bytes moved, without the standard streams"),
};
/* clang-format on */

/* As text, since anonymised ids can exceed what a double holds exactly. */
static void set_id(iolens_table *table, size_t column, int64_t id) {
    char string[24];
    snprintf(string, sizeof string, "%" PRId64, id);
    table->set_text(table, column, string);
}

void darshan_set_job_id(iolens_table *table, size_t column, const DarshanJob *job) {
    if (job->version_number >= DARSHAN_FIRST_2X)
        set_id(table, column, job->id);
}

iolens_column darshan_make_phase_column(const char *name) {
    return (iolens_column){name, IOLENS_CELL_SPARSE, IOLENS_ROLE_FEATURE, "%",
                           .meaning = IOLENS_MEANS_PHASE};
}

bool darshan_is_phase_name(const char *name) {
    return fnmatch("@(POSIX|MPI-IO|STDIO), ?(F)@(READ|WRITE), *", name, FNM_EXTMATCH) == 0;
}

void darshan_add_job(iolens_table *table, const char *path, const DarshanJob *job) {
    table->add_row(table);
    table->set_text(table, COLUMN_LOG, path);
    darshan_set_job_id(table, COLUMN_JOB, job);
    set_id(table, COLUMN_USER, job->user_id);
    char program[DARSHAN_PROGRAM_SIZE];
    darshan_get_program_name(job, program);
    table->set_text(table, COLUMN_PROGRAM, program);
    table->set_number(table, COLUMN_START, (double)job->start);
    table->set_text(table, COLUMN_VERSION, job->version);
    table->set_number(table, COLUMN_PARTIAL, job->is_partial);
}
