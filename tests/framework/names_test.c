/* Class names and advice by load, distinguishing features, and the order of the summary. */
#include "support/pipeline_runs.h"

static const char HEADER[] = "numProc,totalFile,readBytesTotal,writeBytesTotal,totalReadReq,"
                             "totalWriteReq,totalMetaReq,slowestTime\n";
/* 400 MiB in requests of 8 KiB, and 1 TiB in requests of 16 MiB. */
static const char SMALL_READER[] = "16,16,419430400,0,51200,0,16,1\n";
static const char LARGE_WRITER[] = "16,16,0,1099511627776,0,65536,16,300\n";

static const char *repeat_row(const char *row, size_t count) {
    StringList rows = {};
    for (size_t i = 0; i < count; i++)
        PUSH(&scratch, rows, row);
    return string_join(&scratch, rows, "");
}

/* Puts all rows of `table` into one class, and returns its name. The step `behaviour` would give
 * heavy jobs a class of their own. */
static const char *name_table(const char *table) {
    write_text("t.csv", table);
    write_text("p.yaml", "ingest: {plugin: csv, paths: t.csv, behaviour: true}\n"
                         "cluster: {plugin: kmeans, k: 1}\n"
                         "metrics: [silhouette]\n");
    run_checked("iolens run p.yaml -o out");
    return get_cell_string(read_csv_rows("out/clusters.csv"), 0, "name");
}

static const char *name_single_class(const char *rows) {
    return name_table(TEXT("%s%s", HEADER, rows));
}

static const char *read_advice(const char *column) {
    return join_column_cells(read_csv_rows("out/advice.csv"), column);
}

TEST(test_names_and_advice_follow_load_not_job_count) {
    const char *ensemble = repeat_row(SMALL_READER, 256);
    assert_string_equal(name_single_class(ensemble), "small reads, POSIX");
    assert_string_equal(read_advice("topic"), "request size");
    assert_string_equal(name_single_class(TEXT("%s%s", ensemble, repeat_row(LARGE_WRITER, 2))),
                        "large writes, POSIX");
    assert_string_equal(read_advice("topic"), "");
}

TEST(test_names_list_both_parts_of_split_load) {
    /* The writer has 3/5 of the bytes and of the I/O time. */
    const char *writer = "16,16,0,1258291200,0,75,16,3\n", *readers = repeat_row(SMALL_READER, 2);
    assert_string_equal(name_single_class(TEXT("%s%s", readers, writer)),
                        "mixed: large writes + small reads");
    assert_string_equal(
        read_advice("evidence"),
        "in jobs with 40% of the class's load, a job moves 400 MiB in requests of 8 KiB");
}

TEST(test_names_widen_size_that_load_does_not_share) {
    assert_string_equal(name_single_class(TEXT("%s16,16,419430400,0,1600,0,16,1\n", SMALL_READER)),
                        "small to medium reads, POSIX");
    assert_string_equal(name_single_class(TEXT("%s16,16,419430400,0,100,0,16,1\n", SMALL_READER)),
                        "mixed-size reads, POSIX");
}

TEST(test_names_count_io_time_and_metadata_calls_as_load) {
    /* The writer has 83% of the bytes, but 1% of the I/O time. */
    assert_string_equal(
        name_single_class("16,16,0,2097152000,0,125,16,1\n16,16,419430400,0,51200,0,16,99\n"),
        "mixed: large writes + small reads");
    assert_string_equal(name_table("nprocs,POSIX_OPENS,POSIX_READS,POSIX_WRITES,POSIX_BYTES_READ,"
                                   "POSIX_BYTES_WRITTEN\n16,400,0,0,0,0\n16,1,0,1,0,1000\n"),
                        "metadata only");
}

TEST(test_names_identify_single_process_jobs) {
    assert_string_equal(name_single_class(repeat_row("1,1,0,4096000,0,1000,1,1\n", 2)),
                        "small single-process writes, POSIX");
}

TEST(test_advice_does_not_depend_on_row_order) {
    const char *other_reader = "16,16,419430400,0,102400,0,16,1\n";
    name_single_class(TEXT("%s%s", SMALL_READER, other_reader));
    const char *expected = read_advice("evidence");
    assert_contains(expected, "400 MiB");
    name_single_class(TEXT("%s%s", other_reader, SMALL_READER));
    assert_string_equal(read_advice("evidence"), expected);
}

TEST(test_advice_omits_striping_for_many_files_per_process) {
    const char *header = "numProc,numOST,totalFile,readBytesTotal,writeBytesTotal,totalReadReq,"
                         "totalWriteReq,totalMetaReq\n";
    name_table(TEXT("%s%s", header, repeat_row("8,1,1,0,2147483648,0,512,8\n", 2)));
    assert_string_equal(read_advice("topic"), "striping");
    name_table(TEXT("%s%s", header, repeat_row("8,1,160,0,2147483648,0,512,160\n", 2)));
    assert_string_equal(read_advice("topic"), "");
}

TEST(test_report_compares_median_with_other_rows) {
    assert_success(run_test_pipeline("a\n-9\n-8\n-8\n0\n-7\n100\n101\n105\n", ""));
    assert_contains(read_file("out/report.html", nullptr), "lower a (median -8, others 101,");
    assert_contains(read_file("out/report.html", nullptr), "higher a (median 101, others -8,");
    assert_success(run_test_pipeline("a\n-1\n0\n0\n2\n2\n3\n50\n51\n52\n", ""));
    assert_contains(read_file("out/report.html", nullptr), "higher a (median 51, others 1,");
}

TEST(test_report_omits_negligible_share_differences) {
    write_text("t.csv", TEXT("nprocs,POSIX_OPENS,POSIX_READS,POSIX_WRITES,POSIX_BYTES_READ,"
                             "POSIX_BYTES_WRITTEN,POSIX_SEQ_READS,POSIX_SEQ_WRITES\n%s%s",
                             repeat_row("2,1,1000,0,100000,0,970,0\n", 20),
                             repeat_row("2,1,0,1000,0,100000,0,999\n", 20)));
    run_checked("iolens run characterize t.csv -o out");
    assert_contains(get_cell_string(read_csv_rows("out/clusters.csv"), 0, "distinguishing"),
                    "sequentialShare");
    const char *report = read_file("out/report.html", nullptr);
    assert_contains(report, "lower readShare (median 0%, others 100%,");
    assert_null(strstr(report, "sequentialShare (median"));
}

TEST(test_summary_lists_classes_before_verdict_and_methods) {
    const char *summary = run_checked("iolens run characterize -o out");
    static const char *const PARTS[] = {"360 jobs in 8 classes",
                                        "has the most bytes",
                                        "core-hours  ",
                                        "tiny file-per-process writes, STDIO\n",
                                        "structure",
                                        "Each method at its best k"};
    const char *remaining = summary;
    for (size_t i = 0; i < IOLENS_COUNT(PARTS); i++) {
        assert_contains(remaining, PARTS[i]);
        remaining = strstr(remaining, PARTS[i]);
    }
    assert_null(strstr(summary, "unstable"));
}

static size_t count_occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (const char *match = strstr(text, part); match; match = strstr(match + 1, part))
        count++;
    return count;
}

TEST(test_summary_and_report_mark_unstable_classes) {
    iolens_random random = {1};
    StringList rows = {};
    for (size_t i = 0; i < 600; i++)
        PUSH(&scratch, rows,
             TEXT("%g,%g,%g\n", iolens_random_unit(&random) + (i < 50 ? 3 : 0),
                  iolens_random_unit(&random), iolens_random_unit(&random)));
    CommandResult result =
        run_test_pipeline(TEXT("a,b,c\n%s", string_join(&scratch, rows, "")),
                          "--set 'cluster={plugin: ward, k: 12}' --set 'compare={resamples: 5}'");
    assert_success(result);
    CsvRows clusters = read_csv_rows("out/clusters.csv");
    size_t expected_count = 0;
    for (size_t row = 0; row < clusters.row_count; row++)
        expected_count += get_cell_number(clusters, row, "stability") < 0.6;
    assert_true(expected_count > 0 && expected_count < clusters.row_count);
    assert_int_equal(count_occurrences(result.stdout_text, "[unstable]"), expected_count);
    assert_int_equal(count_occurrences(read_file("out/report.html", nullptr), "[unstable]"),
                     expected_count);
}

TEST_MAIN(CASE(test_names_and_advice_follow_load_not_job_count),
          CASE(test_names_list_both_parts_of_split_load),
          CASE(test_names_widen_size_that_load_does_not_share),
          CASE(test_names_count_io_time_and_metadata_calls_as_load),
          CASE(test_names_identify_single_process_jobs),
          CASE(test_advice_does_not_depend_on_row_order),
          CASE(test_advice_omits_striping_for_many_files_per_process),
          CASE(test_report_compares_median_with_other_rows),
          CASE(test_report_omits_negligible_share_differences),
          CASE(test_summary_lists_classes_before_verdict_and_methods),
          CASE(test_summary_and_report_mark_unstable_classes))
