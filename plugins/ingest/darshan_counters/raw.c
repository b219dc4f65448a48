/* Reduces each counter over a log's records with the operation that preserves its meaning. */
#include "raw.h"

#include "common/try.h"
#include "darshan/id_map.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_COUNTERS = DARSHAN_MAX_INTEGERS + DARSHAN_MAX_REALS,
    TOP_VALUE_COUNT = 4,
    NAME_SIZE = 64
};

/* REDUCE_ARGMAX: the value from the record whose key counter is largest. REDUCE_MOST_FREQUENT: see
 * FrequencyTable. */
typedef enum {
    REDUCE_SUM,
    REDUCE_MAX,
    REDUCE_EARLIEST,
    REDUCE_ARGMAX,
    REDUCE_MOST_FREQUENT
} Reduction;

/* The four most frequent sizes or strides: four groups of `width` values, then their counts. */
typedef struct {
    size_t first_index, width;
    IdMap values;    /* Maps a value to its 1-based index in `rows`. */
    ByteBuffer rows; /* Of doubles: a count, then `width` values. */
} FrequencyTable;

typedef struct {
    iolens_host *host;
    const DarshanModuleInfo *info;
    size_t counter_count, record_count;
    Reduction reductions[MAX_COUNTERS];
    size_t key_indexes[MAX_COUNTERS];
    double results[MAX_COUNTERS], max_keys[MAX_COUNTERS];
    FrequencyTable frequency_tables[2];
} CounterReducer;

static const char *get_counter_name(const DarshanModuleInfo *info, size_t index) {
    return index < info->integers.count ? info->integers.names[index]
                                        : info->reals.names[index - info->integers.count];
}

static void select_reduction(CounterReducer *reducer, size_t index) {
    static const struct {
        const char *substring, *key_name;
        Reduction reduction;
    } REDUCTIONS[] = {
        {"START_TIMESTAMP", nullptr, REDUCE_EARLIEST},
        {"OPEN_TIMESTAMP", nullptr, REDUCE_EARLIEST},
        {"TIMESTAMP", nullptr, REDUCE_MAX},
        {"READ_TIME_SIZE", "MAX_READ_TIME", REDUCE_ARGMAX},
        {"WRITE_TIME_SIZE", "MAX_WRITE_TIME", REDUCE_ARGMAX},
        {"_RANK", "SLOWEST_RANK_TIME", REDUCE_ARGMAX},
        {"ACCESS", nullptr, REDUCE_MOST_FREQUENT},
        {"STRIDE", nullptr, REDUCE_MOST_FREQUENT},
        {"MAX_", nullptr, REDUCE_MAX},
        {"ALIGNMENT", nullptr, REDUCE_MAX},
        {"MODE", nullptr, REDUCE_MAX},
        {"DEVICE", nullptr, REDUCE_MAX},
        {"RENAMED_FROM", nullptr, REDUCE_MAX},
        {"NDIMS", nullptr, REDUCE_MAX},
        {"NPOINTS", nullptr, REDUCE_MAX},
        {"TYPE", nullptr, REDUCE_MAX},
        {"CHUNK_SIZE", nullptr, REDUCE_MAX},
        {"CELL_SIZE", nullptr, REDUCE_MAX},
        {"USE_", nullptr, REDUCE_MAX},
        {"IS_RECORD", nullptr, REDUCE_MAX},
        {"SIZE_AT_OPEN", nullptr, REDUCE_MAX},
    };
    const DarshanModuleInfo *info = reducer->info;
    for (size_t i = 0; i < IOLENS_COUNT(REDUCTIONS); i++) {
        if (!strstr(get_counter_name(info, index), REDUCTIONS[i].substring))
            continue;
        reducer->reductions[index] = REDUCTIONS[i].reduction;
        if (REDUCTIONS[i].key_name)
            reducer->key_indexes[index] =
                darshan_find_counter(info->reals, REDUCTIONS[i].key_name, 0);
        return;
    }
}

static void init_reducer(CounterReducer *reducer) {
    static const char *const FREQUENCY_COUNTERS[][2] = {{"ACCESS1_ACCESS", "ACCESS1_COUNT"},
                                                        {"STRIDE1_STRIDE", "STRIDE1_COUNT"}};
    DarshanCounters integers = reducer->info->integers;
    reducer->counter_count = integers.count + reducer->info->reals.count;
    for (size_t i = 0; i < reducer->counter_count; i++) {
        select_reduction(reducer, i);
        reducer->results[i] = NAN;
        reducer->max_keys[i] = -INFINITY;
    }
    for (size_t i = 0; i < IOLENS_COUNT(FREQUENCY_COUNTERS); i++) {
        size_t first_index = darshan_find_counter(integers, FREQUENCY_COUNTERS[i][0], 0);
        reducer->frequency_tables[i] = (FrequencyTable){
            first_index,
            .width = (darshan_find_counter(integers, FREQUENCY_COUNTERS[i][1], 0) - first_index) /
                     TOP_VALUE_COUNT};
    }
}

static iolens_status add_frequencies(iolens_host *host, FrequencyTable *frequencies,
                                     const int64_t *integers) {
    for (size_t slot = 0; frequencies->width && slot < TOP_VALUE_COUNT; slot++) {
        const int64_t *values = integers + frequencies->first_index + slot * frequencies->width;
        int64_t count =
            integers[frequencies->first_index + TOP_VALUE_COUNT * frequencies->width + slot];
        if (count <= 0)
            continue;
        IdEntry *entry = id_map_find_or_add(host, &frequencies->values, (uint64_t)values[0]);
        if (!entry)
            return IOLENS_NO_MEMORY;
        for (size_t i = 0; !entry->integer_value && i <= frequencies->width; i++)
            TRY(bytes_append(host, &frequencies->rows, &(double){i ? (double)values[i - 1] : 0},
                             sizeof(double)));
        entry->integer_value =
            entry->integer_value ? entry->integer_value : frequencies->values.count;
        ((double *)frequencies->rows.data)[(entry->integer_value - 1) * (frequencies->width + 1)] +=
            (double)count;
    }
    return IOLENS_OK;
}

static void add_value(CounterReducer *reducer, size_t index, double value,
                      const DarshanRecord *record) {
    double *result = &reducer->results[index];
    Reduction reduction = reducer->reductions[index];
    if (reduction == REDUCE_ARGMAX &&
        record->reals[reducer->key_indexes[index]] > reducer->max_keys[index]) {
        reducer->max_keys[index] = record->reals[reducer->key_indexes[index]];
        *result = value;
    } else if (reduction == REDUCE_SUM) {
        *result = isnan(*result) ? value : *result + value;
    } else if (reduction == REDUCE_EARLIEST && *result > 0 && value > 0) { /* 0 means never. */
        *result = fmin(*result, value);
    } else if (reduction == REDUCE_EARLIEST || reduction == REDUCE_MAX) {
        *result = fmax(*result, value);
    }
}

static iolens_status add_record(void *context, const DarshanRecord *record) {
    CounterReducer *reducer = context;
    size_t integer_count = reducer->info->integers.count;
    if (reducer->record_count++ == 0)
        init_reducer(reducer);
    for (size_t i = 0; i < reducer->counter_count; i++) {
        double value =
            i < integer_count ? (double)record->integers[i] : record->reals[i - integer_count];
        if (value >= 0)
            add_value(reducer, i, value, record);
    }
    TRY(add_frequencies(reducer->host, &reducer->frequency_tables[0], record->integers));
    return add_frequencies(reducer->host, &reducer->frequency_tables[1], record->integers);
}

/* Ties are broken in favor of the larger value. */
static void write_most_frequent(const FrequencyTable *frequencies, double *results) {
    size_t width = frequencies->width;
    for (size_t slot = 0; width && slot < TOP_VALUE_COUNT; slot++) {
        double *best = nullptr;
        for (size_t i = 0; i < frequencies->values.count; i++) {
            double *row = (double *)frequencies->rows.data + i * (width + 1);
            if (row[0] > 0 &&
                (!best || row[0] > best[0] || (row[0] == best[0] && row[1] > best[1])))
                best = row;
        }
        for (size_t i = 0; i < width; i++)
            results[frequencies->first_index + slot * width + i] = best ? best[1 + i] : 0;
        results[frequencies->first_index + TOP_VALUE_COUNT * width + slot] = best ? best[0] : 0;
        if (best)
            best[0] = 0;
    }
}

iolens_status add_raw_counters(DarshanLog *log, iolens_table *table) {
    for (DarshanModule module = 0; module <= DARSHAN_CP; module++) {
        const DarshanModuleInfo *info = &DARSHAN_MODULES[module];
        CounterReducer reducer = {.host = log->host, .info = info};
        iolens_status status = darshan_visit_records(log, module, add_record, &reducer);
        /* run_read has already failed for a required module, or warned for an optional one. */
        if (status > IOLENS_REFUSED)
            return status;
        if (status == IOLENS_REFUSED) {
            reducer = (CounterReducer){.host = log->host, .info = info};
            init_reducer(&reducer);
        }
        for (size_t i = 0; reducer.record_count && i < IOLENS_COUNT(reducer.frequency_tables); i++)
            write_most_frequent(&reducer.frequency_tables[i], reducer.results);
        for (size_t i = 0; i < reducer.counter_count; i++) {
            char name[NAME_SIZE];
            snprintf(name, sizeof name, "%s_%s%s", info->prefix,
                     i < info->integers.count ? "" : "F_", get_counter_name(info, i));
            /* An absent layer means 0, except CP, which is missing from all logs since 3.0. */
            iolens_column column = {name, .type = module == DARSHAN_CP ? IOLENS_CELL_NUMBER
                                                                       : IOLENS_CELL_SPARSE};
            table->set_number(table, table->column(table, &column), reducer.results[i]);
        }
    }
    return IOLENS_OK;
}
