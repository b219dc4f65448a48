#include "support/log_writer.h"

#include <stdlib.h>

#define INGEST "iolens ingest darshan_counters -o jobs.sqlite "
#define FAST_OPTIONS "--set 'cluster=[{plugin: kmeans, k: 3}]' --set 'select=[all]'"

static void copy_logs(void) {
    run_checked("mkdir logs; cp \"$SOURCE\"/examples/logs/2026/4/u100[1-3]* logs");
}

static const char *run_sql(const char *query) {
    return run_checked("sqlite3 jobs.sqlite \"%s\"", query);
}

static void assert_update_logs(const char *arguments, const char *expected_message) {
    CommandResult result = run_shell(INGEST "%s", arguments);
    assert_int_equal(result.exit_status, 0);
    assert_contains(result.stderr_text, expected_message);
}

/* Also compares standard error, which lists the unused inputs. */
static void assert_same_table(const char *plugin, const char *logs, const char *options) {
    CommandResult direct = run_shell("iolens ingest %s %s %s", plugin, logs, options);
    CommandResult stored = run_shell("iolens ingest %s jobs.sqlite %s", plugin, options);
    assert_int_equal(direct.exit_status, 0);
    assert_string_equal(stored.stdout_text, direct.stdout_text);
    assert_string_equal(stored.stderr_text, direct.stderr_text);
}

static void write_process_log(const char *path, uint64_t file_id) {
    TestLog log = {.version = "3.41", .process_count = 1, .file_name = "/scratch/out"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, file_id, 0, "0=1 4=2 15=4096 71=1.0 75=3.0 78=0.5");
    log_write(&log, path);
}

static void create_mixed_inputs(void) {
    copy_logs();
    run_checked(
        "echo junk >logs/notes; : >logs/a.darshan_partial; ln -s nowhere logs/dangling;"
        "tar czf logs/backup.tgz logs/u1001* logs/notes; head -c 9000 logs/backup.tgz >logs/cut;"
        "cp \"$SOURCE/tests/data/recorded-log.txt.gz\" \"logs/it's; \\\"text\\\"\"");
    write_process_log("logs/p1", 1);
    write_process_log("logs/p2", 2);
}

TEST(test_store_reproduces_results_of_its_logs) {
    create_mixed_inputs();
    run_checked(INGEST "logs");
    static const char *const COMMANDS[] = {
        ("run characterize " FAST_OPTIONS),
        "run feature-selection --set cluster.kmeans.k=3 --set cluster.gmm.k=3", "assign model"};
    run_checked("iolens run characterize logs -o model " FAST_OPTIONS);
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++)
        run_checked(
            "iolens %s logs -o a && iolens %s jobs.sqlite -o b -j 3 && test -s a/skipped.csv &&"
            "diff -r -x timings.csv -x run.json -x report.html a b >&2 && rm -r a b",
            COMMANDS[i], COMMANDS[i]);
    assert_same_table("darshan_counters", "logs", "--set users=u1002 --set since=2026-04-10");
    assert_int_equal(strtol(run_sql("SELECT count(*) FROM jobs"), nullptr, 10),
                     parse_csv_rows(run_checked("iolens ingest darshan_counters logs")).row_count);
    assert_string_equal(run_sql("SELECT writeBytesPOSIX FROM jobs WHERE log = 'logs/p1'"),
                        "4096.0\n");
    assert_string_equal(run_sql("PRAGMA journal_mode"), "delete\n");
}

TEST(test_store_preserves_sparse_columns_extra_tables_and_special_names) {
    create_mixed_inputs();
    log_write(&(TestLog){.version = "3.41"}, "logs/idle");
    run_checked("iolens ingest darshan_phases logs -o jobs.sqlite");
    assert_same_table("darshan_phases", "logs", "");
    assert_same_table("darshan_phases", "logs", "--table timeline");
    assert_string_equal(
        run_sql("SELECT name, value FROM cells JOIN jobs USING (_input, _row) WHERE "
                "log = 'logs/p1'"),
        "POSIX, WRITE, UNIQUE|100.0\n");
    assert_string_equal(run_sql("SELECT start, end FROM extra_timeline WHERE log = 'logs/p1'"),
                        "1.0|3.0\n");

    write_text("t.csv", "a,A,_row,\"x\"\"); DROP TABLE inputs;--\",gap\n1,2,3,it's,\n4,5,6,,\n");
    run_checked("rm jobs.sqlite; iolens ingest auto t.csv -o jobs.sqlite");
    assert_same_table("csv", "t.csv", "");
    assert_string_equal(run_sql("SELECT * FROM jobs"), "1|0|1.0|it's|\n1|1|4.0||\n");
    assert_string_equal(run_sql("SELECT group_concat(name || value) FROM cells"),
                        "A2.0,A5.0,_row3.0,_row6.0\n");
}

TEST(test_store_update_reads_only_new_or_changed_files) {
    create_mixed_inputs();
    run_checked(INGEST "logs");
    assert_update_logs("\"$PWD/logs/\"", "1 new or changed file read"); /* The dangling link. */
    run_checked("rm logs/dangling logs/a.darshan_partial");
    write_process_log("logs/p0", 3); /* Part of a stored launch. */
    run_checked(
        "cp \"$(ls logs/u1002* | sed -n 1p)\" logs/p3; tar czf logs/backup.tgz logs/u100[12]* "
        "logs/notes");
    assert_update_logs("logs", "3 new or changed files read");
    assert_update_logs("logs", " 0 new or changed files read");
    assert_same_table("darshan_counters", "logs", "--set launches=true --set behaviour=true");
    assert_failure(run_shell(INGEST "logs --strict"), 1, "--strict allows no skipped input");
    assert_update_logs("logs --set behaviour=true", " 0 unchanged");
    run_sql("UPDATE readings SET version = '0.9'");
    assert_update_logs("logs --set behaviour=true", " 0 unchanged");
    assert_string_equal(run_sql("SELECT count(*) - count(DISTINCT _input) FROM all_jobs"), "0\n");
}

TEST(test_store_keeps_rows_of_deleted_logs) {
    copy_logs();
    const char *expected = run_checked("iolens ingest darshan_counters logs --set behaviour=true");
    run_checked(INGEST "logs; cp -r logs kept");
    /* A truncated log keeps its stored row, and is listed as skipped while the file exists. */
    run_checked("truncate -s 100 logs/u1001*; " INGEST "logs");
    CommandResult result = run_shell("iolens ingest auto jobs.sqlite --set behaviour=true");
    assert_success_with_message(result, "skipped logs/u1001");
    assert_string_equal(result.stdout_text, expected);
    run_checked("rm logs/u100[12]*; " INGEST "logs --set raw=true --set since=2030-01-01");
    assert_string_equal(run_checked("iolens ingest auto jobs.sqlite --strict --set behaviour=true"),
                        expected);
    assert_string_equal(
        run_checked("mv kept/* logs; iolens ingest auto jobs.sqlite logs --set behaviour=true"),
        expected);
}

TEST(test_store_counts_renamed_file_once) {
    run_checked(
        "mkdir logs; for name in a b c; do echo \"x,y\n1,$name\" >logs/$name; done;"
        "iolens ingest csv logs -o jobs.sqlite; mv logs/a logs/d; gzip logs/b; ln logs/c logs/e;"
        "ln -s c logs/f; iolens ingest csv logs -o jobs.sqlite");
    assert_same_table("csv", "logs", "");
    run_checked(
        "for y in p q q; do echo \"x,y\n1,$y\" | iolens ingest auto - -o jobs.sqlite; done");
    assert_string_equal(run_sql("SELECT y FROM jobs ORDER BY y"), "a\nb\nc\np\nq\n");
}

TEST(test_store_streams_large_archives) {
    create_mixed_inputs();
    run_checked("rm logs/dangling; zcat \"$SOURCE/tests/data/recorded-log.txt.gz\" >logs/text;"
                "head -c 5000000 /dev/urandom >logs/padding; tar c logs | gzip -1 >all.tgz");
    assert_update_logs("all.tgz", "1 new or changed file read");
    assert_same_table("darshan_counters", "all.tgz", "");
    const char *expected = run_checked("iolens ingest auto jobs.sqlite");
    run_checked(
        "printf 1234 | dd of=all.tgz bs=1 seek=$(($(stat -c %%s all.tgz) - 8)) conv=notrunc");
    assert_update_logs("all.tgz", "text: it lies in a damaged archive");
    assert_string_equal(run_checked("iolens ingest auto jobs.sqlite"), expected);
    run_checked("rm jobs.sqlite; " INGEST "all.tgz");
    assert_same_table("darshan_counters", "all.tgz", "");
}

TEST(test_store_reports_incompatible_plugin_and_options) {
    copy_logs();
    run_checked(INGEST "logs");
    assert_failure(run_shell("iolens run io-phases jobs.sqlite"), 1,
                   "holds the jobs of darshan_counters");
    assert_failure(run_shell("iolens ingest csv logs -o jobs.sqlite"), 1,
                   "choose another -o for the plugin csv");
    assert_failure(run_shell("iolens ingest auto jobs.sqlite --set raw=true"), 1,
                   "which cannot serve");
    assert_failure(run_shell(INGEST "logs --table timeline"), 2, "give --table to the command");
    run_checked(INGEST "logs/u1001* --set raw=true");
    assert_failure(run_shell("iolens ingest auto jobs.sqlite --set raw=true --strict"), 1,
                   "which cannot serve");
    run_checked(INGEST "logs --set raw=true");
    assert_same_table("darshan_counters", "logs", "--set raw=true");
    write_process_log("logs/p1", 1);
    write_process_log("logs/p2", 1);
    run_checked(INGEST "logs --set launches=true --set file_systems=lustre");
    assert_same_table("darshan_counters", "logs", "--set launches=true --set file_systems=lustre");
    run_sql("UPDATE inputs SET state = zeroblob(500) WHERE id = 1");
    assert_failure(run_shell("iolens ingest auto jobs.sqlite --strict"), 1,
                   "in the store is damaged");
    run_checked(
        "iolens ingest darshan_phases logs -o phases.db; sqlite3 phases.db 'UPDATE readings "
        "SET version = 10.5'");
    assert_failure(run_shell("iolens run io-phases phases.db"), 1, "stored by darshan_phases 10.5");
}

TEST(test_store_does_not_modify_invalid_files) {
    static const char *const CASES[][2] = {
        {"seq 1000 >jobs.sqlite", "not a job store"},
        {"sqlite3 jobs.sqlite 'PRAGMA journal_mode = WAL; CREATE TABLE mine(x)'",
         "not a job store"},
        {INGEST "logs; sqlite3 jobs.sqlite 'PRAGMA user_version = 3'", "format version 3"},
        {INGEST "logs; truncate -s 32768 jobs.sqlite", "is damaged"},
    };
    copy_logs();
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        run_checked("rm -f jobs.sqlite; %s; cp jobs.sqlite before", CASES[i][0]);
        assert_failure(run_shell(INGEST "logs"), 1, CASES[i][1]);
        assert_failure(run_shell("iolens run feature-selection jobs.sqlite"), 1,
                       i < 2 ? "not a Darshan log" : CASES[i][1]);
        run_checked("cmp before jobs.sqlite");
    }
    assert_failure(run_shell("iolens ingest darshan_counters logs -o absent/jobs.sqlite"), 1,
                   "No such file or directory");
    /* A store is never overwritten with CSV or read as a log. */
    run_checked("rm jobs.sqlite; " INGEST "logs; mv jobs.sqlite logs/store");
    assert_contains(run_shell("iolens ingest auto logs --strict -o logs/store").stderr_text,
                    " 0 new or changed files read");
}

/* The file size limit stops a write at a fixed offset; SIGKILL stops it at an arbitrary one. */
TEST(test_store_survives_full_disk_and_sigkill) {
    run_checked("\"$BUILD/bench/generate_logs\" year logs 5000; " INGEST "logs/2026/1");
    const char *before = run_checked("iolens ingest auto jobs.sqlite");
    assert_failure(run_shell("ulimit -f 2000; " INGEST "logs"), 1, "committed data is preserved");
    assert_string_equal(run_checked("iolens ingest auto jobs.sqlite"), before);
    run_checked(
        INGEST
        "logs & while kill -0 $! && ! test -s jobs.sqlite-journal; do :; done; kill -9 $!; wait");
    assert_string_equal(run_checked("iolens ingest auto jobs.sqlite --set until=2026-01-31"),
                        before);
    run_checked(INGEST "logs -j 1 & " INGEST "logs -j 2 && wait $!");
    assert_same_table("darshan_counters", "logs", "");
    assert_string_equal(run_sql("PRAGMA integrity_check; SELECT count(*) FROM all_jobs"),
                        "ok\n5000\n");
}

TEST(test_store_serves_as_join_input) {
    write_text("jobs.csv", "jobID,x\n1,10\n2,20\n");
    write_text("nodes.csv", "jobID,nodes\n2,8\n");
    run_checked("iolens ingest csv nodes.csv -o nodes.db");
    assert_string_equal(run_checked("iolens ingest csv jobs.csv --set 'join={paths: nodes.db}'"),
                        "jobID,x,nodes\n1,10,\n2,20,8\n");
}

TEST(test_store_reads_and_updates_format_1) {
    run_checked("zcat \"$SOURCE/tests/data/store-1.sqlite.gz\" >jobs.sqlite; mkdir logs;"
                "cp \"$SOURCE\"/examples/logs/2026/4/u1001* logs");
    assert_string_equal(
        join_column_cells(parse_csv_rows(run_checked("iolens ingest auto jobs.sqlite")),
                          "totalBytes"),
        join_column_cells(parse_csv_rows(run_checked("iolens ingest auto logs")), "totalBytes"));
    const char *jobs = run_sql("SELECT count(*) FROM jobs");
    run_checked(INGEST "logs"); /* These logs duplicate the stored ones. */
    assert_string_equal(run_sql("SELECT count(*) FROM jobs"), jobs);
    assert_string_equal(run_checked("iolens ingest auto jobs.sqlite --set behaviour=true"),
                        run_checked("iolens ingest auto logs --set behaviour=true"));
}

TEST_MAIN(CASE(test_store_reproduces_results_of_its_logs),
          CASE(test_store_preserves_sparse_columns_extra_tables_and_special_names),
          CASE(test_store_update_reads_only_new_or_changed_files),
          CASE(test_store_keeps_rows_of_deleted_logs), CASE(test_store_counts_renamed_file_once),
          CASE(test_store_streams_large_archives),
          CASE(test_store_reports_incompatible_plugin_and_options),
          CASE(test_store_does_not_modify_invalid_files),
          CASE(test_store_survives_full_disk_and_sigkill), CASE(test_store_serves_as_join_input),
          CASE(test_store_reads_and_updates_format_1))
