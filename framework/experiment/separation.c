/* Removes the artifacts of repeated rows and tied values, then tests neighboring clusters. */
#include "experiment/separation.h"

#include "common/minmax.h"
#include "runtime/interrupt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_CLUSTER_ROW_COUNT = 6,
    MIN_CUT_ROW_COUNT = 20,
    MAX_SEED_COUNT = 16,
    MIN_DISTINCT_ROW_COUNT = 50,
    BOUND_NEIGHBOR_COUNT = 20
};
static const double MIN_POINT_MASS_SHARE = 0.05;

/* The rows with one value in a column, as a range of the rows sorted by that column. */
typedef struct {
    double value;
    size_t start, count;
} Level;

typedef LIST(Level) LevelList;
typedef LIST(size_t) LabelList;

typedef struct {
    double value;
    size_t row;
} Cell;

static int compare_rows(const void *a, const void *b, void *context) {
    const LabeledPoints *points = context;
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    if (points->labels[left] != points->labels[right])
        return points->labels[left] < points->labels[right] ? -1 : 1;
    for (size_t i = 0; i < points->column_count; i++)
        if (get_point(points, left)[i] != get_point(points, right)[i])
            return get_point(points, left)[i] < get_point(points, right)[i] ? -1 : 1;
    return 0;
}

static int compare_cells(const void *a, const void *b) {
    const Cell *left = a, *right = b;
    return left->value != right->value ? (left->value < right->value ? -1 : 1)
                                       : (left->row > right->row) - (left->row < right->row);
}

/* Returns the number of rows with each label, indexed by label + 1. */
static size_t *count_rows_by_label(Arena *arena, const LabeledPoints *points,
                                   size_t cluster_count) {
    size_t *counts = NEW(arena, size_t, cluster_count + 1);
    for (size_t row = 0; row < points->row_count; row++)
        counts[points->labels[row] + 1]++;
    return counts;
}

/* Returns the rows sorted by label and shuffled within each label. Copies of a row are not
 * independent observations, so they are dropped, unless there are few distinct rows or the row is
 * a point mass: at least half of its cluster and MIN_POINT_MASS_SHARE of all rows. */
static LabeledPoints select_rows(Arena *arena, LabeledPoints points, size_t cluster_count,
                                 iolens_random *random) {
    size_t *sizes = count_rows_by_label(arena, &points, cluster_count);
    size_t *order = NEW(arena, size_t, points.row_count), distinct_count = 0;
    size_t *copy_counts = NEW(arena, size_t, points.row_count);
    for (size_t row = 0; row < points.row_count; row++)
        order[row] = row;
    qsort_r(order, points.row_count, sizeof *order, compare_rows, &points);
    for (size_t i = 0; i < points.row_count; i++) {
        if (!i || compare_rows(&order[distinct_count - 1], &order[i], &points) != 0)
            order[distinct_count++] = order[i];
        copy_counts[distinct_count - 1]++;
    }
    size_t *rows = NEW(arena, size_t, points.row_count), row_count = 0;
    for (size_t i = 0, label_start = 0; i < distinct_count; i++) {
        int32_t label = points.labels[order[i]];
        label_start = i && label != points.labels[order[i - 1]] ? row_count : label_start;
        bool keeps_copies =
            distinct_count < MIN_DISTINCT_ROW_COUNT ||
            (2 * copy_counts[i] >= sizes[label + 1] &&
             (double)copy_counts[i] >= MIN_POINT_MASS_SHARE * (double)points.row_count);
        for (size_t copy = 0; copy < (keeps_copies ? copy_counts[i] : 1); copy++) {
            size_t index = label_start + iolens_random_next(random) % (row_count - label_start + 1);
            rows[row_count++] = rows[index];
            rows[index] = order[i];
        }
    }
    LabeledPoints selected = {NEW(arena, double, row_count *points.column_count),
                              NEW(arena, int32_t, row_count), row_count, points.column_count};
    for (size_t i = 0; i < row_count; i++) {
        selected.labels[i] = points.labels[rows[i]];
        memcpy(get_point(&selected, i), get_point(&points, rows[i]),
               points.column_count * sizeof(double));
    }
    return selected;
}

/* Returns the distance between the levels `index` and index + 1, or infinity if one is missing. */
static double get_level_gap(LevelList levels, size_t index) {
    return index < levels.count - 1 ? levels.items[index + 1].value - levels.items[index].value
                                    : INFINITY;
}

/* Returns the width that the rows at the minimum or maximum would occupy at the density next to
 * them, at most the column's range. Returns 0 if a gap separates them from the other rows. */
static double compute_censored_width(LevelList levels, bool is_maximum) {
    size_t last = levels.count - 1, neighbor_count = 0, offset = 0;
    Level bound = levels.items[is_maximum ? last : 0];
    double distance = 0;
    while (++offset < last && neighbor_count < BOUND_NEIGHBOR_COUNT) {
        Level level = levels.items[is_maximum ? last - offset : offset];
        neighbor_count += level.count;
        distance = fabs(level.value - bound.value);
    }
    if (2 * get_level_gap(levels, is_maximum ? last - 1 : 0) > distance)
        return 0;
    return fmin(distance * (double)bound.count / (double)neighbor_count,
                levels.items[last].value - levels.items[0].value);
}

/* Spreads tied values uniformly, so that neither the steps of a discrete column nor a point mass
 * at its bound form a valley. A value extends halfway to the next level, but no further than the
 * adjacent gap, which preserves gaps that are wider than a step. Binary columns are unchanged. */
static void dither_column(const LabeledPoints *points, size_t column, iolens_random *random) {
    Arena arena = {};
    Cell *cells = NEW(&arena, Cell, points->row_count);
    for (size_t row = 0; row < points->row_count; row++)
        cells[row] = (Cell){get_point(points, row)[column], row};
    qsort(cells, points->row_count, sizeof *cells, compare_cells);
    LevelList levels = {};
    for (size_t i = 0; i < points->row_count; i++) {
        if (!i || cells[i].value != cells[i - 1].value)
            PUSH(&arena, levels, {cells[i].value, i, 0});
        levels.items[levels.count - 1].count++;
    }
    for (size_t i = 0, last = levels.count - 1; levels.count > 2 && i <= last; i++) {
        Level level = levels.items[i];
        double lower_gap = get_level_gap(levels, i ? i - 1 : 1);
        double upper_gap = get_level_gap(levels, i < last ? i : i - 2);
        double below = fmin(lower_gap / 2, upper_gap), above = fmin(upper_gap / 2, lower_gap);
        below = i == 0 ? fmax(below, compute_censored_width(levels, false)) : below;
        above = i == last ? fmax(above, compute_censored_width(levels, true)) : above;
        for (size_t j = 0; level.count > 1 && j < level.count; j++)
            get_point(points, cells[level.start + j].row)[column] +=
                (below + above) * iolens_random_unit(random) - below;
    }
    arena_free(&arena);
}

/* Returns the squared distances between the clusters' means, as a square matrix. */
static double *compute_mean_distances(Arena *arena, const LabeledPoints *points,
                                      const size_t *sizes, size_t count) {
    size_t column_count = points->column_count;
    double *means = NEW(arena, double, count *column_count);
    double *distances = NEW(arena, double, count *count);
    for (size_t row = 0; row < points->row_count; row++)
        for (size_t i = 0, label = (size_t)points->labels[row];
             points->labels[row] >= 0 && i < column_count; i++)
            means[label * column_count + i] += get_point(points, row)[i] / (double)sizes[label];
    for (size_t i = 0; i < count * count; i++)
        distances[i] = compute_squared_distance(means + i / count * column_count,
                                                means + i % count * column_count, column_count);
    return distances;
}

/* Returns whether the Gabriel graph of the tested clusters' means has the edge (a, b). */
static bool are_neighbors(const Separation *separation, const double *distances, size_t a,
                          size_t b) {
    size_t count = separation->cluster_count;
    for (size_t i = 0; i < count; i++)
        if (separation->components[i] != NO_COMPONENT &&
            distances[a * count + i] + distances[b * count + i] < distances[a * count + b])
            return false;
    return true;
}

static void merge_components(Separation *separation, size_t a, size_t b) {
    for (size_t i = 0; i < separation->cluster_count; i++)
        if (separation->components[i] == max_size(a, b))
            separation->components[i] = min_size(a, b);
    separation->component_count--;
}

/* The test has little power below MIN_CUT_ROW_COUNT rows, so a missing valley does not show that
 * such a cluster is a cut. Marks it as untested, smallest first, so that it connects no others. */
static void exclude_inconclusive_clusters(Separation *separation, const LabeledPoints *points,
                                          const size_t *sizes, const double *distances) {
    size_t *components = separation->components, count = separation->cluster_count;
    for (size_t size = MIN_CLUSTER_ROW_COUNT; size < MIN_CUT_ROW_COUNT; size++) {
        for (size_t a = 0; a < count && !is_interrupted(); a++) {
            for (size_t b = 0; sizes[a] == size && components[a] != NO_COMPONENT && b < count;
                 b++) {
                if (a == b || components[b] == NO_COMPONENT ||
                    !are_neighbors(separation, distances, a, b) ||
                    has_density_valley(points, (int32_t)min_size(a, b), (int32_t)max_size(a, b)))
                    continue;
                components[a] = NO_COMPONENT;
                separation->component_count--;
            }
        }
    }
}

/* Assigns each of `members` to the side of the nearer seed, and returns the sum of squares between
 * the clusters' means within the two sides. `sides` is indexed by label. */
static double assign_sides(LabelList members, const size_t seeds[2], const size_t *sizes,
                           const double *distances, size_t cluster_count, int32_t *sides) {
    double sums[2] = {}, row_counts[2] = {};
    for (size_t i = 0; i < members.count; i++) {
        size_t label = members.items[i];
        const double *row = distances + label * cluster_count;
        int32_t side = sides[label] = label == seeds[1] || row[seeds[1]] < row[seeds[0]];
        row_counts[side] += (double)sizes[label];
        for (size_t j = 0; j < i; j++)
            if (sides[members.items[j]] == side)
                sums[side] +=
                    (double)(sizes[label] * sizes[members.items[j]]) * row[members.items[j]];
    }
    return sums[0] / row_counts[0] + sums[1] / row_counts[1];
}

/* Tests the most compact bisection of a component of at least 3 clusters, and splits the component
 * if there is a valley. A pair of small clusters can lack the rows to show a valley that the two
 * sides show together. Returns whether it was split. */
static bool bisect_component(Arena *arena, Separation *separation, size_t component,
                             LabeledPoints points, const size_t *sizes, const double *distances) {
    size_t count = separation->cluster_count, best_seeds[2] = {};
    LabelList members = {};
    for (size_t label = 0; label < count; label++)
        if (separation->components[label] == component)
            PUSH(arena, members, label);
    if (members.count < 3)
        return false;
    int32_t *sides = NEW(arena, int32_t, count);
    double min_sum = INFINITY;
    for (size_t i = 0; i < min_size(members.count, MAX_SEED_COUNT); i++) {
        for (size_t j = 0; j < i; j++) {
            const size_t seeds[] = {members.items[j], members.items[i]};
            double sum = assign_sides(members, seeds, sizes, distances, count, sides);
            if (sum < min_sum) {
                min_sum = sum;
                memcpy(best_seeds, seeds, sizeof seeds);
            }
        }
    }
    assign_sides(members, best_seeds, sizes, distances, count, sides);
    points.labels = arena_copy(arena, points.labels, points.row_count, sizeof(int32_t));
    for (int32_t *label = points.labels; label < points.labels + points.row_count; label++)
        *label = *label >= 0 && separation->components[*label] == component ? sides[*label] : -1;
    if (!has_density_valley(&points, 0, 1))
        return false;
    size_t lowest_labels[] = {NO_COMPONENT, NO_COMPONENT};
    for (size_t i = 0; i < members.count; i++) {
        size_t label = members.items[i], *lowest_label = &lowest_labels[sides[label]];
        separation->components[label] = *lowest_label = min_size(*lowest_label, label);
    }
    separation->component_count++;
    return true;
}

/* Replaces `separation` with a bisection of all nonempty clusters, if that has a valley. This finds
 * two groups that k has cut into clusters too small to be tested. */
static void bisect_all_clusters(Arena *arena, Separation *separation, LabeledPoints points,
                                const size_t *sizes, const double *distances) {
    size_t count = separation->cluster_count;
    Separation merged = {count, 1, NEW(arena, size_t, count)};
    for (size_t label = 0; label < count; label++)
        merged.components[label] = sizes[label] ? 0 : NO_COMPONENT;
    if (!bisect_component(arena, &merged, 0, points, sizes, distances))
        return;
    memcpy(separation->components, merged.components, count * sizeof(size_t));
    separation->component_count = merged.component_count;
}

Separation find_separation(Arena *arena, const LabeledPoints *points, size_t cluster_count) {
    Arena scratch = {};
    iolens_random random = {1};
    LabeledPoints selected = select_rows(&scratch, *points, cluster_count, &random);
    for (size_t column = 0; column < selected.column_count; column++)
        dither_column(&selected, column, &random);
    const size_t *sizes = count_rows_by_label(&scratch, &selected, cluster_count) + 1;
    size_t *components = NEW(arena, size_t, cluster_count);
    Separation separation = {cluster_count, .components = components};
    for (size_t i = 0; i < cluster_count; i++) {
        bool is_tested =
            points->row_count >= MIN_SEPARATION_ROW_COUNT && sizes[i] >= MIN_CLUSTER_ROW_COUNT;
        components[i] = is_tested ? i : NO_COMPONENT;
        separation.component_count += is_tested;
    }
    const double *distances = compute_mean_distances(&scratch, &selected, sizes, cluster_count);
    exclude_inconclusive_clusters(&separation, &selected, sizes, distances);
    for (size_t a = 0; a < cluster_count && !is_interrupted(); a++)
        for (size_t b = a + 1; components[a] != NO_COMPONENT && b < cluster_count; b++)
            if (components[b] != NO_COMPONENT && components[a] != components[b] &&
                are_neighbors(&separation, distances, a, b) &&
                !has_density_valley(&selected, (int32_t)a, (int32_t)b))
                merge_components(&separation, components[a], components[b]);
    for (size_t component = 0; component < cluster_count && !is_interrupted();)
        if (!bisect_component(&scratch, &separation, component, selected, sizes, distances))
            component++;
    if (separation.component_count < 2 && points->row_count >= MIN_SEPARATION_ROW_COUNT)
        bisect_all_clusters(&scratch, &separation, selected, sizes, distances);
    arena_free(&scratch);
    return separation;
}

size_t count_component_clusters(const Separation *separation, size_t label) {
    if (label >= separation->cluster_count || separation->components[label] == NO_COMPONENT)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < separation->cluster_count; i++)
        count += separation->components[i] == separation->components[label];
    return count;
}
