#include "phases.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/try.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Phases outside the top ones get a short name above this size: with thousands of patterns, full
 * names would take quadratic space. */
enum { MAX_PATTERNS_IN_MINOR_NAME = 16 };

typedef struct {
    iolens_host *host;
    IdMap pattern_sets; /* Entry i is the label set hash of phase i. */
    ByteBuffer timeline;
    PhaseList *phases;
    char (*pattern_names)[PATTERN_NAME_SIZE];
    const char **sorted_names;
} PhaseBuilder;

static iolens_status add_segment_to_timeline(void *context, const Segment *segment) {
    PhaseBuilder *builder = context;
    if (segment->label_count == 0)
        return IOLENS_OK;
    const IdEntry *entry =
        id_map_find_or_add(builder->host, &builder->pattern_sets, segment->label_set_hash);
    if (!entry)
        return IOLENS_NO_MEMORY;
    PhaseInterval interval = {segment->start, segment->end,
                              (size_t)(entry - builder->pattern_sets.entries)};
    PhaseInterval *last =
        builder->timeline.length
            ? (PhaseInterval *)(builder->timeline.data + builder->timeline.length) - 1
            : nullptr;
    if (!last || last->phase_index != interval.phase_index || last->end != interval.start)
        return bytes_append(builder->host, &builder->timeline, &interval, sizeof interval);
    last->end = interval.end;
    return IOLENS_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static iolens_status name_segment_phase(void *context, const Segment *segment) {
    PhaseBuilder *builder = context;
    const IdEntry *entry = segment->label_count
                               ? id_map_find(&builder->pattern_sets, segment->label_set_hash)
                               : nullptr;
    Phase *phase =
        entry ? &builder->phases->phases[entry - builder->pattern_sets.entries] : nullptr;
    if (!phase || phase->name_offset)
        return IOLENS_OK;
    ByteBuffer *names = &builder->phases->names;
    phase->name_offset = names->length + 1;
    if (!phase->is_top && segment->label_count > MAX_PATTERNS_IN_MINOR_NAME) {
        char name[PATTERN_NAME_SIZE];
        snprintf(name, sizeof name, "%zu patterns", segment->label_count);
        return bytes_append(builder->host, names, name, strlen(name) + 1);
    }
    for (size_t i = 0; i < segment->label_count; i++)
        builder->sorted_names[i] = builder->pattern_names[segment->labels[i]];
    qsort(builder->sorted_names, segment->label_count, sizeof *builder->sorted_names,
          compare_names);
    for (size_t i = 0; i < segment->label_count; i++) {
        TRY(bytes_append(builder->host, names, " + ", i ? 3 : 0));
        TRY(bytes_append(builder->host, names, builder->sorted_names[i],
                         strlen(builder->sorted_names[i])));
    }
    return bytes_append(builder->host, names, "", 1);
}

static iolens_status mark_top_phases(iolens_host *host, PhaseList *phases, size_t top_count) {
    SortItem *items;
    ALLOCATE(host, items, 2 * phases->count);
    for (size_t i = 0; i < phases->timeline_length; i++)
        phases->phases[phases->timeline[i].phase_index].duration +=
            phases->timeline[i].end - phases->timeline[i].start;
    for (uint32_t i = 0; i < phases->count; i++) {
        items[i] = (SortItem){encode_sort_key(-phases->phases[i].duration), i};
        phases->io_time += phases->phases[i].duration;
    }
    sort_items(items, phases->count);
    for (size_t i = 0; i < min_size(top_count, phases->count); i++)
        phases->phases[items[i].index].is_top = true;
    return IOLENS_OK;
}

iolens_status compute_phases(iolens_host *host, const IdMap *patterns, const ByteBuffer *intervals,
                             size_t top_count, PhaseList *phases) {
    const Interval *items = (const Interval *)intervals->data;
    size_t interval_count = intervals->length / sizeof *items;
    PhaseBuilder builder = {.host = host, .phases = phases};
    TRY(split_intervals(host, items, interval_count, patterns->count, add_segment_to_timeline,
                        &builder));
    *phases = (PhaseList){.count = builder.pattern_sets.count,
                          .timeline = (PhaseInterval *)builder.timeline.data,
                          .timeline_length = builder.timeline.length / sizeof(PhaseInterval)};
    ALLOCATE(host, phases->phases, phases->count);
    TRY(mark_top_phases(host, phases, top_count));

    ALLOCATE(host, builder.pattern_names, patterns->count);
    ALLOCATE(host, builder.sorted_names, patterns->count);
    for (size_t i = 0; i < patterns->count; i++)
        format_pattern_name((AccessPattern)patterns->entries[i].id, builder.pattern_names[i]);
    return split_intervals(host, items, interval_count, patterns->count, name_segment_phase,
                           &builder);
}
