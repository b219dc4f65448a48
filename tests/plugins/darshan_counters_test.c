#include "support/csv_assertions.h"
#include "support/log_writer.h"

static CsvRows ingest_log(const TestLog *log) {
    log_write(log, "job.darshan");
    return parse_csv_rows(run_checked("iolens ingest darshan_counters job.darshan"));
}

TEST(test_counters_match_darshan_parser_on_recorded_logs) {
    CsvRows table =
        parse_csv_rows(run_checked("iolens ingest darshan_counters \"$SOURCE/examples/logs\""));
    CsvRows expected = read_csv_rows(SOURCE_DIR "/tests/data/recorded-counters.csv");
    CsvRows families = read_csv_rows(SOURCE_DIR "/examples/recorded-families.csv");
    assert_true(table.row_count == 360 && expected.row_count == 360);
    for (size_t row = 0; row < expected.row_count; row++) {
        assert_matches_parser(table, expected, row);
        assert_string_equal(get_cell_string(filter_csv_rows(families, "jobID",
                                                            get_cell_string(table, row, "jobID")),
                                            0, "family"),
                            get_cell_string(table, row, "progName"));
    }
}

TEST(test_counters_match_hand_computed_values) {
    TestLog log = {.version = "3.41", .is_partial = true};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 10, -1,
                   "0=4 4=10 5=-4 15=6000000 19=5 21=8 40=2 43=3 44=5 78=6.0 79=0.5 83=2.0");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 11, 0,
                   "0=1 3=4 5=2 6=3 14=1000000 20=9 30=4 77=0.25");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 11, 1, "0=1 77=0.5 79=0.25");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 12, 0, "0=1 78=-0.125 79=1.0");
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 10, -1,
                   "0=1 1=4 3=1 5=2 7=3 9=4 15=6000000 65=4.0");
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 13, 2,
                   "0=1 2=5 3=7 4=1 6=600000 7=400000 15=0.5 16=0.25");
    assert_row(
        ingest_log(&log), 0,
        "jobID=77 userID=1001 progName=solver startTime=1700000000 version=3.41 partial=1 "
        "numProc=4 runTime=10 totalFile=4 totalFilePOSIX=3 totalFileMPIIO=1 totalFileSTDIO=1 "
        "readBytesTotal=1400000 writeBytesTotal=6600000 totalBytes=8000000 "
        "slowestTimePOSIX=3.125 slowestTimeMPIIO=4 slowestTimeSTDIO=0.75 slowestTime=5.25 "
        "writeTimePOSIXonly=6 metaTimePOSIX=1.75 metaTimePOSIXonly=1.75 "
        "writeTimeSTDIOonly=0.5 readTimeSTDIOonly=0.25 WriteReqMPIIO=10 OpenReqMPIIO=5 "
        "totalReadReq=9 totalWriteReq=17 totalIOReq=26 totalOpenReq=8 totalSeekReq=3 "
        "totalStatReq=3 totalMetaReq=14 seqReadPct=100 seqWritePct=80 consecWritePct=50 "
        "readLess1k=100 readMore1k=0 writeLess1k=20 writeMore1k=80 writeLess1m=50 "
        "writeMore1m=50 numOST= stripeSize=");
}

TEST(test_counters_are_zero_without_modules) {
    assert_row(
        ingest_log(&(TestLog){.version = "3.41"}), 0,
        "totalBytes=0 totalFile=0 seqReadPct=0 slowestTimePOSIX=0 writeRateTotal= partial=0");
}

TEST(test_reader_gives_same_row_for_all_3x_versions) {
    static const struct {
        const char *version;
        unsigned posix, mpiio, stdio_slot, stdio;
        size_t posix_words, mpiio_words, stdio_words;
        const char *posix_values, *mpiio_values, *stdio_values;
    } FORMATS[] = {
        {"3.00", 1, 1, 7, 1, 85, 68, 30, "0=2 2=3 4=9 14=700 20=1 76=0.5 80=1.5", "5=3 63=2.5",
         "2=6 5=50"},
        {"3.10", 2, 2, 7, 1, 81, 68, 30, "0=2 2=3 4=9 10=700 16=1 72=0.5 76=1.5", "5=3 63=2.5",
         "2=6 5=50"},
        {"3.20", 3, 3, 8, 2, 83, 70, 31, "0=2 2=3 4=9 10=700 16=1 74=0.5 78=1.5", "5=3 65=2.5",
         "3=6 6=50"},
        {"3.21", 4, 3, 8, 2, 88, 70, 31, "0=2 4=3 6=9 15=700 21=1 79=0.5 83=1.5", "5=3 65=2.5",
         "3=6 6=50"},
        {"3.41", 4, 3, 9, 2, 88, 70, 31, "0=2 4=3 6=9 15=700 21=1 79=0.5 83=1.5", "5=3 65=2.5",
         "3=6 6=50"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(FORMATS) * 6; i++) {
        typeof(*FORMATS) *format = &FORMATS[i / 6];
        /* Streams of 50 words end within records. */
        TestLog log = {format->version, i % 2, true, (int)(i % 3), .words_per_stream = 50};
        log_add_record(&log, POSIX, format->posix, format->posix_words, 1, -1,
                       format->posix_values);
        if (format->posix == 1) /* A record with stream calls is dropped. */
            log_add_record(&log, POSIX, 1, 85, 2, 0, "6=1 14=999");
        log_add_record(&log, MPIIO, format->mpiio, format->mpiio_words, 1, -1,
                       format->mpiio_values);
        log_add_record(&log, format->stdio_slot, format->stdio, format->stdio_words, 3, 3,
                       format->stdio_values);
        assert_row(ingest_log(&log), 0,
                   "runTime=10 partial=1 totalFile=2 OpenReqPOSIX=2 WriteReqPOSIX=3 StatReqPOSIX=9 "
                   "writeBytesPOSIX=700 seqWriteReqPOSIX=1 metaTimePOSIX=0.5 slowestTimePOSIX=1.5 "
                   "WriteReqMPIIO=3 slowestTimeMPIIO=2.5 WriteReqSTDIO=6 writeBytesSTDIO=50");
    }
}

TEST(test_counters_count_bytes_once_across_layers) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "15=100");
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 1, 0, "15=100");
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 2, 0, "15=20");
    log_add_record(&log, H5F, 3, 10, 2, 0, "0=2 7=0.5");
    log_add_record(&log, H5D, 2, 114, 50, 0, "0=2 3=1 6=20");
    log_add_record(&log, H5D, 2, 114, 51, 0, "0=3 3=1 6=3 104=2.0");
    assert_row(ingest_log(&log), 0,
               "totalBytes=123 writeBytesHDF5=23 totalFileHDF5=2 OpenReqHDF5=2 "
               "WriteReqHDF5=2 metaTimeHDF5=0.5 slowestTime=2.5");
    log = (TestLog){.version = "3.41"};
    log_add_record(&log, MPIIO, 3, MPIIO_WORDS, 1, 0, "15=500");
    log_add_record(&log, DFS, 1, 73, 7, 0, "6=1 15=500 61=0.25");
    log_add_record(&log, DAOS, 1, 87, 7, 0, "11=1 25=508 73=0.125");
    assert_row(ingest_log(&log), 0,
               "totalBytes=508 writeBytesDFS=500 WriteReqDAOS=1 slowestTime=0.25");
}

TEST(test_lustre_reports_distinct_osts_and_max_stripe_size) {
    TestLog log = {.version = "3.21", .words_per_stream = 3};
    log_add_record(&log, 7, 1, 9, 1, 0, "0=248 3=1024 4=2 5=7 6=8");
    log_add_record(&log, 7, 1, 9, 2, 1, "0=248 3=4096 4=2 5=8 6=-1");
    assert_row(ingest_log(&log), 0, "numOST=2 stripeSize=4096");
    /* Two used components and an unused one, whose id does not count; then a file without any. */
    log = (TestLog){.version = "3.41", .big_endian = true};
    log_add_record(&log, LUSTRE, 2, 35, 1, 0,
                   "0=3 1=4 2=64 3=1 11=512 12=2 20=-1 21=1 29=5 30=6 31=7 32=9");
    log_add_record(&log, LUSTRE, 2, 4, 2, 0, "1=99");
    assert_row(ingest_log(&log), 0, "numOST=3 stripeSize=512 ostList=5-7");
    log.modules.items[0].version = 3;
    assert_row(ingest_log(&log), 0, "numOST= stripeSize= numProc=4");
}

TEST(test_raw_counters_use_per_counter_reduction) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0,
                   "0=2 7=-1 13=420 16=90 27=64 57=8 58=4 61=3 62=2 70=5.0 74=6.0 80=0.5");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 2, 0,
                   "0=3 7=-1 13=420 16=10 27=32 57=4 61=7 70=2.0 74=3.0 80=0.75");
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 3, 0, "7=-1");
    log_write(&log, "a");
    log = (TestLog){.version = "3.41"};
    log_add_record(&log, STDIO, 2, STDIO_WORDS, 1, 0, "5=9");
    log_write(&log, "b");
    CsvRows table =
        parse_csv_rows(run_checked("iolens ingest darshan_counters a b --set raw=true"));
    assert_row(
        table, 0,
        "POSIX_OPENS=5 POSIX_MMAPS= POSIX_MODE=420 POSIX_MAX_BYTE_READ=90 "
        "POSIX_MAX_READ_TIME_SIZE=32 "
        "POSIX_ACCESS1_ACCESS=4 POSIX_ACCESS1_COUNT=9 POSIX_ACCESS2_ACCESS=8 POSIX_ACCESS3_COUNT=0 "
        "POSIX_F_READ_START_TIMESTAMP=2 POSIX_F_READ_END_TIMESTAMP=6 STDIO_FLUSHES=0");
    assert_row(table, 1, "POSIX_OPENS=0 STDIO_FLUSHES=9");
    run_checked("iolens check feature-selection --set ingest.raw=true --set target=POSIX_OPENS");
}

TEST(test_reader_reads_all_records_of_large_module) {
    TestLog log = {.version = "3.41", .process_count = 5000};
    for (int64_t rank = 0; rank < 5000; rank++)
        log_add_record(&log, STDIO, 2, STDIO_WORDS, (uint64_t)rank / 2, rank,
                       rank == 77 ? "14=3.0" : "6=1");
    assert_row(ingest_log(&log), 0, "totalFile=2500 totalBytes=4999 slowestTime=3");
}

TEST(test_reader_skips_invalid_files_with_reason) {
    TestLog log = {.version = "3.41"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 3, "15=100");
    run_checked(
        "mkdir logs; cd logs; : >empty; head -c 2000 /dev/zero >blank; echo 'just some words "
        "here' >words; ln -s . loop");
    log_write(&log, "logs/good");
    log_write(&log, "logs/late.darshan_partial");
    log.process_count = 2;
    log_write(&log, "logs/rank");
    log.process_count = 4;
    log.modules.items[0].words.count--;
    log_write(&log, "logs/short");
    log.modules.items[0].version = 5;
    log_write(&log, "logs/record");
    log_write(&(TestLog){.version = "3.99"}, "logs/version");
    static const char *const EXPECTED_REASONS[] = {"empty: the file is empty",
                                                   "blank: an unfinished log",
                                                   "words: not a Darshan log",
                                                   "rank: damaged: a POSIX record has rank 3",
                                                   "short: damaged: the POSIX data ends within",
                                                   "record: its POSIX records have version 5",
                                                   "version: unknown log version '3.99'",
                                                   "absent: cannot be read",
                                                   "late.darshan_partial: an unfinished log",
                                                   "skipped 9 of 10 inputs"};
    CommandResult result = run_shell("iolens ingest darshan_counters logs logs/good absent");
    for (size_t i = 0; i < IOLENS_COUNT(EXPECTED_REASONS); i++)
        assert_success_with_message(result, EXPECTED_REASONS[i]);
    assert_string_equal(join_column_cells(parse_csv_rows(result.stdout_text), "totalBytes"), "100");
    assert_failure(run_shell("iolens ingest darshan_counters logs --strict"), 1,
                   "skipped 8 of 9 inputs");
    assert_failure(run_shell("iolens ingest darshan_counters logs/empty"), 1, "no readable input");
}

TEST(test_reader_corruption_never_changes_values) {
    size_t length;
    run_checked("mkdir cut flipped; cp \"$(ls \"$SOURCE\"/examples/logs/*/*/*checkpoint* | sed -n "
                "1p)\" intact");
    char *bytes = read_file("intact", &length);
    for (size_t offset = 0; offset < length; offset++) {
        write_bytes(TEXT("cut/%zu", offset), bytes, offset);
        bytes[offset] = (char)(bytes[offset] ^ 1 << offset % 8);
        write_bytes(TEXT("flipped/%zu", offset), bytes, length);
        bytes[offset] = (char)(bytes[offset] ^ 1 << offset % 8);
    }
    assert_failure(run_shell("iolens ingest darshan_counters cut"), 1, "no readable input");
    /* Flips in what is not read, or in the partial bits, leave the features as they were. */
    assert_string_equal(
        run_checked("iolens ingest darshan_counters flipped | cut -d, -f2-6,8- | uniq"),
        run_checked("iolens ingest darshan_counters intact | cut -d, -f2-6,8-"));
}

TEST_MAIN(CASE(test_counters_match_darshan_parser_on_recorded_logs),
          CASE(test_counters_match_hand_computed_values),
          CASE(test_counters_are_zero_without_modules),
          CASE(test_reader_gives_same_row_for_all_3x_versions),
          CASE(test_counters_count_bytes_once_across_layers),
          CASE(test_lustre_reports_distinct_osts_and_max_stripe_size),
          CASE(test_raw_counters_use_per_counter_reduction),
          CASE(test_reader_reads_all_records_of_large_module),
          CASE(test_reader_skips_invalid_files_with_reason),
          CASE(test_reader_corruption_never_changes_values))
