#include "support/pipeline_runs.h"

#include <stdlib.h>

static const char TABLE_CSV[] = "x\n0\n1\n2\n9\n";

/* Builds the example plugin, edited by `sed_script`, against a copy of the public headers only. */
static void build_bands_plugin(const char *directory, const char *sed_script) {
    run_checked(
        "mkdir -p %s include/iolens && cp \"$SOURCE/framework/include/iolens/\"*.h "
        "include/iolens && sed '%s' \"$SOURCE/examples/plugins/bands.c\" >bands.c && "
        "'%s' -std=c11 -Wall -Wextra -Wpedantic -shared -fPIC -Iinclude bands.c -o %s/bands.so",
        directory, sed_script, C_COMPILER, directory);
}

TEST(test_registry_loads_out_of_tree_clusterer) {
    build_bands_plugin("custom", "");
    write_text("t.csv", TABLE_CSV);
    write_text("p.yaml", "plugin_dirs: [custom]\ningest: {plugin: csv, paths: t.csv}\n"
                         "cluster: [{plugin: bands, k: 2..3}]\nmetrics: [davies_bouldin]\n");
    run_checked("cd include && iolens run ../p.yaml -o ../out");
    assert_string_equal(join_column_cells(read_csv_rows("out/assignments.csv"), "cluster"),
                        "0 0 0 1");
    assert_row(read_csv_rows("out/scores.csv"), 1, "clusterer=bands k=3 clusters=2 status=ok");
    assert_contains(read_file("out/run.json", nullptr), "\"bands\": \"1.0\"");
}

TEST(test_registry_follows_search_order) {
    build_bands_plugin("first", "s/\"1.0\"/\"first\"/");
    build_bands_plugin("../iolens/plugins", "s/\"1.0\"/\"own\"/");
    assert_contains(run_checked("iolens plugins bands"), "bands own");
    CommandResult result = run_shell("IOLENS_PLUGIN_PATH=first iolens plugins bands");
    assert_contains(result.stdout_text, "bands first");
    assert_contains(result.stderr_text, "/first/bands.so, which shadows /");
    assert_contains(run_checked("cd first; IOLENS_PLUGIN_PATH=: iolens plugins bands"),
                    "bands own");
    assert_failure(run_shell("iolens plugins --plugin-dir absent"), 2,
                   "cannot read the plugin directory absent: No such file or directory");
}

/* Also asserts that a run with the other plugins succeeds. */
static void assert_load_fails(const char *expected_message) {
    assert_success_with_message(run_test_pipeline(TABLE_CSV, "--plugin-dir bad"), expected_message);
    assert_failure(run_shell("iolens plugin test bad/bands.so"), 1, expected_message);
}

TEST(test_registry_reports_invalid_plugin) {
    static const char *const CASES[][2] = {
        {"s/IOLENS_DESCRIPTOR,/IOLENS_DESCRIPTOR, .abi_version = 99,/", "ABI version 99"},
        {"s/\"bands\"/\"Bands\"/", "'name' is 'Bands', but must consist of lower-case letters"},
        {"s/IOLENS_KIND_CLUSTER/99/", "'kind' has the unknown value 99"},
        {"s/iolens_descriptor/other/", "does not export the symbol iolens_descriptor"},
        {"s/, .fit = fit_bands//", "needs 'fit' or 'sweep'"},
        {"s/if (low == high)/extern int absent(void); if (absent())/", "undefined symbol: absent"},
        {"$ a __attribute__((constructor)) static void run_on_load(void) { __builtin_abort(); }",
         "loading it crashed (Aborted)"},
        {"$ a __attribute__((constructor)) static void run_on_load(void) { __builtin_exit(0); }",
         "loading it exited with status 0"},
    };
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        build_bands_plugin("bad", CASES[i][0]);
        assert_load_fails(CASES[i][1]);
    }
}

TEST(test_registry_reports_invalid_shared_object) {
    run_checked("mkdir bad; seq 100 >bad/bands.so");
    assert_load_fails("not a shared object for this architecture: invalid ELF header");
    run_checked(": >bad/bands.so");
    assert_load_fails("not a shared object for this architecture: file too short");
    run_checked("rm bad/bands.so; mkfifo bad/bands.so");
    assert_load_fails("not a regular file");
    build_bands_plugin("valid", "");
    run_checked("rm bad/bands.so; head -c 5000 valid/bands.so >bad/bands.so");
    setenv("ASAN_OPTIONS", "exitcode=99:handle_sigbus=0", 1);
    assert_load_fails("the file may be truncated");
    run_checked(
        "'%s' -shared -x c /dev/null -o libmissing.so && '%s' -shared -fPIC -Iinclude bands.c -L. "
        "-Wl,--no-as-needed -lmissing -o bad/bands.so && rm libmissing.so",
        C_COMPILER, C_COMPILER);
    assert_load_fails("a required library is missing: libmissing.so");
}

TEST(test_registry_allows_one_name_for_different_kinds) {
    build_bands_plugin("custom", "s/\"bands\"/\"silhouette\"/");
    assert_success(run_test_pipeline(
        TABLE_CSV, "--plugin-dir custom --set 'cluster={plugin: silhouette, k: 2}'"));
    assert_row(read_csv_rows("out/scores.csv"), 0, "clusterer=silhouette status=ok");
    assert_true(get_cell_number(read_csv_rows("out/scores.csv"), 0, "silhouette") > 0.5);
    const char *page = run_checked("iolens plugins silhouette --plugin-dir custom");
    assert_contains(page, "(cluster)");
    assert_contains(page, "(metrics)");
}

TEST(test_check_lists_plugin_dirs_before_loading) {
    build_bands_plugin("untrusted",
                       "$ a __attribute__((constructor)) static void run_on_load(void) { "
                       "extern long write(int, const void *, size_t); write(1, \"loaded\", 6); }");
    write_text("p.yaml",
               "plugin_dirs: untrusted\ningest: csv\ncluster: bands\nmetrics: silhouette\n");
    assert_contains(run_checked("iolens check p.yaml --load-plugin-dirs"),
                    "/work/untrusted\nloaded");
    assert_contains(run_checked("iolens check p.yaml --plugin-dir untrusted"), "p is valid");
    CommandResult result = run_shell("iolens check p.yaml --no-plugin-dirs");
    assert_failure(result, 2, "unknown cluster plugin 'bands'");
    assert_string_equal(strstr(result.stdout_text, "/work/"), "/work/untrusted  (not loaded)\n");
}

TEST(test_check_validates_without_running_plugin_dirs) {
    build_bands_plugin("untrusted",
                       "$ a __attribute__((constructor)) static void run_on_load(void) { "
                       "extern int creat(const char *, unsigned); creat(\"ran\", 0600); }");
    write_text("p.yaml",
               "plugin_dirs: untrusted\ningest: {plugin: own, a: 1}\nselect: [own, all]\n"
               "cluster: [{plugin: bands, k: 2, b: [1, 2]}, {plugin: bands, c: 1..3}, ward]\n"
               "metrics: [silhouette, {plugin: own, as: custom}]\nrank_by: custom\n");
    CommandResult result = run_shell("iolens check p.yaml");
    assert_success_with_message(result, "not checked: own, own, bands, own.");
    assert_contains(result.stderr_text, "--load-plugin-dirs");
    assert_null(strstr(result.stdout_text, "is valid"));
    assert_failure(run_shell("iolens check p.yaml --set cluster.ward.k=0"), 2, "'k'");
    assert_failure(run_shell("iolens check p.yaml --set plugin_dirs=."), 2,
                   "unknown cluster plugin");
    assert_failure(run_shell("iolens check p.yaml --set plugin_dirs=absent"), 2, "No such file");
    run_checked("test ! -e ran && ! iolens check p.yaml --load-plugin-dirs && test -e ran");
}

TEST(test_registry_accepts_shorter_vtable) {
    build_bands_plugin(
        "old", "s/{sizeof VTABLE, .fit = fit_bands}/{offsetof(iolens_cluster_vtable, sweep), "
               ".fit = fit_bands, .sweep = (void *)1}/");
    run_test_pipeline(TABLE_CSV, "");
    run_checked("iolens run p.yaml --plugin-dir old --set 'cluster={plugin: bands, k: 2}'");
}

TEST(test_ingest_merges_sparse_columns_and_extra_tables) {
    run_checked("mkdir in; printf 'a\\nab\\n' >in/1; printf 'xy\\n!' >in/2; printf 'cb\\n' >in/3");
    assert_success_with_message(
        run_test_pipeline("", "in --set ingest=letters --set cluster=probe"),
        "the input contains '!'");
    assert_string_equal(read_file("matrix.csv", nullptr), "a,b,c\n1,0,0\n1,1,0\n0,1,1\n");
    assert_string_equal(join_column_cells(read_csv_rows("out/extra-letters.csv"), "letter"),
                        "a a b c b");
    assert_string_equal(read_file("out/skipped.csv", nullptr),
                        "input,reason,readable\nin/2,the input contains '!',0\n");

    run_checked("printf '%%s\\n' {A..Z} >in/4");
    assert_success_with_message(
        run_test_pipeline("", "in --set ingest=letters --set cluster=probe"),
        "the matrix is sparse");
    assert_row(read_csv_rows("matrix.csv"), 2, "a=0 b=1 c=1 A=0");
    assert_row(read_csv_rows("matrix.csv"), 28, "Y=0 Z=1");
}

TEST(test_relocated_install_finds_plugins_and_pipelines) {
    run_checked("cmake --install \"$BUILD\" --prefix here && mv here moved");
    assert_contains(run_checked("moved/bin/iolens plugins ward"),
                    "moved/lib/iolens/plugins/ward.so");
    assert_contains(run_checked("moved/bin/iolens run feature-selection --set cluster=ward"),
                    "360 jobs");
}

TEST_MAIN(CASE(test_registry_loads_out_of_tree_clusterer), CASE(test_registry_follows_search_order),
          CASE(test_registry_reports_invalid_plugin),
          CASE(test_registry_reports_invalid_shared_object),
          CASE(test_registry_allows_one_name_for_different_kinds),
          CASE(test_check_lists_plugin_dirs_before_loading),
          CASE(test_check_validates_without_running_plugin_dirs),
          CASE(test_registry_accepts_shorter_vtable),
          CASE(test_ingest_merges_sparse_columns_and_extra_tables),
          CASE(test_relocated_install_finds_plugins_and_pipelines))
