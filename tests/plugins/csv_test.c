#include "support/testing.h"

static const char CANONICAL_CSV[] = "app,bytes,time\nsim,1234567,0.5\n\"a, b\",,-2.25\n";

static CommandResult run_ingest(const char *text, const char *arguments) {
    write_text("t.csv", text);
    return run_shell("iolens ingest csv t.csv %s", arguments);
}

TEST(test_csv_normalizes_dialects) {
    static const char *const DIALECTS[] = {
        CANONICAL_CSV,
        "\ufeffapp,bytes,time\r\nsim,1234567,0.5\r\n\"a, b\",NA,-2.25",
        "app,bytes,time\rsim,1234567,.5\r\"a, b\",n/a,-2.25\r",
        "app;bytes;time\nsim;1.234.567;0,5\na, b;;-2,25\n",
        "sep=;\napp;bytes;time\nsim;1\u00a0234\u00a0567;5E-1\na, b;#N/A;\u22122,25\n",
        "app\tbytes\ttime\nsim\t1,234,567\t0.5\na, b\tinf\t-2.25\n",
        "app|bytes|time|\nsim|1234567|0.5|\na, b||-2.25|\n",
        "Jobs of April,,,\n,,,\napp,bytes,time,\nsim,1234567,0.5,\n,,,\n\"a, b\",-,-2.25,\n\n",
        "# exported\n\n app , bytes , time\n\"sim\", \"1234567\" , +0.5\n\"a, b\",,-2.25\n# end\n",
        "app,bytes,time\n,-,-\nsim,1234567,0.5\napp,bytes,time\n\"a, "
        "b\",,-2.25\nTotal,1234567,-1.75\n",
    };
    for (size_t i = 0; i < IOLENS_COUNT(DIALECTS); i++)
        assert_string_equal(run_ingest(DIALECTS[i], "").stdout_text, CANONICAL_CSV);
}

TEST(test_csv_reads_compressed_files_and_pipes) {
    write_text("t.csv", CANONICAL_CSV);
    assert_string_equal(
        run_checked("(head -1 t.csv | gzip; tail -2 t.csv | gzip) >z; iolens ingest csv z"),
        CANONICAL_CSV);
    assert_string_equal(run_checked("bzip2 <t.csv | iolens ingest csv /dev/stdin"), CANONICAL_CSV);
    assert_failure(run_shell("head -c -3 z >cut; iolens ingest csv cut"), 1, "does not decompress");
}

TEST(test_csv_reports_location_and_cause_of_invalid_input) {
    static const char *const CASES[][2] = {
        {"a,b\r\n1,2\r\n\r\n3\r\n4,5\r\n", "line 4 has 1 cell, but line 1 names 2 columns"},
        {"a,b\n\"x\ny\",2\n3,4,5\n6,7\n", "line 4 has 3 cells"},
        {"a,b\n1,2\n3,oops\n5,6\n", "line 3, column 'b': 'oops' is not a number"},
        {"a,b\n1,2\n3,oops\n", "'oops' is not a number"},
        {"a;b\n1,234;5\n", "line 2, column 'a': '1,234' may have a decimal mark"},
        {"a;b\n1.234;5\n", "set the option 'decimal'"},
        {"a;b\n1.5;2,5\n", "'a' has decimal points but 'b' has decimal commas"},
        {"a,b\n1,\"open\n2,x\n", "quote is unclosed"},
        {"a,b,a\n1,2,3\n", "two columns 'a'"},
        {"5,2.5\n3,4\n", "add a header"},
        {"a,b\n", "no rows below"},
        {"", "the file is empty"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(run_ingest(CASES[i][0], ""), 1, CASES[i][1]);
    write_bytes("t.csv", "a\0,\0b\0", 6);
    assert_failure(run_shell("iolens ingest csv t.csv"), 1, "not UTF-8 text: it has NUL bytes");
    write_bytes("t.csv", "\xff\xfex\0,\0y", 7);
    assert_failure(run_shell("iolens ingest csv t.csv"), 1, "byte 6: the UTF-16 text is damaged");
}

TEST(test_csv_options_resolve_ambiguous_cells) {
    assert_string_equal(run_ingest("a;b\n1,234;5\n", "--set decimal=comma").stdout_text,
                        "a,b\n1.234,5\n");
    assert_string_equal(run_ingest("a;b\n1,234;5\n", "--set decimal=point").stdout_text,
                        "a,b\n1234,5\n");
    assert_string_equal(run_ingest("a,b\n1,-1\n2,?\n", "--set 'missing=[-1, \"?\"]'").stdout_text,
                        "a,b\n1,\n2,\n");
    assert_string_equal(run_ingest("Id,b\n007,1\n8,2\n9_1,3\n", "--set identity=id").stdout_text,
                        "Id,b\n007,1\n8,2\n9_1,3\n");
    assert_failure(run_ingest(CANONICAL_CSV, "--set identity=job"), 1, "'job', which is no column");
}

TEST(test_csv_excludes_identity_columns_from_features) {
    write_text("t.csv", ",JOBID,node,began,x\n0,11,5,1777593600,1\n1,12,6,1777593601,2\n");
    write_text("p.yaml",
               "ingest: {plugin: csv, identity: [node], start_time: began}\ngroup_by: day\n"
               "cluster: {plugin: ward, k: 2}\nmetrics: silhouette\n");
    run_checked("iolens run p.yaml t.csv -o out");
    assert_string_equal(join_column_cells(read_csv_rows("out/features.csv"), "feature"), "x");
    assert_contains(
        read_file("out/assignments.csv", nullptr),
        "column 1,jobID,node,began,group,row,cluster\n0,11,5,1777593600,2026-05-01,0,0\n");
}

TEST(test_csv_concatenates_files_by_column_name) {
    run_checked(
        "printf 'a,b\\n1,2\\n' >1.csv; printf 'c,a\\nx,3\\n' >2.csv; printf 'a\\nword\\n' >3.csv");
    assert_string_equal(run_checked("iolens ingest csv 2.csv 1.csv"), "a,b,c\n1,2,\n3,,x\n");
    assert_failure(run_shell("iolens ingest csv 1.csv 3.csv"), 1,
                   "numbers in 1.csv but text in 3.csv");
}

TEST(test_csv_reads_row_names_under_a_short_header) {
    CommandResult result = run_ingest("bytes,seconds\n0,1000,2\n1,5000,3\n2,9000,4\n", "");
    assert_string_equal(result.stdout_text,
                        "column 1,bytes,seconds\n0,1000,2\n1,5000,3\n2,9000,4\n");
    assert_contains(result.stderr_text, "one cell short");
    assert_string_equal(
        run_ingest("\"a\"\t\"b\"\n\"x\"\t1\tNA\n\"a\"\t\"b\"\n\"y\"\t2\t3\n\"z\"\t4\t5\n", "")
            .stdout_text,
        "column 1,a,b\nx,1,\ny,2,3\nz,4,5\n");
    assert_string_equal(run_ingest("a,b\n1,2,\n3,4,\n", "").stdout_text, "a,b\n1,2\n3,4\n");
    /* Unquoted thousands also lengthen each row, but repeat its first cell. */
    assert_failure(run_ingest("app,bytes\nsim,1,234\nsim,2,345\n", ""), 1, "line 2 has 3 cells");
}

TEST(test_csv_converts_the_named_encoding) {
    const char *latin1 = "user,grp\nM\xfcller,7\n";
    assert_failure(run_ingest(latin1, ""), 1,
                   "line 2, byte 2 (0xfc): the file is not UTF-8; set the option 'encoding'");
    assert_string_equal(run_ingest(latin1, "--set encoding=latin1").stdout_text,
                        "user,grp\nM\u00fcller,7\n");
    assert_failure(run_ingest(latin1, "--set encoding=klingon"), 2, "unknown encoding 'klingon'");
    assert_failure(run_ingest(latin1, "--set encoding=ascii"), 1, "byte 10: the ascii text");
    write_text("u.csv", "user,x\nM\u00fcller,2\n");
    assert_string_equal(
        run_checked(
            "iolens ingest csv u.csv --set 'join={paths: t.csv, on: user, encoding: cp1252}'"),
        "user,x,grp\nM\u00fcller,2,7\n");
}

TEST(test_csv_validates_utf8_at_every_offset) {
    for (int padding = 248; padding < 256; padding++) {
        const char *valid = TEXT("a,b\n%0*dx\U0001f600,1\n", padding - 5, 0);
        assert_string_equal(run_ingest(valid, "").stdout_text, valid);
        assert_failure(run_ingest(TEXT("%sx\xe2\x82", valid), ""), 1, "line 3, byte 2 (0xe2)");
    }
}

TEST_MAIN(CASE(test_csv_reads_row_names_under_a_short_header),
          CASE(test_csv_converts_the_named_encoding), CASE(test_csv_validates_utf8_at_every_offset),
          CASE(test_csv_normalizes_dialects), CASE(test_csv_reads_compressed_files_and_pipes),
          CASE(test_csv_reports_location_and_cause_of_invalid_input),
          CASE(test_csv_options_resolve_ambiguous_cells),
          CASE(test_csv_excludes_identity_columns_from_features),
          CASE(test_csv_concatenates_files_by_column_name))
