/* Writes synthetic Darshan logs for scalability benchmarks. Each log depends only on the seed and
 * its index.
 *
 *   generate_logs year DIRECTORY COUNT [FIRST [SEED]]   a year of jobs, in DIRECTORY/YEAR/MONTH/DAY
 *   generate_logs wide FILE RANKS                       one job with 10 files for each rank
 *   generate_logs trace FILE MIB                        one job with that much DXT trace
 */
#include "generate_file.h"

#include "base/paths.h"
#include "base/string_utils.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { YEAR_START = 1767225600, YEAR_SECONDS = 365 * 86400, LOGS_PER_LAUNCH = 4, OST_COUNT = 248 };
enum { READ, WRITE };

typedef struct {
    const char *program;
    double request_size, calls, read_share, sequential, consecutive; /* Typical, for one file. */
    int64_t max_processes, max_files;
    Region interface;
    bool is_shared;
} Workload;

static const Workload WORKLOADS[] = {
    {"checkpoint", 8e6, 400, 0, 1, 1, 8192, 3, MPIIO, true},
    {"restart", 4e6, 300, 1, 1, 0.9, 4096, 2, MPIIO, true},
    {"strided_writer", 3e4, 2e4, 0, 0.95, 0, 1024, 1, POSIX, true},
    {"file_per_process", 1e6, 200, 0.05, 1, 1, 32, 2, POSIX, false},
    {"random_reader", 6e4, 3e4, 1, 0.45, 0.01, 4, 4, POSIX, false},
    {"small_files", 2e3, 2, 0.5, 0.5, 0.5, 2, 60, POSIX, false},
    {"text_logger", 90, 5e4, 0.02, 1, 1, 4, 3, STDIO, false},
    {"scanner", 2e6, 2e3, 1, 1, 1, 1, 6, POSIX, false}, /* Without MPI: a log for each process. */
};

typedef struct {
    Job job;
    Workload workload;  /* With values drawn for this job. */
    int64_t file_count; /* Per rank, or in total if the files are shared. */
    /* In a launch with one log for each process. Each process has its own files, because logs with
     * identical content are counted once. */
    int64_t process_index;
    bool has_trace;
    iolens_random random;
} LogSpec;

/* Returns a random value between 1 / `factor` and `factor`. */
static double draw_scale_factor(iolens_random *random, double factor) {
    return pow(factor, iolens_random_unit(random) + iolens_random_unit(random) - 1);
}

static int64_t draw_log_uniform(iolens_random *random, int64_t max) {
    return (int64_t)pow((double)max + 1, iolens_random_unit(random));
}

static int64_t count_recorded_ranks(const LogSpec *spec) {
    return spec->workload.is_shared ? 1 : spec->job.process_count;
}

static int64_t compute_file_id(const LogSpec *spec, int64_t rank, int64_t file_index) {
    int64_t process = spec->process_index + rank;
    iolens_random hash = {
        (uint64_t)(spec->job.id << 32 | (process * spec->file_count + file_index))};
    return (int64_t)iolens_random_next(&hash);
}

static size_t find_size_bin(double size) {
    static const double EDGES[] = {100,    1024,   10240,   102400, 0x1p20,
                                   0x4p20, 0xap20, 0x64p20, 0x1p30};
    size_t bin = 0;
    while (bin < IOLENS_COUNT(EDGES) && size > EDGES[bin])
        bin++;
    return bin;
}

/* Counter indexes of a module, after id and rank. Pairs are {read, write}. */
typedef struct {
    size_t integer_count, real_count, calls[2], bytes[2], sizes[2], start[2], end[2], time[2], meta,
        slowest;
} CounterLayout;

static const CounterLayout LAYOUTS[REGION_COUNT] = {
    [POSIX] = {69, 17, {3, 4}, {14, 15}, {29, 39}, {1, 2}, {5, 6}, {8, 9}, 10, 14},
    [MPIIO] = {51, 17, {4, 5}, {14, 15}, {19, 29}, {1, 2}, {5, 6}, {8, 9}, 10, 14},
    [STDIO] = {14, 15, {2, 3}, {7, 6}, {0, 0}, {6, 5}, {10, 9}, {2, 1}, 0, 12},
};

/* The generator is seeded with the file id, so that all layers get the same values. */
static void add_counters(const LogSpec *spec, Region region, int64_t id, int64_t rank) {
    enum { SEEKS = 5, STATS = 6, CONSECUTIVE = 18, SEQUENTIAL = 20 };
    const CounterLayout *layout = &LAYOUTS[region];
    const Workload *workload = &spec->workload;
    iolens_random random = {(uint64_t)id};
    Word *record = log_append_words(2 + layout->integer_count + layout->real_count);
    Word *integers = record + 2, *reals = integers + layout->integer_count;
    record[0].integer = id;
    record[1].integer = rank;
    double rank_count = workload->is_shared ? (double)spec->job.process_count : 1;
    double total_calls =
        rank_count * workload->calls * (spec->has_trace ? 1 : draw_scale_factor(&random, 2));
    double run_time = (double)spec->job.run_time;
    integers[region == MPIIO].integer = (int64_t)rank_count; /* Opens. */
    reals[layout->meta].real = 1e-3 * rank_count * draw_scale_factor(&random, 10);
    for (size_t direction = READ; direction <= WRITE; direction++) {
        double calls = ceil(total_calls *
                            (direction == READ ? workload->read_share : 1 - workload->read_share));
        if (calls == 0)
            continue;
        integers[layout->calls[direction]].integer = (int64_t)calls;
        integers[layout->bytes[direction]].integer = (int64_t)(calls * workload->request_size);
        if (region != STDIO)
            integers[layout->sizes[direction] + find_size_bin(workload->request_size)].integer =
                (int64_t)calls;
        reals[layout->start[direction]].real =
            spec->has_trace ? 1 : run_time * 0.2 * draw_scale_factor(&random, 2);
        reals[layout->end[direction]].real =
            spec->has_trace ? run_time : run_time * 0.7 * draw_scale_factor(&random, 1.4);
        reals[layout->time[direction]].real =
            fmin(0.1 * run_time * rank_count,
                 calls * (2e-5 + workload->request_size / 4e8) * draw_scale_factor(&random, 3));
        reals[layout->slowest].real +=
            workload->is_shared ? reals[layout->time[direction]].real / rank_count : 0;
        if (region != POSIX)
            continue;
        integers[CONSECUTIVE + direction].integer = (int64_t)((calls - 1) * workload->consecutive);
        integers[SEQUENTIAL + direction].integer = (int64_t)((calls - 1) * workload->sequential);
        integers[SEEKS].integer += workload->consecutive < 0.5 ? (int64_t)calls : 0;
        integers[STATS].integer = (int64_t)rank_count;
    }
}

static void add_stripes(const LogSpec *spec, int64_t id, int64_t rank) {
    int64_t count = spec->workload.is_shared ? 8 : 1, size = 1 << 20;
    const int64_t version_1_record[] = {id, rank, OST_COUNT, 1, 0, size, count};
    const int64_t version_2_record[] = {id, rank, 1, count, size, count, 0, 0, 0, -1, 0, 0, 0};
    size_t bytes = spec->job.is_version_3_21 ? sizeof version_1_record : sizeof version_2_record;
    memcpy(log_append_words(bytes / sizeof(Word)),
           spec->job.is_version_3_21 ? version_1_record : version_2_record, bytes);
    for (int64_t i = 0; i < count; i++)
        log_append_words(1)->integer = (int64_t)(((uint64_t)id + (uint64_t)i) % OST_COUNT);
}

/* Writes, in bursts of 100 calls that start each 0.05 s on all ranks. */
static void add_trace(LogSpec *spec, int64_t id, int64_t rank) {
    enum { HEADER_WORDS = 13, WRITES = 11, WORDS_PER_CALL = 4, CALLS_PER_BURST = 100 };
    int64_t calls = (int64_t)spec->workload.calls, size = (int64_t)spec->workload.request_size;
    Word *words = log_append_words(HEADER_WORDS + WORDS_PER_CALL * (size_t)calls);
    words[0].integer = id;
    words[1].integer = rank;
    words[WRITES].integer = calls;
    words += HEADER_WORDS;
    for (int64_t i = 0; i < calls; i++, words += WORDS_PER_CALL) {
        int64_t burst = i / CALLS_PER_BURST;
        words[0].integer = i * size;
        words[1].integer = size;
        words[2].real = 1 + 0.05 * (double)burst + 1e-4 * (double)(i % CALLS_PER_BURST);
        words[3].real = words[2].real + 9e-5 * iolens_random_unit(&spec->random);
    }
}

static void add_file(LogSpec *spec, Region region, int64_t rank, int64_t file_index) {
    Region interface = spec->workload.interface;
    int64_t id = compute_file_id(spec, rank, file_index),
            record_rank = spec->workload.is_shared ? -1 : rank;
    char name[128];
    if (region == NAMES) {
        snprintf(name, sizeof name, "/%s/u%jd/%jd/part-%jd.%jd",
                 interface == STDIO ? "home" : "scratch", (intmax_t)spec->job.user_id,
                 (intmax_t)spec->job.id, (intmax_t)(spec->process_index + rank),
                 (intmax_t)file_index);
        log_append_name(id, name);
    } else if (region == interface || (region == POSIX && interface == MPIIO)) {
        add_counters(spec, region, id, record_rank);
    } else if (region == LUSTRE && interface != STDIO) {
        add_stripes(spec, id, record_rank);
    } else if (region == DXT_POSIX && spec->has_trace) {
        add_trace(spec, id, rank);
    }
}

static void write_log(const char *path, LogSpec spec) {
    log_begin(path, &spec.job);
    for (Region region = NAMES; region < REGION_COUNT; region++) {
        for (int64_t rank = 0; rank < count_recorded_ranks(&spec); rank++) {
            for (int64_t file_index = 0; file_index < spec.file_count; file_index++)
                add_file(&spec, region, rank, file_index);
            log_end_stream(region);
        }
    }
    log_end();
}

static LogSpec make_log_spec(uint64_t seed, int64_t log_index) {
    iolens_random random = {seed << 40 | (uint64_t)log_index / LOGS_PER_LAUNCH};
    const Workload *workload = &WORKLOADS[iolens_random_next(&random) % IOLENS_COUNT(WORKLOADS)];
    bool is_per_process = workload->max_processes == 1;
    int64_t id =
        1000000 + (is_per_process ? log_index / LOGS_PER_LAUNCH * LOGS_PER_LAUNCH : log_index);
    random.state = iolens_random_next(&random) ^ (uint64_t)id;
    LogSpec spec = {.job = {.id = id, .program = workload->program}, .workload = *workload};
    spec.process_index = is_per_process ? log_index % LOGS_PER_LAUNCH : 0;
    spec.job.is_version_3_21 = iolens_random_unit(&random) < 0.3;
    spec.job.user_id = 1000 + draw_log_uniform(&random, 500);
    spec.job.start = YEAR_START + (int64_t)(iolens_random_next(&random) % YEAR_SECONDS);
    spec.job.run_time = 10 * draw_log_uniform(&random, 4000);
    spec.job.process_count = draw_log_uniform(&random, workload->max_processes);
    spec.file_count = draw_log_uniform(&random, workload->max_files);
    spec.workload.request_size = ceil(workload->request_size * draw_scale_factor(&random, 6));
    spec.workload.calls = workload->calls * draw_scale_factor(&random, 20);
    spec.workload.read_share = fabs(workload->read_share - pow(iolens_random_unit(&random), 8) / 4);
    spec.workload.consecutive *= 1 - pow(iolens_random_unit(&random), 4) / 4;
    return spec;
}

static void write_year(const char *root, int64_t count, int64_t first_index, uint64_t seed) {
    for (int64_t log_index = first_index; log_index < first_index + count; log_index++) {
        Arena arena = {};
        LogSpec spec = make_log_spec(seed, log_index);
        struct tm day;
        gmtime_r(&(time_t){spec.job.start}, &day);
        const char *directory = arena_format(&arena, "%s/%d/%d/%d", root, day.tm_year + 1900,
                                             day.tm_mon + 1, day.tm_mday);
        if (!create_directories(&arena, directory))
            err(1, "%s", directory);
        write_log(arena_format(&arena, "%s/u%jd_%s_id%jd-%jd.darshan", directory,
                               (intmax_t)spec.job.user_id, spec.job.program, (intmax_t)spec.job.id,
                               (intmax_t)log_index),
                  spec);
        arena_free(&arena);
    }
}

int main(int argc, char **argv) {
    enum { TRACED_RANKS = 8, CALL_BYTES = 32, CALLS_PER_SECOND = 2000 };
    int64_t size = argc > 3 ? strtoll(argv[3], nullptr, 10) : 0;
    LogSpec spec = {
        {false, 1001, 1, YEAR_START, 3600, size, "large"}, WORKLOADS[3], .file_count = 10};
    if (size > 0 && string_equals(argv[1], "year")) {
        write_year(argv[2], size, argc > 4 ? strtoll(argv[4], nullptr, 10) : 0,
                   argc > 5 ? strtoull(argv[5], nullptr, 10) : 1);
    } else if (size > 0 && string_equals(argv[1], "wide")) {
        write_log(argv[2], spec);
    } else if (size > 0 && string_equals(argv[1], "trace")) {
        int64_t calls = (size << 20) / TRACED_RANKS / CALL_BYTES;
        spec.job.process_count = TRACED_RANKS;
        spec.job.run_time = 2 + calls / CALLS_PER_SECOND;
        spec.workload.calls = (double)calls;
        spec.workload.read_share = 0;
        spec.file_count = spec.has_trace = true;
        write_log(argv[2], spec);
    } else {
        errx(2, "usage: year DIRECTORY COUNT [FIRST [SEED]] | wide FILE RANKS | trace FILE MIB");
    }
    return 0;
}
