/* Helpers for all tests: cmocka setup, a temporary directory, shell commands and CSV parsing. */
#ifndef IOLENS_TESTS_TESTING_H
#define IOLENS_TESTS_TESTING_H

#include "base/string_utils.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>
#undef fail /* The plugin host has a function of this name. */

/* Prints the message and fails the test. Unlike cmocka's macros, it is declared noreturn, which
 * static analysis needs. */
[[noreturn]] void fail_test(const char *file, int line, const char *format, ...) IOLENS_PRINTF(3);
#define FAIL(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)

/* Each test runs in an empty working directory. `scratch` is freed after each test. */
extern Arena scratch;
int set_up_sandbox(void **state);
int tear_down_sandbox(void **state);

#define TEST(name) static void name([[maybe_unused]] void **state)
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up_sandbox, tear_down_sandbox)
#define TEST_MAIN(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, nullptr, nullptr);                                    \
    }

#define TEXT(...) arena_format(&scratch, __VA_ARGS__)

void write_bytes(const char *path, const void *bytes, size_t length);
void write_text(const char *path, const char *text);
/* Returns the NUL-terminated content, allocated in `scratch`. `length` may be NULL. */
char *read_file(const char *path, size_t *length);

typedef struct {
    int exit_status; /* 128 + the signal number, if a signal terminated the command. */
    const char *stdout_text, *stderr_text;
} CommandResult;

/* Runs a shell command, in which `iolens` is the program under test and $SOURCE is the
 * source directory. */
CommandResult run_shell(const char *format, ...) IOLENS_PRINTF(1);
/* Like run_shell, but fails the test unless the exit status is 0. Returns standard output. */
const char *run_checked(const char *format, ...) IOLENS_PRINTF(1);

#define assert_contains(text, part)                                                                \
    (strstr((text), (part)) ? (void)0 : FAIL("expected \"%s\" in:\n%s", (part), (text)))

/* Each checks the exit status, and that standard error contains `message_part`. */
void assert_success(CommandResult result);
void assert_success_with_message(CommandResult result, const char *message_part);
void assert_failure(CommandResult result, int expected_status, const char *message_part);

#define assert_near(actual, expected, tolerance)                                                   \
    (fabs((actual) - (expected)) <= (tolerance)                                                    \
         ? (void)0                                                                                 \
         : FAIL("%s is %.17g, expected %.17g", #actual, (double)(actual), (double)(expected)))
#define assert_close(actual, expected, relative_tolerance)                                         \
    assert_near(actual, expected, (relative_tolerance) * fabs((double)(expected)))

typedef struct {
    StringList column_names, cells;
    size_t row_count;
} CsvRows;

CsvRows parse_csv_rows(const char *csv);
CsvRows read_csv_rows(const char *path);
const char *get_cell_string(CsvRows table, size_t row, const char *column);
/* Returns NaN for an empty cell. */
double get_cell_number(CsvRows table, size_t row, const char *column);
/* Returns the rows in which `column` equals `value`. */
CsvRows filter_csv_rows(CsvRows table, const char *column, const char *value);
/* Returns the cells of `column`, joined by spaces. */
const char *join_column_cells(CsvRows table, const char *column);

static inline size_t draw_random_index(iolens_random *random, size_t limit) {
    return iolens_random_next(random) % limit;
}

#endif
