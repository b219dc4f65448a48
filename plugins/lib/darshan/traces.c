/* Parses the time-resolved modules: heatmaps and DXT traces. */
#include "darshan/reader.h"

#include "common/minmax.h"
#include "common/try.h"

typedef struct {
    DarshanLog *log;
    DarshanModule module;
    DarshanHeatmapVisitor visit_heatmap;
    DarshanTraceVisitor visit_trace;
    void *context;
    DarshanTrace trace;
    uint64_t remaining_calls[DARSHAN_DIRECTION_COUNT]; /* In the current record. */
} TraceParser;

static iolens_status parse_heatmap(void *context, const void *data, size_t word_count,
                                   size_t *consumed_count) {
    enum { BIN_WIDTH = 2, BIN_COUNT = 3, HEADER_WORDS = 6 };
    /* Hashes of "heatmap:POSIX" etc. Anonymizing a log does not change them. */
    static const uint64_t IDS[] = {[DARSHAN_POSIX] = 16592106915301738621U,
                                   [DARSHAN_STDIO] = 3989511027826779520U,
                                   [DARSHAN_MPIIO] = 3668870418325792824U};
    const TraceParser *parser = context;
    const int64_t *words = data;
    if (word_count < HEADER_WORDS || (uint64_t)words[BIN_COUNT] > (word_count - HEADER_WORDS) / 2)
        return IOLENS_OK;
    size_t bin_count = (size_t)words[BIN_COUNT];
    *consumed_count = HEADER_WORDS + 2 * bin_count;
    TRY(check_rank(parser->log, DARSHAN_HEATMAP, words[1]));
    /* A binary log stores the write bins first; text has the read bins first. */
    size_t reads_offset = parser->log->regions[DARSHAN_HEATMAP].buffer.data ? 0 : bin_count;
    DarshanHeatmap heatmap = {
        0,
        words[1],
        ((const double *)data)[BIN_WIDTH],
        bin_count,
        {words + HEADER_WORDS + reads_offset, words + HEADER_WORDS + bin_count - reads_offset}};
    for (; heatmap.module < IOLENS_COUNT(IDS); heatmap.module++)
        if (IDS[heatmap.module] == (uint64_t)words[0] && words[0])
            return parser->visit_heatmap(parser->context, &heatmap);
    return IOLENS_OK;
}

iolens_status darshan_visit_heatmaps(DarshanLog *log, DarshanHeatmapVisitor visit, void *context) {
    return parse_region(log, DARSHAN_HEATMAP, parse_heatmap,
                        &(TraceParser){log, .visit_heatmap = visit, .context = context});
}

static bool has_remaining_calls(const TraceParser *parser) {
    return parser->remaining_calls[DARSHAN_WRITE] || parser->remaining_calls[DARSHAN_READ];
}

/* A record can be gigabytes long, so its header is parsed first, then its calls in chunks. */
static iolens_status parse_trace(void *context, const void *data, size_t word_count,
                                 size_t *consumed_count) {
    enum { WRITES = 11, READS = 12, HEADER_WORDS = 13, START_IN_SEGMENT = 2 };
    TraceParser *parser = context;
    DarshanTrace *trace = &parser->trace;
    const uint64_t *words = data;
    if (!has_remaining_calls(parser)) {
        if (word_count < HEADER_WORDS)
            return IOLENS_OK;
        *consumed_count = HEADER_WORDS;
        *trace = (DarshanTrace){words[0], (int64_t)words[1], .stride = trace->stride};
        parser->remaining_calls[DARSHAN_WRITE] = words[WRITES];
        parser->remaining_calls[DARSHAN_READ] = words[READS];
        return check_rank(parser->log, parser->module, trace->rank);
    }
    if (word_count < trace->stride)
        return IOLENS_OK;
    DarshanDirection direction =
        parser->remaining_calls[DARSHAN_WRITE] ? DARSHAN_WRITE : DARSHAN_READ;
    trace->is_continuation = trace->call_count > 0 && trace->direction == direction;
    trace->direction = direction;
    trace->call_count = min_size(parser->remaining_calls[direction], word_count / trace->stride);
    trace->times = (const double *)data + START_IN_SEGMENT;
    parser->remaining_calls[direction] -= trace->call_count;
    *consumed_count = trace->call_count * trace->stride;
    return parser->visit_trace(parser->context, trace);
}

iolens_status darshan_visit_traces(DarshanLog *log, DarshanModule module, DarshanTraceVisitor visit,
                                   void *context) {
    /* The newest versions add a thread id to each call. */
    bool has_thread_ids = log->regions[module].version == DARSHAN_MODULES[module].newest_version;
    TraceParser parser = {log, module, .visit_trace = visit, .context = context,
                          .trace = {.stride = has_thread_ids ? 5 : 4}};
    TRY(parse_region(log, module, parse_trace, &parser));
    return has_remaining_calls(&parser) ? REFUSE(log, "damaged: the %s data ends within a record",
                                                 DARSHAN_MODULES[module].name)
                                        : IOLENS_OK;
}
