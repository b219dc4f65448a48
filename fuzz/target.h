/* Helpers shared by the fuzz targets. */
#ifndef IOLENS_FUZZ_TARGET_H
#define IOLENS_FUZZ_TARGET_H

#include "config/pipeline.h"

/* Defined by each target. Returns whether `bytes` was accepted as valid input. */
bool fuzz_run_input(const Registry *registry, const uint8_t *bytes, size_t length);

/* Loads the built-in plugins on its first call. */
const Registry *fuzz_get_registry(void);

/* Returns the `ingest` stage that `yaml` describes, cached by the address of `yaml`. */
const SourceConfig *fuzz_parse_ingest_config(const Registry *registry, const char *yaml);

/* Returns the path of an in-memory file that holds `bytes` until the next call. */
const char *fuzz_write_memory_file(const uint8_t *bytes, size_t length);

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

#endif
