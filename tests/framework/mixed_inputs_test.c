#include "support/csv_assertions.h"

static const char JOBS[] = "jobID,bytes,seconds\n100,1,2\n101,3,4\n";
static const char SACCT[] = "JobID|NNodes|Elapsed\n100|2|01:00\n101|4|02:00\n102|1|03:00\n";
static const char LOG[] = "$SOURCE/examples/logs/2026/4/u1001_random_reader_id410555.darshan";

static CommandResult ingest_beside_jobs(const char *name, const char *text, const char *plugin) {
    run_checked("rm -rf in; mkdir in");
    write_text("in/jobs.csv", JOBS);
    write_text(TEXT("in/%s", name), text);
    return run_shell("iolens ingest %s in", plugin);
}

TEST(test_mixed_inputs_add_no_rows_or_columns_to_a_table) {
    static const char *const CASES[][3] = {
        {"a.csv", "jobID,family\n100,x\n101,y\n102,x\n", "labels but no features"},
        {"a.csv", "JobID,label\n100,1\n101,2\n", "labels but no features"},
        {"z.csv", "jobID,nodes\n100,8\n101,2\n102,1\n",
         "other columns for the jobs of in/jobs.csv"},
        {"z.csv", "jobID,bytes,family\n100,1,x\n101,3,y\n", "--set 'join={paths: in/z.csv}'"},
        {"labels.txt", "class\n1\n2\n", "no column in common"},
        {"notes.txt", "Jobs of April, from Ann\nSee the wiki, page 4\n", "no column in common"},
        {"accounting.txt", SACCT, "an input for the plugin 'sacct'"},
        {"README.md", "Jobs, by month\n\nAsk Ann, Bob, or Eve.\n", "documentation"},
    };
    for (size_t i = 0; i < 2 * IOLENS_COUNT(CASES); i++) {
        const char *const *file = CASES[i / 2];
        CommandResult result = ingest_beside_jobs(file[0], file[1], i % 2 ? "auto" : "csv");
        assert_success_with_message(result, file[2]);
        assert_string_equal(result.stdout_text, JOBS);
    }
}

TEST(test_mixed_inputs_in_archives_and_stores_add_no_rows) {
    assert_int_equal(
        ingest_beside_jobs("a.csv", "jobID,family\n100,x\n", "csv --strict").exit_status, 1);
    write_text("in/sacct.txt", SACCT);
    assert_string_equal(run_checked("tar cf in.tar in; iolens ingest auto in.tar"), JOBS);
    run_checked("iolens ingest auto in -o jobs.sqlite");
    assert_string_equal(run_checked("iolens ingest auto jobs.sqlite"), JOBS);
}

TEST(test_mixed_inputs_concatenate_tables_of_jobs) {
    static const char *const TABLES[] = {"jobID,bytes,seconds,files\n100,5,6,7\n",
                                         "jobID,bytes\n200,5\n", "seconds,files\n5,6\n",
                                         "jobID,files\n200,5\n"};
    for (size_t i = 0; i < IOLENS_COUNT(TABLES); i++) {
        CommandResult result = ingest_beside_jobs("more.csv", TABLES[i], "auto");
        assert_int_equal(parse_csv_rows(result.stdout_text).row_count, 3);
        assert_string_equal(result.stderr_text, "");
    }
    CommandResult result = ingest_beside_jobs("more.csv", "files\n5\n", "auto");
    assert_int_equal(parse_csv_rows(result.stdout_text).row_count, 3);
    assert_contains(result.stderr_text,
                    "in/more.csv is read as more jobs, but it has no column in common");
}

TEST(test_mixed_inputs_with_a_log_name_the_tables) {
    ingest_beside_jobs("sacct.txt", SACCT, "auto");
    CommandResult result =
        run_shell("cp %s in; for i in 1 2 3; do cp in/sacct.txt in/$i.txt; done; "
                  "iolens ingest auto in",
                  LOG);
    assert_success_with_message(
        result, "but the others are read by 'darshan_counters'; name it alone, or add");
    assert_string_equal(join_column_cells(parse_csv_rows(result.stdout_text), "jobID"), "410555");
    result = run_shell("iolens ingest csv in");
    assert_success_with_message(result, "an input for the plugin 'darshan_counters'");
    assert_string_equal(result.stdout_text, JOBS);
}

TEST(test_mixed_inputs_of_a_join_stop_it_unless_they_are_documentation) {
    write_text("jobs.csv", JOBS);
    run_checked("mkdir other; echo 'From Slurm, monthly' >other/README");
    write_text("other/april.txt", SACCT);
    const char *command = "iolens ingest csv jobs.csv --set 'join={paths: other}'";
    assert_string_equal(join_column_cells(parse_csv_rows(run_checked("%s", command)), "NNodes"),
                        "2 4");
    write_text("other/labels.csv", "jobID,family\n100,x\n");
    assert_failure(run_shell("%s", command), 1, "give it a join of its own");
}

TEST_MAIN(CASE(test_mixed_inputs_add_no_rows_or_columns_to_a_table),
          CASE(test_mixed_inputs_in_archives_and_stores_add_no_rows),
          CASE(test_mixed_inputs_concatenate_tables_of_jobs),
          CASE(test_mixed_inputs_with_a_log_name_the_tables),
          CASE(test_mixed_inputs_of_a_join_stop_it_unless_they_are_documentation))
