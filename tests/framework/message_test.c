/* The wire format of messages between processes, and of the tables in them. */
#include "runtime/message.h"
#include "runtime/table_message.h"
#include "support/testing.h"

#include <stdlib.h>

enum { PART_ALIGNMENT = 64 };

/* Frees `message`. */
static iolens_state serialize_and_free(Message *message) {
    char *buffer = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&buffer, &length);
    if (!file)
        FAIL("open_memstream failed");
    message_serialize(file, message);
    assert_int_equal(fclose(file), 0);
    iolens_state serialized = {arena_copy(&scratch, buffer, length, 1), length};
    free(buffer);
    arena_free(&message->arena);
    return serialized;
}

static FILE *open_input_stream(const void *bytes, size_t length) {
    FILE *file = fmemopen((void *)bytes, length, "r");
    if (!file)
        FAIL("fmemopen failed for length=%zu", length);
    return file;
}

/* Frees `sent`. The caller frees the result. */
static Message round_trip_message(Message *sent) {
    iolens_state serialized = serialize_and_free(sent);
    FILE *file = open_input_stream(serialized.bytes, serialized.length);
    Message received = {};
    assert_true(message_deserialize(file, &received));
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
    return received;
}

static iolens_state generate_part(iolens_random *random) {
    if (draw_random_index(random, 8) == 0)
        return (iolens_state){};
    size_t length = draw_random_index(random, 3 * (size_t)PART_ALIGNMENT);
    unsigned char *bytes = NEW(&scratch, unsigned char, length);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (unsigned char)iolens_random_next(random);
    return (iolens_state){bytes, length};
}

TEST(test_message_round_trips_and_aligns_random_parts) {
    iolens_random random = {1};
    for (size_t part_count = 0; part_count < 50; part_count++) {
        iolens_state *expected = NEW(&scratch, iolens_state, part_count);
        Message sent = {};
        for (size_t i = 0; i < part_count; i++) {
            expected[i] = generate_part(&random);
            message_append(&sent, expected[i].bytes, expected[i].length);
        }
        Message received = round_trip_message(&sent);
        assert_int_equal(received.parts.count, part_count);
        for (size_t i = 0; i < part_count; i++) {
            iolens_state actual = message_read_bytes(&received);
            assert_int_equal(actual.length, expected[i].length);
            assert_int_equal(!actual.bytes, !expected[i].bytes);
            assert_int_equal((uintptr_t)actual.bytes % PART_ALIGNMENT, 0);
            if (actual.length)
                assert_memory_equal(actual.bytes, expected[i].bytes, actual.length);
        }
        arena_free(&received.arena);
    }
}

TEST(test_message_distinguishes_null_from_empty) {
    Message sent = {};
    message_append(&sent, nullptr, 7);
    message_append(&sent, "", 0);
    message_append_string(&sent, nullptr);
    message_append_string(&sent, "");
    Message received = round_trip_message(&sent);
    iolens_state null_part = message_read_copy(&received, &scratch);
    iolens_state empty_part = message_read_copy(&received, &scratch);
    assert_true(!null_part.bytes && null_part.length == 0);
    assert_true(empty_part.bytes && empty_part.length == 0);
    assert_null(message_read_pointer(&received));
    assert_string_equal(message_read_pointer(&received), "");
    arena_free(&received.arena);
}

TEST(test_message_round_trips_typed_values) {
    const double expected[] = {-0.0, NAN, INFINITY, 0x1p-1074};
    Message sent = {};
    MESSAGE_APPEND_VALUE(&sent, char, 'x');
    MESSAGE_APPEND_VALUE(&sent, uint64_t, UINT64_MAX);
    MESSAGE_APPEND_ARRAY(&sent, expected, IOLENS_COUNT(expected));
    Message received = round_trip_message(&sent);
    assert_int_equal(MESSAGE_READ_VALUE(&received, char), 'x');
    assert_int_equal(MESSAGE_READ_VALUE(&received, uint64_t), UINT64_MAX);
    iolens_state copy = message_read_copy(&received, &scratch);
    arena_free(&received.arena);
    assert_int_equal(copy.length, sizeof expected);
    assert_memory_equal(copy.bytes, expected, sizeof expected);
}

TEST(test_message_rejects_every_truncation) {
    Message sent = {};
    message_append_string(&sent, "first");
    message_append_string(&sent, nullptr);
    message_append_string(&sent, TEXT("%100s", "second"));
    message_append(&sent, "", 0);
    iolens_state serialized = serialize_and_free(&sent);
    for (size_t length = 0; length <= serialized.length; length++) {
        FILE *file = open_input_stream(serialized.bytes, length);
        Message received = {};
        assert_int_equal(message_deserialize(file, &received), length == serialized.length);
        fclose(file);
        arena_free(&received.arena);
    }
}

static Column *add_test_column(Table *table, const char *name, iolens_cell_type type) {
    iolens_column column = {name, type, IOLENS_ROLE_IDENTITY, TEXT("%s unit", name),
                            .meaning = TEXT("%s meaning", name)};
    size_t index = table_find_or_add_column(table, &column, "input.csv");
    return &table->columns.items[index];
}

/* For each cell type, one column with about a third of its cells set and one with none. */
static Table generate_table(size_t row_count, uint64_t seed) {
    iolens_random random = {seed};
    Table table = {};
    table_add_rows(&table, row_count);
    for (iolens_cell_type type = IOLENS_CELL_NUMBER; type <= IOLENS_CELL_SPARSE; type++) {
        add_test_column(&table, TEXT("empty%u", type), type);
        Column *column = add_test_column(&table, TEXT("filled%u", type), type);
        for (size_t row = 0; row < row_count; row++) {
            if (draw_random_index(&random, 3) != 0)
                continue;
            double value = iolens_random_unit(&random) - 0.5;
            if (type == IOLENS_CELL_TEXT)
                table_set_string(&table, column, row, TEXT("é\n%g", value));
            else
                table_set_number(&table, column, row, value);
        }
    }
    return table;
}

/* Appends the rows of `source` to `destination` through a message, and resets `source`. */
static void round_trip_table(Table *source, Table *destination) {
    Message sent = {};
    message_append_table(&sent, source);
    assert_true(source->row_count == 0 && source->columns.count == 0);
    message_append_string(&sent, "next part");
    Message received = round_trip_message(&sent);
    message_read_table(&received, destination);
    assert_string_equal(message_read_pointer(&received), "next part");
    arena_free(&received.arena);
}

static const char *format_cell(const Column *column, size_t row) {
    const char *string = column_get_string(&scratch, column, row);
    return string ? string : "missing";
}

static void assert_columns_equal(const Column *actual, const Column *expected, size_t row_count) {
    assert_string_equal(actual->name, expected->name);
    assert_string_equal(actual->unit, expected->unit);
    assert_string_equal(actual->meaning, expected->meaning);
    assert_string_equal(actual->source, expected->source);
    assert_int_equal(actual->type, expected->type);
    assert_int_equal(actual->role, expected->role);
    assert_int_equal(actual->sparse_cells.count, expected->sparse_cells.count);
    for (size_t row = 0; row < row_count; row++)
        assert_string_equal(format_cell(actual, row), format_cell(expected, row));
}

TEST(test_table_message_round_trips_all_column_types) {
    for (size_t row_count = 0; row_count < 1000; row_count = 3 * row_count + 1) {
        Table sent = generate_table(row_count, 2), expected = generate_table(row_count, 2);
        Table actual = {};
        round_trip_table(&sent, &actual);
        assert_int_equal(actual.row_count, row_count);
        assert_int_equal(actual.columns.count, 6);
        for (size_t i = 0; i < actual.columns.count; i++)
            assert_columns_equal(&actual.columns.items[i], &expected.columns.items[i], row_count);
        table_free(&actual);
        table_free(&expected);
    }
}

TEST(test_table_message_round_trips_table_without_columns) {
    Table sent = {}, actual = {};
    round_trip_table(&sent, &actual);
    assert_true(actual.row_count == 0 && actual.columns.count == 0);
    table_add_rows(&sent, 3);
    round_trip_table(&sent, &actual);
    assert_true(actual.row_count == 3 && actual.columns.count == 0);
    table_free(&actual);
}

TEST(test_table_message_appends_rows_by_column_name) {
    Table sent = {}, actual = {};
    table_add_row(&actual);
    table_set_number(&actual, add_test_column(&actual, "a", IOLENS_CELL_NUMBER), 0, 1);
    table_set_number(&actual, add_test_column(&actual, "b", IOLENS_CELL_SPARSE), 0, 2);
    table_set_number(&actual, add_test_column(&actual, "c", IOLENS_CELL_NUMBER), 0, 3);
    table_add_rows(&sent, 2);
    table_set_string(&sent, add_test_column(&sent, "d", IOLENS_CELL_TEXT), 1, "x");
    table_set_number(&sent, add_test_column(&sent, "b", IOLENS_CELL_SPARSE), 1, 4);
    table_set_number(&sent, add_test_column(&sent, "a", IOLENS_CELL_SPARSE), 0, 5);
    round_trip_table(&sent, &actual);
    static const char *const EXPECTED_COLUMNS[] = {"a: 1 5 0", "b: 2 0 4", "c: 3 missing missing",
                                                   "d: missing missing x"};
    assert_int_equal(actual.row_count, 3);
    assert_int_equal(actual.columns.count, IOLENS_COUNT(EXPECTED_COLUMNS));
    for (size_t i = 0; i < IOLENS_COUNT(EXPECTED_COLUMNS); i++) {
        const Column *column = &actual.columns.items[i];
        assert_string_equal(TEXT("%s: %s %s %s", column->name, format_cell(column, 0),
                                 format_cell(column, 1), format_cell(column, 2)),
                            EXPECTED_COLUMNS[i]);
    }
    table_free(&actual);
}

TEST_MAIN(CASE(test_message_round_trips_and_aligns_random_parts),
          CASE(test_message_distinguishes_null_from_empty),
          CASE(test_message_round_trips_typed_values), CASE(test_message_rejects_every_truncation),
          CASE(test_table_message_round_trips_all_column_types),
          CASE(test_table_message_round_trips_table_without_columns),
          CASE(test_table_message_appends_rows_by_column_name))
