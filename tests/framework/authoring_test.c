/* Tools for plugin authors: `plugin new`, the tutorial and the generated documentation.
 * scripts/test-install tests the templates against an installed iolens. */
#include "support/testing.h"

#include <jansson.h>
#include <stdlib.h>

TEST(test_tutorial_commands_print_documented_output) {
    /* A code block with a file name is written to that file, `sh` blocks are executed, and each
     * line of a `text` block must appear in the output. */
    write_text("extract.awk",
               "/^```/ && kind { if (file) print \"END_OF_FILE\"; kind = file = \"\"; next }\n"
               "/^```/ { kind = $1; file = $2; if (file) print \"cat >\" file \" "
               "<<'END_OF_FILE'\"; next }\n"
               "file || kind == \"```sh\" { print }\n"
               "kind == \"```text\" { print >\"expected\" }\n");
    setenv("ASAN_OPTIONS", "exitcode=99:handle_segv=0",
           1); /* The tutorial expects a plugin crash. */
    const char *output = run_checked(
        "awk -f extract.awk \"$SOURCE/docs/plugin-tutorial.md\" >typed && bash -e typed");
    StringList expected = string_split(&scratch, read_file("expected", nullptr), '\n');
    assert_true(expected.count > 5);
    for (size_t i = 0; i < expected.count; i++)
        assert_contains(output, expected.items[i]);
    CsvRows plugin_rows =
        filter_csv_rows(read_csv_rows("my_method-results/scores.csv"), "clusterer", "my_method");
    assert_string_equal(join_column_cells(plugin_rows, "status"), "ok ok ok ok");
}

TEST(test_external_page_quotes_example_script) {
    const char *script = read_file(SOURCE_DIR "/examples/external/birch.py", nullptr);
    assert_contains(read_file(SOURCE_DIR "/docs/external.md", nullptr), strstr(script, "import"));
}

TEST(test_run_marks_k_above_distinct_rows_infeasible) {
    write_text("t.csv", "x\n0\n1\n1\n9\n");
    run_checked(
        "iolens plugin new clusterer my_method; iolens run my_method/compare.yaml t.csv -o out "
        "--plugin-dir \"$BUILD/tests/templates\" --set cluster.my_method.k=3..5");
    assert_failure(run_shell("iolens check my_method/compare.yaml"), 2,
                   "--plugin-dir adds your own");
    CsvRows plugin_rows =
        filter_csv_rows(read_csv_rows("out/scores.csv"), "clusterer", "my_method");
    assert_string_equal(join_column_cells(plugin_rows, "status"), "ok infeasible infeasible");
}

TEST(test_plugin_new_accepts_aliases_and_special_paths) {
    run_checked(
        "iolens plugin new Selector a && grep -q KIND_FEATSEL a/a.c && ! grep -r my_method a");
    run_checked("iolens plugin new metric b && grep -q KIND_METRIC b/b.c");
    run_checked("cmake --install \"$BUILD\" --prefix here && mv here 'a \"b\" ${c}'");
    assert_contains(run_checked("a\\ */bin/iolens plugin new reader test -o 'x y/z'"),
                    "iolens plugin test 'x y/z'/build/test.so");
    assert_contains(read_file("x y/z/CMakeLists.txt", nullptr), "/work/a \\\"b\\\" \\${c}\")");
    run_checked("cmake -S x*/z -B built");
}

TEST(test_plugin_new_rejects_invalid_names_and_existing_directories) {
    static const char *const CASES[][2] = {
        {"plotter a", "unknown plugin kind 'plotter'"},
        {"cluster My-Method", "invalid plugin name 'My-Method'"},
        {"cluster ../a", "invalid plugin name '../a'"},
        {"cluster 3d", "starting with a letter"},
        {"cluster kmeans", "a plugin named 'kmeans' would shadow"},
        {"featsel all", "plugin name 'all' is reserved"},
        {"metrics status", "plugin name 'status' is reserved"},
        {"cluster", "usage: iolens plugin new KIND NAME"}};
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(run_shell("iolens plugin new %s", CASES[i][0]), 2, CASES[i][1]);
    assert_failure(run_shell("iolens plugin"), 2, "usage: iolens plugin new");
    assert_failure(run_shell("iolens plugin mew cluster a"), 2, "did you mean 'plugin new'");
    assert_int_equal(run_shell("ulimit -f 1; iolens plugin new cluster a").exit_status, 1);
    assert_string_equal(run_checked("ls"), "");
    run_checked("mkdir a; echo mine >a/a.c");
    assert_failure(run_shell("iolens plugin new cluster a"), 1, "File exists");
    assert_string_equal(run_checked("cat a/*"), "mine\n");
}

TEST(test_reference_page_matches_generator) {
    CommandResult result =
        run_shell("iolens plugins --markdown | diff \"$SOURCE/docs/reference.md\" -");
    if (result.exit_status != 0)
        FAIL("%s\nRegenerate docs/reference.md with: cmake --build build --target reference",
             result.stdout_text);
}

/* `path` is object keys and array indexes, separated by slashes. */
static const char *dump_json_path(json_t *json, const char *path) {
    StringList parts = string_split(&scratch, path, '/');
    for (size_t i = 0; i < parts.count; i++)
        json = json_is_array(json) ? json_array_get(json, (size_t)(*parts.items[i] - '0'))
                                   : json_object_get(json, parts.items[i]);
    char *text = NEW(&scratch, char, 1000);
    json_dumpb(json, text, 999, JSON_ENCODE_ANY | JSON_COMPACT);
    return text;
}

TEST(test_schema_matches_option_tables) {
    json_t *schema = json_loads(
        run_checked("iolens schema --plugin-dir \"$BUILD/tests/templates\""), 0, nullptr);
    static const char *const CASES[][2] = {
        {"definitions/cluster/else/enum/0", "\"my_method\""},
        {"definitions/cluster/then/allOf/0/then/additionalProperties", "false"},
        {"definitions/cluster/then/allOf/0/then/properties/power/else/maximum", "2"},
        {"definitions/cluster/then/allOf/0/then/properties/k/default", "\"3..20\""},
        {"definitions/metrics/then/allOf/0/then/properties/noise/then/items/enum",
         "[\"ignore\",\"penalise\"]"},
        {"definitions/preprocess/then/properties/filter/then/required", "[\"column\"]"},
        {"properties/cluster/then/items/$ref", "\"#/definitions/cluster\""},
        {"properties/output/properties/labels/enum", "[\"best\",\"all\"]"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_string_equal(dump_json_path(schema, CASES[i][0]), CASES[i][1]);
    json_decref(schema);
}

static const char *run_completion(const char *words) {
    return run_checked(
        ". \"$SOURCE/packaging/completion.bash\"; COMP_WORDS=(iolens %s); "
        "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _iolens; echo -n \"${COMPREPLY[*]}\"",
        words);
}

TEST(test_completion_lists_commands_options_and_names) {
    write_text("char t.yaml", "");
    assert_string_equal(run_completion("plu"), "plugins plugin");
    assert_string_equal(run_completion("plugin ''"), "new test");
    assert_string_equal(run_completion("plugin new f"), "featsel");
    assert_string_equal(run_completion("run --plu"), "--plugin-dir");
    assert_string_equal(run_completion("-j 2 run --set a = b --strict cha"),
                        "char t.yaml characterize");
    assert_string_equal(run_completion("run -o cha"), "");
    assert_string_equal(run_completion("ingest darshan_p"), "darshan_phases");
}

TEST(test_man_page_lists_commands_and_options) {
    const char *page = read_file(BUILD_DIR "/share/man/man1/iolens.1", nullptr);
    assert_contains(page, ".TH IOLENS 1 \"\" \"iolens " IOLENS_VERSION "\"");
    assert_contains(page, ".TP\n.B \\&iolens plugin new KIND NAME\n\\&Start a plugin");
    assert_contains(page, ".TP\n.B \\&\\-j, \\-\\-jobs N\n\\&Threads");
}

TEST_MAIN(CASE(test_tutorial_commands_print_documented_output),
          CASE(test_external_page_quotes_example_script),
          CASE(test_run_marks_k_above_distinct_rows_infeasible),
          CASE(test_plugin_new_accepts_aliases_and_special_paths),
          CASE(test_plugin_new_rejects_invalid_names_and_existing_directories),
          CASE(test_reference_page_matches_generator), CASE(test_schema_matches_option_tables),
          CASE(test_completion_lists_commands_options_and_names),
          CASE(test_man_page_lists_commands_and_options))
