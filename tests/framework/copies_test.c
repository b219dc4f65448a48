/* Duplicate logs and tables count once, and a saved table reproduces the result of its logs. */
#include "support/csv_assertions.h"
#include "support/log_writer.h"

static void decompress_recorded_log(void) {
    run_checked("mkdir logs; zcat \"$SOURCE/tests/data/recorded-log.txt.gz\" >all; "
                "cp \"$(LC_ALL=C ls \"$SOURCE\"/examples/logs/*/*/*restart* | sed -n 1p)\" logs/z");
}

TEST(test_identity_matches_every_format_of_a_log) {
    decompress_recorded_log();
    static const char *const PLUGINS[] = {"darshan_counters", "darshan_phases"};
    const char *expected[] = {run_checked("iolens ingest darshan_counters logs"),
                              run_checked("iolens ingest darshan_phases logs")};
    run_checked(
        "cd logs; cp z zz; gzip -k z; bzip2 -k z; xz -k z; tar cf zzz.tar z; cp ../all a; "
        "grep -v '^total_' a >b; grep -vP '\\t.*\\t.*\\t' a >c; printf %%s \"$(cat b)\" >d");
    for (size_t i = 0; i < IOLENS_COUNT(PLUGINS); i++)
        assert_string_equal(run_checked("iolens ingest %s logs", PLUGINS[i]), expected[i]);
    run_checked("iolens run characterize logs -o out --strict");
    assert_int_equal(
        filter_csv_rows(read_csv_rows("out/skipped.csv"), "reason", "a copy of logs/z").row_count,
        9);
}

TEST(test_identity_separates_runs_that_differ_in_one_value) {
    static const char *const VALUES[] = {"4=1 15=9",
                                         "4=2 15=9",
                                         "4=1 15=8",
                                         "4=1 15=9 21=1",
                                         "4=1 15=9 6=1",
                                         "4=1 15=9 0=1",
                                         "4=1 15=9 78=0.000001",
                                         "4=1 15=9 75=0.000001"};
    size_t log_count = 0;
    for (size_t i = 0; i < IOLENS_COUNT(VALUES); i++) {
        for (int variant = 0; variant < 4; variant++) {
            TestLog log = {.version = "3.21", .compression = variant % 3};
            log_add_record(&log, POSIX, 4, POSIX_WORDS, 1 + (unsigned)variant / 2, variant % 2,
                           VALUES[i]);
            log_write(&log, TEXT("log%zu", log_count++));
        }
    }
    assert_int_equal(parse_csv_rows(run_checked("iolens ingest darshan_counters .")).row_count,
                     log_count);
}

TEST(test_identity_matches_copies_of_a_table) {
    write_text("a.csv", "x,y\n1,2\n3,4\n");
    write_text("b.csv", "x;y\r\n1;2\r\n3;4\r\n");
    write_text("c.csv", "x,y\n1,2\n3,5\n");
    write_text("d.csv", "x,z\n1,2\n3,4\n");
    run_checked("gzip -k a.csv; tar cf old.tar c.csv");
    assert_string_equal(run_checked("iolens ingest csv ."),
                        "x,y,z\n1,2,\n3,4,\n1,2,\n3,5,\n1,,2\n3,,4\n");
}

TEST(test_saved_table_reproduces_result_of_its_logs) {
    run_checked("mkdir logs; cp -r \"$SOURCE\"/examples/logs/*/4 logs; for name in forked-children "
                "killed-job "
                "launch-waves cxx-ofstream partial-unmentioned; do "
                "tar xf \"$SOURCE/tests/data/cases/$name.tar.xz\" -C logs; done");
    const char *options = "--set cluster.kmeans.k=8 --set cluster.gmm.k=8 --set cluster.ward.k=8";
    run_checked("iolens run characterize logs -o expected %s", options);
    static const char *const SAVE_COMMANDS[] = {
        "iolens ingest darshan_counters logs -o saved",
        "iolens ingest darshan_counters logs --set behaviour=true -o saved",
        "iolens ingest darshan_counters logs --set launches=true -o saved",
        "iolens ingest darshan_counters logs | iolens ingest csv - -o saved",
        "iolens ingest darshan_counters logs >t; iolens ingest csv t -o t.db; mv t.db saved"};
    for (size_t i = 0; i < IOLENS_COUNT(SAVE_COMMANDS); i++)
        run_checked(
            "%s && iolens run characterize saved -o actual %s && rm saved && "
            "for name in clusters profile scores advice programs file_systems slow_jobs; do "
            "diff expected/$name.csv actual/$name.csv >&2 || exit 1; done",
            SAVE_COMMANDS[i], options);
}

TEST(test_saved_table_rejects_edited_summary) {
    run_checked("iolens ingest darshan_counters \"$SOURCE/tests/data/cases/launch-waves.tar.xz\" | "
                "sed '3s/......$//' >t.csv");
    assert_failure(run_shell("iolens run characterize t.csv -o out"), 1,
                   "job 2: the cell in column 'launches.summary'");
}

TEST(test_users_option_reads_directory_hierarchy) {
    decompress_recorded_log();
    run_checked("mkdir -p 2026/1/8/ann/sim/id77/node1 && mv logs/z "
                "2026/1/8/ann/sim/id77/node1/12-34.darshan");
    assert_int_equal(
        parse_csv_rows(run_checked("iolens ingest auto 2026 --set users=ann")).row_count, 1);
    for (const char *const *user = (const char *[]){"an", "sim", "node1", "8", nullptr}; *user;
         user++)
        assert_failure(run_shell("iolens ingest auto 2026 --set users=%s", *user), 1,
                       "no jobs: darshan_counters selected none from its inputs");
}

TEST_MAIN(CASE(test_identity_matches_every_format_of_a_log),
          CASE(test_identity_separates_runs_that_differ_in_one_value),
          CASE(test_identity_matches_copies_of_a_table),
          CASE(test_saved_table_reproduces_result_of_its_logs),
          CASE(test_saved_table_rejects_edited_summary),
          CASE(test_users_option_reads_directory_hierarchy))
