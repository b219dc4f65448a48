#include "support/pipeline_runs.h"

static const char JOBS[] = "_jobid,darshan_start_time,bytes\n1000,1780600000,1\n"
                           "1001,1780600600,2\n1002,1780700000,9\n1003,1780700600,8\n";

static const char *get_features(const char *table, const char *arguments) {
    return join_column_cells(run_and_read_csv(table, arguments, "out/features.csv"), "feature");
}

/* Whether a column of this name and these two values is clustered on. */
static bool is_feature(const char *name, const char *first, const char *second) {
    return !string_equals(get_features(TEXT("x,%s\n1,%s\n2,%s\n", name, first, second), ""), "x");
}

TEST(test_roles_exclude_ids) {
    static const char *const IDS[] = {"id",      "Job ID", "darshan_jobid", "JobIDRaw",
                                      "id_user", "nodeId", "uid",           "PID",
                                      "job",     "taskid", "index",         "OST_ID_0"};
    static const char *const FEATURES[] = {"width", "valid", "grid",         "VALID",
                                           "idle",  "jobs",  "files_per_id", "user_time"};
    for (size_t i = 0; i < IOLENS_COUNT(IDS); i++)
        assert_false(is_feature(IDS[i], "17", "18"));
    for (size_t i = 0; i < IOLENS_COUNT(FEATURES); i++)
        assert_true(is_feature(FEATURES[i], "17", "18"));
    assert_true(is_feature("user", "0.25", "1.5"));
}

TEST(test_roles_exclude_timestamps) {
    static const char *const TIMES[] = {"end",   "endTime", "_datetime_end",      "submit_time",
                                        "mtime", "time",    "ost_next_timestamp", "created_at"};
    static const char *const AMOUNTS[] = {"bytes", "end_offset", "read_time_ns", "cpu_time", "y"};
    for (size_t i = 0; i < IOLENS_COUNT(TIMES); i++) {
        assert_false(is_feature(TIMES[i], "1780600000", "1780600000.5"));
        assert_true(is_feature(TIMES[i], "0.5", "86400"));
    }
    for (size_t i = 0; i < IOLENS_COUNT(AMOUNTS); i++)
        assert_true(is_feature(AMOUNTS[i], "1780600000", "1780600060"));
    assert_false(is_feature("timestamp", "1780600000000", "0"));
    assert_false(is_feature("date", "20260401", "20260402"));
    assert_true(is_feature("POSIX_F_OPEN_START_TIMESTAMP", "0.01", "3600.5"));
}

TEST(test_roles_give_job_and_start_time_their_meaning) {
    assert_success_with_message(run_test_pipeline(JOBS, "--set group_by=day"),
                                "them: _jobid, darshan_start_time\n");
    CsvRows jobs = read_csv_rows("out/assignments.csv");
    assert_row(jobs, 3, "_jobid=1003 group=2026-06-05");
    assert_row(read_csv_rows("out/clusters.csv"), 0, "typical_job=1000");
}

TEST(test_roles_keep_columns_that_the_pipeline_names) {
    assert_string_equal(get_features(JOBS, "--set target=darshan_start_time"), "bytes");
    assert_string_equal(get_features(JOBS, "--set 'preprocess=[keep: [\"*\"]]'"), "bytes");
    assert_string_equal(get_features(JOBS, "--set 'preprocess=[keep: [_JOBID]]'"), "_jobid");
    /* A stored model finds its features by name, whatever their role. */
    run_checked("iolens assign out t.csv -o assigned");
    assert_true(is_same_partition(read_csv_rows("out/assignments.csv"), "cluster",
                                  read_csv_rows("assigned/assignments.csv"), "cluster"));
}

TEST_MAIN(CASE(test_roles_exclude_ids), CASE(test_roles_exclude_timestamps),
          CASE(test_roles_give_job_and_start_time_their_meaning),
          CASE(test_roles_keep_columns_that_the_pipeline_names))
