/* Helpers for tests of the job store s.db. */
#ifndef IOLENS_TESTS_STORES_H
#define IOLENS_TESTS_STORES_H

#include "support/testing.h"

#include <stdlib.h>

/* Creates the inputs of tests/data/store-1-NAME.sqlite.gz, which are stores of format 1. */
static inline void create_fixture_inputs(void) {
    run_checked(
        "mkdir logs tables; cp \"$SOURCE\"/examples/logs/2026/4/u100[14]* logs;"
        "printf 'jobID;startTime;x\\n1;100;1,5\\n2;200;-1\\n' >tables/a.csv;"
        "printf 'name;z\\np;1,5\\nq;2\\n' >tables/b.csv; touch -d @1780000000 logs/* tables/*");
}

static inline const char *query_store(const char *query) {
    return run_checked("sqlite3 s.db \"%s\"", query);
}

/* Asserts that `iolens ingest` with `arguments` and the view `jobs` both have `expected` rows. */
static inline void assert_job_count(const char *arguments, size_t expected) {
    assert_int_equal(parse_csv_rows(run_checked("iolens ingest %s", arguments)).row_count,
                     expected);
    assert_int_equal(strtoul(query_store("SELECT count(*) FROM jobs"), nullptr, 10), expected);
}

#endif
