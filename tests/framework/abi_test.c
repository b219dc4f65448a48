/* Checks that the public header is binary compatible with its frozen, released copy.
 * tests/plugins/examples_test.c runs plugins built with that copy.
 *
 * The test generates a static assertion for every struct, field and constant of the frozen header,
 * and compiles them against both headers. The frozen one gets the prefix frozen_ for iolens_. */
#include "support/testing.h"

#include <ctype.h>

#define FROZEN_HEADER SOURCE_DIR "/tests/fixtures/abi-1/iolens/plugin.h"
#define CURRENT_HEADER SOURCE_DIR "/framework/include/iolens/plugin.h"
#define PREPROCESS_FROZEN_HEADER                                                                   \
    "grep -v '^#include' '" FROZEN_HEADER "' | '" C_COMPILER "' -E -P -x c -"

enum { FROZEN_STRUCT_COUNT = 18, FROZEN_FIELD_COUNT = 119, FROZEN_CONSTANT_COUNT = 60 };

static const char PROLOGUE[] =
    "#include \"frozen.h\"\n"
    "#define FIELD(type, field) (((type *)0)->field)\n"
    "#define CHECK_SIZE(name, operator) \\\n"
    "static_assert(sizeof(iolens_##name) operator sizeof(frozen_##name), \\\n"
    "    \"size of iolens_\" #name);\n"
    "#define CHECK_FIELD(name, field) \\\n"
    "static_assert(offsetof(iolens_##name, field) == offsetof(frozen_##name, field), \\\n"
    "    \"offset of iolens_\" #name \".\" #field); \\\n"
    "static_assert(sizeof FIELD(iolens_##name, field) == sizeof FIELD(frozen_##name, field), \\\n"
    "    \"size of iolens_\" #name \".\" #field); \\\n"
    "static_assert(__builtin_types_compatible_p(typeof(FIELD(iolens_##name, field)), \\\n"
    "    typeof(FIELD(struct expected_##name, field))), \"type of iolens_\" #name \".\" #field);\n"
    "#define CHECK_INTEGER(name) \\\n"
    "static_assert((long)IOLENS_##name == (long)FROZEN_##name, \"value of IOLENS_\" #name);\n"
    "#define CHECK_STRING(name) \\\n"
    "static_assert(!__builtin_strcmp(IOLENS_##name, FROZEN_##name), \"value of IOLENS_\" #name);\n"
    "typedef iolens_status (*iolens_task)(iolens_host *, void *, size_t);\n";

static const char *copy_identifier(const char *start) {
    return arena_copy_string(&scratch, start,
                             strspn(start, "abcdefghijklmnopqrstuvwxyz0123456789_"));
}

/* `declaration` is a function pointer, or one or more plain fields separated by commas. */
static size_t write_field_checks(FILE *file, const char *struct_name, const char *declaration) {
    const char *function_pointer = strstr(declaration, "(*");
    if (function_pointer) {
        fprintf(file, "CHECK_FIELD(%s, %s)\n", struct_name, copy_identifier(function_pointer + 2));
        return 1;
    }
    StringList declarators = string_split(&scratch, declaration, ',');
    for (size_t i = 0; i < declarators.count; i++) {
        const char *name = strchr(declarators.items[i], '\0');
        while (isalnum((unsigned char)name[-1]) || name[-1] == '_')
            name--;
        fprintf(file, "CHECK_FIELD(%s, %s)\n", struct_name, name);
    }
    return declarators.count;
}

static void write_struct_checks(FILE *file) {
    size_t struct_count = 0, field_count = 0;
    const char *cursor = run_checked(PREPROCESS_FROZEN_HEADER);
    while ((cursor = strstr(cursor, "struct "))) {
        const char *tag = cursor + strlen("struct ");
        cursor = strpbrk(tag, "{;");
        if (*cursor++ == ';')
            continue;
        const char *body = arena_copy_string(&scratch, cursor, strcspn(cursor, "}"));
        const char *name = copy_identifier(strstr(tag, "iolens_") + strlen("iolens_"));
        bool is_passed_by_value = string_equals(name, "state") || string_equals(name, "random");
        fprintf(file, "CHECK_SIZE(%s, %s)\n", name, is_passed_by_value ? "==" : ">=");
        /* The frozen fields in terms of the current types, to compare callback signatures. */
        fprintf(file, "struct expected_%s {%s};\n", name, body);
        StringList declarations = string_split(&scratch, body, ';');
        for (size_t i = 0; i + 1 < declarations.count; i++)
            field_count += write_field_checks(file, name, declarations.items[i]);
        struct_count++;
    }
    assert_int_equal(struct_count, FROZEN_STRUCT_COUNT);
    assert_int_equal(field_count, FROZEN_FIELD_COUNT);
}

/* After preprocessing, the only names with the prefix IOLENS_ are enumerators. */
static void write_constant_checks(FILE *file) {
    const char *checks =
        run_checked(PREPROCESS_FROZEN_HEADER
                    " | grep -o 'IOLENS_\\w*' | "
                    "sed -E 's/IOLENS_(.*)/CHECK_INTEGER(\\1)/'; sed -nE "
                    "-e 's/^#define IOLENS_(\\w+) [(0-9].*/CHECK_INTEGER(\\1)/p' "
                    "-e 's/^#define IOLENS_(\\w+) \".*/CHECK_STRING(\\1)/p' '" FROZEN_HEADER "'");
    assert_int_equal(string_split(&scratch, checks, '\n').count - 1, FROZEN_CONSTANT_COUNT);
    fputs(checks, file);
}

static void generate_abi_checks(void) {
    run_checked("sed 's/iolens_/frozen_/g; s/IOLENS_/FROZEN_/g' '" FROZEN_HEADER "' >frozen.h");
    FILE *file = fopen("checks.c", "w");
    if (!file)
        FAIL("cannot create checks.c");
    fputs(PROLOGUE, file);
    write_struct_checks(file);
    write_constant_checks(file);
    assert_int_equal(fclose(file), 0);
}

static CommandResult check_header(const char *path) {
    return run_shell("'" C_COMPILER "' -std=gnu23 -fsyntax-only -include '%s' checks.c", path);
}

static CommandResult check_edited_header(const char *sed_script) {
    run_checked("sed '%s' '" FROZEN_HEADER "' >edited.h && ! cmp -s '" FROZEN_HEADER "' edited.h",
                sed_script);
    return check_header("edited.h");
}

TEST(test_abi_matches_frozen_header) {
    generate_abi_checks();
    CommandResult result = check_header(CURRENT_HEADER);
    if (result.exit_status != 0)
        FAIL("the header breaks built plugins; structs and enums may grow only at their end:\n%s",
             result.stderr_text);
}

TEST(test_abi_check_accepts_compatible_change) {
    static const char *const SED_SCRIPTS[] = {
        "s/^} iolens_matrix;/int added; &/",
        "s/^} iolens_kind;/, IOLENS_ADDED &/",
        "s/double share);/double fraction);/",
    };
    generate_abi_checks();
    for (size_t i = 0; i < IOLENS_COUNT(SED_SCRIPTS); i++)
        assert_int_equal(check_edited_header(SED_SCRIPTS[i]).exit_status, 0);
}

TEST(test_abi_check_detects_layout_change) {
    static const struct {
        const char *sed_script, *expected_message;
    } CASES[] = {
        {"s/size_t rows, columns;/int added; &/", "offset of iolens_matrix.rows"},
        {"s/double min, max;/double max, min;/", "offset of iolens_option.min"},
        {"s/bool ordered;/int ordered;/", "size of iolens_selection.ordered"},
        {"s/^} iolens_state;/int added; &/", "size of iolens_state"},
        {"s/const double .cell_values;//", "size of iolens_matrix"},
        {"s/double share);/float share);/", "type of iolens_host.advance"},
        {"s/IOLENS_CELL_TEXT,/IOLENS_ADDED, &/", "value of IOLENS_CELL_TEXT"},
        {"s/= 1 << 3,/= 1 << 9,/", "value of IOLENS_CHOOSES_K"},
        {"s/IOLENS_NOISE (-1)/IOLENS_NOISE (-2)/", "value of IOLENS_NOISE"},
        {"s/\"io_time\"/\"time\"/", "value of IOLENS_MEANS_IO_TIME"},
    };
    generate_abi_checks();
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++)
        assert_failure(check_edited_header(CASES[i].sed_script), 1, CASES[i].expected_message);
}

TEST_MAIN(CASE(test_abi_matches_frozen_header), CASE(test_abi_check_accepts_compatible_change),
          CASE(test_abi_check_detects_layout_change))
