#include "support/testing.h"

#include "common/limit.h"

#define BASE_YAML "ingest: darshan_counters\nmetrics: [silhouette]\n"
#define VALID_YAML BASE_YAML "cluster: [ward]\n"

static CommandResult run_check(const char *yaml, const char *arguments) {
    write_text("p.yaml", yaml);
    return run_shell("iolens check p.yaml %s", arguments);
}

TEST(test_check_reports_error_location_and_cause) {
    static const char *const CASES[][2] = {
        {VALID_YAML "sead: 3\n",
         "p.yaml:4:1: unknown key 'sead' in the pipeline; did you mean 'seed'?"},
        {BASE_YAML "cluster: [kmens]\n",
         "p.yaml:3:11: unknown cluster plugin 'kmens'; did you mean 'kmeans'?"},
        {BASE_YAML "cluster: [{plugin: kmeans, strats: 2}]\n", "did you mean 'starts'?"},
        {BASE_YAML "cluster: [{plugin: kmeans, k: 0}]\n", "p.yaml:3:31: 'k' must be at least 1"},
        {BASE_YAML "cluster: [{plugin: kmeans, k: 2.5}]\n",
         "'k' needs a whole number below 2^53, not 2.5"},
        {BASE_YAML "cluster: [{plugin: kmeans, k: 9..3}]\n", "the range '9..3' is empty"},
        {BASE_YAML "cluster: [{plugin: kmeans, k: 1..1000, starts: 1..1000}]\n",
         "the sweeps have 1000000 runs; a pipeline may have 100000 runs"},
        {BASE_YAML "cluster: [silhouette]\n", "is a plugin of kind metrics"},
        {BASE_YAML, "needs 'cluster'"},
        {VALID_YAML "select: [mutual_info]\n", "add 'target: COLUMN'"},
        {VALID_YAML "target: writeRateTotl\n", "did you mean 'writeRateTotal'?"},
        {VALID_YAML "target: progName\n", "'progName' holds text"},
        {VALID_YAML "rank_by: combined\n", "not among the pipeline's metrics"},
        {VALID_YAML "group_by: moth\n", "did you mean 'month'?"},
        {VALID_YAML "preprocess: [{scale: minimax}]\n", "did you mean 'minmax'?"},
        {VALID_YAML "preprocess: [drop_constants]\n", "did you mean 'drop_constant'?"},
        {VALID_YAML "preprocess: [{filter: {column: nope, above: 1}}]\n", "no column 'nope'"},
        {VALID_YAML "preprocess: [{filter: {column: numProc}}]\n", "needs a condition"},
        {VALID_YAML "cluster: [gmm]\n", "duplicate key 'cluster'"},
        {VALID_YAML "name: [a\n", "invalid YAML"},
        {VALID_YAML "name: &a [*a]\n", "the alias *a has no finished anchor &a before it"},
        {VALID_YAML "---\nseed: 2\n", "a second YAML document starts here"},
        {"", "p.yaml: the pipeline needs 'key: value' pairs"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(run_check(CASES[i][0], ""), 2, CASES[i][1]);
}

TEST(test_check_reports_all_errors) {
    CommandResult result = run_check(BASE_YAML "cluster: [kmens, wart]\nseed: x\n", "");
    assert_contains(result.stderr_text, "unknown cluster plugin 'kmens'");
    assert_contains(result.stderr_text, "unknown cluster plugin 'wart'");
    assert_contains(result.stderr_text, "'seed' needs a number");
}

TEST(test_yaml_enforces_depth_and_size_limits) {
    char *brackets = memset(NEW(&scratch, char, 40001), '[', 40000);
    assert_failure(run_check(TEXT("name: %s", brackets), ""), 2,
                   get_limit_description(LIMIT_YAML_DEPTH));
    const char *aliases = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 20; i++)
        aliases = TEXT("%sa%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", aliases, i, i, i - 1, i - 1, i - 1,
                       i - 1);
    assert_failure(run_check(aliases, ""), 2, get_limit_description(LIMIT_YAML_VALUES));
}

TEST(test_yaml_ignores_bom_line_endings_and_case) {
    const char *expected = run_check(VALID_YAML, "").stdout_text;
    assert_contains(expected, "valid: 18 runs");
    static const char *const VARIANTS[] = {
        "\ufeffingest: darshan_counters\r\nmetrics: [silhouette]\r\ncluster: [ward]\r\n",
        "---\nIngest: {Plugin: Darshan_Counters}\nMETRICS: Silhouette\ncluster:\n- plugin: "
        "'ward'\n...\n",
    };
    for (size_t i = 0; i < IOLENS_COUNT(VARIANTS); i++)
        assert_string_equal(run_check(VARIANTS[i], "").stdout_text, expected);
}

TEST(test_sweep_expands_lists_and_ranges) {
    const char *plan =
        run_check(
            BASE_YAML
            "target: runTime\npreprocess: [{drop_correlated: 0.7..0.9 step 0.1}]\n"
            "select: [{plugin: f_regression, top: [3, 5]}]\n"
            "cluster: [{plugin: kmeans, k: [2, 5..7], starts: [1, 2]}, {plugin: ward, k: 4}]\n",
            "")
            .stdout_text;
    assert_contains(plan, "drop_correlated.threshold=0.8 top=5 starts=2");
    assert_contains(plan, "2, 5..7");
    assert_contains(plan, "valid: 54 runs");
}

TEST(test_set_overrides_nested_values) {
    assert_contains(run_checked("iolens check feature-selection"), "valid: 270 runs");
    const char *plan =
        run_checked("iolens check feature-selection --set cluster.kmeans.k=3..8 --set "
                    "preprocess.filter.above=5 --set rank_by=silhouette");
    assert_contains(plan, "valid: 210 runs");
    assert_contains(plan, "above=5");
    assert_contains(plan, "rank_by     silhouette");
    assert_failure(run_check(VALID_YAML, "--set cluster.wart.k=3"), 2, "did you mean 'ward'?");
    assert_failure(run_check(VALID_YAML, "--set seed"), 2, "--set seed: expected KEY=VALUE");
}

TEST(test_cli_exits_with_2_on_usage_errors) {
    assert_contains(run_checked("iolens --help"), "iolens run");
    assert_contains(run_checked("iolens --version"), "iolens " IOLENS_VERSION);
    assert_contains(run_checked("iolens plugins kmeans"), "starts");
    assert_failure(run_shell("iolens"), 2, "Usage:\n  iolens run");
    assert_failure(run_shell("iolens rnu x"), 2, "did you mean 'run'?");
    assert_failure(run_shell("iolens run"), 2, "usage: iolens run");
    assert_failure(run_shell("iolens run x --strcit"), 2, "did you mean '--strict'?");
    assert_failure(run_shell("iolens run x -j 0"), 2, "-j needs a number of threads from 1");
    assert_failure(run_shell("iolens run feature-selectoin"), 2,
                   "did you mean 'feature-selection'?");
    assert_failure(run_shell("iolens plugins gm"), 2, "did you mean 'gmm'?");
    assert_failure(run_shell("IOLENS_SIMD=mmx iolens plugins"), 2, "baseline");
}

TEST(test_command_rejects_options_of_other_commands) {
    static const char *const CASES[][3] = {
        {"run", "--table x --markdown", "--table"},
        {"run", "characterize --table x --markdown", "--markdown"},
        {"run", "characterize --load-plugin-dirs", "--load-plugin-dirs"},
        {"assign", "out t.csv --no-plugin-dirs", "--no-plugin-dirs"},
        {"ingest", "csv t.csv --time-limit 5", "--time-limit"},
        {"check", "characterize -o out", "--output"},
        {"plugins", "--set seed=1", "--set"},
        {"plugin new", "cluster mine --strict", "--strict"},
        {"plugin test", "mine.so --files-from list", "--files-from"},
        {"schema", "-o schema.json", "--output"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(
            run_shell("iolens %s %s", CASES[i][0], CASES[i][1]), 2,
            TEXT("the option '%s' does not apply to the command '%s'", CASES[i][2], CASES[i][0]));
}

TEST(test_command_accepts_documented_options) {
    write_text("t.csv", "x\n0\n1\n10\n11\n");
    write_text("p.yaml", "ingest: csv\ncluster: {plugin: kmeans, k: 2}\nmetrics: silhouette\n");
    run_checked("echo t.csv >list; mkdir empty");
    static const char *const COMMANDS[] = {
        "run p.yaml -o out --set seed=2 --files-from list --strict --no-plugin-dirs",
        "assign out -o assigned --set name=x --files-from list --strict",
        "ingest csv -o copy.csv --set plugin=csv --files-from list --strict",
        "ingest darshan_phases \"$SOURCE\"/examples/logs/2026/4/u1001* --table timeline",
        "check p.yaml --set seed=2 --files-from list --no-plugin-dirs",
        "check p.yaml --load-plugin-dirs",
        "plugins --markdown",
        "plugin new cluster mine -o source",
        "plugin test \"$module\" --set top=1 --time-limit 600",
        "schema",
        "schema --help",
        "schema --version",
    };
    for (size_t i = 0; i < IOLENS_COUNT(COMMANDS); i++)
        run_checked("module=$(iolens plugins random | sed -n 's/^File: //p');"
                    "iolens %s -j 2 --plugin-dir empty",
                    COMMANDS[i]);
}

TEST(test_check_accepts_unloaded_transforms) {
    run_checked("mkdir modules; touch modules/mine.so");
    CommandResult result = run_check(
        VALID_YAML
        "plugin_dirs: [modules]\n"
        "preprocess: [bare, {short: 3}, {full: {a: 1, b: [x, y]}}, {full: 2}, {keep: added}]\n",
        "");
    assert_int_equal(result.exit_status, 0);
    assert_contains(result.stderr_text, "not checked: bare, short, full.");
    assert_failure(run_shell("iolens check p.yaml --set preprocess.keep.colums=x"), 2,
                   "unknown key 'colums' in keep");
    assert_failure(run_shell("iolens check p.yaml --no-plugin-dirs"), 2,
                   "unknown preprocessing step 'bare'");
}

TEST_MAIN(CASE(test_command_rejects_options_of_other_commands),
          CASE(test_command_accepts_documented_options),
          CASE(test_check_accepts_unloaded_transforms),
          CASE(test_check_reports_error_location_and_cause), CASE(test_check_reports_all_errors),
          CASE(test_yaml_enforces_depth_and_size_limits),
          CASE(test_yaml_ignores_bom_line_endings_and_case),
          CASE(test_sweep_expands_lists_and_ranges), CASE(test_set_overrides_nested_values),
          CASE(test_cli_exits_with_2_on_usage_errors))
