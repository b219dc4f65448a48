#include "common/kd_partition.h"

#include "common/minmax.h"

#include <math.h>

enum { SAMPLED_PAIR_COUNT = 24 };

static const KeyedRow *draw_random_item(KdTreeBuilder *builder, const KeyedRow *items,
                                        size_t count) {
    return &items[(iolens_random_next(&builder->random) >> 32) * count >> 32];
}

/* Returns the dimension with the largest spread. The spread sums square roots of sampled
 * differences, which makes it robust to the outliers that are common in counter data. */
static size_t select_split_dimension(KdTreeBuilder *builder, const KeyedRow *items, size_t count) {
    size_t dimension_count = builder->dimension_count, best_dimension = 0;
    for (size_t i = 0; i < dimension_count; i++)
        builder->spreads[i] = 0;
    for (size_t pair = 0; pair < SAMPLED_PAIR_COUNT; pair++) {
        const double *a =
            builder->points + draw_random_item(builder, items, count)->row * dimension_count;
        const double *b =
            builder->points + draw_random_item(builder, items, count)->row * dimension_count;
        for (size_t i = 0; i < dimension_count; i++)
            builder->spreads[i] += sqrt(fabs(a[i] - b[i]));
    }
    for (size_t i = 1; i < dimension_count; i++)
        best_dimension =
            builder->spreads[i] > builder->spreads[best_dimension] ? i : best_dimension;
    return best_dimension;
}

/* Branch-free. Moves the items with key < pivot to the front, and returns their count. */
static size_t partition_items(KeyedRow *items, size_t count, double pivot) {
    size_t below_count = 0;
    for (size_t i = 0; i < count; i++) {
        KeyedRow item = items[i];
        items[i] = items[below_count];
        items[below_count] = item;
        below_count += item.key < pivot;
    }
    return below_count;
}

/* Quickselect: moves the select_count smallest keys to the front. */
static void select_smallest(KdTreeBuilder *builder, KeyedRow *items, size_t count,
                            size_t select_count) {
    while (select_count > 0 && select_count < count) {
        double a = draw_random_item(builder, items, count)->key,
               b = draw_random_item(builder, items, count)->key;
        double pivot = max_real(
            min_real(a, b), min_real(max_real(a, b), draw_random_item(builder, items, count)->key));
        size_t below_count = partition_items(items, count, pivot);
        if (below_count >= select_count) {
            count = below_count;
            continue;
        }
        if (below_count == 0)
            below_count =
                min_size(select_count, partition_items(items, count, nextafter(pivot, INFINITY)));
        items += below_count;
        count -= below_count;
        select_count -= below_count;
    }
}

static void build_subtree(KdTreeBuilder *builder, KeyedRow *items, size_t count,
                          size_t first_leaf) {
    if (count <= builder->leaf_size)
        return;
    size_t left_count = get_left_child_size(count, builder->leaf_size);
    size_t right_leaf = first_leaf + left_count / builder->leaf_size;
    size_t dimension = select_split_dimension(builder, items, count);
    for (size_t i = 0; i < count; i++)
        items[i].key = builder->points[items[i].row * builder->dimension_count + dimension];
    select_smallest(builder, items, count, left_count);
    if (builder->splits) {
        double right_minimum = INFINITY;
        for (size_t i = left_count; i < count; i++)
            right_minimum = min_real(right_minimum, items[i].key);
        builder->splits[right_leaf] = (KdSplit){dimension, right_minimum};
    }
    build_subtree(builder, items, left_count, first_leaf);
    build_subtree(builder, items + left_count, count - left_count, right_leaf);
}

void partition_kd_tree(KdTreeBuilder *builder, KeyedRow *items, size_t count) {
    build_subtree(builder, items, count, 0);
}
