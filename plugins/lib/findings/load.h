/* The amounts that jobs add up to, found by the columns' meanings. */
#ifndef IOLENS_FINDINGS_LOAD_H
#define IOLENS_FINDINGS_LOAD_H

#include <iolens/analysis.h>

/* For `required_meanings`: any one of these makes a dataset one of jobs. */
#define ANY_JOB_MEANING                                                                            \
    IOLENS_MEANS_JOB "|" IOLENS_MEANS_PROGRAM "|" IOLENS_MEANS_USER "|" IOLENS_MEANS_FILE_SYSTEM   \
                     "|" IOLENS_MEANS_BYTES "|" IOLENS_MEANS_IO_TIME "|" IOLENS_MEANS_RATE         \
                     "|" IOLENS_MEANS_METADATA_CALLS "|" IOLENS_MEANS_PROCESSES                    \
                     "|" IOLENS_MEANS_CORE_HOURS "|" IOLENS_MEANS_REQUEST_SIZE                     \
                     "|" IOLENS_MEANS_PHASE

typedef enum {
    LOAD_BYTES,
    LOAD_IO_TIME,
    LOAD_METADATA_CALLS,
    LOAD_CORE_HOURS,
    LOAD_COUNT
} LoadKind;

typedef struct {
    const iolens_dataset *dataset;
    size_t amount;  /* IOLENS_NOT_FOUND if the dataset does not have the load. */
    size_t seconds; /* If found, `amount` is a count of processes. */
} LoadColumns;

LoadColumns find_load_columns(const iolens_dataset *dataset, LoadKind kind);

/* 0 if it is missing or negative; NaN if the dataset does not have the load. */
double get_row_load(LoadColumns columns, size_t row);
double sum_cluster_load(const iolens_dataset *dataset, const iolens_cluster *cluster,
                        LoadKind kind);

#endif
