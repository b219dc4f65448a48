/* Damaged inputs, resource limits and system call failures. */
#include "support/log_writer.h"

#include <stdlib.h>
#include <unistd.h>

/* AddressSanitizer needs more address space than these limits allow. */
#if defined(__SANITIZE_ADDRESS__)
#define LIMIT_MEMORY(kib) ""
#else
#define LIMIT_MEMORY(kib) "ulimit -v " #kib "; "
#endif

static TestLog create_traced_log(int compression) {
    TestLog log = {"3.41", .compression = compression, .file_name = "/scratch/out"};
    log_add_record(&log, POSIX, 4, POSIX_WORDS, 1, 0, "0=1 4=2 15=4096 41=2 71=1.0 75=3.0 78=0.5");
    log_add_record(&log, DXT_POSIX, 1, 21, 1, 0, "9=2 13=1.0 14=1.5 17=2.5 18=3.0");
    return log;
}

/* Each damaged copy must be skipped or yield the intact row. The comparison omits the path and
 * `partial`, which no checksum covers. */
static void assert_damage_is_detected(const char *plugin, const char *options) {
    size_t length;
    char *bytes = read_file("intact", &length);
    run_checked("rm -rf damaged; mkdir damaged");
    for (size_t offset = 0; offset < length; offset++) {
        write_bytes(TEXT("damaged/cut%zu", offset), bytes, offset);
        bytes[offset] = (char)~bytes[offset];
        write_bytes(TEXT("damaged/flipped%zu", offset), bytes, length);
        bytes[offset] = (char)~bytes[offset];
    }
    const char *command = TEXT("iolens ingest %s %s", plugin, options);
    assert_string_equal(run_checked("%s intact damaged | cut -d, -f2-6,8- | uniq", command),
                        run_checked("%s intact | cut -d, -f2-6,8-", command));
}

TEST(test_ingest_detects_damage_in_every_compression_format) {
    for (int compression = LOG_ZLIB; compression <= LOG_BZIP2; compression++) {
        TestLog log = create_traced_log(compression);
        log_write(&log, "intact");
        assert_damage_is_detected("darshan_counters", "--set behaviour=true");
    }
    LogBuffer legacy = legacy_log_create("2.06", false, "");
    legacy_log_add_record(&legacy, false, CP_WORDS, 1, 0, "12=3 13=1 48=200 146=1.0 149=2.0");
    write_bytes("old", legacy.items, legacy.count);
    static const char *const COMPRESSORS[] = {"gzip", "bzip2", "xz", "zstd"};
    for (size_t i = 0; i < IOLENS_COUNT(COMPRESSORS); i++) {
        run_checked("%s <old >intact", COMPRESSORS[i]);
        assert_damage_is_detected(i ? "darshan_counters" : "darshan_phases", "");
    }
}

TEST(test_trace_bursts_are_independent_of_stream_boundaries) {
    for (size_t words_per_stream = 1; words_per_stream < 22; words_per_stream += 5) {
        TestLog log = create_traced_log(LOG_ZLIB);
        log.words_per_stream = words_per_stream;
        log_write(&log, "log");
        const char *command = "iolens ingest darshan_phases log --table timeline --set times=dxt";
        assert_string_equal(join_column_cells(parse_csv_rows(run_checked("%s", command)), "end"),
                            "1.5 3");
        assert_string_equal(
            join_column_cells(parse_csv_rows(run_checked("%s --set burst_gap=2", command)), "end"),
            "3");
        log.modules.items[1].words.count -= 4;
        log_write(&log, "log");
        assert_failure(run_shell("%s", command), 1, "ends within a record");
    }
}

/* Each rank's stream is four times `unpacked_mib`, so it is decompressed incrementally. */
TEST(test_ingest_reads_long_streams_in_chunks) {
    run_checked(
        "\"$BUILD/bench/generate_logs\" trace trace 32; \"$BUILD/bench/generate_logs\" wide "
        "wide 3000");
    const char *command = "iolens ingest darshan_phases trace --table timeline --set times=dxt";
    const char *timeline = run_checked("IOLENS_LIMITS=unpacked_mib=1 %s", command);
    assert_string_equal(timeline, run_checked("%s", command));
    assert_int_equal(parse_csv_rows(timeline).row_count,
                     1311); /* 2^17 calls per rank, 100 per burst. */
    /* Its POSIX module has 21 MB. */
    CsvRows wide = parse_csv_rows(run_checked(
        "IOLENS_LIMITS=unpacked_mib=8 iolens ingest darshan_counters wide --set behaviour=true"));
    assert_near(get_cell_number(wide, 0, "totalFile"), 30000, 0);
    assert_string_equal(get_cell_string(wide, 0, "fileSystem"), "/scratch");
}

TEST(test_ingest_rejects_decompression_bombs_in_bounded_memory) {
    static const char *const COMPRESSORS[] = {"gzip", "bzip2", "zstd"};
    for (size_t i = 0; i < IOLENS_COUNT(COMPRESSORS); i++) {
        /* 8 MiB, doubled to 16 GiB. */
        run_checked(
            "head -c 8M /dev/zero | %s >bomb; for i in $(seq 11); do cat bomb bomb >two; mv "
            "two bomb; done",
            COMPRESSORS[i]);
        assert_failure(run_shell(LIMIT_MEMORY(1500000) "iolens ingest darshan_counters bomb -j 1"),
                       1, "IOLENS_LIMITS=expansion=N");
    }
}

TEST(test_limits_are_reported_and_configurable) {
    static const char *const CASES[][2] = {
        {"unpacked_mib", "ingest csv long.gz"},
        {"unpacked_mib", "ingest csv long.tar"},
        {"unpacked_mib", "ingest csv <(cat long)"},
        {"archive_depth", "ingest csv outer.tar"},
        {"records", "ingest darshan_counters wide"},
        {"columns", "ingest csv short"},
        {"yaml_mib", "check long.yaml"},
        {"yaml_depth", "check characterize"},
        {"yaml_keys", "check characterize"},
        {"yaml_values", "check characterize"},
        {"runs", "check characterize"},
    };
    run_checked(
        "echo 'x,y\n1,2' >short; { echo x; seq -f %%0500g 3000; } >long; gzip -k long; tar cf "
        "long.tar long;"
        "tar cf inner.tar short; tar cf outer.tar inner.tar; \"$BUILD/bench/generate_logs\" "
        "wide wide 1;"
        "sed 's/^/#/' long | cat - \"$SOURCE/pipelines/io-phases.yaml\" >long.yaml");
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        run_checked("iolens %s", CASES[i][1]);
        assert_failure(run_shell("IOLENS_LIMITS=%s=1 iolens %s", CASES[i][0], CASES[i][1]),
                       *CASES[i][1] == 'c' ? 2 : 1, TEXT("IOLENS_LIMITS=%s=N", CASES[i][0]));
    }
    run_checked("IOLENS_LIMITS='columns=9, runs=1e6' iolens check io-phases --set "
                "cluster.kmeans.k=1..100001");
    assert_failure(run_shell("IOLENS_LIMITS=run=5 iolens check io-phases"), 2,
                   "unknown limit 'run'");
    assert_failure(run_shell("IOLENS_LIMITS=runs=many iolens ingest csv short"), 2, "write runs=N");
    /* A store retries an input that exceeded a limit. */
    run_checked(
        "IOLENS_LIMITS=columns=1 iolens ingest csv short -o s.db; iolens ingest csv short -o s.db");
}

TEST(test_results_are_independent_of_encoding_locale_and_time_zone) {
    write_text("t.csv", "app;startTime;bytes\r\n\u00e9\U0001F600;2026-04-01 00:30;1,5\r\n");
    const char *table = run_checked("iolens ingest csv t.csv");
    const char *plan = run_checked("iolens check io-phases | tail -n +3");
    for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        const char *encode_command =
            TEXT("sed '1s/^/\ufeff/' | iconv -f UTF-8 -t UTF-16%cE", "LB"[is_big_endian]);
        assert_string_equal(run_checked("<t.csv %s | iolens ingest auto -", encode_command), table);
        assert_string_equal(run_checked("<\"$SOURCE/pipelines/io-phases.yaml\" %s >p.yaml; iolens "
                                        "check p.yaml | tail -n +3",
                                        encode_command),
                            plan);
    }
    run_checked("logs=$SOURCE/examples/logs; quick='--set cluster.kmeans.k=3 --set group_by=day';"
                "TZ=UTC LC_ALL=C iolens run io-phases \"$logs\" -o a $quick --set "
                "ingest.since=2026-06-10 &&"
                "TZ=XXX-13 LC_ALL=C.UTF-8 iolens run io-phases \"$logs\" -o b $quick --set "
                "ingest.since=2026-06-10 &&"
                "cmp a/assignments.csv b/assignments.csv");
}

TEST(test_ingest_reports_permission_errors) {
    /* As root, drop the capabilities that override file permissions. */
    const char *iolens =
        geteuid() ? "iolens" : "setpriv --bounding-set=-dac_override,-dac_read_search iolens";
    run_checked(
        "mkdir logs logs/locked readonly; for name in a b locked/c; do echo \"x,y\n1,$name\" "
        ">logs/$name; done;"
        "iolens ingest csv logs/b -o s.db; cp s.db readonly; chmod 0 logs/b logs/locked; chmod 555 "
        "readonly");
    CommandResult result = run_shell("%s ingest csv logs", iolens);
    assert_string_equal(result.stdout_text, "x,y\n1,a\n");
    assert_contains(result.stderr_text, "logs/b: cannot be read: Permission denied");
    assert_contains(result.stderr_text, "logs/locked: cannot be read: Permission denied");
    assert_failure(run_shell("%s ingest csv logs -o readonly/t.csv", iolens), 1,
                   "Permission denied");
    assert_failure(run_shell("%s run io-phases -o readonly/result", iolens), 1,
                   "Permission denied");
    assert_failure(run_shell("%s ingest csv logs/a -o readonly/s.db", iolens), 1,
                   "the file and its directory must be writable");
    assert_string_equal(run_checked("%s ingest csv readonly/s.db", iolens), "x,y\n1,b\n");
    /* A store keeps the rows of an unreadable file and retries it in the next update. */
    assert_string_equal(run_checked("%s ingest csv logs -o s.db && iolens ingest csv s.db", iolens),
                        "x,y\n1,a\n1,b\n");
    run_checked("chmod 755 logs/b logs/locked readonly; iolens ingest csv logs -o s.db --strict");
    assert_string_equal(run_checked("iolens ingest csv s.db --strict"),
                        "x,y\n1,a\n1,b\n1,locked/c\n");
}

/* The FIFO blocks iolens after it has discovered the file and before it reads it. */
TEST(test_ingest_skips_file_deleted_after_discovery) {
    CommandResult result = run_shell(
        "echo 'x,y\n1,a' >a; mkfifo z; { rm a; echo 'x,y\n1,z'; } >z & iolens ingest csv a z");
    assert_string_equal(result.stdout_text, "x,y\n1,z\n");
    assert_contains(result.stderr_text, "skipped a: cannot be read: No such file");
}

TEST(test_ingest_preserves_output_when_out_of_memory) {
    if (!*LIMIT_MEMORY(1))
        skip();
    run_checked("{ echo x; seq 3000000; } >t.csv; echo earlier >out.csv");
    assert_failure(run_shell(LIMIT_MEMORY(150000) "iolens ingest csv t.csv -j 1 -o out.csv"), 1,
                   "out of memory");
    assert_string_equal(read_file("out.csv", nullptr), "earlier\n");
}

TEST_MAIN(CASE(test_ingest_detects_damage_in_every_compression_format),
          CASE(test_trace_bursts_are_independent_of_stream_boundaries),
          CASE(test_ingest_reads_long_streams_in_chunks),
          CASE(test_ingest_rejects_decompression_bombs_in_bounded_memory),
          CASE(test_limits_are_reported_and_configurable),
          CASE(test_results_are_independent_of_encoding_locale_and_time_zone),
          CASE(test_ingest_reports_permission_errors),
          CASE(test_ingest_skips_file_deleted_after_discovery),
          CASE(test_ingest_preserves_output_when_out_of_memory))
