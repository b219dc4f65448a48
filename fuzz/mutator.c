/* Substitute for libFuzzer: runs a target on each seed file in DIRECTORY, which it must accept,
 * then on deterministic mutations of them. Usage: TARGET DIRECTORY RUN_COUNT */
#include "target.h"

#include "base/paths.h"
#include "common/minmax.h"
#include "support/testing.h"

#include <stdlib.h>

enum { MAX_MUTATIONS = 3, MAX_CHUNK_SIZE = 64 };

/* Returns the new length, at most `length`. */
static size_t mutate_bytes(iolens_random *random, uint8_t *bytes, size_t length) {
    static const uint64_t BOUNDARY_VALUES[] = {0,         1,          UINT64_MAX,
                                               INT64_MAX, 1ULL << 63, 0x7ffULL << 52};
    size_t offset = draw_random_index(random, length),
           source_offset = draw_random_index(random, length);
    size_t chunk_size = min_size(1 + draw_random_index(random, MAX_CHUNK_SIZE),
                                 length - max_size(offset, source_offset));
    switch (draw_random_index(random, 6)) {
    case 0:
        bytes[offset] ^= (uint8_t)(1 << draw_random_index(random, 8));
        return length;
    case 1:
        memcpy(bytes + offset / 8 * 8,
               &BOUNDARY_VALUES[source_offset % IOLENS_COUNT(BOUNDARY_VALUES)],
               min_size(8, length - offset));
        return length;
    case 2:
        memmove(bytes + offset, bytes + source_offset, chunk_size);
        return length;
    case 3:
        memmove(bytes + offset, bytes + offset + chunk_size, length - offset - chunk_size);
        return length - chunk_size;
    default: /* Changing a digit keeps a text log well formed. */
        while (offset + 1 < length && (bytes[offset] < '0' || bytes[offset] > '9'))
            offset++;
        bytes[offset] = (uint8_t)"0123456789-e"[source_offset % 12];
        return length;
    }
}

int main(int argc, char **argv) {
    StringList names;
    if (argc != 3 || !list_directory_names(&scratch, argv[1], &names) || names.count == 0)
        return 2;
    size_t run_count = strtoul(argv[2], nullptr, 10), accepted_count = 0;
    for (size_t run = 0; run < run_count; run++) {
        size_t length;
        const char *path = path_join(&scratch, argv[1], names.items[run % names.count]);
        uint8_t *bytes = (uint8_t *)read_file(path, &length);
        iolens_random random = {run};
        size_t mutation_count =
            run < names.count ? 0 : 1 + draw_random_index(&random, MAX_MUTATIONS);
        for (size_t i = 0; i < mutation_count && length; i++)
            length = mutate_bytes(&random, bytes, length);
        bool is_accepted = fuzz_run_input(fuzz_get_registry(), bytes, length);
        if (!is_accepted && mutation_count == 0) {
            fprintf(stderr, "the target rejected the unmodified seed file '%s'\n", path);
            return 1;
        }
        accepted_count += is_accepted;
        arena_release(&scratch, bytes);
    }
    printf("%zu of %zu inputs were accepted\n", accepted_count, run_count);
    return 0;
}
