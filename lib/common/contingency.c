#include "common/contingency.h"

void contingency_count_cells(ContingencyTable *table) {
    sort_items(table->cells, table->row_count);
    for (size_t i = 0; i < table->row_count; i++) {
        SortItem row = table->cells[i];
        if (table->cell_count == 0 || table->cells[table->cell_count - 1].key != row.key)
            table->cells[table->cell_count++] = (SortItem){row.key, 0};
        table->cells[table->cell_count - 1].index++;
        table->class_sizes[0][contingency_get_label(row, 0)]++;
        table->class_sizes[1][contingency_get_label(row, 1)]++;
    }
}

static double count_pairs(double count) {
    return count * (count - 1) / 2;
}

double compute_adjusted_rand_index(const ContingencyTable *table) {
    double joint_pairs = 0, pairs[2] = {};
    for (size_t i = 0; i < table->cell_count; i++)
        joint_pairs += count_pairs(table->cells[i].index);
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < table->class_counts[side]; i++)
            pairs[side] += count_pairs(table->class_sizes[side][i]);
    if (joint_pairs == pairs[0] && joint_pairs == pairs[1])
        return 1;
    double expected = pairs[0] * pairs[1] / count_pairs((double)table->row_count);
    return (joint_pairs - expected) / ((pairs[0] + pairs[1]) / 2 - expected);
}
