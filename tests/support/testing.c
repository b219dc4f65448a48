#include "support/testing.h"

#include <csv.h>
#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

Arena scratch;
static const char *sandbox_directory;

void fail_test(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s\n", arena_vformat(&scratch, format, arguments));
    va_end(arguments);
    _fail(file, line);
    abort();
}

static int spawn_shell(const char *command) {
    pid_t child;
    int status = 0;
    char *arguments[] = {"bash", "-c", (char *)command, nullptr};
    if (posix_spawnp(&child, "bash", nullptr, nullptr, arguments, environ) != 0 ||
        waitpid(child, &status, 0) != child)
        FAIL("cannot run %s", command);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int set_up_sandbox(void **) {
    setlocale(LC_CTYPE, "C.UTF-8");
    const char *temporary_directory = getenv("TMPDIR");
    sandbox_directory =
        mkdtemp(TEXT("%s/iolens-test-XXXXXX", temporary_directory ? temporary_directory : "/tmp"));
    /* Hide the user's plugins, and give the sanitizers an exit status that iolens never returns. */
    return !sandbox_directory || setenv("XDG_DATA_HOME", sandbox_directory, 1) ||
           unsetenv("IOLENS_PLUGIN_PATH") || setenv("ASAN_OPTIONS", "exitcode=99", 1) ||
           setenv("UBSAN_OPTIONS", "exitcode=99", 1) ||
           setenv("TSAN_OPTIONS", "exitcode=99:halt_on_error=1", 1) ||
           setenv("SOURCE", SOURCE_DIR, 1) || setenv("SHARED", SHARED_DIR, 1) ||
           setenv("BUILD", BUILD_DIR, 1) ||
           spawn_shell(TEXT("mkdir '%s/work'", sandbox_directory)) ||
           chdir(TEXT("%s/work", sandbox_directory));
}

int tear_down_sandbox(void **) {
    int failed = chdir("/") || spawn_shell(TEXT("rm -rf '%s'", sandbox_directory));
    arena_free(&scratch);
    return failed;
}

void write_bytes(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, length, file) != length || fclose(file) != 0)
        FAIL("cannot write %s", path);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        FAIL("cannot read %s", path);
    long end = ftell(file);
    if (end < 0 || fseek(file, 0, SEEK_SET) != 0)
        FAIL("cannot read %s", path);
    size_t size = (size_t)end;
    char *bytes = NEW(&scratch, char, size + 1);
    assert_int_equal(fread(bytes, 1, size, file), size);
    fclose(file);
    if (length)
        *length = size;
    return bytes;
}

static CommandResult run_and_capture(const char *command) {
    int status =
        spawn_shell(TEXT("PATH=\"$BUILD/bin:$PATH\"; set -o pipefail; { %s\n} >'%s/out' 2>'%s/err'",
                         command, sandbox_directory, sandbox_directory));
    return (CommandResult){status, read_file(TEXT("%s/out", sandbox_directory), nullptr),
                           read_file(TEXT("%s/err", sandbox_directory), nullptr)};
}

CommandResult run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = arena_vformat(&scratch, format, arguments);
    va_end(arguments);
    return run_and_capture(command);
}

const char *run_checked(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = arena_vformat(&scratch, format, arguments);
    va_end(arguments);
    CommandResult result = run_and_capture(command);
    if (result.exit_status != 0)
        FAIL("exit status %d from command: %s\n%s%s", result.exit_status, command,
             result.stdout_text, result.stderr_text);
    return result.stdout_text;
}

static void assert_exit_status(CommandResult result, int expected_status,
                               const char *message_part) {
    if (result.exit_status != expected_status || !strstr(result.stderr_text, message_part))
        FAIL("expected exit status %d and \"%s\" on standard error, but got %d and:\n%s",
             expected_status, message_part, result.exit_status, result.stderr_text);
}

void assert_success(CommandResult result) {
    assert_exit_status(result, 0, "");
}

void assert_success_with_message(CommandResult result, const char *message_part) {
    assert_exit_status(result, 0, message_part);
}

void assert_failure(CommandResult result, int expected_status, const char *message_part) {
    if (expected_status == 0)
        FAIL("expected_status=0 is not a failure; use assert_success or "
             "assert_success_with_message");
    assert_exit_status(result, expected_status, message_part);
}

static void append_cell(void *cell, size_t length, void *context) {
    CsvRows *table = context;
    PUSH(&scratch, table->cells, arena_copy_string(&scratch, cell, length));
}

static void end_row(int, void *context) {
    CsvRows *table = context;
    if (table->column_names.count == 0)
        *table = (CsvRows){.column_names = table->cells};
    else
        assert_int_equal(table->cells.count, ++table->row_count * table->column_names.count);
}

CsvRows parse_csv_rows(const char *csv) {
    CsvRows table = {};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    assert_int_equal(csv_parse(&parser, csv, strlen(csv), append_cell, end_row, &table),
                     strlen(csv));
    assert_int_equal(csv_fini(&parser, append_cell, end_row, &table), 0);
    csv_free(&parser);
    return table;
}

CsvRows read_csv_rows(const char *path) {
    return parse_csv_rows(read_file(path, nullptr));
}

const char *get_cell_string(CsvRows table, size_t row, const char *column) {
    size_t column_index = string_list_find(table.column_names, column);
    if (column_index == table.column_names.count || row >= table.row_count)
        FAIL("no cell for column '%s' and row %zu (row_count=%zu)", column, row, table.row_count);
    return table.cells.items[row * table.column_names.count + column_index];
}

double get_cell_number(CsvRows table, size_t row, const char *column) {
    const char *text = get_cell_string(table, row, column);
    char *end;
    double number = strtod(text, &end);
    if (*end)
        FAIL("'%s' in column %s is not a number", text, column);
    return *text ? number : NAN;
}

CsvRows filter_csv_rows(CsvRows table, const char *column, const char *value) {
    CsvRows matches = {.column_names = table.column_names};
    for (size_t row = 0; row < table.row_count; row++) {
        if (!string_equals(get_cell_string(table, row, column), value))
            continue;
        matches.row_count++;
        for (size_t i = 0; i < table.column_names.count; i++)
            PUSH(&scratch, matches.cells, table.cells.items[row * table.column_names.count + i]);
    }
    return matches;
}

const char *join_column_cells(CsvRows table, const char *column) {
    StringList cells = {};
    for (size_t row = 0; row < table.row_count; row++)
        PUSH(&scratch, cells, get_cell_string(table, row, column));
    return string_join(&scratch, cells, " ");
}
