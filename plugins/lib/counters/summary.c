#include "counters/summary.h"

#include "common/try.h"
#include "darshan/selection.h"

#include <math.h>
#include <stdio.h>

/* Stores outlive their logs. A change to the layout, or to the meaning of a field, raises this
 * number and the plugin's version, and keeps a decoder for the earlier format. */
enum { FORMAT = 2 };

static void encode_job(WireWriter *out, const Run *run) {
    const DarshanJob *job = &run->job;
    char program[DARSHAN_PROGRAM_SIZE];
    darshan_get_program_name(job, program);
    const int64_t integers[] = {job->version_number, job->user_id, job->id,
                                job->process_count,  job->start,   job->is_partial};
    const char *strings[] = {job->version, run->path, program, run->file_system};
    for (size_t i = 0; i < IOLENS_COUNT(integers); i++)
        wire_put_varint(out, (uint64_t)integers[i]);
    wire_put_varint(out, run->scope);
    for (size_t i = 0; i < IOLENS_COUNT(strings); i++)
        wire_put_string(out, strings[i]);
    wire_put_real(out, job->start_fraction);
    wire_put_real(out, job->run_time);
}

/* Returns the scope; in format 1, whether the log had only totals. */
static uint64_t decode_job(WireReader *in, Run *run) {
    DarshanJob *job = &run->job;
    job->version_number = (int)wire_get_varint(in);
    job->user_id = (int64_t)wire_get_varint(in);
    job->id = (int64_t)wire_get_varint(in);
    job->process_count = (int64_t)wire_get_varint(in);
    job->start = (int64_t)wire_get_varint(in);
    job->is_partial = wire_get_varint(in);
    uint64_t scope = wire_get_varint(in);
    const char *version = wire_get_string(in);
    run->path = wire_get_string(in);
    job->command = wire_get_string(in);
    const char *file_system = wire_get_string(in);
    run->file_system = file_system ? file_system : "";
    job->start_fraction = wire_get_real(in);
    job->run_time = wire_get_real(in);
    snprintf(job->version, sizeof job->version, "%s", version ? version : "");
    in->failed |= !version || !run->path || !job->command || job->process_count < 1 ||
                  job->process_count > INT32_MAX || scope >= SCOPE_COUNT ||
                  !isfinite(job->start_fraction);
    return scope;
}

iolens_status summary_encode(iolens_host *host, const Run *run, iolens_state *summary) {
    WireWriter out = {.host = host};
    wire_put_varint(&out, FORMAT);
    encode_job(&out, run);
    for (size_t i = 0; i < IOLENS_COUNT(run->identity.hashes); i++)
        wire_put_varint(&out, run->identity.hashes[i]);
    wire_put_reals(&out, &run->totals, sizeof run->totals);
    wire_put_reals(&out, &run->io_totals, sizeof run->io_totals);
    wire_put_varint(&out, run->osts.count);
    for (size_t i = 0; i < run->osts.count; i++)
        wire_put_varint(&out, run->osts.entries[i].id);
    size_t file_count = run->scope == SCOPE_RUN ? 0 : run->file_count;
    wire_put_varint(&out, file_count);
    for (size_t i = 0; i < file_count; i++) {
        const FileUsage *file = &run->files[i];
        wire_put_varint(&out, file->id);
        wire_put_varint(&out, file->interfaces);
        wire_put_real(&out, file->bytes);
        wire_put_real(&out, file->process_count);
        wire_put_real(&out, file->stripe_count);
    }
    *summary = (iolens_state){out.bytes, out.length};
    return out.failed ? IOLENS_NO_MEMORY : IOLENS_OK;
}

static iolens_status decode_counters(iolens_host *host, WireReader *in, LogScope scope, Run *run) {
    run->scope = scope;
    for (size_t i = 0; i < IOLENS_COUNT(run->identity.hashes); i++)
        run->identity.hashes[i] = wire_get_varint(in);
    wire_get_reals(in, &run->totals, sizeof run->totals);
    wire_get_reals(in, &run->io_totals, sizeof run->io_totals);
    run->osts.count = wire_get_count(in);
    ALLOCATE(host, run->osts.entries, run->osts.count);
    for (size_t i = 0; i < run->osts.count; i++)
        run->osts.entries[i].id = wire_get_varint(in);
    run->file_count = wire_get_count(in);
    ALLOCATE(host, run->files, run->file_count);
    for (size_t i = 0; i < run->file_count; i++) {
        FileUsage *file = &run->files[i];
        file->id = wire_get_varint(in);
        file->interfaces = (unsigned)wire_get_varint(in);
        file->bytes = wire_get_real(in);
        file->process_count = wire_get_real(in);
        file->stripe_count = wire_get_real(in);
    }
    return IOLENS_OK;
}

iolens_status summary_decode(iolens_host *host, iolens_state summary, Run *run) {
    WireReader in = {summary.bytes, summary.length, false};
    *run = (Run){};
    uint64_t format = wire_get_varint(&in), scope = decode_job(&in, run);
    in.failed |= format < 1 || format > FORMAT;
    if (!in.failed)
        TRY(format == FORMAT ? decode_counters(host, &in, (LogScope)scope, run)
                             : summary_decode_format_1(host, &in, scope != 0, run));
    if (in.failed) {
        host->fail(host, IOLENS_REFUSED,
                   "its summary is damaged, or from a newer version of the plugin; ingest the log "
                   "again");
        return IOLENS_REFUSED;
    }
    run_finalize(run);
    return IOLENS_OK;
}
