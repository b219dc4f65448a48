#include "support/csv_assertions.h"

/* Every 10 s from 12:00:00. In GiB/s, OST 0 reads 2, 2, 2, 2 and writes 0, 1, 2, 3; OST 26 reads
 * 6, 6, is reset, and reads 3. Two metadata servers do 3, 5, 7 and 2 operations a second. */
static void write_database(void) {
    write_text(
        "lmt.sql",
        "CREATE TABLE TIMESTAMP_INFO (TS_ID, TIMESTAMP);"
        "INSERT INTO TIMESTAMP_INFO SELECT value, '2026-07-01 12:00:' || value || '0' FROM "
        "generate_series(0, 4);"
        "CREATE TABLE OST_INFO (OST_ID, OST_NAME); INSERT INTO OST_INFO VALUES (1, 'fs-OST0000'), "
        "(2, 'fs-OST001a');"
        "CREATE TABLE OST_DATA (OST_ID, TS_ID, READ_BYTES, WRITE_BYTES, PCT_CPU);"
        "INSERT INTO OST_DATA VALUES (1, 0, 0, 0, 9), (1, 1, 20, 0, 9), (1, 2, 40, 10, 9), (1, 3, "
        "60, 30, 9), (1, 4, 80, 60, 9),"
        "  (2, 0, 500, 7, 9), (2, 1, 560, 7, 9), (2, 2, 620, 7, 9), (2, 3, 10, 0, 9), (2, 4, 40, "
        "0, 9);"
        "UPDATE OST_DATA SET READ_BYTES = READ_BYTES << 30, WRITE_BYTES = WRITE_BYTES << 30;"
        "CREATE TABLE MDS_DATA (MDS_ID, TS_ID, PCT_CPU);"
        "INSERT INTO MDS_DATA SELECT 1, value, 10 * value FROM generate_series(0, 4);"
        "INSERT INTO MDS_DATA SELECT 2, value, 5 FROM generate_series(0, 4);"
        "CREATE TABLE MDS_OPS_DATA (MDS_ID, TS_ID, OPERATION_ID, SAMPLES);"
        "INSERT INTO MDS_OPS_DATA VALUES (1, 0, 1, 100), (1, 1, 1, 120), (1, 2, 1, 160), (1, 3, 1, "
        "220), (1, 4, 1, 230);"
        "INSERT INTO MDS_OPS_DATA SELECT 2, value, 8, 10 * value FROM generate_series(0, 4);");
    run_checked("sqlite3 -bail lmt.db <lmt.sql");
    write_text("jobs.csv",
               "startTime,runTime,ostList\n2026-07-01T10:00:00Z,40,20-26\n2026-07-01T10:00:15Z,6,\n"
               "2026-07-01T12:00:00Z,40,0\n");
}

static CommandResult run_join(const char *options) {
    return run_shell("iolens ingest csv jobs.csv --set 'join={%s}'", options);
}

TEST(test_lmt_features_match_reference_values) {
    write_database();
    CommandResult result = run_join("paths: lmt.db, timezone: Europe/Berlin");
    assert_success_with_message(result, "2 of 3 jobs matched");
    CsvRows table = parse_csv_rows(result.stdout_text);
    assert_row(
        table, 0,
        "mdsCPUMean=25 mdsCPU95=43 mdsOPSMean=4.25 mdsOPSMin=2 mdsOPS95=6.7 ossReadMean=5.75 "
        "ossRead95=8 "
        "ossReadLargest=5 ossReadHigher1g=2 ossReadHigher4g=1 ossWriteMean=1.5 ossWrite95=2.85 "
        "ossWriteHigher1g=1 ossReadMeanUsed=5 ossRead95Used=6 ossWriteLargestUsed=0 "
        "ossReadHigher4gUsed=1");
    assert_row(
        table, 1,
        "mdsCPUMean=25 ossReadMean=8 ossWriteHigher1g=0 ossReadMeanUsed= ossReadHigher1gUsed=");
    assert_row(table, 2, "mdsCPUMean= ossReadMean= ossReadHigher1g=");
    assert_row(parse_csv_rows(run_join("paths: lmt.db, timezone: UTC").stdout_text), 2,
               "ossReadMeanUsed=2");
}

TEST(test_lmt_csv_exports_match_database) {
    write_database();
    const char *expected = run_join("paths: lmt.db, timezone: +02:00").stdout_text;
    run_checked(
        "mkdir tables joined; for table in $(sqlite3 lmt.db .tables); do "
        "sqlite3 -csv -header lmt.db \"SELECT * FROM $table\" >tables/$table.csv; done; "
        "for table in 'OST_DATA JOIN OST_INFO USING (OST_ID)' MDS_DATA MDS_OPS_DATA; do "
        "sqlite3 -separator ';' -header lmt.db \"SELECT * FROM $table JOIN TIMESTAMP_INFO "
        "USING (TS_ID)\" | "
        "sed '1s/.*/\\L&/; s/$/\\r/' | gzip >joined/${table%%%% *}; done; cp lmt.db again.db");
    static const char *const PATHS[] = {"tables", "joined", "[lmt.db, again.db, tables]"};
    assert_contains(expected, "5.75");
    for (size_t i = 0; i < IOLENS_COUNT(PATHS); i++)
        assert_string_equal(
            run_join(TEXT("plugin: lmt, paths: %s, timezone: Europe/Berlin", PATHS[i])).stdout_text,
            expected);
}

TEST(test_lmt_handles_repeated_dst_hour_and_failed_samples) {
    write_text(
        "ops.csv",
        "TIMESTAMP,MDS_ID,OPERATION_ID,SAMPLES\n2026-11-01 01:30:00,1,1,500\n2026-11-01 "
        "01:50:00,1,1,1700\n"
        "2026-11-01 01:10:00,1,1,4100\n2026-11-01 01:20:00,1,1,0\n2026-11-01 01:30:00,1,1,7700\n");
    write_text("jobs.csv",
               "startTime,runTime\n2026-11-01T08:00:00Z,3500\n2026-11-01T09:00:00Z,3500\n");
    CsvRows table =
        parse_csv_rows(run_join("paths: ops.csv, timezone: America/Los_Angeles").stdout_text);
    assert_string_equal(join_column_cells(table, "mdsOPSMean"), "1 2.5");
}

TEST(test_lmt_rejects_invalid_input) {
    write_database();
    assert_failure(run_join("paths: lmt.db"), 1, "set the option 'timezone'");
    assert_failure(run_join("paths: lmt.db, timezone: Berlin"), 2, "unknown time zone");
    assert_failure(run_join("plugin: lmt, paths: jobs.csv, timezone: UTC"), 1, "no LMT samples");
    run_checked(
        "head -c 9000 lmt.db >cut.db; cp lmt.db two.db; sqlite3 two.db \"UPDATE OST_INFO SET "
        "OST_NAME = 'home-OST0000' WHERE OST_ID = 2\"; "
        "cp lmt.db timeless.db; sqlite3 timeless.db 'DROP TABLE TIMESTAMP_INFO'");
    assert_failure(run_join("paths: cut.db, timezone: UTC"), 1, "database disk image is malformed");
    assert_failure(run_join("paths: two.db, timezone: UTC"), 1, "each file system on its own");
    assert_failure(run_join("paths: timeless.db, timezone: UTC"), 1, "no TIMESTAMP");
    assert_failure(run_shell("iolens ingest lmt lmt.db"), 2, "put it under 'join'");
    write_text("jobs.csv", "x\n1\n");
    assert_failure(run_join("paths: lmt.db, timezone: UTC"), 1, "startTime and runTime");
}

/* The joined table, after the SQL has changed the database; an export must give the same. */
static CsvRows join_after_sql(const char *sql) {
    run_checked("rm -rf lmt.db tables");
    write_database();
    write_text("change.sql", sql);
    run_checked(
        "sqlite3 -bail lmt.db <change.sql; mkdir tables; for table in $(sqlite3 lmt.db .tables); "
        "do sqlite3 -csv -header lmt.db \"SELECT * FROM $table\" >tables/$table.csv; done");
    CommandResult result = run_join("paths: lmt.db, timezone: +02:00");
    assert_int_equal(result.exit_status, 0);
    assert_string_equal(run_join("paths: tables, timezone: +02:00").stdout_text,
                        result.stdout_text);
    return parse_csv_rows(result.stdout_text);
}

TEST(test_lmt_counts_the_cpu_of_a_host_once) {
    assert_row(join_after_sql("CREATE TABLE MDS_INFO (MDS_ID, MDS_NAME, HOSTNAME);"
                              "INSERT INTO MDS_INFO VALUES (1, 'fs-MDT0000', 'a'), "
                              "(2, 'fs-MDT0001', 'b'), (3, 'fs-MDT0002', 'a');"
                              "INSERT INTO MDS_DATA SELECT 3, TS_ID, PCT_CPU FROM MDS_DATA "
                              "WHERE MDS_ID = 1;"
                              "INSERT INTO MDS_OPS_DATA SELECT 3, value, 1, 10 * value FROM "
                              "generate_series(0, 4);"),
               0, "mdsCPUMean=25 mdsOPSMean=5.25");
}

TEST(test_lmt_excludes_data_operations) {
    static const struct {
        int id;
        const char *name, *expected;
    } CASES[] = {{82, nullptr, "mdsOPSMean=4.25"},
                 {83, nullptr, "mdsOPSMean=4.25"},
                 {22, "read_bytes", "mdsOPSMean=4.25"},
                 {23, "write_bytes", "mdsOPSMean=4.25"},
                 {82, "getattr", "mdsOPSMean=104.25"}};
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        const char *names = CASES[i].name
                                ? TEXT("CREATE TABLE OPERATION_INFO (OPERATION_ID, OPERATION_NAME);"
                                       "INSERT INTO OPERATION_INFO VALUES (1, 'open'), (%d, '%s');",
                                       CASES[i].id, CASES[i].name)
                                : "";
        assert_row(
            join_after_sql(TEXT("INSERT INTO MDS_OPS_DATA SELECT 1, value, %d, 1000 * value FROM "
                                "generate_series(0, 4);%s",
                                CASES[i].id, names)),
            0, CASES[i].expected);
    }
}

TEST(test_lmt_skips_invalid_samples) {
    assert_row(join_after_sql("INSERT INTO MDS_DATA VALUES (1, 99, 50), (3, 2, 'n.a.');"), 0,
               "mdsCPUMean=25");
    assert_success_with_message(run_join("paths: lmt.db, timezone: UTC"),
                                "skipped 2 of 12 samples");
    run_checked("sqlite3 lmt.db \"UPDATE TIMESTAMP_INFO SET TIMESTAMP = '01/02/2026 12:00'\"");
    assert_failure(run_join("paths: lmt.db, timezone: UTC"), 1,
                   "'01/02/2026 12:00' is no plain date");
}

TEST_MAIN(CASE(test_lmt_counts_the_cpu_of_a_host_once), CASE(test_lmt_excludes_data_operations),
          CASE(test_lmt_skips_invalid_samples), CASE(test_lmt_features_match_reference_values),
          CASE(test_lmt_csv_exports_match_database),
          CASE(test_lmt_handles_repeated_dst_hour_and_failed_samples),
          CASE(test_lmt_rejects_invalid_input))
