/* Parses fixed-size records: id, rank, optional file id, integers, reals, optional trailing words.
 */
#include "darshan/reader.h"

#include "common/try.h"

enum { MAX_MAPPINGS = 5, POSIX_1_FOPENS = 6 };

typedef struct {
    DarshanModule module;
    uint32_t version;
    size_t integer_count, real_count;
    CounterMapping integer_mappings[MAX_MAPPINGS], real_mappings[MAX_MAPPINGS];
} OldLayout;

/* For layouts without CLOSE_START_TIMESTAMP and OPEN_END_TIMESTAMP. */
#define SIX_TIMESTAMP_MAPPINGS {{0, 0, 3}, {3, 5, 12}}
#define OPEN_CLOSE_MAPPINGS {{0, 0, 1}, {1, 3, 1}}

/* clang-format off */
static const OldLayout OLD_LAYOUTS[] = {
    {DARSHAN_POSIX, 1, 68, 15, {{0, 0, 1}, {1, 3, 5}, {10, 8, 2}, {12, 13, 56}},
     SIX_TIMESTAMP_MAPPINGS},
    {DARSHAN_POSIX, 2, 64, 15, {{0, 0, 1}, {1, 3, 7}, {8, 13, 56}}, SIX_TIMESTAMP_MAPPINGS},
    {DARSHAN_POSIX, 3, 64, 17, {{0, 0, 1}, {1, 3, 7}, {8, 13, 56}}, {{0, 0, 17}}},
    {DARSHAN_MPIIO, 1, 51, 15, {{0, 0, 51}}, SIX_TIMESTAMP_MAPPINGS},
    {DARSHAN_MPIIO, 2, 51, 15, {{0, 0, 51}}, SIX_TIMESTAMP_MAPPINGS},
    {DARSHAN_STDIO, 1, 13, 15, {{0, 0, 1}, {1, 2, 12}}, {{0, 0, 15}}},
    {DARSHAN_H5F, 1, 1, 2, {{0, 0, 1}}, OPEN_CLOSE_MAPPINGS},
    {DARSHAN_H5F, 2, 1, 4, {{0, 0, 1}}, {{0, 0, 4}}},
    {DARSHAN_PNETCDF_FILE, 1, 2, 2, {{0, 0, 2}}, {{0, 0, 1}, {1, 4, 1}}},
    {DARSHAN_PNETCDF_FILE, 2, 2, 4, {{0, 0, 2}}, {{0, 0, 2}, {2, 3, 2}}},
};
/* clang-format on */

typedef struct {
    DarshanLog *log;
    DarshanModule module;
    DarshanRecordVisitor visit;
    void *context;
    const OldLayout *old_layout; /* NULL if the layout is that of the newest version. */
    size_t integers_offset, reals_offset, record_words;
    CounterArrays converted;
} RecordReader;

void reset_counters(CounterArrays *counters) {
    for (size_t i = 0; i < DARSHAN_MAX_INTEGERS; i++)
        counters->integers[i] = -1;
    for (size_t i = 0; i < DARSHAN_MAX_REALS; i++)
        counters->reals[i] = -1;
}

/* Converts `record` to the newest layout. Returns false if it must be skipped. */
static bool upgrade_record(RecordReader *reader, DarshanRecord *record) {
    /* Its bytes and times include stream I/O; darshan-parser also drops such a record. */
    if (reader->module == DARSHAN_POSIX && reader->old_layout->version == 1 &&
        record->integers[POSIX_1_FOPENS] > 0)
        return false;
    copy_counters(reader->old_layout->integer_mappings, record->integers,
                  reader->converted.integers);
    copy_counters(reader->old_layout->real_mappings, record->reals, reader->converted.reals);
    if (reader->module == DARSHAN_PNETCDF_FILE) { /* Independent and collective opens. */
        reader->converted.integers[1] = (int64_t)((uint64_t)reader->converted.integers[0] +
                                                  (uint64_t)reader->converted.integers[1]);
        reader->converted.integers[0] = -1;
    }
    record->integers = reader->converted.integers;
    record->reals = reader->converted.reals;
    return true;
}

static iolens_status parse_record(void *context, const void *data, size_t word_count,
                                  size_t *consumed_count) {
    RecordReader *reader = context;
    if (word_count < reader->record_words)
        return IOLENS_OK;
    *consumed_count = reader->record_words;
    const int64_t *words = data;
    DarshanRecord record = {(uint64_t)words[0],
                            (uint64_t)words[0],
                            words[1],
                            words + reader->integers_offset,
                            (const double *)data + reader->reals_offset,
                            nullptr};
    if (DARSHAN_MODULES[reader->module].has_file_id)
        record.file_id = reader->integers_offset > 2 ? (uint64_t)words[2] : 0;
    TRY(check_rank(reader->log, reader->module, record.rank));
    return reader->old_layout && !upgrade_record(reader, &record)
               ? IOLENS_OK
               : reader->visit(reader->context, &record);
}

iolens_status darshan_visit_records(DarshanLog *log, DarshanModule module,
                                    DarshanRecordVisitor visit, void *context) {
    if (log->job.version_number < DARSHAN_FIRST_3X &&
        (module == DARSHAN_POSIX || module == DARSHAN_MPIIO))
        return visit_legacy_records(log, module, visit, context);
    if (log->regions[module].length == 0)
        return IOLENS_OK;
    const DarshanModuleInfo *info = &DARSHAN_MODULES[module];
    uint32_t version = log->regions[module].version;
    RecordReader reader = {log, module, visit, .context = context};
    for (size_t i = 0; i < IOLENS_COUNT(OLD_LAYOUTS); i++)
        if (OLD_LAYOUTS[i].module == module && OLD_LAYOUTS[i].version == version)
            reader.old_layout = &OLD_LAYOUTS[i];
    reset_counters(&reader.converted);
    reader.integers_offset = get_counter_offset(module) - (module == DARSHAN_H5D && version == 1);
    reader.reals_offset =
        reader.integers_offset +
        (reader.old_layout ? reader.old_layout->integer_count : info->integers.count);
    reader.record_words = reader.reals_offset +
                          (reader.old_layout ? reader.old_layout->real_count : info->reals.count) +
                          info->trailing_word_count;
    return parse_region(log, module, parse_record, &reader);
}
