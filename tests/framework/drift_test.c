/* Novelty and change in `iolens assign`. */
#include "support/pipeline_runs.h"

#define COUNTER_HEADER                                                                             \
    "nprocs,POSIX_BYTES_READ,POSIX_BYTES_WRITTEN,POSIX_READS,POSIX_WRITES,POSIX_SEQ_READS,"        \
    "POSIX_SEQ_WRITES,POSIX_CONSEC_READS,POSIX_CONSEC_WRITES,POSIX_OPENS,POSIX_SEEKS,POSIX_STATS"
#define SINGLE_CLASS_COMMAND                                                                       \
    "iolens run characterize jobs.csv -o out --set select=all "                                    \
    "--set 'cluster={plugin: kmeans, k: 1}'"

typedef struct {
    long request_size, read_count, write_count;
} TestJob;

static void write_jobs(const char *path, const TestJob *jobs, size_t count) {
    const char *text = COUNTER_HEADER "\n";
    for (const TestJob *job = jobs; job < jobs + count; job++) {
        long reads = job->read_count, writes = job->write_count;
        text = TEXT("%s4,%ld,%ld,%ld,%ld,%ld,%ld,%ld,%ld,4,0,0\n", text, reads * job->request_size,
                    writes * job->request_size, reads, writes, reads, writes, reads, writes);
    }
    write_text(path, text);
}

static const char *assign_and_list_novelty() {
    run_checked("iolens assign out new.csv -o new");
    return join_column_cells(read_csv_rows("new/assignments.csv"), "novel");
}

static double sum_column(CsvRows rows, const char *column) {
    double sum = 0;
    for (size_t row = 0; row < rows.row_count; row++)
        sum += get_cell_number(rows, row, column);
    return sum;
}

TEST(test_novelty_depends_on_the_spread_of_each_cluster) {
    const char *table = "x,y\n";
    for (int i = 0; i < 25; i++)
        table = TEXT("%s%d,%d\n%d,%d\n", table, i % 5, i / 5, 5000 + i % 5 * 100, i / 5 * 100);
    run_and_read_csv(table, "", "out/clusters.csv");
    /* The first two rows are both 20 from the nearest exemplar. */
    write_text("new.csv", "x,y\n24,2\n5420,200\n4.5,2.5\n7000,200\n");
    assert_string_equal(assign_and_list_novelty(), "1 0 0 1");
}

TEST(test_novelty_marks_pure_readers_and_writers_in_a_mixed_class) {
    /* The request sizes are so far apart that the distance limit exceeds 0.5. */
    const TestJob jobs[] = {{64, 480, 520},
                            {1024, 500, 500},
                            {16384, 520, 480},
                            {262144, 490, 510},
                            {4194304, 510, 490}};
    const TestJob new_jobs[] = {{1024, 1000, 0}, {1024, 0, 1000}, {4096, 550, 450}};
    write_jobs("jobs.csv", jobs, IOLENS_COUNT(jobs));
    write_jobs("new.csv", new_jobs, IOLENS_COUNT(new_jobs));
    run_checked(SINGLE_CLASS_COMMAND);
    assert_string_equal(assign_and_list_novelty(), "1 1 0");
}

TEST(test_novelty_bounds_ignore_outliers_of_a_class) {
    /* Writers of 20 request sizes, and one reader. All move equal bytes, so none is heavy. */
    TestJob jobs[21] = {{1024, 1L << 40, 0}};
    for (long i = 1; i < 21; i++)
        jobs[i] = (TestJob){1L << (2 * i), 0, 1L << (50 - 2 * i)};
    const TestJob new_jobs[] = {{1100, 1000, 0}, {8192, 1000, 0}, {8192, 0, 1000}};
    write_jobs("jobs.csv", jobs, IOLENS_COUNT(jobs));
    write_jobs("new.csv", new_jobs, IOLENS_COUNT(new_jobs));
    run_checked(SINGLE_CLASS_COMMAND);
    assert_string_equal(assign_and_list_novelty(), "0 1 0");
}

TEST(test_novelty_tolerates_small_differences_from_a_class_without_spread) {
    const TestJob jobs[] = {{4096, 500, 500}, {4096, 500, 500}, {4096, 501, 499}, {4096, 501, 499}};
    const TestJob new_jobs[] = {{8192, 550, 450}, {65536, 500, 500}, {0, 0, 0}};
    write_jobs("jobs.csv", jobs, IOLENS_COUNT(jobs));
    write_jobs("new.csv", new_jobs, IOLENS_COUNT(new_jobs));
    run_checked(SINGLE_CLASS_COMMAND);
    /* The last job is novel because the model saw no job without I/O. */
    assert_string_equal(assign_and_list_novelty(), "0 1 1");
}

TEST(test_shares_report_a_shift_within_a_class) {
    TestJob jobs[41], readers[20];
    for (long i = 0; i < 41; i++)
        jobs[i] = (TestJob){4096, 25 * i, 1000 - 25 * i};
    for (long i = 0; i < 20; i++)
        readers[i] = (TestJob){4096, 1000 + i, 0};
    write_jobs("jobs.csv", jobs, IOLENS_COUNT(jobs));
    write_jobs("readers.csv", readers, IOLENS_COUNT(readers));
    run_checked(SINGLE_CLASS_COMMAND);
    assert_contains(run_checked("iolens assign out readers.csv -o new"),
                    "Cluster 0 has shifted: its new jobs have higher readShare.");
    assert_row(read_csv_rows("new/shares.csv"), 0, "jobs=20 novel=0");
    assert_string_equal(get_cell_string(read_csv_rows("new/shares.csv"), 0, "shift"),
                        "higher readShare");
    assert_null(strstr(run_checked("iolens assign out jobs.csv -o new"), "shifted"));
    /* One reader is within the sampling error. */
    write_jobs("readers.csv", readers, 1);
    assert_null(strstr(run_checked("iolens assign out readers.csv -o new"), "shifted"));
}

TEST(test_shares_report_change_by_bytes) {
    TestJob jobs[20];
    for (long i = 0; i < 20; i++)
        jobs[i] = i < 15 ? (TestJob){1000, 100, 0} : (TestJob){1000, 0, 900};
    const TestJob new_jobs[] = {{1000, 1000, 0}, {100000, 70, 0}, {1000, 0, 2000}};
    write_jobs("jobs.csv", jobs, IOLENS_COUNT(jobs));
    write_jobs("new.csv", new_jobs, IOLENS_COUNT(new_jobs));
    run_checked(SINGLE_CLASS_COMMAND " --set cluster.kmeans.k=2");
    assert_contains(run_checked("iolens assign out new.csv -o new"),
                    "Novel jobs account for 70.0% of the bytes.");
    CsvRows shares = read_csv_rows("new/shares.csv");
    assert_row(shares, 0,
               "jobs=2 novel=1 bytes=8000000 bytes_novel=7000000 bytes_share=0.8 "
               "bytes_share_before=0.25 io_time= io_time_share_before= io_time_change=");
    assert_close(get_cell_number(shares, 0, "bytes_change"), 0.55, 1e-12);
    assert_close(get_cell_number(shares, 1, "bytes_change"), -0.55, 1e-12);
}

TEST(test_shares_report_the_load_of_unseen_programs) {
    run_checked("find \"$SOURCE/examples/logs\" -name '*restart*' -o -name '*text_logger*' | "
                "iolens run characterize --files-from - -o out && "
                "iolens ingest darshan_counters \"$SOURCE/examples/logs\" -o jobs.csv");
    const char *summary = run_checked("iolens assign out \"$SOURCE/examples/logs\" -o new");
    CsvRows jobs = read_csv_rows("jobs.csv"), shares = read_csv_rows("new/shares.csv");
    const char *job_columns[] = {"totalBytes", "slowestTime"}, *prefixes[] = {"bytes", "io_time"};
    double percentages[2];
    for (size_t i = 0; i < IOLENS_COUNT(prefixes); i++) {
        double total = sum_column(jobs, job_columns[i]);
        double known = sum_column(filter_csv_rows(jobs, "progName", "restart"), job_columns[i]) +
                       sum_column(filter_csv_rows(jobs, "progName", "text_logger"), job_columns[i]);
        assert_close(sum_column(shares, prefixes[i]), total, 1e-9);
        assert_close(sum_column(shares, TEXT("%s_novel", prefixes[i])), total - known, 1e-9);
        assert_close(
            get_cell_number(shares, 0, TEXT("%s_share_before", prefixes[i])),
            get_cell_number(read_csv_rows("out/clusters.csv"), 0, TEXT("%s_share", prefixes[i])),
            1e-9);
        percentages[i] = 100 * (total - known) / total;
    }
    assert_contains(summary, TEXT("%.1f%% of the bytes and %.1f%% of the I/O time", percentages[0],
                                  percentages[1]));
}

TEST(test_shares_omit_earlier_totals_for_model_format_version_1) {
    run_checked("iolens assign \"$SOURCE/tests/data/model-1\" \"$SOURCE/examples/logs\" -o new");
    CsvRows shares = read_csv_rows("new/shares.csv");
    assert_close(sum_column(shares, "bytes_share"), 1, 1e-12);
    for (size_t row = 0; row < shares.row_count; row++)
        assert_row(shares, row,
                   "bytes_share_before= bytes_change= io_time_share_before= io_time_change=");
}

TEST_MAIN(CASE(test_novelty_depends_on_the_spread_of_each_cluster),
          CASE(test_novelty_marks_pure_readers_and_writers_in_a_mixed_class),
          CASE(test_novelty_bounds_ignore_outliers_of_a_class),
          CASE(test_novelty_tolerates_small_differences_from_a_class_without_spread),
          CASE(test_shares_report_a_shift_within_a_class), CASE(test_shares_report_change_by_bytes),
          CASE(test_shares_report_the_load_of_unseen_programs),
          CASE(test_shares_omit_earlier_totals_for_model_format_version_1))
