#include "servers.h"

#include "common/sort.h"
#include "common/try.h"

#include <stdlib.h>

TimeSeries *servers_find_or_add_series(ServerMetrics *servers, Quantity quantity, uint64_t key) {
    SeriesSet *series_set = &servers->by_quantity[quantity];
    size_t previous_count = series_set->keys.count;
    const IdEntry *entry = id_map_find_or_add(servers->host, &series_set->keys, key);
    if (!entry || (series_set->keys.count > previous_count &&
                   bytes_append(servers->host, &series_set->series, &(TimeSeries){.ost_index = -1},
                                sizeof(TimeSeries)) != IOLENS_OK))
        return nullptr;
    return get_series_array(series_set) + (entry - series_set->keys.entries);
}

size_t count_samples_before(const Sample *samples, size_t count, double time) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (samples[middle].time < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int compare_samples(const void *a, const void *b) {
    const Sample *left = a, *right = b;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left->values[0] > right->values[0]) - (left->values[0] < right->values[0]);
}

/* Keeps one sample per time, because exports may overlap. Returns the new count. */
static size_t sort_and_deduplicate(Sample *samples, size_t count) {
    size_t kept_count = 0;
    if (count)
        qsort(samples, count, sizeof *samples, compare_samples);
    for (size_t i = 0; i < count; i++)
        if (kept_count == 0 || samples[i].time != samples[kept_count - 1].time)
            samples[kept_count++] = samples[i];
    return kept_count;
}

static bool has_counter_decreased(const Sample *from, const Sample *to) {
    return to->values[0] < from->values[0] || to->values[1] < from->values[1];
}

/* Replaces counters with rates, each at the end time of its interval, and returns the new count.
 * Intervals with a counter reset are dropped. Zeros between two non-decreasing samples are a failed
 * measurement, not a reset. */
static size_t convert_to_rates(Sample *samples, size_t count, double unit) {
    size_t kept_count = 0;
    Sample previous = count ? samples[0] : (Sample){};
    for (size_t i = 1, next_nonzero = 0; i < count; i++) {
        Sample sample = samples[i];
        for (next_nonzero = next_nonzero < i ? i : next_nonzero;
             next_nonzero < count && samples[next_nonzero].values[0] == 0 &&
             samples[next_nonzero].values[1] == 0;)
            next_nonzero++;
        if (has_counter_decreased(&previous, &sample) && next_nonzero > i && next_nonzero < count &&
            !has_counter_decreased(&previous, &samples[next_nonzero]))
            continue;
        double seconds = (sample.time - previous.time) * unit;
        if (!has_counter_decreased(&previous, &sample))
            samples[kept_count++] = (Sample){sample.time,
                                             {(sample.values[0] - previous.values[0]) / seconds,
                                              (sample.values[1] - previous.values[1]) / seconds}};
        previous = sample;
    }
    return kept_count;
}

static iolens_status build_timeline(iolens_host *host, SeriesSet *series_set) {
    IdMap timestamps = {};
    for (size_t i = 0, count; i < series_set->keys.count; i++) {
        const Sample *samples = get_samples(&get_series_array(series_set)[i], &count);
        for (size_t j = 0; j < count; j++)
            if (!id_map_find_or_add(host, &timestamps, encode_sort_key(samples[j].time)))
                return IOLENS_NO_MEMORY;
    }
    ALLOCATE(host, series_set->timeline, timestamps.count);
    for (size_t i = 0; i < timestamps.count; i++)
        series_set->timeline[i].time = decode_sort_key(timestamps.entries[i].id);
    series_set->timeline_length = sort_and_deduplicate(series_set->timeline, timestamps.count);
    return IOLENS_OK;
}

static void accumulate_series(SeriesSet *series_set, const TimeSeries *series) {
    size_t count, timeline_index = 0;
    Sample *samples = get_samples(series, &count);
    for (size_t i = 0; i < count; i++) {
        while (series_set->timeline[timeline_index].time < samples[i].time)
            timeline_index++;
        samples[i].time = (double)timeline_index;
        for (size_t value_index = 0; value_index < 2; value_index++) {
            series_set->timeline[timeline_index].values[value_index] +=
                samples[i].values[value_index];
            samples[i].values[value_index] += i ? samples[i - 1].values[value_index] : 0;
        }
    }
}

iolens_status servers_finalize(ServerMetrics *servers) {
    for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        SeriesSet *series_set = &servers->by_quantity[quantity];
        for (size_t i = 0, count; i < series_set->keys.count; i++) {
            TimeSeries *series = &get_series_array(series_set)[i];
            Sample *samples = get_samples(series, &count);
            count = sort_and_deduplicate(samples, count);
            if (quantity != MDS_CPU)
                count = convert_to_rates(samples, count, quantity == OST_BYTES ? 0x1p30 : 1);
            series->samples.length = count * sizeof *samples;
        }
        TRY(build_timeline(servers->host, series_set));
        for (size_t i = 0; i < series_set->keys.count; i++)
            accumulate_series(series_set, &get_series_array(series_set)[i]);
    }
    return IOLENS_OK;
}
