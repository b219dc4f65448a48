/* The columns that darshan_counters derives from counters, on recorded cases and written logs. */
#include "support/csv_assertions.h"
#include "support/log_writer.h"

#define CASES "\"$SOURCE\"/tests/data/cases/"
#define INGEST "iolens ingest darshan_counters --set behaviour=true --set launches=true "

static CsvRows ingest_case(const char *name) {
    CsvRows jobs = parse_csv_rows(run_checked(INGEST CASES "%s.tar.xz", name));
    assert_int_equal(jobs.row_count, 1);
    return jobs;
}

static CsvRows ingest_log(const TestLog *log) {
    log_write(log, "job.darshan");
    return parse_csv_rows(run_checked(INGEST "job.darshan"));
}

/* The class name of each job. */
static const char *characterize_case(const char *name) {
    run_checked("iolens run characterize " CASES "%s.tar.xz -o out", name);
    CsvRows jobs = read_csv_rows("out/assignments.csv"),
            clusters = read_csv_rows("out/clusters.csv");
    StringList names = {};
    for (size_t row = 0; row < jobs.row_count; row++)
        PUSH(&scratch, names,
             get_cell_string(
                 filter_csv_rows(clusters, "cluster", get_cell_string(jobs, row, "cluster")), 0,
                 "name"));
    return string_join(&scratch, names, "|");
}

TEST(test_behavior_matches_recorded_cases) {
    static const char *const EXPECTED[][2] = {
        {"colon-in-name", "totalBytes=8388648"},
        {"two-writes-per-file", "sequentialShare=1 consecutiveShare=1"},
        {"shared-consecutive-reads", "sequentialShare=1 consecutiveShare=1 sharedShare=1"},
        {"seq-without-reads", "sequentialShare=0 seqReadReqPOSIX=500"},
        {"subfiles", "filesPerProcess=1 sharedShare=1 busiestShare=0.125"},
        {"threads-time", "slowestTime=8 slowestTimePOSIX=32"},
        {"cxx-ofstream", "metadataCalls=1 OpenReqPOSIX=1817"},
        {"launch-waves", "slowestTime=320 numProc=2 logs=5 runTime=400"},
        {"forked-children", "numProc=2 logs=21 totalBytes=838860800"},
        {"killed-job", "numProc=2 totalBytes=6291456 partial=1 logs=2 sharedShare=1"},
        {"same-log-twice", "numProc=4 totalBytes=104857600"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(EXPECTED); i++)
        assert_row(ingest_case(EXPECTED[i][0]), 0, EXPECTED[i][1]);
    assert_close(get_cell_number(ingest_case("launch-waves"), 0, "coreHours"), 760.0 / 3600, 1e-12);
    assert_near(get_cell_number(ingest_case("killed-job"), 0, "runTime"), 0.0133, 1e-4);
    CsvRows children = ingest_case("forked-children");
    assert_close(get_cell_number(children, 0, "slowestTime"),
                 get_cell_number(children, 0, "readTimePOSIXonly") +
                     get_cell_number(children, 0, "metaTimePOSIX"),
                 1e-9);
}

TEST(test_phases_match_recorded_cases) {
    assert_contains(
        run_checked("iolens ingest darshan_phases " CASES "shared-consecutive-reads.tar.xz"),
        "POSIX, READ, CONSECUTIVE, SHARED");
    assert_row(
        parse_csv_rows(run_checked("iolens ingest darshan_phases " CASES "colon-in-name.tar.xz")),
        0, "ioBytes=8388648");
}

TEST(test_class_names_match_recorded_cases) {
    assert_contains(characterize_case("seek-metadata-heavy"), "large shared-file writes, POSIX|");
    assert_int_equal(read_csv_rows("out/advice.csv").row_count, 0);
    assert_contains(characterize_case("many-files-untouched"),
                    "large single-process writes, POSIX|");
    StringList names = string_split(&scratch, characterize_case("random-called-strided"), '|');
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(strstr(names.items[i], "strided") != nullptr, i % 3 == 1);
        assert_int_equal(strstr(names.items[i], "random") != nullptr, i % 3 == 2);
    }
}

TEST(test_run_warns_of_partial_logs_and_skipped_inputs) {
    const char *summary =
        run_checked("iolens run characterize -o out " CASES "partial-unmentioned.tar.xz " CASES
                    "dxt-text-called-truncated.tar.xz");
    const char *report = read_file("out/report.html", nullptr);
    const char *outputs[] = {summary, read_file("out/run.json", nullptr),
                             TEXT("%.*s", (int)(strstr(report, "<main>") - report), report)};
    for (size_t i = 0; i < IOLENS_COUNT(outputs); i++) {
        assert_contains(outputs[i], "3 of 3 logs are incomplete");
        assert_contains(outputs[i], "1 of 4 inputs (25%) were skipped");
    }
    assert_contains(read_file("out/skipped.csv", nullptr), "darshan-dxt-parser's text");
    assert_null(
        strstr(run_checked("iolens run characterize -o out " CASES "subfiles.tar.xz"), "Warning"));
}

TEST(test_launches_merge_only_per_process_logs) {
    for (int i = 0; i < 6; i++) {
        /* Two runs of 16 ranks, two MPI runs of one rank, two processes without MPI. */
        TestLog log = {.version = "3.41", .process_count = i < 2 ? 16 : 1};
        log_add_record(&log, POSIX, 4, POSIX_WORDS, 10 + (uint64_t)i, i < 4 && i > 0 ? -1 : 0,
                       "0=1 4=1 15=9");
        log_write(&log, TEXT("log%d", i));
    }
    CsvRows jobs = parse_csv_rows(run_checked(INGEST "log*"));
    assert_string_equal(join_column_cells(jobs, "numProc"), "16 16 1 1 2");
    assert_string_equal(join_column_cells(jobs, "logs"), "1 1 1 1 2");
    const char *summary = run_checked("iolens run characterize log* -o out");
    assert_contains(summary, "the 5 runs belong to 1 batch job.");
    assert_contains(summary, "2 per-process logs were merged into 1 run.");
}

TEST(test_io_time_adds_interfaces_of_one_rank) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "4=1 15=9 78=2.0");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 2, 1, "4=1 15=9 78=2.5");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 3, 0, "4=1 15=9 78=0.5");
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 3, 0, "3=1 15=9 60=0.75");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 4, 0, "3=1 6=9 15=1.0");
    assert_row(ingest_log(&log), 0, "slowestTime=3.75 slowestTimePOSIX=2.5");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 5, 3, "3=1 6=9 15=99.0");
    assert_row(ingest_log(&log), 0, "slowestTime=10 runTime=10 slowestTimeSTDIO=99");
}

TEST(test_behavior_ignores_standard_streams) {
    const uint64_t STDOUT_ID = 15920181672442173319U;
    TestLog log = {.version = "3.41"};
    log_add_record(&log, STDIO, 2, STDIO_WORDS, STDOUT_ID, -1, "0=4 3=100 6=5000");
    assert_row(ingest_log(&log), 0, "totalBytes=5000 requestSize= stdioShare= metadataCalls=0");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 7, 0, "0=8");
    assert_row(ingest_log(&log), 0, "requestSize=0 metadataShare=1 filesPerProcess=0.25");
    assert_contains(run_checked("iolens run characterize job.darshan -o out"), "metadata only");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 8, 0, "0=1 2=1 7=4096");
    assert_row(ingest_log(&log), 0, "requestSize=4096 readShare=1 metadataShare=0.9");
}

/* All 64 ranks open the file, and `writer_count` of them write 1000 bytes each. The slowest rank is
 * one that only waits, so only the variance shows the distribution. */
TEST(test_sharing_follows_bytes_in_reduced_records) {
    for (int writer_count = 1; writer_count <= 64; writer_count *= 2) {
        double mean = 1000.0 * writer_count / 64;
        TestLog log = {.version = "3.41", .process_count = 64};
        log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, -1,
                       TEXT("0=64 4=%d 15=%d 67=63 85=%f", 100 * writer_count, 1000 * writer_count,
                            1000 * mean - mean * mean));
        assert_row(ingest_log(&log), 0,
                   TEXT("sharedShare=%d busiestShare=%f filesPerProcess=%f", writer_count > 1,
                        1.0 / writer_count, writer_count / 64.0));
    }
    /* One aggregator writes what all ranks give to MPI-IO. */
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "0=1 4=1 15=400");
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 1, -1, "1=4 5=4 15=400 48=100 50=100");
    assert_row(ingest_log(&log), 0, "sharedShare=1 busiestShare=1 filesPerProcess=1");
}

TEST(test_stripe_count_follows_bytes) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "4=1 15=1000 17=999");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 2, 0, "4=1 15=10 17=9");
    log_add_record(&log, LUSTRE, 2, 17, 2, 0, "0=1 1=4 2=64 3=4 7=-1 11=1 12=2 13=3 14=4");
    assert_row(ingest_log(&log), 0, "numOST=4 stripeCount=");
    /* A progressive layout: 1 stripe up to offset 100, 2 up to 5000, then 3. */
    log_add_record(&log, LUSTRE, 2, 37, 1, 0,
                   "0=3 1=6 2=64 3=1 7=100 11=64 12=2 15=100 16=5000 20=64 21=3 24=5000 25=-1");
    assert_row(ingest_log(&log), 0, "stripeCount=2");
}

TEST(test_daos_jobs_have_sharing_and_interface_and_no_order) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 1, -1, "3=8 15=8000 65=3.0");
    log_add_record(&log, DFS, 1, 73, 7, -1, "0=4 6=8 15=8000 49=2000 51=2000 66=2.0");
    log_add_record(&log, DAOS, 1, 87, 7, -1, "11=8 25=8000 78=1.5");
    assert_row(ingest_log(&log), 0,
               "totalBytes=8000 requestSize=1000 daosShare=1 mpiioShare=1 sharedShare=1 "
               "sequentialShare= filesPerProcess=1 slowestTime=3");
}

static const char *format_text_record(const char *module, const char *prefix, int id,
                                      const char *name_and_mount, int bytes) {
    const char *first_counter = string_equals(prefix, "MPIIO") ? "INDEP_OPENS" : "OPENS";
    const char *counters[] = {
        TEXT("%s\t1", first_counter),
        string_equals(prefix, "H5D") ? TEXT("FILE_REC_ID\t%d", id) : "RW_SWITCHES\t0",
        TEXT("BYTES_WRITTEN\t%d", bytes), "F_WRITE_TIME\t1.0", "F_SLOWEST_RANK_TIME\t0.0"};
    const char *lines = "";
    for (size_t i = 0; i < IOLENS_COUNT(counters); i++)
        lines = TEXT("%s%s\t0\t%d\t%s_%s\t%s\n", lines, module, id, prefix, counters[i],
                     name_and_mount);
    return lines;
}

TEST(test_layers_with_different_ids_count_once) {
    static const struct {
        const char *posix_name, *module, *prefix, *upper_name, *expected;
    } STACKS[] = {
        {"/s/a_12:30/out\t/s\tlustre", "MPI-IO", "MPIIO", "/home/u/30/out",
         "totalBytes=100 slowestTime=1"},
        {"/s/out-r.h5\t/s\tlustre", "H5D", "H5D", "/s/out", "totalBytes=100 slowestTime=1"},
        {"/s/out00001.h5\t/s\tlustre", "H5D", "H5D", "/s/out%05d.h5", "totalBytes=100"},
        {"/s/out.h5.subfile_9_1_of_2\t/s\tlustre", "H5D", "H5D", "/s/out.h5", "totalBytes=100"},
        {"/s/3558662539\t/s\tlustre", "MPI-IO", "MPIIO", "/s/2446518931", "totalBytes=100"},
        {"/d/out\t/d\tfuse.daos", "DFS", "DFS", "/out", "totalBytes=100 slowestTime=1"},
        {"/s/other\t/s\tlustre", "MPI-IO", "MPIIO", "/s/out", "totalBytes=200 slowestTime=2"},
        {"/s/other\t/s\tlustre", "H5D", "H5D", "/s/out", "totalBytes=200"},
        {"/s/out\t/s\tlustre", "DFS", "DFS", "/out", "totalBytes=200 slowestTime=2"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(STACKS); i++) {
        write_text("job.txt",
                   TEXT("# darshan log version: 3.41\n# uid: 5\n# jobid: 6\n# start_time: 7\n"
                        "# nprocs: 1\n# run time: 9\n%s%s",
                        format_text_record("POSIX", "POSIX", 1, STACKS[i].posix_name, 100),
                        format_text_record(STACKS[i].module, STACKS[i].prefix, 2,
                                           TEXT("%s\t/s\tlustre", STACKS[i].upper_name), 100)));
        assert_row(parse_csv_rows(run_checked(INGEST "job.txt")), 0, STACKS[i].expected);
    }
}

TEST(test_malformed_optional_module_clears_only_its_columns) {
    static const struct {
        unsigned slot, version;
        size_t words;
        const char *expected;
    } MODULES[] = {{H5D, 2, 114, "writeBytesHDF5= totalFileHDF5="},
                   {LUSTRE, 2, 14, "numOST= stripeSize= stripeCount="}};
    for (size_t i = 0; i < IOLENS_COUNT(MODULES); i++) {
        TestLog log = {.version = "3.41"};
        log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "4=1 15=100");
        for (int record = 0; record < 2; record++)
            log_add_record(&log, MODULES[i].slot, MODULES[i].version, MODULES[i].words, 1, 0,
                           "0=1 1=1 2=64 3=1 7=-1");
        log.modules.items[1].words.count--;
        assert_row(ingest_log(&log), 0, TEXT("totalBytes=100 %s", MODULES[i].expected));
        CommandResult result =
            run_shell("iolens ingest darshan_counters job.darshan --set raw=true --strict");
        assert_int_equal(result.exit_status, 0);
        assert_contains(result.stderr_text, "module is malformed");
    }
}

TEST_MAIN(CASE(test_behavior_matches_recorded_cases), CASE(test_phases_match_recorded_cases),
          CASE(test_class_names_match_recorded_cases),
          CASE(test_run_warns_of_partial_logs_and_skipped_inputs),
          CASE(test_launches_merge_only_per_process_logs),
          CASE(test_io_time_adds_interfaces_of_one_rank),
          CASE(test_behavior_ignores_standard_streams),
          CASE(test_sharing_follows_bytes_in_reduced_records),
          CASE(test_stripe_count_follows_bytes),
          CASE(test_daos_jobs_have_sharing_and_interface_and_no_order),
          CASE(test_layers_with_different_ids_count_once),
          CASE(test_malformed_optional_module_clears_only_its_columns))
