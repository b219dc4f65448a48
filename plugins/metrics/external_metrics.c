/* Metric that runs an external command for each labeling, unless all rows are noise. */
#include "common/try.h"
#include "external/protocol.h"

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    if (labeling->clusters == 0)
        return IOLENS_OK;
    double *labels;
    ALLOCATE(host, labels, points->all->rows);
    for (size_t row = 0; row < points->all->rows; row++)
        labels[row] = labeling->labels[row];
    ExternalRequest request = {
        points->all,      "cluster", labels, labeling->clusters, .output_description = "score",
        .output_count = 1};
    return run_external_command(host, &request, &labeling->score);
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "external",
    .version = "1.0",
    .summary = "A score from a command, such as a Python or R script",
    .flags = IOLENS_ASKS_DIRECTION,
    .options = EXTERNAL_OPTIONS,
    .option_count = EXTERNAL_OPTION_COUNT,
    .vtable = &VTABLE,
    .check = check_external_options,
};
