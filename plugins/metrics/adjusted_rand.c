/* The adjusted Rand index against a column of known labels. Undefined if no row has a known
 * label. */
#include "numeric/ground_truth.h"

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    ContingencyTable table;
    TRY(build_ground_truth_contingency(host, points->all->rows, labeling, &table));
    if (table.row_count)
        labeling->score = compute_adjusted_rand_index(&table);
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "adjusted_rand",
    .version = "1.0",
    .summary = "Agreement with known labels, by pairs of jobs",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_NEEDS_KNOWN_LABELS | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
