/* A store counts each job once, and loses none, when its inputs are copied or overwritten. */
#include "support/log_writer.h"
#include "support/stores.h"

static const char *const LOG_READERS[][2] = {
    {"darshan_counters", ""}, {"darshan_counters", "--set raw=true"}, {"darshan_phases", ""}};

/* Returns the sorted column x as iolens reads it, and asserts that the view `jobs` matches. */
static const char *read_values(const char *inputs) {
    const char *values =
        run_checked("iolens ingest csv %s | awk -F, 'NR == 1 { while ($++x != \"x\"); "
                    "next } { print $x }' | sort -n | xargs",
                    inputs);
    assert_string_equal(
        run_checked("sqlite3 s.db 'SELECT CAST(x AS INT) FROM jobs ORDER BY 1' | xargs"), values);
    return values;
}

static void store_table(const char *path, const char *content) {
    write_text(path, content);
    assert_contains(run_shell("iolens ingest csv in -o s.db").stderr_text, " changed file");
}

TEST(test_store_keeps_the_rows_of_an_overwritten_table) {
    static const char *const STEPS[][2] = {
        {"1,100,1\n2,200,2\n", "1 2\n"},
        {"1,100,1\n2,200,2\n3,300,3\n", "1 2 3\n"}, /* A row is appended. */
        {"4,400,4\n", "1 2 3 4\n"},                 /* Other jobs. */
        {"2,200,5\n4,400,4\n", "1 3 4 5\n"},        /* A correction of an earlier version. */
        {"1,999,6\n1,999,7\n", "1 3 4 5 6 7\n"},    /* A reused id, with two steps. */
        {"1,999,7\n", "1 3 4 5 6 7\n"},
        {"1,100,1\n2,200,2\n", "1 2 3 4 6 7\n"}, /* The first version again. */
        {"1,100\n", "1 2 3 4 6 7\n"},            /* Damaged. */
        {"1,100,1\n2,200,2\n8,800,8\n", "1 2 3 4 6 7 8\n"},
    };
    run_checked("mkdir in");
    for (size_t i = 0; i < IOLENS_COUNT(STEPS); i++) {
        store_table("in/today.csv", TEXT("jobID,startTime,x\n%s", STEPS[i][0]));
        assert_string_equal(read_values("s.db"), STEPS[i][1]);
    }
    assert_string_equal(
        query_store("DELETE FROM inputs WHERE file IN (SELECT id FROM files WHERE "
                    "path GLOB '*today*'); DELETE FROM files WHERE path GLOB '*today*';"
                    "SELECT count(*) FROM all_jobs"),
        "0\n");
    store_table("in/today.csv", "jobID,startTime,x\n1,100,1\n2,200,2\n");
    assert_string_equal(read_values("s.db --strict"), "1 2\n");
}

TEST(test_store_matches_rows_without_job_ids) {
    run_checked("mkdir in");
    store_table("in/t.csv", "x,y\n1,a\n1,a\n2,b\n");
    store_table("in/t.csv", "y,x,z\na,1,0\nc,3,0\n");
    assert_string_equal(read_values("s.db"), "1 1 2 3\n");
}

TEST(test_store_counts_copies_of_earlier_versions_once) {
    run_checked("mkdir in");
    store_table("in/today.csv", "x,y\n1,a\n2,b\n");
    run_checked("cp in/today.csv in/monday.csv; gzip -k in/monday.csv; cp s.db monday.db");
    store_table("in/today.csv", "x,y\n1,a\n2,b\n3,c\n");
    assert_string_equal(read_values("s.db"), "1 2 3\n");
    run_checked("tar czf in/a.tgz in/today.csv");
    store_table("in/today.csv", "x,y\n3,c\n4,d\n");
    assert_string_equal(read_values("s.db"), "1 2 3 4\n");
    assert_string_equal(read_values("monday.db s.db in"), "1 2 3 4\n");
    /* Two files that go through the same versions in opposite order. */
    store_table("in/other.csv", "x,y\n3,c\n4,d\n");
    store_table("in/other.csv", "x,y\n1,a\n2,b\n3,c\n");
    assert_string_equal(read_values("s.db"), "1 2 3 4\n");
}

TEST(test_store_keeps_logs_whose_path_is_reused) {
    create_fixture_inputs();
    for (size_t i = 0; i < IOLENS_COUNT(LOG_READERS); i++) {
        const char *plugin = LOG_READERS[i][0], *options = LOG_READERS[i][1];
        run_checked(
            "rm -f s.db; for log in logs/* logs/u1004*; do cp $log latest; tar czf a.tgz latest;"
            "iolens ingest %s %s latest -o s.db || exit; iolens ingest %s %s a.tgz -o "
            "archives%zu.db"
            " || exit; done",
            plugin, options, plugin, options, i);
        assert_job_count(TEXT("%s %s s.db", plugin, options), 6);
        run_checked("cp archives%zu.db s.db", i);
        assert_job_count(TEXT("%s %s s.db", plugin, options), 6);
    }
    for (uint64_t file_id = 1; file_id <= 2; file_id++) { /* Two processes of one job. */
        TestLog log = {.version = "3.41", .process_count = 1, .file_name = "/scratch/out"};
        log_add_record(&log, POSIX, 4, POSIX_WORDS, file_id, 0,
                       "0=1 4=2 15=4096 71=1.0 75=3.0 78=0.5");
        log_write(&log, "latest");
        run_checked("iolens ingest darshan_phases latest -o s.db");
    }
    assert_job_count("auto s.db", 8);
}

TEST(test_store_keeps_and_reports_truncated_logs) {
    create_fixture_inputs();
    run_checked(
        "mkdir in; cp logs/u1001* in; zcat \"$SOURCE/tests/data/recorded-log.txt.gz\" >in/text;"
        "iolens ingest auto in -o s.db; cp -r in whole");
    const char *expected = run_checked("iolens ingest auto s.db");
    static const char *const COMMANDS[] = {"truncate -s 900 in/u*", "truncate -s 0 in/u*",
                                           "sed -i '/^# MPI-IO module data/,$d' in/text",
                                           "truncate -s 9000 in/text"};
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++) {
        assert_failure(run_shell("%s; iolens ingest auto in -o s.db --strict", COMMANDS[i]), 1,
                       "skipped in/");
        CommandResult result = run_shell("iolens ingest auto s.db");
        assert_success_with_message(result, "skipped in/");
        assert_string_equal(result.stdout_text, expected);
        assert_job_count("auto s.db", 5);
        run_checked("cp whole/* in && iolens ingest auto in -o s.db --strict");
        assert_job_count("auto s.db --strict", 5);
    }
}

TEST(test_store_counts_every_format_of_a_log_once) {
    create_fixture_inputs();
    run_checked(
        "cp \"$SOURCE/tests/data/recorded-log.txt.gz\" text.gz; id=$(zcat text.gz | sed -n "
        "'s/^# jobid: //p'); cp $(find \"$SOURCE/examples/logs\" -name \"*_id$id.*\") logs/binary");
    for (size_t i = 0; i < IOLENS_COUNT(LOG_READERS); i++) {
        const char *ingest = TEXT("%s %s", LOG_READERS[i][0], LOG_READERS[i][1]);
        run_checked(
            "rm -rf s.db in other.db; cp -r logs in; iolens ingest %s in -o s.db && mkdir in/z &&"
            "cp text.gz in/a && cp in/binary in/renamed && gzip -k in/u1001* && bzip2 in/u1004* &&"
            "mv in/*.bz2 in/z && zip -qm in/old.zip in/*.darshan && iolens ingest %s in -o s.db &&"
            "iolens ingest %s logs -o other.db",
            ingest, ingest, ingest);
        assert_job_count(TEXT("%s s.db", ingest), 6);
        assert_job_count(TEXT("%s s.db other.db in logs", ingest), 6);
        assert_string_equal(
            query_store("SELECT count(DISTINCT fingerprint) FROM inputs; SELECT count(*) "
                        "FROM used_inputs WHERE path = 'in/a'"),
            "6\n0\n");
    }
}

TEST(test_store_reads_tables_with_their_stored_options) {
    create_fixture_inputs();
    const char *expected =
        run_checked("iolens ingest csv tables --set missing=-1 --set behaviour=true");
    run_checked("iolens ingest csv tables --set missing=-1 -o s.db");
    CommandResult result = run_shell("iolens ingest csv s.db --set behaviour=true");
    assert_success_with_message(result, "were stored with");
    assert_string_equal(result.stdout_text, expected);
    assert_failure(run_shell("iolens ingest csv s.db --set missing=2"), 1, "which cannot serve");
    run_checked("iolens ingest darshan_phases logs --set users=u1001 -o phases.db");
    assert_failure(run_shell("iolens ingest auto phases.db"), 1, "which cannot serve");
}

TEST(test_store_supports_plugins_without_identities) {
    static const char INGEST[] = "letters --plugin-dir .";
    run_checked(
        "sed 's/IOLENS_DESCRIPTOR,/& .flags = IOLENS_IGNORES_COPIES,/' "
        "\"$SOURCE/tests/fixtures/letters.c\" |" C_COMPILER
        " -shared -fPIC -I \"$SOURCE/framework/include\" -xc - -o letters.so &&"
        "mkdir in in/copy; printf 'a\\nab\\n' | tee in/1 >in/copy/1; iolens ingest %s in -o s.db",
        INGEST);
    assert_job_count(TEXT("%s s.db in", INGEST), 2);
    run_checked("touch in/1; iolens ingest %s in -o s.db", INGEST);
    assert_job_count(TEXT("%s s.db", INGEST), 2);
    run_checked("printf 'ab\\nc\\n' >in/1; iolens ingest %s in -o s.db", INGEST);
    assert_job_count(TEXT("%s s.db", INGEST), 3);
}

TEST(test_store_omits_auxiliary_columns_from_sql) {
    create_fixture_inputs();
    run_checked("iolens ingest auto logs -o s.db");
    assert_contains(run_checked("iolens ingest auto s.db"), ",behaviour.");
    assert_null(strstr(query_store(".schema all_jobs"), "behaviour."));
}

TEST_MAIN(CASE(test_store_keeps_the_rows_of_an_overwritten_table),
          CASE(test_store_matches_rows_without_job_ids),
          CASE(test_store_counts_copies_of_earlier_versions_once),
          CASE(test_store_keeps_logs_whose_path_is_reused),
          CASE(test_store_keeps_and_reports_truncated_logs),
          CASE(test_store_counts_every_format_of_a_log_once),
          CASE(test_store_reads_tables_with_their_stored_options),
          CASE(test_store_supports_plugins_without_identities),
          CASE(test_store_omits_auxiliary_columns_from_sql))
