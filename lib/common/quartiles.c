#include "common/quartiles.h"

#include "common/minmax.h"

#include <math.h>

typedef struct {
    const SortItem *items;
    size_t negative_count, zero_count, count; /* `count` includes the zeros; `items` does not. */
} SortedValues;

static double get_ranked_value(SortedValues values, size_t rank) {
    if (rank < values.negative_count)
        return decode_sort_key(values.items[rank].key);
    if (rank < values.negative_count + values.zero_count)
        return 0;
    return decode_sort_key(values.items[rank - values.zero_count].key);
}

static double compute_quantile(SortedValues values, double probability) {
    if (values.count == 0)
        return NAN;
    double position = probability * (double)(values.count - 1);
    size_t rank = (size_t)position;
    double below = get_ranked_value(values, rank);
    double above = get_ranked_value(values, min_size(rank + 1, values.count - 1));
    return below + (position - (double)rank) * (above - below);
}

Quartiles compute_sorted_quartiles(const SortItem *sorted, size_t count, size_t extra_zero_count) {
    SortedValues values = {sorted, 0, extra_zero_count, count + extra_zero_count};
    while (values.negative_count < count && decode_sort_key(sorted[values.negative_count].key) < 0)
        values.negative_count++;
    return (Quartiles){compute_quantile(values, 0.25), compute_quantile(values, 0.5),
                       compute_quantile(values, 0.75)};
}

Quartiles compute_quartiles(const double *values, size_t count, SortItem *scratch) {
    size_t present_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            scratch[present_count++].key = encode_sort_key(values[i]);
    sort_items(scratch, present_count);
    return compute_sorted_quartiles(scratch, present_count, 0);
}

double get_sorted_quantile(const SortItem *sorted, size_t count, double probability) {
    return compute_quantile((SortedValues){sorted, .count = count}, probability);
}
