/* Fuzzes the parsing, validation and sweep expansion of a pipeline file. */
#include "target.h"

#include "config/json.h"

bool fuzz_run_input(const Registry *registry, const uint8_t *bytes, size_t length) {
    Arena arena = {};
    Diagnostics diagnostics = {.arena = &arena};
    Pipeline pipeline = {.name = "fuzz"};
    const Node *root = document_load(&diagnostics, fuzz_write_memory_file(bytes, length));
    if (root)
        pipeline_read_plugin_dirs(&diagnostics, root);
    bool accepted = root && pipeline_read(&diagnostics, registry, root, &pipeline);
    if (accepted)
        pipeline_get_variant_steps(&arena, &pipeline, 0, &(const char *){nullptr});
    if (accepted && pipeline.ingest.stage.plugin && pipeline.joins.count == 0)
        json_decref(pipeline_to_json(&pipeline));
    arena_free(&arena);
    return accepted;
}
