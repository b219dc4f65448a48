#include "darshan/identity.h"

#include "common/minmax.h"
#include "darshan/selection.h"
#include "darshan/semantics.h"

#include <math.h>
#include <string.h>

enum { HASH_JOB, HASH_PROGRAM, HASH_TIMESTAMPS, HASH_FILES, HASH_RECORDS, HASH_UNROUNDED };

static uint64_t mix_integer(uint64_t hash, uint64_t value) {
    return iolens_random_next(&(iolens_random){hash ^ value});
}

static uint64_t mix_real(uint64_t hash, double value) {
    uint64_t bits;
    value = value == 0 || isnan(value) ? 0 : value;
    memcpy(&bits, &value, sizeof bits);
    return mix_integer(hash, bits);
}

/* value x scale, rounded as printf rounds: by the exact product, not by the rounded one. */
static double round_as_printed(double value, double scale) {
    double product = value * scale, rounded = rint(product);
    double error = fabs(product - rounded) == 0.5 ? fma(value, scale, -product) : 0;
    return error == 0 ? rounded : error > 0 ? ceil(product) : floor(product);
}

static uint64_t mix_seconds(uint64_t hash, double seconds) {
    return mix_real(hash, round_as_printed(seconds, 1e6));
}

void identity_add_record(IdentitySums *sums, const DarshanLog *log, DarshanModule module,
                         const DarshanRecord *record) {
    if (module > DARSHAN_MPIIO)
        return;
    const DarshanLayer *layer = &DARSHAN_MODULES[module].layer;
    ModuleSums unused = {};
    ModuleSums *totals = (int)module < IDENTITY_MODULE_COUNT ? &sums->modules[module] : &unused;
    uint64_t hash = mix_integer(mix_integer(module, record->id), (uint64_t)record->rank);
    for (int direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
        double bytes = darshan_get_counter(record, layer->bytes[direction]);
        double calls = darshan_sum_counters(record, layer->calls[direction]);
        double time = record->reals[layer->time[direction]];
        double end = record->reals[layer->end[direction]];
        end = end > 0 ? end + log->clock_origin : 0;
        totals->bytes[direction] += bytes;
        totals->calls[direction] += calls;
        totals->time[direction] += max_real(time, 0);
        totals->end[direction] = max_real(end, totals->end[direction]);
        hash = mix_seconds(mix_seconds(mix_real(mix_real(hash, bytes), calls), time), end);
        if (module == DARSHAN_POSIX)
            hash =
                mix_real(mix_real(hash, darshan_get_counter(record, POSIX_SEQ_READS + direction)),
                         darshan_get_counter(record, POSIX_CONSEC_READS + direction));
    }
    totals->meta_time += max_real(record->reals[layer->meta_time], 0);
    /* Hashed only if no other counter distinguishes runs: darshan-parser misprints META_TIME of
     * big-endian POSIX records before version 4. */
    if (record_count_bytes(module, record) == 0 && log->job.process_count == 1 && record->rank == 0)
        hash = mix_seconds(hash, record->reals[layer->meta_time]);
    if (!record->legacy)
        hash = mix_seconds(hash, record_get_time_span(module, record).end);
    hash = mix_real(hash, darshan_sum_counters(record, layer->opens));
    sums->record_hash +=
        mix_real(hash, module == DARSHAN_POSIX ? darshan_get_counter(record, POSIX_STATS) : 0);
}

void identity_add_file(IdentitySums *sums, uint64_t id) {
    sums->file_hash += darshan_is_standard_stream(id) ? 0 : mix_integer(0, id);
}

LogForm darshan_get_form(const DarshanLog *log) {
    return log->totals_only ? FORM_TOTAL_TEXT : log->is_text ? FORM_RECORD_TEXT : FORM_BINARY;
}

static uint64_t hash_job(const IdentitySums *sums, const DarshanJob *job) {
    /* darshan-parser subtracts two times since 1970, and prints four decimals. */
    double start = (double)job->start, duration = job->was_killed ? 0 : darshan_get_duration(job);
    duration = (start + (job->start_fraction + duration)) - (start + job->start_fraction);
    const int64_t fields[] = {job->version_number < DARSHAN_FIRST_2X ? 0 : job->id, job->user_id,
                              job->start, job->process_count};
    uint64_t hash = mix_real(0, round_as_printed(duration, 1e4));
    for (size_t i = 0; i < IOLENS_COUNT(fields); i++)
        hash = mix_integer(hash, (uint64_t)fields[i]);
    for (size_t module = 0; module < IDENTITY_MODULE_COUNT; module++)
        for (size_t direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++)
            hash = mix_real(mix_real(hash, sums->modules[module].bytes[direction]),
                            sums->modules[module].calls[direction]);
    return hash;
}

/* 0 without a name: darshan-parser prints none if the log has no mount table. */
static uint64_t hash_program(const DarshanJob *job) {
    char program[DARSHAN_PROGRAM_SIZE];
    darshan_get_program_name(job, program);
    uint64_t hash = 0;
    for (const char *character = program; *character; character++)
        hash = mix_integer(hash, (unsigned char)*character) | 1;
    return hash;
}

LogIdentity identity_compute(const IdentitySums *sums, const DarshanJob *job, LogForm form) {
    uint64_t timestamps = 0, unrounded = mix_real(0, job->start_fraction);
    double data_time = 0, meta_time = 0;
    for (size_t module = 0; module < IDENTITY_MODULE_COUNT; module++) {
        for (size_t direction = 0; direction < DARSHAN_DIRECTION_COUNT; direction++) {
            timestamps = mix_seconds(timestamps, sums->modules[module].end[direction]);
            data_time += sums->modules[module].time[direction];
        }
        meta_time += sums->modules[module].meta_time;
    }
    unrounded = mix_real(unrounded, data_time > 0 ? data_time : meta_time);
    return (LogIdentity){{
        [HASH_JOB] = hash_job(sums, job) | 1,
        [HASH_PROGRAM] = hash_program(job),
        [HASH_TIMESTAMPS] = form < FORM_SUMS ? timestamps | 1 : 0,
        [HASH_FILES] =
            form != FORM_TOTAL_TEXT && form != FORM_SUMS_OF_TOTALS ? sums->file_hash | 1 : 0,
        [HASH_RECORDS] = form <= FORM_RECORD_TEXT ? sums->record_hash | 1 : 0,
        [HASH_UNROUNDED] = form == FORM_BINARY || form >= FORM_SUMS ? unrounded | 1 : 0,
    }};
}
