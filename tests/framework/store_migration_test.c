/* Stores of format 1, written by version 1.0 of the plugins. */
#include "support/stores.h"

static const struct {
    const char *suffix, *ingest, *directory;
    size_t job_count;
} FIXTURES[] = {
    {"-phases", "darshan_phases", "logs", 6},
    {"-raw", "darshan_counters", "logs", 6},
    {"-raw", "darshan_counters --set raw=true", "logs", 6},
    {"-launches", "darshan_counters --set launches=true --set file_systems=/scratch", "logs", 6},
    {"-csv", "csv --set missing=-1 --set decimal=comma", "tables", 4},
};

static void install_fixture(size_t index) {
    run_checked("rm -rf ./*; zcat \"$SOURCE/tests/data/store-1%s.sqlite.gz\" >s.db",
                FIXTURES[index].suffix);
    create_fixture_inputs();
    query_store("UPDATE files SET location = '$(pwd -P)/' || path");
}

TEST(test_store_format_1_yields_all_jobs_without_its_files) {
    for (size_t i = 0; i < IOLENS_COUNT(FIXTURES); i++) {
        install_fixture(i);
        const char *ingest = FIXTURES[i].ingest;
        CsvRows expected =
            parse_csv_rows(run_checked("iolens ingest %s %s", ingest, FIXTURES[i].directory));
        CommandResult result = run_shell("rm -r logs tables; cp s.db before; chmod a-w s.db;"
                                         "iolens ingest %s s.db --strict && cmp s.db before",
                                         ingest);
        assert_success_with_message(result,
                                    TEXT("note: %zu jobs stored by", FIXTURES[i].job_count));
        CsvRows actual = parse_csv_rows(result.stdout_text);
        StringList stable_columns = string_split(&scratch,
                                                 "log jobID startTime progName totalBytes ioBytes "
                                                 "POSIX_BYTES_READ x name z",
                                                 ' ');
        for (size_t j = 0; j < stable_columns.count; j++)
            if (string_list_find(expected.column_names, stable_columns.items[j]) <
                expected.column_names.count)
                assert_string_equal(join_column_cells(actual, stable_columns.items[j]),
                                    join_column_cells(expected, stable_columns.items[j]));
    }
}

TEST(test_store_format_1_rereads_existing_files) {
    for (size_t i = 0; i < IOLENS_COUNT(FIXTURES); i++) {
        install_fixture(i);
        const char *ingest = FIXTURES[i].ingest, *directory = FIXTURES[i].directory;
        const char *expected = run_checked("iolens ingest %s %s", ingest, directory);
        CommandResult result = run_shell(
            "cp s.db before; cd tables; iolens ingest %s ../s.db && cmp ../s.db ../before", ingest);
        assert_string_equal(result.stderr_text, "");
        assert_string_equal(result.stdout_text, expected);
        /* The update is passed one file, and rereads the others too. */
        run_checked("iolens ingest %s \"$(ls %s/* | head -1)\" -o s.db && rm -r logs tables",
                    ingest, directory);
        result = run_shell("iolens ingest %s s.db", ingest);
        assert_string_equal(result.stderr_text, "");
        assert_string_equal(result.stdout_text, expected);
        assert_string_equal(query_store("PRAGMA user_version; PRAGMA integrity_check"), "2\nok\n");
    }
}

TEST(test_store_format_1_counts_moved_files_once) {
    static const char *const MOVES[] = {"mv $d/* new; gzip new/*", "tar czf new/a.tgz $d; rm -r $d",
                                        "cp $d/* new; xz new/*"};
    for (size_t i = 0; i < IOLENS_COUNT(FIXTURES); i++) {
        for (size_t move = 0; move < IOLENS_COUNT(MOVES); move++) {
            install_fixture(i);
            const char *ingest = FIXTURES[i].ingest;
            run_checked("mkdir new; d=%s; %s", FIXTURES[i].directory, MOVES[move]);
            assert_job_count(TEXT("%s s.db new", ingest), FIXTURES[i].job_count);
            run_checked("iolens ingest %s new -o s.db", ingest);
            assert_job_count(TEXT("%s s.db", ingest), FIXTURES[i].job_count);
            assert_null(
                strstr(run_shell("iolens ingest %s s.db", ingest).stderr_text, "stored by"));
        }
    }
}

TEST(test_store_format_1_keeps_an_overwritten_table) {
    install_fixture(IOLENS_COUNT(FIXTURES) - 1);
    run_checked(
        "cp tables/a.csv tables/copy.csv; printf 'jobID;startTime;x\\n2;200;7\\n3;300;8\\n' "
        ">tables/a.csv; iolens ingest csv tables --set missing=-1 --set decimal=comma -o s.db");
    assert_job_count("csv s.db", 5);
    assert_string_equal(query_store("SELECT x FROM jobs WHERE x ORDER BY x"), "1.5\n7.0\n8.0\n");
}

TEST(test_store_maps_declared_columns_of_an_older_version_by_name) {
    create_fixture_inputs();
    CsvRows current =
        parse_csv_rows(run_checked("iolens ingest darshan_phases logs -o s.db && rm -r logs &&"
                                   "iolens ingest auto s.db"));
    query_store(
        "UPDATE readings SET version = '1.5', columns = json_set(columns, '\\$[1]', 'userID', "
        "'\\$[2]', 'removedSince')");
    CsvRows outdated = parse_csv_rows(run_checked("iolens ingest auto s.db"));
    assert_string_equal(join_column_cells(outdated, "userID"), join_column_cells(current, "jobID"));
    assert_string_equal(join_column_cells(outdated, "removedSince"),
                        join_column_cells(current, "userID"));
    assert_string_equal(get_cell_string(outdated, 0, "jobID"), "");
}

TEST_MAIN(CASE(test_store_maps_declared_columns_of_an_older_version_by_name),
          CASE(test_store_format_1_yields_all_jobs_without_its_files),
          CASE(test_store_format_1_rereads_existing_files),
          CASE(test_store_format_1_counts_moved_files_once),
          CASE(test_store_format_1_keeps_an_overwritten_table))
