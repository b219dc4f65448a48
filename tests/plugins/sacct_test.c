#include "support/csv_assertions.h"

/* 1780000000 is 2026-05-28T20:26:40Z. */
static const char JOBS[] = "jobID,startTime,userID\n100,1780000000,7\n101,1780000000,7\n";

static CommandResult run_ingest(const char *text, const char *arguments) {
    write_text("sacct.txt", text);
    return run_shell("iolens ingest sacct sacct.txt %s", arguments);
}

static CsvRows read_jobs(const char *text) {
    CommandResult result = run_ingest(text, "");
    assert_success(result);
    return parse_csv_rows(result.stdout_text);
}

static CommandResult run_join(const char *jobs, const char *sacct) {
    write_text("jobs.csv", jobs);
    write_text("sacct.txt", sacct);
    CommandResult result = run_shell("iolens ingest csv jobs.csv --set 'join={paths: sacct.txt}'");
    assert_success_with_message(result, "join sacct");
    return result;
}

static const char *join_nodes(const char *jobs, const char *sacct) {
    return join_column_cells(parse_csv_rows(run_join(jobs, sacct).stdout_text), "NNodes");
}

TEST(test_sacct_keeps_delimiters_and_line_breaks_in_free_text) {
    static const char *const CASES[][3] = {
        {"JobIDRaw|JobName|NNodes\n100|pre|post|2\n101|c|4\n", "JobName", "pre|post"},
        {"JobName|JobIDRaw|NNodes\n5|6|100|2\nc|101|4\n", "JobName", "5|6"},
        {"JobIDRaw|JobName|NNodes\n100|a|b\nc|2\n101|c|4\n", "JobName", "a|b\nc"},
        {"JobIDRaw|JobName|NNodes\n100|a\n5|2\n101|c|4\n", "JobName", "a\n5"},
        {"JobIDRaw|NNodes|SubmitLine\n100|2|one &&\ntwo\n101|4|b\n", "SubmitLine", "one &&\ntwo"},
        {"JobIDRaw|NNodes|SubmitLine\n100|2|a\n\nb|c|d\n101|4|b", "SubmitLine", "a\n\nb|c|d"},
        {"JobIDRaw|NNodes|Comment|\n100|2|a|b\nc|\n101|4||\n", "Comment", "a|b\nc"},
        {"JobIDRaw|JobName|NNodes|Constraints\n100|a|b|2|x|y\n101|c|4|\n", "Constraints", "x|y"},
        {"JobIDRaw,NodeList,NNodes\n100,n[1,3],2\n101,n[4-7],4\n", "NodeList", "n[1,3]"},
        {"JobIDRaw|JobName|NNodes\n100|\"a|2\n101|b\"|4\n", "JobName", "\"a"},
        {"JobName|JobIDRaw|NNodes\n#x|100|2\nTotal|101|4\n", "JobName", "#x"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        CommandResult result = run_join(JOBS, CASES[i][0]);
        CsvRows table = parse_csv_rows(result.stdout_text);
        assert_string_equal(join_column_cells(table, "NNodes"), "2 4");
        assert_string_equal(get_cell_string(table, 0, CASES[i][1]), CASES[i][2]);
        assert_null(strstr(result.stderr_text, "skipped"));
    }
}

TEST(test_sacct_leaves_unreadable_cells_missing) {
    CommandResult result =
        run_ingest("JobID|JobName|Account|Constraints|NNodes\n100|a|b|c|d|2\n", "");
    assert_row(parse_csv_rows(result.stdout_text), 0, "JobName= Account= Constraints= NNodes=2");
    assert_contains(result.stderr_text,
                    "in 1 row; line 2 has the delimiter in one of several fields");
    result = run_ingest("JobID|NNodes|NCPUS\n100|about 2|8\n", "");
    assert_row(parse_csv_rows(result.stdout_text), 0, "NNodes= NCPUS=8");
    assert_contains(result.stderr_text, "line 2 has a word in a numeric field");
}

TEST(test_sacct_skips_invalid_rows) {
    CommandResult result =
        run_join(JOBS, "JobIDRaw|JobName|NNodes\r\n99|cut\r\n100|a|2\r\n"
                       "sacct: error: lost connection\r\nJobIDRaw|JobName|NNodes\r\n"
                       "101|M\xfcller|4\r\n102|cu");
    assert_string_equal(join_column_cells(parse_csv_rows(result.stdout_text), "NNodes"), "2 4");
    assert_contains(result.stderr_text, "skipped 3 invalid rows; the first: line 2");
    assert_contains(result.stderr_text, "set the option 'encoding'");
}

TEST(test_sacct_infers_any_delimiter) {
    static const char *const DELIMITERS[] = {"|",  "^",   ",", ";",   "\t",  " ",
                                             "||", "^|^", "@", " | ", "\\t", "\u00a6"};
    for (size_t i = 0; i < IOLENS_COUNT(DELIMITERS); i++) {
        const char *d = DELIMITERS[i];
        assert_string_equal(
            join_nodes(
                JOBS, TEXT("JobIDRaw%sJobName%sNNodes\n100%sa|b%s2\n101%s%s4\n", d, d, d, d, d, d)),
            "2 4");
        assert_row(read_jobs(TEXT("NNodes%sJobID%s\n2%s100%s\n", d, d, d, d)), 0,
                   "jobID=100 NNodes=2");
        assert_row(read_jobs(TEXT("NNodes%sJobID\n2%s100\n", d, d)), 0, "jobID=100 NNodes=2");
    }
    assert_row(
        parse_csv_rows(
            run_ingest("JobID<sep>NNodes\n100<sep>2\n", "--set 'delimiter=<sep>'").stdout_text),
        0, "NNodes=2");
    assert_row(read_jobs("# sacct -o JobID,JobName\n\"JobID\",\"JobName\"\n\"100\",\"a,\"\"b\"\n"),
               0, "JobName=a,\"b");
}

TEST(test_sacct_refuses_other_formats) {
    assert_failure(run_ingest("JobID   NNodes\n------- ------\n100     2\n", ""), 1,
                   "fixed-width format, which truncates values; add -P");
    assert_failure(run_ingest("100|2\n", ""), 1, "no column JobIDRaw or JobID");
    assert_failure(run_ingest("JobID|NNodes\n", ""), 1, "no valid rows");
    assert_failure(run_ingest("JobID|NNodes\n100.0|2\n", ""), 1, "those of steps");
    write_text("jobs.csv", "JobID,Bytes\n100,5\n");
    assert_string_equal(run_checked("iolens ingest auto jobs.csv"), "jobID,Bytes\n100,5\n");
}

TEST(test_sacct_converts_units_and_takes_tasks_from_steps) {
    CsvRows table = read_jobs("JobIDRaw|NTasks|ConsumedEnergy|AveCPUFreq|MaxRSS\n"
                              "77||12.50M|2.40G|\n77.batch|1|1K||1K\n77.0|128|1K||2K\n"
                              "78||1.20K||\n");
    assert_row(table, 0, "NTasks=128 ConsumedEnergy=12500000 AveCPUFreq=2400000000 MaxRSS=2048");
    assert_row(table, 1, "NTasks= ConsumedEnergy=1200");
}

TEST(test_sacct_join_rejects_recycled_ids) {
    static const char *const CASES[][3] = {
        {"Start|End", "2017-10-03T17:00:00|2017-10-03T18:00:00",
         "2026-05-28T20:26:00|2026-05-28T21:00:00"},
        {"Start|End", "2026-05-26T20:00:00|2026-05-26T21:00:00", "2026-05-29T10:26:00|Unknown"},
        {"Start|Elapsed", "2026-05-20T20:00:00|01:00:00", "2026-05-20T20:00:00|9-00:00:00"},
        {"End|ElapsedRaw", "2026-06-05T20:00:00|60", "2026-05-28T08:27:00|60"},
        {"Submit|Elapsed", "2026-06-05T20:00:00|01:00", "2026-05-01T20:00:00|01:00"},
        {"Submit|Elapsed", "2017-10-03T17:00:00|01:00", "2026-05-28T20:00:00|01:00"},
        {"Start|End", "1500000000|1500000100", "1779999990|1780000100"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        const char *sacct = TEXT("JobIDRaw|%s|NNodes\n100|%s|512\n101|%s|512\n101|%s|2\n",
                                 CASES[i][0], CASES[i][1], CASES[i][1], CASES[i][2]);
        assert_string_equal(join_nodes(JOBS, sacct), " 2");
        assert_contains(run_join(JOBS, sacct).stderr_text, "1 with an id of another time or user");
        assert_string_equal(join_nodes("jobID\n100\n", sacct), "512");
    }
}

TEST(test_sacct_join_infers_the_utc_offset_for_requeued_jobs) {
    const char *requeued = "JobIDRaw|Start|End|NNodes\n"
                           "101|2026-05-28T13:20:00|2026-05-28T14:00:00|1\n"
                           "101|2026-05-28T20:20:00|2026-05-28T21:00:00|2\n";
    assert_string_equal(join_nodes(JOBS, requeued), " 2");
    /* Job 100 shows that the times are 7 hours behind UTC. */
    assert_string_equal(
        join_nodes(JOBS, TEXT("%s100|2026-05-28T13:26:00|2026-05-28T13:30:00|8\n", requeued)),
        "8 1");
    /* In winter the offset is 8 hours, and more jobs have it. */
    assert_string_equal(
        join_nodes("job_id,start_time\n1,2026-01-05T20:01Z\n2,2026-01-05T20:01Z\n"
                   "3,2026-07-06T20:01Z\n4,2026-07-06T20:01Z\n5,2026-01-05T20:01Z\n",
                   "JobID|Start|Elapsed|NNodes\n1|2026-01-05T12:00:00|05:00|1\n"
                   "2|2026-01-05T12:00:00|05:00|1\n5|2026-01-05T12:00:00|05:00|1\n"
                   "3|2026-07-06T13:00:00|05:00|1\n4|2026-07-06T12:00:00|05:00|9\n"
                   "4|2026-07-06T13:00:00|05:00|2\n"),
        "1 1 1 2 1");
}

TEST(test_sacct_join_compares_users_of_one_kind) {
    assert_string_equal(join_nodes(JOBS, "JobID|UID|NNodes\n100|8|1\n101|8|1\n101|7|2\n"), " 2");
    const char *names = "JobID|User|NNodes\n100|ann|1\n101|ann|1\n101|bob|2\n";
    assert_string_equal(join_nodes(JOBS, names), "1 ");
    assert_string_equal(join_nodes("jobID,userID\n100,bob\n101,bob\n", names), " 2");
    assert_string_equal(join_nodes("jobID,username\n100,\n101,bob\n", names), "1 2");
    assert_string_equal(join_nodes("jobID,userID\n100,bob\n", "JobID|UID|NNodes\n100|8|1\n"), "1");
}

TEST_MAIN(CASE(test_sacct_keeps_delimiters_and_line_breaks_in_free_text),
          CASE(test_sacct_leaves_unreadable_cells_missing), CASE(test_sacct_skips_invalid_rows),
          CASE(test_sacct_infers_any_delimiter), CASE(test_sacct_refuses_other_formats),
          CASE(test_sacct_converts_units_and_takes_tasks_from_steps),
          CASE(test_sacct_join_rejects_recycled_ids),
          CASE(test_sacct_join_infers_the_utc_offset_for_requeued_jobs),
          CASE(test_sacct_join_compares_users_of_one_kind))
