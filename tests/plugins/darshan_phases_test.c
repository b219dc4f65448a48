#include "support/csv_assertions.h"
#include "support/log_writer.h"
#include "support/plugin_calls.h"
#include "timeline/intervals.h"

#define READ_PATTERN "POSIX, READ, UNIQUE, 0-100"
#define WRITE_PATTERN "POSIX, WRITE, UNIQUE, 0-100"
#define STDIO_PATTERN "STDIO, WRITE, UNIQUE"

static CsvRows ingest_log(const TestLog *log, const char *arguments) {
    log_write(log, "log");
    return parse_csv_rows(run_checked("iolens ingest darshan_phases log %s", arguments));
}

/* Returns "START-END PHASE; ...". */
static const char *format_timeline(const TestLog *log, const char *arguments) {
    CsvRows timeline = ingest_log(log, TEXT("--table timeline %s", arguments));
    StringList parts = {};
    for (size_t row = 0; row < timeline.row_count; row++)
        PUSH(&scratch, parts,
             TEXT("%g-%g %s", get_cell_number(timeline, row, "start"),
                  get_cell_number(timeline, row, "end"), get_cell_string(timeline, row, "phase")));
    return string_join(&scratch, parts, "; ");
}

static void add_read(TestLog *log, uint64_t file_id, int64_t rank, double start, double end) {
    log_add_record(log, POSIX, 4, POSIX_WORDS, file_id, rank,
                   TEXT("3=1 14=100 29=1 70=%f 74=%f", start, end));
}

TEST(test_pattern_names_match_paper) {
    static const struct {
        unsigned module;
        int64_t rank, processes;
        const char *values, *name;
    } CASES[] = {
        {POSIX, 0, 4, "4=5 19=4 21=4 39=5", "POSIX, WRITE, CONSECUTIVE, UNIQUE, 0-100"},
        {POSIX, 0, 4, "4=5 19=3 21=4 39=1 40=4", "POSIX, WRITE, SEQUENTIAL, UNIQUE, 0-1K"},
        {POSIX, -1, 4, "4=5 19=3 21=3 41=1 43=4", "POSIX, WRITE, SHARED, (1K-10K | 100K-1M)"},
        {POSIX, -1, 1, "4=1 21=1 48=1", "POSIX, WRITE, UNIQUE, 1G-PLUS"},
        {MPIIO, -1, 4, "5=2 7=1 3=2 35=5", "MPI-IO, WRITE, COLLECTIVE, SHARED, 4M-10M"},
        {MPIIO, 0, 4, "5=2 9=2 34=4", "MPI-IO, WRITE, INDEPENDENT, UNIQUE, 1M-4M"},
        {STDIO, -1, 4, "3=2", "STDIO, WRITE, SHARED"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        TestLog log = {.version = "3.41", .process_count = CASES[i].processes};
        if (CASES[i].module == POSIX)
            log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, CASES[i].rank,
                           TEXT("71=1.0 75=2.0 %s", CASES[i].values));
        else if (CASES[i].module == MPIIO)
            log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 1, CASES[i].rank,
                           TEXT("53=1.0 57=2.0 %s", CASES[i].values));
        else
            log_add_record(&log, STDIO, 2, STDIO_WORDS, 1, CASES[i].rank,
                           TEXT("19=1.0 23=2.0 %s", CASES[i].values));
        assert_string_equal(format_timeline(&log, ""), TEXT("1-2 %s", CASES[i].name));
    }
    TestLog log = {.version = "3.41"};
    add_read(&log, 1, 0, 1, 2);
    add_read(&log, 1, 3, 1, 2);
    assert_string_equal(format_timeline(&log, ""), "1-2 POSIX, READ, SHARED, 0-100");
}

TEST(test_phases_split_overlaps_and_keep_longest) {
    TestLog log = {.version = "3.41"};
    add_read(&log, 1, 0, 1, 3);
    add_read(&log, 2, 1, 2, 5);
    add_read(&log, 3, 1, 8, 9);
    add_read(&log, 4, 1, 0, 9); /* Start time 0 means no timestamps. */
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 5, 0, "4=1 15=100 39=1 71=4.0 75=7.5");
    assert_string_equal(format_timeline(&log, ""),
                        "1-4 " READ_PATTERN "; 4-5 " READ_PATTERN " + " WRITE_PATTERN
                        "; 5-7.5 " WRITE_PATTERN "; 8-9 " READ_PATTERN);
    CsvRows table = ingest_log(&log, "--set top=2");
    assert_row(table, 0, "ioTime=7.5 ioBytes=500 jobID=77");
    assert_near(get_cell_number(table, 0, READ_PATTERN), 400 / 7.5, 1e-12);
    assert_near(get_cell_number(table, 0, WRITE_PATTERN), 250 / 7.5, 1e-12);
    assert_int_equal(string_list_find(table.column_names, READ_PATTERN " + " WRITE_PATTERN),
                     table.column_names.count);
}

TEST(test_accesses_exclude_streams_small_patterns_and_posix_below_mpiio) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "4=1 15=9000 39=1 71=2.0 75=3.0");
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 1, 0, "3=1 15=9000 53=2.0 57=3.0");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 2, 0, "3=1 6=21 19=5.0 23=6.0");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 15920181672442173319U, 0,
                   "3=1 6=99999 19=1.0 23=9.0");
    const char *mpiio_phase = "2-3 MPI-IO, WRITE, INDEPENDENT, UNIQUE";
    assert_string_equal(format_timeline(&log, ""), mpiio_phase);
    assert_string_equal(format_timeline(&log, "--set min_share=0"),
                        TEXT("%s; 5-6 " STDIO_PATTERN, mpiio_phase));
    assert_string_equal(format_timeline(&log, "--set posix_below_mpiio=true"),
                        TEXT("%s + " WRITE_PATTERN, mpiio_phase));
}

TEST(test_bursts_follow_traces_and_heatmaps) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 2, "4=3 15=100 39=3 71=1.0 75=8.5");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 2, 2, "3=2 14=100 29=2 70=9.0 74=9.75");
    log_add_record(&log, DXT_POSIX, 1, 25, 1, 2,
                   "9=3 13=1.0 14=1.5 17=1.505 18=2.0 21=8.25 22=8.5");
    /* One of the two calls is not traced. */
    log_add_record(&log, DXT_POSIX, 1, 17, 2, 2, "10=1 13=9.0 14=9.25");
    log_add_record(&log, HEATMAP, 1, 26, 16592106915301738621U, 2,
                   "0=1.0 1=10 5=60 6=1 12=40 23=100");
    assert_string_equal(format_timeline(&log, ""), "1-8.5 " WRITE_PATTERN "; 9-9.75 " READ_PATTERN);
    assert_string_equal(format_timeline(&log, "--set times=bursts"),
                        "1-2 " WRITE_PATTERN "; 8.25-8.5 " WRITE_PATTERN "; 9-9.75 " READ_PATTERN);
    assert_string_equal(format_timeline(&log, "--set times=heatmap"),
                        "1-3 " WRITE_PATTERN "; 8-8.5 " WRITE_PATTERN "; 9-9.75 " READ_PATTERN);
    assert_contains(format_timeline(&log, "--set times=dxt --set burst_gap=0"),
                    "1-1.5 " WRITE_PATTERN "; 1.505-2 ");
}

TEST(test_phases_handle_100000_records) {
    TestLog log = {.version = "3.41", .words_per_stream = (size_t)1000 * STDIO_WORDS};
    for (int i = 0; i < 100000; i++)
        log_add_record(&log, STDIO, 2, STDIO_WORDS, (uint64_t)i, 0,
                       TEXT("3=1 19=%d.0 23=%d.0", 1 + i, 200001 - i));
    assert_string_equal(format_timeline(&log, ""), "1-200001 " STDIO_PATTERN);
}

typedef struct {
    const Interval *intervals;
    size_t count;
    double previous_end;
} SegmentCheck;

static iolens_status check_segment(void *context, const Segment *segment) {
    SegmentCheck *check = context;
    unsigned expected = 0, actual = 0;
    for (const Interval *interval = check->intervals; interval < check->intervals + check->count;
         interval++) {
        expected |= interval->start <= segment->start && interval->end >= segment->end
                        ? 1U << interval->label
                        : 0;
        assert_false((interval->start > segment->start && interval->start < segment->end) ||
                     (interval->end > segment->start && interval->end < segment->end));
    }
    for (size_t i = 0; i < segment->label_count; i++)
        actual ^= 1U << segment->labels[i];
    assert_true(actual == expected && segment->start == check->previous_end &&
                segment->start < segment->end);
    check->previous_end = segment->end;
    return IOLENS_OK;
}

TEST(test_split_intervals_reports_covering_labels) {
    iolens_random random = {13};
    for (size_t count = 1; count < 60; count++) {
        Interval *intervals = NEW(&scratch, Interval, count);
        double min_start = INFINITY, max_end = 0;
        for (size_t i = 0; i < count; i++) {
            double start = (double)draw_random_index(&random, 40);
            intervals[i] = (Interval){start, start + (double)draw_random_index(&random, 6),
                                      (uint32_t)draw_random_index(&random, 5)};
            min_start = fmin(min_start, start);
            max_end = fmax(max_end, intervals[i].end);
        }
        SegmentCheck check = {intervals, count, min_start};
        Call call;
        iolens_host *host = call_begin(&call, "test", nullptr, 1, 0);
        call_end(&call, split_intervals(host, intervals, count, 5, check_segment, &check),
                 &scratch);
        assert_true(check.previous_end == max_end);
    }
}

TEST(test_phases_of_example_logs_match_their_programs) {
    static const char *const EXPECTED_PHASES[][2] = {
        {"checkpoint", "MPI-IO, WRITE, COLLECTIVE, SHARED"},
        {"file_per_process", "POSIX, WRITE, CONSECUTIVE, UNIQUE"},
        {"random_reader", "POSIX, READ, UNIQUE"},
        {"text_logger", STDIO_PATTERN},
        {"small_files", "POSIX, WRITE, UNIQUE"},
        {"strided_writer", "POSIX, WRITE, SEQUENTIAL, SHARED"},
        {"restart", "POSIX, WRITE, CONSECUTIVE, UNIQUE"},
        {"scanner", "POSIX, READ, CONSECUTIVE, SHARED"}};
    CsvRows table =
        parse_csv_rows(run_checked("iolens ingest darshan_phases \"$SOURCE/examples/logs\""));
    CsvRows counters = read_csv_rows(SOURCE_DIR "/tests/data/recorded-counters.csv");
    size_t checked_count = 0;
    for (size_t i = 0; i < IOLENS_COUNT(EXPECTED_PHASES); i++) {
        CsvRows jobs = filter_csv_rows(table, "progName", EXPECTED_PHASES[i][0]);
        for (size_t row = 0; row < jobs.row_count; row++, checked_count++) {
            const char *longest_phase = jobs.column_names.items[jobs.column_names.count - 1],
                       *expected = EXPECTED_PHASES[i][1];
            for (size_t column = string_list_find(jobs.column_names, "ioBytes") + 1;
                 column < jobs.column_names.count; column++)
                longest_phase = get_cell_number(jobs, row, jobs.column_names.items[column]) >
                                        get_cell_number(jobs, row, longest_phase)
                                    ? jobs.column_names.items[column]
                                    : longest_phase;
            if (get_cell_number(
                    filter_csv_rows(counters, "jobID", get_cell_string(jobs, row, "jobID")), 0,
                    "numProc") == 1 &&
                strstr(expected, "SHARED"))
                expected = TEXT("%.*sUNIQUE", (int)(strlen(expected) - strlen("SHARED")), expected);
            assert_contains(longest_phase, expected);
            assert_null(strchr(longest_phase, '+'));
        }
    }
    assert_int_equal(checked_count, 360);
}

TEST_MAIN(CASE(test_pattern_names_match_paper), CASE(test_phases_split_overlaps_and_keep_longest),
          CASE(test_accesses_exclude_streams_small_patterns_and_posix_below_mpiio),
          CASE(test_bursts_follow_traces_and_heatmaps), CASE(test_phases_handle_100000_records),
          CASE(test_split_intervals_reports_covering_labels),
          CASE(test_phases_of_example_logs_match_their_programs))
