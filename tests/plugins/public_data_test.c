/* Tests on public data sets that cannot be committed to the repository. See IOLENS_SHARED_DIR. */
#include "base/name_index.h"
#include "support/csv_assertions.h"
#include "support/plugin_calls.h"
#include "timeline/intervals.h"

#include <unistd.h>

TEST(test_counters_match_darshan_parser_on_public_logs) {
    CsvRows table = ingest_separately("darshan_counters", "\"$SHARED\"/logs/public/v*");
    CsvRows expected = read_csv_rows(SHARED_DIR "/logs/public-expected.csv");
    assert_int_equal(expected.row_count, 102);
    for (size_t row = 0; row < expected.row_count; row++)
        assert_matches_parser(table, expected, row);
}

TEST(test_text_reader_matches_public_logs) {
    CsvRows texts = ingest_separately("darshan_counters --strict", "\"$SHARED\"/logs/text/*");
    assert_int_equal(texts.row_count, 21);
    for (size_t row = 0; row < texts.row_count; row++) {
        const char *path = get_cell_string(texts, row, "log");
        CsvRows log =
            parse_csv_rows(run_checked("name=$(basename '%s'); iolens ingest darshan_counters "
                                       "\"$SHARED/logs/public/${name%%.*.txt.gz}\".darshan*",
                                       path));
        assert_same_job(texts, row, log, strstr(path, ".total"));
    }
}

typedef struct {
    CsvRows expected;
    size_t row;
    const char *column;
} Comparison;

static iolens_status compare_segment(void *context, const Segment *segment) {
    Comparison *comparison = context;
    assert_near(segment->start, get_cell_number(comparison->expected, comparison->row, "start"), 0);
    assert_near(segment->end, get_cell_number(comparison->expected, comparison->row, "end"), 0);
    assert_near((double)segment->label_count,
                get_cell_number(comparison->expected, comparison->row, comparison->column), 0);
    comparison->row++;
    return IOLENS_OK;
}

TEST(test_split_intervals_matches_published_intrepid_result) {
    CsvRows input = parse_csv_rows(
        run_checked("zcat \"$SHARED/tables/intrepid-intervals.csv.gz\" | tr ',;' ' ,'"));
    CsvRows expected_segments = parse_csv_rows(
        run_checked("zcat \"$SHARED/tables/intrepid-intervals-merged.csv.gz\" | tr ',;' ' ,'"));
    for (int by_job = 0; by_job < 2; by_job++) {
        Interval *intervals = NEW(&scratch, Interval, input.row_count);
        NameIndex labels = {};
        for (size_t row = 0; row < input.row_count; row++) {
            double origin = (get_cell_number(input, row, "start_time") - 1325376000) * 1e6;
            intervals[row] = (Interval){
                origin + trunc(get_cell_number(input, row, "start") * 1e6),
                origin + trunc(get_cell_number(input, row, "end") * 1e6),
                (uint32_t)name_index_add(
                    &scratch, &labels, get_cell_string(input, row, by_job ? "filename" : "info"))};
        }
        Comparison comparison = {expected_segments, 0, by_job ? "njobs" : "nphases"};
        Call call;
        iolens_host *host = call_begin(&call, "test", nullptr, 1, 0);
        call_end(&call,
                 split_intervals(host, intervals, input.row_count, labels.names.count,
                                 compare_segment, &comparison),
                 &scratch);
        assert_int_equal(comparison.row, 49500);
    }
}

/* The expected values were computed from the same files with pandas. */
TEST(test_lmt_join_matches_reference_rates) {
    write_text("t.csv", "startTime,runTime,ostList\n2018-01-28T08:00:30Z,120,0-3 "
                        "17\n2018-04-18T14:35:00Z,400,173\n");
    const char *command = "iolens ingest csv t.csv --set \"join={paths: "
                          "$SHARED/servers/lmt-%s.sqlite3, timezone: America/Los_Angeles}\"";
    CsvRows table = parse_csv_rows(run_checked(command, "5-minutes"));
    assert_row(table, 0,
               "ossReadMean=0.0202028274536133 ossWrite95=1.12436148396693 "
               "ossReadLargest=0.00714518229166667 ossWriteMeanUsed=0.0982590378106882 "
               "mdsCPU95=13.98958 mdsOPSMean=20858.1666666667 mdsOPSMin=13166");
    assert_row(table, 1, "ossReadMean= mdsCPUMean=");
    assert_row(parse_csv_rows(run_checked(command, "counter-reset")), 1,
               "ossReadMean=0.000538380940755208 ossWrite95=0.0934482805430887 "
               "ossReadLargest=0.000538380940755208 ossWriteMeanUsed=0.0154163910076022 "
               "mdsCPU95=8.608484 mdsOPSMean=4883.825 mdsOPSMin=1614.8");
}

TEST(test_run_accepts_text_columns_and_missing_values) {
    assert_contains(
        run_checked("iolens run \"$SOURCE/bench/comparison.yaml\" "
                    "\"$SHARED/tables/cori-benchmarks-with-servers.csv.gz\" --set "
                    "target=darshan_agg_perf_by_slowest_posix --set select=min_max_mi --set "
                    "'cluster={plugin: ward, k: 3}' -o out"),
        "11232 jobs read");
    assert_int_equal(read_csv_rows("out/assignments.csv").row_count, 11232);
}

/* With sanitizers, the kernels would take minutes on the full table. */
#ifdef __SANITIZE_ADDRESS__
#define SAMPLE_OPTION " --set sample=1000"
#else
#define SAMPLE_OPTION ""
#endif

TEST(test_characterize_finds_balanced_classes_in_production_jobs) {
    run_checked("iolens run characterize \"$SHARED/tables/cori-jobs.csv.gz\" -o out" SAMPLE_OPTION);
    assert_true(get_cell_number(read_csv_rows("out/clusters.csv"), 0, "job_share") < 0.6);
    assert_row(read_csv_rows("out/groups.csv"), 0, "jobs=10000 structure=clear");
}

TEST(test_characterize_accepts_all_public_logs) {
    run_checked("iolens run characterize \"$SHARED/logs/public\" -o out");
    CsvRows jobs = read_csv_rows("out/assignments.csv");
    double log_count = 0;
    for (size_t row = 0; row < jobs.row_count; row++)
        log_count += get_cell_number(jobs, row, "logs");
    /* Two of the 102 are conversions of others, and 18 are the processes of one launch. */
    assert_true(log_count == 100 && jobs.row_count == 83);
}

TEST(test_identity_matches_public_logs_with_their_text) {
    run_checked(
        "iolens ingest darshan_counters \"$SHARED/logs/public\" >logs.csv && "
        "iolens ingest darshan_counters \"$SHARED/logs/public\" \"$SHARED/logs/text\" >both.csv && "
        "cmp logs.csv both.csv");
}

static CsvRows get_program_cluster(const char *program) {
    CsvRows programs = filter_csv_rows(read_csv_rows("out/programs.csv"), "program", program);
    return filter_csv_rows(read_csv_rows("out/clusters.csv"), "cluster",
                           get_cell_string(programs, 0, "cluster"));
}

TEST(test_characterize_describes_production_logs) {
    assert_contains(run_checked("iolens run characterize \"$SHARED/logs/production\" -o out"),
                    "2 of 334 logs are incomplete");
    CsvRows ensemble = get_program_cluster("mosst_dynamo.x");
    assert_row(ensemble, 0, "jobs=256 batch_jobs=1");
    assert_near(get_cell_number(ensemble, 0, "core_hours"), 803, 0.5);
    assert_near(get_cell_number(ensemble, 0, "median_rate"), 360, 5);
    assert_contains(get_cell_string(get_program_cluster("vasp54withoutneb"), 0, "name"),
                    "single-rank");
    assert_contains(get_cell_string(get_program_cluster("lmp_xe6"), 0, "name"), "single-rank");
    assert_contains(get_cell_string(get_program_cluster("mdtest"), 0, "name"), "metadata only");
    assert_string_equal(get_cell_string(get_program_cluster("su3_rmd"), 0, "name"), "no I/O");
    assert_contains(get_cell_string(get_program_cluster("ior"), 0, "name"),
                    "shared-file reads and writes, collective MPI-IO");
    assert_int_equal(
        filter_csv_rows(read_csv_rows("out/advice.csv"), "topic", "collective I/O").row_count, 0);
}

TEST(test_counters_tolerate_malformed_lustre_module) {
    CsvRows job = ingest_separately("darshan_counters", "\"$SHARED\"/logs/applications/malformed*");
    assert_row(job, 0, "writeBytesPOSIX=41993954 numOST= stripeSize=");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(test_counters_match_darshan_parser_on_public_logs),
        CASE(test_text_reader_matches_public_logs),
        CASE(test_split_intervals_matches_published_intrepid_result),
        CASE(test_lmt_join_matches_reference_rates),
        CASE(test_characterize_finds_balanced_classes_in_production_jobs),
        CASE(test_characterize_accepts_all_public_logs),
        CASE(test_identity_matches_public_logs_with_their_text),
        CASE(test_characterize_describes_production_logs),
        CASE(test_counters_tolerate_malformed_lustre_module),
        CASE(test_run_accepts_text_columns_and_missing_values)};
    if (access(SHARED_DIR "/logs/public-expected.csv", R_OK) == 0)
        return cmocka_run_group_tests(tests, nullptr, nullptr);
    puts("skipped: no public data in " SHARED_DIR);
    return 0;
}
