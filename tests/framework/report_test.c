#include "support/pipeline_runs.h"

#include <unistd.h>

static const char *render_in_chromium(void) {
    return run_checked(
        "{ cat out/report.html; echo '<script>'; cat \"$SOURCE/tests/data/inspect-report.js\"; "
        "echo '</script>'; } >page.html && "
        "HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking "
        "--disable-component-update --disable-sync --user-data-dir=browser %s --dump-dom page.html",
        geteuid() == 0 ? "--no-sandbox" : "");
}

static void assert_plots(const char *names) {
    StringList list = string_split(&scratch, names, ' ');
    for (size_t i = 0; i < list.count; i++) {
        const char *plot = read_file(TEXT("out/plot-%s.svg", list.items[i]), nullptr);
        assert_contains(read_file("out/report.html", nullptr), plot);
        assert_true(!strstr(plot, "nan ") && !strstr(plot, " nan") && strstr(plot, "<path d=\"M"));
    }
}

TEST(test_report_starts_with_findings_and_omits_paths) {
    run_checked("mkdir secret copy && echo junk >secret/bad.darshan && cp "
                "\"$SOURCE\"/examples/logs/2026/4/*scanner* copy && "
                "iolens run characterize \"$SOURCE/examples/logs\" secret copy -o out");
    assert_plots("shares io-time map shares-over-time programs silhouette_robust-by-clusterer "
                 "silhouette-by-selector");
    const char *page = read_file("out/report.html", nullptr), *dom = render_in_chromium();
    assert_true(!strstr(page, "secret") && !strstr(page, ".darshan") && !strstr(page, SOURCE_DIR));
    assert_contains(dom, "links to other files: 0\nlabels outside their plot: 0\n");
    assert_contains(dom, "\n\nFindings\nThe 360 jobs fall into 8 classes");
    assert_contains(dom, "a copy of another input");
    assert_contains(dom, "Gather requests into 1 MiB or more. Because a job moves");
    run_checked("iolens run characterize \"$SOURCE/examples/logs\" secret --set "
                "output.paths_in_report=true -o out && "
                "grep -q secret/bad.darshan out/report.html && grep -q 'scanner_id.*darshan' "
                "out/report.html");
}

TEST(test_report_contains_paper_figures_and_tables) {
    run_checked("iolens run feature-selection --set cluster.gmm.k=3 -o out");
    assert_plots("combined-by-clusterer combined-by-selector davies_bouldin-by-selector programs");
    run_checked(
        "grep -q 'Selected features' out/report.html && grep -q 'is dominant' out/report.html && "
        "grep -q '<td>filter[^<]*</td><td class=\"number\">207<' out/report.html && iolens run "
        "io-phases -o out");
    assert_plots("distortion-by-group silhouette-by-group io-time-1-2026-04 mean-io-time-4-2026-07 "
                 "timeline");
    const char *dom = render_in_chromium();
    assert_contains(dom, "labels outside their plot: 0\n");
    assert_contains(dom, "Main phases that recur");
}

TEST(test_report_escapes_input_and_sorts_numerically) {
    StringList rows = {};
    for (size_t i = 0; i < 12; i++)
        PUSH(&scratch, rows,
             TEXT("%s,%zu", i % 2 ? "</svg><script>document.title='x'</script>" : "=cmd(){{name}}",
                  i * i));
    run_and_read_csv(TEXT("progName,<img src=x>\n%s\n", string_join(&scratch, rows, "\n")),
                     "--set 'cluster.ward.k=[2, 9, 10]' --set 'name=<b>&'", "out/scores.csv");
    const char *dom = render_in_chromium();
    assert_contains(dom,
                    "title: I/O workloads: &lt;b&gt;&amp;\nscripts: 2\nlinks to other files: 0\n");
    assert_contains(dom, "sorted once: 10 9 2\nsorted twice: 2 9 10\n");
    assert_contains(dom, "&lt;/svg&gt;&lt;script&gt;document.title='x'&lt;/script&gt;");
    assert_contains(dom, "=cmd(){{name}}");
    assert_contains(read_file("out/programs.csv", nullptr), ",'=cmd()");
    assert_null(strstr(read_file("out/plot-programs.svg", nullptr), "<script"));
}

TEST(test_plot_fits_long_titles) {
    run_and_read_csv(
        "x\n1\n2\n4\n8\n16\n32\n",
        "--set 'select={plugin: random, as: SOME_COLUMNS_ON_MEMORY_AND_BANDWIDTH_OF_NODES}'",
        "out/scores.csv");
    const char *dom = render_in_chromium();
    assert_contains(dom, "by clusterer (SOME_COLUMNS_ON_MEMORY");
    assert_contains(dom, "labels outside their plot: 0\n");
}

TEST(test_report_size_is_bounded) {
    iolens_random random = {5};
    FILE *file = fopen("many.csv", "w");
    if (!file)
        FAIL("cannot write many.csv");
    fputs("site,progName,x,y\n", file);
    for (size_t i = 0; i < 6000; i++)
        fprintf(file, "s%0300zu,p%0900zu,%g,%g\n", i % 60, i, iolens_random_unit(&random),
                iolens_random_unit(&random));
    fclose(file);
    run_and_read_csv("", "many.csv --set group_by=site --set cluster.ward.k=30..60",
                     "out/groups.csv");
    size_t length;
    assert_contains(read_file("out/report.html", &length),
                    "The last 24 groups have a section here");
    assert_true(length < 3000000);
}

TEST_MAIN(CASE(test_report_starts_with_findings_and_omits_paths),
          CASE(test_report_contains_paper_figures_and_tables),
          CASE(test_report_escapes_input_and_sorts_numerically), CASE(test_plot_fits_long_titles),
          CASE(test_report_size_is_bounded))
