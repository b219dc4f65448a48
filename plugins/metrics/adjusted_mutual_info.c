/* Mutual information with a column of known labels, adjusted for chance (Vinh, Epps and Bailey
 * 2010) and normalized by the mean of the two entropies. Undefined if no row has a known label. */
#include "common/minmax.h"
#include "numeric/ground_truth.h"

#include <math.h>

static double compute_information_term(double joint_count, double size_a, double size_b,
                                       double row_count) {
    return joint_count / row_count * log(row_count * joint_count / (size_a * size_b));
}

/* The expectation is over the hypergeometric distribution of the two classes' joint count. */
static double compute_expected_information(const double *log_factorials, size_t size_a,
                                           size_t size_b, size_t row_count) {
    const double *f = log_factorials;
    double sum = 0, log_constant = f[size_a] + f[size_b] + f[row_count - size_a] +
                                   f[row_count - size_b] - f[row_count];
    for (size_t joint_count = size_a + size_b > row_count ? size_a + size_b - row_count : 1;
         joint_count <= min_size(size_a, size_b); joint_count++) {
        double log_probability = log_constant - f[joint_count] - f[size_a - joint_count] -
                                 f[size_b - joint_count] -
                                 f[row_count + joint_count - size_a - size_b];
        if (log_probability > -60)
            sum +=
                exp(log_probability) * compute_information_term((double)joint_count, (double)size_a,
                                                                (double)size_b, (double)row_count);
    }
    return sum;
}

static iolens_status compute_score(iolens_host *host, const iolens_points *points,
                                   iolens_labeling *labeling) {
    ContingencyTable table;
    double *log_factorials;
    TRY(build_ground_truth_contingency(host, points->all->rows, labeling, &table));
    if (table.row_count == 0)
        return IOLENS_OK;
    ALLOCATE(host, log_factorials, table.row_count + 1);
    for (size_t n = 2; n <= table.row_count; n++)
        log_factorials[n] = lgamma_r((double)n + 1, &(int){});
    double row_count = (double)table.row_count, information = 0, mean_entropy = 0,
           expected_information = 0;
    for (const SortItem *cell = table.cells; cell < table.cells + table.cell_count; cell++)
        information += compute_information_term(
            cell->index, table.class_sizes[0][contingency_get_label(*cell, 0)],
            table.class_sizes[1][contingency_get_label(*cell, 1)], row_count);
    for (int axis = 0; axis < 2; axis++)
        for (const double *size = table.class_sizes[axis];
             size < table.class_sizes[axis] + table.class_counts[axis]; size++)
            mean_entropy +=
                *size > 0 ? compute_information_term(*size, *size, *size, row_count) / 2 : 0;
    for (size_t i = 0; i < table.class_counts[0]; i++)
        for (size_t j = 0; j < table.class_counts[1]; j++)
            expected_information +=
                compute_expected_information(log_factorials, (size_t)table.class_sizes[0][i],
                                             (size_t)table.class_sizes[1][j], table.row_count);
    labeling->score =
        compute_adjusted_rand_index(&table) == 1
            ? 1
            : (information - expected_information) / (mean_entropy - expected_information);
    return IOLENS_OK;
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .score = compute_score};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "adjusted_mutual_info",
    .version = "1.0",
    .summary = "Agreement with known labels, by mutual information",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_NEEDS_KNOWN_LABELS | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
