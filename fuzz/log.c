/* Fuzz target: reads a binary or text Darshan log with both plugins, using the options that parse
 * the most data. */
#include "target.h"

#include "ingest/read_inputs.h"

#include <stdlib.h>

static const char *const INGEST_CONFIGS[] = {
    "{plugin: darshan_counters, behaviour: true, launches: true}",
    "{plugin: darshan_counters, raw: true, file_systems: [/scratch, ext4]}",
    "{plugin: darshan_phases, times: bursts, min_share: 0}",
};

bool fuzz_run_input(const Registry *registry, const uint8_t *bytes, size_t length) {
    bool is_accepted = false;
    for (size_t i = 0; i < IOLENS_COUNT(INGEST_CONFIGS); i++) {
        /* Twice, so that there is a launch to merge. */
        Input first = {"first", length ? (const char *)bytes : "", .content_length = length};
        Input second = first;
        second.position = 1;
        InputList inputs = {(Input *[]){&first, &second}, i == 0 ? 2 : 1};
        IngestContext context = {.entry =
                                     &fuzz_parse_ingest_config(registry, INGEST_CONFIGS[i])->stage};
        table_builder_init(&context.builder, context.entry->plugin);
        read_inputs_serial(&context, inputs);
        merge_deferred_inputs(&context, inputs);
        if (context.plugin_failed) /* Invalid input must be skipped, not cause a plugin failure. */
            abort();
        is_accepted |= !first.skip_reason;
        ingest_context_free(&context);
    }
    return is_accepted;
}
