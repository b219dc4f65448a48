#include "support/csv_assertions.h"
#include "support/log_writer.h"

/* Copies one month of the example logs to `logs`. Returns their table without the path column. */
static const char *copy_logs(void) {
    return run_checked(
        "cp -r \"$SOURCE/examples/logs/2026/4\" logs; iolens ingest darshan_counters "
        "logs | cut -d, -f2-");
}

TEST(test_archive_matches_its_directory) {
    const char *expected = copy_logs();
    run_checked("find logs -type f | sort -r >list; tar cf a.tar -T list; gzip -k a.tar; bzip2 -k "
                "a.tar; xz -k a.tar; "
                "zstd -q a.tar; tar cf nested a.tar.gz; mv a.tar.xz unnamed");
    static const char *const INPUT_ARGUMENTS[] = {"a.tar",
                                                  "a.tar.gz",
                                                  "a.tar.bz2",
                                                  "unnamed",
                                                  "a.tar.zst",
                                                  "nested",
                                                  "- <a.tar.gz",
                                                  "<(cat a.tar)",
                                                  "--files-from list",
                                                  "--files-from - < <(tr '\\n' '\\0' <list)",
                                                  "--files-from <(sed 's/$/ \\r\\n/' list)"};
    for (size_t i = 0; i < IOLENS_COUNT(INPUT_ARGUMENTS); i++)
        assert_string_equal(
            run_checked("iolens ingest auto --strict %s | cut -d, -f2-", INPUT_ARGUMENTS[i]),
            expected);
    assert_contains(run_checked("iolens ingest darshan_counters nested"),
                    "\nnested/a.tar.gz/logs/u1001_");
    assert_string_equal(
        run_checked("iolens ingest darshan_phases a.tar --table timeline | cut -d/ -f2-"),
        run_checked("iolens ingest darshan_phases logs --table timeline"));
}

TEST(test_ingest_counts_duplicate_log_once) {
    const char *expected = copy_logs();
    run_checked("ln -s .. logs/up; ln -s logs link; cp -r logs more; tar czf more/backup.tgz logs");
    CommandResult result =
        run_shell("iolens ingest darshan_counters --strict logs link more logs/* | cut -d, -f2-");
    assert_success_with_message(result, ": a copy of ");
    assert_string_equal(result.stdout_text, expected);
    assert_int_equal(
        parse_csv_rows(run_checked("iolens ingest darshan_phases logs more --table timeline"))
            .row_count,
        parse_csv_rows(run_checked("iolens ingest darshan_phases logs --table timeline"))
            .row_count);
}

TEST(test_archive_reads_mixed_log_formats) {
    LogBuffer legacy = legacy_log_create("2.00", true, "");
    legacy_log_add_record(&legacy, true, CP_WORDS, 9, 0, "12=1 48=5 146=1.0 149=2.0");
    write_bytes("old", legacy.items, legacy.count);
    copy_logs();
    run_checked("gzip old; cp \"$SOURCE/tests/data/recorded-log.txt.gz\" text; echo notes >README; "
                "mkdir empty; ln -s old.gz soft; "
                "ln text hard; tar cjf all old.gz text hard soft README empty logs");
    for (int use_phases = 0; use_phases < 2; use_phases++) {
        CommandResult result =
            run_shell("iolens ingest %s all", use_phases ? "darshan_phases" : "auto");
        assert_success_with_message(result, "all/README: not a Darshan log");
        assert_success_with_message(result, "skipped 1 of 88 inputs");
        assert_int_equal(parse_csv_rows(result.stdout_text).row_count,
                         86); /* The text log duplicates a binary log. */
    }
}

TEST(test_archive_yields_only_intact_logs_when_damaged) {
    const char *expected = copy_logs();
    size_t length;
    run_checked("tar cf a.tar logs; gzip -k a.tar; xz -k a.tar");
    for (int variant = 0; variant < 6; variant++) {
        char *bytes =
            read_file((const char *[]){"a.tar", "a.tar.gz", "a.tar.xz"}[variant % 3], &length);
        size_t offset = length * 2 / 3 + 77;
        for (size_t i = 0; variant >= 3 && i < 6000; i++)
            bytes[offset + i] ^= 0x55;
        write_bytes("broken", bytes, variant < 3 ? offset : length);
        CommandResult result = run_shell("iolens ingest darshan_counters broken | cut -d, -f2-");
        assert_success_with_message(result, variant < 3 ? "broken: truncated" : "broken: damaged");
        StringList lines = string_split(&scratch, result.stdout_text, '\n');
        assert_true(lines.count > 20 && lines.count < 87);
        for (size_t i = 0; i < lines.count; i++)
            assert_contains(expected, lines.items[i]);
    }
}

TEST(test_archive_skips_text_members_on_checksum_failure) {
    size_t length;
    run_checked("zcat \"$SOURCE/tests/data/recorded-log.txt.gz\" >text; tar czf a.tgz text");
    char *bytes = read_file("a.tgz", &length);
    bytes[length - 6] ^= 1;
    write_bytes("a.tgz", bytes, length);
    assert_failure(run_shell("iolens ingest darshan_counters a.tgz"), 1,
                   "a.tgz/text: it lies in a damaged archive, and has no checksum of its own");
}

TEST(test_archive_reads_zip_labeled_and_v7_formats) {
    const char *expected = copy_logs();
    static const char *const COMMANDS[] = {
        "zip -qr a.zip logs; mv a.zip a",
        "zip -qr0 - logs | cat >a",
        "zip -qr -fz a.zip logs; mv a.zip a",
        "ln -s nowhere link; zip -qry - logs link >a",
        "mkdir __MACOSX; echo x >__MACOSX/._x; zip -qr - logs __MACOSX >a",
        "tar c logs | zip -q >a",
        "zip -qr b.zip logs; tar czf a b.zip",
        "tar cf a -V 'April 2026' logs",
        "tar czf a -V label logs",
        "tar cf a --format=v7 logs",
        "tar cJf a --format=v7 logs",
        "tar cf a --format=pax -V label logs"};
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++) {
        run_checked("rm -f a a.db; %s; iolens ingest auto a --strict -o a.db", COMMANDS[i]);
        static const char *const INPUTS[] = {"a", "- <a", "a.db"};
        for (size_t j = 0; j < IOLENS_COUNT(INPUTS); j++)
            assert_string_equal(
                run_checked("iolens ingest auto --strict %s | cut -d, -f2-", INPUTS[j]), expected);
    }
}

TEST(test_archive_reads_intact_zip_members) {
    run_checked(
        "for i in 1 2 3; do printf 'x,y\\n%%s,777\\n' $i >$i.csv; done; zip -q0 a.zip ?.csv;"
        "sed 's/^2,777/2,778/' a.zip >damaged; zip -qP secret locked.zip 1.csv;"
        "head -c $(grep -abo 3,777 a.zip | cut -d: -f1) a.zip >truncated");
    CommandResult result = run_shell("iolens ingest csv damaged");
    assert_success_with_message(result, "damaged/2.csv: the archive is truncated or damaged here");
    assert_string_equal(result.stdout_text, "x,y\n1,777\n3,777\n");
    result = run_shell("iolens ingest csv truncated");
    assert_success_with_message(result, "truncated: truncated");
    assert_string_equal(result.stdout_text, "x,y\n1,777\n2,777\n");
    assert_failure(run_shell("iolens ingest csv locked.zip"), 1, "1.csv: it is encrypted");
}

TEST(test_archive_rejects_a_workbook) {
    run_checked("mkdir xl; echo '<a b=\"1,2\"/>' | tee xl/workbook.xml >'[Content_Types].xml';"
                "zip -qr t.xlsx ./*.xml xl");
    assert_failure(run_shell("iolens ingest csv t.xlsx"), 1, "save the table as CSV");
    assert_failure(run_shell("iolens run characterize t.xlsx"), 1, "save the table as CSV");
}

TEST(test_ingest_reports_depth_limit_and_missing_file_list) {
    run_checked("echo x,y >0; for i in 1 2 3 4 5; do tar cf $i $((i - 1)); done; : >none");
    assert_failure(run_shell("iolens ingest csv 5"), 1, "nested 4 deep");
    assert_failure(run_shell("iolens ingest csv --files-from absent"), 2,
                   "--files-from absent: cannot be read: No such file or directory");
    assert_failure(run_shell("iolens run io-phases --files-from none"), 2,
                   "no input: pass files or directories");
}

TEST_MAIN(CASE(test_archive_matches_its_directory), CASE(test_ingest_counts_duplicate_log_once),
          CASE(test_archive_reads_mixed_log_formats),
          CASE(test_archive_yields_only_intact_logs_when_damaged),
          CASE(test_archive_skips_text_members_on_checksum_failure),
          CASE(test_archive_reads_zip_labeled_and_v7_formats),
          CASE(test_archive_reads_intact_zip_members), CASE(test_archive_rejects_a_workbook),
          CASE(test_ingest_reports_depth_limit_and_missing_file_list))
