#include "target.h"

#include "runtime/tasks.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const Registry *fuzz_get_registry(void) {
    static Arena arena;
    static Registry registry;
    if (registry.plugins.count)
        return &registry;
    tasks_disable_fork(); /* A child process would hide crashes and coverage. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (!registry_open(&arena, &registry, (StringList){}))
        abort();
    return &registry;
}

const SourceConfig *fuzz_parse_ingest_config(const Registry *registry, const char *yaml) {
    static Arena arena;
    static LIST(struct {
        const char *yaml;
        Pipeline *pipeline;
    }) parsed;
    for (size_t i = 0; i < parsed.count; i++)
        if (parsed.items[i].yaml == yaml)
            return &parsed.items[i].pipeline->ingest;
    Diagnostics diagnostics = {.arena = &arena};
    Pipeline *pipeline = NEW(&arena, Pipeline, 1);
    if (!pipeline_read_sources(&diagnostics, registry, document_parse(&diagnostics, yaml, "fuzz"),
                               nullptr, pipeline))
        abort();
    PUSH(&arena, parsed, {yaml, pipeline});
    return &pipeline->ingest;
}

const char *fuzz_write_memory_file(const uint8_t *bytes, size_t length) {
    static char path[32];
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", 0);
    if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes, length, 0) != (ssize_t)length)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

/* libFuzzer tracks coverage only in modules that are loaded before it starts. */
int LLVMFuzzerInitialize(int *, char ***) {
    fuzz_get_registry();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    fuzz_run_input(fuzz_get_registry(), bytes, length);
    return 0;
}
