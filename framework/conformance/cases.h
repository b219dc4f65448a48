/* Test cases for `iolens plugin test`. */
#ifndef IOLENS_CONFORMANCE_CASES_H
#define IOLENS_CONFORMANCE_CASES_H

#include "plugin/descriptor.h"

typedef struct {
    Arena *arena;
    const Plugin *plugin;
    const Settings *settings;
    StringList sample_paths; /* Files that an ingest plugin must be able to read. */
} PluginUnderTest;

constexpr int CASE_GROUP_COUNT =
    3; /* In a typical case, row r belongs to group r % CASE_GROUP_COUNT. */

typedef struct {
    const char *name;
    bool is_required; /* Refusing this case fails the check. */
    const iolens_points *points;
    const double *target;
    /* For an ingest plugin, instead of `points` and `target`: a file path or in-memory content. */
    const char *path, *content;
    size_t length;
} TestCase;

typedef LIST(TestCase) TestCaseList;

/* Cases that resemble real input. */
TestCaseList create_typical_cases(const PluginUnderTest *subject);
/* Degenerate matrices; for an ingest plugin, invalid files and corrupted copies of `base_case`,
 * which may be NULL. */
TestCaseList create_edge_cases(const PluginUnderTest *subject, const TestCase *base_case);
/* Not for ingest plugins. */
TestCase create_large_case(const PluginUnderTest *subject);

uint64_t hash_test_case(const TestCase *test_case);

#endif
