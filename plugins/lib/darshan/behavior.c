#include "darshan/behavior.h"

#include <math.h>

/* clang-format off */
/* A single process has no shared files or collective calls, so the IDENTITY columns correlate with
 * the process count and are not features. */
#define LIST_COLUMNS(FEATURE, IDENTITY) \
    FEATURE("requestSize", "B", IOLENS_MEANS_REQUEST_SIZE, "Bytes for each read or write"), \
    FEATURE("filesPerProcess", "files", IOLENS_MEANS_FILES_A_PROCESS, "Files that a process uses"), \
    FEATURE("readShare", "share", IOLENS_MEANS_READ_SHARE, "Of bytes: read"), \
    FEATURE("stdioShare", "share", IOLENS_MEANS_STREAM_SHARE, "Of bytes: through STDIO"), \
    FEATURE("mpiioShare", "share", IOLENS_MEANS_MPIIO_SHARE, "Of bytes: through MPI-IO"), \
    FEATURE("sequentialShare", "share", IOLENS_MEANS_SEQUENTIAL_SHARE, "Of calls: going forward"), \
    FEATURE("consecutiveShare", "share", IOLENS_MEANS_CONSECUTIVE_SHARE, "Of calls: without a gap"), \
    FEATURE("metadataShare", "share", IOLENS_MEANS_METADATA_SHARE, "Of all calls: opens and stats"), \
    FEATURE("daosShare", "share", IOLENS_MEANS_DAOS_SHARE, "Of bytes: to DAOS"), \
    IDENTITY("sharedShare", "share", IOLENS_MEANS_SHARED_SHARE, "Of bytes: in shared files"), \
    IDENTITY("collectiveShare", "share", IOLENS_MEANS_COLLECTIVE_SHARE, "Of MPI-IO calls: collective"), \
    IDENTITY("busiestShare", "share", IOLENS_MEANS_BUSIEST_SHARE, "Of bytes: by the busiest process"), \
    IDENTITY("stripeCount", "OSTs", IOLENS_MEANS_STRIPE_COUNT, "Of the files that hold the bytes"), \
    IDENTITY("metadataCalls", "calls", IOLENS_MEANS_METADATA_OPERATIONS, "Opens and stats of files")

#define FEATURE(name, ...) {name, IOLENS_CELL_NUMBER, IOLENS_ROLE_FEATURE, __VA_ARGS__}
#define IDENTITY(name, ...) {name, IOLENS_CELL_NUMBER, IOLENS_ROLE_IDENTITY, __VA_ARGS__}
#define AUXILIARY(name, ...) {"behaviour." name, IOLENS_CELL_NUMBER, IOLENS_ROLE_AUXILIARY}

const iolens_column BEHAVIOR_COLUMNS[BEHAVIOR_COLUMN_COUNT] = {LIST_COLUMNS(FEATURE, IDENTITY)};
const iolens_column AUXILIARY_BEHAVIOR_COLUMNS[BEHAVIOR_COLUMN_COUNT] = {
    LIST_COLUMNS(AUXILIARY, AUXILIARY)};
/* clang-format on */

static double compute_share(double numerator, double denominator) {
    return isnan(numerator) || isnan(denominator) ? NAN
           : denominator > 0                      ? fmin(1, numerator / denominator)
                                                  : 0;
}

void io_totals_convert_to_version_1(IoTotals *io_totals, const IoTotals *totals,
                                    double stream_calls) {
    io_totals->bytes = totals->bytes;
    io_totals->bytes_read = totals->bytes_read;
    io_totals->stream_bytes = totals->stream_bytes;
    io_totals->calls = io_totals->ordered_calls = totals->calls;
    io_totals->sequential_calls = totals->sequential_calls + fmax(stream_calls, 0);
    io_totals->consecutive_calls = totals->consecutive_calls + fmax(stream_calls, 0);
    /* In version 1, a job that transfers no bytes has no behavior values. */
    io_totals->metadata_calls = totals->bytes > 0 ? totals->metadata_calls : 0;
    io_totals->files_per_process = totals->files_per_process;
}

void compute_behavior(const IoTotals *io_totals, double values[BEHAVIOR_COLUMN_COUNT]) {
    /* Only POSIX records count sequential calls. */
    double ordered_calls =
        2 * io_totals->ordered_calls >= io_totals->calls ? io_totals->ordered_calls : NAN;
    const double computed[BEHAVIOR_COLUMN_COUNT] = {
        io_totals->bytes / fmax(io_totals->calls, 1),
        io_totals->files_per_process,
        compute_share(io_totals->bytes_read, io_totals->bytes),
        compute_share(io_totals->stream_bytes, io_totals->bytes),
        compute_share(io_totals->mpiio_bytes, io_totals->bytes),
        compute_share(io_totals->sequential_calls, ordered_calls),
        compute_share(io_totals->consecutive_calls, ordered_calls),
        compute_share(io_totals->metadata_calls, io_totals->metadata_calls + io_totals->calls),
        compute_share(io_totals->daos_bytes, io_totals->bytes),
        compute_share(io_totals->shared_bytes, io_totals->bytes),
        compute_share(io_totals->collective_calls, io_totals->mpiio_calls),
        compute_share(io_totals->busiest_process_bytes, io_totals->bytes),
        io_totals->stripe_count,
        io_totals->metadata_calls,
    };
    bool has_io = io_totals->bytes > 0 || (io_totals->bytes == 0 && io_totals->metadata_calls > 0);
    for (size_t i = 0; i < BEHAVIOR_COLUMN_COUNT; i++)
        values[i] = has_io || i == BEHAVIOR_METADATA_CALLS ? computed[i] : NAN;
}
