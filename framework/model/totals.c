#include "model/totals.h"

#include <math.h>

const AdditiveColumn ADDITIVE_COLUMNS[ADDITIVE_COLUMN_COUNT] = {{IOLENS_MEANS_BYTES, "bytes"},
                                                                {IOLENS_MEANS_IO_TIME, "I/O time"}};

Totals *compute_cluster_totals(Arena *arena, LabeledRows rows, const bool *is_selected) {
    Totals *totals = NEW(arena, Totals, rows.cluster_count + 1);
    for (size_t index = 0; index < ADDITIVE_COLUMN_COUNT; index++) {
        const Column *column =
            table_find_column_by_meaning(rows.table, ADDITIVE_COLUMNS[index].meaning);
        if (!column || column->type == IOLENS_CELL_TEXT) {
            for (size_t i = 0; i <= rows.cluster_count; i++)
                totals[i].sums[index] = NAN;
            continue;
        }
        for (size_t i = 0; i < rows.count; i++) {
            double value = column_get_number(column, rows.rows[i]);
            bool is_noise = !rows.labels || rows.labels[i] == IOLENS_NOISE;
            if (isfinite(value) && (!is_selected || is_selected[i]))
                totals[is_noise ? rows.cluster_count : (size_t)rows.labels[i]].sums[index] += value;
        }
    }
    return totals;
}
