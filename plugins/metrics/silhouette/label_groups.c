#include "label_groups.h"

#include "common/minmax.h"
#include "common/try.h"

#include <string.h>

typedef struct {
    uint32_t *rows, *scratch, *bucket_starts;
    size_t row_count;
} RowOrder;

/* Stable counting sort by keys from -1 to key_count - 1. */
static void sort_rows(RowOrder *order, const int32_t *keys, size_t key_count) {
    memset(order->bucket_starts, 0, (key_count + 2) * sizeof *order->bucket_starts);
    for (size_t row = 0; row < order->row_count; row++)
        order->bucket_starts[(ptrdiff_t)keys[row] + 2]++;
    for (size_t key = 1; key <= key_count; key++)
        order->bucket_starts[key] += order->bucket_starts[key - 1];
    for (size_t i = 0; i < order->row_count; i++)
        order->scratch[order->bucket_starts[keys[order->rows[i]] + 1]++] = order->rows[i];
    *order = (RowOrder){order->scratch, order->rows, order->bucket_starts, order->row_count};
}

static void add_group(LabelGroups *groups, iolens_labeling *const *labelings, size_t row) {
    uint32_t *slots = groups->slots + groups->group_count++ * groups->labeling_count;
    for (size_t i = 0; i < groups->labeling_count; i++)
        slots[i] = (uint32_t)(groups->first_slots[i] + (size_t)(labelings[i]->labels[row] + 1));
}

static iolens_status allocate_groups(iolens_host *host, iolens_labeling *const *labelings,
                                     size_t group_count, size_t row_count, LabelGroups *groups) {
    size_t padded_count = ceil_div(row_count, LEAF_SIZE) * LEAF_SIZE;

    ALLOCATE(host, groups->weights, padded_count);
    ALLOCATE(host, groups->group_by_point, padded_count);
    ALLOCATE(host, groups->group_ends, group_count);
    ALLOCATE(host, groups->slots, group_count * groups->labeling_count);
    ALLOCATE(host, groups->first_slots, groups->labeling_count + 1);
    for (size_t i = 0; i < groups->labeling_count; i++)
        groups->first_slots[i + 1] = groups->first_slots[i] + 1 + labelings[i]->clusters;
    ALLOCATE(host, groups->slot_weights, groups->first_slots[groups->labeling_count]);
    return IOLENS_OK;
}

static void compute_slot_weights(LabelGroups *groups) {
    for (size_t group = 0, point = 0; group < groups->group_count; group++) {
        double weight = 0;
        for (; point < groups->group_ends[group]; point++)
            weight += groups->weights[point];
        for (size_t i = 0; i < groups->labeling_count; i++)
            groups->slot_weights[groups->slots[group * groups->labeling_count + i]] += weight;
    }
}

static iolens_status copy_dense_rows(iolens_host *host, const iolens_matrix *source,
                                     const uint32_t *rows, iolens_matrix *destination) {
    double *values;
    ALLOCATE(host, values, destination->rows * destination->columns);
    for (size_t i = 0; i < destination->rows; i++)
        add_scaled_row(source, rows[i], 1, values + i * destination->columns);
    destination->values = values;
    return IOLENS_OK;
}

static iolens_status copy_sparse_rows(iolens_host *host, const iolens_matrix *source,
                                      const uint32_t *rows, iolens_matrix *destination) {
    size_t *row_starts;
    uint32_t *columns;
    double *values;
    ALLOCATE(host, row_starts, destination->rows + 1);
    ALLOCATE(host, columns, source->row_starts[source->rows]);
    ALLOCATE(host, values, source->row_starts[source->rows]);
    for (size_t i = 0, entry_count = 0; i < destination->rows; row_starts[++i] = entry_count) {
        for (size_t entry = source->row_starts[rows[i]]; entry < source->row_starts[rows[i] + 1];
             entry++, entry_count++) {
            columns[entry_count] = source->cell_columns[entry];
            values[entry_count] = source->cell_values[entry];
        }
    }
    destination->row_starts = row_starts;
    destination->cell_columns = columns;
    destination->cell_values = values;
    return IOLENS_OK;
}

iolens_status label_groups_build(iolens_host *host, const iolens_points *points,
                                 iolens_labeling *const *labelings, size_t labeling_count,
                                 LabelGroups *groups) {
    size_t row_count = points->all->rows, dimension_count = points->all->columns, group_count = 1;
    RowOrder order = {.row_count = row_count};
    bool *starts_group;
    ALLOCATE(host, order.rows, row_count);
    ALLOCATE(host, order.scratch, row_count);
    ALLOCATE(host, order.bucket_starts, row_count + 2);
    ALLOCATE(host, starts_group, row_count);
    for (uint32_t row = 0; row < row_count; row++)
        order.rows[row] = row;
    sort_rows(&order, (const int32_t *)points->distinct_of, points->distinct->rows);
    for (size_t i = labeling_count; i-- > 0;)
        sort_rows(&order, labelings[i]->labels, labelings[i]->clusters);
    for (size_t i = 0; i < labeling_count; i++)
        for (size_t j = 1; j < row_count; j++)
            starts_group[j] |=
                labelings[i]->labels[order.rows[j]] != labelings[i]->labels[order.rows[j - 1]];
    for (size_t j = 1; j < row_count; j++)
        group_count += starts_group[j];

    *groups = (LabelGroups){.dimension_count = dimension_count, .labeling_count = labeling_count};
    TRY(allocate_groups(host, labelings, group_count, row_count, groups));
    for (size_t j = 0; j < row_count; j++) {
        size_t row = order.rows[j];
        bool is_new_group = j == 0 || starts_group[j];
        if (is_new_group)
            add_group(groups, labelings, row);
        if (is_new_group || points->distinct_of[row] != points->distinct_of[order.rows[j - 1]]) {
            order.scratch[groups->point_count] = (uint32_t)row;
            groups->group_by_point[groups->point_count++] = (uint32_t)(groups->group_count - 1);
            groups->group_ends[groups->group_count - 1] = groups->point_count;
        }
        groups->weights[groups->point_count - 1]++;
    }
    compute_slot_weights(groups);
    groups->points = (iolens_matrix){.rows = groups->point_count, .columns = dimension_count};
    return (points->all->values ? copy_dense_rows : copy_sparse_rows)(
        host, points->all, order.scratch, &groups->points);
}
