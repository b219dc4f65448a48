/* The training half defines a cylinder through both clusters and three intervals along its axis.
 * If the density along the axis is unimodal, the middle interval is at least as dense as one of the
 * outer two. Two binomial tests on the test half must both reject that. The cylinder counts rows of
 * every label, because the union of two clusters narrows at their boundary even in uniform data. */
#include "experiment/valley.h"

#include "common/minmax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPLIT_COUNT = 5,
    SOLVER_ITERATION_COUNT = 8,
    MIN_LOCAL_ROW_COUNT = 10,
    LOCAL_ROW_DIVISOR = 6,
    /* The histogram has the clusters' medians in FIRST_BIN and SECOND_BIN. */
    FIRST_BIN = 12,
    SECOND_BIN = 2 * FIRST_BIN,
    BIN_COUNT = 3 * FIRST_BIN + 1
};
static const double SIGNIFICANCE_LEVEL = 0.05, MAX_DENSITY_RATIO = 0.5, RADIUS_QUANTILE = 0.9,
                    RIDGE_FRACTION = 0.05;

typedef LIST(size_t) RowList;

typedef struct {
    Arena arena;
    const LabeledPoints *points;
    bool *is_training;
    RowList members[2]; /* The training rows that define each end of the cylinder. */
    double *means[2];
    double *weights; /* position = weights . (point - means[0]), which is 1 at means[1]. */
} Split;

typedef struct {
    size_t start, end; /* Bins; `end` is exclusive. */
} BinRange;

typedef struct {
    double count, width;
} Interval;

static int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Sorts `values`. */
static double compute_quantile(double *values, size_t count, double fraction) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(fraction * (double)count)];
}

static double compute_dot_product(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Assigns one of each two consecutive rows to the training half, which stratifies by label. The
 * order of the rows within a label is random. */
static void draw_training_rows(Split *split, const int32_t labels[2], iolens_random *random) {
    const LabeledPoints *points = split->points;
    split->is_training = NEW(&split->arena, bool, points->row_count);
    for (size_t row = 0; row < points->row_count; row++) {
        split->is_training[row] =
            row % 2 ? !split->is_training[row - 1] : iolens_random_unit(random) < 0.5;
        for (size_t side = 0; side < 2; side++)
            if (split->is_training[row] && points->labels[row] == labels[side])
                PUSH(&split->arena, split->members[side], row);
    }
}

/* Returns the `count` members of `side` that are nearest to `point`, and any tied with the last. */
static RowList list_nearest_members(Split *split, size_t side, const double *point, size_t count) {
    RowList members = split->members[side], nearest = {NEW(&split->arena, size_t, members.count)};
    double *distances = NEW(&split->arena, double, members.count);
    for (size_t i = 0; i < members.count; i++)
        distances[i] = compute_squared_distance(point, get_point(split->points, members.items[i]),
                                                split->points->column_count);
    double *sorted = arena_copy(&split->arena, distances, members.count, sizeof(double));
    qsort(sorted, members.count, sizeof *sorted, compare_doubles);
    for (size_t i = 0; i < members.count; i++)
        if (distances[i] <= sorted[min_size(count, members.count) - 1])
            nearest.items[nearest.count++] = members.items[i];
    return nearest;
}

/* Keeps the members around a locally closest pair of rows, for clusters that are not convex. */
static void keep_boundary_members(Split *split) {
    const double *closest[2] = {nullptr, get_point(split->points, split->members[1].items[0])};
    for (size_t i = 0; i < 4; i++)
        closest[i % 2] = get_point(
            split->points, list_nearest_members(split, i % 2, closest[1 - i % 2], 1).items[0]);
    for (size_t side = 0; side < 2; side++)
        split->members[side] = list_nearest_members(
            split, side, closest[side],
            max_size(MIN_LOCAL_ROW_COUNT, split->members[side].count / LOCAL_ROW_DIVISOR));
}

/* Returns the pooled covariance matrix of the members times `vector`. */
static double *multiply_by_covariance(Split *split, const double *vector) {
    size_t column_count = split->points->column_count;
    double *product = NEW(&split->arena, double, column_count);
    for (size_t side = 0; side < 2; side++) {
        RowList members = split->members[side];
        double offset = compute_dot_product(split->means[side], vector, column_count);
        for (size_t i = 0; i < members.count; i++) {
            const double *point = get_point(split->points, members.items[i]);
            double factor = (compute_dot_product(point, vector, column_count) - offset) /
                            (2 * (double)members.count);
            for (size_t column = 0; column < column_count; column++)
                product[column] += factor * (point[column] - split->means[side][column]);
        }
    }
    return product;
}

/* Sets `means`, and returns the mean variance of a column within a side. */
static double fit_means(Split *split) {
    size_t column_count = split->points->column_count;
    double variance = 0;
    for (size_t side = 0; side < 2; side++) {
        RowList members = split->members[side];
        double *mean = split->means[side] = NEW(&split->arena, double, column_count);
        for (size_t i = 0; i < members.count; i++)
            for (size_t column = 0; column < column_count; column++)
                mean[column] +=
                    get_point(split->points, members.items[i])[column] / (double)members.count;
        for (size_t i = 0; i < members.count; i++)
            variance += compute_squared_distance(get_point(split->points, members.items[i]), mean,
                                                 column_count) /
                        (double)(2 * members.count * column_count);
    }
    return variance;
}

/* Sets `weights` to Fisher's discriminant with a ridge penalty, by conjugate gradients. Returns
 * false if the means are equal. */
static bool fit_discriminant(Split *split) {
    size_t count = split->points->column_count;
    double variance = fit_means(split);
    double *difference = NEW(&split->arena, double, count);
    for (size_t i = 0; i < count; i++)
        difference[i] = split->means[1][i] - split->means[0][i];
    double *residual = arena_copy(&split->arena, difference, count, sizeof(double));
    double *direction = arena_copy(&split->arena, difference, count, sizeof(double));
    double *weights = split->weights = NEW(&split->arena, double, count);
    double norm = compute_dot_product(residual, residual, count), tolerance = 1e-12 * norm;
    double member_count = (double)(split->members[0].count + split->members[1].count);
    double ridge = (RIDGE_FRACTION + (double)count / member_count) * variance + 1e-6 * norm;
    for (size_t iteration = 0; iteration < SOLVER_ITERATION_COUNT && norm > tolerance;
         iteration++) {
        double *product = multiply_by_covariance(split, direction);
        for (size_t i = 0; i < count; i++)
            product[i] += ridge * direction[i];
        double step = norm / compute_dot_product(direction, product, count), previous_norm = norm;
        for (size_t i = 0; i < count; i++) {
            weights[i] += step * direction[i];
            residual[i] -= step * product[i];
        }
        norm = compute_dot_product(residual, residual, count);
        for (size_t i = 0; i < count; i++)
            direction[i] = residual[i] + norm / previous_norm * direction[i];
    }
    double scale = compute_dot_product(weights, difference, count);
    for (size_t i = 0; scale > 0 && i < count; i++)
        weights[i] /= scale;
    return scale > 0;
}

/* Returns the position of `row` along the axis, and its squared distance from the axis. */
static double project_onto_axis(const Split *split, size_t row, double *squared_distance) {
    const double *point = get_point(split->points, row), *start = split->means[0];
    double position = 0, sum = 0;
    for (size_t i = 0; i < split->points->column_count; i++)
        position += split->weights[i] * (point[i] - start[i]);
    for (size_t i = 0; i < split->points->column_count; i++) {
        double offset = point[i] - start[i] - position * (split->means[1][i] - start[i]);
        sum += offset * offset;
    }
    *squared_distance = sum;
    return position;
}

/* Counts the cylinder's rows by position: histograms[0] for the test half, [1] for training. */
static void fill_histograms(Split *split, double histograms[2][BIN_COUNT]) {
    double medians[2];
    double squared_radius = 1e-12 * compute_squared_distance(split->means[0], split->means[1],
                                                             split->points->column_count);
    for (size_t side = 0; side < 2; side++) {
        RowList members = split->members[side];
        double *positions = NEW(&split->arena, double, members.count);
        double *distances = NEW(&split->arena, double, members.count);
        for (size_t i = 0; i < members.count; i++)
            positions[i] = project_onto_axis(split, members.items[i], &distances[i]);
        medians[side] = compute_quantile(positions, members.count, 0.5);
        squared_radius =
            fmax(squared_radius, compute_quantile(distances, members.count, RADIUS_QUANTILE));
    }
    for (size_t row = 0; medians[1] > medians[0] && row < split->points->row_count; row++) {
        double squared_distance, position = project_onto_axis(split, row, &squared_distance);
        double bin =
            (double)FIRST_BIN * (1 + (position - medians[0]) / (medians[1] - medians[0])) + 0.5;
        if (squared_distance <= squared_radius && bin >= 0 && bin < (double)BIN_COUNT)
            histograms[split->is_training[row]][(size_t)bin]++;
    }
}

static Interval sum_bins(const double *histogram, BinRange range) {
    Interval interval = {.width = (double)(range.end - range.start)};
    for (size_t bin = range.start; bin < range.end; bin++)
        interval.count += histogram[bin];
    return interval;
}

/* Finds the range around center_bin that is most significantly denser than valley_range, without
 * overlapping it. Returns its variance-stabilized z-score. */
static double find_peak(const double *histogram, BinRange valley_range, size_t center_bin,
                        BinRange *peak_range) {
    Interval valley = sum_bins(histogram, valley_range);
    double best_score = -INFINITY;
    for (BinRange range = {center_bin, center_bin + 1};
         range.end <= valley_range.start || range.start >= valley_range.end;
         range.start--, range.end++) {
        Interval peak = sum_bins(histogram, range);
        double score = 2 * (sqrt(peak.count * valley.width) - sqrt(valley.count * peak.width)) /
                       sqrt(peak.width + valley.width);
        if (score > best_score) {
            best_score = score;
            *peak_range = range;
        }
    }
    return best_score;
}

/* Returns whether `valley` is significantly less dense than `peak` by an exact binomial test, and
 * has at most MAX_DENSITY_RATIO of its density. */
static bool is_less_dense(Interval valley, Interval peak) {
    if (valley.count / valley.width > MAX_DENSITY_RATIO * peak.count / peak.width)
        return false;
    double total = valley.count + peak.count, odds = valley.width / peak.width;
    double log_probability = -total * log1p(odds), p_value = exp(log_probability);
    for (size_t i = 1; i <= (size_t)valley.count; i++) {
        log_probability += log(odds * (total - (double)i + 1) / (double)i);
        p_value += exp(log_probability);
    }
    return p_value <= SIGNIFICANCE_LEVEL;
}

static bool test_split(Split *split) {
    if (!fit_discriminant(split))
        return false;
    double histograms[2][BIN_COUNT] = {}, best_score = -INFINITY;
    fill_histograms(split, histograms);
    BinRange best_valley = {}, best_peaks[2] = {};
    for (size_t start = FIRST_BIN + 1; start < SECOND_BIN; start++) {
        for (size_t end = start + 2; end <= SECOND_BIN; end++) {
            BinRange valley = {start, end}, peaks[2] = {};
            double score = fmin(find_peak(histograms[1], valley, FIRST_BIN, &peaks[0]),
                                find_peak(histograms[1], valley, SECOND_BIN, &peaks[1]));
            if (score > best_score) {
                best_score = score;
                best_valley = valley;
                memcpy(best_peaks, peaks, sizeof peaks);
            }
        }
    }
    Interval valley = sum_bins(histograms[0], best_valley);
    return is_less_dense(valley, sum_bins(histograms[0], best_peaks[0])) &&
           is_less_dense(valley, sum_bins(histograms[0], best_peaks[1]));
}

static bool test_splits(const LabeledPoints *points, const int32_t labels[2], bool is_local) {
    iolens_random random = {1};
    size_t votes[2] = {};
    while (max_size(votes[false], votes[true]) <= SPLIT_COUNT / 2) {
        Split split = {.points = points};
        draw_training_rows(&split, labels, &random);
        bool has_members = split.members[0].count && split.members[1].count;
        if (has_members && is_local)
            keep_boundary_members(&split);
        votes[has_members && test_split(&split)]++;
        arena_free(&split.arena);
    }
    return votes[true] > votes[false];
}

bool has_density_valley(const LabeledPoints *points, int32_t first_label, int32_t second_label) {
    const int32_t labels[] = {first_label, second_label};
    return test_splits(points, labels, false) || test_splits(points, labels, true);
}
