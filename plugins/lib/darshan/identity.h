/* Hashes that identify a log in each of its forms: compressed or converted, darshan-parser's text
 * with or without records, or a summary in a job store. Job stores keep them, so they are fixed. */
#ifndef IOLENS_DARSHAN_IDENTITY_H
#define IOLENS_DARSHAN_IDENTITY_H

#include "darshan/log.h"

enum { IDENTITY_MODULE_COUNT = DARSHAN_STDIO + 1 };

typedef struct {
    double bytes[DARSHAN_DIRECTION_COUNT], calls[DARSHAN_DIRECTION_COUNT];
    double time[DARSHAN_DIRECTION_COUNT], meta_time;
    double end[DARSHAN_DIRECTION_COUNT]; /* The latest timestamps. */
} ModuleSums;

/* Zero-initialize before use. */
typedef struct {
    ModuleSums modules[IDENTITY_MODULE_COUNT];
    uint64_t record_hash, file_hash; /* Sums, so that order does not matter. */
} IdentitySums;

typedef enum {
    FORM_BINARY,
    FORM_RECORD_TEXT,
    FORM_TOTAL_TEXT,
    /* Summaries of format 1: `record_hash` and `end` are unknown. */
    FORM_SUMS,
    FORM_SUMS_OF_TOTALS
} LogForm;

typedef struct {
    uint64_t hashes[IOLENS_MAX_IDENTITY_HASHES];
} LogIdentity;

/* For each record, in stored order. Those of HDF5 and PnetCDF are ignored. */
void identity_add_record(IdentitySums *sums, const DarshanLog *log, DarshanModule module,
                         const DarshanRecord *record);
/* Once for each file that has a POSIX, MPI-IO or STDIO record. */
void identity_add_file(IdentitySums *sums, uint64_t id);

LogForm darshan_get_form(const DarshanLog *log);
LogIdentity identity_compute(const IdentitySums *sums, const DarshanJob *job, LogForm form);

#endif
