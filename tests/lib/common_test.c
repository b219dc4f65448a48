#include "common/distinct.h"
#include "common/number.h"
#include "common/sort.h"
#include "common/statistics.h"
#include "support/testing.h"

#include <stdlib.h>

TEST(test_sort_values_is_ordered_and_stable) {
    iolens_random random = {1};
    for (size_t count = 0; count < 3000; count = 2 * count + 1) {
        double *values = NEW(&scratch, double, count);
        SortItem *items = NEW(&scratch, SortItem, 2 * count);
        for (size_t i = 0; i < count; i++)
            values[i] = ldexp((double)draw_random_index(&random, 21) - 10,
                              (int)draw_random_index(&random, 60) - 30);
        sort_values(values, 1, count, items);
        for (size_t i = 1; i < count; i++) {
            double previous = values[items[i - 1].index], value = values[items[i].index];
            assert_true(previous < value ||
                        (previous == value && items[i - 1].index < items[i].index));
            assert_true(decode_sort_key(items[i].key) == value);
        }
    }
}

TEST(test_distinct_ids_follow_first_appearance) {
    const int rows[][3] = {{1, 2, 3}, {1, 2, 4}, {1, 2, 3}, {0, 0, 0}, {1, 2, 4}};
    uint32_t ids[5], *slots = NEW(&scratch, uint32_t, get_hash_slot_count(5));
    assert_int_equal(assign_distinct_ids(rows, 5, sizeof *rows, slots, ids), 3);
    assert_memory_equal(ids, ((uint32_t[]){0, 1, 0, 2, 1}), sizeof ids);
}

/* Enough rows that some 32-bit hashes collide. */
TEST(test_distinct_ids_resolve_hash_collisions) {
    const size_t distinct_count = 300000, count = 2 * distinct_count;
    uint64_t *rows = NEW(&scratch, uint64_t, count);
    uint32_t *ids = NEW(&scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = i % distinct_count;
    assert_int_equal(assign_distinct_ids(rows, count, sizeof *rows,
                                         NEW(&scratch, uint32_t, get_hash_slot_count(count)), ids),
                     distinct_count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(ids[i], rows[i]);
}

TEST(test_numbers_match_strtod_and_round_trip) {
    iolens_random random = {2};
    for (int i = 0; i < 200000; i++) {
        double value = (iolens_random_unit(&random) - 0.5) * pow(10, i % 40 - 20), parsed;
        const char *string = TEXT(i % 2 ? "%.*f" : "%.*g", i % 19, value);
        assert_true(parse_number(string, &parsed) && parsed == strtod(string, nullptr));
        assert_true(parse_number(number_to_string(&scratch, value), &parsed) && parsed == value);
    }
    assert_string_equal(TEXT("%s %s %s", number_to_string(&scratch, -0.05),
                             number_to_string(&scratch, 12.5), number_to_string(&scratch, -7)),
                        "-0.05 12.5 -7");
    StringList invalid_numbers =
        string_split(&scratch, "|-|.|1e|1e999|0x10|nan|inf|1 |1,5|1.2.3", '|');
    for (size_t i = 0; i < invalid_numbers.count; i++)
        assert_false(parse_number(invalid_numbers.items[i], &(double){}));
}

TEST(test_summary_stats_ignore_nan) {
    double values[] = {2, NAN, 4, 4, 4, 5, 5, 7, 9};
    SummaryStats summary = compute_summary_stats(values, 1, 9);
    assert_true(summary.count == 8 && summary.min == 2 && summary.max == 9 && summary.mean == 5);
    double deviation = standardize_values(values, 1, 9, values);
    assert_near(deviation, 2, 1e-15);
    assert_near(dot_product(values, values, 9), 1, 1e-15);
}

TEST_MAIN(CASE(test_sort_values_is_ordered_and_stable),
          CASE(test_distinct_ids_follow_first_appearance),
          CASE(test_distinct_ids_resolve_hash_collisions),
          CASE(test_numbers_match_strtod_and_round_trip), CASE(test_summary_stats_ignore_nan))
