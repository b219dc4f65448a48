/* The default pipeline, and the profiles of its classes. */
#include "support/csv_assertions.h"
#include "support/log_writer.h"

static const char HEADER[] = "jobID,numProc,numOST,totalFile,readBytesTotal,writeBytesTotal,"
                             "totalReadReq,totalWriteReq,totalMetaReq,writeRateTotal,runTime\n";

static CsvRows run_characterize(const char *rows, const char *file) {
    write_text("t.csv", TEXT("%s%s", HEADER, rows));
    run_checked("iolens run characterize t.csv -o out");
    return read_csv_rows(file);
}

TEST(test_characterize_finds_and_names_example_families) {
    const char *summary = run_checked(
        "iolens run characterize -j 1 -o one && iolens run characterize -j 3 -o three >log && "
        "diff -r -x timings.csv one three");
    assert_contains(summary, "The structure is real");
    assert_contains(summary, "finds the same classes as");
    CsvRows jobs = read_csv_rows("one/assignments.csv"),
            clusters = read_csv_rows("one/clusters.csv");
    assert_true(is_same_partition(jobs, "cluster", jobs, "progName"));
    static const char *const NAMES[][3] = {
        {"checkpoint", "large shared-file writes, collective MPI-IO", ""},
        {"text_logger", "tiny file-per-process writes, STDIO", "request size"},
        {"random_reader", "small to medium random file-per-process reads, POSIX",
         "request size access order"},
        {"small_files", "tiny to small file-per-process writes, many files, metadata-heavy, POSIX",
         "file count"},
        {"strided_writer", "small strided shared-file writes, POSIX",
         "request size collective I/O"}};
    for (size_t i = 0; i < IOLENS_COUNT(NAMES); i++) {
        const char *label =
            get_cell_string(filter_csv_rows(jobs, "progName", NAMES[i][0]), 0, "cluster");
        CsvRows cluster = filter_csv_rows(clusters, "cluster", label);
        assert_string_equal(get_cell_string(cluster, 0, "name"), NAMES[i][1]);
        assert_contains(get_cell_string(cluster, 0, "typical_log"), NAMES[i][0]);
        assert_string_equal(
            join_column_cells(filter_csv_rows(read_csv_rows("one/advice.csv"), "cluster", label),
                              "topic"),
            NAMES[i][2]);
    }
}

TEST(test_characterize_reports_sample_and_labels_all_jobs) {
    assert_contains(run_checked("iolens run characterize --set sample=150 -o out"),
                    "a random sample of 150 of the 360 jobs");
    CsvRows jobs = read_csv_rows("out/assignments.csv");
    assert_int_equal(jobs.row_count, 360);
    assert_true(is_same_partition(jobs, "cluster", jobs, "progName"));
}

TEST(test_characterize_detects_structure_only_with_two_families) {
    run_checked("iolens run characterize \"$SOURCE\"/examples/logs/*/*/*restart* -o out");
    assert_row(read_csv_rows("out/groups.csv"), 0, "structure=none");
    run_checked(
        "iolens run characterize \"$SOURCE\"/examples/logs/*/*/*{scanner,file_per_process}* -o "
        "out");
    assert_row(read_csv_rows("out/groups.csv"), 0, "clusters=2 structure=clear");
    StringList rows = {};
    for (int i = 0; i < 40; i++)
        PUSH(&scratch, rows,
             TEXT("%d,1,1,1,%d,%d,1,1,1,1,1\n", i, i % 2 * (1000 + i), (1 - i % 2) * (1000 + i)));
    assert_row(run_characterize(string_join(&scratch, rows, ""), "out/groups.csv"), 0,
               "clusters=2 structure=clear");
}

TEST(test_characterize_accepts_few_logs) {
    for (size_t count = 1; count <= 10; count += count < 4 ? 1 : 6) {
        run_checked("find \"$SOURCE/examples/logs\" -type f | sort | sed -n 1,%zup | iolens run "
                    "characterize --files-from - -o out",
                    count);
        assert_int_equal(read_csv_rows("out/assignments.csv").row_count, count);
    }
}

TEST(test_characterize_reports_no_structure_in_random_data) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        iolens_random random = {seed};
        StringList rows = {};
        for (size_t i = 0; i < 300; i++)
            PUSH(&scratch, rows,
                 TEXT("%g,%g,%g", iolens_random_unit(&random), exp(9 * iolens_random_unit(&random)),
                      iolens_random_unit(&random) + iolens_random_unit(&random)));
        write_text("t.csv", TEXT("a,b,c\n%s\n", string_join(&scratch, rows, "\n")));
        assert_contains(run_checked("iolens run characterize t.csv -o out"), "No clear structure");
        assert_row(read_csv_rows("out/groups.csv"), 0, "structure=none");
    }
    assert_row(run_characterize("1,1,1,1,8,0,1,0,1,1,1\n2,1,1,1,8,0,1,0,1,1,1\n", "out/groups.csv"),
               0, "clusters=1 structure=none");
}

/* Six writers of 2 GiB over one OST, one of them slow; four readers; two jobs without I/O. */
static const char MIXED_JOBS[] =
    "1,8,1,1,0,2147483648,0,512,8,100,450\n2,8,1,1,0,2147483648,0,512,8,100,450\n"
    "3,8,1,1,0,2147483648,0,512,8,9,450\n4,8,1,1,0,2147483648,0,512,8,100,450\n"
    "5,8,1,1,0,2147483648,0,512,8,11,450\n6,8,1,1,0,2147483648,0,512,8,100,450\n"
    "7,1,1,1,100,0,1,0,1,1,1800\n8,1,1,1,100,0,1,0,1,1,1800\n9,1,1,1,100,0,1,0,1,1,1800\n"
    "10,1,1,1,100,0,1,0,1,1,1800\n11,1,,0,0,0,0,0,0,,3600\n12,1,,0,0,0,0,0,0,,3600\n";

TEST(test_profiles_match_hand_computed_values) {
    CsvRows clusters = run_characterize(MIXED_JOBS, "out/clusters.csv");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "0 0 0 0 0 0 1 1 1 1 2 2");
    assert_row(clusters, 0, "job_share=0.5 core_hour_share=0.6 median_rate=100 slow_jobs=1");
    assert_string_equal(get_cell_string(clusters, 2, "name"), "no I/O");
    assert_row(read_csv_rows("out/slow_jobs.csv"), 0, "cluster=0 job=3 rate=9 median_rate=100");
    CsvRows advice = filter_csv_rows(read_csv_rows("out/advice.csv"), "cluster", "0");
    assert_string_equal(get_cell_string(advice, 0, "evidence"),
                        "8 processes move 2 GiB through files that are striped over 1 OST");
    /* The readers' run time is above 6 of the 8 other jobs' and below 2. */
    CsvRows times = filter_csv_rows(read_csv_rows("out/profile.csv"), "feature", "runTime");
    assert_row(times, 0, "effect=-1");
    assert_row(times, 1, "effect=0.5");
}

static void write_process_log(const char *path, int64_t delay, uint64_t private_file_id) {
    TestLog log = {.version = "3.41", .process_count = 1, .compression = LOG_UNCOMPRESSED};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 10, 0, "0=1 3=10 14=3000 20=9 18=4");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, private_file_id, 0, "0=1 4=10 15=1000");
    LogBuffer bytes = log_serialize(&log);
    for (int64_t time = 1700000010; time >= 1700000000; time -= 10)
        memcpy(memmem(bytes.items, bytes.count, &time, sizeof time), &(int64_t){time + delay},
               sizeof time);
    write_bytes(path, bytes.items, bytes.count);
}

TEST(test_launches_merge_overlapping_logs) {
    write_process_log("b", 0, 11);
    write_process_log("a", 8, 12);
    write_process_log("c", 16, 13);
    write_process_log("d", 100, 14);
    CsvRows jobs = parse_csv_rows(
        run_checked("iolens ingest darshan_counters . --set launches=true --set behaviour=true"));
    assert_int_equal(jobs.row_count, 2);
    assert_row(
        jobs, 0,
        "log=a logs=3 numProc=2 totalFile=4 totalBytes=12000 startTime=1700000000 runTime=26 "
        "requestSize=200 filesPerProcess=2 readShare=0.75 sharedShare=0.75 sequentialShare=0.5");
    assert_row(jobs, 1, "log=d logs=1 numProc=1 totalFile=2 sharedShare=0");
}

TEST(test_csv_derives_behavior_features_from_raw_counters) {
    write_text("t.csv", "nprocs,POSIX_OPENS,POSIX_READS,POSIX_WRITES,POSIX_BYTES_READ,POSIX_BYTES_"
                        "WRITTEN,total_POSIX_SEQ_READS\n"
                        "2,10,30,10,1000,3000,10\n");
    /* 10 of the 20 reads that follow another are sequential; each write is the first of its open.
     */
    assert_row(
        parse_csv_rows(run_checked("iolens ingest csv t.csv --set behaviour=true")), 0,
        "requestSize=100 filesPerProcess=5 readShare=0.25 sequentialShare=0.625 metadataShare=0.2");
}

TEST_MAIN(CASE(test_characterize_finds_and_names_example_families),
          CASE(test_characterize_reports_sample_and_labels_all_jobs),
          CASE(test_characterize_accepts_few_logs),
          CASE(test_characterize_detects_structure_only_with_two_families),
          CASE(test_characterize_reports_no_structure_in_random_data),
          CASE(test_profiles_match_hand_computed_values),
          CASE(test_launches_merge_overlapping_logs),
          CASE(test_csv_derives_behavior_features_from_raw_counters))
