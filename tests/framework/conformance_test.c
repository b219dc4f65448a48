/* `iolens plugin test`. */
#include "base/paths.h"
#include "support/testing.h"

#include <stdlib.h>

/* Returns the arguments that `module` needs so that no check is skipped. */
static const char *get_required_arguments(const char *module) {
    static const char *const CASES[][2] = {
        {"extra_trees.so", "--set trees=4"},
        {"lmt.so", "lmt.db --set timezone=UTC"},
        {"sacct.so", "sacct.txt"},
        {"external_featsel.so",
         "--set 'command=[awk, \"-F,\", \"END {while (++i < NF) print i}\"]'"},
        {"external_cluster.so", "--set 'command=[awk, \"NR > 1 {print NR % 2}\"]'"},
        {"external_transform.so", "--set 'command=[awk, \"-F,\", \"NR > 1 {print $1}\"]'"},
        {"external_metrics.so", "--set 'command=[grep, -c, \"\"]'"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        if (string_equals(module, CASES[i][0]))
            return CASES[i][1];
    return "";
}

TEST(test_conformance_passes_builtin_plugins) {
    write_text("sacct.txt", "JobID|NNodes|Elapsed\n100|2K|1-02:03:04\n100.0|64|00:02\n");
    run_checked(
        "sqlite3 -bail lmt.db \"CREATE TABLE TIMESTAMP_INFO (TS_ID, TIMESTAMP);"
        "INSERT INTO TIMESTAMP_INFO SELECT value, datetime(1780000000 + 5 * value, 'unixepoch')"
        "  FROM generate_series(0, 9);"
        "CREATE TABLE OST_INFO (OST_ID, OST_NAME); INSERT INTO OST_INFO VALUES (1, 'fs-OST0000');"
        "CREATE TABLE OST_DATA (OST_ID, TS_ID, READ_BYTES, WRITE_BYTES, PCT_CPU);"
        "INSERT INTO OST_DATA SELECT 1, value, 9 * value, value, 9 FROM generate_series(0, 9);"
        "CREATE TABLE MDS_DATA (MDS_ID, TS_ID, PCT_CPU);"
        "CREATE TABLE MDS_OPS_DATA (MDS_ID, TS_ID, OPERATION_ID, SAMPLES);\"");
    const char *directory = BUILD_DIR "/" IOLENS_PLUGIN_DIRECTORY;
    StringList modules;
    assert_true(list_directory_names(&scratch, directory, &modules) && modules.count >= 25);
    for (size_t i = 0; i < modules.count; i++) {
        const char *report =
            run_checked("iolens plugin test '%s/%s' %s", directory, modules.items[i],
                        get_required_arguments(modules.items[i]));
        assert_contains(report, " 0 failed, 0 skipped");
    }
    assert_contains(
        run_checked("iolens plugin test '%s/darshan_counters.so' --set launches=true", directory),
        " 0 failed, 0 skipped");
}

static CommandResult run_broken_plugin(const char *kind, const char *arguments) {
    return run_shell("iolens plugin test \"$BUILD/tests/broken/%s.so\" %s", kind, arguments);
}

static void assert_check_fails(CommandResult result, const char *check, const char *reason) {
    const char *line = strstr(result.stdout_text, TEXT("FAILED   %s ", check));
    if (result.exit_status != 1 || !line ||
        !strstr(arena_copy_string(&scratch, line, strcspn(line, "\n")), reason))
        FAIL("expected %s to fail with \"%s\", but got %d and:\n%s", check, reason,
             result.exit_status, result.stdout_text);
}

TEST(test_conformance_detects_each_injected_fault) {
    static const char *const CASES[][4] = {
        {"cluster", "missing_label", "outputs", "gave row 0 no label"},
        {"cluster", "range", "outputs", "the label 300, which is not from -1 to 299"},
        {"cluster", "overrun", "outputs", "the plugin crashed (Segmentation fault)"},
        {"cluster", "exit", "outputs", "the plugin exited with status 0"},
        {"cluster", "misspelt", "outputs", "reads the undeclared option 'sise'"},
        {"cluster", "writes", "outputs", "the plugin modified its input data"},
        {"cluster", "crash", "edges", "on one row: the plugin crashed (Aborted)"},
        {"cluster", "hang --time-limit 2", "edges", "the plugin did not finish in 2 s"},
        {"cluster", "k=n", "edges", "on one row: the fit with k = 1 gave row 0 the label 1"},
        {"cluster", "equal", "edges",
         "all equal: the status is neither IOLENS_OK nor IOLENS_REFUSED: injected fault"},
        {"cluster", "no_message", "edges", "returned IOLENS_REFUSED without a message"},
        {"cluster", "option_minimum", "values", "with size = 0"},
        {"cluster", "state", "threads", "in a second call"},
        {"cluster", "order", "threads", "in reverse order"},
        {"cluster", "sweep", "sweep", "with one call for each k or labeling: the results differ"},
        {"cluster", "unchecked_length", "models", "with a truncated model: the plugin crashed"},
        {"cluster", "cancel", "cancellation", "nor IOLENS_CANCELLED"},
        {"cluster", "ignore_cancel", "cancellation", "poll host->cancelled"},
        {"cluster", "memory", "allocations", "when allocation 1 fails"},
        {"transform", "writes", "outputs", "the plugin modified its input data"},
        {"transform", "index", "outputs", "drop_column(column=5) is out of range"},
        {"transform", "divisor", "outputs", "divisor=0) is invalid"},
        {"transform", "twice", "outputs", "name='doubled') is empty or repeated"},
        {"transform", "nameless", "outputs", "without `set_aside_name`"},
        {"transform", "missing_value", "outputs", "left output 0 at inf in row 0"},
        {"transform", "overrun", "outputs", "the plugin crashed (Segmentation fault)"},
        {"transform", "batch", "batches", "applied in two batches"},
        {"transform", "unchecked_length", "models", "with a truncated model: the plugin crashed"},
        {"featsel", "nan", "outputs", "every score is NaN"},
        {"featsel", "twice", "outputs", "`order` does not list `top` distinct features"},
        {"metrics", "nan", "outputs", "every score is NaN"},
        {"metrics", "infinite", "edges", "the score is infinite"},
        {"metrics", "sweep", "sweep", "with one call for each k or labeling: the results differ"},
        {"ingest", "cut", "edges", "on an empty file: the plugin crashed"},
        {"ingest", "rowless", "outputs", "a cell with no row"},
        {"ingest", "column", "outputs", "added the undeclared column 'more'"},
        {"ingest", "restore", "summaries", "the results differ"},
        {"ingest", "unchecked_length", "summaries", "the plugin crashed"},
        {"ingest", "refuse_input sample", "outputs",
         "on sample: the plugin refused a required case: injected fault"},
        {"ingest", "none sample", "outputs", "`recognise` returned 101; expected 0 to 100"},
    };
    setenv("ASAN_OPTIONS", "exitcode=99:handle_segv=0", 1);
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        if (i == 0 || !string_equals(CASES[i][0], CASES[i - 1][0]))
            assert_contains(run_broken_plugin(CASES[i][0], "").stdout_text, " 0 failed, 0 skipped");
        write_text("sample", strstr(CASES[i][1], "none") ? "!" : "text");
        assert_check_fails(run_broken_plugin(CASES[i][0], TEXT("--set fault=%s", CASES[i][1])),
                           CASES[i][2], CASES[i][3]);
    }
}

/* `edit` is a sed script for a template. */
static CommandResult run_edited_template(const char *kind, const char *edit) {
    run_checked(
        "sed '%s' \"$SOURCE/templates/%s.c\" >p.c && '%s' -shared -fPIC -I \"$BUILD/include\" "
        "p.c -lm -o p.so",
        edit, kind, C_COMPILER);
    return run_shell("iolens plugin test p.so");
}

TEST(test_conformance_detects_descriptor_errors) {
    assert_check_fails(run_edited_template("metrics", "s/.version/.flags = IOLENS_CHOOSES_K, &/"),
                       "descriptor", "IOLENS_CHOOSES_K is a flag for plugins of kind cluster");
    assert_check_fails(run_edited_template("ingest", "s/\"textShare\"/\"bytes\"/"), "descriptor",
                       "the column 'bytes' is declared twice");
    assert_check_fails(run_edited_template("cluster", "s/\"1 for Man[^\"]*\"/NULL/"), "options",
                       "the option 'power' has no help text");
    assert_failure(run_edited_template("cluster", "s/REAL, \"2\"/REAL, \"3\"/"), 1,
                   "the default of 'power': 'power' must be at most 2");
}

TEST(test_conformance_reports_skipped_checks_and_invalid_arguments) {
    CommandResult result =
        run_shell("iolens plugin test \"$BUILD/%s/external_cluster.so\"", IOLENS_PLUGIN_DIRECTORY);
    assert_success_with_message(result, "--set command=VALUE");
    assert_contains(result.stdout_text, "skipped  outputs");
    assert_contains(run_broken_plugin("ingest", "--set fault=refuse_input").stdout_text,
                    "pass an INPUT file after the module");
    assert_contains(run_broken_plugin("metrics", "--set fault=nan").stdout_text,
                    "skipped  threads");
    assert_failure(run_broken_plugin("ingest", "absent"), 2, "invalid INPUT 'absent'");
    assert_failure(run_broken_plugin("cluster", "--set sise=1"), 2, "did you mean 'size'");
    assert_failure(run_broken_plugin("cluster", "."), 2, "only an ingest plugin takes INPUT files");
    assert_failure(run_shell("iolens plugin test absent.so"), 1, "No such file");
}

TEST_MAIN(CASE(test_conformance_passes_builtin_plugins),
          CASE(test_conformance_detects_each_injected_fault),
          CASE(test_conformance_detects_descriptor_errors),
          CASE(test_conformance_reports_skipped_checks_and_invalid_arguments))
