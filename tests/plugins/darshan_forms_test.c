/* Logs before 3.0, darshan-parser's text, and selecting jobs from any form. */
#include "support/csv_assertions.h"
#include "support/log_writer.h"

static void write_buffer(LogBuffer log, const char *path) {
    write_bytes(path, log.items, log.count);
}

TEST(test_legacy_reader_gives_same_row_for_all_versions) {
    static const struct {
        const char *version;
        size_t word_count;
        const char *values;
    } FORMATS[] = {
        {"1.21", 145, "44=50 45=700 51=2 67=5 141=0.5 143=0.25"},
        {"1.22", 152, "47=50 48=700 54=2 72=5 146=0.5 148=0.25"},
        {"1.24", 154, "47=50 48=700 54=2 72=5 148=0.5 150=0.25"},
        {"2.00", 162, "47=50 48=700 54=2 72=5 152=0.5 154=0.25"},
        {"2.02", 162, "47=50 48=700 54=2 72=5 152=0.5 154=0.25"},
        {"2.06", 162, "47=50 48=700 54=2 72=5 152=0.5 154=0.25"},
    };
    for (size_t i = 0; i < 2 * IOLENS_COUNT(FORMATS); i++) {
        LogBuffer log = legacy_log_create(FORMATS[i / 2].version, i % 2, "");
        legacy_log_add_record(
            &log, i % 2, FORMATS[i / 2].word_count, 9, 3,
            TEXT("1=1 4=1 12=3 13=1 18=2 19=1 14=4 20=3 %s", FORMATS[i / 2].values));
        write_buffer(log, "plain");
        /* Each rank's part is a gzip member of its own. */
        run_checked(
            "cp plain %02zua; (head -c 1024 plain | gzip; tail -c +1025 plain | gzip) >%02zub; "
            "bzip2 <plain >%02zuc; rm plain",
            i, i, i);
    }
    CsvRows table = ingest_separately("auto --strict", "*");
    for (size_t row = 0; row < 6 * IOLENS_COUNT(FORMATS); row++)
        assert_row(
            table, row,
            TEXT("version=%s jobID=%s userID=1001 progName=solver numProc=4 runTime=10 totalFile=1 "
                 "totalBytes=750 "
                 "WriteReqPOSIX=5 OpenReqPOSIX=2 SeekReqPOSIX=7 seqWritePct=40 writeLess1k=100 "
                 "metaTimePOSIX=0.5 ReadReqMPIIO=1 readBytesMPIIO= readTimeMPIIOonly=0.25 "
                 "slowestTimePOSIX=0.5 slowestTime=0.25 totalFileSTDIO=0",
                 FORMATS[row / 6].version, row < 18 ? "" : "77"));
}

TEST(test_legacy_reader_assigns_slowest_time_by_version) {
    static const char *const CASES[][2] = {
        {"", "version=2.06 slowestTimePOSIX= slowestTimeMPIIO=2 writeRateTotal=4"},
        {"lib_ver=x\nprev_ver=2.02\n",
         "version=2.02 slowestTimePOSIX=2 slowestTimeMPIIO= writeRateTotal=4"},
        {"prev_ver=1.24\n", "version=1.24 slowestTime= writeRateTotal="},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        LogBuffer log = legacy_log_create("2.06", false, CASES[i][0]);
        legacy_log_add_record(&log, false, CP_WORDS, 9, -1, "1=4 13=4 48=8000000 159=2.0");
        write_buffer(log, "log");
        assert_row(parse_csv_rows(run_checked("iolens ingest darshan_counters log")), 0,
                   CASES[i][1]);
    }
}

TEST(test_legacy_reader_normalizes_clock_origin) {
    static const char *const CLOCKS[] = {"146=2.0 149=5.0", "146=1700000002.0 149=1700000005.0",
                                         "144=38.0 146=40.0 149=43.0"};
    for (size_t i = 0; i < IOLENS_COUNT(CLOCKS); i++) {
        LogBuffer log = legacy_log_create("2.01", true, "");
        legacy_log_add_record(&log, true, CP_WORDS, 9, 0,
                              TEXT("18=9 19=1 48=90 52=8 54=8 72=9 %s", CLOCKS[i]));
        write_buffer(log, "log");
        CsvRows timeline =
            parse_csv_rows(run_checked("iolens ingest darshan_phases log --table timeline"));
        assert_near(get_cell_number(timeline, 0, "start"), 2, 1e-5);
        assert_near(get_cell_number(timeline, 0, "end"), 5, 1e-5);
        assert_string_equal(join_column_cells(timeline, "phase"),
                            "POSIX, FWRITE, CONSECUTIVE, UNIQUE, 0-100");
    }
}

TEST(test_legacy_reader_skips_invalid_logs_with_reason) {
    LogBuffer log = legacy_log_create("2.00", true, "");
    legacy_log_add_record(&log, true, CP_WORDS, 9, 4, "13=1");
    write_buffer(log, "rank");
    write_buffer(legacy_log_create("2.07", true, ""), "newer");
    write_buffer(legacy_log_create("1.10", true, ""), "older");
    CommandResult result = run_shell(
        "head -c -9 rank >short; gzip <rank | head -c -9 >cut; iolens ingest darshan_counters .");
    static const char *const EXPECTED_REASONS[] = {
        "rank: damaged: a CP record has rank 4", "newer: unknown log version '2.07'",
        "older: unknown log version '1.10'", "short: truncated: the file ends within a file record",
        "cut: damaged or truncated"};
    for (size_t i = 0; i < IOLENS_COUNT(EXPECTED_REASONS); i++)
        assert_failure(result, 1, EXPECTED_REASONS[i]);
}

static void prepare_text_fixtures(void) {
    run_checked("zcat \"$SOURCE/tests/data/recorded-log.txt.gz\" >all; "
                "cp \"$(LC_ALL=C ls \"$SOURCE\"/examples/logs/*/*/*restart* | sed -n 1p)\" log; "
                "grep -v '^total_' all >base; grep -vP '\\t.*\\t.*\\t' all >total");
}

TEST(test_text_reader_matches_binary_log) {
    prepare_text_fixtures();
    CsvRows log = parse_csv_rows(run_checked("iolens ingest darshan_counters log"));
    run_checked("sed 's/$/\\r/' base >crlf; xz <all >packed");
    CsvRows texts = ingest_separately("auto --strict", "all base crlf packed total");
    for (size_t row = 0; row < 5; row++)
        assert_same_job(texts, row, log, row == 4);
    assert_row(texts, 4,
               TEXT("totalFile= totalFilePOSIX=%s totalBytes=%s",
                    get_cell_string(log, 0, "totalFilePOSIX"),
                    get_cell_string(log, 0, "totalBytes")));
    assert_true(get_cell_number(texts, 4, "writeRateTotal") > 0);

    CsvRows phases = ingest_separately("darshan_phases --set times=heatmap", "all log");
    for (size_t i = string_list_find(phases.column_names, "ioTime"); i < phases.column_names.count;
         i++)
        assert_close(get_cell_number(phases, 0, phases.column_names.items[i]),
                     get_cell_number(phases, 1, phases.column_names.items[i]), 1e-4);
    assert_failure(run_shell("iolens ingest darshan_phases total"), 1,
                   "--total has no times of single files");
}

TEST(test_raw_counters_match_darshan_parser_totals) {
    prepare_text_fixtures();
    CsvRows table = ingest_separately("darshan_counters --set raw=true", "log total");
    size_t compared_count = 0;
    for (size_t i = string_list_find(table.column_names, "POSIX_OPENS");
         i < table.column_names.count; i++) {
        const char *name = table.column_names.items[i];
        if (strstr(name, "_RANK") || isnan(get_cell_number(table, 0, name)))
            continue;
        if (fabs(get_cell_number(table, 0, name) - get_cell_number(table, 1, name)) > 1e-6)
            FAIL("%s is %s, not %s", name, get_cell_string(table, 0, name),
                 get_cell_string(table, 1, name));
        compared_count++;
    }
    assert_true(compared_count > 120);
}

TEST(test_text_reader_parses_legacy_and_lustre_lines) {
    const char *job =
        "# exe: ./a.out\n# uid: 5\n# jobid: 6\n# start_time: 7\n# nprocs: 2\n# run time: 9\n";
    write_text(
        "old",
        TEXT("# darshan log version: 2.05\n%s1\t42\tCP_INDEP_OPENS\t0\t...f\t/p\tgpfs\n"
             "1\t42\tCP_POSIX_FREADS\t3\t...f\t/p\tgpfs\n1\t42\tCP_BYTES_READ\t30\t...f\t/p\tgpfs\n"
             "1\t42\tCP_F_SLOWEST_RANK_TIME\t0.0\t...f\t/p\tgpfs\n42\tf\tPOSIX\t1\t0.5\n",
             job));
    write_text("striped", TEXT("# darshan log version: 3.21\n%s# *WARNING*: The POSIX module "
                               "contains incomplete data!\n"
                               "LUSTRE\t0\t1\tLUSTRE_STRIPE_SIZE\t64\t/a "
                               "b\t/\tlustre\nLUSTRE\t0\t1\tLUSTRE_OST_ID_0\t9\t/a b\t/\tlustre\n"
                               "LUSTRE\t0\t2\tLUSTRE_COMP1_STRIPE_SIZE\t32\t/c\t/\tlustre\n"
                               "LUSTRE\t0\t2\tLUSTRE_COMP1_STRIPE_PATTERN\traid0\t/c\t/\tlustre\n"
                               "LUSTRE\t0\t2\tLUSTRE_COMP1_OST_ID_0\t8\t/c\t/\tlustre\n",
                               job));
    CsvRows table =
        parse_csv_rows(run_checked("iolens ingest darshan_counters --strict old striped"));
    assert_row(
        table, 0,
        "progName=a.out jobID=6 runTime=9 ReadReqPOSIX=3 totalBytes=30 totalFile=1 partial=0");
    assert_row(table, 1, "numOST=2 stripeSize=64 ostList=8-9 partial=1");
    assert_int_equal(
        parse_csv_rows(
            run_checked("iolens ingest darshan_counters old striped --set file_systems=gpfs"))
            .row_count,
        1);
}

TEST(test_text_reader_rejects_truncated_or_edited_text) {
    static const char *const CASES[][2] = {
        {"sed '/MPIIO_BYTES_READ/q' base | head -c -40", "ends within line"},
        {"sed '/total_POSIX_BYTES_READ/q' total | head -c -2", "ends within line"},
        {"sed '/time_by_slowest/q' total | head -c -3", "ends within line"},
        {"sed '/MPIIO_BYTES_READ/q' base", "truncated or edited: the MPI-IO record before line"},
        {"sed '/MPI-IO module data/,$d' base", "lists a MPI-IO module"},
        {"sed '/^MPI-IO/,$d' base", "lists a MPI-IO module"},
        {"head -11 base", "the text has no counters"},
        {"grep -v nprocs base", "lacks the log version or a job field"},
        {"sed 's/\\(POSIX_READS.\\)[0-9]*/\\1many/' base", "'many' of POSIX_READS is not a number"},
        {"cat base base", "starts a second log"},
        {"cat base; echo '# *ERROR*: The POSIX module contains incomplete data!'",
         "darshan-parser stopped early; run it with --show-incomplete"},
    };
    prepare_text_fixtures();
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(
            run_shell("{ %s; } >broken; iolens ingest darshan_counters broken", CASES[i][0]), 1,
            CASES[i][1]);
}

static size_t count_selected_jobs(const char *plugin, const char *inputs, const char *options) {
    CommandResult result = run_shell("iolens ingest %s --strict %s %s", plugin, inputs, options);
    if (result.exit_status != 0)
        assert_failure(result, 1, "selected none");
    return parse_csv_rows(result.stdout_text).row_count;
}

TEST(test_selection_filters_by_date_user_and_program) {
    const char *logs = "\"$SOURCE/examples/logs\"";
    CsvRows all_jobs = parse_csv_rows(run_checked("iolens ingest darshan_counters %s", logs));
    for (int phases = 0; phases < 2; phases++) {
        const char *plugin = phases ? "darshan_phases" : "darshan_counters";
        assert_int_equal(
            count_selected_jobs(plugin, logs, "--set since=2026-05-01 --set until=2026-05-31"), 88);
        assert_int_equal(
            count_selected_jobs(plugin, logs, "--set 'programs=[scanner, \"*_writer\"]'"), 60);
        assert_int_equal(count_selected_jobs(plugin, logs, "--set users=1001"),
                         filter_csv_rows(all_jobs, "userID", "1001").row_count);
        assert_int_equal(count_selected_jobs(plugin, logs, "--set users=u1001"),
                         filter_csv_rows(all_jobs, "userID", "1001").row_count);
    }
    log_write(&(TestLog){.version = "3.41"}, "log"); /* It starts at 22:13:20. */
    assert_int_equal(count_selected_jobs("auto", "log", "--set until=2023-11-14"), 1);
    assert_int_equal(count_selected_jobs("auto", "log", "--set until=2023-11-14T22:13"), 0);
    assert_failure(run_shell("iolens ingest darshan_phases log --set since=01/02/2026"), 2,
                   "invalid since '01/02/2026': expected a date");
    assert_failure(run_shell("iolens check io-phases --set ingest.until=2026"), 2,
                   "invalid until '2026': expected a date");
    assert_failure(
        run_shell(
            "iolens ingest darshan_counters log --set since=2026-02-01 --set until=2026-01-01"),
        2, "since '2026-02-01' must not be later than until '2026-01-01'");
}

TEST(test_selection_filters_by_file_system) {
    static const char *const NAMES[] = {"/scratch/a/f", "/scratch/a/f", "/home/f",
                                        "/scratch/unused"};
    for (size_t i = 0; i < IOLENS_COUNT(NAMES); i++) {
        TestLog log = {i ? "3.41" : "3.00", .big_endian = true, .file_name = NAMES[i]};
        log_add_record(&log, POSIX, 4, POSIX_WORDS, i == 3 ? 2 : 1, 0, "0=1");
        log_write(&log, TEXT("%zu", i));
    }
    LogBuffer old = legacy_log_create("2.00", true, "");
    legacy_log_add_record(&old, true, CP_WORDS, 9, 0, "13=1 138=5");
    write_buffer(old, "4");
    static const char *const CASES[][2] = {{"Lustre", "0 1 4"},
                                           {"/scratch/", "0 1 4"},
                                           {"/scratch/a", "0 1"},
                                           {"/", "2"},
                                           {"/scr", ""}};
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_string_equal(
            join_column_cells(
                parse_csv_rows(run_shell("iolens ingest auto . --set file_systems=%s", CASES[i][0])
                                   .stdout_text),
                "log"),
            CASES[i][1]);
}

TEST_MAIN(CASE(test_legacy_reader_gives_same_row_for_all_versions),
          CASE(test_legacy_reader_assigns_slowest_time_by_version),
          CASE(test_legacy_reader_normalizes_clock_origin),
          CASE(test_legacy_reader_skips_invalid_logs_with_reason),
          CASE(test_text_reader_matches_binary_log),
          CASE(test_raw_counters_match_darshan_parser_totals),
          CASE(test_text_reader_parses_legacy_and_lustre_lines),
          CASE(test_text_reader_rejects_truncated_or_edited_text),
          CASE(test_selection_filters_by_date_user_and_program),
          CASE(test_selection_filters_by_file_system))
