/* Clusterer that runs an external command once per k. */
#include "common/try.h"
#include "external/protocol.h"

#include <math.h>

static iolens_status fit_clusters(iolens_host *host, const iolens_points *points, iolens_fit *fit) {
    size_t row_count = points->all->rows;
    double *labels;
    ALLOCATE(host, labels, row_count);
    TRY(run_external_command(host,
                             &(ExternalRequest){points->all, .k = fit->k,
                                                .output_description = "label per row",
                                                .output_count = row_count},
                             labels));
    double min_label = (double)row_count;
    for (size_t row = 0; row < row_count; row++) {
        if (!(labels[row] >= IOLENS_NOISE && labels[row] <= (double)row_count) ||
            labels[row] != trunc(labels[row]))
            return host->fail(
                host, IOLENS_FAILED,
                "the command printed invalid label %g for row %zu: expected an integer "
                "from -1 to %zu",
                labels[row], row, row_count);
        min_label = labels[row] >= 0 && labels[row] < min_label ? labels[row] : min_label;
    }
    for (size_t row = 0; row < row_count; row++) { /* Accept 1-based labels, as R produces. */
        fit->labels[row] = (int32_t)labels[row] - (labels[row] > 0 && min_label > 0);
    }
    return IOLENS_OK;
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .fit = fit_clusters};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "external",
    .version = "1.0",
    .summary = "Labels from a command, such as a Python or R script",
    .options = EXTERNAL_OPTIONS,
    .option_count = EXTERNAL_OPTION_COUNT,
    .vtable = &VTABLE,
    .check = check_external_options,
};
