#include "findings/load.h"

#include <math.h>

LoadColumns find_load_columns(const iolens_dataset *dataset, LoadKind kind) {
    static const char *const MEANINGS[LOAD_COUNT] = {IOLENS_MEANS_BYTES, IOLENS_MEANS_IO_TIME,
                                                     IOLENS_MEANS_METADATA_OPERATIONS,
                                                     IOLENS_MEANS_CORE_HOURS};
    size_t column = dataset->find_meaning(dataset, MEANINGS[kind]);
    if (column == IOLENS_NOT_FOUND && kind == LOAD_METADATA_CALLS)
        column = dataset->find_meaning(dataset, IOLENS_MEANS_METADATA_CALLS);
    if (column != IOLENS_NOT_FOUND || kind != LOAD_CORE_HOURS)
        return (LoadColumns){dataset, column, IOLENS_NOT_FOUND};
    size_t run_time = dataset->find_meaning(dataset, IOLENS_MEANS_RUN_TIME);
    if (run_time != IOLENS_NOT_FOUND)
        column = dataset->find_meaning(dataset, IOLENS_MEANS_PROCESSES);
    return (LoadColumns){dataset, column, run_time};
}

double get_row_load(LoadColumns columns, size_t row) {
    const iolens_dataset *dataset = columns.dataset;
    if (columns.amount == IOLENS_NOT_FOUND)
        return NAN;
    double amount = dataset->get_number(dataset, row, columns.amount);
    if (columns.seconds != IOLENS_NOT_FOUND)
        amount *= dataset->get_number(dataset, row, columns.seconds) / 3600;
    return amount > 0 ? amount : 0;
}

double sum_cluster_load(const iolens_dataset *dataset, const iolens_cluster *cluster,
                        LoadKind kind) {
    LoadColumns columns = find_load_columns(dataset, kind);
    double sum = 0;
    for (size_t i = 0; i < cluster->row_count && !isnan(sum); i++)
        sum += get_row_load(columns, cluster->rows[i]);
    return sum;
}
