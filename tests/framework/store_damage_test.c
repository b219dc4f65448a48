/* Each 4 KiB block of a store is zeroed in turn. */
#include "support/stores.h"

enum { BLOCK_BYTES = 4096 };

static bool reports_damage(CommandResult result) {
    return result.exit_status == 1 && strstr(result.stderr_text, "damaged");
}

/* `update` must add one job from a file that the store lacks. */
static void check_every_block(const char *update_command) {
    static const char READ_COMMAND[] = "iolens ingest auto s.db --strict -j 1";
    size_t length, detected_count = 0;
    const char *intact = read_file("s.db", &length), *expected = run_checked(READ_COMMAND);
    const char *expected_after = run_checked("%s && %s", update_command, READ_COMMAND);
    char *damaged = NEW(&scratch, char, length);
    for (size_t offset = 0; offset < length; offset += BLOCK_BYTES) {
        memcpy(damaged, intact, length);
        memset(damaged + offset, 0, BLOCK_BYTES);
        if (memcmp(damaged, intact, length) == 0)
            continue;
        write_bytes("s.db", damaged, length);
        CommandResult reader = run_shell(READ_COMMAND);
        detected_count += reports_damage(reader);
        if (!reports_damage(reader) && !string_equals(reader.stdout_text, expected))
            FAIL("offset %zu: the reader returned a different table: %s", offset,
                 reader.stderr_text);
        CommandResult writer = run_shell("%s", update_command);
        if (writer.exit_status == 0) {
            assert_string_equal(run_checked(READ_COMMAND), expected_after);
            continue;
        }
        assert_true(reports_damage(writer));
        if (strstr(writer.stderr_text, "damaged entries"))
            assert_true(reports_damage(run_shell(READ_COMMAND)));
        else
            assert_memory_equal(read_file("s.db", nullptr), damaged, length);
    }
    assert_true(detected_count > 0);
}

TEST(test_store_detects_a_zeroed_block) {
    run_checked("cp -r \"$SOURCE/examples/logs/2026/5\" logs; cp "
                "\"$SOURCE\"/examples/logs/2026/4/*410555* new;"
                "iolens ingest auto logs -o s.db; rm logs/u1002*");
    check_every_block("iolens ingest auto logs new -o s.db -j 1");
}

TEST(test_store_detects_a_zeroed_block_in_a_large_state) {
    run_checked("mkdir in; seq 3000 | sed 's/$/,7/; 1i x,y' >in/a; iolens ingest csv in -o s.db;"
                "seq 2000 4000 | sed 's/$/,7/; 1i x,y' >in/a; iolens ingest csv in -o s.db; printf "
                "'x,y\\n0,0\\n' >in/b");
    check_every_block("iolens ingest csv in -o s.db -j 1");
}

TEST(test_store_detects_a_zeroed_block_in_format_1) {
    run_checked("zcat \"$SOURCE/tests/data/store-1-phases.sqlite.gz\" >s.db; cp "
                "\"$SOURCE\"/examples/logs/2026/4/*411998* new");
    check_every_block("iolens ingest auto new -o s.db -j 1");
}

TEST_MAIN(CASE(test_store_detects_a_zeroed_block),
          CASE(test_store_detects_a_zeroed_block_in_a_large_state),
          CASE(test_store_detects_a_zeroed_block_in_format_1))
