/* A validity metric for iolens. The template computes the normalized entropy of the cluster sizes:
 * 1 if all are equal, and near 0 if one cluster has nearly all rows. Put your method in
 * compute_score. iolens/plugin.h documents every field and the optional callbacks. */
#include <iolens/plugin.h>

#include <math.h>
#include <string.h>

/* A pipeline sets these. A list of values gives one column of scores for each. */
static const iolens_option OPTIONS[] = {
    {"noise", IOLENS_OPTION_TEXT, "ignore", "Whether noise lowers the score, by its share",
     .choices = "ignore|penalise"},
};

/* The features are in points->all->values, in row-major order. */
static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    if (labeling->clusters < 2)
        return IOLENS_OK; /* The score stays NaN, which means undefined. */
    /* This is zeroed, and the host frees it when the function returns. */
    double *cluster_sizes = host->alloc(host, labeling->clusters, sizeof *cluster_sizes);
    if (!cluster_sizes)
        return IOLENS_NO_MEMORY;
    double clustered_count = 0, entropy = 0;
    for (size_t row = 0; row < points->all->rows; row++) {
        if (labeling->labels[row] != IOLENS_NOISE) {
            cluster_sizes[labeling->labels[row]]++;
            clustered_count++;
        }
    }
    for (size_t i = 0; i < labeling->clusters; i++)
        entropy -= cluster_sizes[i] / clustered_count * log(cluster_sizes[i] / clustered_count);
    labeling->score = entropy / log((double)labeling->clusters);
    if (strcmp(host->text(host, "noise"), "penalise") == 0)
        labeling->score *= clustered_count / (double)points->all->rows;
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .lower_is_better = false,
                                            .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "my_method",
    .version = "0.1",
    .summary = "Evenness of the clusters' sizes",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
