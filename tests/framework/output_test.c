/* What -o may replace. */
#include "support/pipeline_runs.h"

#define COPY_LOGS "mkdir logs; cp \"$SOURCE\"/examples/logs/2026/4/u1001* logs;"
#define ADD_LOGS "cp \"$SOURCE\"/examples/logs/2026/4/u100[25]* logs;"
#define MAKE_TABLES                                                                                \
    "mkdir tables; printf 'x,y\\n1,2\\n' >tables/a.csv; printf 'x,y\\n3,4\\n' >tables/b.csv;"

/* Asserts that `command` exits with status 2, prints `message` and changes no file. */
static void assert_rejected(const char *command, const char *message) {
    static const char SNAPSHOT[] = "find . | sort; find . -type f | sort | xargs cksum";
    const char *before = run_checked(SNAPSHOT);
    assert_failure(run_shell("iolens %s", command), 2, message);
    assert_string_equal(run_checked(SNAPSHOT), before);
}

TEST(test_ingest_output_never_replaces_an_input) {
    run_checked(COPY_LOGS MAKE_TABLES
                "cp \"$(ls logs/* | head -1)\" logs/plain; tar cf logs/bundle tables;"
                "zcat \"$SOURCE/tests/data/recorded-log.txt.gz\" >logs/log.txt; ls tables/* >list;"
                "ln -s tables/b.csv soft.csv; ln tables/b.csv hard.csv; printf 'jobID,x\\n1,5\\n' "
                ">jobs.csv;"
                "mkdir joined; iolens ingest csv jobs.csv -o joined/saved.csv");
    static const char *const CASES[][2] = {
        {"darshan_counters -o logs/*.darshan", "no .darshan files"},
        {"darshan_counters logs -o logs/plain",
         "it is neither empty nor recognised as an unchanged output"},
        {"darshan_counters logs -o logs/bundle",
         "it is neither empty nor recognised as an unchanged output"},
        {"darshan_counters logs -o logs/log.txt", "would replace an input"},
        {"csv -o tables/*.csv", "it is neither empty nor recognised as an unchanged output"},
        {"csv tables -o tables/b.csv", "would replace an input"},
        {"csv tables -o soft.csv", "would replace an input"},
        {"csv tables -o hard.csv", "would replace an input"},
        {"csv --files-from list -o hard.csv", "would replace an input"},
        {"csv --files-from list -o tables/b.csv", "would replace the input"},
        {"csv --files-from list -o list",
         "it is neither empty nor recognised as an unchanged output"},
        {"csv jobs.csv --set 'join={paths: joined, prefix: j}' -o joined/saved.csv",
         "would replace an input"},
        {"csv tables joined -o joined/saved.csv", "would replace an input"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_rejected(TEXT("ingest %s", CASES[i][0]), CASES[i][1]);
}

TEST(test_ingest_output_keeps_files_of_the_user) {
    run_checked(
        COPY_LOGS
        "iolens ingest darshan_counters logs -o saved.csv;"
        "sed 's/$/,note/' saved.csv >annotated.csv; cut -d, -f1-3 saved.csv >excerpt.csv;"
        "iolens ingest darshan_phases logs | sed 's/$/,note/' >phases.csv; echo notes >notes.txt");
    static const char *const FILES[] = {"annotated.csv", "excerpt.csv", "notes.txt"};
    for (size_t i = 0; i < IOLENS_COUNT(FILES); i++)
        assert_rejected(TEXT("ingest darshan_counters logs -o %s", FILES[i]),
                        "it is neither empty nor recognised as an unchanged output");
    assert_rejected("ingest darshan_phases logs -o phases.csv",
                    "it is neither empty nor recognised as an unchanged output");
    run_checked(MAKE_TABLES "iolens ingest csv tables -o edited.csv; echo 5,6 >>edited.csv");
    assert_rejected("ingest csv tables -o edited.csv",
                    "it is neither empty nor recognised as an unchanged output");
}

TEST(test_ingest_output_replaces_earlier_outputs) {
    static const char *const COMMANDS[][2] = {
        {"auto logs", "logs/out.csv"},
        {"darshan_phases logs", "out.csv"},
        {"darshan_phases logs --table timeline", "out.csv.gz"},
        {"csv tables", "tables/out.csv"},
        {"csv tables", "out.csv.gz"}};
    enum { LOG_COMMAND_COUNT = 3 };
    /* Both marks; only the modification time; only the header. */
    static const char *const COPY_COMMANDS[] = {"mv", "cp --preserve=timestamps", "cp"};
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++) {
        for (size_t copy = 0; copy < (i < LOG_COMMAND_COUNT ? 3 : 2); copy++) {
            const char *command = COMMANDS[i][0], *path = COMMANDS[i][1];
            run_checked("rm -rf ./*;" COPY_LOGS MAKE_TABLES ": >%s; iolens ingest %s -o %s &&"
                        "%s %s moved && mv moved %s;" ADD_LOGS "echo 5,6 >>tables/a.csv",
                        path, command, path, COPY_COMMANDS[copy], path, path);
            const char *actual =
                run_checked("iolens ingest %s -o %s && zcat -f %s", command, path, path);
            assert_string_equal(actual, run_checked("rm %s; iolens ingest %s", path, command));
        }
    }
    run_checked(
        "iolens ingest csv tables >tables/../same.csv && iolens ingest csv tables -o same.csv");
}

TEST(test_ingest_output_follows_the_extension) {
    run_checked(MAKE_TABLES);
    static const char *const EXTENSIONS[] = {"xlsx", "PARQUET", "tar.gz", "json", "tsv", "csv.xz"};
    for (size_t i = 0; i < IOLENS_COUNT(EXTENSIONS); i++)
        assert_rejected(TEXT("ingest csv absent -o t.%s", EXTENSIONS[i]), "use .csv, .csv.gz");
    static const char *const COMMANDS[] = {"-o t.csv.gz && gzip -dc t.csv.gz",
                                           "-o t.2026-04 && cat t.2026-04",
                                           "-o /dev/stdout",
                                           "-o >(cat) | cat",
                                           "-o /dev/null && iolens ingest csv tables -o -",
                                           "-o /dev/stdout >file && cat file"};
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++)
        assert_string_equal(run_checked("iolens ingest csv tables %s", COMMANDS[i]),
                            "x,y\n1,2\n3,4\n");
}

TEST(test_result_directory_has_no_file_extension) {
    run_and_read_csv("x\n0\n1\n10\n11\n", "-o out.v2", "out.v2/scores.csv");
    assert_rejected("assign out.v2 t.csv -o x.sqlite", "writes a directory");
    assert_rejected("run p.yaml -o x.csv", "writes a directory");
}

TEST(test_result_directory_keeps_inputs) {
    run_test_pipeline("x\n0\n1\n10\n11\n", "");
    run_checked(
        "mkdir in; cp t.csv in; iolens run p.yaml in -o in/out && cp t.csv in/out/mine.csv &&"
        "iolens run p.yaml in -o in/out && cmp t.csv in/t.csv && cmp t.csv in/out/mine.csv");
    assert_int_equal(read_csv_rows("in/out/assignments.csv").row_count, 4);
    assert_rejected("run p.yaml in/out/mine.csv -o in/out", "would replace the input");
    assert_rejected("run p.yaml in/out/assignments.csv -o in/out", "would replace the input");
    assert_failure(run_shell("iolens run p.yaml in -o in"), 1,
                   "neither empty nor an iolens result");
}

TEST_MAIN(CASE(test_ingest_output_never_replaces_an_input),
          CASE(test_ingest_output_keeps_files_of_the_user),
          CASE(test_ingest_output_replaces_earlier_outputs),
          CASE(test_ingest_output_follows_the_extension),
          CASE(test_result_directory_has_no_file_extension),
          CASE(test_result_directory_keeps_inputs))
