#include "conformance/cases.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "common/distinct.h"
#include "experiment/matrices.h"
#include "ingest/discover.h"

#include <stdio.h>

enum { RANDOM_FILE_BYTES = 5000, MAX_CORRUPTED_FILE_BYTES = 4 << 20, CORRUPTION_COUNT = 12 };

typedef enum {
    GROUPED,
    MOSTLY_ZERO,
    ALL_EQUAL,
    TWO_DISTINCT_ROWS,
    HALF_CONSTANT,
    CONSTANT_TARGET,
    HUGE_VALUES
} ValuePattern;

typedef struct {
    const char *name;
    size_t row_count, column_count;
    ValuePattern pattern;
} MatrixSpec;

static double generate_value(ValuePattern pattern, size_t row, size_t column, double random_unit) {
    double grouped =
        ((double)((row % CASE_GROUP_COUNT + column) % CASE_GROUP_COUNT) + 0.3 * random_unit) /
        CASE_GROUP_COUNT;
    switch (pattern) {
    case MOSTLY_ZERO:
        return row % 10 && (column == row % CASE_GROUP_COUNT || random_unit < 0.03)
                   ? 1 + random_unit / 4
                   : 0;
    case ALL_EQUAL:
        return 1;
    case TWO_DISTINCT_ROWS:
        return (double)(row % 2);
    case HALF_CONSTANT:
        return column % 2 ? grouped : (double)column;
    case HUGE_VALUES:
        return (grouped - 0.5) * 1e100;
    default:
        return grouped;
    }
}

static TestCase create_matrix_case(Arena *arena, MatrixSpec spec, bool is_sparse) {
    FeatureFrame frame = {.arena = arena, .rows = spec.row_count};
    uint32_t *rows = NEW(arena, uint32_t, spec.row_count);
    size_t *features = NEW(arena, size_t, spec.column_count);
    Column *sources = NEW(arena, Column, spec.column_count);
    double *target = NEW(arena, double, spec.row_count);
    iolens_random random = {1};
    for (size_t i = 0; i < spec.column_count; i++) {
        double *values = NEW(arena, double, spec.row_count);
        for (uint32_t row = 0; row < spec.row_count; row++) {
            bool is_duplicate = row >= 30 && row % 7 == 0; /* Job tables contain duplicate rows. */
            values[row] = is_duplicate
                              ? values[row - 30]
                              : generate_value(spec.pattern, row, i, iolens_random_unit(&random));
            target[row] += spec.pattern == CONSTANT_TARGET ? 0 : values[row] / (double)(2 + i * i);
            rows[row] = row;
        }
        features[i] = i;
        sources[i].name = arena_format(arena, "feature%zu", i);
        PUSH(arena, frame.features, {&sources[i], values, .length = spec.row_count});
    }
    FrameSlice slice = {&frame, rows, spec.row_count, features, spec.column_count};
    return (TestCase){string_join_nonempty(arena, spec.name, is_sparse ? "in a sparse matrix" : ""),
                      .points = slice_to_points(arena, slice, is_sparse), .target = target};
}

static TestCase create_string_case(const char *name, const char *content) {
    return (TestCase){name, .content = content, .length = strlen(content)};
}

/* Without samples, falls back to an example log and a small CSV table. */
static TestCaseList create_sample_cases(const PluginUnderTest *subject) {
    Arena *arena = subject->arena;
    TestCaseList cases = {};
    for (size_t i = 0; i < subject->sample_paths.count; i++)
        PUSH(arena, cases,
             {subject->sample_paths.items[i], true, .path = subject->sample_paths.items[i]});
    if (cases.count)
        return cases;
    const char *examples = path_join_install_prefix(arena, "share/iolens/examples/logs");
    InputList logs = discover_inputs(arena, (StringList){&examples, 1}, nullptr);
    if (logs.count && !logs.items[0]->skip_reason)
        PUSH(arena, cases, {"an example log", .path = logs.items[0]->path});
    PUSH(arena, cases,
         create_string_case("a small table", "jobID,size,name\n1,20,a\n2,,b\n3,4e9,\"c,d\"\n"));
    return cases;
}

TestCaseList create_typical_cases(const PluginUnderTest *subject) {
    if (subject->plugin->descriptor.kind == IOLENS_KIND_INGEST)
        return create_sample_cases(subject);
    Arena *arena = subject->arena;
    TestCaseList cases = {};
    PUSH(arena, cases,
         create_matrix_case(arena, (MatrixSpec){"300 rows in 3 groups", 300, 5, GROUPED}, false));
    cases.items[0].is_required = true;
    if (plugin_has_flag(subject->plugin, IOLENS_TAKES_SPARSE))
        PUSH(arena, cases,
             create_matrix_case(arena, (MatrixSpec){"mostly zeros", 150, 30, MOSTLY_ZERO}, true));
    return cases;
}

static void add_corrupted_cases(Arena *arena, const TestCase *base_case, iolens_random *random,
                                TestCaseList *cases) {
    const char *content = base_case->content;
    size_t length = base_case->length;
    FILE *file = content ? nullptr : fopen(base_case->path, "rb");
    if (file) {
        char *buffer = NEW(arena, char, MAX_CORRUPTED_FILE_BYTES);
        length = fread(buffer, 1, MAX_CORRUPTED_FILE_BYTES, file);
        content = buffer;
        fclose(file);
    }
    for (size_t i = 1; content && length && i <= CORRUPTION_COUNT; i++) {
        size_t truncated_length = (length - 1) * i * i / CORRUPTION_COUNT / CORRUPTION_COUNT;
        /* NOLINTNEXTLINE(*.TaintedDiv): truncated_length is less than length. */
        size_t offset = iolens_random_next(random) % (truncated_length + 1);
        char *corrupted = arena_copy(arena, content, length, 1);
        corrupted[offset] = (char)~corrupted[offset];
        PUSH(arena, *cases,
             {arena_format(arena, "the first %zu bytes of %s", truncated_length, base_case->name),
              .content = content, .length = truncated_length});
        PUSH(arena, *cases,
             {arena_format(arena, "%s with byte %zu inverted", base_case->name, offset),
              .content = corrupted, .length = length});
    }
}

static TestCaseList create_invalid_file_cases(Arena *arena, const TestCase *base_case) {
    TestCaseList cases = {};
    iolens_random random = {1};
    char *random_bytes = NEW(arena, char, RANDOM_FILE_BYTES),
         *line = NEW(arena, char, RANDOM_FILE_BYTES + 1);
    for (size_t i = 0; i < RANDOM_FILE_BYTES; i++)
        random_bytes[i] = (char)iolens_random_next(&random);
    PUSH(arena, cases, create_string_case("an empty file", ""));
    PUSH(arena, cases, create_string_case("blank lines", "\n\r\n \n"));
    PUSH(arena, cases, create_string_case("one long line", memset(line, '7', RANDOM_FILE_BYTES)));
    PUSH(arena, cases, {"random bytes", .content = random_bytes, .length = RANDOM_FILE_BYTES});
    if (base_case)
        add_corrupted_cases(arena, base_case, &random, &cases);
    return cases;
}

TestCaseList create_edge_cases(const PluginUnderTest *subject, const TestCase *base_case) {
    static const MatrixSpec SPECS[] = {
        {"one row", 1, 3, GROUPED},
        {"one cell", 1, 1, GROUPED},
        {"two rows", 2, 3, GROUPED},
        {"one column", 40, 1, GROUPED},
        {"more columns than rows", 6, 40, GROUPED},
        {"rows that are all equal", 40, 3, ALL_EQUAL},
        {"only two distinct rows", 40, 3, TWO_DISTINCT_ROWS},
        {"constant columns", 40, 4, HALF_CONSTANT},
        {"a constant target", 40, 3, CONSTANT_TARGET},
        {"values near 1e100", 40, 3, HUGE_VALUES},
    };
    Arena *arena = subject->arena;
    if (subject->plugin->descriptor.kind == IOLENS_KIND_INGEST)
        return create_invalid_file_cases(arena, base_case);
    TestCaseList cases = {};
    for (size_t i = 0; i < IOLENS_COUNT(SPECS); i++)
        if (SPECS[i].pattern != CONSTANT_TARGET ||
            subject->plugin->descriptor.kind == IOLENS_KIND_FEATSEL)
            PUSH(arena, cases, create_matrix_case(arena, SPECS[i], false));
    if (plugin_has_flag(subject->plugin, IOLENS_TAKES_SPARSE))
        PUSH(arena, cases,
             create_matrix_case(arena, (MatrixSpec){"one row of zeros", 1, 30, MOSTLY_ZERO}, true));
    return cases;
}

TestCase create_large_case(const PluginUnderTest *subject) {
    return create_matrix_case(subject->arena, (MatrixSpec){"20,000 rows", 20000, 8, GROUPED},
                              false);
}

static uint64_t hash_matrix(const iolens_matrix *matrix) {
    return matrix->values
               ? hash_bytes(matrix->values, matrix->rows * matrix->columns * sizeof(double))
               : hash_bytes(matrix->cell_values, matrix->row_starts[matrix->rows] * sizeof(double));
}

uint64_t hash_test_case(const TestCase *test_case) {
    const iolens_points *points = test_case->points;
    if (!points)
        return 0;
    uint64_t hashes[] = {hash_matrix(points->all), hash_matrix(points->distinct),
                         hash_bytes(points->weights, points->distinct->rows * sizeof(double)),
                         hash_bytes(test_case->target, points->all->rows * sizeof(double))};
    return hash_bytes(hashes, sizeof hashes);
}
