#ifndef IOLENS_TESTS_PIPELINE_RUNS_H
#define IOLENS_TESTS_PIPELINE_RUNS_H

#include "support/csv_assertions.h"

/* Writes `table` to t.csv and runs the pipeline p.yaml on it, with the output directory `out` and
 * the fixture plugins. By default it runs ward with k = 2 on all features and ranks by silhouette.
 */
static inline CommandResult run_test_pipeline(const char *table, const char *arguments) {
    write_text("t.csv", table);
    write_text("p.yaml", "ingest: {plugin: csv, paths: t.csv}\ncluster: {plugin: ward, k: 2}\n"
                         "metrics: [silhouette]\n");
    return run_shell("iolens run p.yaml -o out --plugin-dir \"$BUILD/tests/fixtures\" %s",
                     arguments);
}

/* Fails the test unless the run succeeds. Returns the CSV file at `path`. */
static inline CsvRows run_and_read_csv(const char *table, const char *arguments, const char *path) {
    assert_success(run_test_pipeline(table, arguments));
    return read_csv_rows(path);
}

#endif
