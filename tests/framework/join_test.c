#include "support/pipeline_runs.h"

static CommandResult run_join(const char *other, const char *options) {
    write_text("jobs.csv", "jobID,x\n100,1\n101,2\n101,3\n107,4\n,5\n");
    write_text("other", other);
    return run_shell("iolens ingest csv jobs.csv --set 'join={paths: other, %s}'", options);
}

TEST(test_join_matches_by_key_and_counts_unmatched_rows) {
    CommandResult result = run_join("JOBID;nodes;project\n101.0;8;a\n100;2;b\n555;1;c\n", "");
    assert_string_equal(result.stdout_text,
                        "jobID,x,nodes,project\n100,1,2,b\n101,2,8,a\n101,3,8,a\n107,4,,\n,5,,\n");
    assert_contains(result.stderr_text,
                    "3 of 5 jobs matched, 2 unmatched; 1 of its rows matched no job");
    assert_string_equal(
        run_join("n,x,y\n4,9,9\n", "on: x, key: n, prefix: their_, columns: x").stdout_text,
        "jobID,x,their_x\n100,1,\n101,2,\n101,3,\n107,4,9\n,5,\n");
}

TEST(test_join_leaves_conflicting_cells_missing) {
    CommandResult result = run_join("jobID,nodes,project\n100,2,a\n100,3,a\n100,2,\n", "");
    assert_row(parse_csv_rows(result.stdout_text), 0, "nodes= project=a");
    assert_contains(result.stderr_text, "1 cell left empty");
}

TEST(test_join_rejects_invalid_configuration_and_input) {
    assert_failure(run_join("job,y\n1,2\n", ""), 2, "no column 'jobID' to join on; set 'key'");
    assert_failure(run_join("jobID,x\n1,2\n", ""), 2, "both tables have a column 'x'");
    assert_failure(run_join("jobID,y\n1,2\n", "columns: z"), 2, "no column 'z'");
    assert_failure(run_join("jobID,y,z\n1,2,3\n3\n", "skip_invalid_rows: false"), 1,
                   "line 3 has 1 cell");
    assert_failure(run_join("jobID,y,z\n1,2\n", ""), 1, "no valid rows");
    assert_failure(run_shell("iolens ingest csv jobs.csv --set join=other"), 2, "needs 'paths'");
    assert_failure(run_shell("iolens ingest csv jobs.csv --set 'join={paths: other}' -o other"), 2,
                   "would replace");
}

TEST(test_join_merges_sacct_steps_into_jobs) {
    CommandResult result =
        run_join("JobID|JobIDRaw|JobName|Account|NNodes|Elapsed|MaxRSS|ReqMem|Timelimit|UID\n"
                 "100|100|say \"hi|m1|2K|1-02:03:04||4G|UNLIMITED|7\n"
                 "100.batch|100.batch|batch|m1|1|00:01|12K|||\n"
                 "100.0|100.0|sim|m1|64|00:02|1.5M|||\n"
                 "105_1|107|scan|m2|4|05:30||2Gc|01:00:00|8\n"
                 "105_1.0|107.0|scan|m2|1|05:30|3K|||\n",
                 "");
    CsvRows table = parse_csv_rows(result.stdout_text);
    assert_row(
        table, 0,
        "NNodes=2048 Elapsed=93784 MaxRSS=1572864 ReqMem=4294967296 Timelimit= Account=m1 UID=7");
    assert_string_equal(get_cell_string(table, 0, "JobName"), "say \"hi");
    assert_row(table, 3,
               "slurmJobID=105_1 NNodes=4 Elapsed=330 MaxRSS=3072 ReqMem= Timelimit=3600");
    assert_contains(result.stderr_text, "join sacct: 2 of 5 jobs matched");
}

TEST(test_join_keeps_common_values_of_array_tasks) {
    CommandResult result =
        run_join("JobID|NNodes|ElapsedRaw|\n100_1|4|10|\n100_2|4|20|\n100_2.0|1|20|\n106+1|9|5|\n",
                 "plugin: sacct");
    assert_row(parse_csv_rows(result.stdout_text), 0, "NNodes=4 ElapsedRaw=");
    assert_row(parse_csv_rows(result.stdout_text), 3, "NNodes=9");
    assert_contains(result.stderr_text, "add JobIDRaw");
}

TEST(test_join_columns_are_usable_in_group_by) {
    run_checked("iolens run feature-selection -o out --set cluster=ward --set select=f_regression "
                "--set group_by=family "
                "--set \"join={paths: $SOURCE/examples/recorded-families.csv}\"");
    CsvRows jobs = read_csv_rows("out/assignments.csv");
    assert_true(jobs.row_count > 100);
    assert_string_equal(join_column_cells(jobs, "group"), join_column_cells(jobs, "progName"));
    assert_contains(read_file("out/run.json", nullptr), "\"matched_jobs\": 360");
}

TEST(test_join_skips_invalid_csv_rows) {
    static const char *const CASES[][2] = {
        {"101\n", "line 3 has fewer cells"},
        {"101,1,b,c\n", "line 3 has more cells"},
        {"101,1,5\" disk\n", "line 3 has an unclosed or stray quote"},
        {"101,1,\"open\n", "line 3 has an unclosed or stray quote"},
        {"101,many,b\n", "line 3, column 'nodes': 'many' is not a number; 1 such cell"},
        {"101,,M\xfcller\n", "line 3, byte 7 (0xfc): the file is not UTF-8"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        for (int is_quoted = 0; is_quoted < 2; is_quoted++) {
            CommandResult result = run_join(TEXT("jobID,nodes,note\n100,2,a\n%s107,4,%s\n555,1,e\n",
                                                 CASES[i][0], is_quoted ? "\"d\"" : "d"),
                                            "");
            assert_success_with_message(result, CASES[i][1]);
            assert_row(parse_csv_rows(result.stdout_text), 0, "nodes=2 note=a");
            assert_row(parse_csv_rows(result.stdout_text), 1, "nodes=");
            assert_row(parse_csv_rows(result.stdout_text), 3, "nodes=4 note=d");
            assert_int_equal(run_shell("iolens ingest csv other").exit_status, 1);
        }
    }
    assert_contains(run_join("jobID,user\n100,M\xfcller\n", "").stdout_text, "M\\xfcller");
    assert_contains(run_join("jobID,a,b\n1,2,3\n2\n3,\"x,4\n4,5,6\n5\n100,1,1\n", "").stderr_text,
                    "skipped 3 invalid rows; the first: line 3");
}

TEST(test_join_matches_pbs_ids) {
    write_text("jobs.csv", "jobID\n77\n78.srv\n79\n80\n81.a\n82.srv.example.org\n83\n84\n");
    write_text("pbs.csv", "Job_Id,nodes\n77.srv,1\n78,2\n79.5,3\n80.batch,4\n81.b,5\n82.srv,6\n"
                          "83[2].srv,7\n84,8\n85,9\n86,9\n87,9\n88,9\n89,9\n90,9\n");
    CsvRows table =
        parse_csv_rows(run_checked("iolens ingest csv jobs.csv --set 'join={paths: pbs.csv}'"));
    assert_string_equal(join_column_cells(table, "nodes"), "1 2    6 7 8");
    assert_row(
        parse_csv_rows(run_join("JobID|NNodes\n100.pbs01|3\n101|2\n101.batch|1\n", "").stdout_text),
        0, "NNodes=3");
    assert_row(parse_csv_rows(run_join("size,y\n1.dat,3\n", "on: x, key: size").stdout_text), 0,
               "y=");
}

TEST(test_join_finds_job_ids_under_other_names) {
    write_text("jobs.csv", "array_job_id,slurm_job_id,x\n1,100,1\n1,101,2\n");
    write_text("other.csv", "job_id,project_id,y\n101,7,5\n");
    CommandResult result = run_shell("iolens ingest csv jobs.csv --set 'join={paths: other.csv}'");
    assert_row(parse_csv_rows(result.stdout_text), 1, "y=5");
    assert_contains(result.stderr_text, "names them: project_id\n");
}

TEST_MAIN(CASE(test_join_skips_invalid_csv_rows), CASE(test_join_matches_pbs_ids),
          CASE(test_join_finds_job_ids_under_other_names),
          CASE(test_join_matches_by_key_and_counts_unmatched_rows),
          CASE(test_join_leaves_conflicting_cells_missing),
          CASE(test_join_rejects_invalid_configuration_and_input),
          CASE(test_join_merges_sacct_steps_into_jobs),
          CASE(test_join_keeps_common_values_of_array_tasks),
          CASE(test_join_columns_are_usable_in_group_by))
