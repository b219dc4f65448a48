#include "support/pipeline_runs.h"

static const char TABLE[] = "a,\"b,\"\"c\",y\n0,0.5,1\n1,0.25,2\n2,0,3\n9,1e-300,4\n";

/* The clusterer is the shell script s.sh. */
static CommandResult run_cluster_script(const char *script, const char *arguments) {
    write_text("s.sh", script);
    return run_test_pipeline(
        TABLE, TEXT("--set 'cluster={plugin: external, k: 2, command: [sh, s.sh]}' %s", arguments));
}

TEST(test_external_passes_documented_table_and_environment) {
    write_text("s.sh",
               "{ echo \"$IOLENS_K $IOLENS_TOP $IOLENS_PARAMETER\"; cat; } >$1.in; echo $2");
    write_text(
        "q.yaml",
        "ingest: {plugin: csv, paths: t.csv}\ntarget: y\n"
        "select: {plugin: external, top: 1, command: [sh, s.sh, select, NA 3]}\n"
        "cluster: {plugin: external, k: 2, parameter: p, command: [sh, s.sh, fit, 1 1 -1 2]}\n"
        "metrics: {plugin: external, command: [sh, s.sh, score, 1e-3]}\n");
    write_text("t.csv", TABLE);
    run_checked("IOLENS_K=9 iolens run q.yaml -o out");
    assert_string_equal(read_file("select.in", nullptr),
                        "0 1 \na,\"b,\"\"c\",target\n0,0.5,1\n1,0.25,2\n2,0,3\n9,1e-300,4\n");
    assert_string_equal(read_file("fit.in", nullptr), "2 0 p\n\"b,\"\"c\"\n0.5\n0.25\n0\n1e-300\n");
    assert_string_equal(read_file("score.in", nullptr),
                        "2 0 \n\"b,\"\"c\",cluster\n0.5,0\n0.25,0\n0,-1\n1e-300,1\n");
    assert_row(read_csv_rows("out/scores.csv"), 0, "status=ok clusters=2 external=0.001");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "0 0 -1 1");
}

TEST(test_external_seed_depends_on_pipeline_seed) {
    for (int run = 0; run < 3; run++)
        assert_int_equal(run_cluster_script("echo $IOLENS_SEED >>seeds; echo 0 0 1 1",
                                            run < 2 ? "" : "--set seed=2")
                             .exit_status,
                         0);
    assert_string_equal(run_checked("uniq -c seeds | awk '$2 < 2^31 {print $1}'"), "2\n1\n");
}

TEST(test_external_metric_honors_better_option) {
    const char *metric_arguments =
        "--set cluster.ward.k=2..3 --set 'metrics={plugin: external, command: [printenv, IOLENS_K]";
    assert_string_equal(
        join_column_cells(run_and_read_csv(TABLE, TEXT("%s}'", metric_arguments), "out/scores.csv"),
                          "best"),
        "0 1");
    assert_string_equal(
        join_column_cells(run_and_read_csv(TABLE, TEXT("%s, better: lower}'", metric_arguments),
                                           "out/scores.csv"),
                          "best"),
        "1 0");
}

TEST(test_external_runs_literal_arguments_in_pipeline_directory) {
    run_checked("mkdir 'my dir'");
    write_text("my dir/s.sh", "#!/bin/sh\nprintf '<%s>' \"$@\" >seen; echo 0 0 1 1");
    write_text("my dir/q.yaml",
               "ingest: csv\nmetrics: silhouette\ncluster: {plugin: external, k: 2,\n"
               "  command: [./s.sh, -v, -v, '', \"it's\", '$(touch x); *', 007]}\n");
    write_text("t.csv", TABLE);
    assert_failure(run_shell("iolens check my*/q.yaml"), 2,
                   "my dir/./s.sh is not an executable file");
    const char *plan = run_checked("chmod +x my*/s.sh; iolens check my*/q.yaml");
    assert_contains(
        plan, "command     ./s.sh -v -v '' 'it'\\''s' '$(touch x); *' 007  (for external, in /");
    assert_string_equal(run_checked("ls my*"), "q.yaml\ns.sh\n");
    run_checked("iolens run my*/q.yaml t.csv -o out");
    assert_string_equal(read_file("my dir/seen", nullptr), "<-v><-v><><it's><$(touch x); *><007>");
}

TEST(test_check_lists_commands_despite_pipeline_errors) {
    write_text("q.yaml",
               "ingest: csv\ntarget: y\nselect: {plugin: external, command: [echo, one]}\n"
               "cluster: [absent, {plugin: external, as: two, command: [echo, \"\\e[2J\"]}]\n"
               "metrics: {plugin: external, command: [echo, three]}\n");
    CommandResult result = run_shell("iolens check q.yaml");
    assert_failure(result, 2, "unknown cluster plugin 'absent'");
    assert_contains(result.stdout_text, "echo one  (for external");
    assert_contains(result.stdout_text, "echo '\\x1b[2J'  (for two");
    assert_contains(result.stdout_text, "echo three  (for external");
}

TEST(test_external_invalid_command_is_usage_error) {
    static const char *const CASES[][2] = {
        {"sh s.sh", "program 'sh s.sh' not found; arguments are not split"},
        {"[s.sh]", "program 's.sh' not found in PATH"},
        {"[]", "'command' needs a program and its arguments"},
        {"[sh, [a]]", "'command' needs a program and its arguments"},
        {"null", "needs 'command'"}};
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(
            run_cluster_script("", TEXT("--set 'cluster.external.command=%s'", CASES[i][0])), 2,
            CASES[i][1]);
}

TEST(test_external_failure_is_reported_and_isolated) {
    static const char *const CASES[][2] = {
        {"seq 9999 >&2; echo 'final line' >&2; exit 3", "9998 9999 final line"},
        {"echo no >&2; exit 3", "sh exited with status 3: no"},
        {"kill -9 $$", "sh was terminated by a signal (Killed)"},
        {"echo 0 0 1", "one label per row: expected 4, got 3"},
        {"echo 0 0 1 1 1", "one label per row: expected 4, got 5"},
        {"echo fitting; echo 0 0 1 1", "printed 'fitting', which is not a finite number"},
        {"echo 0 0.5 1 1", "invalid label 0.5 for row 1"},
        {"echo 0 nan 1 1", "invalid label nan for row 1"},
        {"echo 0 0 1 5", "invalid label 5 for row 3"},
        {"yes 0", "standard output must contain only the result"},
    };
    const char *two_clusterers =
        "--set 'cluster=[{plugin: external, k: 2, command: [sh, s.sh]}, {plugin: ward, k: 2}]'";
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        assert_int_equal(run_cluster_script(CASES[i][0], two_clusterers).exit_status, 1);
        CsvRows scores = read_csv_rows("out/scores.csv");
        assert_string_equal(join_column_cells(scores, "status"), "failed ok");
        assert_contains(get_cell_string(scores, 0, "note"), CASES[i][1]);
    }
    assert_int_equal(run_cluster_script("echo too few >&2; exit 65", two_clusterers).exit_status,
                     0);
    assert_contains(get_cell_string(read_csv_rows("out/scores.csv"), 0, "note"),
                    "sh exited with status 65: too few");
    assert_string_equal(join_column_cells(read_csv_rows("out/scores.csv"), "status"),
                        "infeasible ok");
}

/* `cat` exits only when every process that has the FIFO open for writing has exited. */
TEST(test_external_kills_descendant_processes) {
    run_checked("mkfifo fifo");
    const char *wait_for_fifo = "& cat fifo; wait $!";
    assert_int_equal(
        run_cluster_script("exec 3>fifo; sleep 900 & echo 0 0 1 1", wait_for_fifo).exit_status, 0);
    assert_failure(run_cluster_script("exec 3>fifo; trap '' TERM; sleep 900 & kill $PPID; wait",
                                      wait_for_fifo),
                   128 + 15, "interrupted");
}

TEST_MAIN(CASE(test_external_passes_documented_table_and_environment),
          CASE(test_external_seed_depends_on_pipeline_seed),
          CASE(test_external_metric_honors_better_option),
          CASE(test_external_runs_literal_arguments_in_pipeline_directory),
          CASE(test_check_lists_commands_despite_pipeline_errors),
          CASE(test_external_invalid_command_is_usage_error),
          CASE(test_external_failure_is_reported_and_isolated),
          CASE(test_external_kills_descendant_processes))
